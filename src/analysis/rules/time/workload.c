#include "config.h"

#include "analysis/rules/time/workload.h"

#include "analysis/rules/waits.h"

#include <glib/gi18n.h>

/* A supervising loop spends the rest on looking at its children. */
#define MOSTLY_ASLEEP 0.95

static void
add_thread (StkWorkload *self, const StkActivity *activity, StkThreadActivity *thread)
{
  const StkProcessActivity *process = thread->process;

  g_ptr_array_add (self->threads, thread);
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);

      if (stk_activity_classify (activity, thread, stack).wait == STK_MEANING_IDLE)
        continue;
      self->total += stack.weight;
      self->samples += stack.weight / process->ticks * process->samples;
    }
}

/* A parent that sleeps between its rounds does not set the pace of children that work. */
static gboolean
only_looks_on (const StkActivity *activity, const StkThreadActivity *thread)
{
  if (stk_activity_classify_usual (activity, thread).wait != STK_MEANING_SLEEP
      || thread->steady < MOSTLY_ASLEEP * thread->total)
    return FALSE;
  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *child = &activity->processes[i];

      if (child->usable && stk_activity_is_child (child, thread->process)
          && !stk_only_waited (activity, child))
        return TRUE;
    }
  return FALSE;
}

StkWorkload *
stk_workload_new (const StkActivity *activity, const StkPeers *peers)
{
  StkWorkload *self = g_new0 (StkWorkload, 1);

  self->processes = stk_peers_list_open (peers);
  self->threads = g_ptr_array_new ();
  if (peers->role == STK_ROLE_LAUNCHER || peers->role == STK_ROLE_HELPER)
    return self;

  for (guint i = 0; i < self->processes->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (self->processes, i);

      self->ticks += process->ticks;
      for (guint j = 0; j < process->threads->len; j++)
        if (((StkThreadActivity *) process->threads->pdata[j])->working
            && !(peers->supervises && only_looks_on (activity, process->threads->pdata[j])))
          add_thread (self, activity, g_ptr_array_index (process->threads, j));
    }
  return self;
}

void
stk_workload_free (StkWorkload *self)
{
  g_ptr_array_unref (self->processes);
  g_ptr_array_unref (self->threads);
  g_free (self);
}

static gboolean
visits (const StkActivity *activity, const StkThreadActivity *thread, guint32 function)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    if (stk_activity_function (
            activity, stk_activity_own_frame (activity, stk_activity_stack (thread, i).node))
        == function)
      return TRUE;
  return FALSE;
}

StkFinding *
stk_workload_add_finding (const StkWorkload *self, const StkActivity *activity, GPtrArray *findings,
                          const StkRule *rule, guint32 frame, double share)
{
  StkFinding *finding = stk_finding_add (findings, rule, STK_SEVERITY_INFO);
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();
  const StkProcessActivity *first = g_ptr_array_index (self->processes, 0);

  finding->weight = share * self->total;
  stk_finding_locate (finding, activity, frame);
  for (guint i = 0; i < self->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (self->threads, i);

      if (!visits (activity, thread, finding->function_id))
        continue;
      stk_finding_show (finding, activity, thread);
      if (processes->len == 0 || processes->pdata[processes->len - 1] != thread->process)
        g_ptr_array_add (processes, thread->process);
    }

  /* What all ranks do alike is no rank's fault. */
  if (first->recorded->info->role != STK_ROLE_RANK || processes->len == 1)
    stk_finding_blame (finding, processes);
  stk_finding_measure (finding, "share", _ ("Share of the working time"), STK_FIGURE_SHARE, share);
  return finding;
}
