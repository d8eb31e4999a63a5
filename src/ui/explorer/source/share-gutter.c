#include "ui/explorer/source/share-gutter.h"

#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/painter.h"

#include <math.h>

#define DIGITS 8
#define PADDING 6

struct _StkShareGutter
{
  GtkSourceGutterRenderer parent_instance;
  StkTable *lines;
  GHashTable *rows; /* line -> StkRow in `lines` */
};

G_DEFINE_FINAL_TYPE (StkShareGutter, stk_share_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static void
snapshot_line (GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
               GtkSourceGutterLines *lines, guint line)
{
  double share = stk_share_gutter_get_share (STK_SHARE_GUTTER (renderer), line + 1);
  int y, height, width = gtk_widget_get_width (GTK_WIDGET (renderer));

  if (share <= 0)
    return;

  StkPainter painter = stk_painter_begin (GTK_WIDGET (renderer), snapshot, STK_FONT_SMALL);
  guint32 fill = stk_palette_mix (stk_palette_background (painter.dark),
                                  stk_palette_heat (painter.dark),
                                  0.1 + 0.9 * sqrt (MIN (share, 1)));
  g_autofree char *text = stk_format_share (share);
  GtkTextView *view = gtk_source_gutter_lines_get_view (lines);
  GtkTextIter start;

  gtk_source_gutter_lines_get_iter_at_line (lines, &start, line);
  gtk_text_view_get_line_yrange (view, &start, &y, &height);
  gtk_text_view_buffer_to_window_coords (view, GTK_TEXT_WINDOW_LEFT, 0, y, NULL, &y);
  stk_painter_fill (&painter, stk_rect (0, y, width, height), stk_rgba (fill, 1));
  stk_painter_text (&painter, stk_rect (0, y, width - PADDING, height), text, 1,
                    stk_rgba (stk_palette_text_on (fill), 1));
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL
                            ? DIGITS * stk_font_digit_width (widget, STK_FONT_SMALL)
                            : 0;
}

static void
finalize (GObject *object)
{
  g_clear_pointer (&STK_SHARE_GUTTER (object)->lines, stk_table_free);
  g_hash_table_unref (STK_SHARE_GUTTER (object)->rows);
  G_OBJECT_CLASS (stk_share_gutter_parent_class)->finalize (object);
}

static void
stk_share_gutter_class_init (StkShareGutterClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->measure = measure;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->snapshot_line = snapshot_line;
}

static void
stk_share_gutter_init (StkShareGutter *self)
{
  self->rows = g_hash_table_new (NULL, NULL);
}

void
stk_share_gutter_set_lines (StkShareGutter *self, StkTable *lines)
{
  g_return_if_fail (STK_IS_SHARE_GUTTER (self));
  g_return_if_fail (lines != NULL);

  g_clear_pointer (&self->lines, stk_table_free);
  g_hash_table_remove_all (self->rows);
  self->lines = lines;
  for (guint i = 0; i < lines->rows->len; i++)
    {
      StkRow *row = &g_array_index (lines->rows, StkRow, i);

      g_hash_table_insert (self->rows, GUINT_TO_POINTER (row->line), row);
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

double
stk_share_gutter_get_share (StkShareGutter *self, guint32 line)
{
  g_return_val_if_fail (STK_IS_SHARE_GUTTER (self), 0);

  const StkRow *row = g_hash_table_lookup (self->rows, GUINT_TO_POINTER (line));

  return row != NULL ? stk_share (row->total, self->lines->total) : 0;
}
