#include "config.h"

#include "ui/explorer/flame/picture.h"

#include "base/text.h"
#include "model/profile/flame.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"

#include <glib/gi18n.h>

#define MIN_PLACE_WIDTH 60
#define STRIPE_HEIGHT 3

void
stk_flame_picture_clear (StkFlamePicture *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->tree, stk_tree_unref);
  g_clear_pointer (&self->fills, stk_fills_free);
  g_clear_pointer (&self->tints, stk_tints_unref);
  g_clear_pointer (&self->changes, g_free);
  g_clear_pointer (&self->matches, g_free);
}

static gboolean
has_tint (const StkFlamePicture *self, guint32 node)
{
  return self->tints != NULL && node != STK_ROOT;
}

guint32
stk_flame_picture_get_fill (const StkFlamePicture *self, guint32 node, gboolean dark)
{
  g_return_val_if_fail (self != NULL, 0);

  if (has_tint (self, node))
    return stk_tints_get_node_colour (self->tints, node, dark);
  if (self->changes == NULL)
    return stk_fills_get (self->fills, self->tree->nodes[node].frame.function, dark);
  return stk_flame_change_colour (stk_change_get_relative (&self->changes[node]), dark);
}

gboolean
stk_flame_picture_is_faded (const StkFlamePicture *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->matches != NULL
         && (node == STK_ROOT || !self->matches[self->tree->nodes[node].frame.function]);
}

const char *
stk_flame_picture_get_name (const StkFlamePicture *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (node == STK_ROOT)
    /* Translators: the root of a flame graph, which stands for all samples. */
    return _ ("all");
  return stk_function_get_label (
      stk_profile_function (self->tree->profile, self->tree->nodes[node].frame.function));
}

static char *
dup_place (const StkFlamePicture *self, guint32 node)
{
  StkFrame frame = self->tree->nodes[node].frame;

  if (node == STK_ROOT)
    return g_strdup ("");
  return stk_format_place (stk_profile_function (self->tree->profile, frame.function)->file,
                           frame.line);
}

void
stk_flame_picture_draw (const StkFlamePicture *self, const StkPainter *painter, guint32 node,
                        graphene_rect_t box)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (painter != NULL);

  guint32 fill = stk_flame_picture_get_fill (self, node, painter->dark);
  gboolean faded = stk_flame_picture_is_faded (self, node);
  guint32 function = self->tree->nodes[node].frame.function;
  const char *name = node == STK_ROOT
                         ? stk_flame_picture_get_name (self, node)
                         : stk_painter_fit_name (
                             painter, stk_profile_function (self->tree->profile, function),
                             box.size.width);
  graphene_rect_t room = stk_painter_frame (painter, box, fill, faded, name);
  const double *states = self->tints != NULL ? stk_tints_get_states (self->tints, node) : NULL;

  /* The fill is the main state, and the stripe along the bottom shows them all. */
  if (states != NULL && !faded)
    stk_painter_states (painter,
                        stk_rect (box.origin.x, box.origin.y + box.size.height - STRIPE_HEIGHT,
                                  box.size.width, STRIPE_HEIGHT),
                        states);
  if (room.size.width < MIN_PLACE_WIDTH)
    return;

  g_autofree char *place = dup_place (self, node);

  stk_painter_text (painter, room, place, 0,
                    faded
                        ? painter->dim_ink
                        : stk_rgba (stk_palette_text_on (fill), painter->high_contrast ? 1 : 0.7f));
}

static char *
dup_change (const StkFlamePicture *self, guint32 node)
{
  const StkChange *change = &self->changes[node];
  g_autofree char *before = stk_format_side (self->basis, change->before);
  g_autofree char *after = stk_format_side (self->basis, change->after);
  g_autofree char *difference = stk_format_change (self->basis, change);

  if (change->noise)
    /* Translators: the amount before, the amount after, and the difference. */
    return g_strdup_printf (_ ("From %s to %s (%s, within sampling noise)"), before, after,
                            difference);
  /* Translators: the amount before, the amount after, and the difference. */
  return g_strdup_printf (_ ("From %s to %s (%s)"), before, after, difference);
}

static char *
dup_figures (const StkFlamePicture *self, guint32 node)
{
  if (self->changes != NULL)
    return dup_change (self, node);

  const StkTreeNode *nodes = self->tree->nodes;
  g_autofree char *total = stk_format_share (stk_share (nodes[node].total, nodes[STK_ROOT].total));
  g_autofree char *weight = stk_format_weight (self->tree->profile, nodes[node].total);
  g_autofree char *own = stk_format_share (stk_share (nodes[node].self, nodes[STK_ROOT].total));

  /* Translators: a percentage, a number of samples or seconds, and another percentage. */
  return g_strdup_printf (_ ("%s in total (%s), %s own"), total, weight, own);
}

char *
stk_flame_picture_describe (const StkFlamePicture *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autofree char *frame = stk_tree_format_node (self->tree, node);
  g_autofree char *name = stk_text_printable (
      node == STK_ROOT ? stk_flame_picture_get_name (self, node) : frame);
  g_autofree char *figures = dup_figures (self, node);
  g_autofree char *tint = has_tint (self, node) ? stk_tints_describe (self->tints, node) : NULL;

  return g_strjoin (" · ", name, figures, tint, NULL);
}

char *
stk_flame_picture_dup_tooltip (const StkFlamePicture *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, NULL);

  gulong n_calls = self->tree->nodes[node].calls;
  g_autofree char *place = dup_place (self, node);
  g_autofree char *figures = dup_figures (self, node);
  g_autofree char *calls = n_calls == 0 ? NULL
                                        : g_strdup_printf (
                                            ngettext ("%'lu call", "%'lu calls", n_calls), n_calls);
  g_autofree char *tint = has_tint (self, node) ? stk_tints_describe (self->tints, node) : NULL;

  return stk_tooltip_markup (stk_flame_picture_get_name (self, node), place, figures,
                             tint != NULL ? tint : "", calls, NULL);
}

char *
stk_flame_picture_dup_stack (const StkFlamePicture *self, guint32 node)
{
  g_return_val_if_fail (self != NULL, NULL);

  guint32 depth = self->tree->nodes[node].depth;
  g_auto (GStrv) lines = g_new0 (char *, depth + 1);

  for (; node != STK_ROOT; node = self->tree->nodes[node].parent)
    {
      g_autofree char *frame = stk_tree_format_node (self->tree, node);

      lines[--depth] = stk_text_printable (frame);
    }
  return g_strjoinv ("\n", lines);
}
