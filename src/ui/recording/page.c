#include "config.h"

#include "ui/recording/page.h"

#include "base/text.h"
#include "ui/compat.h"
#include "ui/local-path.h"
#include "ui/opening/opening-page.h"
#include "ui/page-stack.h"
#include "ui/recording/conclusion.h"
#include "ui/recording/output-view.h"
#include "ui/recording/presence.h"
#include "ui/recording/progress-list.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

#define TICK_MS 500

struct _StkRecordingPage
{
  AdwBin parent_instance;

  AdwWindowTitle *title;
  GtkWidget *back;
  AdwClamp *clamp;
  GtkBox *body;
  GtkLabel *heading;
  GtkProgressBar *progress;
  GtkLabel *message;
  GtkWidget *stop;
  GtkWidget *next;

  StkRecording *recording;
  StkProgressList *processes; /* NULL for a command */
  StkNextStep next_step;
  char *folder;
  GFile *baseline; /* to compare the result with; may be NULL */
  gboolean quitting;
  guint timer;
  guint inhibitor;
};

G_DEFINE_FINAL_TYPE (StkRecordingPage, stk_recording_page, ADW_TYPE_BIN)

static GtkWindow *
get_window (StkRecordingPage *self)
{
  return GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self)));
}

static char *
format_clock (double seconds)
{
  return g_strdup_printf ("%d:%02d", (int) seconds / 60, (int) seconds % 60);
}

static char *
dup_heading (StkRecording *recording)
{
  double duration = stk_recording_get_options (recording)->duration;
  double seconds = stk_recording_get_elapsed (recording);
  g_autofree char *elapsed = format_clock (duration > 0 ? MIN (seconds, duration) : seconds);
  g_autofree char *total = format_clock (duration);

  if (stk_recording_get_stage (recording) == STK_STAGE_PREPARING)
    return g_strdup (_ ("Starting…"));
  if (stk_recording_get_stage (recording) != STK_STAGE_SAMPLING)
    return g_strdup (_ ("Saving…"));
  if (duration > 0)
    /* Translators: two times, as in “Recording 0:12 of 0:30”. */
    return g_strdup_printf (_ ("Recording %s of %s"), elapsed, total);
  /* Translators: the time so far, as in “Recording 0:12”. */
  return g_strdup_printf (_ ("Recording %s"), elapsed);
}

static gboolean
update (gpointer user_data)
{
  StkRecordingPage *self = user_data;
  g_autofree char *heading = dup_heading (self->recording);

  if (self->processes != NULL)
    stk_progress_list_update (self->processes);
  if (self->next_step == STK_NEXT_SHOW_REPORT)
    {
      g_autofree char *command_end = stk_recording_dup_command_end (self->recording);

      gtk_label_set_label (self->message, command_end);
    }
  else if (self->next_step == STK_NEXT_NOTHING)
    {
      gtk_label_set_label (self->heading, heading);
      gtk_progress_bar_set_fraction (self->progress, stk_recording_get_fraction (self->recording));
      gtk_widget_set_sensitive (self->stop,
                                stk_recording_get_stage (self->recording) <= STK_STAGE_SAMPLING);
    }
  return G_SOURCE_CONTINUE;
}

static void
show_end (StkRecordingPage *self, StkConclusion conclusion)
{
  self->next_step = conclusion.next;
  self->quitting = FALSE;
  gtk_label_set_label (self->heading, conclusion.heading);
  gtk_label_set_label (self->message, conclusion.message);
  gtk_button_set_label (GTK_BUTTON (self->next), conclusion.button);
  if (self->processes != NULL)
    gtk_widget_set_visible (GTK_WIDGET (self->processes), conclusion.shows_processes);
  gtk_widget_set_visible (self->next, TRUE);
  gtk_widget_set_visible (self->back, TRUE);
  gtk_widget_set_visible (self->stop, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), FALSE);
  if (gtk_widget_get_mapped (self->next))
    gtk_widget_grab_focus (self->next);
  update (self);
}

static void
leave (StkRecordingPage *self)
{
  GtkWindow *window = get_window (self);
  gboolean quit = self->quitting;

  stk_page_replace (GTK_WIDGET (self), NULL);
  if (quit)
    gtk_window_close (window);
}

static GtkWidget *
result_new (StkRecordingPage *self)
{
  g_autoptr (GFile) folder = g_file_new_for_path (self->folder);

  return self->baseline != NULL ? stk_opening_page_new_comparison (self->baseline, folder)
                                : stk_opening_page_new (&folder, 1);
}

