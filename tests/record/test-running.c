/* What only the window uses, on real processes. It runs in the sandbox. */
#include "analysis/summary/failures.h"
#include "record/demo.h"
#include "record/live/live.h"
#include "record/recording.h"
#include "store/writer-async.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define WAIT_UNTIL(condition)                                                                      \
  while (!(condition))                                                                             \
  g_main_context_iteration (NULL, TRUE)

typedef struct
{
  StkFleet *fleet;
  StkRecordOptions options;
  char *folder;
  GSubprocess *spinner;
  StkTargets *targets;
} Fixture;

static void
store_cb (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static GAsyncResult *
wait_for (GAsyncResult **slot)
{
  WAIT_UNTIL (*slot != NULL);
  return *slot;
}

static GPtrArray *
list_jobs (StkFleet *fleet)
{
  g_autoptr (GAsyncResult) result = NULL;

  g_usleep (G_USEC_PER_SEC / 50);
  stk_fleet_refresh_async (fleet, NULL, store_cb, &result);
  g_assert_true (stk_fleet_refresh_finish (fleet, wait_for (&result), NULL));
  return stk_fleet_get_jobs (fleet);
}

static void
set_up (Fixture *f, gconstpointer with_spinner)
{
  g_autofree char *script = g_test_build_filename (G_TEST_DIST, "record/workloads/spin.py", NULL);
  char byte;

  f->fleet = stk_fleet_new (NULL, STK_PROMPT_TERMINAL);
  f->options = (StkRecordOptions) STK_RECORD_OPTIONS_INIT;
  f->folder = g_dir_make_tmp (NULL, NULL);
  f->targets = stk_targets_new ();
  stk_fleet_add (f->fleet, STK_SOURCE_LOCAL, NULL);
  if (with_spinner == NULL)
    return;

  f->spinner = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "python3", script, NULL);
  g_input_stream_read (g_subprocess_get_stdout_pipe (f->spinner), &byte, 1, NULL, NULL);
  g_assert_true (stk_targets_add_pid (f->targets, list_jobs (f->fleet),
                                      g_subprocess_get_identifier (f->spinner), FALSE, NULL));
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  if (f->spinner != NULL)
    {
      g_subprocess_force_exit (f->spinner);
      g_subprocess_wait (f->spinner, NULL, NULL);
      g_object_unref (f->spinner);
    }
  stk_targets_unref (f->targets);
  g_object_unref (f->fleet);
  g_free (f->folder);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

static char *
read_in (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
test_demo (Fixture *f, gconstpointer data)
{
  g_autoptr (StkDemo) demo = stk_demo_start (NULL);
  g_autoptr (StkRecording) recording = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *report = NULL;
  StkJob *job = NULL;

  while (job == NULL)
    job = stk_demo_find_job (demo, list_jobs (f->fleet));
  g_assert_true (stk_demo_is_running (demo));
  stk_targets_add (f->targets, job, NULL);
  g_assert_cmpuint (f->targets->processes->len, ==, 4);

  f->options.duration = 4;
  recording = stk_recording_new (f->fleet, f->targets, &f->options);
  stk_recording_run_async (recording, f->folder, store_cb, &result);
  folder = stk_recording_run_finish (recording, wait_for (&result), NULL);
  report = read_in (folder, "report.md");
  g_assert_nonnull (strstr (report, "Rank 2 holds the others back"));
  g_assert_nonnull (strstr (report, "augment"));
  g_assert_cmpint (stk_recording_get_progress (recording, 3)->stage, ==, STK_STAGE_DONE);

  g_clear_pointer (&demo, stk_demo_free);
  while (list_jobs (f->fleet)->len > 0)
    continue;
}

static StkCapture *
take_snapshot (StkLive *live, guint window)
{
  g_autoptr (GAsyncResult) result = NULL;

  stk_live_snapshot_async (live, window, NULL, store_cb, &result);
  return stk_live_snapshot_finish (live, wait_for (&result), NULL);
}

static gboolean
shows (StkLive *live, guint window, const char *function)
{
  g_autoptr (StkCapture) capture = take_snapshot (live, window);

  for (guint i = 0; i < capture->profile->functions->len; i++)
    if (g_str_equal (stk_profile_function (capture->profile, i)->name, function))
      return TRUE;
  return FALSE;
}

static void
test_watch (Fixture *f, gconstpointer data)
{
  g_autoptr (StkLive) live = stk_live_new (f->fleet, f->targets, &f->options);
  g_autoptr (StkCapture) capture = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *report = NULL;

  WAIT_UNTIL (shows (live, 0, "first"));
  g_subprocess_send_signal (f->spinner, SIGUSR1);
  WAIT_UNTIL (shows (live, 1, "second") && !shows (live, 1, "first"));
  g_assert_true (shows (live, 0, "first"));

  stk_live_set_paused (live, TRUE);
  stk_live_reset (live);
  g_assert_false (shows (live, 0, "second"));
  stk_live_set_paused (live, FALSE);
  WAIT_UNTIL (shows (live, 0, "second"));

  g_subprocess_force_exit (f->spinner);
  WAIT_UNTIL (stk_live_get_error (live) != NULL);
  g_assert_cmpstr (stk_live_get_error (live)->message, ==, "The process has ended.");

  capture = take_snapshot (live, 0);
  g_assert_cmpfloat (capture->profile->interval, ==, 0.01);
  stk_capture_write_async (capture, f->folder, FALSE, store_cb, &result);
  folder = stk_capture_write_finish (wait_for (&result), NULL);
  report = read_in (folder, "report.json");
  g_assert_nonnull (strstr (report, "\"second\""));
}

static void
test_record_while_watching (Fixture *f, gconstpointer data)
{
  g_autoptr (StkLive) live = stk_live_new (f->fleet, f->targets, &f->options);
  g_autoptr (StkRecording) recording = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *folder = NULL;

  f->options.duration = 0.5;
  recording = stk_recording_new (f->fleet, f->targets, &f->options);
  stk_recording_run_async (recording, f->folder, store_cb, &result);
  folder = stk_recording_run_finish (recording, wait_for (&result), NULL);
  g_assert_nonnull (folder);
  WAIT_UNTIL (shows (live, 0, "first"));
}

static void
stop_cb (gpointer recording)
{
  stk_recording_stop (recording);
  g_object_unref (recording);
}

static void
test_many_starts_and_stops (Fixture *f, gconstpointer data)
{
  g_autofree char *proc = g_strconcat ("/proc/", g_subprocess_get_identifier (f->spinner), NULL);
  g_autofree char *status = NULL;
  g_autofree char *too_soon = stk_outcome_dup_message (STK_OUTCOME_STOPPED_TOO_SOON, NULL);

  f->options.blocking = TRUE;
  for (guint delay_ms = 0; delay_ms < 70; delay_ms += 3)
    {
      g_autoptr (StkRecording) recording = stk_recording_new (f->fleet, f->targets, &f->options);
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (GError) error = NULL;
      g_autofree char *folder = NULL;

      stk_recording_run_async (recording, f->folder, store_cb, &result);
      g_timeout_add_once (delay_ms, stop_cb, g_object_ref (recording));
      folder = stk_recording_run_finish (recording, wait_for (&result), &error);
      if (folder == NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        g_assert_cmpstr (strstr (error->message, ": ") + 2, ==, too_soon);
    }
  status = read_in (proc, "status");
  g_assert_true (g_regex_match_simple ("State:\t[RS].*TracerPid:\t0", status, G_REGEX_DOTALL, 0));
}

static void
test_save_elsewhere (Fixture *f, gconstpointer data)
{
  g_autofree char *gone = g_build_filename (f->folder, "gone", NULL);
  g_autofree char *moved = g_build_filename (f->folder, "moved", NULL);
  g_autoptr (StkRecording) recording = NULL;
  g_autoptr (GAsyncResult) ran = NULL;
  g_autoptr (GAsyncResult) saved = NULL;
  g_autofree char *folder = NULL;

  f->options.duration = 0;
  recording = stk_recording_new (f->fleet, f->targets, &f->options);
  stk_recording_run_async (recording, gone, store_cb, &ran);
  WAIT_UNTIL (stk_recording_get_stage (recording) == STK_STAGE_SAMPLING);
  /* In one step, since the first samples would make the folder again. */
  g_assert_true (g_file_set_contents (moved, "", 0, NULL));
  g_assert_cmpint (renameat2 (AT_FDCWD, gone, AT_FDCWD, moved, RENAME_EXCHANGE), ==, 0);
  stk_recording_stop (recording);
  g_assert_null (stk_recording_run_finish (recording, wait_for (&ran), NULL));
  g_assert_true (stk_recording_is_unsaved (recording));

  stk_recording_save_async (recording, f->folder, store_cb, &saved);
  folder = stk_recording_save_finish (recording, wait_for (&saved), NULL);
  g_assert_true (g_str_has_prefix (folder, f->folder));
  g_assert_false (stk_recording_is_unsaved (recording));
}

static void
append_cb (StkRecording *recording, const char *text, GString *output)
{
  g_string_append (output, text);
}

static void
test_captured_command (Fixture *f, gconstpointer data)
{
  static const char *const argv[] = { "python3", "-c",
                                      "import os, sys, time\n"
                                      "print('€' * 20000, file=sys.stderr); print('ready')\n"
                                      "while not os.path.exists('go'): time.sleep(0.01)\n"
                                      "print('x' * 1000000); open('done', 'w')",
                                      NULL };
  g_autofree char *go = g_build_filename (f->folder, "go", NULL);
  g_autofree char *done = g_build_filename (f->folder, "done", NULL);
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GAsyncResult) result = NULL;
  g_autofree char *end = NULL;
  StkRecording *recording;

  f->options.duration = 1;
  recording = stk_recording_new_for_command (f->fleet, argv, f->folder, TRUE, &f->options);
  g_signal_connect (recording, "output", G_CALLBACK (append_cb), output);
  stk_recording_run_async (recording, f->folder, store_cb, &result);
  g_free (stk_recording_run_finish (recording, wait_for (&result), NULL));
  WAIT_UNTIL (g_str_has_suffix (output->str, "ready\n"));
  g_assert_cmpuint (output->len, ==, 20000 * strlen ("€") + strlen ("\nready\n"));
  end = stk_recording_dup_command_end (recording);
  g_assert_cmpstr (end, ==, "The command is still running.");

  /* Nobody listens any more, and it neither blocks nor dies of that. */
  g_clear_object (&result);
  g_assert_finalize_object (recording);
  g_file_set_contents (go, "", 0, NULL);
  while (!g_file_test (done, G_FILE_TEST_EXISTS))
    list_jobs (f->fleet);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/running/demo", Fixture, NULL, set_up, test_demo, tear_down);
  g_test_add ("/running/captured-command", Fixture, NULL, set_up, test_captured_command, tear_down);
  g_test_add ("/running/watch", Fixture, "", set_up, test_watch, tear_down);
  g_test_add ("/running/record-while-watching", Fixture, "", set_up, test_record_while_watching,
              tear_down);
  g_test_add ("/running/many-starts-and-stops", Fixture, "", set_up, test_many_starts_and_stops,
              tear_down);
  g_test_add ("/running/save-elsewhere", Fixture, "", set_up, test_save_elsewhere, tear_down);
  return g_test_run ();
}
