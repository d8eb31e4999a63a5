/* Joins families into jobs. */
#include "process/job.h"

#include "base/order.h"
#include "process/command.h"
#include "process/family.h"

#include <string.h>

typedef struct
{
  const char *kind;  /* NULL leaves it to the first head's family */
  GPtrArray *heads;  /* StkKin */
  GHashTable *ranks; /* the numbers that are taken */
} Group;

static void
group_free (gpointer data)
{
  Group *self = data;

  g_ptr_array_unref (self->heads);
  g_hash_table_unref (self->ranks);
  g_free (self);
}

static Group *
add_group (GPtrArray *groups, const char *kind)
{
  Group *self = g_new0 (Group, 1);

  self->kind = kind;
  self->heads = g_ptr_array_new ();
  self->ranks = g_hash_table_new (NULL, NULL);
  g_ptr_array_add (groups, self);
  return self;
}

static gboolean
has_room_for (const Group *self, StkKin *const *heads, guint n_heads)
{
  for (guint i = 0; i < n_heads; i++)
    if (heads[i]->process->rank >= 0
        && g_hash_table_contains (self->ranks, GINT_TO_POINTER (heads[i]->process->rank)))
      return FALSE;
  return TRUE;
}

/* Groups, and for each key those that were made for it. */
typedef struct
{
  GPtrArray *groups;
  GHashTable *by_key;
} Sorter;

static void
sorter_init (Sorter *self)
{
  self->groups = g_ptr_array_new_with_free_func (group_free);
  self->by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                        (GDestroyNotify) g_ptr_array_unref);
}

static void
sorter_clear (Sorter *self)
{
  g_ptr_array_unref (self->groups);
  g_hash_table_unref (self->by_key);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sorter, sorter_clear)

/* Adds the heads to the first group of that key which lacks their ranks: a rank that occurs twice
 * shows that there are two jobs. Takes `key` over. */
static void
sorter_add (Sorter *self, char *key, const char *kind, StkKin *const *heads, guint n_heads)
{
  GPtrArray *candidates = g_hash_table_lookup (self->by_key, key);
  Group *group = NULL;

  if (candidates == NULL)
    g_hash_table_insert (self->by_key, g_strdup (key), candidates = g_ptr_array_new ());
  g_free (key);

  for (guint i = 0; group == NULL && i < candidates->len; i++)
    if (has_room_for (candidates->pdata[i], heads, n_heads))
      group = candidates->pdata[i];
  if (group == NULL)
    g_ptr_array_add (candidates, group = add_group (self->groups, kind));

  for (guint i = 0; i < n_heads; i++)
    {
      g_ptr_array_add (group->heads, heads[i]);
      g_hash_table_add (group->ranks, GINT_TO_POINTER (heads[i]->process->rank));
    }
}

static const char *
or_empty (const char *text)
{
  return text != NULL ? text : "";
}

static char *
dup_siblings_key (const StkKin *head)
{
  return g_strdup_printf ("%s %d %d %s\n%s", head->rank.kind, head->rank.world_size,
                          head->server != NULL ? head->server->process->pid : head->process->ppid,
                          or_empty (head->process->host), or_empty (head->rank.job));
}

/* Where no variable names the job, ranks belong together if they run the same program. */
static char *
dup_peers_key (const StkKin *head)
{
  return g_strdup_printf ("%s %d %s", head->rank.kind, head->rank.world_size,
                          head->rank.job != NULL ? head->rank.job : head->process->name);
}

/* Ranks with one parent are grouped first, so that the ranks of two similar jobs are not mixed. */
static void
sort_ranks (Sorter *jobs, GPtrArray *all)
{
  g_auto (Sorter) siblings;

  sorter_init (&siblings);
  for (guint i = 0; i < all->len; i++)
    {
      StkKin *kin = all->pdata[i];

      if (kin->process->role == STK_ROLE_RANK)
        sorter_add (&siblings, dup_siblings_key (kin), kin->rank.kind, &kin, 1);
    }
  for (guint i = 0; i < siblings.groups->len; i++)
    {
      Group *group = siblings.groups->pdata[i];

      sorter_add (jobs, dup_peers_key (group->heads->pdata[0]), group->kind,
                  (StkKin **) group->heads->pdata, group->heads->len);
    }
}

