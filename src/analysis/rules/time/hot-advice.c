#include "config.h"

#include "analysis/rules/time/hot-advice.h"

#include "model/profile/package.h"

#include <glib/gi18n.h>
#include <string.h>

/* Of the function's time, for a library call to decide the advice. */
#define KNOWN_SHARE 0.3
/* Of a trace. A GPU that works for less than this is not what limits the job. */
#define BUSY_GPU_SHARE 0.5
/* A thread that was off the CPU for this much of its time may have waited on any line. */
#define NOTABLE_WAIT 0.15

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
               && stk_activity_unexplained (thread) >= NOTABLE_WAIT))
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

static gboolean
is_among (const StkFunction *function, const char *file, const char *names)
{
  g_autofree char *word = g_strconcat (" ", function->name, " ", NULL);

  return strstr (names, word) != NULL && g_str_has_prefix (stk_file_shorten (function->file), file);
}

static gboolean
is_work_of (const StkActivity *activity, guint32 node, guint32 function)
{
  if (activity->classes[node].own_frame == STK_NONE)
    return stk_activity_is_in_function (activity, node, function);
  return stk_activity_function (activity, stk_activity_own_frame (activity, node)) == function;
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
              && is_work_of (activity, stack.node, finding->function_id))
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
    { "traceback.py", " format_stack extract_stack ",
      N_ ("Stack traces are being recorded all the time. Turn off the debugging aid that does it, such as PyTorch’s anomaly detection or asyncio’s debug mode.") },
    { "traceback.py", " print_exception format_exception ",
      N_ ("It writes one traceback after another, so something keeps failing. Read its log.") },
    { "pandas/", " iterrows __setitem__ apply_standard apply_series_generator ",
      N_ ("pandas is slow row by row. Compute on whole columns instead of iterrows(), apply() or .loc in a loop.") },
    { "pandas/", " concat _append ",
      N_ ("Each concat() copies all rows so far. Collect the pieces in a list, and join them once.") },
    { "torch/", " backward ",
      N_ ("That is the model’s forward and backward pass, where training is meant to spend its time. Which operators take it is for torch.profiler to show.") },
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

const char *
stk_choose_hot_advice (const StkActivity *activity, const StkFinding *finding, double weight,
                       gboolean in_library)
{
  const char *advice = in_library ? NULL : find_advice_without_line (activity, finding);

  if (advice != NULL)
    return advice;
  if (!in_library && may_wait_for_device (activity, finding))
    return _ (
        "If that line reads a value from a GPU, as .item() does, it waits for the GPU and does not compute. Which kernels take the time is for torch.profiler to show.");
  if ((advice = find_known_advice (activity, finding, weight)) != NULL)
    return advice;
  if (!in_library && could_be_waiting (activity, finding))
    return _ (
        "Look at that line. These samples have no thread states, so they do not show whether it computes or waits.");
  if (in_library || stk_profile_function (activity->profile, finding->function_id)->library)
    return _ ("Call the library less often or with less data, or look for a faster one.");
  return _ (
      "Start with that line: do less there, keep results that repeat, or hand the loop to a library such as NumPy.");
}
