#include "record/targets.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <string.h>

StkTargets *
stk_targets_new (void)
{
  StkTargets *self = g_rc_box_new0 (StkTargets);

  self->processes = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
  self->added = g_hash_table_new (stk_process_hash, stk_process_equal);
  self->whole_jobs = stk_process_table_new ();
  self->parents = stk_process_table_new ();
  self->texts = g_ptr_array_new_with_free_func (g_free);
  self->missed_hosts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

StkTargets *
stk_targets_ref (StkTargets *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_rc_box_acquire (self);
}

static void
clear_targets (gpointer data)
{
  StkTargets *self = data;

  g_hash_table_unref (self->added);
  g_hash_table_unref (self->whole_jobs);
  g_hash_table_unref (self->parents);
  g_hash_table_unref (self->missed_hosts);
  g_ptr_array_unref (self->texts);
  g_ptr_array_unref (self->processes);
  g_free (self->name);
  g_free (self->job_id);
}

void
stk_targets_unref (StkTargets *self)
{
  g_return_if_fail (self != NULL);

  g_rc_box_release_full (self, clear_targets);
}

static void
add_one (StkTargets *self, const StkJob *job, StkProcess *process)
{
  if (g_hash_table_contains (self->added, process))
    return;
  g_hash_table_add (self->added, process);
  g_ptr_array_add (self->processes, stk_process_ref (process));

  if (self->name == NULL)
    {
      self->name = g_strdup (job->name);
      self->job_kind = job->kind;
      self->job_id = g_strdup (job->id);
    }
  else if (!g_str_equal (self->job_id, job->id))
    self->job_kind = NULL;
}

void
stk_targets_add (StkTargets *self, const StkJob *job, const StkProcess *process)
{
  g_return_if_fail (self != NULL && job != NULL);

  g_autoptr (GPtrArray) processes = stk_job_list_targets (job, process);

  for (guint i = 0; i < processes->len; i++)
    add_one (self, job, processes->pdata[i]);
  for (guint i = 0; i < job->processes->len; i++)
    self->job_age = MAX (self->job_age, ((const StkProcess *) job->processes->pdata[i])->age);
  for (guint i = 0; i < job->processes->len; i++)
    if (process == NULL || stk_process_equal (process, job->processes->pdata[i]))
      g_hash_table_add (process == NULL ? self->whole_jobs : self->parents,
                        stk_process_ref (job->processes->pdata[i]));
}

GPtrArray *
stk_targets_list_newcomers (const StkTargets *self, GPtrArray *jobs)
{
  GPtrArray *found;

  g_return_val_if_fail (self != NULL && jobs != NULL, NULL);

  found = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
  for (guint i = 0; i < jobs->len; i++)
    {
      const StkJob *job = jobs->pdata[i];
      gboolean is_whole = FALSE;

      for (guint j = 0; j < job->processes->len && !is_whole; j++)
        {
          const StkProcess *process = job->processes->pdata[j];

          is_whole = g_hash_table_contains (self->whole_jobs, process);
          if (is_whole || g_hash_table_contains (self->parents, process))
            g_ptr_array_extend_and_steal (found,
                                          stk_job_list_targets (job, is_whole ? NULL : process));
        }
    }
  /* A launcher that was left out looks like any other program once its ranks have ended. */
  for (guint i = found->len; i-- > 0;)
    if (g_hash_table_contains (self->added, found->pdata[i])
        || g_hash_table_contains (self->whole_jobs, found->pdata[i]))
      g_ptr_array_remove_index (found, i);
  return found;
}

gboolean
stk_targets_may_grow (const StkTargets *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_hash_table_size (self->whole_jobs) + g_hash_table_size (self->parents) > 0;
}

gboolean
stk_targets_may_return (const StkTargets *self, GPtrArray *jobs)
{
  g_return_val_if_fail (self != NULL && jobs != NULL, FALSE);

  for (guint i = 0; i < jobs->len; i++)
    {
      const GPtrArray *processes = ((const StkJob *) jobs->pdata[i])->processes;

      for (guint j = 0; j < processes->len; j++)
        if (g_hash_table_contains (self->whole_jobs, processes->pdata[j])
            && !g_hash_table_contains (self->added, processes->pdata[j]))
          return TRUE;
    }
  return FALSE;
}

typedef struct
{
  const StkJob *job;
  StkProcess *process;
} Match;

typedef gboolean (*MatchFunc) (const StkProcess *process, gconstpointer wanted);

static GArray *
find_matches (GPtrArray *jobs, MatchFunc matches, gconstpointer wanted)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (Match));

  for (guint i = 0; i < jobs->len; i++)
    {
      const StkJob *job = jobs->pdata[i];

      for (guint j = 0; j < job->processes->len; j++)
        if (matches (job->processes->pdata[j], wanted))
          g_array_append_vals (found, &(Match){ job, job->processes->pdata[j] }, 1);
    }
  return found;
}

