#include "config.h"

#include "ui/jobs/details.h"

#include "base/text.h"

#include <glib/gi18n.h>

enum
{
  COMMAND,
  FOLDER,
  RUNTIME,
  VARIABLES,
  N_FIELDS
};

struct _StkJobDetails
{
  AdwBin parent_instance;

  GtkWidget *values[N_FIELDS];
};

G_DEFINE_FINAL_TYPE (StkJobDetails, stk_job_details, ADW_TYPE_BIN)

/* Takes `text`. NULL or "" hides the field. */
static void
set_field (StkJobDetails *self, guint field, char *text)
{
  gtk_label_set_label (GTK_LABEL (self->values[field]), text != NULL ? text : "");
  gtk_widget_set_visible (self->values[field], text != NULL && text[0] != '\0');
  g_free (text);
}

static char *
dup_runtime (const StkProcess *process)
{
  g_autofree char *version = stk_process_dup_python_version (process);
  g_autoptr (GString) text = g_string_new (stk_runtime_get_label (process->runtime));

  if (version != NULL)
    g_string_append_printf (text, " · Python %s", version);
  if (process->runtime_prefix != NULL)
    g_string_append_printf (text, " · %s", process->runtime_prefix);
  return stk_text_printable (text->str);
}

static char *
dup_variables (const StkProcess *process)
{
  g_auto (GStrv) variables = stk_process_dup_rank_variables (process);
  g_autofree char *joined = g_strjoinv ("   ", variables);

  return stk_text_printable (joined);
}

void
stk_job_details_show (StkJobDetails *self, StkJobItem *item)
{
  const StkProcess *process = item != NULL ? item->typical : NULL;

  g_return_if_fail (STK_IS_JOB_DETAILS (self));

  if (process == NULL)
    {
      for (guint i = 0; i < N_FIELDS; i++)
        set_field (self, i, NULL);
      return;
    }
  set_field (self, COMMAND, stk_process_dup_command_line (process));
  set_field (self, FOLDER,
             process->cwd != NULL ? stk_text_printable (process->cwd)
                                  : g_strdup (_ ("Not readable without permission")));
  set_field (self, RUNTIME, dup_runtime (process));
  set_field (self, VARIABLES, dup_variables (process));
}

static void
stk_job_details_class_init (StkJobDetailsClass *klass)
{
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "jobdetails");
}

static void
stk_job_details_init (StkJobDetails *self)
{
  const char *titles[N_FIELDS] = { _ ("Command"), _ ("Folder"), _ ("Runtime"),
                                   _ ("Rank Variables") };
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 6, NULL);
  PangoAttrList *attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_insert_hyphens_new (FALSE));
  for (int i = 0; i < N_FIELDS; i++)
    {
      GtkWidget *title = g_object_new (GTK_TYPE_LABEL, "label", titles[i], "xalign", 1.0, "yalign",
                                       0.0, NULL);

      self->values[i] = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "yalign", 0.0, "hexpand", TRUE,
                                      "selectable", TRUE, "wrap", TRUE, "wrap-mode",
                                      PANGO_WRAP_WORD_CHAR, "attributes", attributes, NULL);
      gtk_widget_add_css_class (title, "dim-label");
      g_object_bind_property (self->values[i], "visible", title, "visible", G_BINDING_DEFAULT);
      gtk_grid_attach (grid, title, 0, i, 1, 1);
      gtk_grid_attach (grid, self->values[i], 1, i, 1, 1);
    }
  pango_attr_list_unref (attributes);

  gtk_widget_add_css_class (GTK_WIDGET (grid), "job-details");
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                   "height-request", 122, "child", grid, NULL));
}
