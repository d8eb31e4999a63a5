#include "store/layout.h"

#include <string.h>

#define FOLDER_PREFIX "py-spy-report-"
#define MAX_NAME_BYTES 100
#define MAX_HOST_BYTES 160

/* The first row of each part is what gets written. The others are what people turn it into. */
static const struct
{
  StkPart part;
  const char *folder;
  const char *suffix;
} parts[] = {
  { STK_PART_FACTS, "facts", ".json" },
  { STK_PART_RECORD, "raw", ".speedscope.json.gz" },
  { STK_PART_SVG, "raw", ".svg" },
  { STK_PART_START_DUMP, "dump", ".start.json" },
  { STK_PART_DUMP, "dump", ".json" },
  { STK_PART_TRACE, "probe", ".trace" },
  { STK_PART_RECORD, "raw", ".speedscope.json" },
  { STK_PART_RECORD, "raw", ".json" },
  { STK_PART_RECORD, "raw", ".txt" },
  { STK_PART_DUMP, "dump", ".txt" },
};

/* A remote agent chooses its host's name. Whatever that is, this gives one visible path element,
 * and different ones for different names. */
static char *
name_subfolder (const char *host)
{
  g_autofree char *escaped = g_uri_escape_string (host, NULL, FALSE);
  GString *name = g_string_new (*escaped != '\0' ? escaped : "%");

  if (name->str[0] == '.')
    g_string_prepend (g_string_erase (name, 0, 1), "%2E");
  if (name->len > MAX_HOST_BYTES)
    {
      g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, host, -1);

      g_string_append_printf (g_string_truncate (name, MAX_HOST_BYTES), "-%.16s", hash);
    }
  return g_string_free (name, FALSE);
}

char *
stk_layout_path (StkPart part, const char *host, int pid)
{
  g_return_val_if_fail (part < G_N_ELEMENTS (parts), NULL);

  g_autofree char *subfolder = host != NULL ? name_subfolder (host) : g_strdup ("");
  g_autofree char *name = g_strdup_printf ("pid-%d%s", pid, parts[part].suffix);

  return g_build_filename (parts[part].folder, subfolder, name, NULL);
}

gboolean
stk_layout_parse (const char *folder, const char *name, StkPart *part, int *pid)
{
  char *suffix = NULL;
  guint64 number;

  g_return_val_if_fail (folder != NULL && name != NULL && part != NULL && pid != NULL, FALSE);

  if (!g_str_has_prefix (name, "pid-") || !g_ascii_isdigit (name[4]))
    return FALSE;
  number = g_ascii_strtoull (name + 4, &suffix, 10);
  for (guint i = 0; number <= G_MAXINT && i < G_N_ELEMENTS (parts); i++)
    if (g_str_equal (folder, parts[i].folder) && g_str_equal (suffix, parts[i].suffix))
      {
        *part = parts[i].part;
        *pid = (int) number;
        return TRUE;
      }
  return FALSE;
}

char *
stk_layout_dup_host (const char *subfolder)
{
  g_return_val_if_fail (subfolder != NULL, NULL);

  g_autofree char *host = g_uri_unescape_string (subfolder, NULL);

  return g_utf8_make_valid (host != NULL ? host : subfolder, -1);
}

/* Keeps letters of any script, and nothing that a shell would need quotes for. */
static char *
simplify_name (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name != NULL ? name : "", -1);
  GString *out = g_string_new (NULL);
  gboolean gap = FALSE;

  for (const char *p = valid; *p != '\0' && out->len < MAX_NAME_BYTES; p = g_utf8_next_char (p))
    {
      gunichar c = g_utf8_get_char (p);
      gboolean kept = g_unichar_isalnum (c) || g_unichar_ismark (c) || c == '.' || c == '_';

      if (kept && gap && out->len > 0)
        g_string_append_c (out, '-');
      if (kept)
        g_string_append_unichar (out, c);
      gap = !kept;
    }
  if (out->len == 0)
    g_string_append (out, "python");
  return g_string_free (out, FALSE);
}

char *
stk_layout_folder_name (const char *name, gint64 timestamp, guint attempt)
{
  g_autofree char *simple = simplify_name (name);

  if (attempt > 1)
    return g_strdup_printf (FOLDER_PREFIX "%s-%u-%" G_GINT64_FORMAT, simple, attempt, timestamp);
  return g_strdup_printf (FOLDER_PREFIX "%s-%" G_GINT64_FORMAT, simple, timestamp);
}

char *
stk_layout_dup_target (const char *folder_name)
{
  const char *target, *end;

  g_return_val_if_fail (folder_name != NULL, NULL);

  if (!g_str_has_prefix (folder_name, FOLDER_PREFIX))
    return g_strdup (folder_name);
  target = folder_name + strlen (FOLDER_PREFIX);
  end = strrchr (target, '-');
  return end != NULL && end > target ? g_strndup (target, end - target) : g_strdup (folder_name);
}
