#include "captures.h"

#include "../support/random-profile.h"
#include "base/json.h"
#include "export/export.h"
#include "model/info-json.h"
#include "store/open.h"

#include <glib/gstdio.h>
#include <string.h>

static void
assert_holds (const char *folder, const char *path, const char *part, gboolean expected)
{
  g_autofree char *text = stk_test_read (folder, path);

  if ((strstr (text, part) != NULL) != expected)
    g_error ("%s %s “%s”:\n%s", path, expected ? "lacks" : "holds", part, text);
}

static void
test_layout (void)
{
  g_autoptr (StkCapture) capture = stk_test_capture ("train.py");
  g_autofree char *folder = NULL;
  g_autoptr (StkReport) report = NULL;
  GStatBuf info;

  stk_test_add_rank (capture, "node1", 11, 1);
  stk_test_add_rank (capture, "node1", 12, 0);
  folder = stk_test_write (capture);
  g_assert_true (g_str_has_suffix (folder, "/py-spy-report-train.py-" STK_TEST_TIMESTAMP));
  g_assert_cmpint (g_stat (folder, &info), ==, 0);
  g_assert_cmpint (info.st_mode & 0777, ==, 0700);

  assert_holds (folder, "raw/pid-11.svg", "<title>work (app.py:7) (2 samples, 66.67%)</title>",
                TRUE);
  assert_holds (folder, "raw/pid-11.speedscope.json.gz", "\x1f\x8b", TRUE);
  assert_holds (folder, "dump/pid-11.start.json", "MainThread", TRUE);
  assert_holds (folder, "report.json", "\"svg\": \"raw/pid-12.svg\"", TRUE);
  assert_holds (folder, "report.json", "2023-11-14T23:13:50.250+01:00", TRUE);
  assert_holds (folder, "report.md", "2023-11-14T23:13:20.250+01:00", TRUE);

  report = stk_test_open (folder);
  g_assert_cmpuint (report->problems->len, ==, 0);
  g_assert_cmpfloat (report->capture->profile->total, ==, 6);
  g_assert_cmpint (stk_capture_process (report->capture, 0)->info->pid, ==, 12);
  g_assert_nonnull (stk_capture_process (report->capture, 0)->start_dump);
}

static void
test_info_round_trip (void)
{
  static const char text[] =
      "{\"host\":\"h\",\"pid\":5,\"rank\":2,\"ppid\":4,\"role\":\"rank\",\"local_rank\":1,"
      "\"world_size\":8,\"name\":\"n\",\"user\":\"u\",\"command\":[\"a\",\"b\"],\"cwd\":\"/c\","
      "\"container\":\"k\",\"runtime\":{\"kind\":\"uv\",\"prefix\":\"/p\"},\"mode\":\"gil\","
      "\"seconds\":1.5,\"rate\":50,\"samples\":7,\"errors\":3,\"exited\":true,\"offset\":0.25,"
      "\"age_seconds\":60,\"sampler\":\"py-spy\","
      "\"outcome\":\"exited\",\"detail\":\"d\",\"threads\":[{\"tid\":6,\"namespace_tid\":1,"
      "\"name\":\"t\",\"cpu_seconds\":0.5,\"runqueue_seconds\":0.125,\"voluntary_switches\":9,"
      "\"involuntary_switches\":8,\"state\":\"S\",\"wchan\":\"w\"}]}";
  g_autoptr (JsonNode) before = json_from_string (text, NULL);
  g_autoptr (StkRecordedProcess)
      process = stk_recorded_process_from_json (json_node_get_object (before), 5);
  g_autofree char *written = stk_recorded_process_to_json (process);
  g_autoptr (JsonNode) after = json_from_string (written, NULL);

  g_assert_true (json_node_equal (before, after));
}

