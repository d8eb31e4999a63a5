#include "config.h"

#include "ui/opening/opening-page.h"

#include "store/open.h"
#include "store/s3.h"
#include "ui/compat.h"
#include "ui/explorer/compare-page.h"
#include "ui/explorer/report-page.h"
#include "ui/opening/recent.h"
#include "ui/page-stack.h"

#include <glib/gi18n.h>
#include <string.h>

struct _StkOpeningPage
{
  AdwBin parent_instance;

  AdwWindowTitle *title;
  AdwStatusPage *status;
  GtkProgressBar *progress;
  GtkButton *leave;

  GCancellable *cancellable;
  GFile *only_file; /* what to remember, if one file is opened */
  GFile *after;     /* for a comparison, with `before` once that is read */
  StkReport *before;
};

G_DEFINE_FINAL_TYPE (StkOpeningPage, stk_opening_page, ADW_TYPE_BIN)

static void start (StkOpeningPage *self, GFile *const *files, guint n_files);

static void
show_error (StkOpeningPage *self, const GError *error)
{
  if (self->only_file != NULL)
    stk_recent_forget_if_gone (self->only_file);
  adw_status_page_set_icon_name (self->status, "dialog-warning-symbolic");
  adw_status_page_set_title (self->status, _ ("Could Not Open"));
  stk_status_set_plain_description (self->status, error->message);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), FALSE);
  gtk_button_set_label (self->leave, _ ("_Go Back"));
}

static void
progress_cb (double fraction, gpointer user_data)
{
  StkOpeningPage *self = user_data;

  if (self->after != NULL)
    fraction = (fraction + (self->before != NULL)) / 2;
  gtk_progress_bar_set_fraction (self->progress, fraction);
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkOpeningPage) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (StkReport) report = stk_report_open_finish (result, &error);

  if (g_cancellable_is_cancelled (self->cancellable))
    return;

  if (report == NULL)
    show_error (self, error);
  else if (self->before != NULL)
    {
      stk_compare_warn_if_partial (GTK_WIDGET (self), self->before);
      stk_compare_warn_if_partial (GTK_WIDGET (self), report);
      stk_page_replace (GTK_WIDGET (self), stk_compare_page_new (self->before, report));
    }
  else if (self->after != NULL)
    {
      self->before = g_steal_pointer (&report);
      start (self, &self->after, 1);
    }
  else
    {
      if (self->only_file != NULL)
        stk_recent_add (report->folder != NULL && !stk_file_is_s3 (self->only_file)
                            ? report->folder
                            : self->only_file);
      stk_page_replace (GTK_WIDGET (self), stk_report_page_new (report));
    }
}

static void
start (StkOpeningPage *self, GFile *const *files, guint n_files)
{
  g_autofree char *title = n_files == 1 ? stk_file_dup_label (files[0])
                                        : g_strdup_printf (
                                            ngettext ("%u File", "%u Files", n_files), n_files);

  adw_window_title_set_title (self->title, title);
  stk_report_open_async (files, n_files, STK_OPEN_DEFAULT, self->cancellable, progress_cb,
                         opened_cb, g_object_ref (self));
}

static void
stk_opening_page_unroot (GtkWidget *widget)
{
  g_cancellable_cancel (STK_OPENING_PAGE (widget)->cancellable);

  GTK_WIDGET_CLASS (stk_opening_page_parent_class)->unroot (widget);
}

static void
stk_opening_page_finalize (GObject *object)
{
  StkOpeningPage *self = STK_OPENING_PAGE (object);

  g_clear_object (&self->cancellable);
  g_clear_object (&self->only_file);
  g_clear_object (&self->after);
  g_clear_pointer (&self->before, stk_report_unref);

  G_OBJECT_CLASS (stk_opening_page_parent_class)->finalize (object);
}

static void
stk_opening_page_class_init (StkOpeningPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stk_opening_page_finalize;
  widget_class->unroot = stk_opening_page_unroot;

  gtk_widget_class_set_template_from_resource (
      widget_class, "/io/github/stakeout/Stakeout/opening/opening-page.ui");
  gtk_widget_class_bind_template_child (widget_class, StkOpeningPage, title);
  gtk_widget_class_bind_template_child (widget_class, StkOpeningPage, status);
  gtk_widget_class_bind_template_child (widget_class, StkOpeningPage, progress);
  gtk_widget_class_bind_template_child (widget_class, StkOpeningPage, leave);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "win.back", NULL);
}

static void
stk_opening_page_init (StkOpeningPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->cancellable = g_cancellable_new ();
}

GtkWidget *
stk_opening_page_new (GFile *const *files, guint n_files)
{
  StkOpeningPage *self = g_object_new (STK_TYPE_OPENING_PAGE, NULL);

  if (n_files == 1)
    self->only_file = g_object_ref (files[0]);
  start (self, files, n_files);
  return GTK_WIDGET (self);
}

GtkWidget *
stk_opening_page_new_for_text (const char *text)
{
  g_autoptr (GBytes) bytes = NULL;
  StkOpeningPage *self;

  g_return_val_if_fail (text != NULL, NULL);

  bytes = g_bytes_new (text, strlen (text));
  self = g_object_new (STK_TYPE_OPENING_PAGE, NULL);
  adw_window_title_set_title (self->title, _ ("Pasted Text"));
  stk_report_open_text_async (bytes, _ ("Pasted Text"), self->cancellable, opened_cb,
                              g_object_ref (self));
  return GTK_WIDGET (self);
}

GtkWidget *
stk_opening_page_new_comparison (GFile *before, GFile *after)
{
  StkOpeningPage *self = g_object_new (STK_TYPE_OPENING_PAGE, NULL);

  self->after = g_object_ref (after);
  start (self, &before, 1);
  return GTK_WIDGET (self);
}
