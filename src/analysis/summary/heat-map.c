#include "analysis/summary/heat-map.h"

#include "analysis/tally.h"

#define MOST_COLUMNS 24
#define LEAST_COLUMN_SHARE 0.01

/* A function's score is the most by which one member's share of it exceeds the group's mean. A
 * tenth of the share is added, so that heavy functions get a column even where all members are
 * alike. */
static void
score_functions (const StkAnalysis *self, const StkPeerGroup *group, const GPtrArray *weights,
                 StkTally *scores)
{
  g_autoptr (StkTally) means = stk_tally_new ();

  for (guint pass = 0; pass < 2; pass++)
    for (guint i = 0; i < group->members->len; i++)
      {
        guint32 process = g_array_index (group->members, guint32, i);
        const StkTally *functions = g_ptr_array_index (weights, process);

        for (guint32 j = 0; j < functions->n_items; j++)
          {
            guint32 function = functions->items[j].key;
            double share = functions->items[j].weight / self->processes[process].working;

            if (pass == 0)
              stk_tally_add (means, function, share / group->members->len);
            else if (share >= LEAST_COLUMN_SHARE)
              stk_tally_add (scores, function,
                             MAX (1.1 * share - stk_tally_get (means, function)
                                      - stk_tally_get (scores, function),
                                  0));
          }
      }
}

void
stk_heat_map_fill (StkAnalysis *self, const GPtrArray *weights)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (weights != NULL);

  StkHeatMap *map = &self->heat_map;
  g_autoptr (StkTally) scores = stk_tally_new ();
  guint n_columns;

  for (guint i = 0; i < self->groups->len; i++)
    score_functions (self, g_ptr_array_index (self->groups, i), weights, scores);
  stk_tally_sort (scores);
  n_columns = MIN (scores->n_items, MOST_COLUMNS);

  map->functions = g_array_new (FALSE, FALSE, sizeof (guint32));
  map->shares = g_new0 (float, (gsize) weights->len *n_columns);
  for (guint column = 0; column < n_columns; column++)
    {
      guint32 function = scores->items[column].key;

      g_array_append_val (map->functions, function);
      for (guint process = 0; process < weights->len; process++)
        if (self->processes[process].working > 0)
          map->shares[(gsize) process * n_columns + column] =
              (float) (stk_tally_get (g_ptr_array_index (weights, process), function)
                       / self->processes[process].working);
    }
}
