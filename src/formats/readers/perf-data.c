/* perf's own file, which only `perf script` can resolve against this machine's binaries. */
#include "config.h"

#include "formats/readers/readers.h"
#include "process/program-log.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

gboolean
stk_is_perf_data (StkHead head)
{
  return g_str_has_prefix (head.text, "PERFILE2");
}

/* A private file without a name, or -1. */
static int
open_scratch (GError **error)
{
  g_autofree char *path = NULL;
  int fd = g_file_open_tmp ("stakeout-XXXXXX", &path, error);

  if (fd >= 0)
    g_unlink (path);
  return fd;
}

/* perf seeks in its input, so a stream has to become a file first. */
static int
spool (StkReader *reader)
{
  int fd = open_scratch (&reader->error);
  g_autoptr (GOutputStream) stream = fd >= 0 ? g_unix_output_stream_new (fd, FALSE) : NULL;
  const char *piece;
  gsize length;

  while (fd >= 0 && (piece = stk_feed_peek (reader->feed, 1, &length), length > 0)
         && g_output_stream_write_all (stream, piece, length, NULL, reader->cancellable,
                                       &reader->error))
    stk_feed_consume (reader->feed, length);
  return fd;
}

static GSubprocess *
start_perf (StkReader *reader, const char *perf, int messages)
{
  g_autoptr (GSubprocessLauncher)
      launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  const char *path = reader->file != NULL ? g_file_peek_path (reader->file) : NULL;

  if (path == NULL || stk_feed_is_converted (reader->feed)
      || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      int fd = spool (reader);

      if (fd >= 0)
        g_subprocess_launcher_take_fd (launcher, fd, 3);
      path = "/proc/self/fd/3";
    }
  if (reader->error != NULL)
    return NULL;

  /* Opening a file should not reach out to symbol servers. */
  g_subprocess_launcher_setenv (launcher, "DEBUGINFOD_URLS", "", TRUE);
  g_subprocess_launcher_take_stderr_fd (launcher, dup (messages));
  return stk_program_log_spawn (
      launcher,
      (const char *[]){ perf, "script", "--force", "--fields=+pid", "--input", path, NULL },
      &reader->error);
}

static void
stop_with_message (StkReader *reader, int messages)
{
  char text[300] = "";

  if (pread (messages, text, sizeof text - 1, 0) < 0)
    *text = '\0';
  stk_reader_forget_place (reader);
  /* Translators: %s is the message of the program "perf". */
  stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED, _ ("perf could not read it (%s)."),
                   g_strstrip (g_strdelimit (text, "\n", ' ')));
}

static void
read_output (StkReader *reader, GSubprocess *perf, int messages)
{
  g_autoptr (StkFeed) data = reader->feed;
  gboolean is_whole;

  reader->feed = stk_feed_new (g_subprocess_get_stdout_pipe (perf), 0, reader->name,
                               &reader->options, reader->cancellable);
  stk_read_perf_script (reader);

  is_whole = reader->error == NULL && stk_feed_get_error (reader->feed) == NULL;
  if (!is_whole)
    g_subprocess_force_exit (perf);
  if (!g_subprocess_wait_check (perf, NULL, NULL) && is_whole)
    stop_with_message (reader, messages);
  if (reader->error == NULL && stk_feed_get_error (data) != NULL)
    reader->error = g_error_copy (stk_feed_get_error (data));
}

void
stk_read_perf_data (StkReader *reader)
{
  g_autofree char *program = g_find_program_in_path ("perf");
  g_autoptr (GSubprocess) perf = NULL;
  int messages;

  if (program == NULL || reader->options.self_contained)
    {
      stk_reader_stop (reader, STK_FORMAT_ERROR_UNSUPPORTED,
                       _ ("Only perf can read this file, and it is not available here. Run “perf "
                          "script > profile.txt” where it was recorded, and open that."));
      return;
    }

  messages = open_scratch (&reader->error);
  if (messages < 0)
    return;
  perf = start_perf (reader, program, messages);
  if (perf != NULL)
    read_output (reader, perf, messages);
  close (messages);
}
