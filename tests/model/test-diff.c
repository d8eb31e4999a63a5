#include "../support/random-profile.h"
#include "model/compare/diff.h"

static StkDiff *
diff_of (const char *before, const char *after)
{
  g_autoptr (StkProfile) old = stk_test_profile (before);
  g_autoptr (StkProfile) new = stk_test_profile (after);

  return stk_diff_new (old, NULL, new, NULL, NULL);
}

static const StkDiffRow *
row_of (const StkDiff *diff, const char *name)
{
  for (guint i = 0; i < diff->rows->len; i++)
    if (g_str_equal (g_array_index (diff->rows, StkDiffRow, i).name, name))
      return &g_array_index (diff->rows, StkDiffRow, i);
  g_assert_not_reached ();
}

static void
assert_regression (const StkDiff *diff, const char *name, double percent)
{
  g_assert_cmpfloat_with_epsilon (stk_diff_regression (diff, &row_of (diff, name)->self), percent,
                                  0.01);
}

static void
test_length_lines_and_folders_do_not_matter (void)
{
  g_autoptr (StkDiff) diff = diff_of ("run@/old/a/m.py:1 100\nrun@/old/b/m.py:1 300",
                                      "run@b/m.py:8 900\nrun@a/m.py:7 300");

  g_assert_cmpuint (diff->rows->len, ==, 0);
}

static void
test_noise (void)
{
  g_autoptr (StkDiff) few = diff_of ("a 50\nb 50", "a 60\nb 40");
  g_autoptr (StkDiff) many = diff_of ("a 5000\nb 5000", "a 6000\nb 4000");

  g_assert_true (row_of (few, "a")->self.noise);
  g_assert_false (row_of (many, "a")->self.noise);
}

static void
test_slowdown_in_recordings_of_one_length (void)
{
  g_autoptr (StkDiff) diff = diff_of ("a 300\nb 300", "a 450\nb 150");

  assert_regression (diff, "a", 100);
  assert_regression (diff, "b", 0);
}

static void
test_speed_up_blames_nothing (void)
{
  g_autoptr (StkDiff) same_length = diff_of ("a 800\nb 100\nc 100", "a 200\nb 400\nc 400");
  g_autoptr (StkDiff) same_work = diff_of ("a 800\nb 200", "a 100\nb 200");

  assert_regression (same_length, "a", -75);
  assert_regression (same_length, "b", 0);
  assert_regression (same_work, "a", -70);
  assert_regression (same_work, "b", 0);
}

static void
test_new_and_gone_functions (void)
{
  g_autoptr (StkDiff) diff = diff_of ("a 200\ngone 200", "a 100\nnew 300");

  g_assert_cmpuint (row_of (diff, "gone")->function, ==, STK_NONE);
  assert_regression (diff, "gone", -50);
  assert_regression (diff, "new", 150);
}

static void
test_whole_runs_compare_seconds (void)
{
  g_autoptr (StkProfile) before = stk_test_profile ("a 200");
  g_autoptr (StkProfile) after = stk_test_profile ("a 200");
  g_autoptr (StkDiff) diff = NULL;

  diff = stk_diff_new (before, NULL, after, NULL, &(StkDiffClock){ 0.01, 0.02 });
  g_assert_cmpint (diff->basis, ==, STK_DIFF_SECONDS);
  g_assert_false (row_of (diff, "a")->self.noise);
  assert_regression (diff, "a", 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/diff/matching", test_length_lines_and_folders_do_not_matter);
  g_test_add_func ("/diff/noise", test_noise);
  g_test_add_func ("/diff/slowdown", test_slowdown_in_recordings_of_one_length);
  g_test_add_func ("/diff/speed-up", test_speed_up_blames_nothing);
  g_test_add_func ("/diff/new-and-gone", test_new_and_gone_functions);
  g_test_add_func ("/diff/whole-runs", test_whole_runs_compare_seconds);
  return g_test_run ();
}
