#include "capture/launch.h"

#include "base/paths.h"
#include "capture/run/contract.h"
#include "host/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <sys/mman.h>
#include <sys/socket.h>

#define PATIENCE_SECONDS 20
#define OUTPUT_CHUNK 16384

struct _StkLaunch
{
  GObject parent_instance;

  StkLaunchState state;
  GSubprocess *py_spy;
  GCancellable *released;
  GDataInputStream *events;
  GInputStream *output;
  GString *unsent; /* the start of a character */
  int control;
  int files[3]; /* from STK_RUN_FD_RECORD on */
  guint kill_timer;
  gboolean timed_out;
  GTimer *clock;
  double seconds;
};

G_DEFINE_FINAL_TYPE (StkLaunch, stk_launch, G_TYPE_OBJECT)

static guint changed_signal;
static guint output_signal;

static void
finalize (GObject *object)
{
  StkLaunch *self = STK_LAUNCH (object);

  g_cancellable_cancel (self->released);
  g_clear_handle_id (&self->kill_timer, g_source_remove);
  if (self->control >= 0)
    shutdown (self->control, SHUT_RDWR);
  for (guint i = 0; i < G_N_ELEMENTS (self->files); i++)
    if (self->files[i] >= 0)
      close (self->files[i]);
  g_clear_object (&self->events);
  g_clear_object (&self->output);
  g_string_free (self->unsent, TRUE);
  g_timer_destroy (self->clock);
  g_clear_object (&self->py_spy);
  g_clear_object (&self->released);
  G_OBJECT_CLASS (stk_launch_parent_class)->finalize (object);
}

static void
stk_launch_class_init (StkLaunchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  changed_signal = g_signal_new ("changed", STK_TYPE_LAUNCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  output_signal = g_signal_new ("output", STK_TYPE_LAUNCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
stk_launch_init (StkLaunch *self)
{
  self->state.wait_status = -1;
  self->released = g_cancellable_new ();
  self->unsent = g_string_new (NULL);
  self->clock = g_timer_new ();
  self->control = -1;
  for (guint i = 0; i < G_N_ELEMENTS (self->files); i++)
    self->files[i] = memfd_create ("py-spy", MFD_CLOEXEC);
}

static gboolean
was_released (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
py_spy_ended_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  StkLaunch *self = data;

  if (!g_subprocess_wait_finish (G_SUBPROCESS (source), result, NULL))
    return;
  g_clear_handle_id (&self->kill_timer, g_source_remove);
  if (self->state.python_pid != 0)
    self->seconds = g_timer_elapsed (self->clock, NULL) - self->state.python_after;
  self->state.py_spy_ended = TRUE;
  g_signal_emit (self, changed_signal, 0);
}

static void
apply_event (StkLaunch *self, const char *line)
{
  int number = line[0] != '\0' ? (int) g_ascii_strtoll (line + 1, NULL, 10) : 0;

  if (line[0] == STK_RUN_EVENT_FAILED)
    self->state.failure = number;
  else if (line[0] == STK_RUN_EVENT_STARTED)
    self->state.pid = number;
  else if (line[0] == STK_RUN_EVENT_FINISHED)
    self->state.wait_status = number;
  else if (line[0] == STK_RUN_EVENT_PYTHON)
    {
      self->state.python_pid = number;
      self->state.python_after = g_timer_elapsed (self->clock, NULL);
    }
}

static void
event_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  GDataInputStream *events = G_DATA_INPUT_STREAM (source);
  g_autoptr (GError) error = NULL;
  g_autofree char *line = g_data_input_stream_read_line_finish (events, result, NULL, &error);
  StkLaunch *self = data;

  if (was_released (error))
    return;
  if (line != NULL)
    {
      apply_event (self, line);
      g_data_input_stream_read_line_async (events, G_PRIORITY_DEFAULT, self->released, event_cb,
                                           self);
    }
  self->state.out_of_touch = line == NULL;
  g_signal_emit (self, changed_signal, 0);
}

static char *
take_whole_characters (GString *bytes)
{
  const char *end = bytes->str + bytes->len;
  const char *last = g_utf8_find_prev_char (bytes->str, end);
  gssize length = (last != NULL && g_utf8_next_char (last) > end ? last : end) - bytes->str;
  char *text = g_utf8_make_valid (bytes->str, length);

  g_string_erase (bytes, 0, length);
  return text;
}

static void
output_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GBytes)
      bytes = g_input_stream_read_bytes_finish (G_INPUT_STREAM (source), result, NULL);
  g_autofree char *text = NULL;
  StkLaunch *self = data;

  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    return;
  g_string_append_len (self->unsent, g_bytes_get_data (bytes, NULL),
                       (gssize) g_bytes_get_size (bytes));
  text = take_whole_characters (self->unsent);
  g_input_stream_read_bytes_async (self->output, OUTPUT_CHUNK, G_PRIORITY_LOW, self->released,
                                   output_cb, self);
  g_signal_emit (self, output_signal, 0, text);
}

static GStrv
build_argv (const char *py_spy, const StkRecordOptions *options, const char *const *command,
            gboolean capture)
{
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_autofree char *helper = stk_path_libexec ("stakeout-run");
  g_autofree char *helper_on_host = stk_path_on_host (helper);
  g_autofree char *rate = g_strdup_printf ("--rate=%d", options->rate);
  g_autofree char *output = g_strdup_printf ("--output=/proc/self/fd/%d", STK_RUN_FD_RECORD);

  g_strv_builder_add_many (argv, helper_on_host, capture ? "captured" : "shared", py_spy, "record",
                           "--subprocesses", rate, output, NULL);
  if (options->svg_record)
    g_strv_builder_add_many (argv, "--format=flamegraph", "--threads", NULL);
  else
    g_strv_builder_add (argv, "--format=speedscope");
  if (options->native)
    g_strv_builder_add (argv, "--native");
  else if (!options->blocking)
    g_strv_builder_add (argv, "--nonblocking");
  if (options->mode != STK_MODE_CPU)
    g_strv_builder_add (argv, options->mode == STK_MODE_GIL ? "--gil" : "--idle");
  g_strv_builder_add (argv, "--");
  g_strv_builder_addv (argv, (const char **) command);
  return g_strv_builder_end (argv);
}

