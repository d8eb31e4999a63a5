#include "config.h"

#include "ui/explorer/overview/heat-view.h"

#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/result/thumbnail.h"

#include <glib/gi18n.h>
#include <math.h>

#define MIN_COLUMN 2
#define MAX_COLUMN 140
#define MAX_MARGIN 280
#define SWATCH 10

/* Among more processes than this, the first few outliers get a wide column in front as well. */
#define CROWD 32
#define MAX_SINGLED 3
#define SINGLED_COLUMN 84
#define SINGLED_GAP 12

/* Rows: the names of the processes, the categories, a gap, and the functions. */
#define FIRST_FUNCTION_ROW (STK_N_CATEGORIES + 2)

struct _StkHeatView
{
  StkCanvas parent_instance;
  StkExploration *exploration;
  const StkViewState *state;
  const StkHeatMap *map;
  GArray *processes; /* guint32, one for each column */
  guint n_singled;
  float highest;
  guint column, function; /* the cell that the keyboard is on */
};

G_DEFINE_FINAL_TYPE (StkHeatView, stk_heat_view, STK_TYPE_CANVAS)

typedef struct
{
  StkViewport view;
  double margin, column, row;
  guint n_singled;
  double front; /* the width that those take */
} Grid;

static Grid
get_grid (StkHeatView *self, double width)
{
  double margin = round (MIN (width * 0.36, MAX_MARGIN));
  double front = self->n_singled > 0 ? self->n_singled * SINGLED_COLUMN + SINGLED_GAP : 0;
  double column = floor ((width - margin - front) / (self->processes->len - self->n_singled));

  return (Grid){ stk_canvas_get_viewport (STK_CANVAS (self)),
                 margin,
                 CLAMP (column, MIN_COLUMN, MAX_COLUMN),
                 stk_canvas_get_row_height (STK_CANVAS (self)),
                 self->n_singled,
                 front };
}

/* These measure from the margin, before scrolling. */
static double
get_offset (const Grid *grid, guint column)
{
  return column < grid->n_singled ? (double) column * SINGLED_COLUMN
                                  : grid->front + (column - grid->n_singled) * grid->column;
}

static guint
get_column_at (const Grid *grid, double offset)
{
  if (offset < grid->front)
    return MIN (offset / SINGLED_COLUMN, grid->n_singled - 1);
  return grid->n_singled + (guint) ((offset - grid->front) / grid->column);
}

static double
get_width (const Grid *grid, guint column)
{
  return column < grid->n_singled ? SINGLED_COLUMN : grid->column;
}

static graphene_rect_t
cell_box (const Grid *grid, guint column, guint row)
{
  double width = get_width (grid, column);

  return stk_rect (grid->margin + get_offset (grid, column) - round (grid->view.x),
                   row * grid->row - grid->view.y, width - (width > 4), grid->row - 1);
}

static const StkRecordedProcess *
process_of (StkHeatView *self, guint column)
{
  return stk_capture_process (self->state->report->capture,
                              g_array_index (self->processes, guint32, column));
}

static guint32
function_id (StkHeatView *self, guint function)
{
  return g_array_index (self->map->functions, guint32, function);
}

static float
share_of (StkHeatView *self, guint column, guint function)
{
  return self->map->shares[process_of (self, column)->index * self->map->functions->len + function];
}

static char *
describe_cell (StkHeatView *self, guint column, guint function)
{
  g_autofree char *share = stk_format_share (share_of (self, column, function));

  /* Translators: a process such as "Rank 2", a percentage, and a function. */
  return g_strdup_printf (_ ("%s: %s in %s"),
                          stk_report_get_label (self->state->report, process_of (self, column)),
                          share,
                          stk_function_get_label (stk_profile_function (
                              self->state->profile, function_id (self, function))));
}

static void
measure_content (StkCanvas *canvas, double *width, double *height)
{
  StkHeatView *self = STK_HEAT_VIEW (canvas);
  Grid grid = get_grid (self, *width);

  *width = grid.margin + get_offset (&grid, self->processes->len);
  *height = (FIRST_FUNCTION_ROW + self->map->functions->len + 0.5) * grid.row;
}

/* Where columns are too narrow for names, every so many has its rank. */
static void
draw_heading (StkHeatView *self, const StkPainter *painter, const Grid *grid, guint column)
{
  const StkRecordedProcess *process = process_of (self, column);
  graphene_rect_t box = cell_box (grid, column, 0);
  double width = get_width (grid, column);
  guint stride = width >= 28 ? 1 : 1u << g_bit_storage (40 / width);
  g_autofree char *rank = g_strdup_printf ("%d", process->info->rank);

  if ((column - grid->n_singled) % stride != 0)
    return;
  box.size.width = stride * width - 2;
  stk_painter_text (painter, box,
                    width < 64 && process->info->role == STK_ROLE_RANK
                        ? rank
                        : stk_report_get_label (self->state->report, process),
                    stride == 1 ? 0.5 : 0,
                    stk_view_state_has_process (self->state, process->index) ? painter->ink
                                                                             : painter->dim_ink);
}

