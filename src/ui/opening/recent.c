#include "config.h"

#include "ui/opening/recent.h"

#include "base/text.h"
#include "ui/settings.h"

#include <glib/gi18n.h>

#define MAX_RECENT 10
#define MAX_LABEL_CHARS 48

static void
store (GFile *file, gboolean first)
{
  g_auto (GStrv) before = g_settings_get_strv (stk_settings (), "recent-reports");
  g_autofree char *uri = g_file_get_uri (file);
  const char *after[MAX_RECENT + 1] = { first ? uri : NULL };

  for (guint i = 0, n = first; before[i] != NULL && n < MAX_RECENT; i++)
    if (!g_str_equal (before[i], uri))
      after[n++] = before[i];
  g_settings_set_strv (stk_settings (), "recent-reports", after);
}

void
stk_recent_add (GFile *file)
{
  g_return_if_fail (G_IS_FILE (file));

  store (file, TRUE);
}

static void
looked_cb (GObject *file, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GFileInfo) info = g_file_query_info_finish (G_FILE (file), result, &error);

  if (info == NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    store (G_FILE (file), FALSE);
}

void
stk_recent_forget_if_gone (GFile *file)
{
  g_return_if_fail (G_IS_FILE (file));

  g_file_query_info_async (file, G_FILE_ATTRIBUTE_STANDARD_TYPE, G_FILE_QUERY_INFO_NONE,
                           G_PRIORITY_DEFAULT, NULL, looked_cb, NULL);
}

char *
stk_file_dup_label (GFile *file)
{
  g_return_val_if_fail (G_IS_FILE (file), NULL);

  g_autofree char *base = g_file_get_basename (file);
  g_autofree char *name = stk_text_printable (base);
  g_auto (GStrv)
      parts = g_regex_split_simple ("^py-spy-report-(.+)-([0-9]{10})(?:-[0-9]+)?$", name, 0, 0);
  g_autoptr (GDateTime) time = NULL;
  g_autofree char *when = NULL;

  if (g_strv_length (parts) < 3)
    return g_steal_pointer (&name);
  time = g_date_time_new_from_unix_local (g_ascii_strtoll (parts[2], NULL, 10));
  /* Translators: the time of a recording, in the format of g_date_time_format(). */
  when = g_date_time_format (time, _ ("%b %-d, %H:%M:%S"));
  return g_strdup_printf ("%s · %s", parts[1], when);
}

/* A menu neither shortens a label nor shows a single underscore. */
static char *
dup_menu_label (const char *uri)
{
  g_autoptr (GFile) file = g_file_new_for_uri (uri);
  g_autofree char *label = stk_file_dup_label (file);
  GString *text = g_string_new (label);

  if (g_utf8_strlen (label, -1) > MAX_LABEL_CHARS)
    {
      g_string_erase (text, 0,
                      g_utf8_offset_to_pointer (label + text->len, -MAX_LABEL_CHARS) - label);
      g_string_prepend (text, "…");
    }
  g_string_replace (text, "_", "__", 0);
  return g_string_free (text, FALSE);
}

static void
append (GMenu *menu, const char *label, const char *prefix, const char *name, const char *target)
{
  g_autofree char *action = g_strconcat (prefix, ".", name, NULL);
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target_value (item, action,
                                           target != NULL ? g_variant_new_string (target) : NULL);
  g_menu_append_item (menu, item);
}

GMenuModel *
stk_open_menu_new (const char *prefix)
{
  g_auto (GStrv) uris = g_settings_get_strv (stk_settings (), "recent-reports");
  g_autoptr (GMenu) recent = g_menu_new ();
  GMenu *menu = g_menu_new ();

  append (menu, _ ("Report _Folder…"), prefix, "choose-folder", NULL);
  append (menu, _ ("_Profile…"), prefix, "choose-file", NULL);
  append (menu, _ ("_Location…"), prefix, "choose-location", NULL);
  append (menu, _ ("Dump from the _Clipboard"), prefix, "paste", NULL);
  for (guint i = 0; uris[i] != NULL; i++)
    {
      g_autofree char *label = dup_menu_label (uris[i]);

      append (recent, label, prefix, "open", uris[i]);
    }
  if (uris[0] != NULL)
    g_menu_append_section (menu, _ ("Recent"), G_MENU_MODEL (recent));
  return G_MENU_MODEL (menu);
}
