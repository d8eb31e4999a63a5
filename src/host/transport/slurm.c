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

static void
ask_squeue (const char *login, const char *filter, StkPrompt prompt, GTask *task,
            GAsyncReadyCallback callback)
{
  const char *argv[] = { "squeue", "--noheader", "--states=RUNNING", JOB_FORMAT, filter, NULL };

  stk_cluster_command_run_async (login, argv, prompt, g_task_get_cancellable (task), callback,
                                 g_object_ref (task));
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
    g_task_return_pointer (task, parse_jobs (lines, g_task_get_task_data (task)),
                           (GDestroyNotify) g_ptr_array_unref);
}

void
stk_slurm_list_jobs_async (const char *login, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  GError *error = NULL;

  g_task_set_source_tag (task, stk_slurm_list_jobs_async);
  g_task_set_task_data (task, g_strdup (login), g_free);
  if (login != NULL && !stk_host_address_check_login (login, &error))
    g_task_return_error (task, error);
  else
    ask_squeue (login, "--me", STK_PROMPT_WINDOW, task, on_jobs);
}

GPtrArray *
stk_slurm_list_jobs_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

typedef struct
{
  StkHostAddress *source;
  StkPrompt prompt;
  char *job; /* its own number, which for one task of an array is not what the user typed */
} Search;

static void
search_free (gpointer data)
{
  Search *search = data;

  stk_host_address_free (search->source);
  g_free (search->job);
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

static void
on_nodes (GObject *object, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const Search *search = g_task_get_task_data (task);
  g_autoptr (GPtrArray)
      routes = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_host_address_free);
  GError *error = NULL;
  g_auto (GStrv) lines = stk_cluster_command_run_finish (result, &error);

  for (guint i = 0; lines != NULL && lines[i] != NULL; i++)
    {
      StkHostAddress *route = stk_host_address_new_for_node (search->source, search->job, lines[i]);

      if (route != NULL)
        g_ptr_array_add (routes, route);
    }

  if (error != NULL)
    g_task_return_error (task, error);
  else if (routes->len == 0)
    return_not_running (task);
  else
    g_task_return_pointer (task, g_steal_pointer (&routes), (GDestroyNotify) g_ptr_array_unref);
}

/* Asked for the number of an array, squeue gives all its tasks. Only one of them has that number.
 */
static const StkSlurmJob *
find_job (GPtrArray *jobs, const char *wanted)
{
  for (guint i = 0; i < jobs->len; i++)
    {
      const StkSlurmJob *job = jobs->pdata[i];

      if (g_str_equal (job->id, wanted) || g_str_equal (job->label, wanted))
        return job;
    }
  return NULL;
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
  const char *login = search->source->login;
  GError *error = NULL;
  g_auto (GStrv) lines = stk_cluster_command_run_finish (result, &error);
  g_autoptr (GPtrArray) jobs = lines != NULL ? parse_jobs (lines, login) : NULL;
  const StkSlurmJob *job = jobs != NULL ? find_job (jobs, search->source->scope) : NULL;

  if (jobs == NULL)
    g_task_return_error (task, error);
  else if (jobs->len == 0)
    return_not_running (task);
  else if (job == NULL)
    g_task_return_error (task, ask_for_a_task (search->source, jobs->pdata[0]));
  else
    {
      const char *argv[] = { "scontrol", "show", "hostnames", job->nodes, NULL };

      search->job = g_strdup (job->id);
      stk_cluster_command_run_async (login, argv, search->prompt, g_task_get_cancellable (task),
                                     on_nodes, g_object_ref (task));
    }
}

void
stk_slurm_find_nodes (const StkHostAddress *source, StkPrompt prompt, GTask *task)
{
  g_autofree char *filter = g_strconcat ("--jobs=", source->scope, NULL);
  Search search = { stk_host_address_copy (source), prompt };

  g_task_set_task_data (task, g_memdup2 (&search, sizeof search), search_free);
  ask_squeue (source->login, filter, prompt, task, on_job);
}

/* A process that sets its title wipes its variables, so its ancestors are asked too. The parts of a
 * heterogeneous job do not each show their own number. */
static gboolean
is_of_another_job (GHashTable *by_pid, const StkProcess *process, const char *job)
{
  for (guint i = 0; process != NULL && i < MAX_ANCESTORS; i++)
    {
      const char *number = stk_process_getenv (process, "SLURM_JOB_ID");

      if (number != NULL)
        return !g_str_equal (number, job) && stk_process_getenv (process, "SLURM_HET_SIZE") == NULL;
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
