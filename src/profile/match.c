#include "profile/match.h"

#include <string.h>

static char *
dup_key (const StkFunction *function)
{
  const char *slash = strrchr (function->file, '/');

  return g_strconcat (function->name, "\n", slash != NULL ? slash + 1 : function->file, NULL);
}

/* Key -> GArray of function ids. */
static GHashTable *
group_by_key (const StkProfile *profile)
{
  GHashTable *groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                              (GDestroyNotify) g_array_unref);

  for (guint32 i = 0; i < profile->functions->len; i++)
    {
      g_autofree char *key = dup_key (stk_profile_function (profile, i));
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

guint32 *
stk_match_functions (const StkProfile *before, const StkProfile *after)
{
  g_autoptr (GHashTable) before_groups = group_by_key (before);
  g_autoptr (GHashTable) after_groups = group_by_key (after);
  guint32 *ids = g_new (guint32, before->functions->len);

  for (guint32 i = 0; i < before->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (before, i);
      g_autofree char *key = dup_key (function);
      const GArray *candidates = g_hash_table_lookup (after_groups, key);
      guint32 best = candidates != NULL ? most_like (function, after, candidates) : STK_NONE;
      gboolean mutual = best != STK_NONE
                        && most_like (stk_profile_function (after, best), before,
                                      g_hash_table_lookup (before_groups, key))
                               == i;

      ids[i] = mutual ? best : after->functions->len + i;
    }
  return ids;
}
