/* A command that runs below an agent of its own, through stakeout-run. Main thread only.
 *
 * Signal "changed" (void): its state did.
 * Signal "output" (const char *text): a captured command printed this valid UTF-8. */
#pragma once

#include "host/fleet/fleet.h"

typedef struct
{
  int failure;           /* errno, if the command could not be started; else 0 */
  int pid;               /* 0 until it has started */
  int wait_status;       /* -1 while it runs */
  gboolean out_of_touch; /* nothing more will be heard of the command */
} StkLaunchState;

#define STK_TYPE_LAUNCH (stk_launch_get_type ())
G_DECLARE_FINAL_TYPE (StkLaunch, stk_launch, STK, LAUNCH, GObject)

/* `host` is this machine as it was last listed. Releasing the object leaves the command running. */
StkLaunch *stk_launch_new (const StkHostInfo *host, const char *const *argv, const char *folder,
                           gboolean capture_output, GError **error);
const StkLaunchState *stk_launch_get_state (StkLaunch *self);
/* A fleet of one host, which lists only the command's processes. The agent ends with the fleet, so
 * this can be called once. */
StkFleet *stk_launch_take_fleet (StkLaunch *self);
