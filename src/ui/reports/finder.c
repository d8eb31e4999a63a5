#include "config.h"

#include "ui/reports/finder.h"

#include "base/text.h"
#include "ui/explorer/common/widgets.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

#define MAX_WIDTH_CHARS 70

typedef struct
{
  GPtrArray *places;
  StkFoundFunc found;
  GPtrArray *reports;
} Job;

static void
job_run (gpointer data)
{
  Job *job = data;

  job->reports = stk_saved_reports_list (job->places);
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;

  job->found (owner, job->reports);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  g_ptr_array_unref (job->places);
  g_clear_pointer (&job->reports, g_ptr_array_unref);
  g_free (job);
}

StkWorker *
stk_report_finder_new (gpointer owner)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  return stk_worker_new (&kind, owner);
}

void
stk_report_finder_search (StkWorker *finder, GFile *also, StkFoundFunc found)
{
  g_return_if_fail (finder != NULL && found != NULL);

  g_autofree char *folder = stk_settings_dup_reports_folder ();
  g_auto (GStrv) recent = g_settings_get_strv (stk_settings (), "recent-reports");
  Job job = { g_ptr_array_new_with_free_func (g_object_unref), found };

  g_ptr_array_add (job.places, g_file_new_for_path (folder));
  if (also != NULL)
    g_ptr_array_add (job.places, g_object_ref (also));
  for (guint i = 0; recent[i] != NULL; i++)
    g_ptr_array_add (job.places, g_file_new_for_uri (recent[i]));
  stk_worker_submit (finder, g_memdup2 (&job, sizeof job));
}

char *
stk_saved_report_dup_name (const StkSavedReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  g_autoptr (GDateTime) local = g_date_time_to_local (report->started);
  /* Translators: the time of a recording, in the format of g_date_time_format(). */
  g_autofree char *time = g_date_time_format (local != NULL ? local : report->started,
                                              _ ("%b %-d, %Y, %H:%M:%S"));
  g_autofree char *title = stk_text_printable (report->notes.title);

  return *title != '\0' ? g_strjoin (" · ", title, time, NULL) : g_steal_pointer (&time);
}

static void
add_text (GtkWidget *lines, const char *text, const char *css_class)
{
  GtkWidget *label = stk_prose_new (text, css_class);

  g_object_set (label, "lines", 2, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars",
                MAX_WIDTH_CHARS, NULL);
  gtk_box_append (GTK_BOX (lines), label);
}

GtkWidget *
stk_saved_report_widget_new (const StkSavedReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  g_autofree char *name = stk_saved_report_dup_name (report);
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 12, "hexpand", TRUE, NULL);
  GtkWidget *lines = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                   2, "hexpand", TRUE, NULL);
  GtkWidget *icon = g_object_new (GTK_TYPE_IMAGE, "icon-name",
                                  stk_verdict_get_icon_name (report->state), "accessible-role",
                                  GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_widget_add_css_class (icon, stk_verdict_get_css_class (report->state));
  gtk_box_append (GTK_BOX (lines), stk_paragraph_new (name, "heading"));
  add_text (lines, report->verdict != NULL ? report->verdict : _ ("Open it to see its verdict."),
            NULL);
  add_text (lines, report->notes.note, "dim-label");
  gtk_box_append (GTK_BOX (box), icon);
  gtk_box_append (GTK_BOX (box), lines);
  return box;
}
