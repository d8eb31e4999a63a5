#include "host/transport/pods.h"

#include "host/transport/cluster-command.h"

#include <string.h>

/* Each line is "KIND NAME REST". A pod's JSON would be a hundred times as long. */
#define TEMPLATE                                                                                             \
  "--output=go-template="                                                                                    \
  "{{define `c`}}{{range .}}container {{.name}} {{printf `%q %q %q` .image .command .args}}"                 \
  "{{println}}{{end}}{{end}}"                                                                                \
  "{{define `s`}}{{range .}}{{$name := .name}}{{range $state, $about := .state}}"                            \
  "{{$state}} {{$name}} {{with $about.reason}}{{.}}{{end}}{{with $about.message}}: {{printf `%q` .}}{{end}}" \
  "{{println}}{{end}}{{end}}{{end}}"                                                                         \
  "{{range .items}}pod {{.metadata.name}} {{with .metadata.annotations}}"                                    \
  "{{with index . `kubectl.kubernetes.io/default-container`}}{{printf `%q` .}}{{end}}{{end}}{{println}}"     \
  "{{template `c` .spec.containers}}{{template `c` .spec.initContainers}}"                                   \
  "{{range .spec.ephemeralContainers}}debugger {{.name}} {{printf `%q` .image}} "                            \
  "{{with .targetContainerName}}{{.}}{{end}}{{println}}{{end}}"                                              \
  "{{template `s` .status.containerStatuses}}{{template `s` .status.initContainerStatuses}}"                 \
  "{{template `s` .status.ephemeralContainerStatuses}}{{end}}"

static void
container_free (gpointer data)
{
  StkContainer *self = data;

  g_free (self->name);
  g_free (self->reason);
  g_free (self->image);
  g_free (self->target);
  g_free (self);
}

static void
pod_free (gpointer data)
{
  StkPod *self = data;

  g_free (self->name);
  g_free (self->default_container);
  g_ptr_array_unref (self->containers);
  g_free (self);
}

static StkPod *
pod_new (const char *name, const char *quoted_default)
{
  StkPod *self = g_new0 (StkPod, 1);

  self->name = g_strdup (name);
  self->default_container = g_shell_unquote (quoted_default, NULL);
  self->containers = g_ptr_array_new_with_free_func (container_free);
  return self;
}

static StkContainer *
add_container (StkPod *pod, const char *name)
{
  StkContainer *container = g_new0 (StkContainer, 1);

  container->name = g_strdup (name);
  g_ptr_array_add (pod->containers, container);
  return container;
}

static void
read_line (StkPod *pod, const char *kind, const char *name, const char *rest)
{
  StkContainer *container = stk_pod_find_container (pod, name);

  if (g_str_equal (kind, "container"))
    add_container (pod, name)->names_python = strstr (rest, "python") != NULL;
  else if (g_str_equal (kind, "debugger"))
    {
      const char *end = rest + strcspn (rest, " ");
      g_autofree char *image = g_strndup (rest, end - rest);

      container = add_container (pod, name);
      container->image = g_shell_unquote (image, NULL);
      container->target = g_strchug (g_strdup (end));
    }
  else if (container != NULL)
    {
      container->state = g_str_equal (kind, "running")   ? STK_CONTAINER_RUNNING
                         : g_str_equal (kind, "waiting") ? STK_CONTAINER_WAITING
                                                         : STK_CONTAINER_ENDED;
      g_free (container->reason);
      container->reason = rest[0] != '\0' ? g_strdup (rest) : NULL;
    }
}

static GPtrArray *
parse_pods (GStrv lines)
{
  g_autoptr (GRegex)
      pattern = g_regex_new ("^[a-z]+ [a-z0-9][a-z0-9.-]*( |$)", G_REGEX_RAW, 0, NULL);
  GPtrArray *pods = g_ptr_array_new_with_free_func (pod_free);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) words = g_strsplit (lines[i], " ", 3);
      const char *rest;

      if (!g_regex_match (pattern, lines[i], 0, NULL))
        continue;
      rest = words[2] != NULL ? words[2] : "";
      if (g_str_equal (words[0], "pod"))
        g_ptr_array_add (pods, pod_new (words[1], rest));
      else if (pods->len > 0)
        read_line (pods->pdata[pods->len - 1], words[0], words[1], rest);
    }
  return pods;
}

static void
on_listed (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_auto (GStrv) lines = stk_cluster_command_run_finish (result, &error);

  if (lines == NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, parse_pods (lines), (GDestroyNotify) g_ptr_array_unref);
}

void
stk_pods_list_async (const StkHostAddress *source, StkPrompt prompt, GCancellable *cancellable,
                     GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  GTask *task;

  g_return_if_fail (source != NULL && source->kind == STK_HOST_ADDRESS_KUBERNETES);

  task = g_task_new (NULL, cancellable, callback, user_data);
  g_task_set_source_tag (task, stk_pods_list_async);
  g_strv_builder_add_many (builder, "kubectl", "get", "pods", "-n", source->scope, "-l",
                           source->selector, "--field-selector=status.phase=Running", TEMPLATE,
                           NULL);
  argv = g_strv_builder_end (builder);
  stk_cluster_command_run_async (source, (const char *const *) argv, prompt,
                                 STK_CLUSTER_PATIENCE_SECONDS, cancellable, on_listed, task);
}

GPtrArray *
stk_pods_list_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

StkContainer *
stk_pod_find_container (const StkPod *self, const char *name)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->containers->len; i++)
    if (g_strcmp0 (((StkContainer *) self->containers->pdata[i])->name, name) == 0)
      return self->containers->pdata[i];
  return NULL;
}

const StkContainer *
stk_pod_find_debugger (const StkPod *self, const char *target, const char *image)
{
  const StkContainer *starting = NULL;

  g_return_val_if_fail (self != NULL && target != NULL, NULL);

  for (guint i = 0; i < self->containers->len; i++)
    {
      const StkContainer *each = self->containers->pdata[i];

      if (g_strcmp0 (each->target, target) != 0
          || !g_str_has_prefix (each->name, STK_DEBUGGER_PREFIX))
        continue;
      if (each->state == STK_CONTAINER_RUNNING)
        return each;
      if (each->state == STK_CONTAINER_WAITING && image != NULL
          && g_strcmp0 (each->image, image) == 0)
        starting = each;
    }
  return starting;
}
