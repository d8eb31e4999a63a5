#include "config.h"

#include "ui/explorer/report-page.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "record/same-job.h"
#include "ui/compat.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/compare-page.h"
#include "ui/explorer/export.h"
#include "ui/explorer/result/guide.h"
#include "ui/explorer/result/thread-list.h"
#include "ui/explorer/result/thumbnail-list.h"
#include "ui/explorer/view-stack.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

struct _StkReportPage
{
  AdwBin parent_instance;
  AdwWindowTitle *title;
  GtkWidget *sidebar_button;
  StkViewTabs *view_tabs;
  GtkWidget *options_button;
  GMenu *colourings;
  GtkWidget *function_bar;
  GtkLabel *processes_label;
  GtkLabel *function_label;
  GtkWidget *function_links;
  GtkSpinner *spinner;
  GtkWidget *range;
  GtkLabel *range_label;
  GtkSearchBar *search_bar;
  GtkEditable *search;
  AdwFlap *flap;
  GtkBox *sidebar;
  GtkStack *views;

  StkExploration *exploration;
  const StkViewState *state;
  gboolean wants_sidebar; /* for when the answer is left */
};

G_DEFINE_FINAL_TYPE (StkReportPage, stk_report_page, ADW_TYPE_BIN)

static gboolean
shows (StkReportPage *self, const char *view)
{
  return g_strcmp0 (gtk_stack_get_visible_child_name (self->views), view) == 0;
}

static void
update_range (StkReportPage *self)
{
  const StkViewState *state = self->state;
  g_autofree char *from = stk_format_seconds (MAX (state->query.from - state->profile->start, 0));
  g_autofree char *to = stk_format_seconds (MAX (state->query.to - state->profile->start, 0));
  /* Translators: two times, such as "1.20 s". */
  g_autofree char *text = g_strdup_printf (_ ("Showing only the time from %s to %s"), from, to);

  gtk_label_set_text (self->range_label, text);
  gtk_widget_set_visible (self->range,
                          state->query.from < state->query.to && !shows (self, "answer"));
}

/* The sidebar says this too, but it may be hidden. */
static void
update_processes (StkReportPage *self)
{
  const StkCapture *capture = self->state->report->capture;
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree char *names = NULL;

  for (guint32 i = 0; i < capture->processes->len; i++)
    if (gtk_bitset_contains (self->state->processes, i))
      g_array_append_val (chosen, i);
  if (chosen->len > 0 && chosen->len < capture->processes->len)
    names = stk_name_processes (capture, chosen, STK_NAME_OPENING);
  gtk_label_set_text (self->processes_label, names != NULL ? names : "");
  gtk_widget_set_visible (GTK_WIDGET (self->processes_label), names != NULL);
}

static void
update_function (StkReportPage *self)
{
  StkFrame frame = self->state->selected;
  g_autofree char *text = frame.function != STK_NONE
                              ? stk_profile_format_frame (self->state->profile, frame)
                              : NULL;

  stk_line_set_text (self->function_label, text != NULL ? text : _ ("No function is selected"));
  gtk_widget_set_sensitive (self->function_links, text != NULL);
}

/* The answer is about the whole report, so it has none of the means of choosing. */
static void
view_changed_cb (StkReportPage *self)
{
  gboolean explores = !shows (self, "answer") && self->state->profile->total > 0;

  if (gtk_stack_get_visible_child (self->views) == NULL)
    return;
  update_range (self);
  gtk_widget_set_sensitive (self->sidebar_button, explores);
  gtk_widget_set_sensitive (self->options_button, explores);
  gtk_widget_set_visible (self->function_bar, explores);
  if (explores != adw_flap_get_locked (self->flap))
    return;
  if (!explores && !adw_flap_get_folded (self->flap))
    self->wants_sidebar = adw_flap_get_reveal_flap (self->flap);
  adw_flap_set_locked (self->flap, !explores);
  adw_flap_set_reveal_flap (self->flap,
                            explores && self->wants_sidebar && !adw_flap_get_folded (self->flap));
}

