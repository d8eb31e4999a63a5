#include "process/hidden-ranks.h"

#include "probe/trace-format.h"

/* Those that number a whole job come before those that number a machine's part of it. */
static const char *const rank_names[] = {
  "RANK",          "HOROVOD_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
  STK_SPAWN_INDEX, "LOCAL_RANK",   "SLURM_PROCID",
};

gboolean
stk_ranks_may_be_hidden (const GPtrArray *processes)
{
  g_return_val_if_fail (processes != NULL, FALSE);

  for (guint i = 0; i < processes->len; i++)
    if (((const StkProcess *) processes->pdata[i])->rank >= 0)
      return FALSE;
  return processes->len > 1;
}

static int
get_number (const GPtrArray *variables, int index, const char *name)
{
  const char *text = index >= 0 ? g_environ_getenv (variables->pdata[index], name) : NULL;
  guint64 number;

  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT, &number, NULL)
             ? (int) number
             : -1;
}

/* For each process the index of its parent, or -1. */
static int *
find_parents (const GPtrArray *processes)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  int *parents = g_new (int, processes->len);

  for (guint i = 0; i < processes->len; i++)
    g_hash_table_insert (by_id, stk_process_dup_id (processes->pdata[i]), GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < processes->len; i++)
    {
      const StkProcess *child = processes->pdata[i];
      g_autofree char *id = stk_process_dup_id (
          &(StkProcess){ .host = child->host, .pid = child->ppid });

      parents[i] = GPOINTER_TO_INT (g_hash_table_lookup (by_id, id)) - 1;
    }
  return parents;
}

/* A process that has its parent's number only inherited it. */
static int
get_own_number (const GPtrArray *variables, const int *parents, int index, const char *name)
{
  int number = get_number (variables, index, name);

  return number != get_number (variables, parents[index], name) ? number : -1;
}

static gboolean
tells_apart (const GPtrArray *variables, const int *parents, const char *name)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (int i = 0; i < (int) variables->len; i++)
    {
      int number = get_own_number (variables, parents, i, name);

      if (number >= 0 && !g_hash_table_add (seen, GINT_TO_POINTER (number)))
        return FALSE;
    }
  return g_hash_table_size (seen) > 1;
}

static void
number_by (GPtrArray *processes, const GPtrArray *variables, const int *parents, const char *name)
{
  for (int i = 0; i < (int) processes->len; i++)
    {
      StkProcess *process = processes->pdata[i];

      process->rank = get_own_number (variables, parents, i, name);
      if (process->rank < 0)
        continue;
      process->role = STK_ROLE_RANK;
      process->local_rank = get_number (variables, i, "LOCAL_RANK");
      process->world_size = get_number (variables, i, "WORLD_SIZE");
    }
  for (guint i = 0; i < processes->len; i++)
    {
      const StkProcess *process = processes->pdata[i];
      StkProcess *parent = parents[i] >= 0 ? processes->pdata[parents[i]] : NULL;

      if (process->rank >= 0 && parent != NULL && parent->rank < 0)
        parent->role = STK_ROLE_LAUNCHER;
    }
}

void
stk_ranks_reveal (GPtrArray *processes, const GPtrArray *variables)
{
  g_autofree int *parents = NULL;

  g_return_if_fail (processes != NULL && variables != NULL && processes->len == variables->len);

  parents = find_parents (processes);
  for (guint i = 0; i < G_N_ELEMENTS (rank_names); i++)
    if (tells_apart (variables, parents, rank_names[i]))
      {
        number_by (processes, variables, parents, rank_names[i]);
        return;
      }
}