static StkKin *
find_launcher (const StkKin *kin)
{
  StkKin *launcher = stk_kin_follows_ancestor (kin) ? kin->ancestor : NULL;

  if (launcher == NULL || launcher->process->role == STK_ROLE_RANK)
    return NULL;
  return kin->process->role == STK_ROLE_RANK || stk_kin_is_rank_launcher (launcher) ? launcher
                                                                                    : NULL;
}

/* A server does work of its own, so it joins its ranks with its family, and keeps its role. */
static void
adopt_server (Group *group, StkKin *server, GHashTable *adopted)
{
  while (server->parent != NULL)
    server = server->parent;
  if (server->process->role != STK_ROLE_RANK && g_hash_table_add (adopted, server))
    g_ptr_array_add (group->heads, server);
}

/* Takes each launcher out of its family and into the job of its ranks. */
static void
adopt_launchers (Group *group, GHashTable *adopted)
{
  for (guint i = 0; i < group->heads->len; i++)
    {
      StkKin *head = group->heads->pdata[i];
      StkKin *launcher = head->server == NULL ? find_launcher (head) : NULL;

      if (head->server != NULL)
        adopt_server (group, head->server, adopted);
      if (launcher == NULL || !g_hash_table_add (adopted, launcher))
        continue;
      if (launcher->parent != NULL)
        g_ptr_array_remove (g_steal_pointer (&launcher->parent)->children, launcher);
      launcher->process->role = STK_ROLE_LAUNCHER;
      g_ptr_array_add (group->heads, launcher);
    }
}

static void
sort_unranked (Sorter *jobs, StkKin *head)
{
  StkProcess *process = head->process;
  const char *host = or_empty (process->host);
  const char *ray_job = stk_process_getenv (process, "RAY_JOB_ID");

  if (ray_job != NULL || g_str_has_prefix (process->name, "ray::"))
    {
      if (process->role == STK_ROLE_MAIN)
        process->role = STK_ROLE_WORKER;
      sorter_add (jobs,
                  ray_job != NULL ? g_strconcat ("ray ", ray_job, NULL)
                                  : g_strdup_printf ("raylet %d %s", process->ppid, host),
                  "ray", &head, 1);
    }
  else if ((process->flags & STK_PROCESS_FORKED) != 0)
    /* Workers that have lost their parent. */
    sorter_add (jobs,
                g_strdup_printf ("forks %d %s\n%s\n%s", process->pgrp, host, process->name,
                                 or_empty (process->cwd)),
                NULL, &head, 1);
  else
    g_ptr_array_add (add_group (jobs->groups, NULL)->heads, head);
}

static int
compare_roles (gconstpointer a, gconstpointer b)
{
  static const int places[] = {
    [STK_ROLE_MAIN] = 1, [STK_ROLE_WORKER] = 2, [STK_ROLE_HELPER] = 3, [STK_ROLE_LAUNCHER] = 4
  };
  const StkProcess *one = (*(StkKin *const *) a)->process;
  const StkProcess *other = (*(StkKin *const *) b)->process;

  if (one->role != other->role)
    return places[one->role] - places[other->role];
  return stk_compare_numbers (one->rank, other->rank);
}

static void
append_families (StkJob *job, GPtrArray *heads, guint depth)
{
  g_ptr_array_sort (heads, compare_roles);
  for (guint i = 0; i < heads->len; i++)
    {
      StkKin *head = heads->pdata[i];

      head->process->depth = depth;
      g_ptr_array_add (job->processes, stk_process_ref (head->process));
      append_families (job, head->children, depth + 1);
    }
}

