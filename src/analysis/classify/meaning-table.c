#include "config.h"

#include "analysis/classify/meaning-table.h"

#include <glib/gi18n.h>

#include "base/text.h"

G_DEFINE_QUARK (stk_meanings_error, stk_meanings_error)

typedef struct
{
  guint order;
  StkMeaning meaning;
  GPatternSpec *file;
  GPtrArray *functions; /* GPatternSpec */
} Entry;

struct StkMeaningTable
{
  GHashTable *by_folder; /* the first component of a file pattern -> GArray of Entry */
  GArray *any_folder;    /* Entry, where that component is a folder with a wildcard */
  GArray *anywhere;      /* or a file name with one */
  guint n_lines;
};

static void
clear_entry (gpointer data)
{
  Entry *entry = data;

  g_pattern_spec_free (entry->file);
  g_ptr_array_unref (entry->functions);
}

static GArray *
new_entries (void)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, clear_entry);
  return entries;
}

StkMeaningTable *
stk_meaning_table_new (void)
{
  StkMeaningTable *self = g_new0 (StkMeaningTable, 1);

  self->by_folder = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                           (GDestroyNotify) g_array_unref);
  self->any_folder = new_entries ();
  self->anywhere = new_entries ();
  return self;
}

void
stk_meaning_table_free (StkMeaningTable *self)
{
  g_return_if_fail (self != NULL);

  g_hash_table_unref (self->by_folder);
  g_array_unref (self->any_folder);
  g_array_unref (self->anywhere);
  g_free (self);
}

static GArray *
entries_for_pattern (StkMeaningTable *self, const char *file)
{
  g_autofree char *folder = g_strndup (file, strcspn (file, "/"));

  if (strpbrk (folder, "*?") != NULL)
    return strchr (file, '/') != NULL ? self->any_folder : self->anywhere;
  if (!g_hash_table_contains (self->by_folder, folder))
    g_hash_table_insert (self->by_folder, g_strdup (folder), new_entries ());
  return g_hash_table_lookup (self->by_folder, folder);
}

static gboolean
parse_meaning (const char *name, StkMeaning *meaning)
{
  for (*meaning = STK_MEANING_NONE; *meaning < STK_N_MEANINGS; (*meaning)++)
    if (g_str_equal (name, stk_meaning_to_string (*meaning)))
      return TRUE;
  return FALSE;
}

static gboolean
add_line (StkMeaningTable *self, const char *line)
{
  g_auto (GStrv) words = g_regex_split_simple ("\\s+", line, 0, 0);
  g_autoptr (GPtrArray)
      functions = g_ptr_array_new_with_free_func ((GDestroyNotify) g_pattern_spec_free);
  g_auto (GStrv) files = NULL;
  StkMeaning meaning;

  if (g_strv_length (words) < 3 || !parse_meaning (words[0], &meaning))
    return FALSE;

  for (char **word = words + 2; *word != NULL && **word != '#'; word++)
    g_ptr_array_add (functions, g_pattern_spec_new (*word));
  files = g_strsplit (words[1], ",", -1);
  for (char **file = files; *file != NULL; file++)
    {
      Entry entry = { self->n_lines, meaning, g_pattern_spec_new (*file),
                      g_ptr_array_ref (functions) };

      g_array_append_val (entries_for_pattern (self, *file), entry);
    }
  self->n_lines++;
  return TRUE;
}

gboolean
stk_meaning_table_add (StkMeaningTable *self, const char *text, const char *source, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_auto (GStrv)
      lines = g_strsplit (valid + (g_str_has_prefix (valid, "\uFEFF") ? 3 : 0), "\n", -1);
  gboolean good = TRUE;

  g_return_val_if_fail (self != NULL, FALSE);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      const char *line = g_strstrip (lines[i]);
      g_autofree char *shown = NULL;

      if (*line == '\0' || *line == '#' || add_line (self, line) || !good)
        continue;
      good = FALSE;
      shown = stk_text_printable (line);
      g_set_error (
          error, STK_MEANINGS_ERROR, STK_MEANINGS_ERROR_BAD_LINE,
          /* Translators: a file name, a line number and that line's text. */
          _ ("%s, line %u: “%s” was left out. Write a known meaning, a file and a function, such as “network myapp/rpc.py call”."),
          source, i + 1, shown);
    }
  return good;
}

static gboolean
names_function (const Entry *entry, const char *name)
{
  /* Some profilers put the class before the name. */
  const char *dot = strrchr (name, '.');

  for (guint i = 0; i < entry->functions->len; i++)
    {
      GPatternSpec *pattern = g_ptr_array_index (entry->functions, i);

      if (g_pattern_spec_match_string (pattern, name)
          || (dot != NULL && g_pattern_spec_match_string (pattern, dot + 1)))
        return TRUE;
    }
  return FALSE;
}

static const Entry *
find_earlier (const GArray *entries, const char *name, const char *file, const Entry *best)
{
  for (guint i = 0; entries != NULL && i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      if (best != NULL && entry->order >= best->order)
        break;
      if (g_pattern_spec_match_string (entry->file, file) && names_function (entry, name))
        return entry;
    }
  return best;
}

StkMeaning
stk_meaning_table_lookup (const StkMeaningTable *self, const char *name, const char *file)
{
  const Entry *best = NULL;

  g_return_val_if_fail (self != NULL, 0);

  for (const char *tail = file;; tail = strchr (tail, '/') + 1)
    {
      g_autofree char *folder = g_strndup (tail, strcspn (tail, "/"));
      gboolean last = strchr (tail, '/') == NULL;

      best = find_earlier (g_hash_table_lookup (self->by_folder, folder), name, tail, best);
      best = find_earlier (self->any_folder, name, tail, best);
      if (last || tail == file)
        best = find_earlier (self->anywhere, name, tail, best);
      if (last)
        return best != NULL ? best->meaning : STK_MEANING_NONE;
    }
}
