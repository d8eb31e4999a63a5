#include "config.h"

#include "findings/stack-groups.h"

#include <glib/gi18n.h>

#include "base/text.h"
#include "findings/naming.h"
#include "findings/reading.h"
#include "profile/package.h"

#define MOST_CLAUSES 4

/* A group, with what it takes to put it in order. */
typedef struct
{
  StkStackGroup public;
  GArray *subjects; /* guint32, each once */
  guint32 node;
  StkReading reading;
  gboolean main;
  guint order;
} Group;

/* The processes that are in one function, whatever the rest of their stacks. */
typedef struct
{
  const char *function;
  GArray *subjects;
} Clause;

static void
free_group (gpointer data)
{
  Group *group = data;

  g_array_unref (group->public.members);
  g_array_unref (group->subjects);
  g_free (group->public.who);
  g_free (group->public.title);
  g_free (group);
}

static StkRole
get_role (const Group *group)
{
  return g_array_index (group->public.members, StkStackMember, 0).subject->facts->role;
}

static const char *
get_headline (const Group *group)
{
  return g_array_index (group->public.frames, StkDumpFrame, group->public.headline).name;
}

/* Hosts may install the same code in different places. */
static char *
make_key (const StkDumpThread *thread)
{
  GString *key = g_string_new (NULL);

  for (guint i = 0; i < thread->frames->len; i++)
    {
      const StkDumpFrame *frame = &g_array_index (thread->frames, StkDumpFrame, i);

      if (!frame->native)
        g_string_append_printf (key, "%s\n%s\n%u\n", frame->name, stk_file_shorten (frame->file),
                                frame->line);
    }
  return g_string_free (key, FALSE);
}

static void
add_threads (GPtrArray *groups, GHashTable *by_key, StkProfile *stacks, const StkSubject *subject,
             gboolean needs_host)
{
  for (guint i = 0; i < subject->dump->threads->len; i++)
    {
      const StkDumpThread *thread = &g_array_index (subject->dump->threads, StkDumpThread, i);
      StkStackMember member = { subject, thread, needs_host };
      g_autofree char *key = make_key (thread);
      Group *group = g_hash_table_lookup (by_key, key);

      if (group == NULL)
        {
          group = g_new0 (Group, 1);
          group->public.members = g_array_new (FALSE, FALSE, sizeof (StkStackMember));
          group->public.frames = thread->frames;
          group->subjects = g_array_new (FALSE, FALSE, sizeof (guint32));
          group->node = stk_dump_thread_add_to_profile (thread, stacks);
          group->order = groups->len;
          g_ptr_array_add (groups, group);
          g_hash_table_insert (by_key, g_steal_pointer (&key), group);
        }
      g_array_append_val (group->public.members, member);
      if (group->subjects->len == 0
          || g_array_index (group->subjects, guint32, group->subjects->len - 1) != subject->index)
        g_array_append_val (group->subjects, subject->index);
    }
}

static int
compare_subjects (gconstpointer a, gconstpointer b)
{
  return stk_subject_compare (*(const StkSubject *const *) a, *(const StkSubject *const *) b);
}

static void
merge_threads (StkStackGroups *self, StkProfile *stacks)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) subjects = g_ptr_array_new ();
  gboolean several_hosts = FALSE;

  g_ptr_array_extend (subjects, self->evidence->subjects, NULL, NULL);
  g_ptr_array_sort (subjects, compare_subjects);
  for (guint i = 1; i < subjects->len; i++)
    several_hosts |= g_strcmp0 (stk_evidence_subject (self->evidence, i)->facts->host,
                                stk_evidence_subject (self->evidence, 0)->facts->host)
                     != 0;
  for (guint i = 0; i < subjects->len; i++)
    {
      const StkSubject *subject = g_ptr_array_index (subjects, i);

      if (subject->dump != NULL)
        add_threads (self->groups, by_key, stacks, subject, several_hosts);
    }
}

static void
describe_group (Group *group, const StkEvidence *evidence, const StkProfile *stacks,
                const StkReading *readings)
{
  StkReading reading = readings[group->node];
  g_autofree char *name = NULL;

  group->reading = reading;
  group->main = !reading.in_thread && group->node != STK_ROOT;
  group->public.parked = group->node == STK_ROOT || reading.wait == STK_MEANING_IDLE
                         || (reading.in_thread && stk_reading_rests (reading));
  group->public.who = stk_name_subjects (evidence, group->subjects, STK_NAME_OPENING);
  if (group->node == STK_ROOT)
    {
      /* Translators: %s names processes, as in "Ranks 0-2". */
      group->public.title = g_strdup_printf (_ ("%s outside Python code"), group->public.who);
      return;
    }

  for (guint32 node = group->node, headline = stk_readings_find_headline (readings, stacks, node);
       node != headline; node = stk_profile_parent (stacks, node))
    group->public.headline++;
  name = stk_text_printable (get_headline (group));
  group->public.title =
      /* Translators: processes and a function, as in "Ranks 0-2 in all_reduce". */
      g_strdup_printf (C_ ("processes in a function", "%s in %s"), group->public.who, name);
}

