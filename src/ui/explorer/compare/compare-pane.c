#include "config.h"

#include "store/open.h"
#include "ui/compat.h"
#include "ui/explorer/common/split.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/compare-page.h"
#include "ui/explorer/compare/baseline.h"
#include "ui/explorer/compare/change-table.h"
#include "ui/explorer/flame/flame-view.h"
#include "ui/explorer/views.h"
#include "ui/reports/finder.h"

#include <glib/gi18n.h>

#define MAX_EARLIER 5

#define STK_TYPE_COMPARE_PANE (stk_compare_pane_get_type ())
G_DECLARE_FINAL_TYPE (StkComparePane, stk_compare_pane, STK, COMPARE_PANE, AdwBin)

struct _StkComparePane
{
  AdwBin parent_instance;
  GtkWidget *bar;
  GtkLabel *heading;
  GtkLabel *summary;
  GtkStack *stack;
  AdwStatusPage *start;
  GtkListBox *earlier;
  GMenu *earlier_menu;
  AdwBin *result;
  StkFlameView *flame;
  StkChangeTable *table;

  const StkViewState *state;
  StkReport *baseline; /* NULL for the other processes of this report */
  StkReportDiff *diff;
  StkWorker *worker;
  StkWorker *finder;
  GCancellable *opening;
};

G_DEFINE_FINAL_TYPE (StkComparePane, stk_compare_pane, ADW_TYPE_BIN)

typedef struct
{
  StkDiffSide before, after;
  gboolean of_peers;
  StkDiffClock clock; /* for peers */
  gboolean same_work; /* else */
  StkReportDiff *diff;
} Job;

static void
show_page (StkComparePane *self, const char *name)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkRoot *root = gtk_widget_get_root (widget);
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;
  gboolean takes_focus = focus != NULL
                         && (focus == widget || gtk_widget_is_ancestor (focus, widget))
                         && g_strcmp0 (name, gtk_stack_get_visible_child_name (self->stack)) != 0;

  gtk_stack_set_visible_child_name (self->stack, name);
  gtk_widget_set_visible (self->bar, g_str_equal (name, "result"));

  /* The page's keys work only while the focus is on something that is shown. */
  gtk_widget_set_focusable (widget, g_str_equal (name, "loading"));
  if (takes_focus && !gtk_widget_grab_focus (widget))
    gtk_widget_child_focus (widget, GTK_DIR_TAB_FORWARD);
}

static void
follow_selection (StkComparePane *self)
{
  stk_change_table_filter (self->table, self->state->search, self->state->selected.function);
  stk_flame_graph_select_function (stk_flame_view_get_graph (self->flame),
                                   self->state->selected.function);
}

static void
job_run (gpointer data)
{
  Job *job = data;

  job->diff = job->of_peers ? stk_report_diff_new_of_peers (job->before, job->after, &job->clock)
                            : stk_report_diff_new (job->before, job->after, job->same_work);
}

static void
job_finish (gpointer data, gpointer owner)
{
  StkReportDiff *diff = ((Job *) data)->diff;
  StkComparePane *self = owner;
  g_autofree char *heading = stk_report_diff_dup_heading (diff);
  g_autofree char *summary = diff->of_peers ? NULL
                                            : stk_speed_dup_summary (&diff->speed, diff->diff);

  stk_prose_set_text (self->summary, summary);
  (diff->speed.state <= STK_SPEED_AT_BEST
       ? gtk_widget_add_css_class
       : gtk_widget_remove_css_class) (GTK_WIDGET (self->summary), "title-3");
  stk_line_set_text (self->heading, heading);
  stk_change_table_set_diff (self->table, diff->diff, diff->of_peers ? _ ("Others") : _ ("Before"),
                             diff->of_peers ? _ ("Chosen") : _ ("After"));
  stk_flame_view_set_changes (self->flame, diff->tree,
                              g_memdup2 (diff->changes, diff->tree->n_nodes * sizeof (StkChange)),
                              diff->diff->basis);
  /* Only now has the table let go of the last one. */
  g_clear_pointer (&self->diff, stk_report_diff_unref);
  self->diff = stk_report_diff_ref (diff);
  follow_selection (self);
  show_page (self, "result");
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_report_unref (job->before.report);
  stk_report_unref (job->after.report);
  stk_query_free (job->before.query);
  stk_query_free (job->after.query);
  g_clear_pointer (&job->diff, stk_report_diff_unref);
  g_free (job);
}

