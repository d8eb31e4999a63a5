/* The Firefox Profiler's processed format, as samply writes it. */
#include "config.h"

#include "formats/input/frames.h"
#include "formats/input/samples.h"
#include "formats/input/thread-keys.h"
#include "formats/readers/firefox-document.h"
#include "formats/readers/readers.h"
#include "formats/readers/samply-symbols.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

/* In place of a frame that is left out of its stack. */
#define OMITTED (STK_NONE - 1)

typedef struct
{
  StkReader *reader;
  StkFirefox *document;
  StkSymbols *symbols;
  GArray *samples;
  const StkFirefoxTables *thread;
} Builder;

gboolean
stk_is_firefox (StkHead head)
{
  return stk_head_has_key (head, "preprocessedProfileVersion");
}

static const GArray *
get_column (const Builder *builder, StkFirefoxColumn column)
{
  const GArray *own = builder->thread->columns[column];

  return own != NULL ? own : builder->document->shared.columns[column];
}

static guint
count_rows (const Builder *builder, StkFirefoxColumn column)
{
  return get_column (builder, column) != NULL ? get_column (builder, column)->len : 0;
}

/* NAN for null, and for a row that is not there. A cell may thus name the row of the next. */
static double
get_cell (const Builder *builder, StkFirefoxColumn column, double row)
{
  if (!(row >= 0 && row < count_rows (builder, column)))
    return NAN;
  return g_array_index (get_column (builder, column), double, (guint) row);
}

static const char *
get_string (const Builder *builder, StkFirefoxColumn column, double row)
{
  const GPtrArray *strings = builder->thread->strings != NULL ? builder->thread->strings
                                                              : builder->document->shared.strings;
  double index = get_cell (builder, column, row);

  return strings != NULL && index >= 0 && index < strings->len ? strings->pdata[(guint) index]
                                                               : NULL;
}

/* samply shows each Python call twice: as "name:file", and then as "py::name:file". */
static GHashTable *
find_twins (const Builder *builder)
{
  GHashTable *twins = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < count_rows (builder, STK_FUNC_NAME); i++)
    {
      const char *name = get_string (builder, STK_FUNC_NAME, i);

      if (name != NULL && g_str_has_prefix (name, "py::"))
        g_hash_table_add (twins, (char *) name + strlen ("py::"));
    }
  return twins;
}

/* Version 70 moved the library from the function's resource to the frame. Where a column of flags
 * has replaced the nulls, a frame without an address has a library that means nothing. */
static double
find_library (const Builder *builder, guint row)
{
  double function = get_cell (builder, STK_FRAME_FUNC, row);

  if (get_column (builder, STK_FRAME_LIB) == NULL)
    return get_cell (builder, STK_RESOURCE_LIB, get_cell (builder, STK_FUNC_RESOURCE, function));
  if (get_column (builder, STK_FRAME_FLAGS) != NULL
      && !(get_cell (builder, STK_FRAME_ADDRESS, row) > 0))
    return NAN;
  return get_cell (builder, STK_FRAME_LIB, row);
}

/* Version 58 moved the files to a table of their own. */
static const char *
find_file (const Builder *builder, double function)
{
  if (get_column (builder, STK_FUNC_SOURCE) == NULL)
    return get_string (builder, STK_FUNC_FILE, function);
  return get_string (builder, STK_SOURCE_FILE, get_cell (builder, STK_FUNC_SOURCE, function));
}

static guint32
add_frame (Builder *builder, guint row, GHashTable *twins)
{
  const GArray *libraries = builder->document->libraries;
  double function = get_cell (builder, STK_FRAME_FUNC, row);
  double address = get_cell (builder, STK_FRAME_ADDRESS, row);
  double index = find_library (builder, row);
  const char *name = get_string (builder, STK_FUNC_NAME, function);
  const char *file = find_file (builder, function);
  double line = get_cell (builder, STK_FRAME_LINE, row);
  StkFirefoxLibrary library = { 0 };
  const char *symbol = NULL;

  if (name == NULL || !stk_reader_check_memory (builder->reader))
    return STK_NONE;
  if (g_hash_table_contains (twins, name))
    return OMITTED;
  if (file != NULL && g_str_has_suffix (file, ".py"))
    return stk_frames_add (builder->reader->profile, name, file,
                           line > 0 && line < G_MAXINT32 ? line : 0);

  if (index >= 0 && index < libraries->len)
    library = g_array_index (libraries, StkFirefoxLibrary, (guint) index);
  if (builder->symbols != NULL && library.debug_name != NULL && g_str_has_prefix (name, "0x")
      && address >= 0 && address < 1e18)
    symbol = stk_symbols_look_up (builder->symbols, library.debug_name, address);
  return stk_frames_add_symbol (builder->reader->profile, symbol != NULL ? symbol : name,
                                library.path != NULL ? library.path : library.debug_name);
}

