/* When, where and how a recording was made. Any of it may be missing: an unknown number is -1 and
 * an unknown string NULL. Strings are owned. */
#pragma once

#include "model/episode.h"

/* A job that forks for each request would otherwise fill the report with processes. */
#define STK_MAX_NEWCOMERS 512

typedef enum
{
  STK_MODE_UNKNOWN,
  STK_MODE_WALL,
  STK_MODE_CPU,
  STK_MODE_GIL,
} StkMode;

/* "wall", "cpu", "gil"; NULL when unknown. */
const char *stk_mode_to_string (StkMode mode);
StkMode stk_mode_from_string (const char *name);

typedef struct
{
  char *name;
  char *sampler_version;
  double clock_offset; /* seconds that its clock is ahead; NAN when unknown */
  char *error;         /* why it was not reached, or was lost */
} StkRecordedHost;

typedef struct
{
  char *kind; /* "record", "command", "dump", "live" or "watch" */
  char *name; /* of the job or process */
  char *job_kind;
  double job_age; /* seconds for which it had run; 0 if unknown */
  GDateTime *started;
  GDateTime *ended;
  char *stakeout_version;
  GArray *hosts; /* StkRecordedHost */

  double duration; /* as asked for; 0 for "until stopped" */
  int rate;        /* as asked for; 0 for automatic */
  StkMode mode;
  gboolean blocking;
  gboolean native;
  gboolean svg_record;
  gboolean elevated;
  gboolean save_arguments;

  gboolean processes_left_out; /* some that started meanwhile could not join */

  /* Of a recorded command. */
  GStrv command;
  int exit_status;
  int exit_signal;
  gboolean still_running;

  /* Of a watch: the stretch that the report is about, in seconds on the profile's axis. */
  double episode_start;
  double episode_end;
  StkEpisode episode;
} StkRecordingInfo;

StkRecordingInfo *stk_recording_info_new (void);
void stk_recording_info_free (StkRecordingInfo *self);
StkRecordedHost *stk_recording_info_add_host (StkRecordingInfo *self, const char *name);
/* Translated; NULL unless `processes_left_out`. */
char *stk_recording_info_describe_left_out (const StkRecordingInfo *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkRecordingInfo, stk_recording_info_free)
