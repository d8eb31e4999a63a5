#include "config.h"

#include "host/transport/kubernetes.h"

#include "host/error.h"
#include "host/transport/command-batch.h"
#include "host/transport/debug-containers.h"
#include "host/transport/pods.h"

#include <glib/gi18n.h>

/* Copies nothing into a sidecar. The brackets keep the script from finding itself. */
#define ASK_FOR_PYTHON                                                                             \
  "if grep -qs '[p]ython' /proc/[0-9]*/cmdline /proc/[0-9]*/maps; then echo yes; "                 \
  "elif command -v grep >/dev/null; then echo no; fi"

/* All pods wait for the slowest answer, and the search can do without it. */
#define ASK_PATIENCE_SECONDS 10

/* Whether a container runs Python. Of each pod, those with the highest chance are entered. */
typedef enum
{
  CHANCE_NONE,
  CHANCE_DEFAULT, /* it has none now, but is where kubectl would go */
  CHANCE_UNKNOWN, /* it could not be asked, as when it has no shell */
  CHANCE_GOOD,
} Chance;

typedef struct
{
  const StkPod *pod;
  const StkContainer *container;
  Chance chance;
  int question; /* its place among the commands, or -1 */
} Candidate;

typedef struct
{
  StkHostAddress *source;
  StkPrompt prompt;
  GPtrArray *pods;
  GArray *candidates; /* those of one pod are adjacent */
  GPtrArray *found;   /* StkHostAddress */
} Search;

static void
search_free (gpointer data)
{
  Search *search = data;

  stk_host_address_free (search->source);
  g_clear_pointer (&search->pods, g_ptr_array_unref);
  g_array_unref (search->candidates);
  g_ptr_array_unref (search->found);
  g_free (search);
}

static void
return_found (GTask *task)
{
  const Search *search = g_task_get_task_data (task);

  g_task_return_pointer (task, g_ptr_array_ref (search->found), (GDestroyNotify) g_ptr_array_unref);
}

static void
on_debuggers (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (stk_debug_containers_add_finish (result, &error))
    return_found (task);
  else
    g_task_return_error (task, error);
}

static Chance
judge_answer (const Candidate *candidate, GStrv lines, gboolean is_first)
{
  const StkPod *pod = candidate->pod;
  const StkContainer *preferred = stk_pod_find_container (pod, pod->default_container);

  if (lines != NULL && g_strv_contains ((const char *const *) lines, "yes"))
    return CHANCE_GOOD;
  if (lines == NULL || !g_strv_contains ((const char *const *) lines, "no"))
    return candidate->container->names_python ? CHANCE_GOOD : CHANCE_UNKNOWN;
  if (preferred != NULL && preferred->state == STK_CONTAINER_RUNNING)
    return preferred == candidate->container ? CHANCE_DEFAULT : CHANCE_NONE;
  return is_first ? CHANCE_DEFAULT : CHANCE_NONE;
}

static void
add_host (Search *search, const Candidate *candidate, gboolean shares_pod)
{
  const char *name = candidate->container->name;
  const StkContainer *debugger = stk_pod_find_debugger (candidate->pod, name, NULL);
  StkHostAddress *host = stk_host_address_new_for_node (search->source, search->source->scope,
                                                        candidate->pod->name);

  if (host == NULL)
    return;
  g_free (host->container);
  host->container = g_strdup (name);
  host->debugger = debugger != NULL ? g_strdup (debugger->name) : NULL;
  host->shares_pod = shares_pod;
  g_ptr_array_add (search->found, host);
}

static void
choose_in_pod (Search *search, Candidate *candidates, guint count, const GArray *answers)
{
  Chance best = CHANCE_NONE;
  guint n_best = 0;

  for (guint i = 0; i < count; i++)
    {
      Candidate *each = &candidates[i];

      if (each->question >= 0)
        each->chance = judge_answer (
            each, g_array_index (answers, StkCommandAnswer, each->question).lines, i == 0);
      best = MAX (best, each->chance);
    }
  for (guint i = 0; i < count; i++)
    n_best += candidates[i].chance == best;
  for (guint i = 0; i < count; i++)
    if (candidates[i].chance == best)
      add_host (search, &candidates[i], n_best > 1);
}

