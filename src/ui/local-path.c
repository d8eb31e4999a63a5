#include "config.h"

#include "ui/local-path.h"

#include "base/text.h"
#include "ui/compat.h"

#include <glib/gi18n.h>

const char *
stk_require_local_path (GtkWidget *owner, GFile *file)
{
  const char *path = g_file_peek_path (file);
  g_autofree char *name = NULL;
  g_autofree char *printable = NULL;
  g_autofree char *body = NULL;

  if (path != NULL && g_utf8_validate (path, -1, NULL))
    return path;
  name = g_file_get_parse_name (file);
  printable = stk_text_printable (name);
  body = g_strdup_printf (
      path == NULL ? _ ("“%s” is not on this computer. Choose a local one.")
                   : _ ("The path “%s” is not valid UTF-8. Rename it, or choose another."),
      printable);
  stk_alert (owner, _ ("Cannot Use This Location"), body);
  return NULL;
}