typedef struct
{
  char *host; /* NULL for any */
  int pid;
} Id;

static void
id_clear (Id *self)
{
  g_free (self->host);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Id, id_clear)

static gboolean
is_on_host (const StkProcess *process, const Id *id)
{
  return id->host == NULL || g_strcmp0 (process->host, id->host) == 0;
}

static gboolean
has_id (const StkProcess *process, gconstpointer id)
{
  return is_on_host (process, id) && process->pid == ((const Id *) id)->pid;
}

static gboolean
was_started_by (const StkProcess *process, gconstpointer data)
{
  const Id *id = data;

  for (guint i = 0; is_on_host (process, id) && i < STK_N_STARTERS; i++)
    if (process->starters[i] == id->pid)
      return TRUE;
  return FALSE;
}

static gboolean
parse_id (const char *text, Id *id)
{
  const char *slash = strrchr (text, '/');
  guint64 pid;

  if (!g_ascii_string_to_unsigned (slash != NULL ? slash + 1 : text, 10, 1, G_MAXINT, &pid, NULL))
    return FALSE;
  if (id != NULL)
    *id = (Id){ slash != NULL ? g_strndup (text, slash - text) : NULL, (int) pid };
  return TRUE;
}

gboolean
stk_targets_is_pid (const char *text)
{
  g_return_val_if_fail (text != NULL, FALSE);

  return parse_id (text, NULL);
}

static gboolean
check_one_host (GArray *found, int pid, GError **error)
{
  const char *first = g_array_index (found, Match, 0).process->host;

  for (guint i = 1; i < found->len; i++)
    if (g_strcmp0 (g_array_index (found, Match, i).process->host, first) != 0)
      {
        g_set_error (error, STK_RECORD_ERROR, STK_RECORD_ERROR_NO_TARGET,
                     _ ("Several hosts have a process %d. Name the host too, as in “%s/%d”."), pid,
                     first, pid);
        return FALSE;
      }
  return TRUE;
}

gboolean
stk_targets_add_pid (StkTargets *self, GPtrArray *jobs, const char *pid, gboolean whole_job,
                     GError **error)
{
  g_autoptr (GArray) found = NULL;
  g_auto (Id) id = { 0 };

  g_return_val_if_fail (stk_targets_is_pid (pid), FALSE);

  parse_id (pid, &id);
  found = find_matches (jobs, has_id, &id);
  if (found->len == 0)
    {
      g_array_unref (found);
      found = find_matches (jobs, was_started_by, &id);
    }
  if (found->len == 0)
    {
      g_autofree char *printable = stk_text_printable (pid);

      g_set_error (
          error, STK_RECORD_ERROR, STK_RECORD_ERROR_NO_TARGET,
          _ ("Process %s is not running, or is not a Python process. “stakeout-cli list” shows those that are."),
          printable);
      return FALSE;
    }
  if (!check_one_host (found, id.pid, error))
    return FALSE;

  for (guint i = 0; i < found->len; i++)
    {
      Match match = g_array_index (found, Match, i);

      if (whole_job)
        stk_targets_add (self, match.job, NULL);
      else
        add_one (self, match.job, match.process);
    }
  return TRUE;
}

