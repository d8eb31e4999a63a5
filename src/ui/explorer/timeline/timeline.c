#include "config.h"

#include "ui/explorer/timeline/timeline.h"

#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/timeline/axis.h"
#include "ui/explorer/timeline/lanes.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_ZOOM 1e7
#define MIN_DRAG 4
#define KEY_STEPS 20

struct _StkTimeline
{
  StkCanvas parent_instance;
  StkExploration *exploration;
  const StkViewState *state;
  StkWorker *worker;
  StkLanes *lanes;
  StkFills *fills;
  guint8 *matches;
  double zoom;
  double from, to; /* the range, also while it is dragged */
  double pointer_x;
  guint lane; /* that the keyboard is on */
};

G_DEFINE_FINAL_TYPE (StkTimeline, stk_timeline, STK_TYPE_CANVAS)

static double
get_duration (StkTimeline *self)
{
  return self->state->profile->end - self->state->profile->start;
}

static double
time_at (StkTimeline *self, double x)
{
  StkViewport view = stk_canvas_get_viewport (STK_CANVAS (self));

  return self->state->profile->start
         + get_duration (self) * CLAMP (stk_share (view.x + x, view.content_width), 0, 1);
}

static double
x_of (StkTimeline *self, const StkViewport *view, double time)
{
  return CLAMP (stk_share (time - self->state->profile->start, get_duration (self))
                        * view->content_width
                    - view->x,
                -2, view->width + 2);
}

/* The axis takes the place of one row, and has none itself. */
static guint
row_at (StkTimeline *self, double y)
{
  int row_height = stk_canvas_get_row_height (STK_CANVAS (self));

  return y < row_height
             ? STK_NONE
             : (guint) ((stk_canvas_get_viewport (STK_CANVAS (self)).y + y) / row_height) - 1;
}

static StkLane *
get_current_lane (StkTimeline *self)
{
  return self->lanes != NULL && self->lane < self->lanes->lanes->len
             ? &g_array_index (self->lanes->lanes, StkLane, self->lane)
             : NULL;
}

static void
measure_content (StkCanvas *canvas, double *width, double *height)
{
  StkTimeline *self = STK_TIMELINE (canvas);

  *width *= self->zoom;
  if (self->lanes != NULL)
    *height = (self->lanes->n_rows + 2.0) * stk_canvas_get_row_height (canvas);
}

static void
draw (StkCanvas *canvas, const StkPainter *painter, const StkViewport *view)
{
  StkTimeline *self = STK_TIMELINE (canvas);
  int row_height = stk_canvas_get_row_height (canvas);
  StkLanesView lanes = {
    .painter = painter,
    .start = time_at (self, 0),
    .scale = stk_share (view->content_width, get_duration (self)),
    .top = row_height - view->y,
    .width = view->width,
    .row_height = row_height,
    .first_row = view->y / row_height,
    .last_row = (view->y + view->height) / row_height,
    .colouring = self->state->colouring,
    .fills = self->fills,
    .matches = self->matches,
    .selected = self->state->selected.function,
  };

  if (self->lanes == NULL || lanes.scale <= 0)
    return;
  stk_lanes_draw (self->lanes, &lanes);
  stk_axis_draw (painter, stk_rect (0, 0, view->width, row_height),
                 lanes.start - self->state->profile->start, lanes.scale);
}

static void
draw_overlay (StkCanvas *canvas, const StkPainter *painter, const StkViewport *view)
{
  StkTimeline *self = STK_TIMELINE (canvas);
  const StkLane *lane = get_current_lane (self);
  double row_height = stk_canvas_get_row_height (canvas);
  double left = round (x_of (self, view, MIN (self->from, self->to))),
         right = round (x_of (self, view, MAX (self->from, self->to)));
  GdkRGBA veil = stk_rgba (stk_palette_background (painter->dark), 0.55f),
          accent = stk_rgba (stk_palette_accent (painter->dark), 1);

  if (self->from != self->to)
    {
      stk_painter_fill (painter, stk_rect (0, 0, left, view->height), veil);
      stk_painter_fill (painter, stk_rect (right, 0, view->width - right, view->height), veil);
      stk_painter_fill (painter, stk_rect (left, 0, 2, view->height), accent);
      stk_painter_fill (painter, stk_rect (right - 1, 0, 2, view->height), accent);
    }
  if (lane != NULL && gtk_widget_has_visible_focus (GTK_WIDGET (self)))
    stk_painter_outline (
        painter,
        stk_rect (0, (lane->first_row + 1) * row_height - view->y, view->width, row_height), 2,
        accent);
}

