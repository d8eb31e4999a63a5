#include "process/numbering.h"

#include "process/command.h"
#include "process/titled-ranks.h"

/* A process, and what each source says of it. */
typedef struct Entry Entry;

struct Entry
{
  StkKin *kin;
  Entry *above;
  StkRank claims[STK_N_RANK_SOURCES];
  gboolean renumbered; /* its rank is not the one that its variables state */
};

static void
entry_free (gpointer data)
{
  Entry *self = data;

  for (guint i = 0; i < STK_N_RANK_SOURCES; i++)
    stk_rank_clear (&self->claims[i]);
  g_free (self);
}

static GPtrArray *
read_entries (GPtrArray *all)
{
  g_autoptr (GHashTable) entry_of = g_hash_table_new (NULL, NULL);
  GPtrArray *entries = g_ptr_array_new_with_free_func (entry_free);

  for (guint i = 0; i < all->len; i++)
    {
      Entry *entry = g_new0 (Entry, 1);

      entry->kin = all->pdata[i];
      for (StkRankSource source = 0; source < STK_N_RANK_SOURCES; source++)
        entry->claims[source] = stk_rank_read (entry->kin->process, source);
      g_ptr_array_add (entries, entry);
      g_hash_table_insert (entry_of, entry->kin, entry);
    }
  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = entries->pdata[i];

      entry->above = g_hash_table_lookup (entry_of, entry->kin->ancestor);
    }
  return entries;
}

static gboolean
is_spawned (const Entry *self)
{
  return stk_command_is_spawned ((const char *const *) self->kin->process->command);
}

/* Whether it runs a program of its own, and is no part of its parent. */
static gboolean
is_program (const Entry *self)
{
  const StkProcess *process = self->kin->process;

  return !(process->flags & STK_PROCESS_FORKED) && !is_spawned (self)
         && !stk_command_is_helper ((const char *const *) process->command);
}

/* Whether that source started this very process, and not one above it. */
static gboolean
is_task_of (const Entry *self, StkRankSource source)
{
  return self->claims[source].kind != NULL && is_program (self)
         && (self->above == NULL
             || !stk_rank_equal (&self->claims[source], &self->above->claims[source]));
}

static char *
dup_job_key (const StkRank *rank)
{
  return g_strdup_printf ("%d %s", rank->world_size, rank->job != NULL ? rank->job : "");
}

static GHashTable *
new_key_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* NULL unless both sources number it. */
static char *
dup_pair_key (const Entry *self, StkRankSource one, StkRankSource other)
{
  g_autofree char *first = NULL;
  g_autofree char *second = NULL;

  if (self->claims[one].kind == NULL || self->claims[other].kind == NULL)
    return NULL;
  first = dup_job_key (&self->claims[one]);
  second = dup_job_key (&self->claims[other]);
  return g_strconcat (first, "\n", second, NULL);
}

/* The jobs in which two tasks of `outer` have the same number from `source`. */
static GHashTable *
find_repeats (GPtrArray *entries, StkRankSource inner, StkRankSource outer, StkRankSource source)
{
  g_autoptr (GHashTable) seen = new_key_table ();
  GHashTable *jobs = new_key_table ();

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = entries->pdata[i];
      g_autofree char *job = is_task_of (entry, outer) ? dup_pair_key (entry, inner, outer) : NULL;

      if (job != NULL
          && !g_hash_table_add (seen, g_strdup_printf ("%d %s", entry->claims[source].rank, job)))
        g_hash_table_add (jobs, g_steal_pointer (&job));
    }
  return jobs;
}

/* A pod or a job script may set RANK before it runs mpirun. The number that differs among the tasks
 * is the true one. */
static void
drop_inherited (GPtrArray *entries, StkRankSource inner, StkRankSource outer)
{
  g_autoptr (GHashTable) inner_repeats = find_repeats (entries, inner, outer, inner);
  g_autoptr (GHashTable) outer_repeats = find_repeats (entries, inner, outer, outer);

  for (guint i = 0; g_hash_table_size (inner_repeats) > 0 && i < entries->len; i++)
    {
      Entry *entry = entries->pdata[i];
      g_autofree char *job = dup_pair_key (entry, inner, outer);

      if (job != NULL && g_hash_table_contains (inner_repeats, job)
          && !g_hash_table_contains (outer_repeats, job))
        stk_rank_clear (&entry->claims[inner]);
    }
}

/* Kubeflow and srun give torchrun itself a number, which is that of its node. */
static StkRank
get_stated (const Entry *self)
{
  for (StkRankSource source = 0; source < STK_RANK_OF_NODE; source++)
    if (self->claims[source].kind != NULL && !stk_kin_is_rank_launcher (self->kin))
      return self->claims[source];
  return STK_NO_RANK;
}

