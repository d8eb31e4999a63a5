#include "formats/readers/firefox-document.h"

#include "formats/input/json-pull.h"
#include "formats/input/labels.h"
#include "formats/limits.h"

static const struct
{
  const char *table;
  const char *name;
} columns[STK_N_COLUMNS] = {
  [STK_SAMPLE_STACK] = { "samples", "stack" },
  [STK_SAMPLE_TIME] = { "samples", "time" },
  [STK_SAMPLE_TIME_DELTA] = { "samples", "timeDeltas" },
  [STK_SAMPLE_WEIGHT] = { "samples", "weight" },
  [STK_STACK_FRAME] = { "stackTable", "frame" },
  [STK_STACK_PREFIX] = { "stackTable", "prefix" },
  [STK_STACK_PREFIX_OFFSET] = { "stackTable", "prefixOffset" },
  [STK_FRAME_FUNC] = { "frameTable", "func" },
  [STK_FRAME_ADDRESS] = { "frameTable", "address" },
  [STK_FRAME_LIB] = { "frameTable", "lib" },
  [STK_FRAME_FLAGS] = { "frameTable", "flags" },
  [STK_FRAME_LINE] = { "frameTable", "line" },
  [STK_FUNC_FILE] = { "funcTable", "fileName" },
  [STK_FUNC_SOURCE] = { "funcTable", "source" },
  [STK_SOURCE_FILE] = { "sources", "filename" },
  [STK_FUNC_NAME] = { "funcTable", "name" },
  [STK_FUNC_RESOURCE] = { "funcTable", "resource" },
  [STK_RESOURCE_LIB] = { "resourceTable", "lib" },
};

/* With `name` NULL, any column of the table. STK_N_COLUMNS if there is none. */
static StkFirefoxColumn
find_column (const char *table, const char *name)
{
  StkFirefoxColumn i = 0;

  while (i < STK_N_COLUMNS
         && !(g_str_equal (columns[i].table, table)
              && (name == NULL || g_str_equal (columns[i].name, name))))
    i++;
  return i;
}

static void
parse_table (StkPull *pull, StkFirefoxTables *tables, const char *table)
{
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      StkFirefoxColumn column = find_column (table, key);

      if (g_str_equal (key, "weightType"))
        stk_pull_copy (pull, &tables->weight_type);
      else if (column == STK_N_COLUMNS || stk_pull_peek (pull) != STK_TOKEN_ARRAY)
        stk_pull_skip (pull);
      else
        {
          if (tables->columns[column] == NULL)
            tables->columns[column] = g_array_new (FALSE, FALSE, sizeof (double));
          stk_pull_doubles (pull, tables->columns[column]);
        }
    }
}

/* An id is a number, or a string such as "17326.1" when the kernel used it twice. */
static gint64
parse_id (StkPull *pull)
{
  if (stk_pull_peek (pull) == STK_TOKEN_STRING)
    return stk_labels_parse_id (stk_pull_string (pull));
  return stk_pull_integer (pull, -1);
}

static void
parse_tables (StkPull *pull, StkFirefoxTables *tables)
{
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      StkFirefoxColumn column = find_column (key, NULL);

      if (column != STK_N_COLUMNS)
        parse_table (pull, tables, columns[column].table);
      else if (g_str_equal (key, "stringArray") && tables->strings == NULL)
        tables->strings = stk_pull_strings (pull);
      else if (g_str_equal (key, "name"))
        stk_pull_copy (pull, &tables->name);
      else if (g_str_equal (key, "processName"))
        stk_pull_copy (pull, &tables->process_name);
      else if (g_str_equal (key, "pid"))
        tables->pid = parse_id (pull);
      else if (g_str_equal (key, "tid"))
        tables->tid = parse_id (pull);
      else
        stk_pull_skip (pull);
    }
}

static void
parse_thread (StkPull *pull, GArray *threads)
{
  StkFirefoxTables thread = { .pid = -1, .tid = -1 };

  parse_tables (pull, &thread);
  g_array_append_val (threads, thread);
}

static void
parse_library (StkPull *pull, GArray *libraries)
{
  StkFirefoxLibrary library = { 0 };
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "debugName"))
        stk_pull_copy (pull, &library.debug_name);
      else if (g_str_equal (key, "path"))
        stk_pull_copy (pull, &library.path);
      else
        stk_pull_skip (pull);
    }
  g_array_append_val (libraries, library);
}

static gboolean
parse_list (StkReader *reader, StkPull *pull, GArray *list,
            void (*parse_item) (StkPull *pull, GArray *list))
{
  if (!stk_pull_array (pull))
    return FALSE;
  while (stk_pull_more (pull) && stk_reader_reserve (reader, STK_COST_THREAD))
    parse_item (pull, list);
  return TRUE;
}

static void
clear_tables (gpointer data)
{
  StkFirefoxTables *tables = data;

  for (guint i = 0; i < STK_N_COLUMNS; i++)
    g_clear_pointer (&tables->columns[i], g_array_unref);
  g_clear_pointer (&tables->strings, g_ptr_array_unref);
  g_free (tables->name);
  g_free (tables->process_name);
  g_free (tables->weight_type);
}

static void
clear_library (gpointer data)
{
  StkFirefoxLibrary *library = data;

  g_free (library->debug_name);
  g_free (library->path);
}

StkFirefox *
stk_firefox_parse (StkReader *reader)
{
  g_autoptr (StkPull) pull = stk_pull_new (reader);
  StkFirefox *self = g_new0 (StkFirefox, 1);
  gboolean has_threads = FALSE;
  const char *key;

  self->libraries = g_array_new (FALSE, FALSE, sizeof (StkFirefoxLibrary));
  self->threads = g_array_new (FALSE, FALSE, sizeof (StkFirefoxTables));
  g_array_set_clear_func (self->libraries, clear_library);
  g_array_set_clear_func (self->threads, clear_tables);

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "meta"))
        self->interval = stk_pull_member_double (pull, "interval", 0);
      else if (g_str_equal (key, "libs"))
        parse_list (reader, pull, self->libraries, parse_library);
      else if (g_str_equal (key, "threads"))
        has_threads = parse_list (reader, pull, self->threads, parse_thread);
      else if (g_str_equal (key, "shared"))
        parse_tables (pull, &self->shared);
      else
        stk_pull_skip (pull);
    }
  stk_pull_finish (pull);

  if (!has_threads)
    stk_reader_stop_missing (reader, "threads");
  return self;
}

void
stk_firefox_free (StkFirefox *self)
{
  g_array_unref (self->libraries);
  g_array_unref (self->threads);
  clear_tables (&self->shared);
  g_free (self);
}
