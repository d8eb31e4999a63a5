/* The user's own function behind the time, and the library function below it. */
#include "config.h"

#include "analysis/rules/step-text.h"
#include "analysis/rules/time/pickling.h"
#include "analysis/rules/time/workload.h"
#include "base/text.h"
#include "model/profile/package.h"

#include <glib/gi18n.h>
#include <string.h>

/* Removing a smaller function gains too little to be worth a finding. */
#define LEAST_SHARE 0.15
/* A share from fewer samples is off by a fifth or more. */
#define FEWEST_SAMPLES 20
/* Of the function's time, for a library call to decide the advice. */
#define KNOWN_SHARE 0.3
/* Of a trace. A GPU that works for less than this is not what limits the job. */
#define BUSY_GPU_SHARE 0.5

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

/* In wall-clock samples without CPU times, time.sleep() looks just like computing. */
static gboolean
could_be_waiting (const StkActivity *activity, const StkFinding *finding)
{
  gboolean sampled = activity->profile->unit == STK_UNIT_SAMPLES || activity->profile->interval > 0;

  for (guint i = 0; sampled && i < finding->threads->len; i++)
    {
      const StkThreadActivity *thread =
          &activity->threads[g_array_index (finding->threads, guint32, i)];

      if ((thread->cores < 0
           || (!thread->traced && thread->n_blocked == 0
               && stk_activity_unexplained (thread) >= LEAST_SHARE))
          && thread->process->sees_waits && !stk_profile_is_mixed (activity->profile))
        return TRUE;
    }
  return FALSE;
}

/* In a job that trains, a line that runs may spin in CUDA, unless a trace shows it holding the GIL.
 */
static gboolean
may_wait_for_device (const StkActivity *activity, const StkFinding *finding)
{
  const StkThreadActivity *thread =
      &activity->threads[g_array_index (finding->threads, guint32, 0)];
  gboolean trains = FALSE;

  for (guint i = 0; i < thread->stacks->len; i++)
    trains |= activity->classes[stk_activity_stack (thread, i).node].context == STK_MEANING_SYNC;
  return trains && !thread->traced;
}

static void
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
}

static gboolean
is_among (const StkFunction *function, const char *file, const char *names)
{
  g_autofree char *word = g_strconcat (" ", function->name, " ", NULL);

  return strstr (names, word) != NULL && g_str_has_prefix (stk_file_shorten (function->file), file);
}

/* The weight that the finding's function spends below these functions of a library. */
static double
weigh_library_calls (const StkActivity *activity, const StkFinding *finding, const char *file,
                     const char *names)
{
  const StkProfile *profile = activity->profile;
  g_autofree gboolean *wanted = g_new (gboolean, profile->functions->len);
  double weight = 0;

  for (guint32 i = 0; i < profile->functions->len; i++)
    wanted[i] = is_among (stk_profile_function (profile, i), file, names);
  for (guint i = 0; i < finding->threads->len; i++)
    {
      const StkThreadActivity *thread =
          &activity->threads[g_array_index (finding->threads, guint32, i)];

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);
          guint32 node = stack.node;

          while (node != STK_ROOT && !activity->classes[node].own
                 && !wanted[stk_activity_function (activity, node)])
            node = stk_profile_parent (profile, node);
          if (node != STK_ROOT && wanted[stk_activity_function (activity, node)]
              && stk_activity_function (activity, stk_activity_own_frame (activity, node))
                     == finding->function_id)
            weight += stack.weight;
        }
    }
  return weight;
}

/* A particular next step, for library functions that are slow for a well-known reason. */
static const char *
find_known_advice (const StkActivity *activity, const StkFinding *finding, double weight)
{
  static const struct
  {
    const char *file;
    const char *names;
    const char *advice;
  } known[] = {
    { "pandas/", " iterrows __setitem__ apply_standard apply_series_generator ",
      N_ ("pandas is slow row by row. Compute on whole columns instead of iterrows(), apply() or .loc in a loop.") },
    { "pandas/", " concat _append ",
      N_ ("Each concat() copies all rows so far. Collect the pieces in a list, and join them once.") },
    { "copy.py", " deepcopy ",
      N_ ("deepcopy() walks every object. Copy only the part that changes.") },
    { "re/_compiler.py", " compile ",
      N_ ("Patterns are being compiled over and over. Compile each once, outside the loop.") },
    { "ssl.py", " create_default_context load_default_certs ",
      N_ ("Each new client loads all certificates. Make one client or session, and use it again.") },
  };

  for (guint k = 0; k < G_N_ELEMENTS (known); k++)
    if (weigh_library_calls (activity, finding, known[k].file, known[k].names)
        >= KNOWN_SHARE * weight)
      return _ (known[k].advice);
  return NULL;
}

