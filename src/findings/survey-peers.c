/* Sorts processes into those that do the same job, so that like is compared with like. */
#include "findings/survey.h"

#include "findings/naming.h"
#include "profile/package.h"

static void
free_peers (gpointer data)
{
  StkPeers *peers = data;

  g_ptr_array_unref (peers->members);
  g_free (peers);
}

/* The first function that the stack's process or thread runs. */
static const StkFunction *
find_entry (const StkSurvey *survey, guint32 node)
{
  guint32 entry = node;

  for (; node != STK_ROOT; node = stk_profile_parent (survey->profile, node))
    {
      StkMeaning meaning = survey->readings[node].leaf;

      if (meaning == STK_MEANING_START || meaning == STK_MEANING_THREAD)
        break;
      if (!stk_profile_function (survey->profile, stk_survey_function (survey, node))->native)
        entry = node;
    }
  return stk_profile_function (survey->profile, stk_survey_function (survey, entry));
}

static gboolean
waits_for_children (const StkSurvey *survey, const StkSurveyThread *lead)
{
  StkMeaning wait = stk_survey_read (survey, lead, lead->usual).wait;

  return lead->steady >= 0.98 * lead->total
         && lead->process->subject->facts->role != STK_ROLE_WORKER
         && (wait == STK_MEANING_JOIN || wait == STK_MEANING_RESULT
             || wait == STK_MEANING_SUBPROCESS);
}

static char *
make_key (const StkSurvey *survey, const StkSurveyProcess *process, GHashTable *parents)
{
  const StkFacts *facts = process->subject->facts;
  g_autofree char *id = stk_facts_dup_id (facts);
  const StkFunction *entry;
  gboolean supervises;

  if (facts->role == STK_ROLE_RANK)
    return g_strdup_printf ("%d %d", facts->role, facts->world_size);
  if (process->lead == NULL)
    return g_strdup_printf ("%d", facts->role);

  entry = find_entry (survey, process->lead->usual);
  supervises = g_hash_table_contains (parents, id) || waits_for_children (survey, process->lead);
  return g_strdup_printf ("%d %d %s\n%s", facts->role, supervises, entry->name,
                          stk_file_shorten (entry->file));
}

/* The ids of the processes that have a child among the subjects, other than a loader's worker. */
static GHashTable *
find_parents (const StkSurvey *survey)
{
  GHashTable *parents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < survey->n_processes; i++)
    {
      const StkSurveyProcess *process = &survey->processes[i];
      StkFacts parent = { .host = process->subject->facts->host,
                          .pid = process->subject->facts->ppid };

      if (parent.pid > 0
          && (process->lead == NULL || !survey->readings[process->lead->usual].in_worker))
        g_hash_table_add (parents, stk_facts_dup_id (&parent));
    }
  return parents;
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  return stk_subject_compare ((*(const StkSurveyProcess *const *) a)->subject,
                              (*(const StkSurveyProcess *const *) b)->subject);
}

GPtrArray *
stk_survey_find_peers (const StkSurvey *self)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (free_peers);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) parents = find_parents (self);
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();

  for (guint32 i = 0; i < self->n_processes; i++)
    g_ptr_array_add (sorted, &self->processes[i]);
  g_ptr_array_sort (sorted, compare_members);

  for (guint i = 0; i < sorted->len; i++)
    {
      StkSurveyProcess *process = g_ptr_array_index (sorted, i);
      g_autofree char *key = make_key (self, process, parents);
      StkPeers *peers = g_hash_table_lookup (by_key, key);

      if (peers == NULL)
        {
          peers = g_new0 (StkPeers, 1);
          peers->role = process->subject->facts->role;
          peers->members = g_ptr_array_new ();
          g_ptr_array_add (all, peers);
          g_hash_table_insert (by_key, g_steal_pointer (&key), peers);
        }
      g_ptr_array_add (peers->members, process);
    }
  return all;
}

GPtrArray *
stk_peers_list_open (const StkPeers *self)
{
  GPtrArray *open = g_ptr_array_new ();

  for (guint i = 0; i < self->members->len; i++)
    {
      StkSurveyProcess *process = g_ptr_array_index (self->members, i);

      if (process->usable && !process->explained)
        g_ptr_array_add (open, process);
    }
  return open;
}
