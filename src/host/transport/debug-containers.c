#include "config.h"

#include "host/transport/debug-containers.h"

#include "base/text.h"
#include "host/error.h"
#include "host/transport/cluster-command.h"
#include "host/transport/command-batch.h"
#include "host/transport/pods.h"

#include <glib/gi18n.h>

#define LOOK_EVERY_MS 500
/* The node may have to pull the image. */
#define START_PATIENCE (120 * G_TIME_SPAN_SECOND)

typedef struct
{
  StkHostAddress *source;
  GPtrArray *hosts;
  StkPrompt prompt;
  gint64 deadline;
} Adding;

static void
adding_free (gpointer data)
{
  Adding *adding = data;

  stk_host_address_free (adding->source);
  g_ptr_array_unref (adding->hosts);
  g_free (adding);
}

static const StkPod *
find_pod (GPtrArray *pods, const char *name)
{
  for (guint i = 0; i < pods->len; i++)
    if (g_str_equal (((const StkPod *) pods->pdata[i])->name, name))
      return pods->pdata[i];
  return NULL;
}

/* Any other reason for waiting is a fault, such as ErrImagePull. */
static gboolean
is_starting (const StkContainer *container)
{
  return container->state == STK_CONTAINER_WAITING
         && (container->reason == NULL || g_str_has_prefix (container->reason, "ContainerCreating")
             || g_str_has_prefix (container->reason, "PodInitializing"));
}

static GError *
explain_no_start (const StkHostAddress *host, const StkContainer *debugger)
{
  g_autofree char *reason = stk_text_printable (debugger->reason);
  GError *error = stk_host_error_new (
      STK_HOST_ERROR_UNREACHABLE,
      /* Translators: a pod, then a container image. */
      N_ ("The debug container in %s did not start. Check that the cluster can pull and run the image %s, or name another with “+debug=IMAGE”."),
      host->node, host->debug_image);

  if (debugger->reason != NULL)
    stk_host_error_add_quote (error, reason);
  return error;
}

static void look (gpointer user_data);

/* A pod that has gone is passed over: connecting to it will say so. */
static void
on_looked (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const Adding *adding = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (GPtrArray) pods = stk_pods_list_finish (result, &error);
  gboolean waiting = FALSE;

  for (guint i = 0; error == NULL && i < adding->hosts->len; i++)
    {
      const StkHostAddress *host = adding->hosts->pdata[i];
      const StkPod *pod = find_pod (pods, host->node);
      const StkContainer *debugger = pod != NULL ? stk_pod_find_container (pod, host->debugger)
                                                 : NULL;

      if (debugger == NULL || debugger->state == STK_CONTAINER_RUNNING)
        continue;
      if (is_starting (debugger) && g_get_monotonic_time () < adding->deadline)
        waiting = TRUE;
      else
        error = explain_no_start (host, debugger);
    }

  if (error != NULL)
    g_task_return_error (task, error);
  else if (waiting)
    g_timeout_add_once (LOOK_EVERY_MS, look, g_steal_pointer (&task));
  else
    g_task_return_boolean (task, TRUE);
}

/* Takes the task over. */
static void
look (gpointer user_data)
{
  const Adding *adding = g_task_get_task_data (user_data);

  stk_pods_list_async (adding->source, adding->prompt, g_task_get_cancellable (user_data),
                       on_looked, user_data);
}

static void
on_added (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Adding *adding = g_task_get_task_data (task);
  GError *error = NULL;
  g_autoptr (GArray) answers = stk_command_batch_run_finish (result, &error);

  for (guint i = 0; error == NULL && i < answers->len; i++)
    error = g_steal_pointer (&g_array_index (answers, StkCommandAnswer, i).error);
  adding->deadline = g_get_monotonic_time () + START_PATIENCE;
  if (error != NULL)
    g_task_return_error (task, error);
  else
    look (g_steal_pointer (&task));
}

/* The profile "general" gives SYS_PTRACE. The container sleeps, so that later runs can use it too.
 */
static GStrv
dup_debug_command (const StkHostAddress *host)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "kubectl", "debug", "-n", host->scope, host->node,
                           "--container", host->debugger, "--target", host->container, "--image",
                           host->debug_image, "--profile=general", "--attach=false", "--", "sleep",
                           "2147483647", NULL);
  return g_strv_builder_end (builder);
}

void
stk_debug_containers_add_async (const StkHostAddress *source, GPtrArray *hosts, GPtrArray *pods,
                                StkPrompt prompt, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GPtrArray) commands = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  Adding *adding;
  GTask *task;

  g_return_if_fail (source != NULL && source->debug_image != NULL);
  g_return_if_fail (hosts != NULL && pods != NULL);

  for (guint i = 0; i < hosts->len; i++)
    {
      StkHostAddress *host = hosts->pdata[i];
      const StkContainer *earlier = stk_pod_find_debugger (find_pod (pods, host->node),
                                                           host->container, host->debug_image);

      g_free (host->debugger);
      host->debugger = earlier != NULL
                           ? g_strdup (earlier->name)
                           : g_strdup_printf (STK_DEBUGGER_PREFIX "%08x", g_random_int ());
      if (earlier == NULL)
        g_ptr_array_add (commands, dup_debug_command (host));
    }

  adding = g_new (Adding, 1);
  *adding = (Adding){ stk_host_address_copy (source), g_ptr_array_ref (hosts), prompt };
  task = g_task_new (NULL, cancellable, callback, user_data);
  g_task_set_source_tag (task, stk_debug_containers_add_async);
  g_task_set_task_data (task, adding, adding_free);
  stk_command_batch_run_async (source, commands, prompt, STK_CLUSTER_PATIENCE_SECONDS, cancellable,
                               on_added, task);
}

gboolean
stk_debug_containers_add_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}