static const char *
explain_start (StkComparePane *self)
{
  if (self->baseline != NULL)
    return _ ("The earlier recording has no samples. Choose another one.");
  if (self->state->report->capture->processes->len > 1)
    return _ (
        "Select a process in the sidebar to compare it with the others, or choose an earlier recording.");
  return _ ("Choose an earlier recording to see what has changed.");
}

static void
compare (StkComparePane *self)
{
  const StkViewState *state = self->state;
  g_autoptr (GArray) threads = self->baseline ? stk_baseline_in_report (state, self->baseline)
                                              : stk_baseline_of_others (state);
  StkQuery before = state->query, after = state->query;

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "compare.others",
                                 self->baseline != NULL
                                     && state->report->capture->processes->len > 1);
  if (threads->len == 0)
    {
      stk_worker_submit (self->worker, NULL);
      adw_status_page_set_description (self->start, explain_start (self));
      show_page (self, "start");
      return;
    }

  /* Lines are ignored because they move between versions. A range of time applies only to this
   * recording. */
  before.by_line = after.by_line = FALSE;
  before.threads = threads;
  if (self->baseline != NULL)
    before.from = before.to = 0;

  Job job = {
    { stk_report_ref (self->baseline ? self->baseline : state->report), stk_query_copy (&before) },
    { stk_report_ref (state->report), stk_query_copy (&after) },
    .of_peers = self->baseline == NULL,
  };

  if (job.of_peers)
    job.clock = stk_baseline_clock_of_others (state, threads);
  else
    job.same_work = stk_baseline_is_same_work (state, self->baseline, threads);
  stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
}

static void
update (gpointer view, StkChanges changes)
{
  StkComparePane *self = view;

  if (changes & STK_CHANGED_STYLE)
    stk_flame_graph_set_root_at_bottom (stk_flame_view_get_graph (self->flame),
                                        self->state->root_at_bottom);
  if (changes & STK_CHANGED_SEARCH)
    stk_flame_view_set_search (self->flame, self->state->search);
  if (changes & (STK_CHANGED_SEARCH | STK_CHANGED_SELECTION))
    follow_selection (self);
  if (changes & STK_CHANGED_QUERY)
    compare (self);
}

static void
stop_opening (StkComparePane *self)
{
  g_cancellable_cancel (self->opening);
  g_clear_object (&self->opening);
}

void
stk_compare_pane_set_baseline (GtkWidget *pane, StkReport *baseline)
{
  g_return_if_fail (GTK_IS_WIDGET (pane));

  StkComparePane *self = STK_COMPARE_PANE (pane);

  stop_opening (self);
  g_clear_pointer (&self->baseline, stk_report_unref);
  self->baseline = baseline ? stk_report_ref (baseline) : NULL;
  compare (self);
}

StkReportDiff *
stk_compare_pane_get_diff (GtkWidget *pane)
{
  g_return_val_if_fail (STK_IS_COMPARE_PANE (pane), NULL);

  return gtk_widget_get_visible (STK_COMPARE_PANE (pane)->bar) ? STK_COMPARE_PANE (pane)->diff
                                                               : NULL;
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer pane)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (StkReport) report = stk_report_open_finish (result, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (report == NULL)
    {
      stk_alert (pane, _ ("Could Not Open the Recording"), error->message);
      compare (pane);
      return;
    }
  stk_compare_warn_if_partial (pane, report);
  stk_compare_pane_set_baseline (pane, report);
}

void
stk_compare_warn_if_partial (GtkWidget *parent, const StkReport *side)
{
  g_return_if_fail (GTK_IS_WIDGET (parent));
  g_return_if_fail (side != NULL);

  if (side->partial && side->problems->len > 0)
    stk_alert (parent, _ ("Only Part of the Recording Is Compared"),
               g_ptr_array_index (side->problems, 0));
}

static void
chosen_cb (GFile *file, gpointer pane)
{
  StkComparePane *self = pane;

  stop_opening (self);
  self->opening = g_cancellable_new ();
  show_page (self, "loading");
  stk_report_open_async (&file, 1, STK_OPEN_NO_ORDER, self->opening, NULL, opened_cb, self);
}

static void
choose_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  if (g_str_equal (name, "compare.choose-folder"))
    stk_choose_folder (widget, _ ("Choose an Earlier Report"), chosen_cb);
  else
    stk_choose_file (widget, _ ("Choose an Earlier Profile"), chosen_cb);
}

static void
with_action (GtkWidget *widget, const char *name, GVariant *uri)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (uri, NULL));

  chosen_cb (file, widget);
}

