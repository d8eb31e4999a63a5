/* An opened report folder or set of profiles. Read-only; any thread may hold a reference. */
#pragma once

#include "findings/analysis.h"
#include "profile/evidence.h"
#include "report/error.h"

#include <gio/gio.h>

/* One imported file. Its subjects are adjacent. */
typedef struct
{
  char *name;         /* the same as its subjects' `source` */
  GFile *file;        /* NULL for standard input */
  const char *format; /* a static name such as "speedscope" */
  guint32 first_subject;
  guint32 n_subjects;
  StkUnit unit;    /* the file's own */
  double scale;    /* its weights were multiplied by this to fit the unit of the set */
  double interval; /* as in StkProfile */
} StkReportSource;

typedef struct
{
  StkEvidence *evidence; /* subjects are ordered by rank, workers after their rank */
  StkAnalysis *analysis;
  char *title;
  GFile *folder;       /* NULL unless it is one report folder */
  GArray *sources;     /* StkReportSource; empty for a report folder */
  GPtrArray *problems; /* sentences about what was damaged, mended or left out on opening */
  gboolean partial;    /* some of the input could not be used; `problems` says which */

  /*< private >*/
  GPtrArray *labels;
} StkReport;

/* Holds a reference to `evidence` and analyses it. Blocks. */
StkReport *stk_report_new (StkEvidence *evidence, const char *title);
StkReport *stk_report_ref (StkReport *self);
void stk_report_unref (StkReport *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkReport, stk_report_unref)

typedef enum
{
  STK_OPEN_DEFAULT = 0,
  STK_OPEN_NO_ORDER = 1 << 0,    /* no timeline: keep spans only where findings need them */
  STK_OPEN_NO_ANALYSIS = 1 << 1, /* `analysis` stays NULL */
} StkOpenFlags;

typedef void (*StkOpenProgress) (double fraction, gpointer user_data);

/* Opens the files as one set. Each is a report folder, its report.json, a profile of any format or
 * a folder of profiles; NULL stands for standard input. It fails only if nothing can be used, with
 * an error of this layer, of formats, or G_IO_ERROR_CANCELLED. Blocks. */
StkReport *stk_report_open (GFile *const *files, guint n_files, StkOpenFlags flags,
                            GCancellable *cancellable, GError **error);

/* The same for command-line arguments: paths, URIs, and "-" for standard input. */
StkReport *stk_report_open_arguments (const char *const *arguments, StkOpenFlags flags,
                                      GError **error);

/* `progress` may be NULL. It is called with `user_data` in the caller's main context, and never
 * after `callback` or once `cancellable` is cancelled. */
void stk_report_open_async (GFile *const *files, guint n_files, StkOpenFlags flags,
                            GCancellable *cancellable, StkOpenProgress progress,
                            GAsyncReadyCallback callback, gpointer user_data);
StkReport *stk_report_open_finish (GAsyncResult *result, GError **error);

/* "Rank 2", "Worker of rank 2 (pid 1240)", "gunicorn (pid 12)", or a file's name. Pass it through
 * stk_text_printable() or an escaper. */
const char *stk_report_get_label (const StkReport *self, const StkSubject *subject);

/* The file that the subject was imported from; NULL in a report folder. */
const StkReportSource *stk_report_get_source (const StkReport *self, const StkSubject *subject);

/* Its folder, else its first file; NULL if it came from neither. */
GFile *stk_report_get_origin (const StkReport *self);

/* What went wrong with this process and what to do about it; NULL if all went well. */
char *stk_report_dup_outcome (const StkReport *self, const StkSubject *subject);

/* Whether no process, host or file is missing from it. */
gboolean stk_report_is_whole (const StkReport *self);

/* A sentence for each host that was not reached, or was lost. */
GStrv stk_report_dup_lost_hosts (const StkReport *self);

/* Sentences on how far the figures can be trusted: wall time or CPU, estimated or pruned stacks,
 * failed samples, lost hosts. */
GStrv stk_report_dup_caveats (const StkReport *self);

/* The SVG file that the subject has in raw/ or was imported from; no link is followed out of the
 * folder. Without such a file, one drawn from its samples. Blocks. */
GBytes *stk_report_load_svg (const StkReport *self, const StkSubject *subject,
                             GCancellable *cancellable, GError **error);
