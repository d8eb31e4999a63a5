#include "config.h"

#include "formats/readers/samply-symbols.h"

#include "formats/input/json-pull.h"
#include "formats/limits.h"

#include <glib/gi18n.h>
#include <string.h>

struct StkSymbols
{
  GPtrArray *strings;
  GHashTable *indices; /* into `strings`, by "address library" */
};

static char *
make_key (const char *debug_name, gint64 address)
{
  return g_strdup_printf ("%" G_GINT64_FORMAT " %s", address, debug_name);
}

static void
read_symbol_table (StkReader *reader, StkPull *pull, GArray *symbols)
{
  if (stk_pull_array (pull))
    while (stk_pull_more (pull) && stk_reader_reserve (reader, STK_COST_NUMBER))
      {
        double symbol = stk_pull_member_double (pull, "symbol", -1);
        guint32 index = symbol >= 0 && symbol < STK_NONE ? symbol : STK_NONE;

        g_array_append_val (symbols, index);
      }
}

/* Each is a pair: an address, and a row of the symbol table. */
static void
read_addresses (StkPull *pull, GArray *pairs)
{
  g_autoptr (GArray) pair = g_array_new (FALSE, FALSE, sizeof (gint64));

  if (stk_pull_array (pull))
    while (stk_pull_more (pull))
      {
        stk_pull_integers (pull, pair, -1);
        if (pair->len == 2)
          g_array_append_vals (pairs, pair->data, 2);
      }
}

static void
read_library (StkSymbols *self, StkReader *reader, StkPull *pull)
{
  g_autoptr (GArray) symbols = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) pairs = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autofree char *debug_name = NULL;
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "debug_name"))
        stk_pull_copy (pull, &debug_name);
      else if (g_str_equal (key, "symbol_table"))
        read_symbol_table (reader, pull, symbols);
      else if (g_str_equal (key, "known_addresses"))
        read_addresses (pull, pairs);
      else
        stk_pull_skip (pull);
    }

  for (guint i = 0; debug_name != NULL && i < pairs->len
                    && stk_reader_reserve (reader, STK_COST_TEXT + strlen (debug_name));
       i += 2)
    {
      gint64 row = g_array_index (pairs, gint64, i + 1);

      if (row >= 0 && row < symbols->len)
        g_hash_table_insert (self->indices, make_key (debug_name, g_array_index (pairs, gint64, i)),
                             GUINT_TO_POINTER (g_array_index (symbols, guint32, row)));
    }
}

StkSymbols *
stk_symbols_read (StkReader *reader)
{
  g_autoptr (StkPull) pull = stk_pull_new (reader);
  g_autoptr (StkSymbols) self = g_new0 (StkSymbols, 1);
  const char *key;

  self->indices = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "string_table") && self->strings == NULL)
        self->strings = stk_pull_strings (pull);
      else if (!g_str_equal (key, "data"))
        stk_pull_skip (pull);
      else if (stk_pull_array (pull))
        while (stk_pull_more (pull))
          read_library (self, reader, pull);
    }
  stk_pull_finish (pull);

  if (self->strings == NULL)
    stk_reader_stop_missing (reader, "string_table");
  return reader->error == NULL ? g_steal_pointer (&self) : NULL;
}

/* samply replaces the last extension: x.json.gz has x.json.syms.json, and x.json has x.syms.json.
 * An unpacked x.json has the former still. */
static GFile *
find_file (GFile *profile, GCancellable *cancellable)
{
  g_autoptr (GFile) folder = g_file_get_parent (profile);
  g_autofree char *stem = g_file_get_basename (profile);

  for (guint i = 0; folder != NULL && i < 2; i++)
    {
      g_autofree char *name = g_strconcat (stem, ".syms.json", NULL);
      g_autoptr (GFile) file = g_file_get_child (folder, name);
      char *extension = strrchr (stem, '.');

      if (g_file_query_file_type (file, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable)
          == G_FILE_TYPE_REGULAR)
        return g_steal_pointer (&file);
      if (extension != NULL)
        *extension = '\0';
    }
  return NULL;
}

StkSymbols *
stk_symbols_find (StkReader *reader)
{
  g_autoptr (GFile) file = NULL;
  g_autoptr (GFileInputStream) stream = NULL;
  g_autoptr (GError) error = NULL;
  StkSymbols *self = NULL;

  if (reader->file == NULL || reader->options.self_contained
      || (file = find_file (reader->file, reader->cancellable)) == NULL)
    return NULL;

  stream = g_file_read (file, reader->cancellable, &error);
  if (stream != NULL)
    {
      g_autofree char *name = g_file_get_basename (file);
      g_autoptr (StkReader)
          beside = stk_reader_new (G_INPUT_STREAM (stream), 0, name, NULL, reader->cancellable);

      self = stk_symbols_read (beside);
      error = g_steal_pointer (&beside->error);
    }
  if (self == NULL)
    stk_reader_warn (reader, "%s %s",
                     _ ("Its symbols are unreadable, so functions show as addresses."),
                     error->message);
  return self;
}

void
stk_symbols_free (StkSymbols *self)
{
  g_clear_pointer (&self->strings, g_ptr_array_unref);
  g_hash_table_unref (self->indices);
  g_free (self);
}

const char *
stk_symbols_look_up (const StkSymbols *self, const char *debug_name, gint64 address)
{
  g_autofree char *key = make_key (debug_name, address);
  gpointer index;

  if (!g_hash_table_lookup_extended (self->indices, key, NULL, &index)
      || GPOINTER_TO_UINT (index) >= self->strings->len)
    return NULL;
  return g_ptr_array_index (self->strings, GPOINTER_TO_UINT (index));
}
