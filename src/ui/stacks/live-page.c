#include "ui/stacks/live-page.h"

#include "analysis/summary/failures.h"
#include "record/watch/history.h"
#include "store/writer-async.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/flame/flame-view.h"
#include "ui/explorer/report-page.h"
#include "ui/explorer/tables/function-table.h"
#include "ui/page-stack.h"
#include "ui/stacks/keep-watching.h"
#include "ui/stacks/page-frame.h"
#include "ui/stacks/save.h"

#include <glib/gi18n.h>

#define FIRST_WINDOW 15
/* The rules would only say that there are too few samples. */
#define LEAST_JUDGED_SECONDS 2

struct _StkLivePage
{
  AdwBin parent_instance;

  StkPageFrame *frame;
  GtkImage *verdict_icon;
  GtkLabel *verdict;
  GtkPaned *panes;
  StkFunctionTable *table;
  StkFlameView *flame;
  GMenuModel *menu;

  StkLive *live;
  StkFleet *fleet;
  StkTargets *targets;
  StkMode mode;
  GCancellable *gathering; /* set while a snapshot is being made */
  gboolean updating;       /* while the worker has one */
  StkWorker *worker;
  StkCapture *shown; /* with the traces, where it can have them */
  StkReport *report; /* that the verdict is from */
  StkTree *tree;
  guint32 selected; /* a function of the tree's profile, or STK_NONE */

  guint window;
  gboolean paused;
  gboolean parked;
};

enum
{
  PROP_WINDOW = 1,
  PROP_PAUSED,
  PROP_PARKED,
  PROP_WATCHING,
};

G_DEFINE_FINAL_TYPE (StkLivePage, stk_live_page, ADW_TYPE_BIN)

static void
update_title (StkLivePage *self)
{
  const char *state = stk_live_get_error (self->live) != NULL ? _ ("Ended")
                      : self->paused                          ? _ ("Paused")
                                                              : _ ("Live");
  const char *measure = self->mode == STK_MODE_CPU   ? _ ("CPU time")
                        : self->mode == STK_MODE_GIL ? _ ("Time holding the GIL")
                                                     : _ ("Wall time");
  g_autofree char *span = self->window == 0
                              ? g_strdup (_ ("Everything so far"))
                              : g_strdup_printf (
                                  ngettext ("Last %u second", "Last %u seconds", self->window),
                                  self->window);
  g_autofree char *subtitle = g_strjoin (" · ", state, span, measure, NULL);

  stk_page_frame_set_title (self->frame, self->targets->name, subtitle);
}

static void
show_no_samples (StkLivePage *self)
{
  const GError *error = stk_live_get_error (self->live);

  if (error != NULL)
    stk_page_frame_show_status (self->frame, "dialog-warning-symbolic", _ ("Nothing to Watch"),
                                error->message);
  else if (self->paused)
    stk_page_frame_show_status (self->frame, "media-playback-pause-symbolic", _ ("Paused"), NULL);
  else if (self->mode == STK_MODE_WALL)
    stk_page_frame_show_busy (self->frame, _ ("Waiting for Samples…"));
  else
    stk_page_frame_show_status (
        self->frame, "content-loading-symbolic", _ ("No Thread Is Running"),
        _ ("Threads that wait show only in wall-clock mode, which you can choose in the recording options."));
}

typedef struct
{
  StkCapture *capture;
  StkCapture *excerpt; /* may be NULL */
  gboolean parked;
  char *title;
  StkReport *report;
  StkTree *tree;
  StkTable *table;
} Update;

static void
update_run (gpointer data)
{
  Update *job = data;
  g_autoptr (StkReport) of_sums = stk_report_new (job->capture, job->title);
  g_autoptr (GArray) threads = job->parked ? NULL
                                           : stk_analysis_working_threads (of_sums->analysis, NULL);
  StkQuery query = { .threads = threads, .fold_launchers = TRUE };

  if (job->excerpt != NULL)
    stk_excerpt_read (job->excerpt);
  job->report = job->excerpt != NULL ? stk_report_new (job->excerpt, job->title)
                                     : stk_report_ref (of_sums);
  job->tree = stk_tree_new (job->capture->profile, &query);
  job->table = stk_table_functions (job->capture->profile, &query);
}

