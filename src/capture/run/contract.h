/* What the app and stakeout-run agree on.
 *
 *   stakeout-run shared|captured PY-SPY ARGUMENT... -- COMMAND...
 *
 * Under Yama only an ancestor may attach to a process, and py-spy kills a program that it started
 * itself. So stakeout-run starts a keeper, which starts the command, and then becomes py-spy with
 * `--pid` added. Its exit status is py-spy's. */
#pragma once

enum
{
  STK_RUN_FD_CONTROL = 3, /* a socket to the keeper */
  STK_RUN_FD_RECORD,      /* for py-spy's --output */
  STK_RUN_FD_OUT,         /* py-spy's standard output */
  STK_RUN_FD_ERR,
  STK_RUN_FD_DRAIN, /* "captured": the command's output, to be read once the app is gone */
};

/* Bytes to the keeper. It also kills py-spy when the socket is closed. */
enum
{
  STK_RUN_INTERRUPT_PY_SPY = 'i',
  STK_RUN_KILL_PY_SPY = 'k',
};

/* Lines from the keeper: one of these letters, then a number. */
enum
{
  STK_RUN_EVENT_FAILED = 'f',   /* errno */
  STK_RUN_EVENT_STARTED = 's',  /* the command's pid */
  STK_RUN_EVENT_PYTHON = 'p',   /* the pid of the first Python process */
  STK_RUN_EVENT_FINISHED = 'x', /* the command's wait status */
};