static void
test_same_second (void)
{
  g_autoptr (StkCapture) capture = stk_test_capture ("app");
  g_autofree char *first = (stk_test_add_rank (capture, NULL, 1, 0), stk_test_write (capture));
  g_autofree char *second = stk_test_write (capture);

  g_assert_true (g_str_has_suffix (first, "/py-spy-report-app-" STK_TEST_TIMESTAMP));
  g_assert_true (g_str_has_suffix (second, "/py-spy-report-app-2-" STK_TEST_TIMESTAMP));
}

static void
test_odd_names (void)
{
  g_autofree char *long_name = g_strnfill (4000, 'x');
  g_autofree char *other_long_name = g_strconcat (long_name, "y", NULL);
  const char *names[] = {
    "../../up", "..",           ".", "", "a/b", "a%2Fb", "<b>\"x\"\n| *y*", "训练\x1f",
    long_name,  other_long_name
  };
  g_autoptr (StkCapture) capture = stk_test_capture ("../<i> 训练\n\xff.py");
  g_autofree char *folder = NULL;
  g_autofree char *parent = NULL;
  g_autoptr (StkReport) report = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    stk_test_add_rank (capture, names[i], 7, i);
  folder = stk_test_write (capture);
  parent = g_path_get_dirname (folder);
  g_assert_cmpstr (parent, ==, stk_test_reports_folder ());
  g_assert_true (g_str_has_suffix (folder, "/py-spy-report-..-i-训练-.py-" STK_TEST_TIMESTAMP));

  report = stk_test_open (folder);
  g_assert_cmpstr (report->title, ==, "../<i> 训练\n\uFFFD.py");
  g_assert_cmpuint (report->capture->processes->len, ==, G_N_ELEMENTS (names));
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_assert_cmpstr (stk_capture_process (report->capture, i)->info->host, ==, names[i]);
      g_assert_cmpfloat (stk_capture_process (report->capture, i)->total, ==, 3);
    }
  assert_holds (folder, "report.md", "\\<b\\>\"x\"\\\\n\\| \\*y\\*/7", TRUE);
  assert_holds (folder, "report.json", "\x1f", FALSE);
}

static void
test_private_values (void)
{
  g_autoptr (StkCapture) capture = stk_test_capture ("app --token hunter2");
  StkRecordedProcess *process = stk_test_add_rank (capture, NULL, 1, 0);
  const char *paths[] = { "facts/pid-1.json", "facts/recording.json", "report.md", "report.json" };
  g_autofree char *folder = NULL;
  g_autofree char *with_locals = NULL;

  process->info->command = g_strsplit ("python app.py --token hunter2", " ", -1);
  capture->recording->command = g_strdupv (process->info->command);
  folder = stk_test_write (capture);
  g_assert_null (strstr (folder, "hunter2"));
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      assert_holds (folder, paths[i], "--token", TRUE);
      assert_holds (folder, paths[i], "hunter2", FALSE);
    }
  assert_holds (folder, "dump/pid-1.json", "private-value", FALSE);

  with_locals = stk_capture_write (capture, stk_test_reports_folder (), TRUE, NULL);
  assert_holds (with_locals, "dump/pid-1.json", "private-value", TRUE);
}