static gboolean
has_text (const StkProcess *process, gconstpointer text)
{
  g_autofree char *line = g_strjoinv (" ", process->command);

  return strstr (line, text) != NULL;
}

gboolean
stk_targets_add_matches (StkTargets *self, GPtrArray *jobs, const char *text, GError **error)
{
  g_return_val_if_fail (self != NULL && jobs != NULL && text != NULL, FALSE);

  g_autoptr (GArray) found = find_matches (jobs, has_text, text);
  g_autofree char *printable = stk_text_printable (text);

  g_ptr_array_add (self->texts, g_strdup (text));
  if (found->len == 0)
    {
      g_set_error (
          error, STK_RECORD_ERROR, STK_RECORD_ERROR_NO_TARGET,
          _ ("No Python process has “%s” in its command line. “stakeout-cli list” shows those that run."),
          printable);
      return FALSE;
    }

  for (guint i = 0; i < found->len; i++)
    {
      Match match = g_array_index (found, Match, i);

      stk_targets_add (self, match.job,
                       match.process->role == STK_ROLE_LAUNCHER ? NULL : match.process);
    }
  return TRUE;
}

static void
note_missed_host (StkTargets *self, const char *name, const GError *error)
{
  if (error != NULL)
    g_hash_table_insert (self->missed_hosts, g_strdup (name),
                         g_strdup (stk_host_error_get_english (error)));
}

void
stk_targets_note_missed_hosts (StkTargets *self, StkFleet *fleet)
{
  GListModel *sources;

  g_return_if_fail (self != NULL && STK_IS_FLEET (fleet));

  sources = stk_fleet_get_sources (fleet);
  for (guint i = 0; i < g_list_model_get_n_items (sources); i++)
    {
      g_autoptr (StkSource) source = g_list_model_get_item (sources, i);
      GPtrArray *hosts = stk_source_get_hosts (source);

      if (hosts->len == 0)
        note_missed_host (self, stk_source_get_address (source), stk_source_get_error (source));
      for (guint j = 0; j < hosts->len; j++)
        note_missed_host (self, stk_host_get_name (hosts->pdata[j]),
                          stk_host_get_error (hosts->pdata[j]));
    }
}

static void
pick_matches_on (StkTargets *self, GPtrArray *jobs, const char *text, const char *host)
{
  g_autoptr (GArray) found = find_matches (jobs, has_text, text);

  for (guint i = 0; i < found->len; i++)
    {
      StkProcess *process = g_array_index (found, Match, i).process;

      if (g_strcmp0 (process->host, host) == 0)
        g_hash_table_add (process->role == STK_ROLE_LAUNCHER ? self->whole_jobs : self->parents,
                          stk_process_ref (process));
    }
}

GStrv
stk_targets_admit_hosts (StkTargets *self, StkFleet *fleet)
{
  g_autoptr (GStrvBuilder) admitted = g_strv_builder_new ();
  GHashTableIter iter;
  gpointer name, reason;

  g_return_val_if_fail (self != NULL && STK_IS_FLEET (fleet), NULL);

  for (g_hash_table_iter_init (&iter, self->missed_hosts);
       g_hash_table_iter_next (&iter, &name, &reason);)
    {
      StkHost *host = stk_fleet_get_host (fleet, name);

      if (reason == NULL || host == NULL || stk_host_get_processes (host) == NULL)
        continue;
      for (guint i = 0; i < self->texts->len; i++)
        pick_matches_on (self, stk_fleet_get_jobs (fleet), self->texts->pdata[i], name);
      g_hash_table_iter_replace (&iter, NULL);
      g_strv_builder_add (admitted, name);
    }
  return g_strv_builder_end (admitted);
}

static gboolean
has_reason (gpointer name, gpointer reason, gpointer user_data)
{
  return reason != NULL;
}

gboolean
stk_targets_lack_hosts (const StkTargets *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_hash_table_find (self->missed_hosts, has_reason, NULL) != NULL;
}
