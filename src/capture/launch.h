/* A command that runs under py-spy, through stakeout-run. Main thread only.
 *
 * Signal "changed" (void): its state did.
 * Signal "output" (const char *text): a captured command printed this valid UTF-8. */
#pragma once

#include "capture/options.h"
#include "host/run.h"

#include <gio/gio.h>

typedef struct
{
  int failure;         /* errno, if the command could not be started; else 0 */
  int pid;             /* 0 until it has started */
  int python_pid;      /* 0 until a Python process was seen */
  double python_after; /* the seconds that this took */
  int wait_status;     /* -1 while it runs */
  gboolean py_spy_ended;
  gboolean out_of_touch; /* nothing more will be heard of the command */
} StkLaunchState;

#define STK_TYPE_LAUNCH (stk_launch_get_type ())
G_DECLARE_FINAL_TYPE (StkLaunch, stk_launch, STK, LAUNCH, GObject)

/* `options` must have a rate; their duration is for the caller to keep. Releasing the object ends
 * py-spy, and leaves the command running. */
StkLaunch *stk_launch_new (const char *py_spy, const StkRecordOptions *options,
                           const char *const *argv, const char *folder, gboolean capture,
                           GError **error);

const StkLaunchState *stk_launch_get_state (StkLaunch *self);

/* Has py-spy write its samples, and kills it if it does not. */
void stk_launch_stop_sampling (StkLaunch *self);

/* Once py-spy has ended. */
StkRunResult *stk_launch_collect (StkLaunch *self);
