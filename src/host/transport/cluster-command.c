#include "host/transport/cluster-command.h"

#include "host/transport/channel.h"

#define SHELL_NOT_FOUND 127
#define SSH_FAILED 255
#define MAX_OUTPUT ((gsize) 16 * 1024 * 1024)

typedef struct
{
  StkChannel *channel;
  char *program;
  gboolean through_ssh;
  GString *output;
  GSource *timeout; /* also fires on cancelling */
} Tool;

static void
tool_free (gpointer data)
{
  Tool *tool = data;

  g_object_unref (tool->channel);
  g_free (tool->program);
  g_string_free (tool->output, TRUE);
  g_source_unref (tool->timeout);
  g_free (tool);
}

static gssize
on_received (const guint8 *bytes, gsize size, gpointer user_data)
{
  Tool *tool = g_task_get_task_data (user_data);

  g_string_append_len (tool->output, (const char *) bytes, (gssize) size);
  return tool->output->len > MAX_OUTPUT ? -1 : (gssize) size;
}

static GStrv
split_lines (const char *text)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (guint i = 0; lines[i] != NULL; i++)
    if (g_strstrip (lines[i])[0] != '\0')
      g_strv_builder_add (builder, lines[i]);
  return g_strv_builder_end (builder);
}

static void
on_ended (const StkEnding *ending, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Tool *tool = g_task_get_task_data (task);
  StkEnding blamed = *ending;

  /* A shell or ssh in front of it passes its status on. */
  if (!tool->through_ssh)
    blamed.missing |= ending->exit_status == SHELL_NOT_FOUND;
  if (!tool->through_ssh
      || (ending->exit_status > 0 && ending->exit_status != SSH_FAILED
          && !stk_ending_is_missing (ending)))
    blamed.program = tool->program;
  g_source_destroy (tool->timeout);
  if (ending->exit_status == 0)
    g_task_return_pointer (task, split_lines (tool->output->str), (GDestroyNotify) g_strfreev);
  else
    g_task_return_error (task, stk_failure_of_tool (&blamed));
}

static gboolean
on_timeout (gpointer user_data)
{
  Tool *tool = g_task_get_task_data (user_data);

  stk_channel_give_up (tool->channel);
  return G_SOURCE_REMOVE;
}

void
stk_cluster_command_run_async (const StkHostAddress *cluster, const char *const *argv,
                               StkPrompt prompt, guint patience, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  static const StkChannelFuncs funcs = { on_received, on_ended };
  g_auto (GStrv) command = NULL;
  g_autoptr (GSource) cancelled = NULL;
  GTask *task;
  Tool *tool;

  g_return_if_fail (cluster != NULL && argv != NULL);

  command = stk_host_address_dup_command (cluster, argv);
  cancelled = g_cancellable_source_new (cancellable);
  task = g_task_new (NULL, cancellable, callback, user_data);
  tool = g_new0 (Tool, 1);
  g_task_set_source_tag (task, stk_cluster_command_run_async);
  g_task_set_task_data (task, tool, tool_free);
  tool->program = g_strdup (argv[0]);
  tool->through_ssh = cluster->login != NULL;
  tool->output = g_string_new (NULL);
  tool->channel = stk_channel_new ((const char *const *) command, prompt, &funcs, task);
  tool->timeout = g_timeout_source_new_seconds (patience);
  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (tool->timeout, cancelled);
  g_source_set_callback (tool->timeout, on_timeout, task, NULL);
  g_source_attach (tool->timeout, NULL);
}

GStrv
stk_cluster_command_run_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}
