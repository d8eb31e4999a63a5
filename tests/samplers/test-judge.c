#include "samplers/py-spy/judge.h"

#include <signal.h>

#define BANNER "py-spy> Sampling process 100 times a second. Press Control-C to exit.\n"
#define WROTE(samples) "py-spy> Wrote speedscope file to 'x'. Samples: " #samples " Errors: 2\n"
#define EXITED "py-spy> Stopped sampling because process exited\n"
#define DENIED "Permission Denied: Try running again with elevated permissions by going 'sudo'"
#define NO_STACKS "Error: Failed to write flamegraph: No stack counts found"

static const struct
{
  const char *outcome;
  StkPySpyEnd end;
} cases[] = {
  { "ok", { 0, 0, BANNER WROTE (99) } },
  { "ok", { 0, 0, BANNER "py-spy> Stopped sampling because Control-C pressed\n" WROTE (9) } },
  { "ok", { 0 } },
  { "exited", { 0, 0, BANNER EXITED WROTE (9) } },
  { "stopped-too-soon", { -1, SIGINT } },
  { "py-spy-killed", { -1, SIGTERM, BANNER } },
  { "py-spy-crashed", { -1, SIGSEGV, BANNER } },
  { "py-spy-crashed", { 101, 0, BANNER, "thread 'main' panicked" } },
  { "py-spy-hung", { -1, SIGKILL, BANNER, .timed_out = TRUE } },
  { "no-samples", { 0, 0, BANNER WROTE (0) } },
  { "no-samples", { 1, 0, BANNER, NO_STACKS } },
  { "only-waited", { 0, 0, BANNER WROTE (0), .idle_left_out = TRUE } },
  { "only-waited", { 1, 0, BANNER, NO_STACKS, .idle_left_out = TRUE } },
  { "not-python", { 1, 0, "", "Error: Failed to find python version from target process" } },
  { "unsupported-python", { 1, 0, "", "Error: Unsupported version of Python: 3.99.0" } },
  { "gone", { 1, 0, "", "Error: Failed to get process executable name. Check that the process" } },
  { "permission-denied", { 1, 0, "", DENIED } },
  { "denied-as-root", { 1, 0, "", "Error: Permission denied (os error 13)", .as_root = TRUE } },
  { "output-denied", { 1, 0, BANNER, DENIED } },
  { "no-python-child", { 1, 0, "", "Error: No python processes found in process 7 or any" } },
  { "output-missing", { 1, 0, BANNER, "Error: No such file or directory (os error 2)" } },
  { "cannot-pause",
    { 1, 0, "", "Error: Failed to suspend process\nEPERM: Operation not permitted" } },
  { "native-needs-pause",
    { 1, 0, "", "Can't get native stack traces with the --nonblocking option." } },
  { "bad-duration", { 101, 0, "", "panicked: invalid duration" } },
  { "output-closed", { 101, 0, "", "panicked: failed printing to stdout" } },
  { "py-spy-missing", { 127, 0, "", "libunwind.so: cannot open shared object file" } },
  { "failed", { 1, 0, "", "Error: something new" } },
};

static void
test_judge (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      StkJudgement verdict = stk_py_spy_judge (&cases[i].end);

      g_assert_cmpstr (stk_outcome_to_string (verdict.outcome), ==, cases[i].outcome);
      g_free (verdict.detail);
    }
}

static void
test_counts (void)
{
  StkJudgement verdict = stk_py_spy_judge (&cases[0].end);

  g_assert_cmpint (verdict.samples, ==, 99);
  g_assert_cmpint (verdict.errors, ==, 2);
}

static void
test_detail (void)
{
  StkPySpyEnd end = { 1, 0, "", "Error: odd\n\nCaused by:\n  \x1b[2J\nStack backtrace:\n 0: main" };
  StkJudgement verdict = stk_py_spy_judge (&end);
  g_autofree char *detail = verdict.detail;
  g_autofree char *message = stk_outcome_dup_message (verdict.outcome, detail);

  g_assert_true (g_str_has_suffix (message, "Details: Error: odd Caused by: \\x1b[2J"));
}

static void
test_each_has_its_own_words (void)
{
  g_autoptr (GHashTable) messages = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (StkOutcome outcome = STK_OUTCOME_OK; outcome <= STK_OUTCOME_FAILED; outcome++)
    {
      g_assert_cmpint (stk_outcome_from_string (stk_outcome_to_string (outcome)), ==, outcome);
      g_assert_true (g_hash_table_add (messages, stk_outcome_dup_message (outcome, NULL)));
    }
  g_assert_cmpint (stk_outcome_from_string ("from-a-later-version"), ==, STK_OUTCOME_FAILED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/outcome/judge", test_judge);
  g_test_add_func ("/outcome/counts", test_counts);
  g_test_add_func ("/outcome/detail", test_detail);
  g_test_add_func ("/outcome/each-has-its-own-words", test_each_has_its_own_words);
  return g_test_run ();
}
