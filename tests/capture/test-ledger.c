#include "capture/ledger.h"

#include <malloc.h>

#define HOUR 3600

/* Ten samples of `function` in a thread of that id. */
static void
add_second (StkLedger *ledger, guint process, int second, const char *function, gint64 tid)
{
  StkProfile *profile = stk_profile_new (STK_UNIT_SAMPLES);
  guint32 frame = stk_profile_add_frame (
      profile, stk_profile_add_function (profile, function, "a.py", FALSE), 1);
  guint32 thread = stk_profile_add_thread (
      profile, stk_profile_add_process (profile, NULL, -1, -1, NULL), tid, "t");
  StkFacts *measured = stk_facts_new (-1);

  stk_profile_add_weight (profile, thread, stk_profile_add_node (profile, STK_ROOT, frame), 10, 0);
  measured->seconds = 1;
  stk_facts_add_thread (measured, tid)->cpu_seconds = 0.5;
  stk_ledger_add (ledger, process, second, profile, measured);
}

static StkEvidence *
gather (StkLedger *ledger, double window)
{
  StkEvidence *evidence = stk_evidence_new (STK_UNIT_SAMPLES);

  stk_evidence_add_subject (evidence, stk_facts_new (1), "one");
  stk_evidence_add_subject (evidence, stk_facts_new (2), "two");
  stk_ledger_fill (ledger, window, evidence);
  return evidence;
}

static void
test_window (void)
{
  g_autoptr (StkLedger) ledger = stk_ledger_new (2, 60);
  g_autoptr (StkEvidence) recent = NULL;
  g_autoptr (StkEvidence) all = NULL;

  add_second (ledger, 1, 1, "left", 2);
  for (int second = 1; second <= 100; second++)
    add_second (ledger, 0, second, second <= 90 ? "early" : "late", 1);
  recent = gather (ledger, 10);
  all = gather (ledger, 0);

  g_assert_cmpfloat (recent->profile->total, ==, 100);
  g_assert_cmpuint (recent->profile->functions->len, ==, 1);
  g_assert_cmpuint (recent->profile->threads->len, ==, 1);
  g_assert_cmpfloat (stk_evidence_subject (recent, 0)->facts->seconds, ==, 10);
  g_assert_cmpfloat (
      stk_facts_find_thread (stk_evidence_subject (recent, 0)->facts, 1)->cpu_seconds, ==, 5);
  g_assert_cmpfloat (stk_evidence_subject (all, 0)->total, ==, 1000);
  g_assert_cmpfloat (stk_evidence_subject (all, 1)->total, ==, 10);
}

static void
test_an_hour_of_new_threads (void)
{
  g_autoptr (StkLedger) ledger = stk_ledger_new (2, 60);
  g_autoptr (StkEvidence) all = NULL;
  size_t after_ten_minutes = 0;

  for (int second = 1; second <= HOUR; second++)
    {
      add_second (ledger, 0, second, "serve", second);
      if (second == HOUR / 6)
        after_ten_minutes = mallinfo2 ().uordblks;
    }
  g_assert_cmpuint (mallinfo2 ().uordblks, <=, after_ten_minutes + 16384);

  all = gather (ledger, 0);
  g_assert_cmpfloat (all->profile->total, ==, 10 * HOUR);
  g_assert_cmpuint (all->profile->threads->len, <, 300);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ledger/window", test_window);
  g_test_add_func ("/ledger/an-hour-of-new-threads", test_an_hour_of_new_threads);
  return g_test_run ();
}
