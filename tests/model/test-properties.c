/* What must hold for every profile, on seeded random ones. */

#include "../support/random-profile.h"
#include "model/compare/diff.h"
#include "model/profile/flame.h"
#include "model/profile/table.h"

#define N_SEEDS 20

static StkQuery
query_from_bits (guint bits)
{
  return (StkQuery){
    .inverted = bits & 1,
    .by_line = bits & 2,
    .fold_recursion = bits & 4,
    .python_only = bits & 8,
    .hide_libraries = bits & 16,
  };
}

static double
self_of (const StkProfile *profile, const StkFunction *wanted)
{
  g_autoptr (StkTable) table = stk_table_functions (profile, NULL);

  for (guint i = 0; i < table->rows->len; i++)
    {
      const StkRow *row = &g_array_index (table->rows, StkRow, i);
      const StkFunction *function = stk_profile_function (profile, row->function);

      if (g_str_equal (function->name, wanted->name) && g_str_equal (function->file, wanted->file))
        return row->self;
    }
  return 0;
}

static void
self_sums_to_total (StkProfile *profile, guint32 seed)
{
  g_autoptr (StkTable) table = stk_table_functions (profile, NULL);
  g_autoptr (StkTree) tree = stk_tree_new (profile, NULL);
  double sum = tree->nodes[STK_ROOT].self;

  for (guint i = 0; i < table->rows->len; i++)
    {
      const StkRow *row = &g_array_index (table->rows, StkRow, i);

      g_assert_cmpfloat (row->self, <=, row->total);
      g_assert_cmpfloat (row->total, <=, profile->total);
      sum += row->self;
    }
  g_assert_cmpfloat (sum, ==, profile->total);
  g_assert_cmpfloat (table->total, ==, profile->total);
}

static void
every_view_keeps_the_total (StkProfile *profile, guint32 seed)
{
  for (guint bits = 0; bits < 32; bits++)
    {
      StkQuery query = query_from_bits (bits);
      g_autoptr (StkTree) tree = stk_tree_new (profile, &query);

      g_assert_cmpfloat (tree->nodes[STK_ROOT].total, ==, profile->total);
      for (guint32 i = 0; i < tree->n_nodes; i++)
        {
          const StkTreeNode *node = &tree->nodes[i];
          double sum = node->self;

          for (guint32 child = 0; child < node->n_children; child++)
            sum += tree->nodes[node->first_child + child].total;
          g_assert_cmpfloat (sum, ==, node->total);
          g_assert_cmpuint (stk_tree_node_at (tree, node->depth, node->start + 0.5), ==, i);
        }
    }
}

static void
inverted_roots_are_self_times (StkProfile *profile, guint32 seed)
{
  g_autoptr (StkTree) tree = stk_tree_new (profile, &(StkQuery){ .inverted = TRUE });

  for (guint32 i = 1; i <= tree->nodes[STK_ROOT].n_children; i++)
    g_assert_cmpfloat (
        tree->nodes[i].total, ==,
        self_of (profile, stk_profile_function (profile, tree->nodes[i].frame.function)));
}

static void
merge_is_the_sum_of_its_parts (StkProfile *profile, guint32 seed)
{
  g_autoptr (StkProfile) other = stk_test_random_profile (seed + N_SEEDS);
  g_autoptr (StkProfile) merged = stk_profile_new (STK_UNIT_SAMPLES);

  stk_profile_merge (merged, profile, NULL);
  stk_profile_merge (merged, other, NULL);
  g_assert_cmpfloat (merged->total, ==, profile->total + other->total);
  g_assert_cmpuint (merged->threads->len, ==, profile->threads->len + other->threads->len);
  for (guint32 i = 0; i < merged->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (merged, i);

      g_assert_cmpfloat (self_of (merged, function), ==,
                         self_of (profile, function) + self_of (other, function));
    }
}

static void
time_ranges_add_up (StkProfile *profile, guint32 seed)
{
  double cut = profile->end * 0.37;
  g_autoptr (StkTable) early = stk_table_functions (profile, &(StkQuery){ .from = 0, .to = cut });
  g_autoptr (StkTable)
      late = stk_table_functions (profile, &(StkQuery){ .from = cut, .to = profile->end });

  g_assert_cmpfloat (early->total, >, 0);
  g_assert_cmpfloat (late->total, >, 0);
  g_assert_cmpfloat_with_epsilon (early->total + late->total, profile->total, 1e-6);
}

static void
diff_with_itself_is_empty (StkProfile *profile, guint32 seed)
{
  g_autoptr (StkProfile) twin = stk_test_random_profile (seed);
  g_autoptr (StkDiff) diff = stk_diff_new (profile, NULL, twin, NULL, NULL);
  g_autoptr (StkTree) tree = stk_tree_new (profile, NULL);
  g_autofree StkChange *changes = stk_diff_trees (tree, tree, NULL);

  g_assert_cmpuint (diff->rows->len, ==, 0);
  for (guint32 i = 0; i < tree->n_nodes; i++)
    g_assert_cmpfloat (changes[i].before, ==, changes[i].after);
}

static void
layout_holds_exactly_the_wide_boxes (StkProfile *profile, guint32 seed)
{
  g_autoptr (StkTree) tree = stk_tree_new (profile, NULL);
  g_autoptr (GArray) boxes = stk_flame_layout (tree, STK_ROOT, profile->total, 2.5, 1, 5);
  guint n_wide = 0;

  for (guint32 i = 1; i < tree->n_nodes && tree->nodes[i].depth <= 5; i++)
    if (tree->nodes[i].total >= 2.5)
      {
        g_assert_cmpuint (n_wide, <, boxes->len);
        g_assert_cmpuint (g_array_index (boxes, StkFlameBox, n_wide++).node, ==, i);
      }
  g_assert_cmpuint (boxes->len, ==, n_wide);
}

static void
search_agrees_with_the_table (StkProfile *profile, guint32 seed)
{
  g_autoptr (StkTree) tree = stk_tree_new (profile, NULL);
  g_autoptr (StkTable) table = stk_table_functions (profile, NULL);

  for (guint i = 0; i < table->rows->len; i++)
    {
      const StkRow *row = &g_array_index (table->rows, StkRow, i);
      g_autofree guint8 *matches = g_new0 (guint8, profile->functions->len);

      matches[row->function] = TRUE;
      g_assert_cmpfloat (stk_tree_matched_weight (tree, STK_ROOT, matches), ==, row->total);
    }
}

static const struct Property
{
  const char *path;
  void (*check) (StkProfile *profile, guint32 seed);
} properties[] = {
  { "/properties/self-sums-to-total", self_sums_to_total },
  { "/properties/every-view-keeps-the-total", every_view_keeps_the_total },
  { "/properties/inverted-roots-are-self-times", inverted_roots_are_self_times },
  { "/properties/merge-is-the-sum-of-its-parts", merge_is_the_sum_of_its_parts },
  { "/properties/time-ranges-add-up", time_ranges_add_up },
  { "/properties/diff-with-itself-is-empty", diff_with_itself_is_empty },
  { "/properties/layout-holds-exactly-the-wide-boxes", layout_holds_exactly_the_wide_boxes },
  { "/properties/search-agrees-with-the-table", search_agrees_with_the_table },
};

static void
check_all_seeds (gconstpointer data)
{
  const struct Property *property = data;

  for (guint32 seed = 0; seed < N_SEEDS; seed++)
    {
      g_autoptr (StkProfile) profile = stk_test_random_profile (seed);

      property->check (profile, seed);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (properties); i++)
    g_test_add_data_func (properties[i].path, &properties[i], check_all_seeds);
  return g_test_run ();
}
