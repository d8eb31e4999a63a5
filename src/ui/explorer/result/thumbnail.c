#include "config.h"

#include "ui/explorer/result/thumbnail.h"

#include "model/profile/flame.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/painter.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"

#include <glib/gi18n.h>
#include <math.h>

#define GRAPH_HEIGHT 40
#define BAR_HEIGHT 6
#define GAP 3
#define MIN_ROWS 5
#define MAX_ROWS 40
#define MIN_SHARE 0.006
#define SPIKE_SHARE 0.1

typedef struct
{
  float x, width; /* from 0 to 1 */
  guint32 depth;
  guint32 function;
  guint32 fills[2]; /* light, dark */
} Box;

struct _StkThumbnail
{
  GtkWidget parent_instance;
  const StkViewState *state;
  const StkRecordedProcess *process;
  StkWorker *worker;
  gboolean requested;
  StkColouring colouring; /* as last requested */
  GArray *boxes;
};

G_DEFINE_FINAL_TYPE (StkThumbnail, stk_thumbnail, GTK_TYPE_WIDGET)

typedef struct
{
  StkReport *report;
  const StkRecordedProcess *process;
  StkColouring colouring;
  GArray *boxes;
} Job;

static void
job_run (gpointer data)
{
  Job *job = data;
  StkProfile *profile = job->report->capture->profile;
  g_autoptr (GArray) threads = stk_analysis_working_threads (job->report->analysis, job->process);
  StkQuery query = { .threads = threads,
                     .python_only = stk_profile_starts_on_python (profile),
                     .fold_launchers = TRUE };
  g_autoptr (StkTree) tree = stk_tree_new (profile, &query);
  g_autoptr (GArray) layout = stk_flame_layout (tree, STK_ROOT, 1, MIN_SHARE, 1, MAX_ROWS);
  g_autoptr (StkTints) tints = stk_tints_new (job->report->analysis, tree, &query, job->colouring);

  for (guint i = 0; i < layout->len; i++)
    {
      const StkFlameBox *each = &g_array_index (layout, StkFlameBox, i);
      guint32 id = tree->nodes[each->node].frame.function;
      const StkFunction *function = stk_profile_function (profile, id);
      Box box = { each->x, each->width, each->depth, id };

      for (guint dark = 0; dark < G_N_ELEMENTS (box.fills); dark++)
        if (tints != NULL)
          box.fills[dark] = stk_tints_get_node_colour (tints, each->node, dark);
        else
          box.fills[dark] = stk_flame_colour (function, dark);
      g_array_append_val (job->boxes, box);
    }
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;
  StkThumbnail *self = owner;

  g_array_set_size (self->boxes, 0);
  g_array_append_vals (self->boxes, job->boxes->data, job->boxes->len);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_report_unref (job->report);
  g_array_unref (job->boxes);
  g_free (job);
}

/* Thin spikes are cut off, so that they do not flatten the rest. */
static guint32
count_rows (StkThumbnail *self)
{
  for (guint i = self->boxes->len; i-- > 0;)
    if (g_array_index (self->boxes, Box, i).width >= SPIKE_SHARE)
      return g_array_index (self->boxes, Box, i).depth + 1;
  return 0;
}

static void
draw_graph (StkThumbnail *self, const StkPainter *painter, int width)
{
  guint32 n_rows = count_rows (self);
  double row_height = (double) GRAPH_HEIGHT / MAX (n_rows, MIN_ROWS);

  stk_painter_fill (painter, stk_rect (0, 0, width, GRAPH_HEIGHT),
                    stk_rgba (stk_palette_background (painter->dark), 1));
  for (guint i = 0; i < self->boxes->len; i++)
    {
      const Box *box = &g_array_index (self->boxes, Box, i);
      double left = round (box->x * width), right = round ((box->x + box->width) * width);
      double top = round ((box->depth - 1) * row_height), bottom = round (box->depth * row_height);

      guint32 fill = box->function == self->state->selected.function
                         ? stk_palette_accent (painter->dark)
                         : box->fills[painter->dark];

      if (box->depth <= MAX (n_rows, MIN_ROWS))
        stk_painter_fill (painter,
                          stk_rect (left, top, right - left - (right - left > 3 && right < width),
                                    bottom - top - (row_height >= 4)),
                          stk_rgba (fill, 1));
    }
}

static void
draw_categories (StkThumbnail *self, const StkPainter *painter, int width)
{
  const StkProcessSummary *summary =
      &self->state->report->analysis->processes[self->process->index];
  double sum = 0, left = 0;

  for (StkCategory i = 0; i < STK_N_CATEGORIES; i++)
    {
      double right = round (width * stk_share (sum += summary->categories[i], summary->working));

      stk_painter_fill (painter, stk_rect (left, GRAPH_HEIGHT + GAP, right - left, BAR_HEIGHT),
                        stk_rgba (stk_palette_category (i, painter->dark), 1));
      left = right;
    }
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *target)
{
  StkThumbnail *self = STK_THUMBNAIL (widget);
  StkPainter painter = stk_painter_begin (widget, target, STK_FONT_SMALL);

  if (self->process == NULL)
    return;
  if (!self->requested || self->colouring != self->state->colouring)
    {
      Job job = { stk_report_ref (self->state->report), self->process, self->state->colouring,
                  g_array_new (FALSE, FALSE, sizeof (Box)) };

      self->requested = TRUE;
      self->colouring = job.colouring;
      stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
    }
  draw_graph (self, &painter, gtk_widget_get_width (widget));
  draw_categories (self, &painter, gtk_widget_get_width (widget));
}

static void
finalize (GObject *object)
{
  stk_worker_free (STK_THUMBNAIL (object)->worker);
  g_array_unref (STK_THUMBNAIL (object)->boxes);
  G_OBJECT_CLASS (stk_thumbnail_parent_class)->finalize (object);
}

static void
stk_thumbnail_class_init (StkThumbnailClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->snapshot = snapshot;
  gtk_widget_class_set_css_name (widget_class, "stkthumbnail");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
stk_thumbnail_init (StkThumbnail *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  self->worker = stk_worker_new (&kind, self);
  self->boxes = g_array_new (FALSE, FALSE, sizeof (Box));
  g_object_set (self, "height-request", GRAPH_HEIGHT + GAP + BAR_HEIGHT, "overflow",
                GTK_OVERFLOW_HIDDEN, NULL);
}

char *
stk_categories_describe (const StkProcessSummary *summary)
{
  GString *text = g_string_new (NULL);

  g_return_val_if_fail (summary != NULL, NULL);

  for (StkCategory i = 0; i < STK_N_CATEGORIES; i++)
    {
      g_autofree char *share = stk_format_share (
          stk_share (summary->categories[i], summary->working));

      if (summary->categories[i] > 0)
        /* Translators: a category of time, such as "Waiting", and its percentage. */
        g_string_append_printf (g_string_append (text, text->len > 0 ? "\n" : ""), _ ("%s: %s"),
                                stk_category_label (i), share);
    }
  return g_string_free (text, FALSE);
}

void
stk_thumbnail_set_process (StkThumbnail *self, const StkViewState *state,
                           const StkRecordedProcess *process)
{
  g_return_if_fail (STK_IS_THUMBNAIL (self));
  g_return_if_fail (state != NULL);
  g_return_if_fail (process != NULL);

  g_autofree char *categories = stk_categories_describe (
      &state->report->analysis->processes[process->index]);

  self->state = state;
  self->process = process;
  self->requested = FALSE;
  stk_worker_submit (self->worker, NULL);
  g_array_set_size (self->boxes, 0);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), categories);
  stk_widget_set_label (self, categories);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
