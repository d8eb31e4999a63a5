#include "config.h"

#include "ui/explorer/answer/picture-view.h"

#include "ui/explorer/answer/picture-bar.h"
#include "ui/explorer/common/legend.h"
#include "ui/explorer/common/widgets.h"

#include <glib/gi18n.h>

#define MAX_LABEL_CHARS 24

static GtkWidget *
heading_new (const StkPictureRow *row, const char *css_class)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  gtk_box_append (GTK_BOX (box), stk_prose_new (row->label, row->at_fault ? "heading" : css_class));
  if (row->at_fault)
    {
      GtkWidget *icon = g_object_new (GTK_TYPE_IMAGE, "icon-name", "dialog-warning-symbolic",
                                      "tooltip-text", _ ("At Fault"), NULL);

      gtk_widget_add_css_class (icon, "warning");
      stk_widget_set_label (icon, _ ("At Fault"));
      gtk_box_append (GTK_BOX (box), icon);
    }
  return box;
}

static GtkWidget *
bar_label_new (const StkPictureRow *row)
{
  GtkWidget *heading = heading_new (row, NULL);
  GtkLabel *label = GTK_LABEL (gtk_widget_get_first_child (heading));
  GtkWidget *button;

  /* Beside a bar that expands, a label that wraps would get only its least width. */
  g_object_set (label, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "max-width-chars",
                MAX_LABEL_CHARS, "tooltip-text", gtk_label_get_text (label), NULL);
  if (row->function == STK_NONE)
    return heading;
  button = g_object_new (GTK_TYPE_BUTTON, "child", heading, "has-frame", FALSE, "action-target",
                         g_variant_new_uint32 (row->function), "action-name", "page.show-function",
                         NULL);
  stk_widget_set_label (button, gtk_label_get_text (label));
  return button;
}

static void
add_bars (GtkBox *box, const StkPicture *picture)
{
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 12, NULL);
  StkLegend *legend = g_object_new (STK_TYPE_LEGEND, NULL);

  for (int i = 0; i < (int) picture->rows->len; i++)
    {
      const StkPictureRow *row = stk_picture_row (picture, i);
      GtkWidget *detail = stk_prose_new (row->detail, "numeric");

      g_object_set (detail, "wrap", FALSE, "xalign", 1.0, NULL);
      gtk_grid_attach (grid, bar_label_new (row), 0, i, 1, 1);
      gtk_grid_attach (grid, stk_picture_bar_new (picture, row), 1, i, 1, 1);
      gtk_grid_attach (grid, detail, 2, i, 1, 1);
    }
  stk_legend_set_picture (legend, picture);
  gtk_box_append (box, GTK_WIDGET (grid));
  gtk_box_append (box, GTK_WIDGET (legend));
}

static void
add_block (GtkBox *box, const StkPicture *picture, const StkPictureRow *row)
{
  GtkWidget *block = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);

  gtk_box_append (GTK_BOX (block), heading_new (row, "heading"));
  gtk_box_append (GTK_BOX (block), stk_prose_new (row->detail, NULL));
  if (row->curve != NULL)
    gtk_box_append (GTK_BOX (block), stk_picture_bar_new (picture, row));
  else
    gtk_widget_add_css_class (block, "place");
  if (row->at_fault)
    gtk_widget_add_css_class (block, "marked");
  gtk_box_append (box, block);
}

static void
add_blocks (GtkBox *box, const StkPicture *picture)
{
  for (guint i = 0; i < picture->rows->len; i++)
    {
      if (i > 0 && picture->kind == STK_PICTURE_CHAIN)
        gtk_box_append (box,
                        g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-down-symbolic",
                                      "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
      add_block (box, picture, stk_picture_row (picture, i));
    }
}

GtkWidget *
stk_picture_view_new (const StkPicture *picture)
{
  g_return_val_if_fail (picture != NULL, NULL);

  GtkBox *box = GTK_BOX (
      gtk_box_new (GTK_ORIENTATION_VERTICAL, picture->kind == STK_PICTURE_CHAIN ? 2 : 6));

  if (picture->kind == STK_PICTURE_STATES || picture->kind == STK_PICTURE_STEPS)
    add_bars (box, picture);
  else
    add_blocks (box, picture);
  gtk_box_append (box, stk_prose_new (picture->footnote, "remark"));
  gtk_widget_add_css_class (GTK_WIDGET (box), "picture");
  return GTK_WIDGET (box);
}
