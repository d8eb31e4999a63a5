#include "ui/explorer/common/categories.h"

#include "analysis/classify/stack-class.h"

/* A frame's category depends on its callers, which an inverted tree does not keep together. */
GBytes *
stk_categories_of_nodes (const StkTree *tree, gboolean inverted)
{
  const StkProfile *profile = tree->profile;
  g_autofree StkMeaning *meanings = g_new (StkMeaning, profile->functions->len);
  g_autofree StkStackClass *classes = g_new (StkStackClass, tree->n_nodes);
  guint8 *categories = g_new0 (guint8, tree->n_nodes);

  for (guint32 i = 0; i < profile->functions->len; i++)
    meanings[i] = stk_function_meaning (stk_profile_function (profile, i));
  classes[STK_ROOT] = STK_STACK_CLASS_INIT;
  for (guint32 i = 1; i < tree->n_nodes; i++)
    {
      guint32 function = tree->nodes[i].frame.function;

      classes[i] = stk_stack_class_step (classes[inverted ? STK_ROOT : tree->nodes[i].parent], i,
                                         stk_profile_function (profile, function),
                                         meanings[function]);
      categories[i] = stk_stack_class_category (classes[i]);
    }
  return g_bytes_new_take (categories, tree->n_nodes);
}

GBytes *
stk_categories_of_functions (const StkTree *tree, GBytes *of_nodes)
{
  gsize n_functions = tree->profile->functions->len;
  g_autofree double *weights = g_new0 (double, n_functions *STK_N_CATEGORIES);
  guint8 *categories = g_new0 (guint8, n_functions);

  for (guint32 i = 1; i < tree->n_nodes; i++)
    {
      gsize function = tree->nodes[i].frame.function;
      double *by_category = &weights[function * STK_N_CATEGORIES];
      StkCategory category = stk_categories_get (of_nodes, i);

      by_category[category] += tree->nodes[i].total;
      if (by_category[category] > by_category[categories[function]])
        categories[function] = category;
    }
  return g_bytes_new_take (categories, n_functions);
}

StkCategory
stk_categories_get (GBytes *categories, guint32 index)
{
  return ((const guint8 *) g_bytes_get_data (categories, NULL))[index];
}
