#include "host/transport/tty-agent.h"

#include "base/paths.h"
#include "host/transport/spawn.h"

#include <fcntl.h>
#include <glib-unix.h>

#define NOTIFY_FD 3

struct StkTtyAgent
{
  GSubprocess *process;
  int notice; /* a pipe that it closes */
  guint source;
  GSourceOnceFunc ready;
  gpointer user_data;
};

static gboolean
on_notice (int fd, GIOCondition condition, gpointer user_data)
{
  StkTtyAgent *self = user_data;

  self->source = 0;
  self->ready (self->user_data);
  return G_SOURCE_REMOVE;
}

StkTtyAgent *
stk_tty_agent_start (GSourceOnceFunc ready, gpointer user_data)
{
  g_autofree char *pid = g_strdup_printf ("%d", getpid ());
  const char *argv[] = {
    "pkttyagent", "--process", pid, "--notify-fd", G_STRINGIFY (NOTIFY_FD), NULL,
  };
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  StkTtyAgent *self;
  GSubprocess *process;
  int ends[2];

  g_return_val_if_fail (ready != NULL, NULL);

  /* Outside the sandbox, pkexec's caller is another process. */
  if (stk_in_flatpak () || !g_unix_open_pipe (ends, FD_CLOEXEC, NULL))
    return NULL;
  g_subprocess_launcher_take_fd (launcher, ends[1], NOTIFY_FD);
  process = stk_spawn_for_host (launcher, argv, STK_PROMPT_TERMINAL, NULL);
  if (process == NULL)
    {
      close (ends[0]);
      return NULL;
    }
  self = g_new (StkTtyAgent, 1);
  *self = (StkTtyAgent){ process, ends[0], 0, ready, user_data };
  self->source = g_unix_fd_add (self->notice, G_IO_IN, on_notice, self);
  return self;
}

void
stk_tty_agent_stop (StkTtyAgent *self)
{
  g_return_if_fail (self != NULL);

  g_clear_handle_id (&self->source, g_source_remove);
  close (self->notice);
  g_subprocess_send_signal (self->process, SIGTERM);
  g_object_unref (self->process);
  g_free (self);
}
