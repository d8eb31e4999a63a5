#include "model/hidden-ranks.h"

#include "probe/trace-format.h"

/* How well the end of one process and the start of the next are known. */
#define LIFETIME_SLACK_SECONDS 0.5

/* Those that number a whole job come before those that number a machine's part of it. */
static const char *const rank_names[] = {
  "RANK",          "HOROVOD_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK",
  STK_SPAWN_INDEX, "LOCAL_RANK",   "SLURM_PROCID",
};

typedef struct Member Member;

struct Member
{
  StkRecordedProcess *process;
  GStrv variables; /* may be NULL */
  Member *parent;  /* the nearest one above it that was recorded; may be NULL */

  /* By the variable that is being tried. */
  int number; /* -1 without one of its own */
  gboolean starts_ranks;
};

gboolean
stk_ranks_may_be_hidden (const GPtrArray *processes)
{
  g_return_val_if_fail (processes != NULL, FALSE);

  for (guint i = 0; i < processes->len; i++)
    if (((const StkRecordedProcess *) processes->pdata[i])->info->rank < 0)
      return processes->len > 1;
  return FALSE;
}

static int
get_number (const Member *self, const char *name)
{
  const char *text = self != NULL ? g_environ_getenv (self->variables, name) : NULL;
  guint64 number;

  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT, &number, NULL)
             ? (int) number
             : -1;
}

static Member *
find_member (GHashTable *by_id, char *host, int pid)
{
  g_autofree char *id = stk_process_dup_id (&(StkProcess){ .host = host, .pid = pid });

  return pid > 0 ? g_hash_table_lookup (by_id, id) : NULL;
}

static void
find_parents (Member *members, guint count)
{
  g_autoptr (GHashTable) by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < count; i++)
    g_hash_table_insert (by_id, stk_process_dup_id (members[i].process->info), &members[i]);
  for (guint i = 0; i < count; i++)
    {
      const StkProcess *info = members[i].process->info;

      members[i].parent = find_member (by_id, info->host, info->ppid);
      if (members[i].parent == NULL)
        members[i].parent = find_member (by_id, info->host, info->works_for);
    }
}

/* A process that has its parent's number only inherited it. */
static void
try_variable (Member *members, guint count, const char *name)
{
  for (guint i = 0; i < count; i++)
    {
      int number = get_number (&members[i], name);

      members[i].number = number != get_number (members[i].parent, name) ? number : -1;
      members[i].starts_ranks = FALSE;
    }
  for (guint i = 0; i < count; i++)
    if (members[i].number >= 0 && members[i].parent != NULL)
      members[i].parent->starts_ranks = TRUE;
}

static gboolean
replaces (const StkRecordedProcess *later, const StkRecordedProcess *earlier)
{
  return earlier->exited && later->joined
         && later->offset + LIFETIME_SLACK_SECONDS >= earlier->offset + MAX (earlier->seconds, 0);
}

/* Whether there are several numbers, and no two processes had one at the same time. */
static gboolean
tells_apart (const Member *members, guint count)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (const Member *one = members; one < members + count; one++)
    {
      if (one->number < 0 || g_hash_table_add (seen, GINT_TO_POINTER (one->number)))
        continue;
      for (const Member *other = members; other < one; other++)
        if (other->number == one->number && !replaces (one->process, other->process)
            && !replaces (other->process, one->process))
          return FALSE;
    }
  return g_hash_table_size (seen) > 1;
}

/* A known rank keeps its number, unless it only started the real ones, as a Slurm task may. */
static gboolean
fits_known_ranks (const Member *members, guint count)
{
  for (const Member *each = members; each < members + count; each++)
    if (each->process->info->rank >= 0 && each->variables != NULL
        && each->number != (each->starts_ranks ? -1 : each->process->info->rank))
      return FALSE;
  return TRUE;
}

static void
take_number (const Member *self)
{
  StkProcess *info = self->process->info;

  if (self->number >= 0 && info->rank < 0)
    {
      info->role = STK_ROLE_RANK;
      info->rank = self->number;
      info->local_rank = get_number (self, "LOCAL_RANK");
      info->world_size = get_number (self, "WORLD_SIZE");
    }
  else if (self->number < 0 && self->starts_ranks && (self->variables != NULL || info->rank < 0))
    {
      info->role = STK_ROLE_LAUNCHER;
      info->rank = info->local_rank = info->world_size = -1;
    }
}

void
stk_ranks_reveal (GPtrArray *processes, const GPtrArray *variables)
{
  g_autofree Member *members = NULL;

  g_return_if_fail (processes != NULL && variables != NULL && processes->len == variables->len);

  members = g_new (Member, processes->len);
  for (guint i = 0; i < processes->len; i++)
    members[i] = (Member){ processes->pdata[i], variables->pdata[i] };
  find_parents (members, processes->len);
  for (guint i = 0; i < G_N_ELEMENTS (rank_names); i++)
    {
      try_variable (members, processes->len, rank_names[i]);
      if (!tells_apart (members, processes->len) || !fits_known_ranks (members, processes->len))
        continue;
      for (guint j = 0; j < processes->len; j++)
        take_number (&members[j]);
      return;
    }
}
