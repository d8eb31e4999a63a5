#include "analysis/episodes/quick-loop.h"

#define WAKES "wakes"
#define FEWEST_WAKES 2 /* a second */
#define LEAST_SHARE 0.03
#define LEAST_USUAL_SHARE 0.1
/* A line of every step is missed for this many times its mean gap only once in thousands. */
#define MOST_GAPS 10
#define ALWAYS_ALLOWED_GAP 2.0
#define MOST_RESTING 0.05
#define AGREE_WITHIN 1.3
#define NEARLY_ALL 0.8

typedef struct
{
  double seconds;
  double last_seen;
  double longest_gap;
} Line;

char *
stk_dup_stack_name (const StkProfile *profile, guint32 node)
{
  GString *text;

  g_return_val_if_fail (profile != NULL, NULL);

  text = g_string_new (NULL);
  for (; node != STK_ROOT; node = stk_profile_parent (profile, node))
    {
      StkFrame frame = stk_profile_leaf (profile, node);

      g_string_append_printf (text, "%s:%u\n", stk_profile_function (profile, frame.function)->name,
                              frame.line);
    }
  return g_string_free (text, FALSE);
}

static void
add_figure (GHashTable *figures, char *name, double value)
{
  g_hash_table_insert (figures, name, g_memdup2 (&value, sizeof value));
}

static double
count_wakes (const StkActivity *activity, const StkThreadActivity *thread)
{
  const StkCounters *counters = thread->process->recorded->counters;
  gint64 tid = stk_profile_thread (activity->profile, thread->id)->tid;
  double count = 0;

  for (guint i = 0; counters != NULL && i < counters->wakes->len; i++)
    if (g_array_index (counters->wakes, StkWakes, i).tid == tid)
      count += g_array_index (counters->wakes, StkWakes, i).runs;
  return count;
}

GHashTable *
stk_quick_loop_measure (const StkActivity *activity, const StkThreadActivity *thread)
{
  g_autofree Line *lines = NULL;
  GHashTable *figures;
  const GArray *spans;
  double start, end;

  g_return_val_if_fail (activity != NULL, NULL);

  figures = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  spans = thread != NULL ? stk_activity_spans (activity, thread) : NULL;
  if (spans == NULL || spans->len == 0 || thread->resting > MOST_RESTING * thread->total)
    return figures;
  start = g_array_index (spans, StkSpan, 0).start;
  end = g_array_index (spans, StkSpan, spans->len - 1).end;
  lines = g_new0 (Line, activity->profile->trie.n_nodes);
  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      Line *line =
          &lines[span->node != STK_ROOT ? stk_activity_own_frame (activity, span->node) : STK_ROOT];

      line->longest_gap = MAX (line->longest_gap, span->start - MAX (line->last_seen, start));
      line->last_seen = span->end;
      line->seconds += span->end - span->start;
    }

  for (guint32 node = STK_ROOT + 1; node < activity->profile->trie.n_nodes; node++)
    {
      double share = lines[node].seconds / (end - start);

      if (share >= LEAST_SHARE
          && MAX (lines[node].longest_gap, end - lines[node].last_seen)
                 <= MAX (ALWAYS_ALLOWED_GAP, MOST_GAPS * activity->profile->interval / share))
        add_figure (figures, stk_dup_stack_name (activity->profile, node), share);
    }
  if (g_hash_table_size (figures) > 0)
    add_figure (figures, g_strdup (WAKES), count_wakes (activity, thread) / (end - start));
  return figures;
}

static double
get_figure (GHashTable *figures, const char *name)
{
  const double *value = g_hash_table_lookup (figures, name);

  return value != NULL ? *value : 0;
}

/* A share also falls when its own line gets quicker, as when a cache has filled. So either the
 * wakes have to fall in step with it, or the shares of nearly all lines. */
double
stk_quick_loop_compare (GHashTable *usual, GHashTable *now, double least)
{
  double before = 0, after = 0, times, wakes;
  guint n_fallen = 0;
  GHashTableIter iter;
  gpointer name, value;

  g_return_val_if_fail (usual != NULL && now != NULL, 1);

  for (g_hash_table_iter_init (&iter, now); g_hash_table_iter_next (&iter, &name, &value);)
    if (!g_str_equal (name, WAKES)
        && get_figure (usual, name) >= MAX (LEAST_USUAL_SHARE, AGREE_WITHIN * *(double *) value))
      {
        before += get_figure (usual, name);
        after += *(double *) value;
        n_fallen++;
      }
  times = n_fallen > 0 ? before / after : 1;
  if (times < least)
    return 1;
  if (n_fallen > 1 && before >= NEARLY_ALL)
    return times;
  if (get_figure (usual, WAKES) < FEWEST_WAKES || get_figure (now, WAKES) == 0)
    return 1;
  wakes = get_figure (usual, WAKES) / get_figure (now, WAKES);
  return wakes >= least && MAX (wakes / times, times / wakes) <= least ? wakes : 1;
}
