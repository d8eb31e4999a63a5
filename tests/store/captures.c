#include "captures.h"
#include "store/open.h"

#include <string.h>

static const char record[] =
    "{\"profiles\":[{\"type\":\"sampled\",\"name\":\"Thread 1 \\\"MainThread\\\"\","
    "\"unit\":\"seconds\",\"samples\":[[0,1],[0,1],[0]],\"weights\":[0.01,0.01,0.01]}],"
    "\"shared\":{\"frames\":[{\"name\":\"main\",\"file\":\"/srv/app.py\",\"line\":9},"
    "{\"name\":\"work\",\"file\":\"/srv/app.py\",\"line\":7}]},\"exporter\":\"py-spy@0.4.2\"}";

static const char dump[] =
    "[{\"pid\":1,\"thread_id\":1,\"thread_name\":\"MainThread\",\"os_thread_id\":1,"
    "\"active\":true,\"owns_gil\":true,\"frames\":[{\"name\":\"work\",\"filename\":\"app.py\","
    "\"line\":7,\"locals\":[{\"name\":\"pin\",\"arg\":false,\"repr\":\"private-value\"}]}]}]";

static const char *root;

int
stk_test_run_in_folder (void)
{
  g_autofree char *folder = g_dir_make_tmp ("stakeout-XXXXXX", NULL);
  const char *remove[] = { "rm", "-r", folder, NULL };
  int status;

  root = folder;
  status = g_test_run ();
  g_spawn_sync (NULL, (char **) remove, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL,
                NULL);
  return status;
}

const char *
stk_test_reports_folder (void)
{
  g_autofree char *path = g_build_filename (root, g_test_get_path (), NULL);

  return g_intern_string (path);
}

GBytes *
stk_test_bytes (const char *text)
{
  return g_bytes_new (text, strlen (text));
}

StkCapture *
stk_test_capture (const char *name)
{
  StkRecordingInfo *recording = stk_recording_info_new ();

  recording->kind = g_strdup ("record");
  recording->name = g_strdup (name);
  recording->started = g_date_time_new_from_iso8601 ("2023-11-14T23:13:20.250+01:00", NULL);
  recording->ended = g_date_time_add_seconds (recording->started, 30);
  return stk_capture_new_for_recording (recording);
}

void
stk_test_add_artefact (StkRecordedProcess *process, StkArtefactKind kind, const char *text)
{
  g_autoptr (GBytes) bytes = stk_test_bytes (text);

  stk_recorded_process_add_artefact (process, kind, "py-spy", bytes);
}

StkRecordedProcess *
stk_test_add_process (StkCapture *capture, int pid)
{
  return stk_capture_add_process (capture, stk_recorded_process_new (stk_process_new (NULL, pid)),
                                  NULL);
}

StkRecordedProcess *
stk_test_add_rank (StkCapture *capture, const char *host, int pid, int rank)
{
  StkRecordedProcess *process = stk_test_add_process (capture, pid);

  process->info->host = g_strdup (host);
  process->info->role = STK_ROLE_RANK;
  process->info->rank = rank;
  stk_test_add_artefact (process, STK_ARTEFACT_RECORD, record);
  stk_test_add_artefact (process, STK_ARTEFACT_START_DUMP, dump);
  stk_test_add_artefact (process, STK_ARTEFACT_DUMP, dump);
  return process;
}

char *
stk_test_write (const StkCapture *capture)
{
  g_autoptr (GError) error = NULL;
  char *folder = stk_capture_write (capture, stk_test_reports_folder (), FALSE, &error);

  g_assert_no_error (error);
  return folder;
}

StkReport *
stk_test_open (const char *folder)
{
  g_autoptr (GError) error = NULL;
  const char *arguments[] = { folder, NULL };
  StkReport *report = stk_report_open_arguments (arguments, STK_OPEN_DEFAULT, &error);

  g_assert_no_error (error);
  return report;
}

char *
stk_test_read (const char *folder, const char *path)
{
  g_autofree char *whole = g_build_filename (folder, path, NULL);
  g_autoptr (GError) error = NULL;
  char *text = NULL;

  g_file_get_contents (whole, &text, NULL, &error);
  g_assert_no_error (error);
  return text;
}
