#include "config.h"

#include "ui/explorer/common/legend.h"

#include "model/profile/flame.h"
#include "ui/explorer/common/painter.h"

#include <glib/gi18n.h>

#define SWATCH 10
#define GAP 5

struct _StkLegend
{
  GtkWidget parent_instance;
  StkLegendKind kind;
};

G_DEFINE_FINAL_TYPE (StkLegend, stk_legend, GTK_TYPE_WIDGET)

typedef struct
{
  const char *label;
  guint32 colour;
} Entry;

static guint
list_entries (StkLegend *self, gboolean dark, Entry entries[STK_N_CATEGORIES])
{
  if (self->kind == STK_LEGEND_CATEGORIES)
    {
      for (StkCategory i = 0; i < STK_N_CATEGORIES; i++)
        entries[i] = (Entry){ stk_category_label (i), stk_palette_category (i, dark) };
      return STK_N_CATEGORIES;
    }
  if (self->kind == STK_LEGEND_CHANGES)
    {
      entries[0] = (Entry){ _ ("More time"), stk_flame_change_colour (1, dark) };
      entries[1] = (Entry){ _ ("Less time"), stk_flame_change_colour (-1, dark) };
      entries[2] = (Entry){ _ ("Within noise"), stk_flame_change_colour (0, dark) };
      return 3;
    }
  entries[0] = (Entry){ _ ("Your code"), dark ? 0x85401a : 0xfaa570 };
  entries[1] = (Entry){ _ ("Libraries"), dark ? 0x344769 : 0xadc0ea };
  return 2;
}

static double
entry_width (const StkPainter *painter, const Entry *entry)
{
  return 3 * GAP + SWATCH + stk_painter_text_width (painter, entry->label);
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *target)
{
  StkPainter painter = stk_painter_begin (widget, target, STK_FONT_SMALL);
  Entry entries[STK_N_CATEGORIES];
  guint n_entries = list_entries (STK_LEGEND (widget), painter.dark, entries);
  int height = gtk_widget_get_height (widget);
  double x = gtk_widget_get_width (widget);
  guint n_fitting = 0;

  while (n_fitting < n_entries && entry_width (&painter, &entries[n_fitting]) <= x)
    x -= entry_width (&painter, &entries[n_fitting++]);
  if (gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL)
    x = -2 * GAP;
  for (guint i = 0; n_fitting > 1 && i < n_fitting; i++)
    {
      stk_painter_fill_rounded (
          &painter, stk_rect (x + 2 * GAP, (int) ((height - SWATCH) / 2.0), SWATCH, SWATCH),
          stk_rgba (entries[i].colour, 1));
      stk_painter_text (&painter, stk_rect (x + 3 * GAP + SWATCH, 0, G_MAXINT16, height),
                        entries[i].label, 0, painter.dim_ink);
      x += entry_width (&painter, &entries[i]);
    }
}

static void
stk_legend_class_init (StkLegendClass *klass)
{

  GTK_WIDGET_CLASS (klass)->snapshot = snapshot;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void
stk_legend_init (StkLegend *self)
{
  gtk_widget_set_hexpand (GTK_WIDGET (self), TRUE);
}

void
stk_legend_set_kind (StkLegend *self, StkLegendKind kind)
{
  g_return_if_fail (STK_IS_LEGEND (self));

  self->kind = kind;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