/* A parent that waits for its children is not their odd peer. */
static gboolean
takes_part (const Group *group)
{
  StkRole role = get_role (group);

  if (group->public.parked || role == STK_ROLE_LAUNCHER || role == STK_ROLE_HELPER)
    return FALSE;
  return role == STK_ROLE_RANK
         || (group->reading.wait != STK_MEANING_JOIN && group->reading.wait != STK_MEANING_RESULT
             && group->reading.wait != STK_MEANING_SUBPROCESS);
}

/* Of two groups of one size, the one in a collective is the usual one. */
static guint
get_commonness (const Group *group)
{
  return 2 * group->subjects->len + stk_reading_meets_peers (group->reading);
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
  if (a->subjects->len != b->subjects->len)
    return a->subjects->len < b->subjects->len ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

static void
clear_clause (gpointer data)
{
  g_array_unref (((Clause *) data)->subjects);
}

static int
compare_clauses (gconstpointer a, gconstpointer b)
{
  return (int) ((const Clause *) b)->subjects->len - (int) ((const Clause *) a)->subjects->len;
}

/* Each process once, by the most telling kind of thread that there is. */
static GArray *
collect_clauses (const StkStackGroups *self)
{
  GArray *clauses = g_array_new (FALSE, FALSE, sizeof (Clause));
  g_autoptr (GHashTable) by_function = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree gboolean *named = g_new0 (gboolean, self->evidence->subjects->len);
  int tier = G_MAXINT;

  g_array_set_clear_func (clauses, clear_clause);
  for (guint i = 0; i < self->groups->len; i++)
    tier = MIN (tier, get_tier (g_ptr_array_index (self->groups, i)));

  for (guint i = 0; i < self->groups->len; i++)
    {
      const Group *group = g_ptr_array_index (self->groups, i);

      if (group->node == STK_ROOT || get_tier (group) != tier)
        continue;
      for (guint j = 0; j < group->subjects->len; j++)
        {
          guint32 subject = g_array_index (group->subjects, guint32, j);
          Clause clause = { get_headline (group),
                            g_hash_table_lookup (by_function, get_headline (group)) };

          if (named[subject])
            continue;
          named[subject] = TRUE;
          if (clause.subjects == NULL)
            {
              clause.subjects = g_array_new (FALSE, FALSE, sizeof (guint32));
              g_hash_table_insert (by_function, (gpointer) clause.function, clause.subjects);
              g_array_append_val (clauses, clause);
            }
          g_array_append_val (clause.subjects, subject);
        }
    }
  g_array_sort (clauses, compare_clauses);
  return clauses;
}

static char *
format_clause (const StkEvidence *evidence, const Clause *clause, StkNamePosition position)
{
  g_autofree char *who = stk_name_subjects (evidence, clause->subjects, position);
  g_autofree char *name = stk_text_printable (clause->function);

  /* Translators: processes and a function, as in "ranks 0-2 are in `all_reduce`". */
  return g_strdup_printf (ngettext ("%s is in `%s`", "%s are in `%s`", clause->subjects->len), who,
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

  list = format_clause (self->evidence, &g_array_index (clauses, Clause, 0), STK_NAME_OPENING);
  for (guint i = 1; i < clauses->len; i++)
    {
      const Clause *clause = &g_array_index (clauses, Clause, i);

      if (i < MOST_CLAUSES)
        {
          g_autofree char *before = g_steal_pointer (&list);
          g_autofree char *next = format_clause (self->evidence, clause, STK_NAME_WITHIN);

          list = g_strdup_printf (C_ ("joins two clauses", "%s; %s"), before, next);
        }
      else
        elsewhere += clause->subjects->len;
    }
  if (elsewhere == 0)
    return g_strdup_printf (C_ ("ends a list of clauses", "%s."), list);
  /* Translators: %s is a list of clauses such as "rank 3 is in `read`". */
  return g_strdup_printf (
      ngettext ("%s; %u more is elsewhere.", "%s; %u more are elsewhere.", elsewhere), list,
      elsewhere);
}

StkStackGroups *
stk_stack_groups_new (StkEvidence *evidence)
{
  StkStackGroups *self = g_atomic_rc_box_new0 (StkStackGroups);
  g_autoptr (StkProfile) stacks = stk_profile_new (STK_UNIT_SAMPLES);
  g_autofree StkReading *readings = NULL;

  self->evidence = stk_evidence_ref (evidence);
  self->groups = g_ptr_array_new_with_free_func (free_group);
  merge_threads (self, stacks);

  readings = stk_readings_new (stacks);
  for (guint i = 0; i < self->groups->len; i++)
    describe_group (g_ptr_array_index (self->groups, i), evidence, stacks, readings);
  mark_odd (self->groups);
  g_ptr_array_sort (self->groups, compare_groups);
  self->summary = summarise (self);
  return self;
}

static void
clear_stack_groups (gpointer data)
{
  StkStackGroups *self = data;

  g_ptr_array_unref (self->groups);
  stk_evidence_unref (self->evidence);
  g_free (self->summary);
}

StkStackGroups *
stk_stack_groups_ref (StkStackGroups *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
stk_stack_groups_unref (StkStackGroups *self)
{
  g_atomic_rc_box_release_full (self, clear_stack_groups);
}
