#include "config.h"

#include "analysis/summary/stack-groups.h"

#include "analysis/classify/rank-code.h"
#include "analysis/classify/stack-class.h"
#include "analysis/naming.h"
#include "analysis/summary/missing-hosts.h"
#include "base/text.h"

#include <glib/gi18n.h>

#define MOST_CLAUSES 4

/* A group, with what it takes to put it in order. */
typedef struct
{
  StkStackGroup public;
  GArray *processes; /* guint32, each once */
  guint32 node;
  StkStackClass stack_class;
  gboolean main;
  gboolean in_rank_code;
  guint order;
} Group;

/* The processes that are in one function, whatever the rest of their stacks. */
typedef struct
{
  const char *function;
  GArray *processes;
} Clause;

static void
free_group (gpointer data)
{
  Group *group = data;

  g_array_unref (group->public.members);
  g_array_unref (group->processes);
  g_free (group->public.who);
  g_free (group->public.title);
  g_free (group);
}

static StkRole
get_role (const Group *group)
{
  return g_array_index (group->public.members, StkStackMember, 0).process->info->role;
}

static const char *
get_title_frame (const Group *group)
{
  return g_array_index (group->public.frames, StkDumpFrame, group->public.title_frame).name;
}

static void
add_threads (GPtrArray *groups, GHashTable *by_key, StkProfile *stacks,
             const StkRecordedProcess *process, gboolean needs_host)
{
  for (guint i = 0; i < process->dump->threads->len; i++)
    {
      const StkDumpThread *thread = &g_array_index (process->dump->threads, StkDumpThread, i);
      StkStackMember member = { process, thread, needs_host };
      g_autofree char *key = stk_dump_frames_dup_key (thread->frames);
      Group *group = g_hash_table_lookup (by_key, key);

      if (group == NULL)
        {
          group = g_new0 (Group, 1);
          group->public.members = g_array_new (FALSE, FALSE, sizeof (StkStackMember));
          group->public.frames = thread->frames;
          group->processes = g_array_new (FALSE, FALSE, sizeof (guint32));
          group->node = stk_dump_thread_add_to_profile (thread, stacks);
          group->order = groups->len;
          g_ptr_array_add (groups, group);
          g_hash_table_insert (by_key, g_steal_pointer (&key), group);
        }
      g_array_append_val (group->public.members, member);
      if (group->processes->len == 0
          || g_array_index (group->processes, guint32, group->processes->len - 1) != process->index)
        g_array_append_val (group->processes, process->index);
    }
}

static int
compare_processes (gconstpointer a, gconstpointer b)
{
  return stk_recorded_process_compare (*(const StkRecordedProcess *const *) a,
                                       *(const StkRecordedProcess *const *) b);
}

static void
merge_threads (StkStackGroups *self, StkProfile *stacks)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();
  gboolean several_hosts = FALSE;

  g_ptr_array_extend (processes, self->capture->processes, NULL, NULL);
  g_ptr_array_sort (processes, compare_processes);
  for (guint i = 1; i < processes->len; i++)
    several_hosts |= g_strcmp0 (stk_capture_process (self->capture, i)->info->host,
                                stk_capture_process (self->capture, 0)->info->host)
                     != 0;
  for (guint i = 0; i < processes->len; i++)
    {
      const StkRecordedProcess *process = g_ptr_array_index (processes, i);

      if (process->dump != NULL)
        add_threads (self->groups, by_key, stacks, process, several_hosts);
    }
}

static void
describe_group (Group *group, const StkCapture *capture, const StkProfile *stacks,
                const StkStackClass *classes)
{
  StkStackClass stack_class = classes[group->node];
  g_autofree char *name = NULL;

  group->stack_class = stack_class;
  group->main = !stack_class.in_thread && group->node != STK_ROOT;
  group->public.parked = group->node == STK_ROOT || stack_class.wait == STK_MEANING_IDLE
                         || (stack_class.in_thread && stk_stack_class_rests (stack_class));
  group->public.who = stk_name_processes (capture, group->processes, STK_NAME_OPENING);
  if (group->node == STK_ROOT)
    {
      /* Translators: %s names processes, as in "Ranks 0-2". */
      group->public.title = g_strdup_printf (_ ("%s outside Python code"), group->public.who);
      return;
    }

  for (guint32 node = group->node,
               title_frame = stk_stack_classes_find_title_frame (classes, stacks, node);
       node != title_frame; node = stk_profile_parent (stacks, node))
    group->public.title_frame++;
  name = stk_text_printable (get_title_frame (group));
  group->public.title =
      /* Translators: processes and a function, as in "Ranks 0-2 in all_reduce". */
      g_strdup_printf (C_ ("processes in a function", "%s in %s"), group->public.who, name);
}

