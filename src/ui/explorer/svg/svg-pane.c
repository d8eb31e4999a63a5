#include "config.h"

#include "store/svg.h"
#include "ui/compat.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/svg/svg-canvas.h"
#include "ui/explorer/views.h"

#define STK_TYPE_SVG_PANE (stk_svg_pane_get_type ())
G_DECLARE_FINAL_TYPE (StkSvgPane, stk_svg_pane, STK, SVG_PANE, AdwBin)

struct _StkSvgPane
{
  AdwBin parent_instance;
  GtkLabel *name;
  GtkWidget *open;
  GtkStack *stack;
  StkSvgCanvas *canvas;
  AdwStatusPage *error;

  const StkViewState *state;
  const StkRecordedProcess *process;
  StkWorker *worker;
};

G_DEFINE_FINAL_TYPE (StkSvgPane, stk_svg_pane, ADW_TYPE_BIN)

typedef struct
{
  StkReport *report;
  const StkRecordedProcess *process;
  StkSvgFrames *frames;
  GError *error;
} Job;

static void
show_error (StkSvgPane *self, const char *message)
{
  stk_status_set_plain_description (self->error, message);
  gtk_stack_set_visible_child_name (self->stack, "error");
}

static void
job_run (gpointer data)
{
  Job *job = data;
  g_autoptr (GBytes) svg = stk_report_load_svg (job->report, job->process, NULL, &job->error);

  if (svg != NULL)
    job->frames = stk_svg_frames_read (svg, &job->error);
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;
  StkSvgPane *self = owner;

  if (job->frames == NULL)
    {
      show_error (self, job->error->message);
      return;
    }
  stk_svg_canvas_set_frames (self->canvas, g_steal_pointer (&job->frames));
  gtk_stack_set_visible_child_name (self->stack, "picture");
  gtk_widget_set_visible (self->open, job->report->folder != NULL && job->process->svg != NULL);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_report_unref (job->report);
  g_clear_pointer (&job->frames, stk_svg_frames_unref);
  g_clear_error (&job->error);
  g_free (job);
}

static const StkRecordedProcess *
choose_process (const StkViewState *state)
{
  const StkCapture *capture = state->report->capture;

  for (guint32 i = 0; i < capture->processes->len; i++)
    if (stk_view_state_has_process (state, i) && stk_capture_process (capture, i)->total > 0)
      return stk_capture_process (capture, i);
  return stk_capture_process (capture, gtk_bitset_get_minimum (state->processes));
}

static void
update (gpointer view, StkChanges changes)
{
  StkSvgPane *self = view;
  const StkRecordedProcess *process = choose_process (self->state);

  if (changes & STK_CHANGED_SEARCH)
    stk_svg_canvas_set_search (self->canvas, self->state->search);
  if (process == self->process)
    return;

  Job job = { stk_report_ref (self->state->report), process };
  g_autofree char *name = g_strjoin (" · ", stk_report_get_label (job.report, process),
                                     process->svg, NULL);

  self->process = process;
  stk_line_set_text (self->name, name);
  gtk_widget_set_visible (self->open, FALSE);
  stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
}

static void
open_cb (StkSvgPane *self)
{
  g_autoptr (GFile)
      file = g_file_resolve_relative_path (self->state->report->folder, self->process->svg);

  stk_show_file (GTK_WIDGET (self), file);
}

static void
dispose (GObject *object)
{
  g_clear_pointer (&STK_SVG_PANE (object)->worker, stk_worker_free);
  G_OBJECT_CLASS (stk_svg_pane_parent_class)->dispose (object);
}

static void
stk_svg_pane_class_init (StkSvgPaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  g_type_ensure (STK_TYPE_SVG_CANVAS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("svg/svg-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkSvgPane, name);
  gtk_widget_class_bind_template_child (widget_class, StkSvgPane, open);
  gtk_widget_class_bind_template_child (widget_class, StkSvgPane, stack);
  gtk_widget_class_bind_template_child (widget_class, StkSvgPane, canvas);
  gtk_widget_class_bind_template_child (widget_class, StkSvgPane, error);
}

static void
stk_svg_pane_init (StkSvgPane *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->worker = stk_worker_new (&kind, self);
  stk_follow (self->open, "clicked", open_cb, self);
  stk_follow (self->canvas, "failed", show_error, self);
}

GtkWidget *
stk_svg_pane_new (StkExploration *exploration)
{
  StkSvgPane *self = g_object_new (STK_TYPE_SVG_PANE, NULL);

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->state = stk_exploration_get_state (exploration);
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