static void
offer (StkComparePane *self, const StkSavedReport *saved)
{
  g_autofree char *uri = g_file_get_uri (saved->folder);
  g_autofree char *name = stk_saved_report_dup_name (saved);
  g_autoptr (GString) label = g_string_new (name);
  g_autoptr (GMenuItem) item = NULL;
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child",
                                 stk_saved_report_widget_new (saved), "action-target",
                                 g_variant_new_string (uri), "action-name", "compare.with", NULL);

  stk_widget_set_label (row, name);
  gtk_list_box_append (self->earlier, row);
  gtk_widget_set_visible (GTK_WIDGET (self->earlier), TRUE);

  g_string_replace (label, "_", "__", 0);
  item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target (item, "compare.with", "s", uri);
  g_menu_append_item (self->earlier_menu, item);
}

static void
found_cb (gpointer pane, GPtrArray *reports)
{
  StkComparePane *self = pane;
  const StkRecordingInfo *recording = self->state->report->capture->recording;
  guint n_offered = 0;

  for (guint i = 0; i < reports->len && n_offered < MAX_EARLIER; i++)
    {
      const StkSavedReport *saved = g_ptr_array_index (reports, i);

      if (g_str_equal (saved->job, recording->name)
          && g_date_time_compare (saved->started, recording->started) < 0)
        {
          offer (self, saved);
          n_offered++;
        }
    }
}

static void
find_earlier (StkComparePane *self)
{
  const StkReport *report = self->state->report;
  g_autoptr (GFile) beside = report->folder != NULL ? g_file_get_parent (report->folder) : NULL;

  if (report->capture->recording->name != NULL && report->capture->recording->started != NULL)
    stk_report_finder_search (self->finder, beside, found_cb);
}

static void
others_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_compare_pane_set_baseline (widget, NULL);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  StkComparePane *self = STK_COMPARE_PANE (widget);

  if (gtk_widget_get_visible (self->bar))
    return gtk_widget_grab_focus (GTK_WIDGET (self->flame));
  return gtk_widget_get_focusable (widget)
         && GTK_WIDGET_CLASS (stk_compare_pane_parent_class)->grab_focus (widget);
}

static void
dispose (GObject *object)
{
  StkComparePane *self = STK_COMPARE_PANE (object);

  stop_opening (self);
  g_clear_pointer (&self->worker, stk_worker_free);
  g_clear_pointer (&self->finder, stk_worker_free);
  g_clear_pointer (&self->baseline, stk_report_unref);
  G_OBJECT_CLASS (stk_compare_pane_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  g_clear_pointer (&STK_COMPARE_PANE (object)->diff, stk_report_diff_unref);
  G_OBJECT_CLASS (stk_compare_pane_parent_class)->finalize (object);
}

static void
stk_compare_pane_class_init (StkComparePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->grab_focus = grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("compare/compare-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, bar);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, heading);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, summary);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, stack);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, start);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, result);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, earlier);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, earlier_menu);
  gtk_widget_class_install_action (widget_class, "compare.with", "s", with_action);
  gtk_widget_class_install_action (widget_class, "compare.choose-folder", NULL, choose_action);
  gtk_widget_class_install_action (widget_class, "compare.choose-file", NULL, choose_action);
  gtk_widget_class_install_action (widget_class, "compare.others", NULL, others_action);
}

static void
stk_compare_pane_init (StkComparePane *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->worker = stk_worker_new (&kind, self);
  self->finder = stk_report_finder_new (self);
  self->flame = STK_FLAME_VIEW (stk_flame_view_new ());
  self->table = g_object_new (STK_TYPE_CHANGE_TABLE, NULL);
  stk_flame_view_set_legend (self->flame, STK_LEGEND_CHANGES);
  adw_bin_set_child (
      self->result, stk_split_new (GTK_WIDGET (self->flame), GTK_WIDGET (self->table), 1200, 0.42));
  show_page (self, "loading");
}

GtkWidget *
stk_compare_pane_new (StkExploration *exploration)
{
  StkComparePane *self = g_object_new (STK_TYPE_COMPARE_PANE, NULL);

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->state = stk_exploration_get_state (exploration);
  stk_follow (stk_flame_view_get_graph (self->flame), "frame-picked", stk_exploration_select,
              exploration);
  stk_follow (self->table, "function-selected", stk_exploration_select, exploration);
  stk_exploration_attach (exploration, self, update);
  find_earlier (self);
  return GTK_WIDGET (self);
}
