#include "samplers/py-spy/rate.h"

/* Seconds that py-spy takes at each tick. */
#define FRAME_COST 14e-6
#define THREAD_COST 40e-6
#define NATIVE_FACTOR 2

/* Shares of one core. They leave room for a slower machine, and for stacks deeper than the dump's.
 */
#define PROCESS_BUDGET 0.4
#define PAUSE_BUDGET 0.15
#define HOST_BUDGET 1.0
/* Beside the probe it takes less, or the probe would measure the job waiting for py-spy's core. */
#define FALLBACK_SHARE 0.15
/* For processes that have not started yet, so that their stacks are not known. */
#define FALLBACK_RATE 25

static double
tick_cost (const StkRecordOptions *options, const StkDump *dump)
{
  guint all_frames = 0;
  guint deepest = 0;

  for (guint i = 0; i < dump->threads->len; i++)
    {
      guint depth = g_array_index (dump->threads, StkDumpThread, i).frames->len;

      all_frames += depth;
      deepest = MAX (deepest, depth);
    }
  return (dump->threads->len * THREAD_COST
          + (options->mode == STK_MODE_GIL ? deepest : all_frames) * FRAME_COST)
         * (options->native ? NATIVE_FACTOR : 1);
}

int
stk_py_spy_choose_rate (const StkRecordOptions *options, const StkLoad *loads, guint n_loads)
{
  g_return_val_if_fail (options != NULL && (loads != NULL || n_loads == 0), 0);

  static const int steps[] = { STK_DEFAULT_RATE, 50, 25, 20, 10, 5, 2 };
  g_autoptr (GHashTable) host_costs = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  double budget = options->blocking || options->native ? PAUSE_BUDGET : PROCESS_BUDGET;
  double shortest_interval = 0;

  if (options->rate > 0)
    return options->rate;
  if (options->as_fallback && n_loads == 0)
    return FALLBACK_RATE;

  for (guint i = 0; i < n_loads; i++)
    {
      double cost = loads[i].dump != NULL ? tick_cost (options, loads[i].dump) : 0;
      double *host_cost = g_hash_table_lookup (host_costs, loads[i].host);

      if (host_cost == NULL)
        g_hash_table_insert (host_costs, (gpointer) loads[i].host, host_cost = g_new0 (double, 1));
      *host_cost += cost;
      shortest_interval = MAX (shortest_interval, cost / budget);
      shortest_interval = MAX (shortest_interval, *host_cost / HOST_BUDGET);
    }

  if (options->as_fallback)
    shortest_interval /= FALLBACK_SHARE;
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    if (steps[i] * shortest_interval <= 1)
      return steps[i];
  return 1;
}
