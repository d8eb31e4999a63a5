#include "config.h"

#include "ui/jobs/status.h"

#include "ui/compat.h"
#include "ui/copy-line.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *label;
  const char *action;
} Button;

static const struct
{
  const char *icon;
  const char *title;
  const char *description;
  Button first;
  Button second;
  const char *commands[4];
} looks[] = {
  [STK_JOBS_LOADING] = { STK_APP_ID "-symbolic", N_ ("Looking for Python Processes…") },
  [STK_JOBS_EMPTY] = {
    STK_APP_ID "-symbolic", N_ ("No Python Processes"),
    N_ ("Start a Python program and it appears here. Or try the demo: a job of four ranks, one of them slow."),
    { N_ ("Start _Demo Job"), "win.demo" },
    { N_ ("Record a _Command…"), "win.command" },
  },
  [STK_JOBS_NOT_FOUND] = {
    "system-search-symbolic", N_ ("No Results Found"),
    N_ ("Search by command, module, PID or user."),
  },
  [STK_JOBS_FAILED] = {
    "dialog-warning-symbolic", N_ ("Could Not List Processes"), NULL,
    { N_ ("_Retry"), "win.retry" },
    { N_ ("Open a Report _Folder…"), "win.choose-folder" },
  },
  [STK_JOBS_NO_HOST_ACCESS] = {
    "action-unavailable-symbolic", N_ ("No Access to This Computer’s Processes"),
    N_ ("Stakeout cannot reach outside its sandbox. Reports and profiles still open. If that permission was taken away, run this and start Stakeout again:"),
    { N_ ("Open a Report _Folder…"), "win.choose-folder" },
    { N_ ("_Retry"), "win.retry" },
    { "flatpak override --user --talk-name=org.freedesktop.Flatpak " STK_APP_ID },
  },
};

struct _StkJobsStatus
{
  AdwBin parent_instance;

  AdwStatusPage *page;
  GtkWidget *spinner;
  GtkWidget *commands;
  GtkWidget *first;
  GtkWidget *second;
  StkJobsState state;
};

G_DEFINE_FINAL_TYPE (StkJobsStatus, stk_jobs_status, ADW_TYPE_BIN)

static void
set_button (GtkWidget *widget, const Button *button)
{
  gtk_widget_set_visible (widget, button->label != NULL);
  if (button->label != NULL)
    g_object_set (widget, "label", _ (button->label), "action-name", button->action, NULL);
}

static void
set_commands (StkJobsStatus *self, const char *const *commands)
{
  GtkWidget *child;

  while ((child = gtk_widget_get_first_child (self->commands)) != NULL)
    gtk_box_remove (GTK_BOX (self->commands), child);
  for (guint i = 0; commands[i] != NULL; i++)
    gtk_box_append (GTK_BOX (self->commands), stk_copy_line_new (commands[i]));
  gtk_widget_set_visible (self->commands, commands[0] != NULL);
}

void
stk_jobs_status_show (StkJobsStatus *self, StkJobsState state, const char *detail)
{
  g_return_if_fail (STK_IS_JOBS_STATUS (self));

  StkJobsState before = self->state;

  self->state = state;
  gtk_widget_set_visible (GTK_WIDGET (self), state != STK_JOBS_LISTED);
  if (state == STK_JOBS_LISTED)
    return;

  if (detail == NULL && looks[state].description != NULL)
    detail = _ (looks[state].description);
  stk_status_set_plain_description (self->page, detail);
  if (state == before)
    return;
  adw_status_page_set_icon_name (self->page, looks[state].icon);
  adw_status_page_set_title (self->page, _ (looks[state].title));
  gtk_widget_set_visible (self->spinner, state == STK_JOBS_LOADING);
  set_commands (self, looks[state].commands);
  set_button (self->first, &looks[state].first);
  set_button (self->second, &looks[state].second);
}

static gboolean
stk_jobs_status_grab_focus (GtkWidget *widget)
{
  GtkWidget *first = STK_JOBS_STATUS (widget)->first;

  return gtk_widget_get_visible (first) && gtk_widget_grab_focus (first);
}

static void
stk_jobs_status_class_init (StkJobsStatusClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->grab_focus = stk_jobs_status_grab_focus;

  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/jobs/status.ui");
  gtk_widget_class_bind_template_child (widget_class, StkJobsStatus, page);
  gtk_widget_class_bind_template_child (widget_class, StkJobsStatus, spinner);
  gtk_widget_class_bind_template_child (widget_class, StkJobsStatus, commands);
  gtk_widget_class_bind_template_child (widget_class, StkJobsStatus, first);
  gtk_widget_class_bind_template_child (widget_class, StkJobsStatus, second);
}

static void
stk_jobs_status_init (StkJobsStatus *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->state = STK_JOBS_LISTED;
}
