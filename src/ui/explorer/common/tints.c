#include "ui/explorer/common/tints.h"

#include "model/profile/flame.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/palette.h"

/* It has either categories or states. */
struct StkTints
{
  GBytes *node_categories;
  GBytes *function_categories;
  StkStateWeights *node_states;
  StkStateWeights *function_states;
};

static StkStateWeights *
sum_by_function (const StkTree *tree, const StkStateWeights *of_nodes)
{
  StkStateWeights *sums = g_new0 (StkStateWeights, tree->profile->functions->len);

  for (guint32 i = STK_ROOT + 1; i < tree->n_nodes; i++)
    for (StkState state = 0; state < STK_N_STATES; state++)
      sums[tree->nodes[i].frame.function].of[state] += of_nodes[i].of[state];
  return sums;
}

StkTints *
stk_tints_new (const StkAnalysis *analysis, const StkTree *tree, const StkQuery *query,
               StkColouring colouring)
{
  StkTints *self;

  g_return_val_if_fail (analysis != NULL && tree != NULL && query != NULL, NULL);

  if (colouring == STK_COLOUR_BY_PACKAGE)
    return NULL;
  self = g_atomic_rc_box_new0 (StkTints);
  if (colouring == STK_COLOUR_BY_STATE)
    {
      self->node_states = stk_states_of_nodes (tree, query);
      self->function_states = sum_by_function (tree, self->node_states);
    }
  else
    {
      self->node_categories = stk_categories_of_nodes (analysis, tree, query);
      self->function_categories = stk_categories_of_functions (tree, self->node_categories);
    }
  return self;
}

static void
clear_tints (gpointer data)
{
  StkTints *self = data;

  g_clear_pointer (&self->node_categories, g_bytes_unref);
  g_clear_pointer (&self->function_categories, g_bytes_unref);
  g_free (self->node_states);
  g_free (self->function_states);
}

void
stk_tints_unref (StkTints *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_tints);
}

void
stk_tints_set (StkTints **slot, StkTints *tints)
{
  g_return_if_fail (slot != NULL);

  if (tints != NULL)
    g_atomic_rc_box_acquire (tints);
  g_clear_pointer (slot, stk_tints_unref);
  *slot = tints;
}

static guint32
get_colour (GBytes *categories, const StkStateWeights *states, guint32 index, gboolean dark)
{
  StkState most = STK_STATE_UNKNOWN;

  if (states == NULL)
    return stk_palette_category (stk_categories_get (categories, index), dark);
  for (StkState state = 0; state < STK_N_STATES; state++)
    if (states[index].of[state] > states[index].of[most])
      most = state;
  return stk_flame_state_colour (most, dark);
}

guint32
stk_tints_get_node_colour (const StkTints *self, guint32 node, gboolean dark)
{
  g_return_val_if_fail (self != NULL, 0);

  return get_colour (self->node_categories, self->node_states, node, dark);
}

guint32
stk_tints_get_function_colour (const StkTints *self, guint32 function, gboolean dark)
{
  g_return_val_if_fail (self != NULL, 0);

  return get_colour (self->function_categories, self->function_states, function, dark);
}

const double *
stk_tints_get_states (const StkTints *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->node_states != NULL ? self->node_states[node].of : NULL;
}

char *
stk_tints_describe (const StkTints *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->node_states != NULL)
    return stk_format_states (self->node_states[node].of);
  return g_strdup (stk_category_label (stk_categories_get (self->node_categories, node)));
}
