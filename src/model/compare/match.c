#include "model/compare/match.h"

#include "model/qualnames.h"

#include <string.h>

static char *
join_key (const char *name, const StkFunction *function)
{
  const char *slash = strrchr (function->file, '/');

  return g_strconcat (name, "\n", slash != NULL ? slash + 1 : function->file, NULL);
}

/* From the label and not from `name`, because a converter may have split a region's name such as
 * "solver.step" into a class and a function. */
static char *
dup_bare_key (const StkFunction *function)
{
  return join_key (
      stk_qualname_find_name (stk_function_get_label (function), function->file, function->native),
      function);
}

/* The bare keys of those functions of one name and file that both sides tell apart by their
 * class. */
static GHashTable *
find_distinct (const StkProfile *before, const StkProfile *after)
{
  g_autoptr (GHashTable) qualified = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTable *distinct = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < before->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (before, i);

      if (strchr (stk_function_get_label (function), '.') != NULL)
        g_hash_table_add (qualified, join_key (stk_function_get_label (function), function));
    }
  for (guint32 i = 0; i < after->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (after, i);
      g_autofree char *key = join_key (stk_function_get_label (function), function);

      if (g_hash_table_contains (qualified, key))
        g_hash_table_add (distinct, dup_bare_key (function));
    }
  return distinct;
}

static char *
dup_key (const StkFunction *function, GHashTable *distinct)
{
  g_autofree char *bare = dup_bare_key (function);

  return g_hash_table_contains (distinct, bare)
             ? join_key (stk_function_get_label (function), function)
             : g_steal_pointer (&bare);
}

/* Key -> GArray of function ids. */
static GHashTable *
group_by_key (const StkProfile *profile, GHashTable *distinct)
{
  GHashTable *groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                              (GDestroyNotify) g_array_unref);

  for (guint32 i = 0; i < profile->functions->len; i++)
    {
      g_autofree char *key = dup_key (stk_profile_function (profile, i), distinct);
      GArray *group = g_hash_table_lookup (groups, key);

      if (group == NULL)
        {
          group = g_array_new (FALSE, FALSE, sizeof (guint32));
          g_hash_table_insert (groups, g_steal_pointer (&key), group);
        }
      g_array_append_val (group, i);
    }
  return groups;
}

/* The length of the common end of two paths; highest for the very same function. */
static gsize
likeness (const StkFunction *a, const StkFunction *b)
{
  gsize i = strlen (a->file), j = strlen (b->file), common = 0;

  while (i > 0 && j > 0 && a->file[i - 1] == b->file[j - 1])
    {
      i--;
      j--;
      common++;
    }
  return 4 * common + 2 * (i == 0 && j == 0) + (a->native == b->native);
}

static guint32
most_like (const StkFunction *function, const StkProfile *profile, const GArray *group)
{
  guint32 best = g_array_index (group, guint32, 0);

  for (guint i = 1; i < group->len; i++)
    {
      guint32 other = g_array_index (group, guint32, i);

      if (likeness (function, stk_profile_function (profile, other))
          > likeness (function, stk_profile_function (profile, best)))
        best = other;
    }
  return best;
}

/* For each function, the first one that has its key and is in the very same file: its head. */
static guint32 *
find_heads (const StkProfile *profile, GHashTable *groups)
{
  guint32 *heads = g_new0 (guint32, profile->functions->len);
  GHashTableIter iter;
  const GArray *group;

  g_hash_table_iter_init (&iter, groups);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &group))
    for (guint i = 0; i < group->len; i++)
      {
        guint32 function = g_array_index (group, guint32, i);

        heads[function] = most_like (stk_profile_function (profile, function), profile, group);
      }
  return heads;
}

StkMatch *
stk_match_new (const StkProfile *before, const StkProfile *after)
{
  g_autoptr (GHashTable) distinct = NULL;
  g_autoptr (GHashTable) before_groups = NULL;
  g_autoptr (GHashTable) after_groups = NULL;
  StkMatch *self;

  g_return_val_if_fail (before != NULL && after != NULL, NULL);

  distinct = find_distinct (before, after);
  before_groups = group_by_key (before, distinct);
  after_groups = group_by_key (after, distinct);
  self = g_new (StkMatch, 1);
  self->before_heads = find_heads (before, before_groups);
  self->after_heads = find_heads (after, after_groups);
  self->counterparts = g_new (guint32, before->functions->len);

  for (guint32 i = 0; i < before->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (before, i);
      g_autofree char *key = dup_key (function, distinct);
      const GArray *candidates = g_hash_table_lookup (after_groups, key);
      guint32 best = candidates != NULL ? most_like (function, after, candidates) : STK_NONE;
      gboolean mutual = best != STK_NONE
                        && most_like (stk_profile_function (after, best), before,
                                      g_hash_table_lookup (before_groups, key))
                               == self->before_heads[i];

      self->counterparts[i] = mutual ? best : after->functions->len + self->before_heads[i];
    }
  return self;
}

void
stk_match_free (StkMatch *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->before_heads);
  g_free (self->after_heads);
  g_free (self->counterparts);
  g_free (self);
}
