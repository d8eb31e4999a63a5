#include "process/family.h"

#include "base/order.h"
#include "base/text.h"
#include "process/command.h"
#include "process/numbering.h"
#include "process/runtime.h"

#include <string.h>

/* Also ends a loop of parents, which a listing can hold because /proc is not read at one
 * instant. */
#define MAX_ANCESTORS 64

static gboolean
equal_pid (gconstpointer a, gconstpointer b)
{
  const StkProcess *one = a;
  const StkProcess *other = b;

  return one->pid == other->pid && g_strcmp0 (one->host, other->host) == 0;
}

static StkProcess *
find_parent (GHashTable *by_pid, const StkProcess *process)
{
  StkProcess wanted = { .host = process->host, .pid = process->ppid };

  return g_hash_table_lookup (by_pid, &wanted);
}

/* A fork of a Python process is Python too. That matters for another user's process, where a title
 * may be all that can be read. */
static gboolean
is_python (GHashTable *by_pid, const StkProcess *process)
{
  for (guint i = 0; process != NULL && i < MAX_ANCESTORS; i++)
    {
      if (stk_process_is_python (process))
        return TRUE;
      if (process->exe != NULL || process->state == 'Z' || !(process->flags & STK_PROCESS_FORKED))
        return FALSE;
      process = find_parent (by_pid, process);
    }
  return FALSE;
}

static StkKin *
kin_new (StkProcess *process)
{
  StkKin *self = g_new0 (StkKin, 1);

  self->process = process;
  self->children = g_ptr_array_new ();
  self->rank = STK_NO_RANK;

  g_free (process->name);
  process->name = process->command[0] != NULL ? stk_command_dup_name (stk_kin_get_command (self))
                                              : stk_text_printable (process->comm);
  process->rank = process->local_rank = process->world_size = -1;
  stk_runtime_detect (process);
  return self;
}

static void
kin_free (gpointer data)
{
  StkKin *self = data;

  stk_rank_clear (&self->rank);
  g_ptr_array_unref (self->children);
  g_free (self);
}

static int
compare_kin (gconstpointer a, gconstpointer b)
{
  const StkProcess *one = (*(StkKin *const *) a)->process;
  const StkProcess *other = (*(StkKin *const *) b)->process;
  int by_host = g_strcmp0 (one->host, other->host);

  return by_host != 0 ? by_host : stk_compare_numbers (one->pid, other->pid);
}

/* The nearest ancestor that is Python. NULL if there is none, or if the parents form a loop. */
static StkKin *
find_ancestor (GHashTable *by_pid, GHashTable *kin_of, const StkProcess *process)
{
  StkKin *nearest = NULL;

  for (guint i = 0; i < MAX_ANCESTORS; i++)
    {
      process = find_parent (by_pid, process);
      if (process == NULL)
        return nearest;
      if (nearest == NULL)
        nearest = g_hash_table_lookup (kin_of, process);
    }
  return NULL;
}

static void
find_starters (GHashTable *by_pid, GHashTable *kin_of, StkProcess *process)
{
  const StkProcess *child = process;

  memset (process->starters, 0, sizeof process->starters);
  for (guint i = 0; i < STK_N_STARTERS && child != NULL && child->ppid > 1; i++)
    {
      const StkProcess *parent = find_parent (by_pid, child);

      if (g_hash_table_contains (kin_of, parent))
        return;
      process->starters[i] = child->ppid;
      child = parent;
    }
}

static gboolean
is_fork_server (const StkKin *self)
{
  return !stk_kin_is_forked (self) && stk_command_is_fork_server (stk_kin_get_command (self));
}

static gboolean
is_own_rank (const StkKin *self)
{
  return self->rank.kind != NULL
         && (self->ancestor == NULL || !stk_rank_equal (&self->rank, &self->ancestor->rank));
}

static void
join_parent (StkKin *self)
{
  if (is_own_rank (self) || !stk_kin_follows_ancestor (self))
    return;
  self->parent = self->ancestor;
  if (is_fork_server (self->parent) && self->parent->ancestor != NULL)
    self->parent = self->parent->ancestor;
  g_ptr_array_add (self->parent->children, self);
}

/* Whether it only watches over its children. uWSGI without a master serves requests itself. */
static gboolean
is_master (const StkKin *self)
{
  const char *const *command = stk_kin_get_command (self);

  if (g_str_has_prefix (self->process->name, "uwsgi"))
    return g_strv_contains (command, "--master") || g_strv_contains (command, "-M")
           || g_str_has_prefix (command[0], "uWSGI master");
  return g_str_equal (self->process->name, "gunicorn") || stk_kin_is_rank_launcher (self);
}

static StkRole
find_role (const StkKin *self)
{
  if (stk_command_is_helper (stk_kin_get_command (self)) || is_fork_server (self))
    return STK_ROLE_HELPER;
  if (self->parent == NULL && self->rank.kind != NULL)
    return STK_ROLE_RANK;
  if (self->children->len > 0 && is_master (self))
    return STK_ROLE_LAUNCHER;
  return self->parent != NULL ? STK_ROLE_WORKER : STK_ROLE_MAIN;
}

static void
describe (StkKin *self)
{
  StkProcess *process = self->process;
  const StkKin *named = self;

  process->role = find_role (self);
  process->works_for = self->parent != NULL && self->parent->process->pid != process->ppid
                           ? self->parent->process->pid
                           : -1;
  if (process->role == STK_ROLE_RANK)
    {
      process->rank = self->rank.rank;
      process->local_rank = self->rank.local_rank;
      process->world_size = self->rank.world_size;
    }

  while (named->ancestor != NULL && stk_command_is_spawned (stk_kin_get_command (named)))
    named = named->ancestor;
  if (named != self)
    {
      g_free (process->name);
      process->name = g_strdup (named->process->name);
    }
}

GPtrArray *
stk_families_find (GPtrArray *processes)
{
  g_autoptr (GHashTable) by_pid = g_hash_table_new (stk_process_hash, equal_pid);
  g_autoptr (GHashTable) kin_of = g_hash_table_new (NULL, NULL);
  GPtrArray *all = g_ptr_array_new_with_free_func (kin_free);

  g_return_val_if_fail (processes != NULL, NULL);

  for (guint i = 0; i < processes->len; i++)
    g_hash_table_add (by_pid, processes->pdata[i]);
  for (guint i = 0; i < processes->len; i++)
    if (g_hash_table_lookup (by_pid, processes->pdata[i]) == processes->pdata[i]
        && is_python (by_pid, processes->pdata[i]))
      {
        StkKin *kin = kin_new (processes->pdata[i]);

        g_ptr_array_add (all, kin);
        g_hash_table_insert (kin_of, kin->process, kin);
      }
  g_ptr_array_sort (all, compare_kin);

  for (guint i = 0; i < all->len; i++)
    {
      StkKin *kin = all->pdata[i];

      kin->ancestor = find_ancestor (by_pid, kin_of, kin->process);
      find_starters (by_pid, kin_of, kin->process);
    }
  stk_numbering_apply (all);
  for (guint i = 0; i < all->len; i++)
    join_parent (all->pdata[i]);
  for (guint i = 0; i < all->len; i++)
    describe (all->pdata[i]);
  return all;
}