static void
changed_cb (StkReportPage *self, StkChanges changes)
{
  gtk_spinner_set_spinning (self->spinner, self->state->busy);
  if (changes & STK_CHANGED_QUERY)
    update_range (self);
  if (changes & STK_CHANGED_PROCESSES)
    update_processes (self);
  if (changes & STK_CHANGED_SELECTION)
    update_function (self);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return stk_view_stack_focus (STK_REPORT_PAGE (widget)->views);
}

static void
search_changed_cb (StkReportPage *self)
{
  stk_exploration_set_search (self->exploration, gtk_editable_get_text (self->search));
}

/* Selects the next match, by own time. */
static void
search_activate_cb (StkReportPage *self)
{
  const StkViewState *state = self->state;
  g_autofree guint8 *matches = stk_profile_search (state->profile,
                                                   gtk_editable_get_text (self->search));
  const StkRow *next = NULL;
  gboolean passed = FALSE;

  for (guint i = 0; state->table != NULL && i < state->table->rows->len; i++)
    {
      const StkRow *row = &g_array_index (state->table->rows, StkRow, i);

      if (!matches[row->function])
        continue;
      if (next == NULL || passed)
        next = row;
      passed = row->function == state->selected.function;
    }
  if (next != NULL)
    stk_exploration_select (self->exploration, next->function, next->line);
}

static void
search_mode_cb (StkReportPage *self)
{
  if (!gtk_search_bar_get_search_mode (self->search_bar))
    grab_focus (GTK_WIDGET (self));
  else if (shows (self, "answer") && stk_view_stack_show (self->views, "flame") == NULL)
    stk_view_stack_show (self->views, "stacks");
}

static void
search_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);

  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
  gtk_editable_select_region (self->search, 0, -1);
}

static void
show_action (GtkWidget *widget, const char *name, GVariant *view)
{
  if (stk_view_stack_show (STK_REPORT_PAGE (widget)->views, g_variant_get_string (view, NULL))
      != NULL)
    grab_focus (widget);
}

static void
show_nth_action (GtkWidget *widget, const char *name, GVariant *position)
{
  stk_view_tabs_step (STK_REPORT_PAGE (widget)->view_tabs, g_variant_get_uint32 (position));
}

static void
show_finding_action (GtkWidget *widget, const char *name, GVariant *index)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);
  const StkFinding *finding = g_ptr_array_index (self->state->report->analysis->findings,
                                                 g_variant_get_uint32 (index));
  gboolean only_in_dump = self->state->profile->total == 0
                          || (finding->function != NULL && finding->function_id == STK_NONE);

  gtk_search_bar_set_search_mode (self->search_bar, FALSE);
  stk_exploration_show_finding (self->exploration, finding);
  if (!only_in_dump || stk_view_stack_show (self->views, "stacks") == NULL)
    stk_view_stack_show (self->views, "flame");
  grab_focus (widget);
}

static void
show_line_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);

  stk_exploration_show_finding (self->exploration,
                                g_ptr_array_index (self->state->report->analysis->findings, 0));
  stk_widget_show_source (widget);
}

static void
show_function_action (GtkWidget *widget, const char *name, GVariant *function)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);

  gtk_search_bar_set_search_mode (self->search_bar, FALSE);
  stk_exploration_show_function (self->exploration, g_variant_get_uint32 (function));
  gtk_widget_activate_action (widget, "page.show", "s", "flame");
}

static void
show_selected_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_exploration_unfold_selected (STK_REPORT_PAGE (widget)->exploration);
  gtk_widget_activate_action (widget, "page.show", "s", "flame");
}

static void
sidebar_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);

  if (!adw_flap_get_locked (self->flap))
    adw_flap_set_reveal_flap (self->flap, !adw_flap_get_reveal_flap (self->flap));
}