static void
show_verdict (StkLivePage *self, const StkReport *report)
{
  gboolean is_early = TRUE, is_problem;

  for (guint32 i = 0; i < report->capture->processes->len; i++)
    is_early &= stk_capture_process (report->capture, i)->seconds < LEAST_JUDGED_SECONDS;
  is_problem = !is_early && report->verdict.state == STK_VERDICT_PROBLEM;
  gtk_image_set_from_icon_name (self->verdict_icon, is_problem ? "dialog-warning-symbolic"
                                                               : "dialog-information-symbolic");
  gtk_widget_set_css_classes (GTK_WIDGET (self->verdict_icon),
                              (const char *[]){ is_problem ? "warning" : "dim-label", NULL });
  stk_prose_set_text (self->verdict,
                      is_early ? _ ("It is too early to tell.") : report->verdict.summary);
}

static void
select_function (StkLivePage *self, guint32 function)
{
  self->selected = function;
  stk_function_table_select (self->table, function);
  stk_flame_graph_select_function (stk_flame_view_get_graph (self->flame), function);
}

/* Each snapshot numbers its functions anew. */
static void
show_profile (StkLivePage *self, const Update *job)
{
  StkProfile *profile = job->capture->profile;

  if (self->selected != STK_NONE)
    {
      const StkFunction *function = stk_profile_function (self->tree->profile, self->selected);

      self->selected = stk_profile_find_named (profile, stk_function_get_label (function),
                                               function->file, function->first_line);
    }
  g_clear_pointer (&self->tree, stk_tree_unref);
  self->tree = stk_tree_ref (job->tree);
  stk_function_table_set_table (self->table, profile, job->table);
  stk_flame_view_set_tree (self->flame, job->tree);
}

static void
update_finish (gpointer data, gpointer owner)
{
  Update *job = data;
  StkLivePage *self = owner;
  const GError *error = stk_live_get_error (self->live);
  gboolean has_samples = job->table->total > 0;
  g_autofree char *failures = stk_failures_describe (job->capture);

  self->updating = FALSE;
  g_clear_pointer (&self->shown, stk_capture_unref);
  self->shown = stk_capture_ref (job->excerpt != NULL && self->window > 0 ? job->excerpt
                                                                          : job->capture);
  g_clear_pointer (&self->report, stk_report_unref);
  self->report = stk_report_ref (job->report);
  show_verdict (self, job->report);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.show", has_samples);
  g_object_notify (G_OBJECT (self), "watching");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.save", has_samples);
  stk_page_frame_set_notice (self->frame, !has_samples    ? NULL
                                          : error != NULL ? error->message
                                                          : failures);
  show_profile (self, job);
  if (has_samples)
    stk_page_frame_show_content (self->frame);
  else
    show_no_samples (self);
}

static void
update_free (gpointer data)
{
  Update *job = data;

  stk_capture_unref (job->capture);
  g_free (job->title);
  g_clear_pointer (&job->excerpt, stk_capture_unref);
  g_clear_pointer (&job->report, stk_report_unref);
  g_clear_pointer (&job->tree, stk_tree_unref);
  g_clear_pointer (&job->table, stk_table_free);
  g_free (job);
}

static const StkJobKind update = { update_run, update_finish, update_free };

static void
gathered_cb (GObject *live, GAsyncResult *result, gpointer data)
{
  StkCapture *capture = stk_live_snapshot_finish (STK_LIVE (live), result, NULL);
  StkLivePage *self = data;
  Update *job;

  /* It was cancelled, and the page may be gone. */
  if (capture == NULL)
    return;
  g_clear_object (&self->gathering);
  job = g_new (Update, 1);
  *job = (Update){ capture,
                   stk_live_dup_excerpt (self->live,
                                         self->window > 0 ? self->window : STK_LIVE_MAX_WINDOW),
                   self->parked, g_strdup (self->targets->name) };
  self->updating = TRUE;
  stk_worker_submit (self->worker, job);
}

