#include "config.h"

#include "host/fleet/agent-launcher.h"

#include "base/paths.h"
#include "host/transport/bootstrap-files.h"
#include "host/transport/terminal.h"
#include "host/transport/tty-agent.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define LOCAL_PATIENCE_SECONDS 30
#define REMOTE_PATIENCE_SECONDS 60

struct _StkAgentLauncher
{
  GObject parent_instance;

  char *sampler_path;
  StkPrompt prompt;
  int socket; /* to the only agent, which someone else started; else -1 */
  StkBootstrapFiles *payload;
  gboolean loading;
  GQueue waiting; /* GTask */
  guint n_dialing;
  guint n_copying;
};

G_DEFINE_FINAL_TYPE (StkAgentLauncher, stk_agent_launcher, G_TYPE_OBJECT)

typedef struct
{
  StkHostAddress *route;
  char *host;
  StkAgent *user;
  StkTtyAgent *tty_agent;
  gboolean copying;
} Dial;

static void
dial_free (gpointer data)
{
  Dial *dial = data;

  stk_host_address_free (dial->route);
  g_free (dial->host);
  g_clear_object (&dial->user);
  g_clear_pointer (&dial->tty_agent, stk_tty_agent_stop);
  g_free (dial);
}

static void
on_hello (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  StkAgent *agent = stk_agent_new_finish (result, &error);

  if (agent != NULL)
    g_task_return_pointer (task, agent, g_object_unref);
  else
    g_task_return_error (task, error);
}

static void dial_waiting (StkAgentLauncher *self);

static void
on_opened (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  StkAgentLauncher *self = g_task_get_source_object (task);
  const Dial *dial = g_task_get_task_data (task);
  gboolean is_local = dial->route->kind == STK_HOST_ADDRESS_LOCAL;
  GError *error = NULL;
  g_autoptr (StkConnection) connection = stk_connection_open_finish (result, &error);

  if (!is_local)
    {
      self->n_dialing--;
      self->n_copying -= dial->copying;
      dial_waiting (self);
    }
  if (connection != NULL)
    stk_agent_new_async (connection, dial->host, is_local, on_hello, g_object_ref (task));
  else
    g_task_return_error (task, error);
}

static GError *
explain (const StkEnding *ending, gpointer user_data)
{
  const Dial *dial = g_task_get_task_data (user_data);
  StkEnding of_srun = *ending;

  /* The shell that was started has become srun. */
  of_srun.program = "srun";
  if (dial->route->kind == STK_HOST_ADDRESS_SLURM && dial->route->login == NULL)
    ending = &of_srun;

  if (dial->route->kind == STK_HOST_ADDRESS_LOCAL)
    return dial->user != NULL ? stk_failure_of_pkexec (ending) : stk_failure_of_local (ending);
  if (dial->user != NULL)
    return stk_failure_of_sudo (ending, dial->host, stk_agent_get_info (dial->user));
  if (dial->route->kind == STK_HOST_ADDRESS_KUBERNETES && dial->route->debugger == NULL)
    return stk_failure_of_container (ending, dial->host);
  return stk_failure_of_remote (ending, dial->host);
}

static void
on_copying (gpointer user_data)
{
  StkAgentLauncher *self = g_task_get_source_object (user_data);
  Dial *dial = g_task_get_task_data (user_data);

  self->n_copying += !dial->copying;
  dial->copying = TRUE;
}

static void
open_connection (StkAgentLauncher *self, GTask *task, StkOpening opening)
{
  const Dial *dial = g_task_get_task_data (task);

  opening.host = dial->host;
  opening.prompt = self->prompt;
  opening.explain = explain;
  opening.copying = on_copying;
  stk_connection_open_async (&opening, g_task_get_cancellable (task), on_opened,
                             g_object_ref (task));
}

