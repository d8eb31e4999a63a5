#include "ui/stacks/dump-page.h"

#include "analysis/summary/failures.h"
#include "record/dump.h"
#include "store/writer-async.h"
#include "ui/compat.h"
#include "ui/settings.h"
#include "ui/stacks/dump-view.h"
#include "ui/stacks/page-frame.h"
#include "ui/stacks/save.h"

#include <glib/gi18n.h>

struct _StkDumpPage
{
  AdwBin parent_instance;

  StkPageFrame *frame;
  StkDumpView *view;
  GMenuModel *menu;

  StkFleet *fleet;
  StkTargets *targets;
  GCancellable *taking;
  StkCapture *capture;
  gboolean native;
  gboolean has_locals;
};

enum
{
  PROP_NATIVE = 1,
};

G_DEFINE_FINAL_TYPE (StkDumpPage, stk_dump_page, ADW_TYPE_BIN)

static void
taken_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  StkCapture *capture = stk_dump_take_finish (result, &error);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *time = g_date_time_format (now, "%X");
  g_autofree char *subtitle = NULL;
  g_autofree char *failures = NULL;
  g_autofree char *missing = NULL;
  g_autofree char *notice = NULL;
  StkDumpPage *self = data;

  /* Then the page may be gone. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  if (capture == NULL)
    {
      stk_page_frame_show_status (self->frame, "dialog-warning-symbolic", _ ("No Stacks Were Read"),
                                  error->message);
      return;
    }

  self->capture = capture;
  capture->recording->save_arguments = stk_settings_get_record_options ().save_arguments;
  /* Translators: %s is a time of day. */
  subtitle = g_strdup_printf (_ ("Stacks at %s"), time);
  failures = stk_failures_describe (capture);
  missing = stk_failures_describe_missing_samplers (capture);
  notice = failures != NULL ? g_strjoin ("\n", failures, missing, NULL) : g_strdup (missing);
  stk_dump_view_set_capture (self->view, capture);
  stk_page_frame_set_title (self->frame, self->targets->name, subtitle);
  stk_page_frame_set_notice (self->frame, notice);
  stk_page_frame_show_content (self->frame);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.save", TRUE);
}

static void
take (StkDumpPage *self, gboolean with_locals)
{
  g_cancellable_cancel (self->taking);
  g_clear_object (&self->taking);
  g_clear_pointer (&self->capture, stk_capture_unref);
  self->taking = g_cancellable_new ();
  self->has_locals = with_locals;

  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.save", FALSE);
  stk_page_frame_set_title (self->frame, self->targets->name, "");
  stk_page_frame_set_notice (self->frame, NULL);
  stk_page_frame_show_busy (self->frame, _ ("Taking Stacks…"));
  stk_dump_take_async (self->fleet, self->targets,
                       (self->native ? STK_DUMP_NATIVE : 0) | (with_locals ? STK_DUMP_LOCALS : 0),
                       self->taking, taken_cb, self);
}

static void
take_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  take (STK_DUMP_PAGE (widget), FALSE);
}

static void
locals_response_cb (StkDumpPage *self, const char *response)
{
  if (g_str_equal (response, "show"))
    take (self, TRUE);
}

static void
locals_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  GtkWidget *alert = stk_alert_new (
      widget, _ ("Show Local Variables?"),
      _ ("Their values appear in the clear, and may hold passwords, keys or personal data. They are read this once, and are not saved unless you ask for it."));

  stk_alert_add_response (alert, "cancel", _ ("_Cancel"), STK_RESPONSE_PLAIN);
  stk_alert_add_response (alert, "show", _ ("_Show Variables"), STK_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (alert, "response", G_CALLBACK (locals_response_cb), widget,
                           G_CONNECT_SWAPPED);
  stk_alert_present (alert);
}

static void
save_response_cb (StkDumpPage *self, const char *response)
{
  if (!g_str_equal (response, "cancel") && self->capture != NULL)
    stk_capture_write_as_report (GTK_WIDGET (self), self->capture, g_str_equal (response, "keep"));
}

static void
save_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkDumpPage *self = STK_DUMP_PAGE (widget);
  GtkWidget *alert;

  if (!self->has_locals)
    {
      stk_capture_write_as_report (widget, self->capture, FALSE);
      return;
    }
  alert = stk_alert_new (widget, _ ("Save Local Variables Too?"),
                         _ ("Anyone who gets the report could read their values."));
  stk_alert_add_response (alert, "cancel", _ ("_Cancel"), STK_RESPONSE_PLAIN);
  stk_alert_add_response (alert, "keep", _ ("Save _With Variables"), STK_RESPONSE_DESTRUCTIVE);
  stk_alert_add_response (alert, "drop", _ ("Save With_out"), STK_RESPONSE_SUGGESTED);
  g_signal_connect_object (alert, "response", G_CALLBACK (save_response_cb), self,
                           G_CONNECT_SWAPPED);
  stk_alert_present (alert);
}

static void
stk_dump_page_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, STK_DUMP_PAGE (object)->native);
}

static void
stk_dump_page_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  STK_DUMP_PAGE (object)->native = g_value_get_boolean (value);
  take (STK_DUMP_PAGE (object), FALSE);
}

static void
stk_dump_page_dispose (GObject *object)
{
  StkDumpPage *self = STK_DUMP_PAGE (object);

  g_cancellable_cancel (self->taking);
  g_clear_object (&self->taking);
  g_clear_object (&self->fleet);
  g_clear_pointer (&self->targets, stk_targets_unref);
  g_clear_pointer (&self->capture, stk_capture_unref);

  G_OBJECT_CLASS (stk_dump_page_parent_class)->dispose (object);
}

static void
stk_dump_page_class_init (StkDumpPageClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = stk_dump_page_get_property;
  object_class->set_property = stk_dump_page_set_property;
  object_class->dispose = stk_dump_page_dispose;
  g_object_class_install_property (
      object_class, PROP_NATIVE,
      g_param_spec_boolean ("native", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));

  g_type_ensure (STK_TYPE_DUMP_VIEW);
  g_type_ensure (STK_TYPE_PAGE_FRAME);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/stacks/dump-page.ui");
  gtk_widget_class_bind_template_child (widget_class, StkDumpPage, frame);
  gtk_widget_class_bind_template_child (widget_class, StkDumpPage, view);
  gtk_widget_class_bind_template_child (widget_class, StkDumpPage, menu);

  gtk_widget_class_install_action (widget_class, "page.take", NULL, take_action);
  gtk_widget_class_install_action (widget_class, "page.locals", NULL, locals_action);
  gtk_widget_class_install_action (widget_class, "page.save", NULL, save_action);
  gtk_widget_class_install_property_action (widget_class, "page.native", "native");
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_r, 0, "page.take", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F5, 0, "page.take", NULL);
}

static void
stk_dump_page_init (StkDumpPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  stk_page_frame_set_menu (self->frame, self->menu);
  g_signal_connect_object (self->frame, "search", G_CALLBACK (stk_dump_view_set_search), self->view,
                           G_CONNECT_SWAPPED);
}

GtkWidget *
stk_dump_page_new (StkFleet *fleet, StkTargets *targets)
{
  StkDumpPage *self = g_object_new (STK_TYPE_DUMP_PAGE, NULL);

  g_return_val_if_fail (STK_IS_FLEET (fleet), NULL);

  self->fleet = g_object_ref (fleet);
  self->targets = stk_targets_ref (targets);
  take (self, FALSE);
  return GTK_WIDGET (self);
}