static void
mark_rank_code (GPtrArray *groups, const StkProfile *stacks, const StkStackClass *classes)
{
  g_autoptr (GHashTable) functions = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < groups->len; i++)
    stk_rank_code_add (functions, classes, stacks, ((Group *) groups->pdata[i])->node);
  for (guint i = 0; i < groups->len; i++)
    {
      Group *group = g_ptr_array_index (groups, i);

      group->in_rank_code = stk_rank_code_contains (functions, classes, stacks, group->node);
    }
}

/* Whether the group is compared with others to find the odd ones. A parent that waits for its
 * children is expected to be elsewhere than they are, so it is left out. */
static gboolean
takes_part (const Group *group)
{
  StkRole role = get_role (group);

  if (group->public.parked || role == STK_ROLE_LAUNCHER || role == STK_ROLE_HELPER)
    return FALSE;
  return role == STK_ROLE_RANK || group->in_rank_code
         || (group->stack_class.wait != STK_MEANING_JOIN
             && group->stack_class.wait != STK_MEANING_RESULT
             && group->stack_class.wait != STK_MEANING_SUBPROCESS);
}

/* Larger groups are more common. Of two of equal size, the one in a collective counts as more
 * common, since it waits for the other. */
static guint
get_commonness (const Group *group)
{
  return 2 * group->processes->len + stk_stack_class_meets_peers (group->stack_class);
}

static void
mark_odd (GPtrArray *groups)
{
  guint most[STK_ROLE_HELPER + 1][2] = { 0 };

  for (guint i = 0; i < groups->len; i++)
    {
      const Group *group = g_ptr_array_index (groups, i);
      guint *among_peers = &most[get_role (group)][group->main];

      if (takes_part (group))
        *among_peers = MAX (*among_peers, get_commonness (group));
    }
  for (guint i = 0; i < groups->len; i++)
    {
      Group *group = g_ptr_array_index (groups, i);

      group->public.odd = takes_part (group)
                          && get_commonness (group) < most[get_role (group)][group->main];
    }
}

/* Lower is more telling. */
static int
get_tier (const Group *group)
{
  if (!takes_part (group))
    return 4 + 2 * group->public.parked + !group->main;
  return 2 * (get_role (group) != STK_ROLE_RANK) + !group->main;
}

