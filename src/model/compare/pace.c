/* A fix may remove a line from the loop, or make an outer loop short enough to show. So the two
 * sides are timed by the lines that both have, which are known by their function and what it calls.
 */
#include "model/compare/pace.h"

#include "base/order.h"
#include "model/compare/diff.h"
#include "model/profile/steps.h"

#include <math.h>

/* Two runs of one job differ by this much on a quiet machine. */
#define DRIFT 0.04
/* Lines tell the same speed-up if they are this close. */
#define AGREEMENT 0.2
/* A thread that works for less of its time has no pace to speak of. */
#define LEAST_BUSY_SHARE 0.01

/* Sums over the threads that pass one line. */
typedef struct
{
  double steps;
  double busy_seconds;
  double variance; /* of busy_seconds */
  double queued_seconds;
  guint n_threads;
  gboolean serves;
  gboolean of_ranks;
  guint32 function; /* that the line is in */
} Passes;

static char *
dup_key (const StkProfile *profile, const StkSteps *steps)
{
  const StkFunction *function = stk_profile_function (
      profile, stk_profile_leaf (profile, steps->node).function);

  return g_strconcat (
      function->name, "\n",
      steps->callee != STK_NONE ? stk_profile_function (profile, steps->callee)->name : "", NULL);
}

static void
add_thread (GHashTable *lines, const StkProfile *profile, guint32 thread, StkRole role)
{
  g_autoptr (StkLoop) loop = stk_loop_find (profile, thread);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  double busy = stk_loop_serves (loop) ? 1 - loop->idle : 1;

  for (guint i = 0; busy >= LEAST_BUSY_SHARE && i < loop->lines->len; i++)
    {
      const StkSteps *steps = &g_array_index (loop->lines, StkSteps, i);
      char *key = dup_key (profile, steps);
      Passes *passes = g_hash_table_lookup (lines, key);

      if (passes == NULL)
        g_hash_table_insert (lines, g_strdup (key), passes = g_new0 (Passes, 1));
      if (!g_hash_table_add (seen, key))
        continue;
      passes->steps += loop->seconds / steps->mean;
      passes->busy_seconds += busy * loop->seconds;
      passes->variance += pow (busy * loop->seconds * steps->error / steps->mean, 2);
      passes->queued_seconds += loop->queued * loop->seconds;
      passes->serves |= stk_loop_serves (loop);
      passes->of_ranks |= role == STK_ROLE_RANK;
      passes->function = stk_profile_leaf (profile, steps->node).function;
      passes->n_threads++;
    }
}

/* Passes by key. Workers count only if those that they work for show no loop. */
static GHashTable *
find_lines (const StkCapture *capture, gboolean with_workers)
{
  GHashTable *lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint32 id = 0; id < capture->profile->threads->len; id++)
    {
      const StkThread *thread = stk_profile_thread (capture->profile, id);
      const StkRecordedProcess *process = stk_capture_process (capture, thread->process);
      StkRole role = process->info->role;

      if (process->mode == STK_MODE_WALL && role != STK_ROLE_HELPER && role != STK_ROLE_LAUNCHER
          && (with_workers || (role != STK_ROLE_WORKER && (thread->flags & STK_THREAD_IS_MAIN))))
        add_thread (lines, capture->profile, id, role);
    }
  return lines;
}

static StkPace
compare_passes (const Passes *before, const Passes *after)
{
  StkPace pace = {
    .before = before->busy_seconds / before->steps,
    .after = after->busy_seconds / after->steps,
    .of_requests = before->serves || after->serves,
  };

  /* Ranks take each step together, while workers share the requests out. */
  pace.steps_before = before->steps / (pace.of_requests ? 1 : before->n_threads);
  pace.steps_after = after->steps / (pace.of_requests ? 1 : after->n_threads);
  pace.noise = DRIFT * pace.before
               + STK_DIFF_NOISE_LIMIT
                     * hypot (sqrt (before->variance) / before->steps,
                              sqrt (after->variance) / after->steps)
               + MAX (pace.before, pace.after)
                     * fabs (before->queued_seconds / before->busy_seconds
                             - after->queued_seconds / after->busy_seconds);
  return pace;
}

static gboolean
visits (const StkProfile *profile, const StkThread *thread, guint32 function)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    for (guint32 node = g_array_index (thread->stacks, StkStack, i).node; node != STK_ROOT;
         node = stk_profile_parent (profile, node))
      if (stk_profile_leaf (profile, node).function == function)
        return TRUE;
  return FALSE;
}

/* How many threads run the function side by side. It counts those whose steps did not show too. */
static double
count_workers (const StkProfile *profile, guint32 function)
{
  double sum = 0, longest = 0;

  for (guint32 id = 0; id < profile->threads->len; id++)
    {
      const StkThread *thread = stk_profile_thread (profile, id);

      longest = MAX (longest, thread->total);
      sum += visits (profile, thread, function) ? thread->total : 0;
    }
  return MAX (round (sum / longest), 1);
}

/* With more workers, each step takes as long as before, but more of them get done. */
static void
allow_for_workers (StkPace *pace, double n_before, double n_after)
{
  if (n_before == n_after)
    return;
  pace->before /= n_before;
  pace->after /= n_after;
  pace->noise /= MIN (n_before, n_after);
}

static int
by_speedup (gconstpointer a, gconstpointer b)
{
  const StkPace *x = a, *y = b;

  return stk_compare_numbers (x->before / x->after, y->before / y->after);
}

/* The middle one, if most agree with it. */
static gboolean
choose_pace (GArray *paces, StkPace *pace)
{
  guint n_agree = 0;

  if (paces->len == 0)
    return FALSE;
  g_array_sort (paces, by_speedup);
  *pace = g_array_index (paces, StkPace, paces->len / 2);
  for (guint i = 0; i < paces->len; i++)
    {
      const StkPace *other = &g_array_index (paces, StkPace, i);

      n_agree += fabs (log (other->before / other->after * pace->after / pace->before))
                 <= AGREEMENT;
    }
  return 2 * n_agree > paces->len;
}

static gboolean
compare_lines (const StkCapture *before, const StkCapture *after, gboolean with_workers,
               StkPace *pace)
{
  g_autoptr (GHashTable) first = find_lines (before, with_workers);
  g_autoptr (GHashTable) second = find_lines (after, with_workers);
  g_autoptr (GArray) paces = g_array_new (FALSE, FALSE, sizeof (StkPace));
  GHashTableIter iter;
  gpointer key, passes;

  for (g_hash_table_iter_init (&iter, first); g_hash_table_iter_next (&iter, &key, &passes);)
    if (g_hash_table_contains (second, key))
      {
        const Passes *old = passes, *new = g_hash_table_lookup (second, key);
        StkPace each = compare_passes (old, new);

        if (old->n_threads != new->n_threads && !each.of_requests && !old->of_ranks)
          allow_for_workers (&each, count_workers (before->profile, old->function),
                             count_workers (after->profile, new->function));

        g_array_append_val (paces, each);
      }
  return choose_pace (paces, pace);
}

gboolean
stk_pace_compare (const StkCapture *before, const StkCapture *after, StkPace *pace)
{
  g_return_val_if_fail (before != NULL && after != NULL && pace != NULL, FALSE);

  if (!stk_profile_has_states (before->profile) || !stk_profile_has_states (after->profile))
    return FALSE;
  return compare_lines (before, after, FALSE, pace) || compare_lines (before, after, TRUE, pace);
}
