#include "config.h"

#include "ui/explorer/common/legend.h"

#include "model/profile/flame.h"
#include "ui/explorer/common/painter.h"

#include <glib/gi18n.h>

#define SWATCH 10
#define GAP 5
#define SPACING 12

typedef struct
{
  char *label;
  guint32 colours[2]; /* light, dark */
} Entry;

struct _StkLegend
{
  GtkWidget parent_instance;
  GArray *entries;
};

G_DEFINE_FINAL_TYPE (StkLegend, stk_legend, GTK_TYPE_WIDGET)

static void
clear_entry (gpointer entry)
{
  g_free (((Entry *) entry)->label);
}

static void
add (StkLegend *self, const char *label, guint32 light, guint32 dark)
{
  Entry entry = { g_strdup (label), { light, dark } };

  g_array_append_val (self->entries, entry);
}

static void
clear (StkLegend *self)
{
  g_array_set_size (self->entries, 0);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static void
draw_entry (StkLegend *self, const StkPainter *painter, const Entry *entry, graphene_rect_t box)
{
  GtkWidget *widget = GTK_WIDGET (self);

  if (gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL)
    box.origin.x = gtk_widget_get_width (widget) - box.origin.x - box.size.width;
  stk_painter_fill_rounded (painter,
                            stk_rect (box.origin.x,
                                      (int) (box.origin.y + (box.size.height - SWATCH) / 2), SWATCH,
                                      SWATCH),
                            stk_rgba (entry->colours[painter->dark], 1));
  box.origin.x += SWATCH + GAP;
  box.size.width -= SWATCH + GAP;
  stk_painter_text (painter, box, entry->label, 0, painter->dim_ink);
}

/* Gives the size that the entries take in `width`, and draws them if there is a snapshot. */
static graphene_size_t
lay_out (StkLegend *self, GtkSnapshot *snapshot, double width)
{
  StkPainter painter = stk_painter_begin (GTK_WIDGET (self), snapshot, STK_FONT_SMALL);
  graphene_rect_t box = stk_rect (0, 0, 0, stk_font_height (GTK_WIDGET (self), STK_FONT_SMALL) + 2);
  graphene_size_t size = { 0 };

  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = &g_array_index (self->entries, Entry, i);

      box.size.width = MIN (SWATCH + GAP + stk_painter_text_width (&painter, entry->label), width);
      if (box.origin.x + box.size.width > width)
        box.origin = (graphene_point_t){ 0, box.origin.y + box.size.height };
      if (snapshot != NULL)
        draw_entry (self, &painter, entry, box);
      size.width = MAX (size.width, box.origin.x + box.size.width);
      size.height = box.origin.y + box.size.height;
      box.origin.x += box.size.width + SPACING;
    }
  return size;
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *target)
{
  lay_out (STK_LEGEND (widget), target, gtk_widget_get_width (widget));
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  gboolean across = orientation == GTK_ORIENTATION_HORIZONTAL;
  graphene_size_t size = lay_out (STK_LEGEND (widget), NULL,
                                  across || for_size < 0 ? G_MAXINT16 : for_size);

  *natural = across ? size.width : size.height;
  *minimum = across ? MIN (*natural, 16 * SWATCH) : *natural;
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
finalize (GObject *object)
{
  g_array_unref (STK_LEGEND (object)->entries);
  G_OBJECT_CLASS (stk_legend_parent_class)->finalize (object);
}

static void
stk_legend_class_init (StkLegendClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->snapshot = snapshot;
  widget_class->measure = measure;
  widget_class->get_request_mode = get_request_mode;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void
stk_legend_init (StkLegend *self)
{
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_set_clear_func (self->entries, clear_entry);
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
  stk_legend_set_kind (self, STK_LEGEND_PACKAGES);
}

static void
add_state (StkLegend *self, StkState state)
{
  add (self, stk_state_get_label (state), stk_flame_state_colour (state, FALSE),
       stk_flame_state_colour (state, TRUE));
}

static void
add_change (StkLegend *self, const char *label, double change)
{
  add (self, label, stk_flame_change_colour (change, FALSE),
       stk_flame_change_colour (change, TRUE));
}

void
stk_legend_set_kind (StkLegend *self, StkLegendKind kind)
{
  g_return_if_fail (STK_IS_LEGEND (self));

  clear (self);
  switch (kind)
    {
    case STK_LEGEND_CATEGORIES:
      for (StkCategory i = 0; i < STK_N_CATEGORIES; i++)
        add (self, stk_category_label (i), stk_palette_category (i, FALSE),
             stk_palette_category (i, TRUE));
      break;
    case STK_LEGEND_STATES:
      for (StkState state = STK_STATE_UNKNOWN + 1; state < STK_N_STATES; state++)
        add_state (self, state);
      break;
    case STK_LEGEND_CHANGES:
      add_change (self, _ ("More time"), 1);
      add_change (self, _ ("Less time"), -1);
      add_change (self, _ ("Within noise"), 0);
      break;
    default:
      add (self, _ ("Your code"), 0xfaa570, 0x85401a);
      add (self, _ ("Libraries"), 0xadc0ea, 0x344769);
    }
}

void
stk_legend_set_states (StkLegend *self, const StkProfile *profile)
{
  gboolean occurs[STK_N_STATES] = { FALSE };

  g_return_if_fail (STK_IS_LEGEND (self) && profile != NULL);

  clear (self);
  for (guint32 i = 0; i < profile->statuses->len; i++)
    occurs[stk_profile_status (profile, i)->state] = TRUE;
  for (StkState state = STK_STATE_UNKNOWN + 1; state < STK_N_STATES; state++)
    if (occurs[state])
      add_state (self, state);
}

void
stk_legend_set_picture (StkLegend *self, const StkPicture *picture)
{
  g_return_if_fail (STK_IS_LEGEND (self) && picture != NULL);

  clear (self);
  for (guint i = 0; i < STK_PICTURE_MAX_PARTS; i++)
    if (picture->parts[i] != NULL)
      add (self, picture->parts[i], stk_picture_get_colour (picture, i, FALSE),
           stk_picture_get_colour (picture, i, TRUE));
}
