/* Turns the way in which a program ended into an error with a remedy. */
#pragma once

#include "host/wire/info.h"

typedef struct
{
  const char *program; /* "ssh", "pkexec", the agent's path */
  gboolean missing;    /* it could not be spawned */
  gboolean silent;     /* it was given up on */
  gboolean invalid;    /* it broke the protocol */
  int exit_status;     /* -1 if it has none */
  const char *errors;  /* the end of its standard error; never NULL */
  const char *problem; /* "KIND DETAIL" from bootstrap.sh, or NULL */
} StkEnding;

/* Whether the program is not installed. */
gboolean stk_ending_is_missing (const StkEnding *ending);

/* For an agent that never greeted. `user` describes the host as the user's own agent sees it. */
GError *stk_failure_of_local (const StkEnding *ending);
GError *stk_failure_of_remote (const StkEnding *ending, const char *host);
GError *stk_failure_of_container (const StkEnding *ending, const char *host);
GError *stk_failure_of_pkexec (const StkEnding *ending);
GError *stk_failure_of_sudo (const StkEnding *ending, const char *host, const StkHostInfo *user);

/* For a host that was left behind. */
GError *stk_failure_of_lateness (const char *host);

/* For an agent that had greeted. */
GError *stk_failure_of_connection (const StkEnding *ending, const char *host);

/* For squeue, scontrol and kubectl. */
GError *stk_failure_of_tool (const StkEnding *ending);

/* NULL if py-spy can be run. `host` is NULL for the local one, and `choice` if the user made none.
 */
GError *stk_failure_of_program (const StkProgramInfo *info, const char *host, const char *choice,
                                gboolean as_root);