static void
show_outcome (StkRecordingPage *self, const GError *error)
{
  g_autofree char *command_end = stk_recording_dup_command_end (self->recording);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)
      || (self->quitting && !stk_recording_is_unsaved (self->recording)))
    leave (self);
  else if (error != NULL)
    show_end (self, stk_conclude_failure (self->recording, error));
  else if (command_end != NULL)
    show_end (self, stk_conclude_command (command_end));
  else
    stk_page_replace (GTK_WIDGET (self), result_new (self));
}

static void
recorded_cb (GObject *recording, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkRecordingPage) self = user_data;
  g_autoptr (GError) error = NULL;

  self->folder = stk_recording_run_finish (self->recording, result, &error);
  g_clear_handle_id (&self->timer, g_source_remove);
  stk_presence_end (self->inhibitor);
  if (!self->quitting)
    stk_presence_announce (get_window (self), adw_window_title_get_title (self->title),
                           stk_recording_get_elapsed (self->recording), error != NULL);
  show_outcome (self, error);
}

static void
saved_cb (GObject *recording, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkRecordingPage) self = user_data;
  g_autoptr (GError) error = NULL;

  self->folder = stk_recording_save_finish (self->recording, result, &error);
  gtk_widget_set_sensitive (self->next, TRUE);
  show_outcome (self, error);
}

static void
save_into (GFile *folder, gpointer user_data)
{
  StkRecordingPage *self = user_data;
  const char *path = stk_require_local_path (GTK_WIDGET (self), folder);

  if (path == NULL)
    return;
  self->next_step = STK_NEXT_NOTHING;
  gtk_widget_set_sensitive (self->next, FALSE);
  update (self);
  stk_recording_save_async (self->recording, path, saved_cb, g_object_ref (self));
}

static void
use_folder (GFile *folder, gpointer user_data)
{
  StkRecordingPage *self = user_data;
  GtkWidget *window = GTK_WIDGET (get_window (self));
  const char *again = self->baseline != NULL    ? "win.record-again"
                      : self->processes != NULL ? "win.record"
                                                : "win.command";

  if (!stk_settings_set_path (window, "reports-folder", folder))
    return;
  leave (self);
  gtk_widget_activate_action (window, again, NULL);
}

static void
next_cb (StkRecordingPage *self)
{
  if (self->next_step == STK_NEXT_SHOW_REPORT)
    stk_page_stack_push (
        STK_PAGE_STACK (gtk_widget_get_ancestor (GTK_WIDGET (self), STK_TYPE_PAGE_STACK)),
        result_new (self));
  else if (self->next_step == STK_NEXT_SAVE_ELSEWHERE)
    stk_choose_folder (GTK_WIDGET (self), _ ("Save Report In"), save_into);
  else if (self->next_step == STK_NEXT_CHOOSE_FOLDER)
    stk_choose_folder (GTK_WIDGET (self), _ ("Reports Folder"), use_folder);
  else
    leave (self);
}

void
stk_recording_page_stop (StkRecordingPage *self)
{
  g_return_if_fail (STK_IS_RECORDING_PAGE (self));

  if (stk_recording_get_stage (self->recording) <= STK_STAGE_SAMPLING)
    stk_recording_stop (self->recording);
}

gboolean
stk_recording_page_is_busy (StkRecordingPage *self)
{
  g_return_val_if_fail (STK_IS_RECORDING_PAGE (self), FALSE);

  return self->next_step == STK_NEXT_NOTHING || self->next_step == STK_NEXT_SAVE_ELSEWHERE;
}

/* The recording may have ended while the question was open. */
static void
answer_cb (GtkWidget *alert, const char *response, StkRecordingPage *self)
{
  if (g_str_equal (response, "cancel"))
    return;
  self->quitting = g_str_has_suffix (response, "quit");
  if (get_window (self) == NULL)
    g_action_group_activate_action (G_ACTION_GROUP (g_application_get_default ()),
                                    self->quitting ? "quit" : "back", NULL);
  else if (self->next_step == STK_NEXT_NOTHING)
    stk_recording_page_stop (self);
  else if (self->next_step != STK_NEXT_SAVE_ELSEWHERE || g_str_has_prefix (response, "discard"))
    leave (self);
}

