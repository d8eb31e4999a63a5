#include "analysis/rules/standstill/impasse-search.h"

guint32
stk_search_get_place (const StkSearch *self, const StkWaiter *waiter)
{
  return stk_activity_own_place (self->activity, stk_waiter_get_node (waiter));
}

static void
add_calls (const StkActivity *activity, const StkThreadActivity *thread, guint32 place,
           StkCalls *calls)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  double seconds = 0;

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (span->node != STK_ROOT && stk_activity_own_place (activity, span->node) == place)
        seconds += span->end - span->start;
      else if (seconds > 0)
        {
          calls->count++;
          calls->longest = MAX (calls->longest, seconds);
          seconds = 0;
        }
    }
}

const StkCalls *
stk_search_get_calls (StkSearch *self, guint32 place)
{
  StkCalls *calls = g_hash_table_lookup (self->calls, GUINT_TO_POINTER (place));

  if (calls != NULL)
    return calls;
  g_hash_table_insert (self->calls, GUINT_TO_POINTER (place), calls = g_new0 (StkCalls, 1));
  for (guint32 i = 0; i < self->graph->n_waiters; i++)
    if (self->graph->waiters[i].thread != NULL)
      add_calls (self->activity, self->graph->waiters[i].thread, place, calls);
  return calls;
}

StkImpasse *
stk_search_add (StkSearch *self, StkImpasseKind kind, gboolean certain, StkWaiter *root,
                const GPtrArray *victims)
{
  StkImpasse *impasse = NULL;

  for (guint i = 0; i < self->impasses->len && impasse == NULL; i++)
    {
      StkImpasse *each = &g_array_index (self->impasses, StkImpasse, i);

      if (each->kind == kind && each->certain == certain
          && stk_search_get_place (self, each->roots->pdata[0])
                 == stk_search_get_place (self, root))
        impasse = each;
    }
  if (impasse == NULL)
    {
      g_array_append_vals (self->impasses,
                           &(StkImpasse){ kind, certain, g_ptr_array_new (), g_ptr_array_new (),
                                          root->thread->stall.seconds },
                           1);
      impasse = &g_array_index (self->impasses, StkImpasse, self->impasses->len - 1);
    }
  g_ptr_array_add (impasse->roots, root);
  if (victims != NULL)
    g_ptr_array_extend (impasse->victims, (GPtrArray *) victims, NULL, NULL);
  return impasse;
}

gboolean
stk_any_awaits (const GPtrArray *waiters, StkAwaited awaited)
{
  for (guint i = 0; waiters != NULL && i < waiters->len; i++)
    if (((const StkWaiter *) waiters->pdata[i])->awaits == awaited)
      return TRUE;
  return FALSE;
}
