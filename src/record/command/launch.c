#include "record/command/launch.h"

#include "agent/starter/contract.h"
#include "base/paths.h"
#include "host/transport/launcher.h"
#include "process/program-log.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>

#include <sys/socket.h>
#include <sys/wait.h>

#define OUTPUT_CHUNK 16384

struct _StkLaunch
{
  GObject parent_instance;

  StkLaunchState state;
  GCancellable *released;
  GDataInputStream *events;
  GInputStream *output;
  GString *unsent; /* the start of a character */
  int events_socket;
  StkFleet *fleet;
};

G_DEFINE_FINAL_TYPE (StkLaunch, stk_launch, G_TYPE_OBJECT)

static guint changed_signal;
static guint output_signal;

static void
finalize (GObject *object)
{
  StkLaunch *self = STK_LAUNCH (object);

  g_cancellable_cancel (self->released);
  /* A pending read holds on to the stream, and the keeper waits for the socket's end. */
  if (self->events_socket >= 0)
    shutdown (self->events_socket, SHUT_RDWR);
  g_clear_object (&self->events);
  g_clear_object (&self->output);
  g_string_free (self->unsent, TRUE);
  g_clear_object (&self->fleet);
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
  self->events_socket = -1;
}

static gboolean
was_released (const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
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
    {
      self->state.wait_status = number;
      stk_program_log_ended ("the command", WEXITSTATUS (number),
                             WIFSIGNALED (number) ? WTERMSIG (number) : 0);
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

/* An MPI launcher, for one, hands its ranks a descriptor. Stakeout's own all close on exec. */
static char *
dup_shared_mode (GSubprocessLauncher *launcher)
{
  StkRunInheritance inheritance = { .moved = { -1, -1, -1 } };
  struct sigaction on_hangup;

  sigaction (SIGHUP, NULL, &on_hangup);
  inheritance.ignores_hangup = on_hangup.sa_handler == SIG_IGN;
  for (int fd = STK_RUN_FD_EVENTS; fd <= STK_RUN_FD_DRAIN && !stk_in_flatpak (); fd++)
    {
      int moved = fcntl (fd, F_GETFD) == 0 ? fcntl (fd, F_DUPFD_CLOEXEC, STK_RUN_FD_DRAIN + 1) : -1;

      if (moved >= 0)
        g_subprocess_launcher_take_fd (launcher, moved, moved);
      inheritance.moved[fd - STK_RUN_FD_EVENTS] = moved;
    }
  return g_strdup_printf (STK_RUN_SHARED_FORMAT, inheritance.ignores_hangup, inheritance.moved[0],
                          inheritance.moved[1], inheritance.moved[2]);
}

static GStrv
build_argv (const StkHostInfo *host, const char *const *command, const char *mode)
{
  g_autoptr (GStrvBuilder) argv = g_strv_builder_new ();
  g_autofree char *helper = stk_path_libexec_on_host ("stakeout-run");
  const char *external = host->programs[STK_PROGRAM_EXTERNAL].path;

  g_strv_builder_add_many (argv, helper, mode, host->agent, "--py-spy",
                           external != NULL ? external : "", "--command", "--", NULL);
  g_strv_builder_addv (argv, (const char **) command);
  return g_strv_builder_end (argv);
}

/* Returns our end, or -1. */
static int
pass_socket (GSubprocessLauncher *launcher, int target, GError **error)
{
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      return -1;
    }
  g_subprocess_launcher_take_fd (launcher, ends[1], target);
  return ends[0];
}

static gboolean
pass_descriptors (StkLaunch *self, GSubprocessLauncher *launcher, gboolean capture_output,
                  GError **error)
{
  g_autoptr (GInputStream) events = NULL;
  int agent_socket;
  int ends[2];

  self->events_socket = pass_socket (launcher, STK_RUN_FD_EVENTS, error);
  if (self->events_socket < 0)
    return FALSE;
  events = g_unix_input_stream_new (self->events_socket, TRUE);
  self->events = g_data_input_stream_new (events);

  agent_socket = pass_socket (launcher, STK_RUN_FD_AGENT, error);
  if (agent_socket < 0)
    return FALSE;
  self->fleet = stk_fleet_new_for_socket (agent_socket);
  if (!capture_output)
    return TRUE;

  if (!g_unix_open_pipe (ends, FD_CLOEXEC, error))
    return FALSE;
  self->output = g_unix_input_stream_new (ends[0], TRUE);
  g_subprocess_launcher_take_stdout_fd (launcher, ends[1]);
  g_subprocess_launcher_take_fd (launcher, fcntl (ends[0], F_DUPFD_CLOEXEC, 0), STK_RUN_FD_DRAIN);
  return TRUE;
}

StkLaunch *
stk_launch_new (const StkHostInfo *host, const char *const *argv, const char *folder,
                gboolean capture_output, GError **error)
{
  g_return_val_if_fail (host != NULL && argv != NULL && argv[0] != NULL, NULL);

  /* Python holds back what it prints into a pipe. */
  static const char *const unbuffered[] = { "PYTHONUNBUFFERED=1", NULL };
  g_autoptr (StkLaunch) self = g_object_new (STK_TYPE_LAUNCH, NULL);
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      capture_output ? G_SUBPROCESS_FLAGS_STDERR_MERGE
                     : G_SUBPROCESS_FLAGS_STDIN_INHERIT | G_SUBPROCESS_FLAGS_INHERIT_FDS);
  g_autofree char *mode = capture_output ? g_strdup ("captured") : dup_shared_mode (launcher);
  g_auto (GStrv) whole = build_argv (host, argv, mode);
  g_autoptr (GSubprocess) agent = NULL;

  if (!pass_descriptors (self, launcher, capture_output, error))
    return NULL;
  agent = stk_launcher_spawn (launcher, (const char *const *) whole, folder,
                              capture_output ? unbuffered : NULL,
                              capture_output ? STK_RUN_FD_DRAIN : STK_RUN_FD_AGENT, error);
  if (agent == NULL)
    return NULL;

  g_data_input_stream_read_line_async (self->events, G_PRIORITY_DEFAULT, self->released, event_cb,
                                       self);
  if (capture_output)
    g_input_stream_read_bytes_async (self->output, OUTPUT_CHUNK, G_PRIORITY_LOW, self->released,
                                     output_cb, self);
  return g_steal_pointer (&self);
}

const StkLaunchState *
stk_launch_get_state (StkLaunch *self)
{
  g_return_val_if_fail (STK_IS_LAUNCH (self), NULL);

  return &self->state;
}

StkFleet *
stk_launch_take_fleet (StkLaunch *self)
{
  g_return_val_if_fail (STK_IS_LAUNCH (self), NULL);

  return g_steal_pointer (&self->fleet);
}