/* Whether its variables state no rank, or just the one of the process above it. */
static gboolean
states_nothing_new (const Entry *self)
{
  StkRank own = get_stated (self);
  StkRank above = self->above != NULL ? get_stated (self->above) : STK_NO_RANK;

  return own.kind == NULL || (g_strcmp0 (own.kind, above.kind) == 0 && own.rank == above.rank);
}

static void
renumber (Entry *self, const StkRank *rank)
{
  stk_rank_set (&self->kin->rank, rank);
  self->renumbered = TRUE;
}

/* Lightning numbers its processes by NODE_RANK and LOCAL_RANK, without a RANK. */
static gboolean
has_own_local_rank (const Entry *self)
{
  const StkRank *node = &self->claims[STK_RANK_OF_NODE];

  return node->kind != NULL && node->local_rank >= 0 && node->local_rank < node->world_size
         && is_program (self) && !stk_kin_is_rank_launcher (self->kin) && states_nothing_new (self)
         && (self->above == NULL
             || self->above->claims[STK_RANK_OF_NODE].local_rank != node->local_rank);
}

static char *
dup_program_key (const Entry *self, StkRankSource source)
{
  g_autofree char *job = dup_job_key (&self->claims[source]);

  return g_strconcat (self->kin->process->name, "\n", job, NULL);
}

/* Also under a profiler or a debugger, which has the script among its arguments. */
static gboolean
runs_the_same (const StkProcess *parent, const StkProcess *child)
{
  for (guint i = 0; parent->command[i] != NULL; i++)
    {
      g_autofree char *name = g_path_get_basename (parent->command[i]);

      if (g_str_equal (name, child->name))
        return TRUE;
    }
  return g_str_equal (parent->name, child->name);
}

/* Lightning's first process on a node starts the others as copies of itself, and only if it has no
 * LOCAL_RANK. Its own variables are set later, where /proc does not show them. */
static gboolean
was_started_by_first_rank (const Entry *self)
{
  const StkProcess *process = self->kin->process;
  const StkProcess *parent = self->above != NULL ? self->above->kin->process : NULL;

  return parent != NULL && parent->pid == process->ppid && self->kin->rank.local_rank > 0
         && stk_process_getenv (parent, "LOCAL_RANK") == NULL
         && !stk_kin_is_rank_launcher (self->above->kin) && runs_the_same (parent, process);
}

/* For each program of each job, the highest LOCAL_RANK. */
static GHashTable *
find_highest_local_ranks (GPtrArray *locals)
{
  GHashTable *highest = new_key_table ();

  for (guint i = 0; i < locals->len; i++)
    {
      const Entry *entry = locals->pdata[i];
      int local_rank = entry->claims[STK_RANK_OF_NODE].local_rank;
      g_autofree char *key = dup_program_key (entry, STK_RANK_OF_NODE);

      if (local_rank > GPOINTER_TO_INT (g_hash_table_lookup (highest, key)))
        g_hash_table_insert (highest, g_steal_pointer (&key), GINT_TO_POINTER (local_rank));
    }
  return highest;
}

/* All nodes have equally many, even if the last has ended. */
static gint64
count_ranks_per_node (int highest_local_rank, int world_size)
{
  for (int count = highest_local_rank + 1; count / 2 <= highest_local_rank; count++)
    if (world_size % count == 0)
      return count;
  return highest_local_rank + 1;
}

static void
number_by_local_rank (GPtrArray *entries)
{
  g_autoptr (GPtrArray) locals = g_ptr_array_new ();
  g_autoptr (GHashTable) launchers = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) highest = NULL;

  for (guint i = 0; i < entries->len; i++)
    if (has_own_local_rank (entries->pdata[i]))
      g_ptr_array_add (locals, entries->pdata[i]);
  highest = find_highest_local_ranks (locals);

  for (guint i = 0; i < locals->len; i++)
    {
      Entry *entry = locals->pdata[i];
      g_autofree char *key = dup_program_key (entry, STK_RANK_OF_NODE);
      int last = GPOINTER_TO_INT (g_hash_table_lookup (highest, key));
      StkRank rank = entry->claims[STK_RANK_OF_NODE];
      gint64 number = rank.rank * count_ranks_per_node (last, rank.world_size) + rank.local_rank;

      /* If no process has a higher LOCAL_RANK, this is only a program that the first rank started,
       * such as a logger. */
      if ((last == 0 && entry->above != NULL) || number >= rank.world_size)
        continue;
      rank.rank = (int) number;
      renumber (entry, &rank);
      if (rank.local_rank == 0)
        g_hash_table_add (launchers, entry->above);
    }

  for (guint i = 0; i < locals->len; i++)
    {
      Entry *entry = locals->pdata[i];
      StkRank first = entry->kin->rank;

      if (!entry->renumbered || g_hash_table_contains (launchers, entry->above)
          || !was_started_by_first_rank (entry))
        continue;
      first.rank -= first.local_rank;
      first.local_rank = 0;
      renumber (entry->above, &first);
    }
}

