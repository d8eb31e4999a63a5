/* The user's own function behind the time, and the library function below it. */
#include "config.h"

#include "analysis/rules/step-text.h"
#include "analysis/rules/time/hot-advice.h"
#include "analysis/rules/time/pickling.h"
#include "analysis/rules/time/workload.h"
#include "base/text.h"

#include <glib/gi18n.h>

/* Removing a smaller function gains too little to be worth a finding. */
#define LEAST_SHARE 0.15
/* Of a library function with all that it calls. Less would name a part of the work, not its start.
 */
#define LEAST_ENTRY_SHARE 0.5
/* Without a bound, a nest of N traced calls would cost N squared. */
#define MOST_CALLERS 256
/* A share from fewer samples is off by a fifth or more. */
#define FEWEST_SAMPLES 20

/* Without CPU times, a thread that never leaves one line is more likely asleep than busy. */
static gboolean
may_sleep (const StkThreadActivity *thread)
{
  return thread->cores < 0 && thread->process->sees_waits && !thread->main
         && thread->steady == thread->total && thread->stacks->len == 1;
}

static gboolean
runs (const StkActivity *activity, const StkThreadActivity *thread, StkStack stack)
{
  StkStackClass stack_class = stk_activity_classify (activity, thread, stack);

  return stk_stack_class_looks_busy (stack_class) && stack_class.context != STK_MEANING_LOADER
         && stack_class.context != STK_MEANING_COMPILE
         && stk_activity_status (activity, stack)->state != STK_STATE_GC;
}

/* Such as aten::mm. In samples, a native leaf may as well be the interpreter. */
static gboolean
is_traced_operator (const StkActivity *activity, StkStack stack)
{
  return stack.calls > 0
         && stk_profile_function (activity->profile, stk_activity_function (activity, stack.node))
                ->native;
}

/* With `function` STK_NONE, by the user's frame; else by the library frame that it calls. */
static StkTally *
weigh (const StkActivity *activity, const StkWorkload *workload, guint32 function)
{
  StkTally *frames = stk_tally_new ();

  for (guint i = 0; i < workload->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (workload->threads, i);

      for (guint j = 0; !may_sleep (thread) && j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);
          guint32 own_frame = stk_activity_own_frame (activity, stack.node);
          guint32 wait_frame = stk_activity_wait_frame (activity, stack.node);

          if (!runs (activity, thread, stack))
            continue;
          if (is_traced_operator (activity, stack))
            wait_frame = stack.node;
          if (function == STK_NONE)
            stk_tally_add (frames, stk_activity_frame (activity, own_frame), stack.weight);
          else if (stk_activity_function (activity, own_frame) == function
                   && wait_frame != own_frame
                   && (!activity->classes[wait_frame].own || is_traced_operator (activity, stack)))
            stk_tally_add (frames, stk_activity_frame (activity, wait_frame), stack.weight);
        }
    }
  return frames;
}

/* By frame, with all that it calls, where the stack has no code of the user's. */
static StkTally *
weigh_libraries (const StkActivity *activity, const StkWorkload *workload)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  StkTally *frames = stk_tally_new ();

  for (guint i = 0; i < workload->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (workload->threads, i);

      for (guint j = 0; !may_sleep (thread) && j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);

          if (activity->classes[stack.node].own_frame != STK_NONE
              || !runs (activity, thread, stack))
            continue;
          g_hash_table_remove_all (seen);
          for (guint32 node = stack.node, n = 0; node != STK_ROOT && n < MOST_CALLERS;
               node = stk_profile_parent (activity->profile, node), n++)
            if (g_hash_table_add (seen, GUINT_TO_POINTER (stk_activity_function (activity, node))))
              stk_tally_add (frames, stk_activity_frame (activity, node), stack.weight);
        }
    }
  return frames;
}

/* A framework may spread its work over many small functions, as when it logs a traceback for each
 * request. This is the innermost line that has most of that work under it. */
static StkTallyItem
find_library_entry (const StkActivity *activity, const StkWorkload *workload)
{
  g_autoptr (StkTally) frames = weigh_libraries (activity, workload);
  StkTallyItem entry = { STK_NONE, 0 };

  /* Of frames with the same weight, the innermost came first. */
  for (guint32 i = 0; i < frames->n_items; i++)
    if (frames->items[i].weight >= LEAST_ENTRY_SHARE * workload->total
        && (entry.key == STK_NONE || frames->items[i].weight < entry.weight))
      entry = frames->items[i];
  return entry;
}

