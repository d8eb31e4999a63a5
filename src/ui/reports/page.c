#include "config.h"

#include "ui/reports/page.h"

#include "base/text.h"
#include "ui/compat.h"
#include "ui/explorer/common/widgets.h"
#include "ui/opening/recent.h"
#include "ui/reports/finder.h"
#include "ui/reports/notes-dialog.h"

#include <glib/gi18n.h>

/* More rows would be slow to make. A search reaches the others. */
#define MAX_ROWS 60

struct _StkReportsPage
{
  AdwBin parent_instance;
  GtkEditable *search;
  AdwStatusPage *status;
  GtkWidget *scroller;
  GtkBox *jobs;

  StkWorker *finder;
  GPtrArray *reports; /* StkSavedReport; NULL until they are found */
  GtkBitset *ticked;
};

G_DEFINE_FINAL_TYPE (StkReportsPage, stk_reports_page, ADW_TYPE_BIN)

static const StkSavedReport *
report_at (StkReportsPage *self, guint index)
{
  return g_ptr_array_index (self->reports, index);
}

static void
update_compare (StkReportsPage *self)
{
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "reports.compare",
                                 gtk_bitset_get_size (self->ticked) == 2);
}

static void
ticked_cb (StkReportsPage *self, GtkCheckButton *check)
{
  guint index = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (check), "index"));

  (gtk_check_button_get_active (check) ? gtk_bitset_add : gtk_bitset_remove) (self->ticked, index);
  update_compare (self);
}

static GtkWidget *
button_new (const char *icon_name, const char *label, const char *action, guint index)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon_name, "tooltip-text", label,
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "action-target",
                                    g_variant_new_uint32 (index), "action-name", action, NULL);

  stk_widget_set_label (button, label);
  return button;
}

static GtkWidget *
row_new (StkReportsPage *self, guint index)
{
  g_autofree char *uri = g_file_get_uri (report_at (self, index)->folder);
  g_autofree char *name = stk_saved_report_dup_name (report_at (self, index));
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *check = g_object_new (GTK_TYPE_CHECK_BUTTON, "active",
                                   gtk_bitset_contains (self->ticked, index), "valign",
                                   GTK_ALIGN_CENTER, "tooltip-text", _ ("Choose to Compare"), NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "action-target",
                                 g_variant_new_string (uri), "action-name", "win.open", NULL);

  g_object_set_data (G_OBJECT (check), "index", GUINT_TO_POINTER (index));
  stk_follow (check, "toggled", ticked_cb, self);
  stk_widget_set_label (check, _ ("Choose to Compare"));
  stk_widget_set_label (row, name);
  gtk_box_append (box, check);
  gtk_box_append (box, stk_saved_report_widget_new (report_at (self, index)));
  gtk_box_append (
      box, button_new ("document-edit-symbolic", _ ("Title and Note"), "reports.edit", index));
  gtk_box_append (box,
                  button_new ("user-trash-symbolic", _ ("Move to Trash"), "reports.trash", index));
  return row;
}

static GtkListBox *
add_job (StkReportsPage *self, const char *job)
{
  GtkWidget *heading = stk_paragraph_new (job, "heading");
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);

  gtk_widget_set_margin_top (heading, 12);
  gtk_widget_add_css_class (list, "boxed-list");
  gtk_widget_add_css_class (list, "saved-reports");
  stk_widget_set_label (list, gtk_label_get_text (GTK_LABEL (heading)));
  gtk_box_append (self->jobs, heading);
  gtk_box_append (self->jobs, list);
  return GTK_LIST_BOX (list);
}

/* Every word must be found. */
static gboolean
matches (const StkSavedReport *report, char **words)
{
  g_autofree char *name = stk_saved_report_dup_name (report);
  g_autofree char *all = g_strjoin (" ", report->job, name,
                                    report->notes.note != NULL ? report->notes.note : "",
                                    report->verdict, NULL);
  g_autofree char *text = stk_text_printable (all);

  for (guint i = 0; words[i] != NULL; i++)
    if (!stk_text_holds (text, words[i]))
      return FALSE;
  return TRUE;
}

static void
show_count (StkReportsPage *self, guint n_matches)
{
  gboolean any = self->reports->len > 0;
  guint n_more = n_matches - MIN (n_matches, MAX_ROWS);
  g_autofree char *more = g_strdup_printf (
      ngettext ("Search to find %u older report.", "Search to find %u older reports.", n_more),
      n_more);

  if (n_more > 0)
    gtk_box_append (self->jobs, stk_paragraph_new (more, "dim-label"));
  adw_status_page_set_title (self->status, any ? _ ("No Results Found") : _ ("No Saved Reports"));
  adw_status_page_set_description (
      self->status,
      any ? NULL : _ ("Those in the reports folder, and those that you opened last, appear here."));
  gtk_widget_set_visible (GTK_WIDGET (self->status), n_matches == 0);
  gtk_widget_set_visible (self->scroller, n_matches > 0);
}