static void
refresh (StkLivePage *self)
{
  g_cancellable_cancel (self->gathering);
  g_clear_object (&self->gathering);
  self->gathering = g_cancellable_new ();
  update_title (self);
  stk_live_snapshot_async (self->live, self->window, self->gathering, gathered_cb, self);
}

/* A snapshot in progress is left to finish. If each change restarted it, a large job might never
 * show one. */
static void
live_changed_cb (StkLivePage *self)
{
  if ((self->gathering == NULL && !self->updating) || stk_live_get_error (self->live) != NULL)
    refresh (self);
}

static void
search_cb (StkLivePage *self, const char *text)
{
  stk_function_table_set_search (self->table, text);
  stk_flame_view_set_search (self->flame, text);
}

static void
reset_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_live_reset (STK_LIVE_PAGE (widget)->live);
  refresh (STK_LIVE_PAGE (widget));
}

/* The seconds on screen become a result like any other, with its processes apart. */
static void
show_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkLivePage *self = STK_LIVE_PAGE (widget);
  const char *view = g_variant_get_string (parameter, NULL);
  GtkWidget *page = stk_report_page_new (self->report);

  stk_page_stack_push (STK_PAGE_STACK (gtk_widget_get_ancestor (widget, STK_TYPE_PAGE_STACK)),
                       page);
  if (!g_str_equal (view, "answer") && self->selected != STK_NONE)
    stk_report_page_show_function (STK_REPORT_PAGE (page), view,
                                   stk_profile_function (self->tree->profile, self->selected));
}

static void
function_activated_cb (StkLivePage *self, guint32 function)
{
  self->selected = function;
  stk_widget_show_source (GTK_WIDGET (self));
}

static void
save_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_capture_write_as_report (widget, STK_LIVE_PAGE (widget)->shown, FALSE);
}

static void
stk_live_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  StkLivePage *self = STK_LIVE_PAGE (object);
  GtkWidget *window = GTK_WIDGET (gtk_widget_get_root (GTK_WIDGET (self)));

  if (id == PROP_WINDOW)
    g_value_set_uint (value, self->window);
  else if (id == PROP_WATCHING)
    g_value_set_boolean (value, window != NULL && stk_keep_watching_get (window, self->targets));
  else
    g_value_set_boolean (value, id == PROP_PAUSED ? self->paused : self->parked);
}

static void
stk_live_page_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  StkLivePage *self = STK_LIVE_PAGE (object);

  if (id == PROP_WINDOW)
    self->window = g_value_get_uint (value);
  else if (id == PROP_WATCHING)
    stk_keep_watching_set (GTK_WIDGET (gtk_widget_get_root (GTK_WIDGET (self))), self->fleet,
                           self->targets, g_value_get_boolean (value));
  else if (id == PROP_PARKED)
    self->parked = g_value_get_boolean (value);
  else
    stk_live_set_paused (self->live, self->paused = g_value_get_boolean (value));
  refresh (self);
}

static void
stk_live_page_dispose (GObject *object)
{
  StkLivePage *self = STK_LIVE_PAGE (object);

  /* A snapshot that is being made keeps the watch alive for a moment. */
  if (self->live != NULL)
    g_signal_handlers_disconnect_by_data (self->live, self);
  g_cancellable_cancel (self->gathering);
  g_clear_object (&self->gathering);
  g_clear_object (&self->live);
  g_clear_pointer (&self->worker, stk_worker_free);
  g_clear_pointer (&self->shown, stk_capture_unref);
  g_clear_pointer (&self->report, stk_report_unref);
  g_clear_pointer (&self->tree, stk_tree_unref);
  g_clear_pointer (&self->targets, stk_targets_unref);
  g_clear_object (&self->fleet);

  G_OBJECT_CLASS (stk_live_page_parent_class)->dispose (object);
}

