/* Says so when a program only waited, which is all that a handful of CPU samples means. */
#include "config.h"

#include "analysis/rules/finding-builder.h"
#include "analysis/rules/standstill/waiting-tasks.h"
#include "analysis/rules/waits.h"

#include <glib/gi18n.h>

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);
  g_autofree char *who = NULL;
  StkFinding *finding;

  for (guint i = 0; i < open->len; i++)
    if (!stk_only_waited (activity, g_ptr_array_index (open, i)))
      return;
  for (guint i = 0; i < open->len; i++)
    ((StkProcessActivity *) open->pdata[i])->explained = TRUE;

  /* Beside a process that works, parents and spare workers are expected to wait. */
  for (guint32 i = 0; i < activity->n_processes && open->len > 0; i++)
    if (activity->processes[i].usable && !stk_only_waited (activity, &activity->processes[i]))
      return;
  if (open->len == 0 || findings->len > 0)
    return;

  g_ptr_array_set_size (open, 0);
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (activity->processes[i].usable)
      g_ptr_array_add (open, &activity->processes[i]);
  for (guint i = 0; i < open->len; i++)
    if (stk_find_waiting_client (activity, open->pdata[i], findings))
      return;
  finding = stk_finding_add (findings, &stk_rule_idle, STK_SEVERITY_INFO);
  who = stk_name_activities (activity, open, STK_NAME_OPENING);
  if (((StkProcessActivity *) open->pdata[0])->sees_waits)
    {
      stk_finding_say (finding,
                       ngettext ("%s only waited for work.", "%s only waited for work.", open->len),
                       who);
      stk_finding_advise (finding, _ ("Record again while it is under load."));
      return;
    }
  stk_finding_say (
      finding,
      ngettext ("%s only waited, so this recording of running threads has next to no samples.",
                "%s only waited, so this recording of running threads has next to no samples.",
                open->len),
      who);
  stk_finding_advise (finding, _ ("Record in wall-clock mode to see where it waits."));
}

const StkRule stk_rule_idle = {
  .name = "idle",
  .label = N_ ("Only Waiting"),
  .needs = STK_EVIDENCE_SAMPLES,
  .importance = 10,
  .run = run,
};
