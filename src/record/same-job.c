#include "config.h"

#include "record/same-job.h"

#include "base/text.h"
#include "process/secrets/arguments.h"

#include <glib/gi18n.h>

gboolean
stk_report_can_be_repeated (const StkReport *report)
{
  g_return_val_if_fail (report != NULL, FALSE);

  return report->folder != NULL && report->capture->recording->name != NULL
         && report->capture->profile->total > 0 && !stk_profile_is_dump (report->capture->profile);
}

/* A report keeps arguments only masked. */
static gboolean
have_same_arguments (const StkProcess *a, const StkProcess *b)
{
  g_auto (GStrv) first = stk_arguments_mask_command ((const char *const *) a->command);
  g_auto (GStrv) second = stk_arguments_mask_command ((const char *const *) b->command);

  return first != NULL && second != NULL
         && g_strv_equal ((const char *const *) first, (const char *const *) second);
}

/* 0 for a process of another program. A fix may change the arguments, and a cluster the host. */
static int
rate_process (const StkProcess *earlier, const StkProcess *process)
{
  gboolean same_host = g_strcmp0 (earlier->host, process->host) == 0;

  if (earlier->cwd != NULL && process->cwd != NULL && !g_str_equal (earlier->cwd, process->cwd))
    return 0;
  return 1 + same_host + 2 * have_same_arguments (earlier, process)
         + 4 * (same_host && earlier->pid == process->pid);
}

static int
rate_job (const StkCapture *capture, const StkJob *job)
{
  int best = 0;

  if (!g_str_equal (job->name, capture->recording->name))
    return 0;
  for (guint i = 0; i < job->processes->len; i++)
    {
      int rating = rate_process (stk_capture_process (capture, 0)->info, job->processes->pdata[i]);

      best = MAX (best, rating);
    }
  return best;
}

StkTargets *
stk_targets_new_for_same_job (const StkReport *report, GPtrArray *jobs, GError **error)
{
  g_return_val_if_fail (stk_report_can_be_repeated (report) && jobs != NULL, NULL);

  g_autofree char *name = stk_text_printable (report->capture->recording->name);
  const StkJob *found = NULL;
  StkTargets *targets;
  int best = 0;

  for (guint i = 0; i < jobs->len; i++)
    {
      int rating = rate_job (report->capture, jobs->pdata[i]);

      if (rating > 0 && rating >= best)
        found = rating > best ? jobs->pdata[i] : NULL;
      best = MAX (best, rating);
    }
  if (found == NULL)
    {
      g_set_error (
          error, STK_RECORD_ERROR, STK_RECORD_ERROR_NO_TARGET,
          best == 0
              ? _ ("No job named “%s” runs in the same folder as before. Start it, and try again.")
              : _ (
                  "Several jobs are just like “%s”. Record the right one from the list, and then open Compare."),
          name);
      return NULL;
    }
  targets = stk_targets_new ();
  stk_targets_add (targets, found, NULL);
  return targets;
}
