#include "model/compare/diff.h"

#include "base/order.h"
#include "model/compare/match.h"
#include "model/profile/table.h"

#include <math.h>

/* A function with fewer samples than this on either side says little about the speed of the rest.
 */
#define MIN_YARDSTICK_SAMPLES 4
#define MAX_YARDSTICKS 200

/* Turns one side's weights into what is compared. */
typedef struct
{
  double scale;   /* weight -> share or seconds */
  double samples; /* behind the total; 0 if it was not sampled */
  double total;
} Side;

typedef struct
{
  StkDiffBasis basis;
  Side before, after;
  double drift;
  gboolean measured;
} Scales;

/* `seconds` is 0 for shares. */
static Side
describe_side (const StkProfile *profile, double total, double seconds)
{
  Side side = { .scale = seconds, .total = total };

  if (profile->unit == STK_UNIT_SAMPLES)
    side.samples = total;
  else if (profile->interval > 0)
    side.samples = total / profile->interval;

  if (seconds == 0 && total > 0)
    side.scale = 1 / total;
  return side;
}

static Scales
choose_scales (const StkProfile *before, double before_total, const StkProfile *after,
               double after_total, const StkDiffClock *given)
{
  StkDiffClock clock = given != NULL ? *given : (StkDiffClock){ 0 };

  return (Scales){ clock.before > 0 ? STK_DIFF_SECONDS : STK_DIFF_SHARES,
                   describe_side (before, before_total, clock.before),
                   describe_side (after, after_total, clock.after), clock.drift, clock.measured };
}

/* The variance of a side's figure if its true value is `value`. */
static double
variance (const Scales *scales, const Side *side, double value)
{
  double whole = side->total * side->scale;

  if (side->samples <= 0)
    return 0;
  if (scales->basis == STK_DIFF_SHARES || scales->measured)
    return MAX (value * (whole - value), 0) / side->samples;
  return value * whole / side->samples;
}

static StkChange
compare (const Scales *scales, double before, double after)
{
  StkChange change = { before * scales->before.scale, after * scales->after.scale };
  double samples = scales->before.samples + scales->after.samples;
  double pooled = (change.before + change.after) / 2;
  double spread;

  if (scales->basis == STK_DIFF_SHARES && samples > 0)
    pooled = (change.before * scales->before.samples + change.after * scales->after.samples)
             / samples;
  /* Sums of the same weights in another order differ in their last digits. */
  if (fabs (change.after - change.before) <= 1e-9 * change.before)
    change.after = change.before;

  spread = sqrt (variance (scales, &scales->before, pooled)
                 + variance (scales, &scales->after, pooled));
  change.noise = fabs (change.after - change.before)
                 <= STK_DIFF_NOISE_LIMIT * spread + scales->drift * change.before;
  return change;
}

/* A function by which the others can be measured: its own share on both sides, and how far sampling
 * noise may have moved the logarithm of their ratio. */
typedef struct
{
  double before, after;
  double tolerance;
} Yardstick;

static void
add_yardstick (GArray *yardsticks, const Scales *scales, const StkChange *self)
{
  /* A trace is exact, but its smallest functions still jitter. */
  double before = self->before * (scales->before.samples > 0 ? scales->before.samples : 1000);
  double after = self->after * (scales->after.samples > 0 ? scales->after.samples : 1000);
  Yardstick yardstick = { self->before, self->after };

  if (MIN (before, after) < MIN_YARDSTICK_SAMPLES || yardsticks->len == MAX_YARDSTICKS)
    return;
  yardstick.tolerance = 2 * sqrt (1 / before + 1 / after) + 0.05;
  g_array_append_val (yardsticks, yardstick);
}

/* How many yardsticks fit `ratio`; `pooled` is the ratio of their sums. */
static guint
count_fitting (const GArray *yardsticks, double ratio, double *pooled)
{
  double before = 0, after = 0;
  guint count = 0;

  for (guint i = 0; i < yardsticks->len; i++)
    {
      const Yardstick *each = &g_array_index (yardsticks, Yardstick, i);

      if (fabs (log (each->after / each->before / ratio)) > each->tolerance)
        continue;
      before += each->before;
      after += each->after;
      count++;
    }
  *pooled = count > 0 ? after / before : ratio;
  return count;
}

