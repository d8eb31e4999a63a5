/* Sorts processes into those that do the same job, so that like is compared with like. */
#include "analysis/activity/activity.h"

#include "analysis/classify/rank-code.h"
#include "analysis/naming.h"
#include "model/profile/package.h"

/* A parent spends the rest of its time on starting and reaping its children. */
#define MOSTLY_WAITING 0.98

static void
free_peers (gpointer data)
{
  StkPeers *peers = data;

  g_ptr_array_unref (peers->members);
  g_free (peers);
}

/* The first function that the stack's process or thread runs. NULL without Python frames, and for a
 * dump whose outer frames were cut off, as people do before they paste it. */
static const StkFunction *
find_entry (const StkActivity *activity, guint32 node)
{
  const StkFunction *function;
  guint32 entry = node;

  for (; node != STK_ROOT; node = stk_profile_parent (activity->profile, node))
    {
      StkMeaning meaning = activity->classes[node].leaf;

      if (meaning == STK_MEANING_START || meaning == STK_MEANING_THREAD)
        break;
      if (!stk_profile_function (activity->profile, stk_activity_function (activity, node))->native)
        entry = node;
    }
  function = stk_profile_function (activity->profile, stk_activity_function (activity, entry));
  if (function->native
      || (activity->of_dumps && node == STK_ROOT && !g_str_equal (function->name, "<module>")))
    return NULL;
  return function;
}

static gboolean
waits_for_children (const StkActivity *activity, const StkThreadActivity *lead)
{
  StkMeaning wait = stk_activity_classify_usual (activity, lead).wait;

  return lead->steady >= MOSTLY_WAITING * lead->total
         && lead->process->recorded->info->role != STK_ROLE_WORKER
         && (wait == STK_MEANING_JOIN || wait == STK_MEANING_RESULT
             || wait == STK_MEANING_SUBPROCESS);
}

static gboolean
meets_in_collectives (const StkActivity *activity, const StkProcessActivity *process)
{
  const StkThreadActivity *lead = process->lead;

  for (guint i = 0; lead != NULL && i < lead->stacks->len; i++)
    {
      StkStackClass stack_class = stk_activity_classify (activity, lead,
                                                         stk_activity_stack (lead, i));

      /* A threading.Barrier is for the threads of one process, or for workers whose parent looks
       * on. */
      if (stack_class.context == STK_MEANING_COLLECTIVE && stack_class.wait == STK_MEANING_NONE)
        return TRUE;
    }
  return FALSE;
}

/* Some launchers make the first process rank 0, and have it start the others. These are the ids of
 * the parents of processes that have no rank but meet in collectives. */
static GHashTable *
find_first_ranks (const StkActivity *activity)
{
  GHashTable *ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcess *info = activity->processes[i].recorded->info;

      if (info->role == STK_ROLE_WORKER && info->ppid > 0
          && meets_in_collectives (activity, &activity->processes[i]))
        g_hash_table_add (ids, stk_process_dup_parent_id (info));
    }
  return ids;
}

static gboolean
is_unnumbered_rank (const StkActivity *activity, const StkProcessActivity *process,
                    GHashTable *first_ranks)
{
  const StkProcess *info = process->recorded->info;
  g_autofree char *id = info->role == STK_ROLE_WORKER ? stk_process_dup_parent_id (info)
                                                      : stk_process_dup_id (info);

  return (info->role == STK_ROLE_WORKER || info->role == STK_ROLE_MAIN) && process->lead != NULL
         && id != NULL && g_hash_table_contains (first_ranks, id)
         && !activity->classes[process->lead->usual].in_worker
         && !waits_for_children (activity, process->lead);
}

/* A pasted dump names no parents, but a parent starts before its children. */
static gboolean
is_younger_than_a_rank (const StkActivity *activity, const StkProcessActivity *process,
                        int first_rank_pid)
{
  return activity->of_dumps && process->recorded->info->ppid <= 0
         && process->recorded->info->pid >= first_rank_pid;
}

/* As a front end is, which may run the same script as the ranks that it has started. */
static gboolean
is_idle_in_dump (const StkActivity *activity, const StkProcessActivity *process)
{
  return activity->of_dumps && process->recorded->info->ppid <= 0
         && stk_activity_classify_usual (activity, process->lead).wait == STK_MEANING_IDLE;
}

