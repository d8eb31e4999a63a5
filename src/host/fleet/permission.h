/* Whether the kernel will let py-spy attach to a process, and what would help. Pure functions. */
#pragma once

#include <glib.h>

/* For the user to run; Stakeout never does. The second and third make it last. */
#define STK_YAMA_COMMAND "sudo sysctl kernel.yama.ptrace_scope=0"
#define STK_YAMA_FILE "/etc/sysctl.d/60-ptrace.conf"
#define STK_YAMA_LINE "kernel.yama.ptrace_scope = 0"

/* Later ones are harder to get past, so MAX() sums up several processes. */
typedef enum
{
  STK_PERMISSION_ALLOWED,

  /* Unlocking helps, and so does Yama scope 0. */
  STK_PERMISSION_YAMA_ANCESTORS, /* scope 1 */
  STK_PERMISSION_YAMA_ADMIN,     /* scope 2 */

  /* Only unlocking helps. */
  STK_PERMISSION_PROTECTED, /* the user's own process, but not dumpable */
  STK_PERMISSION_OTHER_USER,

  /* Nothing that Stakeout can do helps. */
  STK_PERMISSION_REFUSED_AS_ROOT, /* it was tried: a security module forbids it */
  STK_PERMISSION_NO_CAPABILITY,   /* a container without CAP_SYS_PTRACE */
  STK_PERMISSION_YAMA_NEVER,      /* scope 3 */
} StkPermission;

typedef struct
{
  int yama_scope;          /* -1 on a kernel without Yama */
  gboolean capable;        /* the agent has CAP_SYS_PTRACE */
  gboolean could_be;       /* root would have it */
  gboolean same_user;      /* as the agent */
  gboolean readable;       /* its private files in /proc are */
  gboolean yama_exception; /* it called prctl (PR_SET_PTRACER) */
  gboolean refused_as_root;
} StkAccess;

StkPermission stk_permission_decide (const StkAccess *access);

gboolean stk_permission_unlock_helps (StkPermission permission);
gboolean stk_permission_sysctl_helps (StkPermission permission);

/* Translated sentences on why attaching is refused, and what to do where unlocking won't help.
 * NULL for ALLOWED. */
const char *stk_permission_explain (StkPermission permission);

/* Translated: what STK_YAMA_COMMAND does to the whole system. */
const char *stk_permission_sysctl_warning (void);