static int
compare_groups (gconstpointer left, gconstpointer right)
{
  const Group *a = *(const Group *const *) left;
  const Group *b = *(const Group *const *) right;

  if (a->public.odd != b->public.odd)
    return b->public.odd - a->public.odd;
  if (get_tier (a) != get_tier (b))
    return get_tier (a) - get_tier (b);
  if (a->processes->len != b->processes->len)
    return a->processes->len < b->processes->len ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

static void
clear_clause (gpointer data)
{
  g_array_unref (((Clause *) data)->processes);
}

static int
compare_clauses (gconstpointer a, gconstpointer b)
{
  return (int) ((const Clause *) b)->processes->len - (int) ((const Clause *) a)->processes->len;
}

/* The summary names each process once, and only from the groups of the best tier that exists. */
static GArray *
collect_clauses (const StkStackGroups *self)
{
  GArray *clauses = g_array_new (FALSE, FALSE, sizeof (Clause));
  g_autoptr (GHashTable) by_function = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree gboolean *named = g_new0 (gboolean, self->capture->processes->len);
  int tier = G_MAXINT;

  g_array_set_clear_func (clauses, clear_clause);
  for (guint i = 0; i < self->groups->len; i++)
    tier = MIN (tier, get_tier (g_ptr_array_index (self->groups, i)));

  for (guint i = 0; i < self->groups->len; i++)
    {
      const Group *group = g_ptr_array_index (self->groups, i);

      if (group->node == STK_ROOT || get_tier (group) != tier)
        continue;
      for (guint j = 0; j < group->processes->len; j++)
        {
          guint32 process = g_array_index (group->processes, guint32, j);
          Clause clause = { get_title_frame (group),
                            g_hash_table_lookup (by_function, get_title_frame (group)) };

          if (named[process])
            continue;
          named[process] = TRUE;
          if (clause.processes == NULL)
            {
              clause.processes = g_array_new (FALSE, FALSE, sizeof (guint32));
              g_hash_table_insert (by_function, (gpointer) clause.function, clause.processes);
              g_array_append_val (clauses, clause);
            }
          g_array_append_val (clause.processes, process);
        }
    }
  g_array_sort (clauses, compare_clauses);
  return clauses;
}

static char *
format_clause (const StkCapture *capture, const Clause *clause, StkNamePosition position)
{
  g_autofree char *who = stk_name_processes (capture, clause->processes, position);
  g_autofree char *name = stk_text_printable (clause->function);

  /* Translators: processes and a function, as in "ranks 0-2 are in `all_reduce`". */
  return g_strdup_printf (ngettext ("%s is in `%s`", "%s are in `%s`", clause->processes->len), who,
                          name);
}

static char *
summarise (const StkStackGroups *self)
{
  g_autoptr (GArray) clauses = collect_clauses (self);
  g_autofree char *list = NULL;
  guint elsewhere = 0;

  if (clauses->len == 0)
    return self->groups->len > 0 ? g_strdup (_ ("No thread is in Python code.")) : NULL;

  list = format_clause (self->capture, &g_array_index (clauses, Clause, 0), STK_NAME_OPENING);
  for (guint i = 1; i < clauses->len; i++)
    {
      const Clause *clause = &g_array_index (clauses, Clause, i);

      if (i < MOST_CLAUSES)
        {
          g_autofree char *before = g_steal_pointer (&list);
          g_autofree char *next = format_clause (self->capture, clause, STK_NAME_WITHIN);

          list = g_strdup_printf (C_ ("joins two clauses", "%s; %s"), before, next);
        }
      else
        elsewhere += clause->processes->len;
    }
  if (elsewhere == 0)
    return g_strdup_printf (C_ ("ends a list of clauses", "%s."), list);
  /* Translators: %s is a list of clauses such as "rank 3 is in `read`". */
  return g_strdup_printf (
      ngettext ("%s; %u more is elsewhere.", "%s; %u more are elsewhere.", elsewhere), list,
      elsewhere);
}

static void
name_missing_hosts (StkStackGroups *self)
{
  g_autofree char *missing = stk_missing_hosts_describe (self->capture);
  g_autofree char *before = NULL;

  if (missing == NULL || self->summary == NULL)
    return;
  before = self->summary;
  self->summary = g_strjoin (" ", before, missing, NULL);
}

StkStackGroups *
stk_stack_groups_new (StkCapture *capture)
{
  StkStackGroups *self = g_atomic_rc_box_new0 (StkStackGroups);
  g_autoptr (StkProfile) stacks = stk_profile_new (STK_UNIT_SAMPLES);
  g_autofree StkStackClass *classes = NULL;

  self->capture = stk_capture_ref (capture);
  self->groups = g_ptr_array_new_with_free_func (free_group);
  merge_threads (self, stacks);

  classes = stk_stack_classes_new (stacks);
  for (guint i = 0; i < self->groups->len; i++)
    describe_group (g_ptr_array_index (self->groups, i), capture, stacks, classes);
  mark_rank_code (self->groups, stacks, classes);
  mark_odd (self->groups);
  g_ptr_array_sort (self->groups, compare_groups);
  self->summary = summarise (self);
  self->tasks = stk_task_groups_new (capture);
  name_missing_hosts (self);
  return self;
}

static void
clear_stack_groups (gpointer data)
{
  StkStackGroups *self = data;

  g_ptr_array_unref (self->groups);
  g_ptr_array_unref (self->tasks);
  stk_capture_unref (self->capture);
  g_free (self->summary);
}

StkStackGroups *
stk_stack_groups_ref (StkStackGroups *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

void
stk_stack_groups_unref (StkStackGroups *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_stack_groups);
}