static int
find_first_rank_pid (const StkActivity *activity)
{
  int first = G_MAXINT;

  for (guint32 i = 0; activity->of_dumps && i < activity->n_processes; i++)
    if (activity->processes[i].recorded->info->pid > 0
        && meets_in_collectives (activity, &activity->processes[i]))
      first = MIN (first, activity->processes[i].recorded->info->pid);
  return first;
}

/* In a dump, a main thread that waits for another within the ranks' code is what they miss. */
static void
let_main_thread_lead (const StkActivity *activity, StkProcessActivity *process,
                      GHashTable *rank_code)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread->main && process->lead != NULL && process->lead->in_step == 0
          && stk_rank_code_contains (rank_code, activity->classes, activity->profile,
                                     thread->usual))
        {
          process->lead = thread;
          thread->working = TRUE;
        }
    }
}

static gboolean
is_supervisor (const StkActivity *activity, const StkProcessActivity *process, GHashTable *parents,
               GHashTable *rank_code, int first_rank_pid)
{
  g_autofree char *id = stk_process_dup_id (process->recorded->info);

  if (process->lead == NULL || process->recorded->info->role == STK_ROLE_RANK)
    return FALSE;
  return g_hash_table_contains (parents, id)
         || ((waits_for_children (activity, process->lead) || is_idle_in_dump (activity, process))
             && !is_younger_than_a_rank (activity, process, first_rank_pid)
             && !stk_rank_code_contains (rank_code, activity->classes, activity->profile,
                                         process->lead->usual));
}

static char *
make_key (const StkActivity *activity, const StkProcessActivity *process, StkRole role,
          gboolean supervises)
{
  const StkProcess *info = process->recorded->info;
  const StkFunction *entry;

  if (info->role == STK_ROLE_RANK)
    return g_strdup_printf ("%d %d", role, info->world_size);
  if (stk_activity_gpu (activity, process) != NULL)
    return g_strdup ("GPU");
  if (process->lead == NULL)
    return g_strdup_printf ("%d", role);
  entry = find_entry (activity, process->lead->usual);
  if (entry == NULL)
    return g_strdup_printf ("%d %d", role, supervises);
  return g_strdup_printf ("%d %d %s\n%s", role, supervises, entry->name,
                          stk_file_shorten (entry->file));
}

/* The ids of the processes that have a child among the processes, other than a loader's worker. */
static GHashTable *
find_parents (const StkActivity *activity)
{
  GHashTable *parents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *process = &activity->processes[i];
      const StkProcess *info = process->recorded->info;

      if (info->ppid > 0
          && (process->lead == NULL || !activity->classes[process->lead->usual].in_worker))
        g_hash_table_add (parents, stk_process_dup_parent_id (info));
    }
  return parents;
}

static int
compare_members (gconstpointer a, gconstpointer b)
{
  return stk_recorded_process_compare ((*(const StkProcessActivity *const *) a)->recorded,
                                       (*(const StkProcessActivity *const *) b)->recorded);
}

GPtrArray *
stk_activity_find_peers (const StkActivity *self)
{
  GPtrArray *all = g_ptr_array_new_with_free_func (free_peers);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) parents = find_parents (self);
  g_autoptr (GHashTable) first_ranks = find_first_ranks (self);
  g_autoptr (GHashTable) rank_code = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) sorted = g_ptr_array_new ();
  int first_rank_pid = find_first_rank_pid (self);

  for (guint32 i = 0; i < self->n_processes; i++)
    {
      g_ptr_array_add (sorted, &self->processes[i]);
      if (self->processes[i].lead != NULL)
        stk_rank_code_add (rank_code, self->classes, self->profile, self->processes[i].lead->usual);
    }
  g_ptr_array_sort (sorted, compare_members);
  for (guint32 i = 0; self->of_dumps && i < self->n_processes; i++)
    let_main_thread_lead (self, &self->processes[i], rank_code);

  for (guint i = 0; i < sorted->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (sorted, i);
      gboolean is_rank = is_unnumbered_rank (self, process, first_ranks);
      StkRole role = is_rank ? STK_ROLE_RANK : process->recorded->info->role;
      gboolean supervises = !is_rank
                            && is_supervisor (self, process, parents, rank_code, first_rank_pid);
      g_autofree char *key = make_key (self, process, role, supervises);
      StkPeers *peers = g_hash_table_lookup (by_key, key);

      if (peers == NULL)
        {
          peers = g_new0 (StkPeers, 1);
          peers->role = role;
          peers->supervises = supervises;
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
      StkProcessActivity *process = g_ptr_array_index (self->members, i);

      if (process->usable && !process->explained)
        g_ptr_array_add (open, process);
    }
  return open;
}
