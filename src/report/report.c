#include "formats/svg.h"
#include "process/outcome.h"
#include "report/extract.h"
#include "report/files.h"
#include "report/layout.h"
#include "report/masking.h"
#include "report/reading.h"
#include "report/subjects.h"

static void
clear_source (gpointer data)
{
  StkReportSource *source = data;

  g_free (source->name);
  g_clear_object (&source->file);
}

GArray *
stk_report_sources_new (void)
{
  GArray *sources = g_array_new (FALSE, FALSE, sizeof (StkReportSource));

  g_array_set_clear_func (sources, clear_source);
  return sources;
}

static char *
name_folder (const StkEvidence *evidence, GFile *folder)
{
  g_autofree char *name = g_file_get_basename (folder);
  g_autofree char *valid = g_filename_display_name (name != NULL ? name : "");

  if (evidence->recording->name != NULL)
    return g_strdup (evidence->recording->name);
  return stk_layout_dup_target (valid);
}

StkReport *
stk_report_new_for_reading (StkReading *reading, StkEvidence *evidence, const char *title,
                            GFile *folder, GArray *sources)
{
  StkReport *self = g_atomic_rc_box_new0 (StkReport);

  self->evidence = stk_evidence_ref (evidence);
  self->title = folder != NULL ? name_folder (evidence, folder) : g_strdup (title);
  g_set_object (&self->folder, folder);
  self->sources = sources != NULL ? sources : stk_report_sources_new ();
  self->problems = g_steal_pointer (&reading->problems.sentences);
  if (self->problems == NULL)
    self->problems = g_ptr_array_new ();
  self->partial = reading->problems.partial;
  self->labels = stk_subjects_label (evidence);
  if (!(reading->flags & STK_OPEN_NO_ANALYSIS))
    self->analysis = stk_analysis_new (evidence);
  return self;
}

StkReport *
stk_report_new (StkEvidence *evidence, const char *title)
{
  StkReading nothing = { 0 };

  return stk_report_new_for_reading (&nothing, evidence, title != NULL ? title : "", NULL, NULL);
}

static void
clear_report (gpointer data)
{
  StkReport *self = data;

  g_clear_pointer (&self->analysis, stk_analysis_free);
  stk_evidence_unref (self->evidence);
  g_free (self->title);
  g_clear_object (&self->folder);
  g_array_unref (self->sources);
  g_ptr_array_unref (self->problems);
  g_ptr_array_unref (self->labels);
}

StkReport *
stk_report_ref (StkReport *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
stk_report_unref (StkReport *self)
{
  g_atomic_rc_box_release_full (self, clear_report);
}

const char *
stk_report_get_label (const StkReport *self, const StkSubject *subject)
{
  return g_ptr_array_index (self->labels, subject->index);
}

const StkReportSource *
stk_report_get_source (const StkReport *self, const StkSubject *subject)
{
  for (guint i = 0; i < self->sources->len; i++)
    {
      const StkReportSource *source = &g_array_index (self->sources, StkReportSource, i);

      if (subject->index < source->first_subject + source->n_subjects)
        return source;
    }
  return NULL;
}

GFile *
stk_report_get_origin (const StkReport *self)
{
  return self->sources->len > 0 ? g_array_index (self->sources, StkReportSource, 0).file
                                : self->folder;
}

char *
stk_report_dup_outcome (const StkReport *self, const StkSubject *subject)
{
  StkOutcome outcome = stk_outcome_from_string (subject->facts->outcome);

  return outcome != STK_OUTCOME_OK ? stk_outcome_dup_message (outcome, subject->facts->detail)
                                   : NULL;
}

/* NULL unless the file is plain SVG: it may have been gzipped or saved as UTF-16. */
static GBytes *
load_imported_svg (const StkReportSource *source, GCancellable *cancellable)
{
  g_autoptr (GFile) parent = source->file != NULL ? g_file_get_parent (source->file) : NULL;
  g_autofree char *name = parent != NULL ? g_file_get_basename (source->file) : NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (name == NULL || source->n_subjects != 1 || g_strcmp0 (source->format, "flamegraph-svg") != 0)
    return NULL;
  bytes = stk_files_load (parent, name, cancellable, NULL);
  if (bytes == NULL || !stk_files_is_svg (bytes))
    return NULL;
  return g_steal_pointer (&bytes);
}

GBytes *
stk_report_load_svg (const StkReport *self, const StkSubject *subject, GCancellable *cancellable,
                     GError **error)
{
  const StkReportSource *source = stk_report_get_source (self, subject);
  g_autoptr (StkProfile) profile = NULL;
  StkSvgOptions options = { .title = stk_report_get_label (self, subject) };
  GFile *folder = source != NULL ? source->file : self->folder;
  g_autoptr (GBytes) bytes = NULL;

  if (subject->svg != NULL && folder != NULL)
    bytes = stk_files_load (folder, subject->svg, cancellable, NULL);
  else if (source != NULL)
    bytes = load_imported_svg (source, cancellable);
  if (bytes != NULL)
    return stk_mask_record (bytes, self->evidence->recording->save_arguments);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  profile = stk_subject_extract_profile (self->evidence, subject, FALSE);
  return stk_svg_from_profile (profile, NULL, &options);
}