/* Shares alone can't tell "A got slower" from "the rest got faster". Most code does not change, so
 * the ratio that most functions agree on is taken as no change. In a tie, equal sample counts
 * beside unequal totals mean two runs of the same work; otherwise the slowdown is assumed. */
static double
find_unchanged_ratio (const GArray *yardsticks, const Scales *scales)
{
  double same_work = scales->before.samples / MAX (scales->after.samples, 1);
  double best = 1, pooled;
  guint most = 0;

  for (guint i = 0; i < yardsticks->len; i++)
    {
      const Yardstick *each = &g_array_index (yardsticks, Yardstick, i);
      guint count = count_fitting (yardsticks, each->after / each->before, &pooled);

      if (count > most || (count == most && pooled < best))
        {
          most = count;
          best = pooled;
        }
    }
  if (most > 0 && same_work > 1.2 && count_fitting (yardsticks, same_work, &pooled) >= most)
    return pooled;
  return best;
}

static int
largest_change_first (gconstpointer a, gconstpointer b)
{
  const StkDiffRow *x = a, *y = b;
  double first = fabs (x->self.after - x->self.before),
         second = fabs (y->self.after - y->self.before);

  if (first == second)
    {
      first = fabs (x->total.after - x->total.before);
      second = fabs (y->total.after - y->total.before);
    }
  return first != second ? stk_compare_numbers (second, first)
                         : g_strcmp0 (stk_diff_row_get_label (x), stk_diff_row_get_label (y));
}

static gboolean
have_other_labels (const StkProfile *profile, guint32 a, guint32 b)
{
  return stk_function_get_label (stk_profile_function (profile, a))
         != stk_function_get_label (stk_profile_function (profile, b));
}

/* For each id that the match gives, whether it stands for several qualified names of a side. */
static guint8 *
find_joined (const StkMatch *match, const StkProfile *before, const StkProfile *after)
{
  guint8 *joined = g_new0 (guint8, before->functions->len + after->functions->len);

  for (guint32 i = 0; i < before->functions->len; i++)
    joined[match->counterparts[i]] |= have_other_labels (before, match->before_heads[i], i);
  for (guint32 i = 0; i < after->functions->len; i++)
    joined[match->after_heads[i]] |= have_other_labels (after, match->after_heads[i], i);
  return joined;
}

static void
add_row (StkDiff *self, const Scales *scales, GArray *yardsticks, gboolean joined,
         const StkRow *before, const StkRow *after)
{
  static const StkRow absent = { .function = STK_NONE };
  const StkFunction *function = after != NULL
                                    ? stk_profile_function (self->after, after->function)
                                    : stk_profile_function (self->before, before->function);
  StkDiffRow row = { function->name, joined ? NULL : function->qualname, function->file,
                     function->library };

  before = before != NULL ? before : &absent;
  after = after != NULL ? after : &absent;
  row.function = after->function;
  row.self = compare (scales, before->self, after->self);
  row.total = compare (scales, before->total, after->total);
  add_yardstick (yardsticks, scales, &row.self);
  if (row.self.before != row.self.after || row.total.before != row.total.after)
    g_array_append_val (self->rows, row);
}