static void
on_answers (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Search *search = g_task_get_task_data (task);
  Candidate *all = &g_array_index (search->candidates, Candidate, 0);
  GError *error = NULL;
  g_autoptr (GArray) answers = stk_command_batch_run_finish (result, &error);

  if (answers == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  for (guint first = 0, end = 1; end <= search->candidates->len; end++)
    if (end == search->candidates->len || all[end].pod != all[first].pod)
      {
        choose_in_pod (search, all + first, end - first, answers);
        first = end;
      }

  if (search->source->debug_image == NULL)
    return_found (task);
  else
    stk_debug_containers_add_async (search->source, search->found, search->pods, search->prompt,
                                    g_task_get_cancellable (task), on_debuggers,
                                    g_object_ref (task));
}

static GStrv
dup_question (const StkHostAddress *source, const Candidate *candidate)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "kubectl", "exec", "-n", source->scope, candidate->pod->name,
                           "-c", candidate->container->name, "--", "sh", "-c", ASK_FOR_PYTHON,
                           NULL);
  return g_strv_builder_end (builder);
}

/* Debug containers are entered only by name. */
static gboolean
is_candidate (const StkHostAddress *source, const StkContainer *container)
{
  return container->state == STK_CONTAINER_RUNNING
         && (source->container != NULL ? g_str_equal (container->name, source->container)
                                       : container->target == NULL);
}

/* No question is needed where there is no choice, or the user has had a debug container added. */
static void
add_candidates (Search *search, const StkPod *pod, GPtrArray *questions)
{
  guint first = search->candidates->len;

  for (guint i = 0; i < pod->containers->len; i++)
    if (is_candidate (search->source, pod->containers->pdata[i]))
      g_array_append_vals (search->candidates,
                           &(Candidate){ pod, pod->containers->pdata[i], CHANCE_GOOD, -1 }, 1);

  for (guint i = first; search->candidates->len - first > 1 && i < search->candidates->len; i++)
    {
      Candidate *candidate = &g_array_index (search->candidates, Candidate, i);

      if (stk_pod_find_debugger (pod, candidate->container->name, NULL) != NULL)
        continue;
      candidate->question = (int) questions->len;
      g_ptr_array_add (questions, dup_question (search->source, candidate));
    }
}

static GError *
explain_no_match (const StkHostAddress *source, GPtrArray *pods)
{
  g_autoptr (GString) names = g_string_new (NULL);
  const StkPod *pod;

  if (pods->len == 0)
    return stk_host_error_new (
        STK_HOST_ERROR_UNREACHABLE,
        /* Translators: a namespace, then a label selector. */
        N_ ("No running pod in %s matches “%s”. Check the labels with “kubectl "
            "get pods --show-labels”."),
        source->scope, source->selector);

  pod = pods->pdata[0];
  for (guint i = 0; i < pod->containers->len; i++)
    {
      const StkContainer *container = pod->containers->pdata[i];

      if (container->state == STK_CONTAINER_RUNNING)
        g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", container->name);
    }
  if (names->len == 0)
    return stk_host_error_new (
        STK_HOST_ERROR_UNREACHABLE,
        N_ ("No container of %s is running. Find out why with “kubectl describe pod”."), pod->name);
  return stk_host_error_new (
      STK_HOST_ERROR_UNREACHABLE,
      /* Translators: a container, a pod, then a list of containers. */
      N_ ("No matching pod runs a container “%s”. Name one of these, which run in %s: %s"),
      source->container, pod->name, names->str);
}

static void
on_pods (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Search *search = g_task_get_task_data (task);
  g_autoptr (GPtrArray) questions = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  GError *error = NULL;

  search->pods = stk_pods_list_finish (result, &error);
  if (search->pods == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  for (guint i = 0; i < search->pods->len; i++)
    add_candidates (search, search->pods->pdata[i], questions);

  if (search->candidates->len == 0)
    g_task_return_error (task, explain_no_match (search->source, search->pods));
  else
    stk_command_batch_run_async (search->source, questions, search->prompt, ASK_PATIENCE_SECONDS,
                                 g_task_get_cancellable (task), on_answers, g_object_ref (task));
}

void
stk_kubernetes_find_containers (const StkHostAddress *source, StkPrompt prompt, GTask *task)
{
  Search *search;

  g_return_if_fail (source != NULL && source->kind == STK_HOST_ADDRESS_KUBERNETES);
  g_return_if_fail (G_IS_TASK (task));

  search = g_new0 (Search, 1);
  search->source = stk_host_address_copy (source);
  search->prompt = prompt;
  search->candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  search->found = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_host_address_free);
  g_task_set_task_data (task, search, search_free);
  stk_pods_list_async (source, prompt, g_task_get_cancellable (task), on_pods, g_object_ref (task));
}
