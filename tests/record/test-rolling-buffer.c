#include "record/live/rolling-buffer.h"

#include <malloc.h>

#define HOUR 3600

/* Ten samples of `function` in a thread of that id. */
static void
add_second (StkRollingBuffer *buffer, guint process, int second, const char *function, gint64 tid)
{
  StkProfile *profile = stk_profile_new (STK_UNIT_SAMPLES);
  guint32 frame = stk_profile_add_frame (
      profile, stk_profile_add_function (profile, function, "a.py", FALSE), 1);
  guint32 thread = stk_profile_add_thread (
      profile, stk_profile_add_process (profile, NULL, -1, -1, NULL), tid, "t");
  StkRecordedProcess *measured = stk_recorded_process_new (stk_process_new (NULL, -1));

  stk_profile_add_weight (profile, thread, stk_profile_add_node (profile, STK_ROOT, frame), 10, 0);
  measured->seconds = 1;
  stk_recorded_process_add_clock (measured, tid)->cpu_seconds = 0.5;
  stk_rolling_buffer_add (buffer, process, second, profile, measured);
}

static StkCapture *
gather (StkRollingBuffer *buffer, double window)
{
  StkCapture *capture = stk_capture_new (STK_UNIT_SAMPLES);

  stk_capture_add_process (capture, stk_recorded_process_new (stk_process_new (NULL, 1)), "one");
  stk_capture_add_process (capture, stk_recorded_process_new (stk_process_new (NULL, 2)), "two");
  stk_rolling_buffer_fill (buffer, window, capture);
  return capture;
}

static void
test_window (void)
{
  g_autoptr (StkRollingBuffer) buffer = stk_rolling_buffer_new (2, 60);
  g_autoptr (StkCapture) recent = NULL;
  g_autoptr (StkCapture) all = NULL;

  add_second (buffer, 1, 1, "left", 2);
  for (int second = 1; second <= 100; second++)
    add_second (buffer, 0, second, second <= 90 ? "early" : "late", 1);
  recent = gather (buffer, 10);
  all = gather (buffer, 0);

  g_assert_cmpfloat (recent->profile->total, ==, 100);
  g_assert_cmpuint (recent->profile->functions->len, ==, 1);
  g_assert_cmpuint (recent->profile->threads->len, ==, 1);
  g_assert_cmpfloat (stk_capture_process (recent, 0)->seconds, ==, 10);
  g_assert_cmpfloat (
      stk_recorded_process_find_clock (stk_capture_process (recent, 0), 1)->cpu_seconds, ==, 5);
  g_assert_cmpfloat (stk_capture_process (all, 0)->total, ==, 1000);
  g_assert_cmpfloat (stk_capture_process (all, 1)->total, ==, 10);
}

static void
test_an_hour_of_new_threads (void)
{
  g_autoptr (StkRollingBuffer) buffer = stk_rolling_buffer_new (2, 60);
  g_autoptr (StkCapture) all = NULL;
  size_t after_ten_minutes = 0;

  for (int second = 1; second <= HOUR; second++)
    {
      add_second (buffer, 0, second, "serve", second);
      if (second == HOUR / 6)
        after_ten_minutes = mallinfo2 ().uordblks;
    }
  g_assert_cmpuint (mallinfo2 ().uordblks, <=, after_ten_minutes + 16384);

  all = gather (buffer, 0);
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