static void
clear_range_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  grab_focus (widget);
  stk_exploration_set_range (STK_REPORT_PAGE (widget)->exploration, 0, 0);
}

/* Whether it is any other part than the working threads' whole time. */
static gboolean
is_narrowed (const StkViewState *state)
{
  for (guint32 i = 0; i < state->profile->threads->len; i++)
    if (state->enabled[i] == stk_view_state_is_parked (state, i))
      return TRUE;
  return !gtk_bitset_is_empty (state->processes) || state->query.from < state->query.to
         || state->query.hide_libraries || state->query.python_only;
}

static StkShown
get_shown (StkReportPage *self)
{
  StkShown shown = { self->state->report };

  if (!shows (self, "answer") && is_narrowed (self->state))
    shown.query = &self->state->query;
  if (shows (self, "compare"))
    shown.diff = stk_compare_pane_get_diff (stk_view_stack_show (self->views, "compare"));
  return shown;
}

static void
record_again_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_widget_activate_action (widget, "win.record-again", NULL);
}

static void
copy_summary_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_copy_summary (widget, get_shown (STK_REPORT_PAGE (widget)));
}

static void
open_folder_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_show_file (widget, STK_REPORT_PAGE (widget)->state->report->folder);
}

static void
compare_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);
  GtkWidget *pane = stk_view_stack_show (self->views, "compare");

  /* For a report folder, the view itself offers the job's earlier recordings. */
  grab_focus (widget);
  if (self->state->report->folder == NULL)
    gtk_widget_activate_action (pane, "compare.choose-file", NULL);
}

static void
export_action (GtkWidget *widget, const char *name, GVariant *format_name)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);
  StkExportFormat format;

  if (stk_export_format_from_string (g_variant_get_string (format_name, NULL), &format))
    stk_export_view (gtk_stack_get_visible_child (self->views), get_shown (self), format);
}

static void
finalize (GObject *object)
{
  g_object_unref (STK_REPORT_PAGE (object)->exploration);
  G_OBJECT_CLASS (stk_report_page_parent_class)->finalize (object);
}

static void
install_actions (GtkWidgetClass *klass)
{
  gtk_widget_class_install_action (klass, "page.search", NULL, search_action);
  gtk_widget_class_install_action (klass, "page.show", "s", show_action);
  gtk_widget_class_install_action (klass, "page.show-nth", "u", show_nth_action);
  gtk_widget_class_install_action (klass, "page.show-finding", "u", show_finding_action);
  gtk_widget_class_install_action (klass, "page.show-line", NULL, show_line_action);
  gtk_widget_class_install_action (klass, "page.show-function", "u", show_function_action);
  gtk_widget_class_install_action (klass, "page.show-selected", NULL, show_selected_action);
  gtk_widget_class_install_action (klass, "page.sidebar", NULL, sidebar_action);
  gtk_widget_class_install_action (klass, "page.clear-range", NULL, clear_range_action);
  gtk_widget_class_install_action (klass, "page.copy-summary", NULL, copy_summary_action);
  gtk_widget_class_install_action (klass, "page.open-folder", NULL, open_folder_action);
  gtk_widget_class_install_action (klass, "page.compare", NULL, compare_action);
  gtk_widget_class_install_action (klass, "page.record-again", NULL, record_again_action);
  gtk_widget_class_install_action (klass, "page.export", "s", export_action);

  gtk_widget_class_add_binding_action (klass, GDK_KEY_f, GDK_CONTROL_MASK, "page.search", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_slash, 0, "page.search", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_F9, 0, "page.sidebar", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_c, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "page.copy-summary", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_r, GDK_CONTROL_MASK, "page.record-again",
                                       NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_i, GDK_CONTROL_MASK, "view.inverted", NULL);
  for (guint i = 0; i < 5; i++)
    gtk_widget_class_add_binding_action (klass, GDK_KEY_1 + i, GDK_ALT_MASK, "page.show-nth", "u",
                                         i);
}