static void
stk_live_page_class_init (StkLivePageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = stk_live_page_get_property;
  object_class->set_property = stk_live_page_set_property;
  object_class->dispose = stk_live_page_dispose;
  g_object_class_install_property (
      object_class, PROP_WINDOW,
      g_param_spec_uint ("window", NULL, NULL, 0, STK_LIVE_MAX_WINDOW, FIRST_WINDOW, flags));
  g_object_class_install_property (object_class, PROP_PAUSED,
                                   g_param_spec_boolean ("paused", NULL, NULL, FALSE, flags));
  g_object_class_install_property (object_class, PROP_PARKED,
                                   g_param_spec_boolean ("parked", NULL, NULL, FALSE, flags));
  g_object_class_install_property (object_class, PROP_WATCHING,
                                   g_param_spec_boolean ("watching", NULL, NULL, FALSE, flags));

  g_type_ensure (STK_TYPE_FLAME_VIEW);
  g_type_ensure (STK_TYPE_PAGE_FRAME);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/stacks/live-page.ui");
  gtk_widget_class_bind_template_child (widget_class, StkLivePage, frame);
  gtk_widget_class_bind_template_child (widget_class, StkLivePage, verdict_icon);
  gtk_widget_class_bind_template_child (widget_class, StkLivePage, verdict);
  gtk_widget_class_bind_template_child (widget_class, StkLivePage, panes);
  gtk_widget_class_bind_template_child (widget_class, StkLivePage, flame);
  gtk_widget_class_bind_template_child (widget_class, StkLivePage, menu);

  gtk_widget_class_install_action (widget_class, "page.reset", NULL, reset_action);
  gtk_widget_class_install_action (widget_class, "page.show", "s", show_action);
  gtk_widget_class_install_action (widget_class, "page.save", NULL, save_action);
  gtk_widget_class_install_property_action (widget_class, "page.window", "window");
  gtk_widget_class_install_property_action (widget_class, "page.paused", "paused");
  gtk_widget_class_install_property_action (widget_class, "page.parked", "parked");
  gtk_widget_class_install_property_action (widget_class, "page.watching", "watching");
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_w, 0, "page.watching", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_e, 0, "page.show", "s", "answer");
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_p, 0, "page.paused", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_x, 0, "page.reset", NULL);
}

static void
stk_live_page_init (StkLivePage *self)
{
  self->window = FIRST_WINDOW;
  self->selected = STK_NONE;
  self->worker = stk_worker_new (&update, self);
  gtk_widget_init_template (GTK_WIDGET (self));
  self->table = STK_FUNCTION_TABLE (stk_function_table_new ());
  gtk_paned_set_start_child (self->panes, GTK_WIDGET (self->table));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.save", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.show", FALSE);
  stk_flame_view_add_links (self->flame);
  stk_follow (stk_flame_view_get_graph (self->flame), "frame-picked", select_function, self);
  stk_follow (self->table, "function-selected", select_function, self);
  stk_follow (self->table, "function-activated", function_activated_cb, self);
  stk_page_frame_set_menu (self->frame, self->menu);
  g_signal_connect_object (self->frame, "search", G_CALLBACK (search_cb), self, G_CONNECT_SWAPPED);
}

GtkWidget *
stk_live_page_new (StkFleet *fleet, StkTargets *targets, const StkRecordOptions *options)
{
  StkLivePage *self = g_object_new (STK_TYPE_LIVE_PAGE, NULL);

  g_return_val_if_fail (STK_IS_FLEET (fleet), NULL);
  g_return_val_if_fail (targets != NULL, NULL);
  g_return_val_if_fail (options != NULL, NULL);

  self->fleet = g_object_ref (fleet);
  self->targets = stk_targets_ref (targets);
  self->mode = options->mode;
  self->live = stk_live_new (fleet, targets, options);
  g_signal_connect_swapped (self->live, "changed", G_CALLBACK (live_changed_cb), self);
  update_title (self);
  stk_page_frame_show_busy (self->frame, _ ("Waiting for Samples…"));
  return GTK_WIDGET (self);
}