static void
dial_local (StkAgentLauncher *self, GTask *task)
{
  const Dial *dial = g_task_get_task_data (task);
  g_autofree char *agent = stk_path_libexec_on_host ("stakeout-agent");
  g_autofree char *bundled = stk_path_libexec_on_host ("py-spy");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;

  if (dial->user != NULL)
    {
      g_strv_builder_add (builder, "pkexec");
      if (self->prompt == STK_PROMPT_WINDOW || dial->tty_agent != NULL)
        g_strv_builder_add (builder, "--disable-internal-agent");
      g_strv_builder_add_many (builder, agent, "--py-spy",
                               stk_agent_get_info (dial->user)->programs[STK_PROGRAM_EXTERNAL].path,
                               NULL);
    }
  else if (self->sampler_path != NULL)
    g_strv_builder_add_many (builder, agent, "--py-spy", self->sampler_path, NULL);
  else
    g_strv_builder_add_many (builder, agent, "--fallback", bundled, NULL);

  argv = g_strv_builder_end (builder);
  open_connection (self, task,
                   (StkOpening){ .argv = (const char *const *) argv,
                                 .patience = dial->user != NULL ? 0 : LOCAL_PATIENCE_SECONDS });
}

static void
on_tty_agent_ready (gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  dial_local (g_task_get_source_object (task), task);
}

static char *
dup_sudo_script (const StkHostInfo *user)
{
  const char *argv[] = {
    "exec", "sudo", "-n", "--", user->agent, "--py-spy", user->programs[STK_PROGRAM_EXTERNAL].path,
    NULL
  };
  g_autofree char *line = stk_host_address_quote (argv);

  return g_strconcat (line, "\n", NULL);
}

static void
dial_remote (StkAgentLauncher *self, GTask *task)
{
  const Dial *dial = g_task_get_task_data (task);
  g_auto (GStrv) argv = stk_host_address_dup_shell_command (dial->route);
  g_autofree char *sudo = dial->user ? dup_sudo_script (stk_agent_get_info (dial->user)) : NULL;

  self->n_dialing++;
  open_connection (
      self, task,
      (StkOpening){
          .argv = (const char *const *) argv,
          .script = sudo != NULL ? sudo : stk_bootstrap_files_get_script (self->payload),
          .files = stk_bootstrap_files_get_table (self->payload),
          .patience = REMOTE_PATIENCE_SECONDS,
      });
}

static void
load_payload (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GError *error = NULL;
  StkBootstrapFiles *payload = stk_bootstrap_files_load (STK_AGENT_LAUNCHER (source)->sampler_path,
                                                         &error);

  if (payload != NULL)
    g_task_return_pointer (task, payload, (GDestroyNotify) stk_bootstrap_files_free);
  else
    g_task_return_error (task, error);
}

static void
on_payload (GObject *source, GAsyncResult *result, gpointer user_data)
{
  StkAgentLauncher *self = STK_AGENT_LAUNCHER (source);
  g_autoptr (GError) error = NULL;

  self->loading = FALSE;
  self->payload = g_task_propagate_pointer (G_TASK (result), &error);
  while (error != NULL && !g_queue_is_empty (&self->waiting))
    {
      g_autoptr (GTask) task = g_queue_pop_head (&self->waiting);
      StkEnding ending = { .program = "stakeout-agent", .errors = error->message };

      g_task_return_error (task, stk_failure_of_local (&ending));
    }
  dial_waiting (self);
}

static void
dial_waiting (StkAgentLauncher *self)
{
  if (self->payload == NULL && !self->loading && !g_queue_is_empty (&self->waiting))
    {
      g_autoptr (GTask) loading = g_task_new (self, NULL, on_payload, NULL);

      self->loading = TRUE;
      g_task_run_in_thread (loading, load_payload);
    }
  while (self->payload != NULL && self->n_dialing < STK_MAX_CONNECTING
         && !g_queue_is_empty (&self->waiting))
    {
      g_autoptr (GTask) task = g_queue_pop_head (&self->waiting);

      if (!g_task_return_error_if_cancelled (task))
        dial_remote (self, task);
    }
}