static void
draw_share (const StkPainter *painter, graphene_rect_t box, guint32 fill, double share)
{
  stk_painter_fill (painter, box, stk_rgba (fill, 1));
  if (box.size.width < 48 || box.size.height < 14 || share <= 0)
    return;

  g_autofree char *text = stk_format_share (share);

  stk_painter_text (painter, box, text, 0.5, stk_rgba (stk_palette_text_on (fill), 1));
}

static void
draw_column (StkHeatView *self, const StkPainter *painter, const Grid *grid, guint column)
{
  const StkProcessSummary *summary =
      &self->state->report->analysis->processes[process_of (self, column)->index];
  graphene_rect_t box = cell_box (grid, column, 1);
  double top = box.origin.y, sum = 0;

  draw_heading (self, painter, grid, column);
  for (StkCategory i = 0; i < STK_N_CATEGORIES; i++)
    {
      double share = stk_share (summary->categories[i], summary->working);

      box.size.height = round (top + (sum += share) * STK_N_CATEGORIES * grid->row) - box.origin.y;
      draw_share (painter, box, stk_palette_category (i, painter->dark), share);
      box.origin.y += box.size.height;
    }
  for (guint i = 0; i < self->map->functions->len; i++)
    draw_share (painter, cell_box (grid, column, FIRST_FUNCTION_ROW + i),
                stk_palette_mix (painter->dark ? 0x2a2a2a : 0xf4f4f4,
                                 stk_palette_heat (painter->dark),
                                 stk_share (share_of (self, column, i), self->highest)),
                share_of (self, column, i));
}

static void
draw_margin (StkHeatView *self, const StkPainter *painter, const Grid *grid)
{
  double room = grid->margin - 8;

  stk_painter_fill (painter, stk_rect (0, 0, grid->margin, grid->view.height),
                    stk_rgba (stk_palette_background (painter->dark), 1));
  for (StkCategory i = 0; i < STK_N_CATEGORIES; i++)
    {
      double y = (i + 1) * grid->row - grid->view.y;

      stk_painter_fill_rounded (painter,
                                stk_rect (2, round (y + (grid->row - SWATCH) / 2), SWATCH, SWATCH),
                                stk_rgba (stk_palette_category (i, painter->dark), 1));
      stk_painter_text (painter, stk_rect (SWATCH + 8, y, room - SWATCH - 8, grid->row),
                        stk_category_label (i), 0, painter->ink);
    }
  for (guint i = 0; i < self->map->functions->len; i++)
    {
      const StkFunction *function = stk_profile_function (self->state->profile,
                                                          function_id (self, i));
      g_autofree char *place = stk_format_place (function->file, 0);
      double y = (FIRST_FUNCTION_ROW + i) * grid->row - grid->view.y;

      if (function_id (self, i) == self->state->selected.function)
        stk_painter_fill_rounded (painter, stk_rect (0, y, room + 4, grid->row - 1),
                                  stk_rgba (stk_palette_accent (painter->dark), 0.25f));

      double used = 8
                    + stk_painter_text (painter, stk_rect (2, y, room - 2, grid->row),
                                        stk_painter_fit_name (painter, function, room), 0,
                                        painter->ink);

      stk_painter_text (painter, stk_rect (used, y, room - used, grid->row), place, 0,
                        painter->dim_ink);
    }
}

static void
draw (StkCanvas *canvas, const StkPainter *painter, const StkViewport *view)
{
  StkHeatView *self = STK_HEAT_VIEW (canvas);
  Grid grid = get_grid (self, view->width);

  for (guint i = get_column_at (&grid, view->x);
       i < self->processes->len && cell_box (&grid, i, 0).origin.x < view->width; i++)
    draw_column (self, painter, &grid, i);
  draw_margin (self, painter, &grid);
}

static void
draw_overlay (StkCanvas *canvas, const StkPainter *painter, const StkViewport *view)
{
  StkHeatView *self = STK_HEAT_VIEW (canvas);
  Grid grid = get_grid (self, view->width);

  if (gtk_widget_has_visible_focus (GTK_WIDGET (self)) && self->map->functions->len > 0)
    stk_painter_outline (painter,
                         cell_box (&grid, self->column, FIRST_FUNCTION_ROW + self->function), 2,
                         painter->ink);
}

static gboolean
find_cell (StkHeatView *self, double x, double y, guint *column, guint *row)
{
  Grid grid = get_grid (self, gtk_widget_get_width (GTK_WIDGET (self)));

  *column = get_column_at (&grid, MAX (x - grid.margin + grid.view.x, 0));
  *row = MAX (y + grid.view.y, 0) / grid.row;
  return x >= grid.margin && *column < self->processes->len
         && *row < FIRST_FUNCTION_ROW + self->map->functions->len;
}

