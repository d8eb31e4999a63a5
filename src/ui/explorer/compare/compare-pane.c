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
#include "ui/opening/recent.h"

#include <glib/gi18n.h>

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
  AdwBin *result;
  StkFlameView *flame;
  StkChangeTable *table;

  const StkViewState *state;
  StkReport *baseline; /* NULL for the other processes of this report */
  StkSpeed speed;      /* against the baseline */
  StkWorker *worker;
  GCancellable *opening;
};

G_DEFINE_FINAL_TYPE (StkComparePane, stk_compare_pane, ADW_TYPE_BIN)

typedef struct
{
  StkProfile *before, *after;
  StkQuery *before_query, *after_query;
  StkDiffClock clock;
  StkTree *tree;
  StkChange *changes;
  StkDiff *diff;
} Job;

static void
show_page (StkComparePane *self, const char *name)
{
  gtk_stack_set_visible_child_name (self->stack, name);
  gtk_widget_set_visible (self->bar, g_str_equal (name, "result"));
}

static void
follow_selection (StkComparePane *self)
{
  stk_change_table_filter (self->table, self->state->search, self->state->selected.function);
  stk_flame_graph_select_function (stk_flame_view_get_graph (self->flame),
                                   self->state->selected.function);
}

/* Two recordings of one job have one title, and two files may have one name. */
static char *
dup_distinct_name (const StkReport *report, const StkReport *other)
{
  GFile *origin = stk_report_get_origin (report);
  g_autofree char *label = NULL;
  g_autofree char *other_label = NULL;

  if (!g_str_equal (report->title, other->title) || origin == NULL
      || stk_report_get_origin (other) == NULL)
    return g_strdup (report->title);
  label = stk_file_dup_label (origin);
  other_label = stk_file_dup_label (stk_report_get_origin (other));
  return g_str_equal (label, other_label) ? g_file_get_parse_name (origin)
                                          : g_steal_pointer (&label);
}

static char *
describe_sides (const StkReport *before, const StkReport *after)
{
  g_autofree char *first = dup_distinct_name (before, after);
  g_autofree char *second = dup_distinct_name (after, before);

  /* Translators: the names of two recordings. */
  return g_strdup_printf (_ ("From “%s” to “%s”"), first, second);
}

static char *
dup_heading (StkComparePane *self)
{
  const StkReport *report = self->state->report;
  gulong n_chosen = gtk_bitset_get_size (self->state->processes);
  const char *chosen = n_chosen == 1 ? stk_report_get_label (
                           report,
                           stk_capture_process (report->capture,
                                                gtk_bitset_get_minimum (self->state->processes)))
                                     : NULL;

  if (self->baseline != NULL)
    return describe_sides (self->baseline, report);
  if (chosen != NULL)
    /* Translators: a process, such as "Rank 2". */
    return g_strdup_printf (_ ("%s against the others"), chosen);
  return g_strdup_printf (
      ngettext ("%lu process against the others", "%lu processes against the others", n_chosen),
      n_chosen);
}

static void
job_run (gpointer data)
{
  Job *job = data;
  g_autoptr (StkTree) before = stk_tree_new (job->before, job->before_query);

  job->tree = stk_tree_new (job->after, job->after_query);
  job->changes = stk_diff_trees (before, job->tree, &job->clock);
  job->diff = stk_diff_new (job->before, job->before_query, job->after, job->after_query,
                            &job->clock);
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;
  StkComparePane *self = owner;
  g_autofree char *heading = dup_heading (self);
  g_autofree char *summary = self->baseline ? stk_speed_dup_summary (&self->speed, job->diff)
                                            : NULL;

  gtk_label_set_text (self->summary, summary ? summary : "");
  gtk_widget_set_visible (GTK_WIDGET (self->summary), summary != NULL);
  stk_line_set_text (self->heading, heading);
  stk_flame_view_set_changes (self->flame, job->tree, g_steal_pointer (&job->changes),
                              job->diff->basis);
  stk_change_table_set_diff (self->table, g_steal_pointer (&job->diff),
                             self->baseline ? _ ("Before") : _ ("Others"),
                             self->baseline ? _ ("After") : _ ("Chosen"));
  follow_selection (self);
  show_page (self, "result");
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_profile_unref (job->before);
  stk_profile_unref (job->after);
  stk_query_free (job->before_query);
  stk_query_free (job->after_query);
  g_clear_pointer (&job->tree, stk_tree_unref);
  g_clear_pointer (&job->diff, stk_diff_free);
  g_free (job->changes);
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

  Job job = { stk_profile_ref (self->baseline ? self->baseline->capture->profile : state->profile),
              stk_profile_ref (state->profile), stk_query_copy (&before), stk_query_copy (&after),
              self->baseline
                  ? stk_baseline_clock_in_report (state, self->baseline, threads, &self->speed)
                  : stk_baseline_clock_of_others (state, threads) };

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
  if (baseline != NULL)
    self->speed = stk_speed_compare (baseline->capture, self->state->report->capture, FALSE);
  compare (self);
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
others_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_compare_pane_set_baseline (widget, NULL);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  StkComparePane *self = STK_COMPARE_PANE (widget);

  return gtk_widget_get_visible (self->bar) && gtk_widget_grab_focus (GTK_WIDGET (self->flame));
}

static void
dispose (GObject *object)
{
  StkComparePane *self = STK_COMPARE_PANE (object);

  stop_opening (self);
  g_clear_pointer (&self->worker, stk_worker_free);
  g_clear_pointer (&self->baseline, stk_report_unref);
  G_OBJECT_CLASS (stk_compare_pane_parent_class)->dispose (object);
}

static void
stk_compare_pane_class_init (StkComparePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  widget_class->grab_focus = grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("compare/compare-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, bar);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, heading);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, summary);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, stack);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, start);
  gtk_widget_class_bind_template_child (widget_class, StkComparePane, result);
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
  return GTK_WIDGET (self);
}