/* The row of the stack's caller, or NAN. */
static double
get_prefix (const Builder *builder, guint row)
{
  double offset = get_cell (builder, STK_STACK_PREFIX_OFFSET, row);

  return offset > 0 ? row - offset : get_cell (builder, STK_STACK_PREFIX, row);
}

/* The profile's node for each row of the stack table; STK_NONE for a broken one. */
static GArray *
resolve_stacks (Builder *builder)
{
  guint n_frames = count_rows (builder, STK_FRAME_FUNC);
  guint n_stacks = count_rows (builder, STK_STACK_FRAME);
  g_autoptr (GHashTable) twins = find_twins (builder);
  g_autofree guint32 *frames = g_new (guint32, n_frames);
  g_autofree guint32 *depths = g_new0 (guint32, n_stacks);
  GArray *nodes = g_array_sized_new (FALSE, FALSE, sizeof (guint32), n_stacks);

  for (guint i = 0; i < n_frames; i++)
    frames[i] = add_frame (builder, i, twins);

  for (guint i = 0; i < n_stacks; i++)
    {
      double prefix = get_prefix (builder, i), row = get_cell (builder, STK_STACK_FRAME, i);
      guint32 frame = row >= 0 && row < n_frames ? frames[(guint) row] : STK_NONE;
      guint32 node = isnan (prefix) ? STK_ROOT : STK_NONE;

      if (prefix >= 0 && prefix < i)
        {
          node = g_array_index (nodes, guint32, (guint) prefix);
          depths[i] = depths[(guint) prefix] + 1;
        }
      if (frame == STK_NONE || !stk_reader_check_depth (builder->reader, depths[i] + 1))
        node = STK_NONE;
      else if (node != STK_NONE && frame != OMITTED)
        node = stk_profile_add_node (builder->reader->profile, node, frame);
      g_array_append_val (nodes, node);
    }
  return nodes;
}

static guint32
add_thread (Builder *builder)
{
  const StkFirefoxTables *thread = builder->thread;

  return stk_profile_add_thread (
      builder->reader->profile,
      stk_reader_find_process (builder->reader, thread->pid, thread->process_name),
      MAX (thread->tid, -1), thread->name);
}

static void
add_samples (Builder *builder, const GArray *nodes)
{
  gboolean weighs_time = g_strcmp0 (builder->thread->weight_type, "tracing-ms") == 0;
  guint32 thread = add_thread (builder);
  double time = 0;

  for (guint i = 0;
       i < count_rows (builder, STK_SAMPLE_STACK) && stk_reader_check_memory (builder->reader); i++)
    {
      double stack = get_cell (builder, STK_SAMPLE_STACK, i);
      double weight = get_cell (builder, STK_SAMPLE_WEIGHT, i);
      double delta = get_cell (builder, STK_SAMPLE_TIME_DELTA, i);
      guint32 node = isnan (stack) ? STK_ROOT : STK_NONE;

      time = isnan (delta) ? get_cell (builder, STK_SAMPLE_TIME, i) : time + delta;
      if (stack >= 0 && stack < nodes->len)
        node = g_array_index (nodes, guint32, (guint) stack);
      if (isnan (weight))
        weight = 1;
      else if (weighs_time && builder->document->interval > 0)
        weight /= builder->document->interval;

      if (node != STK_NONE && weight >= 0 && weight < 1e18)
        stk_samples_add (builder->samples, builder->reader,
                         (StkSample){ thread, node, time / 1e3, weight });
      else if (builder->reader->error == NULL)
        stk_reader_skip (builder->reader, _ ("A sample has no valid stack or weight."));
    }
}

void
stk_read_firefox (StkReader *reader)
{
  g_autoptr (StkFirefox) document = stk_firefox_parse (reader);
  g_autoptr (StkSymbols) symbols = stk_symbols_find (reader);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (StkSample));
  Builder builder = { reader, document, symbols, samples, &document->shared };
  g_autoptr (GArray) shared_nodes = resolve_stacks (&builder);

  if (document->interval > 0 && document->interval < 1e9)
    reader->profile->interval = document->interval / 1e3;

  for (guint i = 0; i < document->threads->len; i++)
    {
      const StkFirefoxTables *thread = &g_array_index (document->threads, StkFirefoxTables, i);
      g_autoptr (GArray) own_nodes = NULL;

      builder.thread = thread;
      if (thread->columns[STK_SAMPLE_STACK] == NULL || thread->columns[STK_SAMPLE_STACK]->len == 0)
        continue;
      if (thread->columns[STK_STACK_FRAME] != NULL)
        own_nodes = resolve_stacks (&builder);
      add_samples (&builder, own_nodes != NULL ? own_nodes : shared_nodes);
    }
  stk_samples_place (samples, reader);
}