/* The number of a node or a pod is a rank where several of them run the same program, and it starts
 * no ranks of its own. */
static void
number_by_place (GPtrArray *entries, StkRankSource source)
{
  g_autoptr (GHashTable) above_ranks = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) first_of = new_key_table ();

  for (guint i = 0; i < entries->len; i++)
    {
      const StkKin *kin = ((Entry *) entries->pdata[i])->kin;

      if (kin->rank.kind != NULL || stk_kin_is_rank_launcher (kin))
        while (kin != NULL && g_hash_table_add (above_ranks, (gpointer) kin))
          kin = kin->ancestor;
    }

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = entries->pdata[i];
      g_autofree char *key = NULL;
      Entry *first;

      if (entry->claims[source].kind == NULL || !is_program (entry)
          || (entry->above != NULL && entry->above->claims[source].kind != NULL)
          || g_hash_table_contains (above_ranks, entry->kin))
        continue;
      key = dup_program_key (entry, source);
      first = g_hash_table_lookup (first_of, key);
      if (first == NULL)
        g_hash_table_insert (first_of, g_steal_pointer (&key), entry);
      else if (first->claims[source].rank != entry->claims[source].rank)
        {
          renumber (first, &(StkRank){ first->claims[source].kind, first->claims[source].rank, -1,
                                       -1, key });
          renumber (entry, &(StkRank){ entry->claims[source].kind, entry->claims[source].rank, -1,
                                       -1, key });
        }
    }
}

/* A worker has the variables of its master, or some of them, and so gets the same correction. */
static void
hand_down (Entry *self)
{
  if (self->renumbered || self->above == NULL || !states_nothing_new (self)
      || stk_kin_is_rank_launcher (self->kin))
    return;
  hand_down (self->above);
  if (self->above->renumbered)
    renumber (self, &self->above->kin->rank);
}

/* A rank of torch.multiprocessing.spawn sets RANK while it runs. Only the loader workers that it
 * then spawns show that, and they all show the same. */
static void
unnumber_loaders (GPtrArray *entries)
{
  g_autoptr (GPtrArray) suspects = g_ptr_array_new ();
  g_autoptr (GHashTable) child_of = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) launchers = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = entries->pdata[i];
      const Entry *sibling;

      if (entry->kin->rank.kind == NULL || !is_spawned (entry) || entry->above == NULL
          || is_program (entry->above) || entry->above->kin->rank.kind != NULL)
        continue;
      sibling = g_hash_table_lookup (child_of, entry->above);
      if (sibling != NULL && sibling->kin->rank.rank != entry->kin->rank.rank)
        g_hash_table_add (launchers, entry->above);
      g_hash_table_insert (child_of, entry->above, entry);
      g_ptr_array_add (suspects, entry);
    }
  for (guint i = 0; i < suspects->len; i++)
    if (!g_hash_table_contains (launchers, ((Entry *) suspects->pdata[i])->above))
      renumber (suspects->pdata[i], &STK_NO_RANK);
}

void
stk_numbering_apply (GPtrArray *all)
{
  g_autoptr (GPtrArray) entries = NULL;

  g_return_if_fail (all != NULL);

  entries = read_entries (all);
  for (StkRankSource inner = 0; inner < STK_RANK_OF_NODE; inner++)
    for (StkRankSource outer = inner + 1; outer < STK_RANK_OF_NODE; outer++)
      drop_inherited (entries, inner, outer);
  for (guint i = 0; i < entries->len; i++)
    {
      Entry *entry = entries->pdata[i];
      StkRank stated = get_stated (entry);

      stk_rank_set (&entry->kin->rank, &stated);
    }

  number_by_local_rank (entries);
  stk_titled_ranks_apply (all);
  unnumber_loaders (entries);
  number_by_place (entries, STK_RANK_OF_NODE);
  number_by_place (entries, STK_RANK_OF_POD);
  for (guint i = 0; i < entries->len; i++)
    hand_down (entries->pdata[i]);
}
