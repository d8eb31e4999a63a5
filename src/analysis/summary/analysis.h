/* Everything that is concluded from a capture by stk_analyse(). Weights are in the profile's unit.
 */
#pragma once

#include "analysis/classify/meanings.h"
#include "analysis/rules/rules.h"

typedef enum
{
  STK_THREAD_WORKING,
  STK_THREAD_PARKED, /* it only waited, while others did the work */
} StkThreadClass;

typedef struct
{
  double working; /* the weight of its working threads */
  double resting; /* the part of that in which they waited for work, or for each other */
  double categories[STK_N_CATEGORIES]; /* these add up to `working` */
  guint32 group;
  gboolean outlier;
} StkProcessSummary;

/* Processes that do the same work, such as a job's ranks. Every process is in exactly one. */
typedef struct
{
  StkRole role;
  char *label;      /* "Ranks 0-1023", "Processes 12-15" */
  GArray *members;  /* guint32 process indices, by rank, then host and pid */
  GArray *outliers; /* the members that are at fault or unlike the rest, the furthest first */
  double categories[STK_N_CATEGORIES]; /* mean shares, from 0 to 1, of the other members */
} StkPeerGroup;

/* A process-by-function heat map of at most 24 functions: those in which peers differ most, then
 * the heaviest. A sample counts once: for its collective or loader, else for the innermost function
 * of the user's own. */
typedef struct
{
  GArray *functions; /* guint32 ids in the profile, one for each column */
  float *shares;     /* [process * functions->len + column]: of `working` */
} StkHeatMap;

typedef struct
{
  StkCapture *capture;
  GPtrArray *findings; /* StkFinding: problems first, then by importance; may be empty */
  GArray *not_checked; /* StkNotChecked */

  /* One for each thread of the profile. Every sampled process has a working thread. */
  StkThreadClass *thread_classes;
  StkProcessSummary *processes; /* one for each process */
  GPtrArray *groups;            /* StkPeerGroup, ranks first */
  StkHeatMap heat_map;

  /*< private >*/
  StkActivity *activity;
} StkAnalysis;

void stk_analysis_free (StkAnalysis *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkAnalysis, stk_analysis_free)

/* The ids (guint32) of the working threads of `process`, or of all processes for NULL. The array
 * can be used as the `threads` of a StkQuery. */
GArray *stk_analysis_working_threads (const StkAnalysis *self, const StkRecordedProcess *process);

/* The usual time of one pass through its main loop, or -1. */
double stk_analysis_get_step_seconds (const StkAnalysis *self, const StkRecordedProcess *process);