static gboolean
say_call (const StkActivity *activity, StkFinding *finding, StkTallyItem top)
{
  g_autoptr (GHashTable) weights = g_hash_table_new (NULL, NULL);
  g_autofree char *name = NULL;

  for (guint i = 0; i < finding->threads->len && name == NULL; i++)
    {
      const StkThreadActivity *thread =
          &activity->threads[g_array_index (finding->threads, guint32, i)];

      for (guint j = 0; j < thread->stacks->len && name == NULL; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);
          const char *call = stk_activity_status (activity, stack)->call;
          guint weight = GPOINTER_TO_UINT (g_hash_table_lookup (weights, call))
                         + (guint) stack.weight;

          if (call == NULL || stk_activity_frame (activity, stack.node) != top.key
              || !runs (activity, thread, stack))
            continue;
          g_hash_table_insert (weights, (gpointer) call, GUINT_TO_POINTER (weight));
          if (weight > top.weight / 2)
            name = stk_text_printable (call);
        }
    }
  if (name != NULL)
    /* Translators: %s is a function. */
    stk_finding_say (finding, _ ("Most of that is inside its call of `%s`."), name);
  return name != NULL;
}

static gboolean
say_library (const StkActivity *activity, const StkWorkload *workload, StkFinding *finding,
             double weight)
{
  g_autoptr (StkTally) leaves = weigh (activity, workload, finding->function_id);
  g_autofree char *where = NULL;

  if (leaves->total < weight / 2)
    return FALSE;
  where = stk_name_frame_id (activity, stk_top_function (activity, leaves).key);
  /* Translators: %s is a function with its file and line. */
  stk_finding_say (finding, _ ("Most of that is in the libraries that it calls, above all in %s."),
                   where);
  stk_finding_measure (finding, "library_share", _ ("The part of it in libraries"),
                       STK_FIGURE_SHARE, leaves->total / weight);
  stk_finding_note (finding, "library_function", _ ("Heaviest library function"), where);
  return TRUE;
}

/* Many round trips, a long turn of an event loop, or gc.collect() already count the time in which
 * it runs. */
static gboolean
is_named_already (const GPtrArray *findings, guint32 function)
{
  for (guint i = 0; i < findings->len; i++)
    {
      const StkFinding *finding = g_ptr_array_index (findings, i);

      if (finding->function_id == function
          && (finding->rule == &stk_rule_blocking || finding->rule == &stk_rule_gc)
          && finding->importance > stk_rule_blocking.importance)
        return TRUE;
    }
  return FALSE;
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (StkWorkload) workload = stk_workload_new (activity, peers);
  g_autoptr (StkTally) sites = weigh (activity, workload, STK_NONE);
  StkTallyItem top = stk_top_function (activity, sites);
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  StkFinding *finding;
  gboolean in_library = top.weight < LEAST_SHARE * workload->total;
  double share;

  if (in_library)
    top = find_library_entry (activity, workload);
  if (top.key == STK_NONE)
    return;
  share = top.weight / workload->total;
  if (is_named_already (findings, stk_profile_frame (activity->profile, top.key).function)
      || share * workload->samples < FEWEST_SAMPLES)
    return;

  finding = stk_workload_add_finding (workload, activity, findings, &stk_rule_hot, top.key, share);
  who = stk_name_activities (activity, workload->processes, STK_NAME_WITHIN);
  where = stk_name_frame_id (activity, top.key);
  stk_finding_say (finding,
                   ((StkProcessActivity *) workload->processes->pdata[0])->sees_waits
                       /* Translators: processes, as in "ranks 0-2", then a function. */
                       ? _ ("%.0f%% of the working time of %s goes to %s.")
                       /* Translators: processes, as in "ranks 0-2", then a function. */
                       : _ ("%.0f%% of the CPU time of %s goes to %s."),
                   100 * share, who, where);
  in_library = in_library || say_call (activity, finding, top)
               || say_library (activity, workload, finding, top.weight);
  stk_finding_advise (finding, stk_choose_hot_advice (activity, finding, top.weight, in_library));
  stk_finding_tell_steps (finding, activity, workload->processes->pdata[0]);
}

const StkRule stk_rule_hot = {
  .name = "hot",
  .label = N_ ("Hot Function"),
  .needs = STK_EVIDENCE_SAMPLES,
  .importance = 20,
  .run = run,
  .run_on_job = stk_find_pickling,
};
