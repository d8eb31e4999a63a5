/* Stops the writer before each file in turn. Every file arrives through rename(), so this program
 * has its own. */
#include "captures.h"
#include "store/open.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The marker, the recording's facts, five files for each of two processes, and the two reports. */
#define N_FILES 14

static int n_renames_left = G_MAXINT;
static gboolean is_fatal;

int
rename (const char *old, const char *new)
{
  if (g_atomic_int_add (&n_renames_left, -1) > 0)
    return renameat (AT_FDCWD, old, AT_FDCWD, new);
  if (is_fatal)
    raise (SIGKILL);
  errno = ENOSPC;
  return -1;
}

static StkCapture *
make_capture (void)
{
  StkCapture *capture = stk_test_capture ("app");

  stk_test_add_rank (capture, NULL, 1, 0);
  stk_test_add_rank (capture, NULL, 2, 1);
  return capture;
}

static void
test_disk_fills (void)
{
  g_autoptr (StkCapture) capture = make_capture ();
  g_autofree char *folder = NULL;
  g_autoptr (StkReport) report = NULL;

  for (int n_files = 0; n_files < N_FILES; n_files++)
    {
      g_autoptr (GError) error = NULL;

      n_renames_left = n_files;
      g_assert_null (stk_capture_write (capture, stk_test_reports_folder (), FALSE, &error));
      g_assert_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_DESTINATION);
      g_assert_cmpint (rmdir (stk_test_reports_folder ()), ==, 0);
    }
  n_renames_left = N_FILES;
  folder = stk_test_write (capture);
  report = stk_test_open (folder);
  g_assert_cmpfloat (report->capture->profile->total, ==, 6);
}

static void
write_until_killed (const StkCapture *capture, const char *parent, int n_files)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      n_renames_left = n_files;
      is_fatal = TRUE;
      stk_capture_write (capture, parent, FALSE, NULL);
      _exit (0);
    }
  waitpid (child, &status, 0);
  g_assert_true (WIFSIGNALED (status));
}

static double
count_finished_samples (const char *folder)
{
  double count = 0;

  for (int pid = 1; pid <= 2; pid++)
    {
      g_autofree char *path = g_strdup_printf ("%s/raw/pid-%d.speedscope.json.gz", folder, pid);

      count += g_file_test (path, G_FILE_TEST_EXISTS) ? 3 : 0;
    }
  return count;
}

static void
test_killed (void)
{
  g_autoptr (StkCapture) capture = make_capture ();

  for (int n_files = 0; n_files < N_FILES; n_files++)
    {
      g_autofree char *parent = g_strdup_printf ("%s/%d", stk_test_reports_folder (), n_files);
      g_autofree char *folder = g_build_filename (parent, "py-spy-report-app-" STK_TEST_TIMESTAMP,
                                                  NULL);
      const char *arguments[] = { folder, NULL };
      g_autoptr (StkReport) report = NULL;

      write_until_killed (capture, parent, n_files);
      report = stk_report_open_arguments (arguments, STK_OPEN_DEFAULT, NULL);
      g_assert_true (report == NULL || report->partial);
      g_assert_cmpfloat (report != NULL ? report->capture->profile->total : 0, ==,
                         count_finished_samples (folder));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/interruption/killed", test_killed);
  g_test_add_func ("/interruption/disk-fills", test_disk_fills);
  return stk_test_run_in_folder ();
}