static void
test_shared_record (void)
{
  static const char record[] =
      "{\"profiles\":[{\"type\":\"sampled\",\"name\":\"Process 1 Thread 1 \\\"MainThread\\\"\","
      "\"unit\":\"seconds\",\"samples\":[[0,2]],\"weights\":[0.01]},"
      "{\"type\":\"sampled\",\"name\":\"Process 2 Thread 2 \\\"MainThread\\\"\","
      "\"unit\":\"seconds\",\"samples\":[[0,1,2],[0,1,2]],\"weights\":[0.01,0.01]}],"
      "\"shared\":{\"frames\":[{\"name\":\"process 1:\\\"python a.py\\\"\",\"file\":\"\"},"
      "{\"name\":\"process 2:\\\"python b.py --token hunter2\\\"\",\"file\":\"\"},"
      "{\"name\":\"work\",\"file\":\"a.py\",\"line\":7}]},\"exporter\":\"py-spy@0.4.2\"}";
  g_autoptr (StkCapture) capture = stk_test_capture ("a.py");
  g_autofree char *folder = NULL;
  g_autoptr (StkReport) report = NULL;
  g_autofree char *summary = NULL;

  stk_test_add_artefact (stk_test_add_process (capture, 1), STK_ARTEFACT_RECORD, record);
  capture->recording->command = g_strsplit ("python a.py", " ", -1);
  capture->recording->exit_status = 7;
  folder = stk_test_write (capture);
  assert_holds (folder, "raw/pid-2.svg", "all (2 samples, 100%)", TRUE);
  assert_holds (folder, "report.md", "The command ended with exit status 7.", TRUE);

  report = stk_test_open (folder);
  g_assert_cmpfloat (stk_capture_process (report->capture, 0)->total, ==, 1);
  g_assert_cmpfloat (stk_capture_process (report->capture, 1)->total, ==, 2);
  g_assert_cmpstr (stk_capture_process (report->capture, 1)->info->name, ==,
                   "python b.py --token ***");

  /* A stack's share is that of the chosen time. */
  summary = stk_report_to_summary (
      report, &(StkQuery){ stk_capture_process (report->capture, 1)->threads, 0, 0.01 });
  g_assert_nonnull (strstr (summary, "1 sample (100.0%):"));
}

static void
test_capture (void)
{
  g_autoptr (StkCapture) capture = stk_capture_new (STK_UNIT_SAMPLES);
  g_autoptr (StkProfile) first = stk_test_profile ("main;load 5\nmain 1");
  g_autoptr (StkProfile) second = stk_test_profile ("main;save 4");

  g_autofree char *folder = NULL;
  g_autoptr (StkReport) report = NULL;
  g_autofree char *summary = NULL;

  stk_capture_add_profile (capture, stk_test_add_process (capture, 1), first, NULL);
  stk_capture_add_profile (capture, stk_test_add_process (capture, 2), second, NULL);
  folder = stk_test_write (capture);
  report = stk_test_open (folder);
  g_assert_cmpuint (report->capture->processes->len, ==, 2);
  g_assert_cmpfloat (stk_capture_process (report->capture, 0)->total, ==, 6);
  g_assert_cmpfloat (stk_capture_process (report->capture, 1)->total, ==, 4);

  summary = stk_report_to_summary (report, NULL);
  g_assert_true (
      g_regex_match_simple ("\\| +5 \\| 50.0% \\| +5 \\| +50.0% \\| load ", summary, 0, 0));
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer data)
{
  *(GAsyncResult **) data = g_object_ref (result);
}

static void
check_progress (double fraction, gpointer data)
{
  g_assert_null (*(GAsyncResult **) data);
  g_assert_true (fraction >= 0 && fraction <= 1);
}

static StkReport *
open_and_wait (GFile *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  stk_report_open_async (&file, 1, STK_OPEN_DEFAULT, cancellable, check_progress, keep_result,
                         &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  return stk_report_open_finish (result, error);
}

static void
test_async (void)
{
  g_autoptr (StkCapture) capture = stk_test_capture ("app");
  g_autofree char *folder = (stk_test_add_rank (capture, NULL, 1, 0), stk_test_write (capture));
  g_autoptr (GFile) file = g_file_new_build_filename (folder, "report.json", NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (StkReport) report = open_and_wait (file, cancellable, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (g_file_peek_path (report->folder), ==, folder);
  g_cancellable_cancel (cancellable);
  g_assert_null (open_and_wait (file, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/writer/layout", test_layout);
  g_test_add_func ("/writer/facts-round-trip", test_info_round_trip);
  g_test_add_func ("/writer/same-second", test_same_second);
  g_test_add_func ("/writer/odd-names", test_odd_names);
  g_test_add_func ("/writer/private-values", test_private_values);
  g_test_add_func ("/writer/shared-record", test_shared_record);
  g_test_add_func ("/writer/evidence", test_capture);
  g_test_add_func ("/writer/async", test_async);
  return stk_test_run_in_folder ();
}