static char *
dup_tooltip (StkCanvas *canvas, double x, double y, graphene_rect_t *area)
{
  StkTimeline *self = STK_TIMELINE (canvas);
  guint32 node = self->lanes
                     ? stk_lanes_find_node (self->lanes, row_at (self, y), time_at (self, x))
                     : STK_ROOT;
  const StkStatus *status =
      self->lanes ? stk_lanes_find_status (self->lanes, row_at (self, y), time_at (self, x)) : NULL;
  double start, end;

  if (node == STK_ROOT && status == NULL)
    return NULL;
  stk_lanes_find_extent (self->lanes, row_at (self, y), time_at (self, x), &start, &end);

  g_autofree char *length = stk_format_seconds (end - start);
  g_autofree char *offset = stk_format_seconds (start - self->state->profile->start);
  /* Translators: how long a call took, and when it began. */
  g_autofree char *when = g_strdup_printf (_ ("%s, starting at %s"), length, offset);

  *area = stk_rect (x - 2, y - 2, 4, 4);
  if (status != NULL)
    {
      g_autofree char *wait = status->state == STK_STATE_WAITING ? stk_status_describe (status)
                                                                 : g_strdup ("");

      return stk_tooltip_markup (stk_state_get_label (status->state), wait, when, NULL);
    }

  StkFrame frame = stk_profile_leaf (self->state->profile, node);
  const StkFunction *function = stk_profile_function (self->state->profile, frame.function);
  g_autofree char *place = stk_format_place (function->file, frame.line);

  return stk_tooltip_markup (stk_function_get_label (function), place, when, NULL);
}

static void
zoom_around (StkTimeline *self, double zoom, double time, double x)
{
  StkCanvas *canvas = STK_CANVAS (self);
  StkViewport view = stk_canvas_get_viewport (canvas);

  self->zoom = CLAMP (zoom, 1, MAX_ZOOM);
  stk_canvas_invalidate (canvas);
  stk_canvas_scroll_to (canvas,
                        stk_share (time - self->state->profile->start, get_duration (self))
                                * view.width * self->zoom
                            - x,
                        view.y);
}

static void
toggle_lane (StkTimeline *self, StkLane *lane)
{
  stk_lanes_toggle (self->lanes, lane);
  stk_canvas_invalidate (STK_CANVAS (self));
}

static void
click (StkTimeline *self, double x, double y)
{
  StkLane *lane = stk_lanes_find (self->lanes, row_at (self, y));
  guint32 node = stk_lanes_find_node (self->lanes, row_at (self, y), time_at (self, x));

  if (node != STK_ROOT)
    {
      StkFrame frame = stk_profile_leaf (self->state->profile, node);

      stk_exploration_select (self->exploration, frame.function, frame.line);
    }
  else if (lane != NULL && lane->first_row == row_at (self, y))
    toggle_lane (self, lane);
  else
    stk_exploration_set_range (self->exploration, 0, 0);
}

