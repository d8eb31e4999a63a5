#include "config.h"

#include "analysis/rules/peers/gpu-straggler.h"

#include "analysis/rules/finding-builder.h"
#include "base/statistics.h"

#include <glib/gi18n.h>

/* Of the trace: by this much it computes longer than the others, and waits less. */
#define LEAST_GAP 0.15

/* Of two GPUs, the other is the norm. */
#define LOWER_MEDIAN 0.49
#define UPPER_MEDIAN 0.51

/* Its streams run at once, so the shares may add up to more than the trace. */
static void
find_shares (const StkActivity *activity, const StkProcessActivity *gpu, double *computing,
             double *waiting)
{
  double whole = stk_activity_gpu (activity, gpu)->whole;

  for (guint i = 0; i < gpu->threads->len; i++)
    {
      const StkThreadActivity *stream = g_ptr_array_index (gpu->threads, i);

      *computing = MAX (*computing, (stream->total - stream->in_step) / whole);
      *waiting = MAX (*waiting, stream->in_step / whole);
    }
}

void
stk_find_gpu_straggler (const StkActivity *activity, const GPtrArray *gpus, GPtrArray *findings)
{
  g_autofree double *computing = g_new0 (double, gpus->len);
  g_autofree double *waiting = g_new0 (double, gpus->len);
  g_autoptr (GPtrArray) slow = g_ptr_array_new ();
  g_autofree char *who = NULL;
  double usual_work, usual_wait, work = 0;
  StkFinding *finding;

  for (guint i = 0; i < gpus->len; i++)
    find_shares (activity, g_ptr_array_index (gpus, i), &computing[i], &waiting[i]);
  usual_work = stk_quantile (computing, gpus->len, LOWER_MEDIAN);
  usual_wait = stk_quantile (waiting, gpus->len, UPPER_MEDIAN);
  for (guint i = 0; i < gpus->len; i++)
    if (computing[i] >= usual_work + LEAST_GAP && waiting[i] <= usual_wait - LEAST_GAP)
      {
        g_ptr_array_add (slow, g_ptr_array_index (gpus, i));
        work += (computing[i] - work) / slow->len;
      }
  if (slow->len == 0)
    return;

  finding = stk_finding_add (findings, &stk_rule_straggler, STK_SEVERITY_PROBLEM);
  who = stk_name_activities (activity, slow, STK_NAME_OPENING);
  stk_finding_blame (finding, slow);
  stk_finding_say (
      finding,
      /* Translators: %s is a name such as "GPU 2 (rank 2)". */
      ngettext (
          "%s computes for %.0f%% of the trace, against %.0f%% on the other GPUs, which spend %.0f%% in collectives.",
          "%s compute for %.0f%% of the trace, against %.0f%% on the other GPUs, which spend %.0f%% in collectives.",
          slow->len),
      who, 100 * work, 100 * usual_work, 100 * usual_wait);
  stk_finding_advise (
      finding,
      _ ("Check whether that rank gets more work. If not, look at the GPU’s clocks and temperature with nvidia-smi."));
}