static void
stk_report_page_class_init (StkReportPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->grab_focus = grab_focus;
  g_type_ensure (STK_TYPE_VIEW_TABS);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("report-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, title);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, sidebar_button);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, view_tabs);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, options_button);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, colourings);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, function_bar);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, processes_label);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, function_label);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, function_links);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, spinner);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, range);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, range_label);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, search_bar);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, search);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, flap);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, sidebar);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, views);
  install_actions (widget_class);
}

static void
stk_report_page_init (StkReportPage *self)
{
  stk_explorer_load_style ();
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_search_bar_connect_entry (self->search_bar, self->search);
  stk_follow (self->search, "search-changed", search_changed_cb, self);
  stk_follow (self->search, "activate", search_activate_cb, self);
  stk_follow (self->search_bar, "notify::search-mode-enabled", search_mode_cb, self);
}

GtkWidget *
stk_report_page_new (StkReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  StkReportPage *self = g_object_new (STK_TYPE_REPORT_PAGE, NULL);
  GtkWidget *widget = GTK_WIDGET (self);
  g_autofree char *title = stk_text_printable (report->title);
  g_autofree char *subtitle = stk_report_dup_subtitle (report);
  gboolean sampled = report->capture->profile->total > 0;

  self->exploration = stk_exploration_new (report);
  self->state = stk_exploration_get_state (self->exploration);
  gtk_widget_insert_action_group (widget, "view", G_ACTION_GROUP (self->exploration));
  gtk_widget_action_set_enabled (widget, "page.open-folder", report->folder != NULL);
  gtk_widget_action_set_enabled (widget, "page.compare", sampled);
  gtk_widget_action_set_enabled (widget, "page.record-again", stk_report_can_be_repeated (report));
  g_object_set (self->title, "title", title, "subtitle", subtitle, NULL);
  if (sampled)
    {
      gtk_box_append (self->sidebar, stk_thumbnail_list_new (self->exploration));
      gtk_box_append (self->sidebar, stk_thread_list_new (self->exploration));
    }
  if (stk_profile_has_states (report->capture->profile))
    g_menu_append (self->colourings, _ ("Color by _State"), "view.colouring::state");
  stk_view_stack_fill (self->views, self->view_tabs, self->exploration);
  /* A watch's episode is chosen already. */
  if (self->state->query.to > self->state->query.from)
    stk_view_stack_show (self->views, "timeline");
  stk_follow (self->views, "notify::visible-child", view_changed_cb, self);
  view_changed_cb (self);
  stk_follow (self->exploration, "changed", changed_cb, self);
  changed_cb (self, STK_CHANGED_QUERY | STK_CHANGED_SELECTION);
  return widget;
}

StkReport *
stk_report_page_get_report (StkReportPage *self)
{
  g_return_val_if_fail (STK_IS_REPORT_PAGE (self), NULL);

  return self->state->report;
}

void
stk_report_page_show_function (StkReportPage *self, const char *view, const StkFunction *function)
{
  g_return_if_fail (STK_IS_REPORT_PAGE (self) && view != NULL && function != NULL);

  guint32 found = stk_profile_find_named (self->state->profile, stk_function_get_label (function),
                                          function->file, function->first_line);

  if (found == STK_NONE)
    return;
  stk_exploration_show_function (self->exploration, found);
  gtk_widget_activate_action (GTK_WIDGET (self), "page.show", "s", view);
}

GtkWidget *
stk_compare_page_new (StkReport *before, StkReport *after)
{
  StkReportPage *self = STK_REPORT_PAGE (stk_report_page_new (after));
  GtkWidget *pane = stk_view_stack_show (self->views, "compare");

  if (pane != NULL)
    stk_compare_pane_set_baseline (pane, before);
  return GTK_WIDGET (self);
}