/* A kernel, an operator or a label of a trace has no line to look at. NULL for anything else. */
static const char *
find_advice_without_line (const StkActivity *activity, const StkFinding *finding)
{
  const StkFunction *function = stk_profile_function (activity->profile, finding->function_id);
  const StkGpuUse *gpu = stk_activity_gpu (
      activity, activity->threads[g_array_index (finding->threads, guint32, 0)].process);

  if (gpu != NULL && gpu->busy < BUSY_GPU_SHARE * gpu->whole)
    return _ (
        "The GPU is idle for most of the trace, so faster kernels gain little. Look at what the CPU does between them.");
  if (gpu != NULL)
    return _ (
        "Give the GPU less to do there: smaller tensors, a lower precision, or operators fused by torch.compile.");
  if (*function->file != '\0' || activity->profile->unit != STK_UNIT_SECONDS
      || activity->profile->interval > 0)
    return NULL;
  if (stk_function_meaning (function) == STK_MEANING_FETCH)
    return _ (
        "Batches are made between steps: give the loader workers (num_workers), so that they are ready in time.");
  if (function->native && !g_str_equal (function->name, STK_UNTRACED_NAME))
    return _ ("Call the library less often or with less data, or look for a faster one.");
  return _ (
      "The trace does not show the Python code that runs there. Record the job with Stakeout to see it.");
}

static void
say_library (const StkActivity *activity, const StkWorkload *workload, StkFinding *finding,
             double weight)
{
  g_autoptr (StkTally) leaves = weigh (activity, workload, finding->function_id);
  StkTallyItem leaf = stk_top_function (activity, leaves);
  g_autofree char *where = NULL;
  const char *advice = find_advice_without_line (activity, finding);

  if (leaves->total < weight / 2 && advice != NULL)
    {
      stk_finding_advise (finding, advice);
      return;
    }
  if (leaves->total < weight / 2 && may_wait_for_device (activity, finding))
    {
      stk_finding_advise (
          finding,
          _ ("If that line reads a value from a GPU, as .item() does, it waits for the GPU and does not compute. Which kernels take the time is for torch.profiler to show."));
      return;
    }
  if (leaves->total < weight / 2 && could_be_waiting (activity, finding))
    {
      stk_finding_advise (
          finding,
          _ ("Look at that line. These samples have no thread states, so they do not show whether it computes or waits."));
      return;
    }
  if (leaves->total < weight / 2)
    {
      stk_finding_advise (
          finding,
          _ ("Start with that line: do less there, keep results that repeat, or hand the loop to a library such as NumPy."));
      return;
    }
  where = stk_name_frame_id (activity, leaf.key);
  /* Translators: %s is a function with its file and line. */
  stk_finding_say (finding, _ ("Most of that is in the libraries that it calls, above all in %s."),
                   where);
  stk_finding_measure (finding, "library_share", _ ("The part of it in libraries"),
                       STK_FIGURE_SHARE, leaves->total / weight);
  stk_finding_note (finding, "library_function", _ ("Heaviest library function"), where);
  advice = find_known_advice (activity, finding, weight);
  stk_finding_advise (
      finding,
      advice != NULL
          ? advice
          : _ ("Call the library less often or with less data, or look for a faster one."));
}

/* Many round trips, or a long turn of an event loop, already count the time in which it runs. */
static gboolean
is_named_as_blocking (const GPtrArray *findings, guint32 function)
{
  for (guint i = 0; i < findings->len; i++)
    {
      const StkFinding *finding = g_ptr_array_index (findings, i);

      if (finding->rule == &stk_rule_blocking && finding->function_id == function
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
  double share;

  if (top.key == STK_NONE)
    return;
  share = top.weight / workload->total;
  if (is_named_as_blocking (findings, stk_profile_frame (activity->profile, top.key).function)
      || share < LEAST_SHARE || share * workload->samples < FEWEST_SAMPLES)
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
  say_call (activity, finding, top);
  say_library (activity, workload, finding, top.weight);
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
