#include "process/titled-ranks.h"

#include <string.h>

/* Keeps the product of all sizes within an int. */
#define MAX_RANK (1 << 20)

/* The kinds of parallelism that multiply, outermost first. Others, such as EP, only divide the same
 * ranks in another way. */
static const char *const axes[] = { "DP", "PP", "PCP", "TP" };

enum
{
  DATA_AXIS,
  N_AXES = G_N_ELEMENTS (axes),
};

/* The part of a title after "::". The part before it can be configured, so it is ignored. */
static const struct
{
  const char *name;
  const char *kind;
  gboolean is_engine; /* it runs the model itself only if it has no workers */
} roles[] = {
  { "::Worker_", "vllm", FALSE },
  { "::EngineCore_", "vllm", TRUE },
  { "::scheduler_", "sglang", FALSE },
};

typedef struct
{
  StkKin *kin;
  const char *kind;
  gboolean is_engine;
  int place[N_AXES];
} Member;

static const char *
get_title (const StkKin *kin)
{
  return kin->process->command[0] != NULL ? kin->process->command[0] : "";
}

static gboolean
read_place (const char *text, int place[N_AXES])
{
  g_auto (GStrv) words = g_strsplit (text, "_", -1);
  gboolean found = FALSE;
  guint64 number;

  /* "MOE_DP1" is not DP. */
  for (guint i = 0; words[i] != NULL; i++)
    for (guint axis = 0; axis < N_AXES; axis++)
      if ((i == 0 || strpbrk (words[i - 1], G_CSET_DIGITS) != NULL)
          && g_str_has_prefix (words[i], axes[axis])
          && g_ascii_string_to_unsigned (g_strchomp (words[i]) + strlen (axes[axis]), 10, 0,
                                         MAX_RANK, &number, NULL))
        {
          place[axis] = (int) number;
          found = TRUE;
        }
  return found;
}

static gboolean
read_member (StkKin *kin, Member *member)
{
  const char *title = get_title (kin);
  const char *role = strstr (title, "::");

  /* A fork keeps the title. */
  if (role == NULL || (kin->ancestor != NULL && g_str_equal (title, get_title (kin->ancestor))))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (roles); i++)
    if (g_str_has_prefix (role, roles[i].name))
      {
        *member = (Member){ kin, roles[i].kind, roles[i].is_engine };
        return read_place (role + strlen (roles[i].name), member->place);
      }
  return FALSE;
}

/* The program that started the titled processes; the topmost of them if that program has ended. */
static StkKin *
find_server (StkKin *kin)
{
  while (kin->ancestor != NULL && strstr (get_title (kin), "::") != NULL)
    kin = kin->ancestor;
  return kin;
}

static void
drop_engines (GArray *members)
{
  gboolean has_workers = FALSE;

  for (guint i = 0; i < members->len; i++)
    has_workers |= !g_array_index (members, Member, i).is_engine;
  /* Engines are ranks only if there are several and no workers. A single one has DP0 in its title
   * too. */
  if (!has_workers && members->len > 1)
    return;
  for (guint i = members->len; i-- > 0;)
    if (g_array_index (members, Member, i).is_engine)
      g_array_remove_index (members, i);
}

/* Counts along the axes from `first` on. -1 if that goes too far. */
static int
find_rank (GArray *members, const Member *member, guint first)
{
  gint64 rank = 0;

  for (guint axis = first; axis < N_AXES && rank <= MAX_RANK; axis++)
    {
      int last = 0;

      for (guint i = 0; i < members->len; i++)
        last = MAX (last, g_array_index (members, Member, i).place[axis]);
      rank = rank * (last + 1) + member->place[axis];
    }
  return rank <= MAX_RANK ? (int) rank : -1;
}

/* With DP attention, SGLang's TP counts on across the DP groups. */
static gboolean
needs_data_axis (GArray *members)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < members->len; i++)
    {
      const Member *member = &g_array_index (members, Member, i);

      if (!g_str_equal (member->kind, "sglang")
          || !g_hash_table_add (seen, GINT_TO_POINTER (find_rank (members, member, DATA_AXIS + 1))))
        return TRUE;
    }
  return FALSE;
}

static void
number_members (StkKin *server, GArray *members)
{
  guint first = needs_data_axis (members) ? DATA_AXIS : DATA_AXIS + 1;

  for (guint i = 0; i < members->len; i++)
    {
      const Member *member = &g_array_index (members, Member, i);
      StkRank rank = { member->kind, find_rank (members, member, first), -1, -1,
                       server != member->kin ? server->process->name : NULL };

      if (rank.rank < 0)
        continue;
      stk_rank_set (&member->kin->rank, &rank);
      member->kin->server = server;
    }
}

/* A rank of a training job that runs a server for its own use. */
static gboolean
is_trainer (const StkKin *server)
{
  return g_strcmp0 (server->rank.kind, "torchrun") == 0 && server->rank.local_rank >= 0;
}

static gboolean
has_no_ranks (gpointer server, gpointer members, gpointer unused)
{
  drop_engines (members);
  return ((GArray *) members)->len == 0 || is_trainer (server);
}

void
stk_titled_ranks_apply (GPtrArray *all)
{
  g_autoptr (GHashTable)
      servers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  gpointer server, members;
  GHashTableIter iter;

  g_return_if_fail (all != NULL);

  for (guint i = 0; i < all->len; i++)
    {
      Member member;

      if (!read_member (all->pdata[i], &member))
        continue;
      server = find_server (member.kin);
      if ((members = g_hash_table_lookup (servers, server)) == NULL)
        g_hash_table_insert (servers, server, members = g_array_new (FALSE, FALSE, sizeof member));
      g_array_append_val (members, member);
    }
  g_hash_table_foreach_remove (servers, has_no_ranks, NULL);

  /* What srun or a pod gave the server is the number of its node. */
  for (guint i = 0; i < all->len; i++)
    for (const StkKin *kin = all->pdata[i]; kin != NULL; kin = kin->ancestor)
      if (g_hash_table_contains (servers, kin))
        stk_rank_clear (&((StkKin *) all->pdata[i])->rank);

  g_hash_table_iter_init (&iter, servers);
  while (g_hash_table_iter_next (&iter, &server, &members))
    number_members (server, members);
}
