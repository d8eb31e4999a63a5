#include "ui/explorer/common/columns.h"

#include "ui/explorer/common/painter.h"

#define SPACING 18
#define DIGITS_KEY "stk-column-digits"

static GtkWidget *
skip_hidden (GtkWidget *child)
{
  while (child != NULL && !gtk_widget_should_layout (child))
    child = gtk_widget_get_next_sibling (child);
  return child;
}

static GtkWidget *
get_first (GtkWidget *widget)
{
  return skip_hidden (gtk_widget_get_first_child (widget));
}

static GtkWidget *
get_next (GtkWidget *child)
{
  return skip_hidden (gtk_widget_get_next_sibling (child));
}

static int
get_least_width (GtkWidget *widget)
{
  int widest = 0, least;

  for (GtkWidget *child = get_first (widget); child != NULL; child = get_next (child))
    {
      gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
      widest = MAX (widest, least);
    }
  return widest;
}

static int
count_children (GtkWidget *widget)
{
  int count = 0;

  for (GtkWidget *child = get_first (widget); child != NULL; child = get_next (child))
    count++;
  return MAX (count, 1);
}

static int
get_least_column (GtkWidget *widget)
{
  int digits = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (widget), DIGITS_KEY));

  return MAX (digits * stk_font_digit_width (widget, STK_FONT_NORMAL), get_least_width (widget));
}

/* All of `width` if the children stand under each other. */
static int
get_column_width (GtkWidget *widget, int width)
{
  int column = (width + SPACING) / count_children (widget) - SPACING;

  return column >= get_least_column (widget) ? column : width;
}

static int
get_height (GtkWidget *child, int width)
{
  int natural;

  gtk_widget_measure (child, GTK_ORIENTATION_VERTICAL, width, NULL, &natural, NULL, NULL);
  return natural;
}

static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  int width = for_size < 0 ? G_MAXINT16 : for_size, column = get_column_width (widget, width);
  int size = 0;

  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    {
      *minimum = get_least_width (widget);
      *natural = count_children (widget) * (get_least_column (widget) + SPACING) - SPACING;
      return;
    }
  for (GtkWidget *child = get_first (widget); child != NULL; child = get_next (child))
    size = column < width ? MAX (size, get_height (child, column))
                          : size + (size > 0 ? SPACING : 0) + get_height (child, column);
  *minimum = *natural = size;
}

static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  gboolean rtl = gtk_widget_get_direction (widget) == GTK_TEXT_DIR_RTL;
  int column = get_column_width (widget, width), x = 0, y = 0;

  for (GtkWidget *child = get_first (widget); child != NULL; child = get_next (child))
    {
      GtkAllocation place = { rtl ? width - x - column : x, y, column,
                              column < width ? height : get_height (child, column) };

      gtk_widget_size_allocate (child, &place, -1);
      if (column < width)
        x += column + SPACING;
      else
        y += place.height + SPACING;
    }
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

void
stk_lay_out_in_columns (GtkWidget *widget, int digits)
{
  g_return_if_fail (GTK_IS_WIDGET (widget));

  g_object_set_data (G_OBJECT (widget), DIGITS_KEY, GINT_TO_POINTER (digits));
  gtk_widget_set_layout_manager (widget,
                                 gtk_custom_layout_new (get_request_mode, measure, allocate));
}
