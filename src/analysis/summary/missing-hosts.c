#include "config.h"

#include "analysis/summary/missing-hosts.h"

#include "base/text.h"

#include <glib/gi18n.h>

/* The failures have a line for each. */
#define MAX_NAMED 8

char *
stk_missing_hosts_describe (const StkCapture *capture)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *printable = NULL;
  guint count = 0;

  g_return_val_if_fail (capture != NULL, NULL);

  for (guint i = 0; i < capture->recording->hosts->len; i++)
    {
      const StkRecordedHost *host = &g_array_index (capture->recording->hosts, StkRecordedHost, i);

      if (host->error != NULL && ++count <= MAX_NAMED + 1)
        g_string_append_printf (names, "%s%s", count > 1 ? ", " : "",
                                count <= MAX_NAMED ? host->name : "…");
    }
  if (count == 0)
    return NULL;

  printable = stk_text_printable (names->str);
  return g_strdup_printf (ngettext ("%u host is missing, and the cause may be there: %s.",
                                    "%u hosts are missing, and the cause may be there: %s.", count),
                          count, printable);
}
