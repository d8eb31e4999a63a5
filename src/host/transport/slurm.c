#include "config.h"

#include "host/transport/slurm.h"

#include "base/text.h"
#include "host/error.h"
#include "host/transport/cluster-command.h"

#include <glib/gi18n.h>
#include <string.h>

/* %A is the number that srun takes, also for one task of an array, which %i calls "500_1". The name
 * may hold anything. */
#define JOB_FORMAT "--format=%A|%i|%N|%M|%j"

/* Ends a circle of parents, which a listing that is not atomic can hold. */
#define MAX_ANCESTORS 64

enum
{
  COLUMN_ID,
  COLUMN_LABEL,
  COLUMN_NODES,
  COLUMN_ELAPSED,
  COLUMN_NAME,
  N_COLUMNS,
};

static void
job_free (gpointer data)
{
  StkSlurmJob *job = data;

  g_free (job->address);
  g_free (job->id);
  g_free (job->label);
  g_free (job->name);
  g_free (job->nodes);
  g_free (job->elapsed);
  g_free (job);
}

/* Other lines are what a login printed. */
static GPtrArray *
parse_jobs (GStrv lines, const char *login)
{
  GPtrArray *jobs = g_ptr_array_new_with_free_func (job_free);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) columns = g_strsplit (lines[i], "|", N_COLUMNS);
      StkSlurmJob *job;

      if (!g_regex_match_simple ("^\\d+\\|[\\d_+]+\\|[[:alnum:]][\\w.,\\[\\]-]*\\|.*\\|", lines[i],
                                 G_REGEX_RAW, 0))
        continue;
      job = g_new0 (StkSlurmJob, 1);
      job->address = g_strconcat ("slurm:", columns[COLUMN_ID], login ? "@" : NULL, login, NULL);
      job->id = g_strdup (columns[COLUMN_ID]);
      job->label = g_strdup (columns[COLUMN_LABEL]);
      job->name = stk_text_printable (columns[COLUMN_NAME]);
      job->nodes = stk_text_printable (columns[COLUMN_NODES]);
      job->elapsed = stk_text_printable (columns[COLUMN_ELAPSED]);
      g_ptr_array_add (jobs, job);
    }
  return jobs;
}

/* "1" of "700+1"; NULL unless it is a component of a heterogeneous job. */
static const char *
get_het_group (const StkSlurmJob *job)
{
  const char *plus = strchr (job->label, '+');

  return plus != NULL ? plus + 1 : NULL;
}

/* The number of the whole job: that of its first component, if it has several. */
static char *
dup_leader (const StkSlurmJob *job)
{
  return get_het_group (job) != NULL ? g_strndup (job->label, strcspn (job->label, "+"))
                                     : g_strdup (job->id);
}

static gboolean
has_id (gconstpointer job, gconstpointer id)
{
  return g_str_equal (((const StkSlurmJob *) job)->id, id);
}

static GPtrArray *
merge_components (GPtrArray *jobs)
{
  for (guint i = 0; i < jobs->len;)
    {
      const StkSlurmJob *job = jobs->pdata[i];
      g_autofree char *number = dup_leader (job);
      g_autofree char *nodes = NULL;
      StkSlurmJob *leader;
      guint place;

      if (!g_ptr_array_find_with_equal_func (jobs, number, has_id, &place))
        place = i;
      leader = jobs->pdata[place];
      if (leader == job)
        {
          leader->label[strcspn (leader->label, "+")] = '\0';
          i++;
          continue;
        }
      nodes = leader->nodes;
      leader->nodes = g_strconcat (nodes, ",", job->nodes, NULL);
      g_ptr_array_remove_index (jobs, i);
    }
  return jobs;
}

static void
ask_squeue (const StkHostAddress *cluster, const char *filter, StkPrompt prompt, GTask *task,
            GAsyncReadyCallback callback)
{
  const char *argv[] = { "squeue",   "--noheader", "--all", "--states=RUNNING",
                         JOB_FORMAT, filter,       NULL };

  stk_cluster_command_run_async (cluster, argv, prompt, STK_CLUSTER_PATIENCE_SECONDS,
                                 g_task_get_cancellable (task), callback, g_object_ref (task));
}

static void
on_jobs (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;
  g_auto (GStrv) lines = stk_cluster_command_run_finish (result, &error);

  if (lines == NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, merge_components (parse_jobs (lines, g_task_get_task_data (task))),
                           (GDestroyNotify) g_ptr_array_unref);
}

void
stk_slurm_list_jobs_async (const char *login, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  const StkHostAddress cluster = { .kind = STK_HOST_ADDRESS_SLURM, .login = (char *) login };
  GError *error = NULL;

  g_task_set_source_tag (task, stk_slurm_list_jobs_async);
  g_task_set_task_data (task, g_strdup (login), g_free);
  if (login != NULL && !stk_host_address_check_login (login, &error))
    g_task_return_error (task, error);
  else
    ask_squeue (&cluster, "--me", STK_PROMPT_WINDOW, task, on_jobs);
}

GPtrArray *
stk_slurm_list_jobs_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

typedef struct
{
  StkHostAddress *source;
  StkPrompt prompt;
  GPtrArray *components; /* StkSlurmJob whose nodes are still to be named; one for a plain job */
  GPtrArray *found;      /* StkHostAddress */
} Search;

static void
search_free (gpointer data)
{
  Search *search = data;

  stk_host_address_free (search->source);
  g_clear_pointer (&search->components, g_ptr_array_unref);
  g_ptr_array_unref (search->found);
  g_free (search);
}

static void
return_not_running (GTask *task)
{
  const Search *search = g_task_get_task_data (task);

  g_task_return_error (
      task, stk_host_error_new (STK_HOST_ERROR_UNREACHABLE,
                                N_ ("Slurm job %s is not running. Check it with “squeue”."),
                                search->source->scope));
}

