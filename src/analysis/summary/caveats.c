#include "analysis/summary/report.h"
#include "base/text.h"
#include "model/outcome.h"

#include <glib/gi18n.h>

static void
add_mode (GStrvBuilder *caveats, const StkCapture *capture)
{
  StkMode mode = stk_capture_get_mode (capture);

  if (mode == STK_MODE_WALL)
    g_strv_builder_add (caveats, _ ("Samples are wall time, not CPU time: a thread counts while it "
                                    "waits, too."));
  else if (mode == STK_MODE_CPU)
    g_strv_builder_add (caveats, _ ("Samples are CPU time: only running threads count, so time "
                                    "spent waiting does not show."));
  else if (mode == STK_MODE_GIL)
    g_strv_builder_add (caveats, _ ("Samples count only the thread that held the GIL, so waiting "
                                    "and native code that releases it do not show."));
}

static void
add_errors (GStrvBuilder *caveats, const StkCapture *capture)
{
  g_autofree char *sentence = NULL;
  double samples = 0, errors = 0;

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);

      samples += process->samples >= 0 ? process->samples : process->total;
      errors += MAX (process->errors, 0);
    }
  if (errors == 0)
    return;
  sentence = g_strdup_printf (_ ("Samples that py-spy took: %.0f. Attempts that failed: %.0f."),
                              samples, errors);
  g_strv_builder_add (caveats, sentence);
}

static void
add_gpus (GStrvBuilder *caveats, const StkProfile *profile)
{
  const guint most = 16;

  for (guint32 i = 0, n = 0; i < profile->processes->len && n < most; i++)
    {
      const StkProfileProcess *process = stk_profile_process (profile, i);
      g_autofree char *name = NULL;
      g_autofree char *sentence = NULL;

      if (process->gpu.whole <= 0)
        continue;
      name = stk_text_printable (process->label);
      /* Translators: the first %s is a name such as "GPU 0". */
      sentence = g_strdup_printf (
          _ ("%s ran kernels and copies for %.1f ms of %.1f ms, and was idle for %.0f%% of the trace."),
          name, 1e3 * process->gpu.busy, 1e3 * process->gpu.whole,
          100 * (1 - process->gpu.busy / process->gpu.whole));
      g_strv_builder_add (caveats, sentence);
      n++;
    }
}

GStrv
stk_report_dup_lost_hosts (const StkReport *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  const StkCapture *capture = self->capture;
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();

  for (guint i = 0; i < capture->recording->hosts->len; i++)
    {
      const StkRecordedHost *host = &g_array_index (capture->recording->hosts, StkRecordedHost, i);
      g_autofree char *sentence = NULL;

      if (host->error == NULL)
        continue;
      sentence = g_strdup_printf (_ ("The host “%s” is missing in part or in whole: %s"),
                                  host->name, host->error);
      g_strv_builder_add (sentences, sentence);
    }
  return g_strv_builder_end (sentences);
}

gboolean
stk_report_is_whole (const StkReport *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_auto (GStrv) hosts = stk_report_dup_lost_hosts (self);

  for (guint32 i = 0; i < self->capture->processes->len; i++)
    if (!stk_outcome_was_read (stk_capture_process (self->capture, i)->outcome))
      return FALSE;
  return !self->partial && hosts[0] == NULL;
}

GStrv
stk_report_dup_caveats (const StkReport *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  const StkCapture *capture = self->capture;
  g_autoptr (GStrvBuilder) caveats = g_strv_builder_new ();
  g_auto (GStrv) hosts = stk_report_dup_lost_hosts (self);

  g_strv_builder_addv (caveats, (const char **) hosts);
  if (capture->profile->total > 0)
    add_mode (caveats, capture);
  if (capture->profile->caveats & STK_CAVEAT_ESTIMATED_STACKS)
    g_strv_builder_add (
        caveats, _ ("pstats and callgrind files hold pairs of caller and callee, not whole stacks. "
                    "Figures for functions are exact; stacks and flame graphs are an estimate."));
  if (capture->profile->caveats & STK_CAVEAT_PRUNED)
    g_strv_builder_add (
        caveats,
        _ ("Figures that come from an SVG lack its narrowest frames, whose time counts as their callers’ own."));
  add_errors (caveats, capture);
  add_gpus (caveats, capture->profile);
  return g_strv_builder_end (caveats);
}
