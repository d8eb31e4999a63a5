#include "../support/random-profile.h"
#include "model/profile/flame.h"
#include "model/profile/package.h"
#include "model/profile/table.h"

#include <math.h>

#define STACKS                                                                                     \
  "main;walk@app.py:3;walk@app.py:3;walk@app.py:5 4\n"                                             \
  "main;walk@app.py:3;loads@json/decoder.py:9;scan@_json.so 6\n"                                   \
  "main;loads@json/decoder.py:9 1"

/* Takes the table over. Each row is "name:line self/total". */
static void
assert_table (const StkProfile *profile, StkTable *owned, const char *expected)
{
  g_autoptr (StkTable) table = owned;
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < table->rows->len; i++)
    {
      const StkRow *row = &g_array_index (table->rows, StkRow, i);

      g_string_append_printf (text, "%s%s:%u %g/%g", i > 0 ? ", " : "",
                              stk_profile_function (profile, row->function)->name, row->line,
                              row->self, row->total);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_functions (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile (STACKS);
  StkTable *top = stk_table_functions (profile, NULL);

  assert_table (profile, stk_table_functions (profile, NULL),
                "scan:0 6/6, walk:3 4/10, loads:9 1/7, main:0 0/11");
  assert_table (profile, stk_table_functions (profile, &(StkQuery){ .python_only = TRUE }),
                "loads:9 7/7, walk:3 4/10, main:0 0/11");
  assert_table (profile, stk_table_functions (profile, &(StkQuery){ .hide_libraries = TRUE }),
                "walk:3 10/10, main:0 1/11");
  stk_table_keep_top (top, 1);
  assert_table (profile, top, "scan:0 6/6, main:0 0/11");
}

static void
test_neighbours_and_lines (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile (STACKS);
  guint32 walk = stk_profile_add_function (profile, "walk", "app.py", FALSE);

  assert_table (profile, stk_table_callers (profile, NULL, walk), "walk:3 4/4, main:0 0/10");
  assert_table (profile, stk_table_callees (profile, NULL, walk), "walk:3 4/4, loads:9 0/6");
  assert_table (profile, stk_table_lines (profile, NULL, "app.py"), "walk:5 4/4, walk:3 0/10");
}

static void
test_stated_figures_win_for_their_thread (void)
{
  g_autoptr (StkProfile) stated = stk_test_profile ("main;work 5");
  g_autoptr (StkProfile) merged = stk_test_profile ("other 1");
  StkStatedCall call = { STK_NONE, stk_profile_add_function (stated, "work", "app.py", FALSE), 2, 3,
                         8 };

  g_array_append_val (stated->stated, call);
  stk_profile_merge (merged, stated, NULL);
  assert_table (merged, stk_table_functions (merged, NULL), "work:0 3/8, other:0 1/1");
}

static void
test_fold_and_follow (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile (STACKS);
  g_autoptr (StkTree) by_line = stk_tree_new (profile, &(StkQuery){ .by_line = TRUE });
  g_autoptr (StkTree) folded = stk_tree_new (profile, &(StkQuery){ .fold_recursion = TRUE });
  guint32 deepest_walk = by_line->n_nodes - 1;
  g_autofree char *from = stk_tree_format_node (by_line, deepest_walk);
  guint32 followed = stk_tree_follow (folded, by_line, deepest_walk);
  g_autofree char *to = stk_tree_format_node (folded, followed);

  g_assert_cmpstr (from, ==, "walk (app.py:5)");
  g_assert_cmpstr (to, ==, "walk (app.py)");
  g_assert_cmpfloat (folded->nodes[followed].self, ==, 4);
  g_assert_cmpfloat (folded->nodes[followed].total, ==, 10);
}

static void
test_deep_stack (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile ("main 1");
  g_autoptr (StkTree) tree = NULL;
  g_autoptr (GArray) boxes = NULL;
  guint32 node = STK_ROOT;

  for (guint depth = 0; depth < 200000; depth++)
    node = stk_profile_add_node (profile, node, 0);
  stk_profile_add_weight (profile, 0, node, 1, 0);
  tree = stk_tree_new (profile, NULL);
  boxes = stk_flame_layout (tree, STK_ROOT, 1000, 1, 199990, G_MAXUINT32);

  g_assert_cmpuint (tree->n_rows, ==, 200001);
  g_assert_cmpuint (boxes->len, ==, 11);
  g_assert_cmpfloat (g_array_index (boxes, StkFlameBox, 10).width, ==, 500);
}

static void
test_paths (void)
{
  static const struct
  {
    const char *file, *shortened, *package;
    gboolean library;
  } cases[] = {
    { "/srv/.venv/lib/python3.12/site-packages/foo/bar.py", "foo/bar.py", "foo", TRUE },
    { "/usr/lib/python3/dist-packages/torch/_tensor.py", "torch/_tensor.py", "torch", TRUE },
    { "/usr/lib64/python3.9/threading.py", "threading.py", "threading", TRUE },
    { "<frozen importlib._bootstrap>", "<frozen importlib._bootstrap>", "importlib", TRUE },
    { "asyncio/base_events.py", "asyncio/base_events.py", "asyncio", TRUE },
    { "/home/ada/lib/python-tools/queue.py", "queue.py", "queue", FALSE },
    { "shop/views.py", "shop/views.py", "shop", FALSE },
    { "<string>", "<string>", "<string>", FALSE },
    { "", "", "", FALSE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *package = stk_file_dup_package (cases[i].file);

      g_assert_cmpstr (stk_file_shorten (cases[i].file), ==, cases[i].shortened);
      g_assert_cmpstr (package, ==, cases[i].package);
      g_assert_cmpint (stk_file_is_library (cases[i].file), ==, cases[i].library);
    }
}

/* WCAG 2's contrast ratio against black, or against white on a dark fill. */
static double
contrast (guint32 rgb, gboolean dark)
{
  static const double weights[] = { 0.0722, 0.7152, 0.2126 };
  double luminance = 0;

  for (guint i = 0; i < 3; i++, rgb >>= 8)
    luminance += weights[i] * pow (((rgb & 0xff) / 255.0 + 0.055) / 1.055, 2.4);
  return dark ? 1.05 / (luminance + 0.05) : (luminance + 0.05) / 0.05;
}

static void
test_text_is_legible_on_every_fill (void)
{
  for (guint i = 0; i < 3000; i++)
    {
      g_autofree char *name = g_strdup_printf ("name%u", i * 7919);
      StkFunction function = { name, name + i % 5, i % 3 == 0, i % 3 != 1 };
      gboolean dark = i % 2;

      g_assert_cmpfloat (contrast (stk_flame_colour (&function, dark), dark), >=, 4.5);
      g_assert_cmpfloat (contrast (stk_flame_change_colour (i / 1500.0 - 1, dark), dark), >=, 4.5);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/table/functions", test_functions);
  g_test_add_func ("/table/neighbours-and-lines", test_neighbours_and_lines);
  g_test_add_func ("/table/stated-figures", test_stated_figures_win_for_their_thread);
  g_test_add_func ("/tree/fold-and-follow", test_fold_and_follow);
  g_test_add_func ("/tree/deep-stack", test_deep_stack);
  g_test_add_func ("/package/paths", test_paths);
  g_test_add_func ("/flame/legible", test_text_is_legible_on_every_fill);
  return g_test_run ();
}
