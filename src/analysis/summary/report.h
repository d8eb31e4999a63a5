/* An opened report folder or set of profiles. Read-only; any thread may hold a reference. */
#pragma once

#include "analysis/summary/verdict.h"
#include "model/capture.h"

#include <gio/gio.h>

/* One imported file. Its processes are adjacent. */
typedef struct
{
  char *name;         /* the same as its processes' `source` */
  GFile *file;        /* NULL for standard input */
  const char *format; /* a static name such as "speedscope" */
  guint32 first_process;
  guint32 n_processes;
  StkUnit unit;    /* the file's own */
  double scale;    /* its weights were multiplied by this to fit the unit of the set */
  double interval; /* as in StkProfile */
} StkReportSource;

typedef struct
{
  StkCapture *capture; /* processes are ordered by rank, workers after their rank */
  StkAnalysis *analysis;
  StkVerdict verdict;
  char *title;
  char *note;          /* the user's own; may be NULL */
  GFile *folder;       /* NULL unless it is one report folder */
  GArray *sources;     /* StkReportSource; empty for a report folder */
  GPtrArray *problems; /* sentences about what was damaged, mended or left out on opening */
  gboolean partial;    /* some of the input could not be used; `problems` says which */

  /*< private >*/
  GPtrArray *labels;
  char *summary; /* the verdict's, if hosts are missing */
} StkReport;

/* Holds a reference to `capture` and analyses it. Blocks. */
StkReport *stk_report_new (StkCapture *capture, const char *title);
/* The same without an analysis, for the caller to fill in. */
StkReport *stk_report_new_bare (StkCapture *capture, const char *title);
void stk_report_analyse (StkReport *self);
/* An empty array of StkReportSource. */
GArray *stk_report_sources_new (void);
StkReport *stk_report_ref (StkReport *self);
void stk_report_unref (StkReport *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkReport, stk_report_unref)

/* "Rank 2", "Worker of rank 2 (pid 1240)", "gunicorn (pid 12)", or a file's name. Pass it through
 * stk_text_printable() or an escaper. */
const char *stk_report_get_label (const StkReport *self, const StkRecordedProcess *process);

/* The file that the process was imported from; NULL in a report folder. */
const StkReportSource *stk_report_get_source (const StkReport *self,
                                              const StkRecordedProcess *process);

/* Its folder, else its first file; NULL if it came from neither. */
GFile *stk_report_get_origin (const StkReport *self);

/* Whether no process, host or file is missing from it. */
gboolean stk_report_is_whole (const StkReport *self);

/* A sentence for each host that was not reached, or was lost. */
GStrv stk_report_dup_lost_hosts (const StkReport *self);

/* Sentences on how far the figures can be trusted: wall time or CPU, estimated or pruned stacks,
 * failed samples, lost hosts. */
GStrv stk_report_dup_caveats (const StkReport *self);