/* Components may share a node, which is one host all the same. */
static void
add_node (Search *search, const StkSlurmJob *component, const char *node)
{
  g_autofree char *job = dup_leader (component);
  g_autoptr (StkHostAddress) address = stk_host_address_new_for_node (search->source, job, node);

  if (address == NULL
      || g_ptr_array_find_with_equal_func (search->found, address,
                                           (GEqualFunc) stk_host_address_is_same_host, NULL))
    return;
  address->het_group = g_strdup (get_het_group (component));
  g_ptr_array_add (search->found, g_steal_pointer (&address));
}

static void name_next_nodes (GTask *task);

static void
on_nodes (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Search *search = g_task_get_task_data (task);
  GError *error = NULL;
  g_auto (GStrv) lines = stk_cluster_command_run_finish (result, &error);

  if (lines == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  for (guint i = 0; lines[i] != NULL; i++)
    add_node (search, search->components->pdata[0], lines[i]);
  g_ptr_array_remove_index (search->components, 0);
  name_next_nodes (task);
}

static void
name_next_nodes (GTask *task)
{
  const Search *search = g_task_get_task_data (task);

  if (search->components->len > 0)
    {
      const StkSlurmJob *component = search->components->pdata[0];
      const char *argv[] = { "scontrol", "show", "hostnames", component->nodes, NULL };

      stk_cluster_command_run_async (search->source, argv, search->prompt,
                                     STK_CLUSTER_PATIENCE_SECONDS, g_task_get_cancellable (task),
                                     on_nodes, g_object_ref (task));
    }
  else if (search->found->len == 0)
    return_not_running (task);
  else
    g_task_return_pointer (task, g_ptr_array_ref (search->found),
                           (GDestroyNotify) g_ptr_array_unref);
}

/* squeue answers with all the tasks of an array, and all the components of a heterogeneous job. The
 * number of an array is that of one task; the number of a heterogeneous job means all of it. */
static gboolean
is_meant (const StkSlurmJob *job, const char *wanted)
{
  g_autofree char *leader = dup_leader (job);

  return g_str_equal (job->id, wanted) || g_str_equal (job->label, wanted)
         || g_str_equal (leader, wanted);
}

static GError *
ask_for_a_task (const StkHostAddress *source, const StkSlurmJob *example)
{
  g_autofree char *address = g_strconcat ("slurm:", example->label, source->login ? "@" : NULL,
                                          source->login, NULL);

  return stk_host_error_new (STK_HOST_ERROR_UNREACHABLE,
                             /* Translators: a number, then an address such as slurm:500_1. */
                             N_ ("Slurm job %s is an array. Name one of its running tasks, such as "
                                 "%s; “squeue” lists them."),
                             source->scope, address);
}

static void
on_job (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Search *search = g_task_get_task_data (task);
  GError *error = NULL;
  g_auto (GStrv) lines = stk_cluster_command_run_finish (result, &error);
  g_autoptr (GPtrArray) others = g_ptr_array_new_with_free_func (job_free);

  if (lines == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  search->components = parse_jobs (lines, search->source->login);
  for (guint i = search->components->len; i-- > 0;)
    if (!is_meant (search->components->pdata[i], search->source->scope))
      g_ptr_array_insert (others, 0, g_ptr_array_steal_index (search->components, i));

  if (search->components->len == 0 && others->len > 0 && get_het_group (others->pdata[0]) == NULL)
    g_task_return_error (task, ask_for_a_task (search->source, others->pdata[0]));
  else
    name_next_nodes (task);
}

void
stk_slurm_find_nodes (const StkHostAddress *source, StkPrompt prompt, GTask *task)
{
  g_autofree char *filter = NULL;
  Search *search;

  g_return_if_fail (source != NULL && source->kind == STK_HOST_ADDRESS_SLURM);
  g_return_if_fail (G_IS_TASK (task));

  search = g_new0 (Search, 1);
  search->source = stk_host_address_copy (source);
  search->prompt = prompt;
  search->found = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_host_address_free);
  g_task_set_task_data (task, search, search_free);
  filter = g_strconcat ("--jobs=", source->scope, NULL);
  ask_squeue (source, filter, prompt, task, on_job);
}

/* A process that sets its title wipes its variables, so its ancestors are asked too. `job` is the
 * first component of a heterogeneous job, which the others name too. */
static gboolean
is_of_another_job (GHashTable *by_pid, const StkProcess *process, const char *job)
{
  for (guint i = 0; process != NULL && i < MAX_ANCESTORS; i++)
    {
      const char *number = stk_process_getenv (process, "SLURM_JOB_ID");

      if (number != NULL)
        return !g_str_equal (number, job)
               && g_strcmp0 (stk_process_getenv (process, "SLURM_JOB_ID_HET_GROUP_0"), job) != 0;
      process = g_hash_table_lookup (by_pid, GINT_TO_POINTER (process->ppid));
    }
  return FALSE;
}

GPtrArray *
stk_slurm_leave_out_neighbours (GPtrArray *processes, const char *job)
{
  g_autoptr (GHashTable) by_pid = g_hash_table_new (NULL, NULL);
  GPtrArray *kept;

  g_return_val_if_fail (processes != NULL && job != NULL, NULL);

  for (guint i = 0; i < processes->len; i++)
    g_hash_table_insert (by_pid, GINT_TO_POINTER (((StkProcess *) processes->pdata[i])->pid),
                         processes->pdata[i]);
  kept = g_ptr_array_new ();
  for (guint i = 0; i < processes->len; i++)
    if (!is_of_another_job (by_pid, processes->pdata[i], job))
      g_ptr_array_add (kept, processes->pdata[i]);
  return kept;
}
