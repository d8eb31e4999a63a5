#include "model/profile/query.h"

#include <string.h>

#define N_PLACES 65536
#define STATUS_STRIDE 40503

StkQuery *
stk_query_copy (const StkQuery *self)
{
  StkQuery *copy = self != NULL ? g_memdup2 (self, sizeof *self) : g_new0 (StkQuery, 1);

  if (copy->threads != NULL)
    g_array_ref (copy->threads);
  return copy;
}

void
stk_query_free (StkQuery *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->threads, g_array_unref);
  g_free (self);
}

gboolean
stk_query_keeps (const StkQuery *self, const StkFunction *function)
{
  g_return_val_if_fail (function != NULL, FALSE);

  return self == NULL
         || !((self->python_only && function->native)
              || (self->hide_libraries && function->library));
}

/* The scripts that pip puts into bin/, and the line that multiprocessing passes to `python -c`, are
 * in no library, but not the user's either. */
static gboolean
may_launch (const StkFunction *function)
{
  return function->library || function->native || g_str_equal (function->file, "<string>")
         || (strstr (function->file, "/bin/") != NULL && !g_str_has_suffix (function->file, ".py"));
}

guint32 *
stk_query_find_callers (const StkQuery *self, const StkProfile *profile)
{
  g_autofree guint8 *launches = NULL;
  guint32 *callers;

  g_return_val_if_fail (profile != NULL, NULL);

  if (self == NULL || !self->fold_launchers)
    return NULL;
  launches = g_new (guint8, profile->trie.n_nodes);
  callers = g_new0 (guint32, profile->trie.n_nodes);
  launches[STK_ROOT] = TRUE;
  for (guint32 node = STK_ROOT + 1; node < profile->trie.n_nodes; node++)
    {
      guint32 parent = stk_profile_parent (profile, node);
      guint32 function = stk_profile_leaf (profile, node).function;

      launches[node] = launches[parent] && may_launch (stk_profile_function (profile, function));
      callers[node] = launches[parent] && !launches[node] ? STK_ROOT : parent;
    }
  return callers;
}

GArray *
stk_query_select_threads (const StkQuery *self, const StkProfile *profile)
{
  GArray *threads;

  g_return_val_if_fail (profile != NULL, NULL);

  if (self != NULL && self->threads != NULL)
    return g_array_ref (self->threads);
  threads = g_array_sized_new (FALSE, FALSE, sizeof (guint32), profile->threads->len);
  for (guint32 i = 0; i < profile->threads->len; i++)
    g_array_append_val (threads, i);
  return threads;
}

guint
stk_spans_find (const GArray *spans, double time)
{
  g_return_val_if_fail (spans != NULL, 0);

  guint low = 0, high = spans->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (spans, StkSpan, middle).end <= time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* A long recording has millions of spans and few stacks, so a span is added to the stack that last
 * had its hash, if that is the same one. `places` holds that stack's index + 1. */
static void
append_range (GArray *stacks, guint32 *places, const GArray *spans, double from, double to)
{
  for (guint i = stk_spans_find (spans, from); i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      double inside = MIN (span->end, to) - MAX (span->start, from);
      guint32 *place = &places[(span->node + STATUS_STRIDE * span->status) % N_PLACES];
      StkStack *stack = *place > 0 ? &g_array_index (stacks, StkStack, *place - 1) : NULL;

      if (span->start >= to)
        break;
      if (inside <= 0)
        continue;
      if (stack == NULL || stack->node != span->node || stack->status != span->status)
        {
          g_array_append_vals (stacks, &(StkStack){ .node = span->node, .status = span->status },
                               1);
          *place = stacks->len;
          stack = &g_array_index (stacks, StkStack, *place - 1);
        }
      stack->weight += span->weight * (inside / (span->end - span->start));
    }
}

GArray *
stk_query_select_stacks (const StkQuery *self, const StkProfile *profile)
{
  g_autoptr (GArray) threads = stk_query_select_threads (self, profile);
  gboolean has_range = self != NULL && self->from < self->to;
  g_autofree guint32 *places = has_range ? g_new0 (guint32, N_PLACES) : NULL;
  GArray *stacks = g_array_new (FALSE, FALSE, sizeof (StkStack));

  for (guint i = 0; i < threads->len; i++)
    {
      const StkThread *thread = stk_profile_thread (profile, g_array_index (threads, guint32, i));

      if (has_range)
        append_range (stacks, places, thread->spans, self->from, self->to);
      else
        g_array_append_vals (stacks, thread->stacks->data, thread->stacks->len);
    }
  return stacks;
}
