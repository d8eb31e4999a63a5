#include "config.h"

#include "host/transport/kubernetes.h"

#include "host/error.h"
#include "host/transport/cluster-command.h"

#include <glib/gi18n.h>
#include <string.h>

#define POD_PREFIX "pod/"

static void
on_pods (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const StkHostAddress *source = g_task_get_task_data (task);
  g_autoptr (GPtrArray)
      routes = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_host_address_free);
  GError *error = NULL;
  g_auto (GStrv) lines = stk_cluster_command_run_finish (result, &error);

  for (guint i = 0; lines != NULL && lines[i] != NULL; i++)
    if (g_str_has_prefix (lines[i], POD_PREFIX))
      {
        StkHostAddress *route = stk_host_address_new_for_node (source, source->scope,
                                                               lines[i] + strlen (POD_PREFIX));

        if (route != NULL)
          g_ptr_array_add (routes, route);
      }

  if (error != NULL)
    g_task_return_error (task, error);
  else if (routes->len == 0)
    g_task_return_error (
        task,
        stk_host_error_new (STK_HOST_ERROR_UNREACHABLE,
                            /* Translators: a namespace, then a label selector. */
                            N_ ("No running pod in %s matches “%s”. Check the labels with “kubectl "
                                "get pods --show-labels”."),
                            source->scope, source->selector));
  else
    g_task_return_pointer (task, g_steal_pointer (&routes), (GDestroyNotify) g_ptr_array_unref);
}

void
stk_kubernetes_find_pods (const StkHostAddress *source, StkPrompt prompt, GTask *task)
{
  const char *argv[] = {
    "kubectl",
    "get",
    "pods",
    "-n",
    source->scope,
    "-l",
    source->selector,
    "--field-selector=status.phase=Running",
    "-o",
    "name",
    NULL,
  };

  g_task_set_task_data (task, stk_host_address_copy (source),
                        (GDestroyNotify) stk_host_address_free);
  stk_cluster_command_run_async (NULL, argv, prompt, g_task_get_cancellable (task), on_pods,
                                 g_object_ref (task));
}