static gboolean
fail_with_errno (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
  return FALSE;
}

static gboolean
pass_copy (GSubprocessLauncher *launcher, int fd, int target, GError **error)
{
  int copy = fcntl (fd, F_DUPFD_CLOEXEC, 0);

  if (copy < 0)
    return fail_with_errno (error);
  g_subprocess_launcher_take_fd (launcher, copy, target);
  return TRUE;
}

static gboolean
pass_descriptors (StkLaunch *self, GSubprocessLauncher *launcher, gboolean capture, GError **error)
{
  g_autoptr (GInputStream) events = NULL;
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return fail_with_errno (error);
  self->control = ends[0];
  events = g_unix_input_stream_new (ends[0], TRUE);
  self->events = g_data_input_stream_new (events);
  g_subprocess_launcher_take_fd (launcher, ends[1], STK_RUN_FD_CONTROL);

  for (guint i = 0; i < G_N_ELEMENTS (self->files); i++)
    if (!pass_copy (launcher, self->files[i], STK_RUN_FD_RECORD + (int) i, error))
      return FALSE;
  if (!capture)
    return TRUE;

  if (!g_unix_open_pipe (ends, FD_CLOEXEC, error))
    return FALSE;
  self->output = g_unix_input_stream_new (ends[0], TRUE);
  g_subprocess_launcher_take_stdout_fd (launcher, ends[1]);
  return pass_copy (launcher, ends[0], STK_RUN_FD_DRAIN, error);
}

StkLaunch *
stk_launch_new (const char *py_spy, const StkRecordOptions *options, const char *const *argv,
                const char *folder, gboolean capture, GError **error)
{
  /* Python holds back what it prints into a pipe. */
  static const char *const unbuffered[] = { "PYTHONUNBUFFERED=1", NULL };
  g_autoptr (StkLaunch) self = g_object_new (STK_TYPE_LAUNCH, NULL);
  g_auto (GStrv) whole = build_argv (py_spy, options, argv, capture);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      capture ? G_SUBPROCESS_FLAGS_STDERR_MERGE : G_SUBPROCESS_FLAGS_STDIN_INHERIT);

  if (!pass_descriptors (self, launcher, capture, error))
    return NULL;
  self->py_spy = stk_launcher_spawn (launcher, (const char *const *) whole, folder,
                                     capture ? unbuffered : NULL,
                                     capture ? STK_RUN_FD_DRAIN : STK_RUN_FD_ERR, error);
  if (self->py_spy == NULL)
    return NULL;

  g_subprocess_wait_async (self->py_spy, self->released, py_spy_ended_cb, self);
  g_data_input_stream_read_line_async (self->events, G_PRIORITY_DEFAULT, self->released, event_cb,
                                       self);
  if (capture)
    g_input_stream_read_bytes_async (self->output, OUTPUT_CHUNK, G_PRIORITY_LOW, self->released,
                                     output_cb, self);
  return g_steal_pointer (&self);
}

const StkLaunchState *
stk_launch_get_state (StkLaunch *self)
{
  return &self->state;
}

static void
order (StkLaunch *self, char what)
{
  if (send (self->control, &what, 1, MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
    g_subprocess_send_signal (self->py_spy, what == STK_RUN_KILL_PY_SPY ? SIGKILL : SIGINT);
}

static void
kill_cb (gpointer data)
{
  StkLaunch *self = data;

  self->kill_timer = 0;
  self->timed_out = TRUE;
  order (self, STK_RUN_KILL_PY_SPY);
}

void
stk_launch_stop_sampling (StkLaunch *self)
{
  if (self->state.py_spy_ended || self->kill_timer != 0)
    return;
  order (self, STK_RUN_INTERRUPT_PY_SPY);
  self->kill_timer = g_timeout_add_once (PATIENCE_SECONDS * 1000, kill_cb, self);
}

static GBytes *
map_file (StkLaunch *self, int target)
{
  g_autoptr (GMappedFile)
      file = g_mapped_file_new_from_fd (self->files[target - STK_RUN_FD_RECORD], FALSE, NULL);

  return file != NULL ? g_mapped_file_get_bytes (file) : g_bytes_new (NULL, 0);
}

static void
read_text (StkLaunch *self, int target, char **text)
{
  g_autoptr (GBytes) bytes = map_file (self, target);

  if (g_bytes_get_size (bytes) == 0)
    return;
  g_free (*text);
  *text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

StkRunResult *
stk_launch_collect (StkLaunch *self)
{
  StkRunResult *run = stk_run_result_new ();
  gboolean exited = g_subprocess_get_if_exited (self->py_spy);

  run->exit_status = exited ? g_subprocess_get_exit_status (self->py_spy) : -1;
  run->signal = exited ? 0 : g_subprocess_get_term_sig (self->py_spy);
  run->timed_out = self->timed_out;
  run->seconds = self->seconds;
  read_text (self, STK_RUN_FD_OUT, &run->out);
  read_text (self, STK_RUN_FD_ERR, &run->err);
  g_bytes_unref (run->data);
  run->data = map_file (self, STK_RUN_FD_RECORD);
  return run;
}
