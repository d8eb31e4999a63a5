#include "analysis/summary/report.h"

#include "analysis/summary/analyse.h"
#include "analysis/summary/missing-hosts.h"
#include "model/process-order.h"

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

StkReport *
stk_report_new_bare (StkCapture *capture, const char *title)
{
  StkReport *self;

  g_return_val_if_fail (capture != NULL, NULL);

  self = g_atomic_rc_box_new0 (StkReport);
  self->capture = stk_capture_ref (capture);
  self->title = g_strdup (title != NULL ? title : "");
  self->sources = stk_report_sources_new ();
  self->problems = g_ptr_array_new_with_free_func (g_free);
  self->labels = stk_processes_label (capture);
  return self;
}

static void
name_missing_hosts (StkReport *self)
{
  g_autofree char *missing = stk_missing_hosts_describe (self->capture);

  if (missing == NULL)
    return;
  self->summary = g_strjoin (" ", self->verdict.summary, missing, NULL);
  self->verdict.summary = self->summary;
  self->verdict.missing = g_strrstr (self->summary, missing);
}

void
stk_report_analyse (StkReport *self)
{
  g_return_if_fail (self != NULL && self->analysis == NULL);

  self->analysis = stk_analyse (self->capture);
  self->verdict = stk_verdict_decide (self->analysis, stk_report_is_whole (self));
  name_missing_hosts (self);
}

StkReport *
stk_report_new (StkCapture *capture, const char *title)
{
  StkReport *self = stk_report_new_bare (capture, title);

  stk_report_analyse (self);
  return self;
}

static void
clear_report (gpointer data)
{
  StkReport *self = data;

  g_clear_pointer (&self->analysis, stk_analysis_free);
  stk_capture_unref (self->capture);
  g_free (self->title);
  g_free (self->note);
  g_free (self->summary);
  g_clear_object (&self->folder);
  g_array_unref (self->sources);
  g_ptr_array_unref (self->problems);
  g_ptr_array_unref (self->labels);
}

StkReport *
stk_report_ref (StkReport *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

void
stk_report_unref (StkReport *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_report);
}

const char *
stk_report_get_label (const StkReport *self, const StkRecordedProcess *process)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (process != NULL, NULL);

  return g_ptr_array_index (self->labels, process->index);
}

const StkReportSource *
stk_report_get_source (const StkReport *self, const StkRecordedProcess *process)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (process != NULL, NULL);

  for (guint i = 0; i < self->sources->len; i++)
    {
      const StkReportSource *source = &g_array_index (self->sources, StkReportSource, i);

      if (process->index < source->first_process + source->n_processes)
        return source;
    }
  return NULL;
}

GFile *
stk_report_get_origin (const StkReport *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->sources->len > 0 ? g_array_index (self->sources, StkReportSource, 0).file
                                : self->folder;
}
