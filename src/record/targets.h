/* The processes to record, dump or watch. Main thread only. */
#pragma once

#include "host/fleet/fleet.h"
#include "record/error.h"

typedef struct
{
  GPtrArray *processes; /* StkProcess, each once, in the order in which they were added */
  char *name;           /* for titles and the report folder; NULL while there are none */
  const char *job_kind; /* NULL unless they belong to one job */
  double job_age;       /* seconds, of the oldest process in their jobs, picked or not */
  /* By name, the hosts that were asked for and had not answered when the targets were chosen: why,
   * in English, or NULL once that host has joined. */
  GHashTable *missed_hosts;

  /*< private >*/
  GHashTable *added;
  GHashTable *whole_jobs; /* every StkProcess of the jobs that were picked whole */
  GHashTable *parents;    /* those that were picked with their workers */
  GPtrArray *texts;       /* what command lines were searched for */
  char *job_id;
} StkTargets;

StkTargets *stk_targets_new (void);
StkTargets *stk_targets_ref (StkTargets *self);
void stk_targets_unref (StkTargets *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTargets, stk_targets_unref)

/* A row of the list: `process` with its workers, or the whole job for NULL. Launchers and helpers
 * are left out unless there is nothing else. */
void stk_targets_add (StkTargets *self, const StkJob *job, const StkProcess *process);

/* The StkProcess among `jobs` (StkJob) that are new, and that the same picks would give now, such
 * as a worker that has replaced another. */
GPtrArray *stk_targets_list_newcomers (const StkTargets *self, GPtrArray *jobs);

/* Whether that can ever give another process. */
gboolean stk_targets_may_grow (const StkTargets *self);

/* Whether a launcher or parent of theirs is among `jobs`, and could start others in their place. */
gboolean stk_targets_may_return (const StkTargets *self, GPtrArray *jobs);

/* Fills `missed_hosts`. */
void stk_targets_note_missed_hosts (StkTargets *self, StkFleet *fleet);

/* Picks on the missed hosts that have answered by now, so that their processes are newcomers. Call
 * it on "jobs-changed". Returns the names of those hosts. */
GStrv stk_targets_admit_hosts (StkTargets *self, StkFleet *fleet);

/* Whether a missed host has still not joined. */
gboolean stk_targets_lack_hosts (const StkTargets *self);

/* Whether it has the form "1234", or "node1/1234" for a pid that several hosts have. */
gboolean stk_targets_is_pid (const char *text);

/* What the command line asks for, among `jobs` (StkJob). Each fails with NO_TARGET.
 *
 * Without `whole_job` a pid stands for that one process, and one of `starters` for those that it
 * started. A match comes with its workers, and a launcher that matches stands for its job. */
gboolean stk_targets_add_pid (StkTargets *self, GPtrArray *jobs, const char *pid,
                              gboolean whole_job, GError **error);
gboolean stk_targets_add_matches (StkTargets *self, GPtrArray *jobs, const char *text,
                                  GError **error);
