#include "host/transport/channel.h"

#include "base/paths.h"
#include "host/transport/spawn.h"
#include "host/transport/terminal.h"

#include <errno.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define READ_SIZE (64 * 1024)
#define MAX_ERRORS 4096
#define MAX_FINAL_READS 1024

struct _StkChannel
{
  GObject parent_instance;

  const StkChannelFuncs *funcs; /* NULL once closed */
  gpointer user_data;
  char *program;
  GSubprocess *process;
  GCancellable *wait;
  int socket;
  int error_pipe; /* owned by the process */
  guint read_source;
  guint write_source;
  guint error_source;

  GByteArray *input;
  GQueue output; /* GBytes */
  gsize sent;    /* of the first of them */
  GString *errors;
  gboolean active;
  gboolean cut_off; /* there is no child to wait for, so the end of the output is the end */
};

G_DEFINE_FINAL_TYPE (StkChannel, stk_channel, G_TYPE_OBJECT)

void
stk_channel_close (StkChannel *self, gboolean terminate)
{
  g_return_if_fail (STK_IS_CHANNEL (self));

  self->funcs = NULL;
  g_cancellable_cancel (self->wait);
  g_clear_handle_id (&self->read_source, g_source_remove);
  g_clear_handle_id (&self->write_source, g_source_remove);
  g_clear_handle_id (&self->error_source, g_source_remove);
  if (self->socket >= 0)
    close (self->socket);
  self->socket = -1;
  if (self->process != NULL)
    stk_terminal_take_back (self->process);
  if (terminate && self->process != NULL)
    g_subprocess_send_signal (self->process, SIGTERM);
  g_clear_object (&self->process);
}

static void
end (StkChannel *self, StkEnding ending)
{
  g_autoptr (StkChannel) hold = g_object_ref (self);
  const StkChannelFuncs *funcs = self->funcs;

  if (funcs == NULL)
    return;
  ending.program = self->program;
  ending.errors = self->errors->str;
  stk_channel_close (hold, TRUE);
  funcs->ended (&ending, self->user_data);
}

/* These two return what read() did. */
static gssize
read_errors (StkChannel *self)
{
  char text[MAX_ERRORS];
  gssize size = read (self->error_pipe, text, sizeof text);

  if (size > 0)
    g_string_append_len (self->errors, text, size);
  if (self->errors->len > MAX_ERRORS)
    g_string_erase (self->errors, 0, (gssize) (self->errors->len - MAX_ERRORS));
  return size;
}

static gssize
read_input (StkChannel *self)
{
  guint8 block[READ_SIZE];
  gssize size = recv (self->socket, block, sizeof block, MSG_DONTWAIT);
  gssize used = 0;
  gsize done = 0;

  if (size <= 0)
    return size;
  self->active = TRUE;
  if (self->process != NULL)
    stk_terminal_take_back (self->process);
  g_byte_array_append (self->input, block, size);
  while (self->funcs != NULL && done < self->input->len
         && (used = self->funcs->received (self->input->data + done, self->input->len - done,
                                           self->user_data))
                > 0)
    done += used;
  g_byte_array_remove_range (self->input, 0, done);
  if (used < 0)
    end (self, (StkEnding){ .invalid = TRUE, .exit_status = -1 });
  return size;
}

static gboolean
is_end (gssize size)
{
  return size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
}

static gboolean
on_errors (int fd, GIOCondition condition, gpointer user_data)
{
  StkChannel *self = user_data;

  if (!is_end (read_errors (self)))
    return G_SOURCE_CONTINUE;
  self->error_source = 0;
  return G_SOURCE_REMOVE;
}

/* At the end of the output, the exit status is still to come. */
static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  g_autoptr (StkChannel) self = g_object_ref (user_data);

  if (!is_end (read_input (self)))
    return G_SOURCE_CONTINUE;
  shutdown (self->socket, SHUT_RDWR);
  self->read_source = 0;
  if (self->cut_off)
    end (self, (StkEnding){ 0 });
  return G_SOURCE_REMOVE;
}

static gboolean
on_writable (int fd, GIOCondition condition, gpointer user_data)
{
  StkChannel *self = user_data;

  while (!g_queue_is_empty (&self->output))
    {
      gsize size;
      const guint8 *bytes = g_bytes_get_data (g_queue_peek_head (&self->output), &size);
      gssize sent = send (fd, bytes + self->sent, size - self->sent, MSG_DONTWAIT | MSG_NOSIGNAL);

      if (sent < 0 && !is_end (sent))
        return G_SOURCE_CONTINUE;
      self->active |= self->sent > 0;
      self->sent = sent < 0 ? size : self->sent + sent;
      if (self->sent == size)
        {
          g_bytes_unref (g_queue_pop_head (&self->output));
          self->sent = 0;
        }
    }
  self->write_source = 0;
  return G_SOURCE_REMOVE;
}

void
stk_channel_send (StkChannel *self, GBytes *bytes)
{
  g_return_if_fail (STK_IS_CHANNEL (self));
  g_return_if_fail (bytes != NULL);

  if (self->socket < 0)
    return;
  g_queue_push_tail (&self->output, g_bytes_ref (bytes));
  if (self->write_source == 0 && on_writable (self->socket, G_IO_OUT, self))
    self->write_source = g_unix_fd_add (self->socket, G_IO_OUT, on_writable, self);
}

