#include "model/profile/tree.h"

#include "base/text.h"

guint8 *
stk_profile_search (const StkProfile *profile, const char *text)
{
  g_return_val_if_fail (profile != NULL, NULL);

  g_autofree char *needle = g_utf8_casefold (text, -1);
  guint8 *matches = g_new0 (guint8, profile->functions->len + 1);

  for (guint32 i = 0; *needle != '\0' && i < profile->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (profile, i);

      matches[i] = stk_text_holds (stk_function_get_label (function), needle)
                   || stk_text_holds (function->file, needle);
    }
  return matches;
}

double
stk_tree_matched_weight (const StkTree *self, guint32 node, const guint8 *matches)
{
  g_return_val_if_fail (self != NULL, 0);

  g_autofree guint8 *covered = g_new0 (guint8, self->n_nodes);
  guint32 first = node, last = node;
  double weight = 0;

  /* The descendants of a node are adjacent in every row. */
  while (first <= last)
    {
      for (guint32 i = MAX (first, 1); i <= last; i++)
        {
          const StkTreeNode *each = &self->nodes[i];

          covered[i] = covered[each->parent] || matches[each->frame.function];
          if (covered[i] && !covered[each->parent])
            weight += each->total;
        }
      first = self->nodes[first].first_child;
      last = self->nodes[last].first_child + self->nodes[last].n_children - 1;
    }
  return weight;
}
