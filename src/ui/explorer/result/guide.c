#include "config.h"

#include "ui/explorer/result/guide.h"

#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"

#include <glib/gi18n.h>

struct _StkGuide
{
  AdwBin parent_instance;
  GtkLabel *clock;
  GtkBox *caveats;
};

G_DEFINE_FINAL_TYPE (StkGuide, stk_guide, ADW_TYPE_BIN)

static const char *
explain_clock (const StkReport *report)
{
  if (report->capture->profile->caveats & STK_CAVEAT_ESTIMATED_STACKS)
    return _ ("This graph is an estimate: the file has no full stacks.");
  switch (stk_capture_get_mode (report->capture))
    {
    case STK_MODE_WALL:
      return _ ("This is wall time: waiting counts, but is not CPU.");
    case STK_MODE_CPU:
      return _ ("This is CPU time: waiting is left out.");
    case STK_MODE_GIL:
      return _ ("This is time with the GIL held: waiting is left out.");
    default:
      return _ ("Waiting may count here, but is not CPU.");
    }
}

static void
stk_guide_class_init (StkGuideClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("result/guide.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkGuide, clock);
  gtk_widget_class_bind_template_child (widget_class, StkGuide, caveats);
}

static void
stk_guide_init (StkGuide *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
stk_guide_new (const StkReport *report)
{
  StkGuide *self = g_object_new (STK_TYPE_GUIDE, NULL);
  g_auto (GStrv) caveats = stk_report_dup_caveats (report);

  gtk_label_set_text (self->clock, explain_clock (report));
  for (guint i = 0; caveats[i] != NULL; i++)
    gtk_box_append (self->caveats, stk_paragraph_new (caveats[i], NULL));
  gtk_widget_set_visible (GTK_WIDGET (self->caveats), caveats[0] != NULL);
  return GTK_WIDGET (self);
}

char *
stk_report_dup_subtitle (const StkReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  static const char *const clocks[] = {
    [STK_MODE_WALL] = N_ ("Wall time"),
    [STK_MODE_CPU] = N_ ("CPU time"),
    [STK_MODE_GIL] = N_ ("GIL time"),
  };
  const StkCapture *capture = report->capture;
  StkMode mode = stk_capture_get_mode (capture);
  guint n_files = report->sources->len, n_processes = capture->processes->len;
  g_autoptr (GPtrArray) parts = g_ptr_array_new_null_terminated (4, g_free, TRUE);

  if (capture->recording->started != NULL)
    /* Translators: when a recording began; see g_date_time_format(). */
    g_ptr_array_add (parts, g_date_time_format (capture->recording->started, _ ("%b %-e, %H:%M")));
  if (n_files > 1)
    g_ptr_array_add (parts, g_strdup_printf (ngettext ("%'u file", "%'u files", n_files), n_files));
  else
    g_ptr_array_add (parts, g_strdup_printf (ngettext ("%'u process", "%'u processes", n_processes),
                                             n_processes));
  if (capture->profile->total > 0)
    g_ptr_array_add (parts, stk_format_weight (capture->profile, capture->profile->total));
  if (capture->profile->total > 0 && mode != STK_MODE_UNKNOWN)
    g_ptr_array_add (parts, g_strdup (_ (clocks[mode])));
  return g_strjoinv (" · ", (char **) parts->pdata);
}
