#include "model/profile/flame.h"

#include "model/profile/package.h"

#include <math.h>

/* Adds the children of `parent` that are wide enough, leaping over runs of narrow ones. */
static void
add_children (GArray *row, const StkTree *tree, guint32 parent, double origin, double scale,
              double min_width)
{
  guint32 child = tree->nodes[parent].first_child;
  guint32 end = child + tree->nodes[parent].n_children;

  while (child < end)
    {
      const StkTreeNode *node = &tree->nodes[child];
      StkFlameBox box = { child, node->depth, (node->start - origin) * scale, node->total * scale };

      child++;
      if (box.width >= min_width && box.width > 0)
        g_array_append_val (row, box);
      else if (child < end)
        child = stk_tree_find_start (tree, child, end, node->start + min_width / scale);
    }
}

GArray *
stk_flame_layout (const StkTree *tree, guint32 focus, double width, double min_width,
                  guint32 first_row, guint32 last_row)
{
  g_return_val_if_fail (tree != NULL, NULL);

  const StkTreeNode *top = &tree->nodes[focus];
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (StkFlameBox));
  guint row_start = top->depth;
  guint n_above = 0;

  g_array_set_size (boxes, top->depth + 1);
  for (guint32 node = focus; node != STK_NONE; node = tree->nodes[node].parent)
    {
      guint32 depth = tree->nodes[node].depth;

      g_array_index (boxes, StkFlameBox, depth) = (StkFlameBox){ node, depth, 0, width };
    }

  for (guint32 depth = top->depth; top->total > 0 && depth < last_row && row_start < boxes->len;
       depth++)
    for (guint row_end = boxes->len; row_start < row_end; row_start++)
      add_children (boxes, tree, g_array_index (boxes, StkFlameBox, row_start).node, top->start,
                    width / top->total, min_width);

  if (top->depth > last_row)
    g_array_set_size (boxes, last_row + 1);
  while (n_above < boxes->len && g_array_index (boxes, StkFlameBox, n_above).depth < first_row)
    n_above++;
  return g_array_remove_range (boxes, 0, n_above);
}

static guint32
from_hsl (double hue, double saturation, double lightness)
{
  static const int channel_offsets[] = { 0, 8, 4 };
  double reach = saturation * MIN (lightness, 1 - lightness);
  guint32 rgb = 0;

  for (guint i = 0; i < G_N_ELEMENTS (channel_offsets); i++)
    {
      double k = fmod (channel_offsets[i] + hue / 30, 12);
      double value = lightness - reach * CLAMP (MIN (k - 3, 9 - k), -1, 1);

      rgb = rgb << 8 | (guint32) lround (value * 255);
    }
  return rgb;
}

/* From 0 to 1, and the same in every run. */
static double
scatter (const char *text)
{
  return (g_str_hash (text) * 2654435761u) / (double) G_MAXUINT32;
}

/* Warm against cool stays apart for all common kinds of colour blindness. */
guint32
stk_flame_colour (const StkFunction *function, gboolean dark)
{
  g_autofree char *package = NULL;
  double shade;

  if (function == NULL)
    return from_hsl (0, 0, dark ? 0.30 : 0.86);

  shade = scatter (function->name);
  if (function->native)
    return from_hsl (240, 0.05, (dark ? 0.26 : 0.76) + shade * 0.08);

  package = stk_file_dup_package (function->file);
  if (function->library)
    return from_hsl (185 + scatter (package) * 75, dark ? 0.34 : 0.58,
                     (dark ? 0.27 : 0.77) + shade * 0.08);
  /* A dark yellow looks like mud, so dark fills lean towards red. */
  if (dark)
    return from_hsl (4 + scatter (package) * 10 + shade * 12, 0.60, 0.40 - shade * 0.03);
  return from_hsl (14 + scatter (package) * 16 + shade * 12, 0.92, 0.66 + shade * 0.08);
}

guint32
stk_flame_change_colour (double change, gboolean dark)
{
  double strength = sqrt (MIN (fabs (change), 1));

  return from_hsl (change > 0 ? 24 : 210, strength * 0.9,
                   dark ? 0.27 + strength * 0.09 : 0.88 - strength * 0.24);
}

guint32
stk_flame_state_colour (StkState state, gboolean dark)
{
  static const guint32 colours[STK_N_STATES][2] = {
    [STK_STATE_UNKNOWN] = { 0xdeddda, 0x4a494f }, [STK_STATE_RUNNING] = { 0x4cc29c, 0x1b7f61 },
    [STK_STATE_QUEUED] = { 0xf6ee7a, 0xe6dc6a },  [STK_STATE_GIL] = { 0xc2500a, 0xf08a4b },
    [STK_STATE_GC] = { 0x9a4d86, 0xd9a0c6 },      [STK_STATE_WAITING] = { 0xb5dcf5, 0x2b557d },
    [STK_STATE_STOPPED] = { 0x5e5c64, 0xb0afb4 },
  };

  g_return_val_if_fail (state < STK_N_STATES, 0);

  return colours[state][dark ? 1 : 0];
}