StkDiff *
stk_diff_new (StkProfile *before, const StkQuery *before_query, StkProfile *after,
              const StkQuery *after_query, const StkDiffClock *clock)
{
  g_return_val_if_fail (before != NULL, NULL);
  g_return_val_if_fail (after != NULL, NULL);

  g_autoptr (StkMatch) match = stk_match_new (before, after);
  g_autoptr (StkTable) old = stk_table_joined_functions (before, before_query, match->before_heads);
  g_autoptr (StkTable) new = stk_table_joined_functions (after, after_query, match->after_heads);
  g_autoptr (GArray) yardsticks = g_array_new (FALSE, FALSE, sizeof (Yardstick));
  g_autofree guint8 *joined = find_joined (match, before, after);
  guint n_ids = after->functions->len + before->functions->len;
  g_autofree const StkRow **unpaired = g_new0 (const StkRow *, n_ids);
  Scales scales = choose_scales (before, old->total, after, new->total, clock);
  StkDiff *self = g_new (StkDiff, 1);

  *self = (StkDiff){
    .basis = scales.basis,
    .before = stk_profile_ref (before),
    .after = stk_profile_ref (after),
    .before_total = old->total,
    .after_total = new->total,
    .clock = clock != NULL ? *clock : (StkDiffClock){ 0 },
    .rows = g_array_new (FALSE, FALSE, sizeof (StkDiffRow)),
  };

  for (guint i = 0; i < old->rows->len; i++)
    {
      const StkRow *row = &g_array_index (old->rows, StkRow, i);

      unpaired[match->counterparts[row->function]] = row;
    }
  for (guint i = 0; i < new->rows->len; i++)
    {
      const StkRow *row = &g_array_index (new->rows, StkRow, i);

      add_row (self, &scales, yardsticks, joined[row->function],
               g_steal_pointer (&unpaired[row->function]), row);
    }
  for (guint i = 0; i < n_ids; i++)
    if (unpaired[i] != NULL)
      add_row (self, &scales, yardsticks, joined[i], unpaired[i], NULL);

  g_array_sort (self->rows, largest_change_first);
  self->unchanged_ratio = scales.basis == STK_DIFF_SHARES
                              ? find_unchanged_ratio (yardsticks, &scales)
                              : 1;
  return self;
}

void
stk_diff_free (StkDiff *self)
{
  g_return_if_fail (self != NULL);

  stk_profile_unref (self->before);
  stk_profile_unref (self->after);
  g_array_unref (self->rows);
  g_free (self);
}

double
stk_diff_regression (const StkDiff *self, const StkChange *change)
{
  g_return_val_if_fail (self != NULL, 0);
  g_return_val_if_fail (change != NULL, 0);

  Side side = describe_side (self->before, self->before_total, self->clock.before);
  double whole = side.total * side.scale;

  return whole > 0 ? 100 * (change->after / self->unchanged_ratio - change->before) / whole : 0;
}

/* Finds each node's path of functions in `paths`. `ids` renames the functions. */
static guint32 *
trace_paths (StkTrie *paths, const StkTree *tree, const guint32 *ids)
{
  guint32 *path_of = g_new0 (guint32, tree->n_nodes);

  for (guint32 i = 1; i < tree->n_nodes; i++)
    {
      guint32 function = tree->nodes[i].frame.function;

      path_of[i] = stk_trie_child (paths, path_of[tree->nodes[i].parent], ids[function]);
    }
  return path_of;
}

static double *
sum_by_path (const StkTrie *paths, const StkTree *tree, const guint32 *path_of)
{
  double *totals = g_new0 (double, paths->n_nodes);

  for (guint32 i = 0; i < tree->n_nodes; i++)
    totals[path_of[i]] += tree->nodes[i].total;
  return totals;
}

StkChange *
stk_diff_trees (const StkTree *before, const StkTree *after, const StkDiffClock *clock)
{
  g_return_val_if_fail (before != NULL, NULL);
  g_return_val_if_fail (after != NULL, NULL);

  Scales scales = choose_scales (before->profile, before->nodes[STK_ROOT].total, after->profile,
                                 after->nodes[STK_ROOT].total, clock);
  g_autoptr (StkMatch) match = stk_match_new (before->profile, after->profile);
  g_autofree guint32 *before_paths = NULL;
  g_autofree guint32 *after_paths = NULL;
  g_autofree double *before_totals = NULL;
  g_autofree double *after_totals = NULL;
  StkChange *changes = g_new (StkChange, after->n_nodes);
  g_auto (StkTrie) paths;

  stk_trie_init (&paths);
  before_paths = trace_paths (&paths, before, match->counterparts);
  after_paths = trace_paths (&paths, after, match->after_heads);
  before_totals = sum_by_path (&paths, before, before_paths);
  after_totals = sum_by_path (&paths, after, after_paths);
  for (guint32 i = 0; i < after->n_nodes; i++)
    changes[i] = compare (&scales, before_totals[after_paths[i]], after_totals[after_paths[i]]);
  return changes;
}
