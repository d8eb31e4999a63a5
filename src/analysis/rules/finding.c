#include "config.h"

#include "analysis/rules/finding.h"

#include <glib/gi18n.h>

const char *
stk_finding_get_label (const StkFinding *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return _ (self->rule->label);
}

const char *
stk_severity_to_string (StkSeverity severity)
{
  return severity == STK_SEVERITY_PROBLEM ? "problem" : "info";
}

char *
stk_figure_format (const StkFigure *figure)
{
  switch (figure->kind)
    {
    case STK_FIGURE_SHARE:
      /* Translators: a percentage. */
      return g_strdup_printf (_ ("%.0f%%"), 100 * figure->value);
    case STK_FIGURE_COUNT:
      return g_strdup_printf ("%.0f", figure->value);
    case STK_FIGURE_SECONDS:
      /* Translators: a time in seconds. */
      return g_strdup_printf (_ ("%.1f s"), figure->value);
    case STK_FIGURE_NUMBER:
      return g_strdup_printf ("%.2f", figure->value);
    case STK_FIGURE_TEXT:
    default:
      return g_strdup (figure->text);
    }
}