static void
drag_update_cb (StkTimeline *self, double across, double down, GtkGestureDrag *gesture)
{
  gboolean far = fabs (across) >= MIN_DRAG;
  double x;

  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  self->from = far ? time_at (self, x) : self->state->query.from;
  self->to = far ? time_at (self, x + across) : self->state->query.to;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
drag_end_cb (StkTimeline *self, double across, double down, GtkGestureDrag *gesture)
{
  double x, y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (fabs (across) >= MIN_DRAG)
    stk_exploration_set_range (self->exploration, time_at (self, x), time_at (self, x + across));
  else if (self->lanes != NULL && fabs (down) < MIN_DRAG)
    click (self, x, y);
}

static void
motion_cb (StkTimeline *self, double x, double y)
{
  self->pointer_x = x;
}

static gboolean
scroll_cb (StkTimeline *self, double across, double down, GtkEventController *controller)
{
  if (!(gtk_event_controller_get_current_event_state (controller) & GDK_CONTROL_MASK))
    return FALSE;
  zoom_around (self, self->zoom * pow (1.3, -CLAMP (down, -1, 1)), time_at (self, self->pointer_x),
               self->pointer_x);
  return TRUE;
}

static void
move_lane (StkTimeline *self, int step)
{
  double row_height = stk_canvas_get_row_height (STK_CANVAS (self));

  if (self->lane + step < self->lanes->lanes->len)
    self->lane += step;

  const StkLane *lane = get_current_lane (self);
  g_autofree char *name = stk_lanes_dup_name (self->lanes, lane);

  stk_canvas_describe (STK_CANVAS (self), name);
  stk_canvas_reveal (STK_CANVAS (self), lane->first_row * row_height,
                     (lane->first_row + 3) * row_height);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* Moves the range, or with `resize` its end. The first step makes one at the left edge. */
static void
move_range (StkTimeline *self, int direction, gboolean resize)
{
  const StkProfile *profile = self->state->profile;
  double size = get_duration (self) / self->zoom / KEY_STEPS;
  double step = CLAMP (direction * size, resize ? -size : profile->start - self->from,
                       profile->end - self->to);

  if (self->from == self->to)
    stk_exploration_set_range (self->exploration, time_at (self, 0), time_at (self, 0) + size);
  else if (!resize)
    stk_exploration_set_range (self->exploration, self->from + step, self->to + step);
  else if (self->to + step > self->from + size / 2)
    stk_exploration_set_range (self->exploration, self->from, self->to + step);
  if (self->from < time_at (self, 0)
      || self->to > time_at (self, gtk_widget_get_width (GTK_WIDGET (self))))
    zoom_around (self, self->zoom, direction < 0 ? self->from : self->to,
                 gtk_widget_get_width (GTK_WIDGET (self)) / 2.0);
}

static gboolean
key_pressed_cb (StkTimeline *self, guint key, guint code, GdkModifierType state)
{
  if (get_current_lane (self) == NULL || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    move_lane (self, key == GDK_KEY_Up ? -1 : 1);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    move_range (self, key == GDK_KEY_Left ? -1 : 1, (state & GDK_SHIFT_MASK) != 0);
  else if (key == GDK_KEY_Return || key == GDK_KEY_space)
    toggle_lane (self, get_current_lane (self));
  else if (key == GDK_KEY_Escape && self->from != self->to)
    stk_exploration_set_range (self->exploration, 0, 0);
  else
    return FALSE;
  return TRUE;
}

static void
lanes_finish (gpointer job, gpointer owner)
{
  StkTimeline *self = owner;
  StkLanes **lanes = job;

  g_clear_pointer (&self->lanes, stk_lanes_free);
  self->lanes = g_steal_pointer (lanes);
  self->lane = 0;
  stk_canvas_invalidate (STK_CANVAS (self));
}

static void
lanes_run (gpointer job)
{
  stk_lanes_measure (*(StkLanes **) job);
}

static void
lanes_free (gpointer job)
{
  g_clear_pointer ((StkLanes **) job, stk_lanes_free);
  g_free (job);
}

static void
update (gpointer view, StkChanges changes)
{
  StkTimeline *self = view;
  const StkViewState *state = self->state;

  self->from = state->query.from;
  self->to = state->query.to;
  if (self->lanes != NULL && stk_lanes_fit (self->lanes, state))
    stk_worker_submit (self->worker, NULL);
  else if (changes & (STK_CHANGED_QUERY | STK_CHANGED_STYLE))
    {
      StkLanes *lanes = stk_lanes_new (state);

      stk_worker_submit (self->worker, g_memdup2 (&lanes, sizeof (gpointer)));
    }
  if (changes & STK_CHANGED_SEARCH)
    {
      g_free (self->matches);
      self->matches = *state->search ? stk_profile_search (state->profile, state->search) : NULL;
    }
  /* A new range only moves the overlay. */
  if (changes & (STK_CHANGED_SEARCH | STK_CHANGED_SELECTION | STK_CHANGED_STYLE))
    stk_canvas_invalidate (STK_CANVAS (self));
  else if (changes & STK_CHANGED_QUERY)
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
finalize (GObject *object)
{
  StkTimeline *self = STK_TIMELINE (object);

  stk_worker_free (self->worker);
  g_clear_pointer (&self->lanes, stk_lanes_free);
  g_clear_pointer (&self->fills, stk_fills_free);
  g_free (self->matches);
  G_OBJECT_CLASS (stk_timeline_parent_class)->finalize (object);
}

static void
stk_timeline_class_init (StkTimelineClass *klass)
{
  StkCanvasClass *canvas_class = STK_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  canvas_class->measure_content = measure_content;
  canvas_class->draw = draw;
  canvas_class->draw_overlay = draw_overlay;
  canvas_class->dup_tooltip = dup_tooltip;
}

static void
stk_timeline_init (StkTimeline *self)
{
  static const StkJobKind kind = { lanes_run, lanes_finish, lanes_free };
  GtkEventController *drag = GTK_EVENT_CONTROLLER (gtk_gesture_drag_new ());

  self->worker = stk_worker_new (&kind, self);
  self->zoom = 1;
  stk_widget_set_label (self, _ ("Timeline"));
  stk_follow (drag, "drag-update", drag_update_cb, self);
  stk_listen (self, drag, "drag-end", drag_end_cb);
  stk_listen (self, gtk_event_controller_motion_new (), "motion", motion_cb);
  stk_listen (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
              "scroll", scroll_cb);
  stk_listen (self, gtk_event_controller_key_new (), "key-pressed", key_pressed_cb);
}

StkTimeline *
stk_timeline_new (StkExploration *exploration)
{
  StkTimeline *self = g_object_new (STK_TYPE_TIMELINE, NULL);

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->exploration = exploration;
  self->state = stk_exploration_get_state (exploration);
  self->fills = stk_fills_new (self->state->profile);
  stk_exploration_attach (exploration, self, update);
  return self;
}

void
stk_timeline_zoom_by (StkTimeline *self, double factor)
{
  g_return_if_fail (STK_IS_TIMELINE (self));

  double middle = gtk_widget_get_width (GTK_WIDGET (self)) / 2.0;

  zoom_around (self, self->zoom * factor, time_at (self, middle), middle);
}

void
stk_timeline_fit (StkTimeline *self)
{
  g_return_if_fail (STK_IS_TIMELINE (self));

  double zoom = MIN (stk_share (get_duration (self), self->to - self->from), MAX_ZOOM);

  zoom_around (self, zoom != self->zoom ? zoom : 1, self->from, 0);
}
