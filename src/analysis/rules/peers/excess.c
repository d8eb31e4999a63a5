#include "analysis/rules/peers/excess.h"

/* A function must hold this much of the largest excess to stand for it. */
#define MOST_OF_IT 0.6
/* A function with this share of all the work is the main loop. Another of the user's says more,
 * even with only this much of the excess. */
#define ALL_THE_WORK 0.95
#define PART_OF_IT 0.25
/* Shares within this factor, plus a few samples, count as equal. */
#define EQUAL_TIMES 1.2
#define EQUAL_SLACK 0.005

static void
add_stack (StkShares *self, const StkActivity *activity, guint32 leaf, double share,
           GHashTable *seen)
{
  guint32 depth = 0;

  for (guint32 node = leaf; node != STK_ROOT; node = stk_profile_parent (activity->profile, node))
    depth++;
  g_hash_table_remove_all (seen);
  for (guint32 node = leaf; node != STK_ROOT;
       node = stk_profile_parent (activity->profile, node), depth--)
    {
      guint32 function = stk_activity_function (activity, node);

      if (activity->classes[node].leaf == STK_MEANING_START)
        break;
      if (!g_hash_table_add (seen, GUINT_TO_POINTER (function)))
        continue;
      stk_tally_add (self->functions, function, share);
      stk_tally_add (self->frames, stk_activity_frame (activity, node), share);
      stk_tally_add (self->depths, function, share * depth);
    }
  stk_tally_add (self->sites,
                 stk_activity_function (activity, stk_activity_own_frame (activity, leaf)), share);
}

StkShares *
stk_shares_new (const StkPeerWaits *waits, const GPtrArray *processes)
{
  StkShares *self = g_new (StkShares, 1);
  g_autoptr (StkTally) stacks = stk_tally_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  *self = (StkShares){ stk_tally_new (), stk_tally_new (), stk_tally_new (), stk_tally_new () };
  for (guint i = 0; i < processes->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (processes, i);
      const StkThreadActivity *lead = process->lead;

      for (guint j = 0; lead != NULL && j < lead->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (lead, j);
          double all = process->sees_waits ? lead->total : process->ticks;

          if (!stk_peer_waits_contain (waits, lead, stack))
            stk_tally_add (stacks, stack.node, stack.weight / all / processes->len);
        }
    }
  for (guint32 i = 0; i < stacks->n_items; i++)
    add_stack (self, waits->activity, stacks->items[i].key, stacks->items[i].weight, seen);
  return self;
}

void
stk_shares_free (StkShares *self)
{
  stk_tally_free (self->functions);
  stk_tally_free (self->frames);
  stk_tally_free (self->depths);
  stk_tally_free (self->sites);
  g_free (self);
}

/* People look for a named function of their own first. */
static int
rate_name (const StkFunction *function)
{
  if (function->library || function->native)
    return !function->native;
  if (function->name[0] != '<')
    return 3;
  return g_str_equal (function->name, "<module>") ? 2 : 0;
}

/* Every caller of the slow function has its excess too, and so has a helper that it calls. What
 * sets it apart is that the peers spend the least time in it. */
static gboolean
is_better (const StkActivity *activity, const StkShares *slow, const StkShares *peers,
           guint32 function, guint32 best)
{
  int by_name = rate_name (stk_profile_function (activity->profile, function))
                - rate_name (stk_profile_function (activity->profile, best));
  double usual = stk_tally_get (peers->functions, function);
  double best_usual = stk_tally_get (peers->functions, best);

  if (by_name != 0)
    return by_name > 0;
  if (MAX (usual, best_usual) > EQUAL_TIMES * MIN (usual, best_usual) + EQUAL_SLACK)
    return usual < best_usual;
  return stk_tally_get (slow->depths, function) / stk_tally_get (slow->functions, function)
         > stk_tally_get (slow->depths, best) / stk_tally_get (slow->functions, best);
}

static guint32
look_inside_loop (const StkActivity *activity, const StkShares *slow, const StkTally *excesses,
                  guint32 loop)
{
  double most = PART_OF_IT * stk_tally_get (excesses, loop);
  guint32 best = loop;

  for (guint32 i = 0; stk_tally_get (slow->functions, loop) >= ALL_THE_WORK * slow->sites->total
                      && i < excesses->n_items;
       i++)
    {
      StkTallyItem item = excesses->items[i];
      const StkFunction *function = stk_profile_function (activity->profile, item.key);

      if (item.weight > most && !function->library && function->name[0] != '<'
          && stk_tally_get (slow->functions, item.key) < ALL_THE_WORK * slow->sites->total)
        {
          best = item.key;
          most = item.weight;
        }
    }
  return best;
}

StkExcess
stk_find_excess (const StkActivity *activity, const StkShares *slow, const StkShares *peers)
{
  g_autoptr (StkTally) excesses = stk_tally_new ();
  g_autoptr (StkTally) lines = stk_tally_new ();
  guint32 best;
  double most;

  for (guint32 i = 0; i < slow->functions->n_items; i++)
    {
      StkTallyItem item = slow->functions->items[i];

      stk_tally_add (excesses, item.key, item.weight - stk_tally_get (peers->functions, item.key));
    }
  best = stk_tally_top (excesses).key;
  most = stk_tally_top (excesses).weight;
  if (best == STK_NONE)
    return (StkExcess){ .frame = STK_NONE };

  for (guint32 i = 0; i < excesses->n_items; i++)
    if (excesses->items[i].weight >= MOST_OF_IT * most
        && is_better (activity, slow, peers, excesses->items[i].key, best))
      best = excesses->items[i].key;

  best = look_inside_loop (activity, slow, excesses, best);

  for (guint32 i = 0; i < slow->frames->n_items; i++)
    {
      StkTallyItem item = slow->frames->items[i];

      if (stk_profile_frame (activity->profile, item.key).function == best)
        stk_tally_add (lines, item.key, item.weight - stk_tally_get (peers->frames, item.key));
    }
  return (StkExcess){ stk_tally_top (lines).key, stk_tally_get (slow->functions, best),
                      stk_tally_get (peers->functions, best) };
}