void
stk_agent_launcher_launch_async (StkAgentLauncher *self, const StkHostAddress *route,
                                 const char *host, StkAgent *user, GCancellable *cancellable,
                                 GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  Dial *dial;

  g_return_if_fail (STK_IS_AGENT_LAUNCHER (self));
  g_return_if_fail (route != NULL);

  task = g_task_new (self, cancellable, callback, user_data);
  dial = g_new (Dial, 1);
  g_task_set_source_tag (task, stk_agent_launcher_launch_async);
  *dial = (Dial){ stk_host_address_copy (route), g_strdup (host),
                  user ? g_object_ref (user) : NULL };
  g_task_set_task_data (task, dial, dial_free);
  if (route->kind == STK_HOST_ADDRESS_LOCAL && user != NULL && self->prompt == STK_PROMPT_TERMINAL)
    dial->tty_agent = stk_tty_agent_start (on_tty_agent_ready, task);

  if (dial->tty_agent != NULL)
    g_object_ref (task);
  else if (self->socket >= 0)
    open_connection (self, task,
                     (StkOpening){ .socket = fcntl (self->socket, F_DUPFD_CLOEXEC, 0),
                                   .patience = LOCAL_PATIENCE_SECONDS });
  else if (route->kind == STK_HOST_ADDRESS_LOCAL)
    dial_local (self, task);
  else
    {
      g_queue_push_tail (&self->waiting, g_object_ref (task));
      dial_waiting (self);
    }
}

StkAgent *
stk_agent_launcher_launch_finish (StkAgentLauncher *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

StkAgentLauncher *
stk_agent_launcher_new (const char *sampler_path, StkPrompt prompt)
{
  StkAgentLauncher *self = g_object_new (STK_TYPE_AGENT_LAUNCHER, NULL);

  if (sampler_path == NULL || sampler_path[0] == '\0')
    sampler_path = g_getenv ("STAKEOUT_PY_SPY");
  if (sampler_path != NULL && sampler_path[0] != '\0')
    self->sampler_path = strchr (sampler_path, '/') != NULL
                             ? g_canonicalize_filename (sampler_path, NULL)
                             : g_strdup (sampler_path);
  self->prompt = prompt;
  return self;
}

StkAgentLauncher *
stk_agent_launcher_new_for_socket (int socket)
{
  StkAgentLauncher *self;

  g_return_val_if_fail (socket >= 0, NULL);

  self = g_object_new (STK_TYPE_AGENT_LAUNCHER, NULL);
  self->socket = socket;
  return self;
}

gboolean
stk_agent_launcher_is_busy (StkAgentLauncher *self)
{
  g_return_val_if_fail (STK_IS_AGENT_LAUNCHER (self), FALSE);

  return self->n_copying > 0 || stk_terminal_is_lent ();
}

StkPrompt
stk_agent_launcher_get_prompt (StkAgentLauncher *self)
{
  g_return_val_if_fail (STK_IS_AGENT_LAUNCHER (self), STK_PROMPT_WINDOW);

  return self->prompt;
}

const char *
stk_agent_launcher_get_sampler_path (StkAgentLauncher *self)
{
  g_return_val_if_fail (STK_IS_AGENT_LAUNCHER (self), NULL);

  return self->sampler_path;
}

static void
stk_agent_launcher_finalize (GObject *object)
{
  StkAgentLauncher *self = STK_AGENT_LAUNCHER (object);

  if (self->socket >= 0)
    close (self->socket);
  g_free (self->sampler_path);
  g_clear_pointer (&self->payload, stk_bootstrap_files_free);
  G_OBJECT_CLASS (stk_agent_launcher_parent_class)->finalize (object);
}

static void
stk_agent_launcher_class_init (StkAgentLauncherClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_agent_launcher_finalize;
}

static void
stk_agent_launcher_init (StkAgentLauncher *self)
{
  self->socket = -1;
}
