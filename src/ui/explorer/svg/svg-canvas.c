#include "config.h"

#include "ui/explorer/svg/svg-canvas.h"

#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"

#include <glib/gi18n.h>

/* Drawn above and below the view, for scrolling. */
#define SPARE_ROWS 20

struct _StkSvgCanvas
{
  StkCanvas parent_instance;
  StkSvgFrames *frames;
  char *search;
  StkWorker *worker;
  StkSvgTile requested;
  StkSvgTile shown;
  GdkTexture *texture;
};

static guint failed_signal;

G_DEFINE_FINAL_TYPE (StkSvgCanvas, stk_svg_canvas, STK_TYPE_CANVAS)

typedef struct
{
  StkSvgFrames *frames;
  StkSvgTile tile;
  char *search;
  GdkTexture *texture;
  GError *error;
} Job;

static void
job_run (gpointer data)
{
  Job *job = data;

  job->texture = stk_svg_frames_draw (job->frames, &job->tile, job->search, &job->error);
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;
  StkSvgCanvas *self = owner;

  self->shown = job->tile;
  g_set_object (&self->texture, job->texture);
  stk_canvas_invalidate (STK_CANVAS (self));
  if (job->error != NULL)
    g_signal_emit (self, failed_signal, 0, job->error->message);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_svg_frames_unref (job->frames);
  g_free (job->search);
  g_clear_object (&job->texture);
  g_clear_error (&job->error);
  g_free (job);
}

static void
request (StkSvgCanvas *self, const StkViewport *view, gboolean dark)
{
  const StkSvgTile *have = &self->requested;
  int row_height = stk_canvas_get_row_height (STK_CANVAS (self));
  int scale = gtk_widget_get_scale_factor (GTK_WIDGET (self));
  guint first = view->y / row_height;
  guint end = MIN ((view->y + view->height) / row_height + 1, self->frames->n_rows);

  if (have->width == view->width && have->row_height == row_height && have->scale == scale
      && have->dark == dark && have->first_row <= first && end <= have->first_row + have->n_rows)
    return;
  first -= MIN (first, SPARE_ROWS);
  end = MIN (end + SPARE_ROWS, self->frames->n_rows);
  self->requested = (StkSvgTile){ first, end - first, view->width, row_height, scale, dark };

  Job job = { stk_svg_frames_ref (self->frames), self->requested, g_strdup (self->search) };

  stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
}

static void
measure_content (StkCanvas *canvas, double *width, double *height)
{
  const StkSvgFrames *frames = STK_SVG_CANVAS (canvas)->frames;

  if (frames != NULL)
    *height = (double) frames->n_rows * stk_canvas_get_row_height (canvas);
}

static void
draw (StkCanvas *canvas, const StkPainter *painter, const StkViewport *view)
{
  StkSvgCanvas *self = STK_SVG_CANVAS (canvas);
  double row_height = stk_canvas_get_row_height (canvas);
  graphene_rect_t area = stk_rect (0, self->shown.first_row * row_height - view->y, view->width,
                                   self->shown.n_rows * row_height);

  if (self->frames != NULL && view->width >= 1)
    request (self, view, painter->dark);
  if (self->texture != NULL)
    gtk_snapshot_append_texture (painter->snapshot, self->texture, &area);
}

static char *
dup_tooltip (StkCanvas *canvas, double x, double y, graphene_rect_t *area)
{
  StkSvgCanvas *self = STK_SVG_CANVAS (canvas);
  StkViewport view = stk_canvas_get_viewport (canvas);
  double row_height = stk_canvas_get_row_height (canvas);
  const StkSvgFrame *frame =
      self->frames == NULL
          ? NULL
          : stk_svg_frames_find (self->frames, MAX (view.y + y, 0) / row_height, x / view.width);

  if (frame == NULL)
    return NULL;
  *area = stk_rect (frame->x * view.width, frame->row * row_height - view.y,
                    frame->width * view.width, row_height);
  return stk_tooltip_markup (frame->title, NULL);
}

static void
finalize (GObject *object)
{
  StkSvgCanvas *self = STK_SVG_CANVAS (object);

  stk_worker_free (self->worker);
  g_clear_pointer (&self->frames, stk_svg_frames_unref);
  g_clear_object (&self->texture);
  g_free (self->search);
  G_OBJECT_CLASS (stk_svg_canvas_parent_class)->finalize (object);
}

static void
stk_svg_canvas_class_init (StkSvgCanvasClass *klass)
{
  StkCanvasClass *canvas_class = STK_CANVAS_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  canvas_class->measure_content = measure_content;
  canvas_class->draw = draw;
  canvas_class->dup_tooltip = dup_tooltip;
  failed_signal = g_signal_new ("failed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
stk_svg_canvas_init (StkSvgCanvas *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  self->worker = stk_worker_new (&kind, self);
  self->search = g_strdup ("");
  stk_widget_set_label (self, _ ("Flame graph from the SVG file"));
  stk_follow (self, "notify::scale-factor", stk_canvas_invalidate, self);
}

static void
redraw (StkSvgCanvas *self)
{
  self->requested.width = 0;
  stk_worker_submit (self->worker, NULL);
  stk_canvas_invalidate (STK_CANVAS (self));
}

void
stk_svg_canvas_set_frames (StkSvgCanvas *self, StkSvgFrames *frames)
{
  g_return_if_fail (STK_IS_SVG_CANVAS (self));
  g_return_if_fail (frames != NULL);

  g_clear_pointer (&self->frames, stk_svg_frames_unref);
  g_clear_object (&self->texture);
  self->frames = frames;
  stk_canvas_set_from_bottom (STK_CANVAS (self), frames->root_at_bottom);
  redraw (self);
}

void
stk_svg_canvas_set_search (StkSvgCanvas *self, const char *text)
{
  g_return_if_fail (STK_IS_SVG_CANVAS (self));

  g_free (self->search);
  self->search = g_strdup (text);
  redraw (self);
}
