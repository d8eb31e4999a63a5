#include "config.h"

#include "ui/dialogs/permission.h"

#include "base/text.h"
#include "ui/copy-line.h"
#include "ui/jobs/fleet-summary.h"

#include <glib/gi18n.h>

struct _StkPermissionDialog
{
  AdwWindow parent_instance;

  GtkLabel *reason;
  GtkWidget *root_way;
  GtkLabel *trust;
  GtkLabel *failure;
  GtkWidget *authenticate;
  GtkWidget *sysctl_way;
  GtkWidget *skip;

  StkFleet *fleet;
  StkTargets *targets;
  StkPermittedFunc permitted;
  GCancellable *cancellable;
  gboolean unlocking;
};

G_DEFINE_FINAL_TYPE (StkPermissionDialog, stk_permission_dialog, ADW_TYPE_WINDOW)

/* Unlocking reveals ranks and runtimes, which belong in the report. */
static StkTargets *
look_up_again (StkFleet *fleet, StkTargets *before)
{
  g_autoptr (StkTargets) targets = stk_targets_new ();

  for (guint i = 0; i < before->processes->len; i++)
    {
      const StkProcess *process = g_ptr_array_index (before->processes, i);
      g_autofree char *id = g_strdup_printf ("%s/%d", process->host, process->pid);

      if (!stk_targets_add_pid (targets, stk_fleet_get_jobs (fleet), id, FALSE, NULL))
        return stk_targets_ref (before);
    }
  g_free (targets->name);
  targets->name = g_strdup (before->name);
  return g_steal_pointer (&targets);
}

static void
proceed (StkPermissionDialog *self)
{
  GtkWindow *parent = gtk_window_get_transient_for (GTK_WINDOW (self));
  g_autoptr (StkTargets) targets = look_up_again (self->fleet, self->targets);
  StkPermittedFunc permitted = self->permitted;

  gtk_window_destroy (GTK_WINDOW (self));
  if (permitted != NULL)
    permitted (parent, targets);
}

/* The user may have run the sysctl command meanwhile. */
static void
check_again (StkPermissionDialog *self)
{
  g_autoptr (StkTargets) targets = look_up_again (self->fleet, self->targets);

  if (!self->unlocking && !g_cancellable_is_cancelled (self->cancellable)
      && stk_fleet_get_permission (self->fleet, targets->processes) == STK_PERMISSION_ALLOWED)
    proceed (self);
}

static void
show_failure (StkPermissionDialog *self, const GError *error)
{
  gboolean dismissed = g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_DISMISSED);

  gtk_label_set_label (self->failure, error->message);
  gtk_widget_set_css_classes (GTK_WIDGET (self->failure),
                              (const char *[]){ dismissed ? "dim-label" : "error", NULL });
  gtk_widget_set_visible (GTK_WIDGET (self->failure), TRUE);
}

static void
set_unlocking (StkPermissionDialog *self, gboolean unlocking)
{
  self->unlocking = unlocking;
  gtk_button_set_label (GTK_BUTTON (self->authenticate),
                        unlocking ? _ ("Waiting for Authentication…") : _ ("_Authenticate"));
  gtk_widget_set_sensitive (self->authenticate, !unlocking);
}

static void
unlocked_cb (GObject *fleet, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StkPermissionDialog) self = user_data;
  g_autoptr (GError) error = NULL;

  stk_fleet_unlock_finish (STK_FLEET (fleet), result, &error);
  if (g_cancellable_is_cancelled (self->cancellable))
    return;
  if (error == NULL)
    {
      proceed (self);
      return;
    }
  set_unlocking (self, FALSE);
  show_failure (self, error);
  gtk_widget_grab_focus (self->authenticate);
}

static void
authenticate_cb (StkPermissionDialog *self)
{
  set_unlocking (self, TRUE);
  gtk_widget_set_visible (GTK_WIDGET (self->failure), FALSE);
  stk_fleet_unlock_async (self->fleet, self->targets->processes, self->cancellable, unlocked_cb,
                          g_object_ref (self));
}

static void
explain_root_way (StkPermissionDialog *self, StkHost *host)
{
  const StkHostInfo *info = stk_host_get_info (host);
  const char *found = info->programs[STK_PROGRAM_EXTERNAL].path;
  g_autofree char *sampler_path = stk_text_printable (found != NULL ? found : "py-spy");
  g_autofree char *name = stk_text_printable (stk_host_get_name (host));
  g_autofree char *text =
      stk_host_is_local (host)
          /* Translators: %s is the path of py-spy. */
          ? g_strdup_printf (_ ("This runs %s as root, so go on only if you trust that file. It "
                                "lasts until you lock again, close the window or leave it unused "
                                "for 15 minutes."),
                             sampler_path)
          /* Translators: the path of py-spy, then a host name. */
          : g_strdup_printf (_ ("This runs %s as root on %s, through sudo without a password. It "
                                "lasts until you lock again, close the window or leave it unused "
                                "for 15 minutes."),
                             sampler_path, name);

  gtk_label_set_label (self->trust, text);
}