static const char *
find_family_kind (const StkKin *head, guint n_processes)
{
  static const char *const servers[] = { "gunicorn", "uwsgi", "celery" };

  for (guint i = 0; i < G_N_ELEMENTS (servers); i++)
    if (g_str_has_prefix (head->process->name, servers[i])
        && !g_str_has_suffix (head->process->name, ".py"))
      return servers[i];
  if (stk_kin_is_rank_launcher (head))
    return "torchrun";
  for (guint i = 0; i < head->children->len; i++)
    {
      const StkProcess *child = ((StkKin *) head->children->pdata[i])->process;

      if ((child->flags & STK_PROCESS_FORKED) != 0
          || stk_command_is_spawned ((const char *const *) child->command))
        return "multiprocessing";
    }
  return n_processes > 1 ? "group" : "process";
}

static const char *
find_name (const StkJob *job, const StkKin *head)
{
  if (g_str_equal (job->kind, "ray"))
    return "Ray";
  if (head->server != NULL)
    return head->server->process->name;
  /* Its children are the ranks, though their variables could not be read. */
  if (stk_kin_is_rank_launcher (head) && head->children->len > 0)
    head = head->children->pdata[0];
  return head->process->name;
}

/* A job's id comes from its oldest process, which is the likeliest to be in the next listing
 * too. */
static char *
dup_id (const StkJob *job)
{
  const StkProcess *oldest = job->processes->pdata[0];

  for (guint i = 1; i < job->processes->len; i++)
    {
      const StkProcess *process = job->processes->pdata[i];

      if (g_strcmp0 (process->host, oldest->host) == 0 && process->start_time < oldest->start_time)
        oldest = process;
    }
  return g_strdup_printf ("%s/%d/%" G_GINT64_FORMAT, or_empty (oldest->host), oldest->pid,
                          oldest->start_time);
}

static StkJob *
make_job (Group *group)
{
  StkJob *job = g_rc_box_new0 (StkJob);
  const StkKin *head;

  job->processes = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
  append_families (job, group->heads, 0);
  for (guint i = 0; i < job->processes->len; i++)
    ((StkProcess *) job->processes->pdata[i])->job_size = job->processes->len;
  head = group->heads->pdata[0];
  job->kind = group->kind != NULL ? group->kind : find_family_kind (head, job->processes->len);
  job->name = g_strdup (find_name (job, head));
  job->id = dup_id (job);
  return job;
}

static int
compare_jobs (gconstpointer a, gconstpointer b)
{
  const StkJob *one = *(StkJob *const *) a;
  const StkJob *other = *(StkJob *const *) b;
  int by_size = (other->processes->len > 1) - (one->processes->len > 1);

  return by_size != 0 ? by_size : strcmp (one->name, other->name);
}

GPtrArray *
stk_jobs_group (GPtrArray *processes)
{
  g_autoptr (GPtrArray) all = stk_families_find (processes);
  g_autoptr (GHashTable) adopted = g_hash_table_new (NULL, NULL);
  GPtrArray *jobs = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_job_unref);
  g_auto (Sorter) sorter;

  sorter_init (&sorter);
  sort_ranks (&sorter, all);
  for (guint i = 0; i < sorter.groups->len; i++)
    adopt_launchers (sorter.groups->pdata[i], adopted);
  for (guint i = 0; i < all->len; i++)
    {
      StkKin *kin = all->pdata[i];

      if (kin->parent == NULL && kin->process->role != STK_ROLE_RANK
          && !g_hash_table_contains (adopted, kin))
        sort_unranked (&sorter, kin);
    }

  for (guint i = 0; i < sorter.groups->len; i++)
    g_ptr_array_add (jobs, make_job (sorter.groups->pdata[i]));
  g_ptr_array_sort (jobs, compare_jobs);
  return jobs;
}