static void
on_exited (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GSubprocess *process = G_SUBPROCESS (source);
  g_autoptr (StkChannel) self = NULL;

  if (!g_subprocess_wait_finish (process, result, NULL))
    return;
  self = g_object_ref (user_data);
  for (int i = 0; i < MAX_FINAL_READS && read_errors (self) > 0; i++)
    continue;
  for (int i = 0; i < MAX_FINAL_READS && self->funcs != NULL && read_input (self) > 0; i++)
    continue;
  /* The program may outlive flatpak-spawn, so its output tells when it is done. */
  self->cut_off = stk_in_flatpak () && g_subprocess_get_successful (process)
                  && self->read_source != 0;
  if (!self->cut_off)
    end (self, (StkEnding){ .exit_status = g_subprocess_get_if_exited (process)
                                               ? g_subprocess_get_exit_status (process)
                                               : -1 });
}

static gboolean
on_not_spawned (gpointer user_data)
{
  StkChannel *self = user_data;

  self->read_source = 0;
  end (self, (StkEnding){ .missing = self->errors->len == 0, .exit_status = -1 });
  return G_SOURCE_REMOVE;
}

static gboolean
spawn (StkChannel *self, const char *const *argv, StkPrompt prompt, GError **error)
{
  g_autoptr (GSubprocessLauncher)
      launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_PIPE);
  int ends[2];

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    {
      g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (errno), g_strerror (errno));
      return FALSE;
    }
  self->socket = ends[0];
  g_subprocess_launcher_take_stdout_fd (launcher, fcntl (ends[1], F_DUPFD_CLOEXEC, 3));
  g_subprocess_launcher_take_stdin_fd (launcher, ends[1]);
  self->process = stk_spawn_for_host (launcher, argv, prompt, error);
  return self->process != NULL;
}

StkChannel *
stk_channel_new (const char *const *argv, StkPrompt prompt, const StkChannelFuncs *funcs,
                 gpointer user_data)
{
  StkChannel *self;
  g_autoptr (GError) error = NULL;

  g_return_val_if_fail (argv != NULL && funcs != NULL, NULL);

  self = g_object_new (STK_TYPE_CHANNEL, NULL);
  self->funcs = funcs;
  self->user_data = user_data;
  self->program = g_strdup (argv[0]);
  if (!spawn (self, argv, prompt, &error))
    {
      if (!g_error_matches (error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
        g_string_assign (self->errors, error->message);
      self->read_source = g_idle_add (on_not_spawned, self);
      return self;
    }

  self->error_pipe = g_unix_input_stream_get_fd (
      G_UNIX_INPUT_STREAM (g_subprocess_get_stderr_pipe (self->process)));
  g_unix_set_fd_nonblocking (self->error_pipe, TRUE, NULL);
  self->error_source = g_unix_fd_add (self->error_pipe, G_IO_IN, on_errors, self);
  self->read_source = g_unix_fd_add (self->socket, G_IO_IN, on_readable, self);
  g_subprocess_wait_async (self->process, self->wait, on_exited, self);
  return self;
}

StkChannel *
stk_channel_new_for_socket (int socket, const char *program, const StkChannelFuncs *funcs,
                            gpointer user_data)
{
  StkChannel *self;

  g_return_val_if_fail (funcs != NULL, NULL);

  self = g_object_new (STK_TYPE_CHANNEL, NULL);
  self->funcs = funcs;
  self->user_data = user_data;
  self->program = g_strdup (program);
  self->socket = socket;
  self->cut_off = TRUE;
  self->read_source = g_unix_fd_add (self->socket, G_IO_IN, on_readable, self);
  return self;
}

gboolean
stk_channel_take_activity (StkChannel *self)
{
  gboolean active;

  g_return_val_if_fail (STK_IS_CHANNEL (self), FALSE);

  active = self->active;
  self->active = FALSE;
  return active;
}

void
stk_channel_give_up (StkChannel *self)
{
  g_return_if_fail (STK_IS_CHANNEL (self));

  /* flatpak-spawn could not pass this one on. */
  if (self->process != NULL && !stk_in_flatpak ())
    g_subprocess_force_exit (self->process);
  end (self, (StkEnding){ .silent = TRUE, .exit_status = -1 });
}

static void
stk_channel_finalize (GObject *object)
{
  StkChannel *self = STK_CHANNEL (object);

  stk_channel_close (self, FALSE);
  g_free (self->program);
  g_object_unref (self->wait);
  g_byte_array_unref (self->input);
  g_queue_clear_full (&self->output, (GDestroyNotify) g_bytes_unref);
  g_string_free (self->errors, TRUE);
  G_OBJECT_CLASS (stk_channel_parent_class)->finalize (object);
}

static void
stk_channel_class_init (StkChannelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_channel_finalize;
}

static void
stk_channel_init (StkChannel *self)
{
  self->socket = -1;
  self->wait = g_cancellable_new ();
  self->input = g_byte_array_new ();
  self->errors = g_string_new (NULL);
}
