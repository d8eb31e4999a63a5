/* A run of scope-profiler, whether from HDF5 or JSON: timed calls of named regions in each rank. */
#pragma once

#include "formats/input/reader.h"

typedef struct StkScopeRun StkScopeRun;

/* The calls of one region in one rank. Times are nanoseconds. */
typedef struct
{
  const char *name;
  const char *file; /* NULL when unknown */
  gint64 line;
  gint64 rank;

  gsize n_calls;
  const gint64 *starts, *ends;
  const gint64 *threads, *tasks; /* each may be NULL */

  /* A run in aggregate mode has these instead. */
  gint64 count, total, exclusive;
} StkScopeRegion;

/* What line_profiler measured in one function. */
typedef struct
{
  const char *region, *function, *file;
  double unit;                /* seconds */
  const GArray *lines, *hits; /* gint64 */
  const GArray *times;        /* double */
} StkScopeLines;

StkScopeRun *stk_scope_run_new (StkReader *reader);
void stk_scope_run_free (StkScopeRun *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkScopeRun, stk_scope_run_free)

void stk_scope_run_add_region (StkScopeRun *self, const StkScopeRegion *region);
void stk_scope_run_add_lines (StkScopeRun *self, const StkScopeLines *lines);

/* Fills the profile, with a process for each rank. */
void stk_scope_run_finish (StkScopeRun *self);

/* Stops the reader and returns FALSE for a version that this code does not know. */
gboolean stk_scope_check_version (StkReader *reader, gint64 version, int newest);
