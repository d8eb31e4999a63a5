/* What the app and stakeout-run agree on.
 *
 *   stakeout-run shared|captured AGENT ARGUMENT... -- COMMAND...
 *
 * Under Yama only an ancestor may read a process. So stakeout-run starts a keeper, which starts the
 * command, and then becomes an agent for that command alone. */
#pragma once

enum
{
  STK_RUN_FD_EVENTS = 3, /* a socket on which the keeper writes; it ends when that is closed */
  STK_RUN_FD_AGENT,      /* a socket that becomes the agent's standard input and output */
  STK_RUN_FD_DRAIN,      /* "captured": the command's output, to be read once the app is gone */
};

/* Lines from the keeper: one of these letters, then a number. */
enum
{
  STK_RUN_EVENT_FAILED = 'f',   /* errno */
  STK_RUN_EVENT_STARTED = 's',  /* the command's pid */
  STK_RUN_EVENT_FINISHED = 'x', /* the command's wait status */
};