static char *
dup_tooltip (StkCanvas *canvas, double x, double y, graphene_rect_t *area)
{
  StkHeatView *self = STK_HEAT_VIEW (canvas);
  Grid grid = get_grid (self, gtk_widget_get_width (GTK_WIDGET (self)));
  guint column, row;

  if (!find_cell (self, x, y, &column, &row))
    return NULL;

  const StkRecordedProcess *process = process_of (self, column);
  g_autofree char *text = row >= FIRST_FUNCTION_ROW
                              ? describe_cell (self, column, row - FIRST_FUNCTION_ROW)
                              : stk_categories_describe (
                                  &self->state->report->analysis->processes[process->index]);

  *area = cell_box (&grid, column, row);
  if (row >= FIRST_FUNCTION_ROW)
    return stk_tooltip_markup (text, NULL);
  return stk_tooltip_markup (stk_report_get_label (self->state->report, process), text, NULL);
}

static void
show_cell (StkHeatView *self, guint column, guint row)
{
  stk_exploration_choose_process (self->exploration, process_of (self, column)->index);
  if (row >= FIRST_FUNCTION_ROW)
    stk_exploration_select (self->exploration, function_id (self, row - FIRST_FUNCTION_ROW), 0);
  gtk_widget_activate_action (GTK_WIDGET (self), "page.show", "s", "flame");
}

static void
released_cb (StkHeatView *self, int n_presses, double x, double y)
{
  guint column, row;

  if (find_cell (self, x, y, &column, &row))
    show_cell (self, column, row);
}

static void
move_cursor (StkHeatView *self, int across, int down)
{
  Grid grid = get_grid (self, gtk_widget_get_width (GTK_WIDGET (self)));

  self->column += self->column + across < self->processes->len ? across : 0;
  self->function += self->function + down < self->map->functions->len ? down : 0;

  g_autofree char *description = describe_cell (self, self->column, self->function);
  double top = (FIRST_FUNCTION_ROW + self->function) * grid.row;

  stk_canvas_describe (STK_CANVAS (self), description);
  stk_canvas_scroll_to (STK_CANVAS (self),
                        get_offset (&grid, self->column) - (grid.view.width - grid.margin) / 2,
                        grid.view.y);
  stk_canvas_reveal (STK_CANVAS (self), self->function == 0 ? 0 : top, top + grid.row);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static gboolean
key_pressed_cb (StkHeatView *self, guint key, guint code, GdkModifierType state)
{
  int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
      down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);

  if (self->map->functions->len == 0 || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  if (key == GDK_KEY_Return)
    show_cell (self, self->column, FIRST_FUNCTION_ROW + self->function);
  else if (across != 0 || down != 0)
    move_cursor (self, across, down);
  else
    return FALSE;
  return TRUE;
}

static void
update (gpointer view, StkChanges changes)
{
  stk_canvas_invalidate (view);
}

static void
finalize (GObject *object)
{
  g_array_unref (STK_HEAT_VIEW (object)->processes);
  G_OBJECT_CLASS (stk_heat_view_parent_class)->finalize (object);
}

static void
stk_heat_view_class_init (StkHeatViewClass *klass)
{
  StkCanvasClass *canvas_class = STK_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  canvas_class->measure_content = measure_content;
  canvas_class->draw = draw;
  canvas_class->draw_overlay = draw_overlay;
  canvas_class->dup_tooltip = dup_tooltip;
}

static void
stk_heat_view_init (StkHeatView *self)
{
  self->processes = g_array_new (FALSE, FALSE, sizeof (guint32));
  stk_widget_set_label (self, _ ("Heat map of processes and functions"));
  stk_listen (self, GTK_EVENT_CONTROLLER (gtk_gesture_click_new ()), "released", released_cb);
  stk_listen (self, gtk_event_controller_key_new (), "key-pressed", key_pressed_cb);
}

static void
single_out (StkHeatView *self, const StkAnalysis *analysis)
{
  for (guint i = 0; i < analysis->groups->len; i++)
    {
      const GArray *outliers = ((const StkPeerGroup *) analysis->groups->pdata[i])->outliers;

      for (guint j = 0; j < outliers->len && self->n_singled < MAX_SINGLED; j++)
        g_array_insert_val (self->processes, self->n_singled++,
                            g_array_index (outliers, guint32, j));
    }
}

GtkWidget *
stk_heat_view_new (StkExploration *exploration)
{
  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  StkHeatView *self = g_object_new (STK_TYPE_HEAT_VIEW, NULL);
  const StkReport *report = stk_exploration_get_state (exploration)->report;

  self->exploration = exploration;
  self->state = stk_exploration_get_state (exploration);
  self->map = &report->analysis->heat_map;
  for (guint32 i = 0; i < report->capture->processes->len; i++)
    if (stk_capture_process (report->capture, i)->total > 0)
      g_array_append_val (self->processes, i);
  if (self->processes->len > CROWD)
    single_out (self, report->analysis);
  for (guint i = 0; i < report->capture->processes->len * self->map->functions->len; i++)
    self->highest = MAX (self->highest, self->map->shares[i]);
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