static void
fill (StkReportsPage *self)
{
  g_autoptr (GHashTable) lists = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *folded = g_utf8_casefold (gtk_editable_get_text (self->search), -1);
  g_auto (GStrv) words = g_strsplit (folded, " ", -1);
  guint n_matches = 0;

  if (self->reports == NULL)
    return;
  stk_box_clear (self->jobs);
  for (guint i = 0; i < self->reports->len; i++)
    {
      const StkSavedReport *report = report_at (self, i);

      if (!matches (report, words) || ++n_matches > MAX_ROWS)
        continue;
      if (!g_hash_table_contains (lists, report->job))
        g_hash_table_insert (lists, report->job, add_job (self, report->job));
      gtk_list_box_append (g_hash_table_lookup (lists, report->job), row_new (self, i));
    }
  show_count (self, n_matches);
}

static void
found_cb (gpointer page, GPtrArray *reports)
{
  StkReportsPage *self = page;

  /* The focus may be on a row that is about to go. */
  if (gtk_widget_get_mapped (page))
    gtk_widget_grab_focus (page);
  g_clear_pointer (&self->reports, g_ptr_array_unref);
  self->reports = g_ptr_array_ref (reports);
  gtk_bitset_remove_all (self->ticked);
  update_compare (self);
  fill (self);
}

static void
reload (StkReportsPage *self)
{
  stk_report_finder_search (self->finder, NULL, found_cb);
}

static void
compare_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkReportsPage *self = STK_REPORTS_PAGE (widget);
  g_autofree char *older = g_file_get_uri (
      report_at (self, gtk_bitset_get_maximum (self->ticked))->folder);
  g_autofree char *newer = g_file_get_uri (
      report_at (self, gtk_bitset_get_minimum (self->ticked))->folder);

  gtk_widget_activate_action (widget, "win.compare", "(ss)", older, newer);
}

static void
edit_action (GtkWidget *widget, const char *name, GVariant *index)
{
  StkReportsPage *self = STK_REPORTS_PAGE (widget);
  GtkWindow *dialog = stk_notes_dialog_new (GTK_WINDOW (gtk_widget_get_root (widget)),
                                            report_at (self, g_variant_get_uint32 (index)));

  stk_follow (dialog, "saved", reload, self);
  gtk_window_present (dialog);
}

static void
trashed_cb (GObject *folder, GAsyncResult *result, gpointer data)
{
  g_autoptr (GtkWidget) page = data;
  g_autoptr (GError) error = NULL;
  gboolean trashed = g_file_trash_finish (G_FILE (folder), result, &error);

  stk_recent_forget_if_gone (G_FILE (folder));
  if (gtk_widget_get_root (page) == NULL)
    return;
  if (trashed)
    stk_widget_toast (page, _ ("Report moved to the trash"));
  else
    stk_alert (page, _ ("Could Not Move the Report to the Trash"), error->message);
  reload (STK_REPORTS_PAGE (page));
}

static void
trash_action (GtkWidget *widget, const char *name, GVariant *index)
{
  g_file_trash_async (report_at (STK_REPORTS_PAGE (widget), g_variant_get_uint32 (index))->folder,
                      G_PRIORITY_DEFAULT, NULL, trashed_cb, g_object_ref (widget));
}

static gboolean
stk_reports_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (STK_REPORTS_PAGE (widget)->search));
}

/* A page that lay over it may have made a report. */
static void
stk_reports_page_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (stk_reports_page_parent_class)->map (widget);

  reload (STK_REPORTS_PAGE (widget));
}

static void
stk_reports_page_dispose (GObject *object)
{
  StkReportsPage *self = STK_REPORTS_PAGE (object);

  g_clear_pointer (&self->finder, stk_worker_free);
  g_clear_pointer (&self->reports, g_ptr_array_unref);
  g_clear_pointer (&self->ticked, gtk_bitset_unref);

  G_OBJECT_CLASS (stk_reports_page_parent_class)->dispose (object);
}

static void
stk_reports_page_class_init (StkReportsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = stk_reports_page_dispose;
  widget_class->grab_focus = stk_reports_page_grab_focus;
  widget_class->map = stk_reports_page_map;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/reports/page.ui");
  gtk_widget_class_bind_template_child (widget_class, StkReportsPage, search);
  gtk_widget_class_bind_template_child (widget_class, StkReportsPage, status);
  gtk_widget_class_bind_template_child (widget_class, StkReportsPage, scroller);
  gtk_widget_class_bind_template_child (widget_class, StkReportsPage, jobs);
  gtk_widget_class_bind_template_callback (widget_class, fill);
  gtk_widget_class_install_action (widget_class, "reports.compare", NULL, compare_action);
  gtk_widget_class_install_action (widget_class, "reports.edit", "u", edit_action);
  gtk_widget_class_install_action (widget_class, "reports.trash", "u", trash_action);
}

static void
stk_reports_page_init (StkReportsPage *self)
{
  self->finder = stk_report_finder_new (self);
  self->ticked = gtk_bitset_new_empty ();
  gtk_widget_init_template (GTK_WIDGET (self));
  update_compare (self);
}
