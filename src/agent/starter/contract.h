/* What the app and stakeout-run agree on.
 *
 *   stakeout-run captured|shared,INHERITANCE AGENT ARGUMENT... -- COMMAND...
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

/* What a command that shares the app's streams would have inherited, had it been started directly.
 * Other descriptors come as they are. */
typedef struct
{
  int ignores_hangup; /* as under nohup */
  int moved[3];       /* where the descriptors from STK_RUN_FD_EVENTS on are now; or -1 */
} StkRunInheritance;

#define STK_RUN_SHARED_FORMAT "shared,%d,%d,%d,%d"
