#include "ui/opening/recent.h"

#include "base/text.h"
#include "ui/settings.h"

#define MAX_RECENT 12

void
stk_recent_add (GFile *file)
{
  g_auto (GStrv) before = g_settings_get_strv (stk_settings (), "recent-reports");
  g_autofree char *uri = g_file_get_uri (file);
  const char *after[MAX_RECENT + 1] = { uri };

  for (guint i = 0, n = 1; before[i] != NULL && n < MAX_RECENT; i++)
    if (!g_str_equal (before[i], uri))
      after[n++] = before[i];
  g_settings_set_strv (stk_settings (), "recent-reports", after);
}

GPtrArray *
stk_recent_list (void)
{
  g_auto (GStrv) uris = g_settings_get_strv (stk_settings (), "recent-reports");
  GPtrArray *files = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; uris[i] != NULL; i++)
    g_ptr_array_add (files, g_file_new_for_uri (uris[i]));
  return files;
}

char *
stk_file_dup_label (GFile *file)
{
  g_autofree char *name = g_file_get_basename (file);

  return stk_text_printable (name);
}