static void
add_sysctl_step (StkPermissionDialog *self, const char *text, const char *line)
{
  gtk_box_append (GTK_BOX (self->sysctl_way),
                  g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE,
                                "max-width-chars", 50, NULL));
  gtk_box_append (GTK_BOX (self->sysctl_way), stk_copy_line_new (line));
}

static void
explain (StkPermissionDialog *self, StkPermission worst)
{
  GPtrArray *processes = self->targets->processes;
  /* With a word joiner, lest its first slash end a line. */
  g_autofree char *file = g_strconcat ("/\u2060", &STK_YAMA_FILE[1], NULL);
  /* Translators: %s is the path of a settings file. */
  g_autofree char *lasting = g_strdup_printf (
      _ ("To keep that after a restart, put this line in %s:"), file);
  StkHost *locked_host = NULL;
  gboolean any_allowed = FALSE;

  for (guint i = 0; i < processes->len; i++)
    {
      const StkProcess *process = g_ptr_array_index (processes, i);
      StkPermission permission = stk_fleet_summary_get_permission (self->fleet, process);

      any_allowed |= permission == STK_PERMISSION_ALLOWED;
      if (locked_host == NULL && stk_permission_unlock_helps (permission))
        locked_host = stk_fleet_get_host (self->fleet, process->host);
    }

  gtk_label_set_label (self->reason, stk_permission_explain (worst));
  gtk_widget_set_visible (self->skip, any_allowed && self->permitted != NULL);
  gtk_widget_set_visible (self->root_way, locked_host != NULL);
  gtk_widget_set_visible (self->sysctl_way, stk_permission_sysctl_helps (worst));
  add_sysctl_step (self, stk_permission_sysctl_warning (), STK_YAMA_COMMAND);
  add_sysctl_step (self, lasting, STK_YAMA_LINE);
  if (locked_host == NULL)
    {
      gtk_window_set_title (GTK_WINDOW (self), _ ("Cannot Attach"));
      gtk_window_set_default_widget (GTK_WINDOW (self), NULL);
      return;
    }
  explain_root_way (self, locked_host);
  gtk_window_set_focus (GTK_WINDOW (self), self->authenticate);
}

static void
stk_permission_dialog_unrealize (GtkWidget *widget)
{
  g_cancellable_cancel (STK_PERMISSION_DIALOG (widget)->cancellable);

  GTK_WIDGET_CLASS (stk_permission_dialog_parent_class)->unrealize (widget);
}

static void
stk_permission_dialog_finalize (GObject *object)
{
  StkPermissionDialog *self = STK_PERMISSION_DIALOG (object);

  g_clear_object (&self->fleet);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->targets, stk_targets_unref);

  G_OBJECT_CLASS (stk_permission_dialog_parent_class)->finalize (object);
}

static void
stk_permission_dialog_class_init (StkPermissionDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stk_permission_dialog_finalize;
  widget_class->unrealize = stk_permission_dialog_unrealize;

  gtk_widget_class_set_template_from_resource (
      widget_class, "/io/github/stakeout/Stakeout/dialogs/permission.ui");
  gtk_widget_class_bind_template_child (widget_class, StkPermissionDialog, reason);
  gtk_widget_class_bind_template_child (widget_class, StkPermissionDialog, root_way);
  gtk_widget_class_bind_template_child (widget_class, StkPermissionDialog, trust);
  gtk_widget_class_bind_template_child (widget_class, StkPermissionDialog, failure);
  gtk_widget_class_bind_template_child (widget_class, StkPermissionDialog, authenticate);
  gtk_widget_class_bind_template_child (widget_class, StkPermissionDialog, sysctl_way);
  gtk_widget_class_bind_template_child (widget_class, StkPermissionDialog, skip);
  gtk_widget_class_bind_template_callback (widget_class, authenticate_cb);
  gtk_widget_class_bind_template_callback (widget_class, proceed);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
stk_permission_dialog_init (StkPermissionDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->cancellable = g_cancellable_new ();
}

void
stk_ask_permission (GtkWindow *parent, StkFleet *fleet, StkTargets *targets,
                    StkPermittedFunc permitted)
{
  g_return_if_fail (targets != NULL);

  StkPermission worst = stk_fleet_get_permission (fleet, targets->processes);
  StkPermissionDialog *self;

  if (worst == STK_PERMISSION_ALLOWED)
    {
      if (permitted != NULL)
        permitted (parent, targets);
      return;
    }

  self = g_object_new (STK_TYPE_PERMISSION_DIALOG, "transient-for", parent, NULL);
  self->fleet = g_object_ref (fleet);
  self->targets = stk_targets_ref (targets);
  self->permitted = permitted;
  explain (self, worst);
  g_signal_connect_object (fleet, "jobs-changed", G_CALLBACK (check_again), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (self));
}
