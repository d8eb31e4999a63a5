/* A flight recorder: keeps the last minutes of a job, and saves a report folder when something goes
 * wrong. Main thread only.
 *
 * Signal "saved" (const char *folder, const char *summary, const char *trigger): a new report. The
 * summary is translated, and the trigger is its name in JSON.
 * Signal "remark" (const char *text): translated sentences on anything else that happened.
 * Signal "unsaved" (const char *text): likewise on an episode that could not be saved. */
#pragma once

#include "record/command/launch.h"
#include "record/targets.h"

typedef struct
{
  double history;  /* seconds that are kept */
  double stall;    /* seconds without progress that are a problem */
  double duration; /* 0 for "until stopped" */
  int rate;
  guint64 max_bytes; /* of the reports on disk */
  gboolean once;
  gboolean save_arguments;
} StkWatchOptions;

#define STK_WATCH_OPTIONS_INIT                                                                     \
  {                                                                                                \
    .history = 180, .stall = 60, .rate = 20, .max_bytes = 1000 * 1000 * 1000                       \
  }

#define STK_TYPE_WATCH (stk_watch_get_type ())
G_DECLARE_FINAL_TYPE (StkWatch, stk_watch, STK, WATCH, GObject)

StkWatch *stk_watch_new (StkFleet *fleet, StkTargets *targets, const StkWatchOptions *options);

/* `launch` has just been made for `argv`. The watch ends with the command, and never ends that. */
StkWatch *stk_watch_new_for_command (StkLaunch *launch, const char *const *argv,
                                     const StkWatchOptions *options);

/* Watches until the job ends, the time is up, or it is stopped. Call it once. */
void stk_watch_run_async (StkWatch *self, const char *parent, GAsyncReadyCallback callback,
                          gpointer user_data);

/* FALSE with STK_REPORT_ERROR if `parent` cannot be written, or with STK_RECORD_ERROR if no process
 * could be read. */
gboolean stk_watch_run_finish (StkWatch *self, GAsyncResult *result, GError **error);

void stk_watch_save_now (StkWatch *self);

/* What is still in doubt gets saved. With `keep_history` the last minutes do in any case. */
void stk_watch_stop (StkWatch *self, gboolean keep_history);

/* Whether a process that belongs to the job could not be read. */
gboolean stk_watch_is_partial (StkWatch *self);
