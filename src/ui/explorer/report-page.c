#include "config.h"

#include "ui/explorer/report-page.h"

#include "base/text.h"
#include "ui/compat.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/compare-page.h"
#include "ui/explorer/export.h"
#include "ui/explorer/result/findings-panel.h"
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
  GtkToggleButton *findings_button;
  AdwBin *findings;
  GtkWidget *tabs;
  GtkDropDown *chooser;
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
};

G_DEFINE_FINAL_TYPE (StkReportPage, stk_report_page, ADW_TYPE_BIN)

static void
update_range (StkReportPage *self)
{
  const StkViewState *state = self->state;
  g_autofree char *from = stk_format_seconds (MAX (state->query.from - state->profile->start, 0));
  g_autofree char *to = stk_format_seconds (MAX (state->query.to - state->profile->start, 0));
  /* Translators: two times, such as "1.20 s". */
  g_autofree char *text = g_strdup_printf (_ ("Showing only the time from %s to %s"), from, to);

  gtk_label_set_text (self->range_label, text);
  gtk_widget_set_visible (self->range, state->query.from < state->query.to);
}

static void
changed_cb (StkReportPage *self, StkChanges changes)
{
  gtk_spinner_set_spinning (self->spinner, self->state->busy);
  if (changes & STK_CHANGED_QUERY)
    update_range (self);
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
  StkReportPage *self = STK_REPORT_PAGE (widget);

  if (g_variant_get_uint32 (position)
      < g_list_model_get_n_items (gtk_drop_down_get_model (self->chooser)))
    gtk_drop_down_set_selected (self->chooser, g_variant_get_uint32 (position));
  grab_focus (widget);
}

static void
show_finding_action (GtkWidget *widget, const char *name, GVariant *index)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);
  const StkFinding *finding = g_ptr_array_index (self->state->report->analysis->findings,
                                                 g_variant_get_uint32 (index));
  gboolean only_in_dump = finding->function != NULL && finding->function_id == STK_NONE;

  gtk_search_bar_set_search_mode (self->search_bar, FALSE);
  stk_exploration_show_finding (self->exploration, finding);
  if (!only_in_dump || stk_view_stack_show (self->views, "stacks") == NULL)
    stk_view_stack_show (self->views, "flame");
  grab_focus (widget);
}

static void
sidebar_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);

  if (self->state->profile->total > 0)
    adw_flap_set_reveal_flap (self->flap, !adw_flap_get_reveal_flap (self->flap));
}

static void
clear_range_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  grab_focus (widget);
  stk_exploration_set_range (STK_REPORT_PAGE (widget)->exploration, 0, 0);
}

static void
copy_summary_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  stk_copy_summary (widget, STK_REPORT_PAGE (widget)->state->report);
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

  gtk_widget_activate_action (
      stk_view_stack_show (self->views, "compare"),
      self->state->report->folder ? "compare.choose-folder" : "compare.choose-file", NULL);
}

static void
export_action (GtkWidget *widget, const char *name, GVariant *format_name)
{
  StkReportPage *self = STK_REPORT_PAGE (widget);
  StkExportFormat format;

  if (stk_export_format_from_string (g_variant_get_string (format_name, NULL), &format))
    stk_export_view (gtk_stack_get_visible_child (self->views), self->state->report, format);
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
  gtk_widget_class_install_action (klass, "page.sidebar", NULL, sidebar_action);
  gtk_widget_class_install_action (klass, "page.clear-range", NULL, clear_range_action);
  gtk_widget_class_install_action (klass, "page.copy-summary", NULL, copy_summary_action);
  gtk_widget_class_install_action (klass, "page.open-folder", NULL, open_folder_action);
  gtk_widget_class_install_action (klass, "page.compare", NULL, compare_action);
  gtk_widget_class_install_action (klass, "page.export", "s", export_action);

  gtk_widget_class_add_binding_action (klass, GDK_KEY_f, GDK_CONTROL_MASK, "page.search", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_slash, 0, "page.search", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_F9, 0, "page.sidebar", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_c, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                       "page.copy-summary", NULL);
  gtk_widget_class_add_binding_action (klass, GDK_KEY_i, GDK_CONTROL_MASK, "view.inverted", NULL);
  for (guint i = 0; i < 9; i++)
    gtk_widget_class_add_binding_action (klass, GDK_KEY_1 + i, GDK_ALT_MASK, "page.show-nth", "u",
                                         i);
}

static void
stk_report_page_class_init (StkReportPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->grab_focus = grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("report-page.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, title);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, findings_button);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, findings);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, tabs);
  gtk_widget_class_bind_template_child (widget_class, StkReportPage, chooser);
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
  GtkWidget *findings = stk_findings_panel_new (report);
  g_autofree char *title = stk_text_printable (report->title);
  g_autofree char *subtitle = stk_report_dup_subtitle (report);
  gboolean sampled = report->capture->profile->total > 0;

  self->exploration = stk_exploration_new (report);
  self->state = stk_exploration_get_state (self->exploration);
  gtk_widget_insert_action_group (widget, "view", G_ACTION_GROUP (self->exploration));
  gtk_widget_action_set_enabled (widget, "page.open-folder", report->folder != NULL);
  gtk_widget_action_set_enabled (widget, "page.compare", sampled);
  g_object_set (self->title, "title", title, "subtitle", subtitle, NULL);
  adw_bin_set_child (self->findings, findings);
  gtk_widget_set_visible (GTK_WIDGET (self->findings_button), gtk_widget_get_visible (findings));
  gtk_widget_set_visible (self->tabs, sampled);
  if (sampled)
    {
      gtk_box_append (self->sidebar, stk_thumbnail_list_new (self->exploration));
      gtk_box_append (self->sidebar, stk_thread_list_new (self->exploration));
    }
  else
    g_object_set (self->flap, "locked", TRUE, "reveal-flap", FALSE, NULL);
  stk_view_stack_fill (self->views, self->chooser, self->exploration);
  stk_follow (self->exploration, "changed", changed_cb, self);
  changed_cb (self, STK_CHANGED_QUERY);
  return widget;
}

GtkWidget *
stk_compare_page_new (StkReport *before, StkReport *after)
{
  StkReportPage *self = STK_REPORT_PAGE (stk_report_page_new (after));
  GtkWidget *pane = stk_view_stack_show (self->views, "compare");

  if (pane != NULL)
    {
      gtk_toggle_button_set_active (self->findings_button, FALSE);
      stk_compare_pane_set_baseline (pane, before);
    }
  return GTK_WIDGET (self);
}