void
stk_recording_page_ask_to_leave (StkRecordingPage *self, gboolean quit)
{
  g_return_if_fail (STK_IS_RECORDING_PAGE (self));

  gboolean unsaved = self->next_step == STK_NEXT_SAVE_ELSEWHERE;
  GtkWidget *alert = unsaved ? stk_alert_new (GTK_WIDGET (self), _ ("Discard the Recording?"),
                                              _ ("It has not been saved, and will be lost."))
                             : stk_alert_new (
                                 GTK_WIDGET (self), _ ("Stop Recording?"),
                                 _ ("What has been sampled so far will be saved as a report."));

  stk_alert_add_response (alert, "cancel", _ ("_Cancel"), STK_RESPONSE_PLAIN);
  if (unsaved)
    stk_alert_add_response (alert, quit ? "discard-quit" : "discard", _ ("_Discard"),
                            STK_RESPONSE_DESTRUCTIVE);
  else
    stk_alert_add_response (alert, quit ? "stop-quit" : "stop",
                            quit ? _ ("_Stop and Quit") : _ ("_Stop"), STK_RESPONSE_DESTRUCTIVE);
  g_signal_connect_closure (alert, "response",
                            g_cclosure_new (G_CALLBACK (answer_cb), g_object_ref (self),
                                            (GClosureNotify) (GCallback) g_object_unref),
                            FALSE);
  stk_alert_present (alert);
}

static gboolean
escape_cb (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  StkRecordingPage *self = STK_RECORDING_PAGE (widget);

  if (self->next_step == STK_NEXT_NOTHING)
    stk_recording_page_stop (self);
  else
    gtk_widget_activate_action (widget, "win.back", NULL);
  return TRUE;
}

static void
stk_recording_page_root (GtkWidget *widget)
{
  StkRecordingPage *self = STK_RECORDING_PAGE (widget);
  g_autofree char *parent = stk_settings_dup_reports_folder ();

  GTK_WIDGET_CLASS (stk_recording_page_parent_class)->root (widget);

  self->inhibitor = stk_presence_begin (get_window (self));
  self->timer = g_timeout_add (TICK_MS, update, self);
  stk_recording_run_async (self->recording, parent, recorded_cb, g_object_ref (self));
}

static void
stk_recording_page_finalize (GObject *object)
{
  StkRecordingPage *self = STK_RECORDING_PAGE (object);

  g_clear_object (&self->recording);
  g_clear_object (&self->baseline);
  g_free (self->folder);

  G_OBJECT_CLASS (stk_recording_page_parent_class)->finalize (object);
}

static void
stk_recording_page_class_init (StkRecordingPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stk_recording_page_finalize;
  widget_class->root = stk_recording_page_root;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/recording/page.ui");
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, title);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, back);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, clamp);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, body);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, heading);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, progress);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, message);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, stop);
  gtk_widget_class_bind_template_child (widget_class, StkRecordingPage, next);
  gtk_widget_class_bind_template_callback (widget_class, next_cb);
  gtk_widget_class_bind_template_callback (widget_class, stk_recording_page_stop);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Escape, 0, escape_cb, NULL);
}

static void
stk_recording_page_init (StkRecordingPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static const char *
describe_options (const StkRecordOptions *options)
{
  if (options->blocking || options->native)
    return _ ("Each sample pauses the process for a moment, which slows it down.");
  return _ ("The processes run on undisturbed.");
}

GtkWidget *
stk_recording_page_new (StkRecording *recording, GFile *baseline)
{
  g_return_val_if_fail (STK_IS_RECORDING (recording), NULL);

  StkRecordingPage *self = g_object_new (STK_TYPE_RECORDING_PAGE, NULL);
  const StkRecordOptions *options = stk_recording_get_options (recording);
  g_autofree char *name = stk_text_printable (stk_recording_get_name (recording));

  self->recording = g_object_ref (recording);
  g_set_object (&self->baseline, baseline);
  adw_window_title_set_title (self->title, name);
  adw_window_title_set_subtitle (self->title, options->mode == STK_MODE_CPU   ? _ ("CPU Only")
                                              : options->mode == STK_MODE_GIL ? _ ("GIL Only")
                                                                              : _ ("Wall Clock"));
  gtk_label_set_label (self->message, describe_options (options));
  gtk_widget_set_visible (GTK_WIDGET (self->progress), options->duration > 0);
  gtk_widget_set_visible (self->back, FALSE);
  if (stk_recording_get_n_processes (recording) > 0)
    {
      self->processes = STK_PROGRESS_LIST (stk_progress_list_new (recording));
      gtk_box_append (self->body, GTK_WIDGET (self->processes));
    }
  else
    {
      adw_clamp_set_maximum_size (self->clamp, 1000);
      gtk_box_append (self->body, stk_output_view_new (recording));
    }
  g_signal_connect_object (recording, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
