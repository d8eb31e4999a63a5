/* scope-profiler's HDF5. Schema 1 has a group for each region of each rank. Later ones have one
 * table of calls, and an index that slices it; schema 3 stores differences of times. */
#include "config.h"

#include "formats/readers/hdf5-file.h"
#include "formats/readers/readers.h"
#include "formats/readers/scope-run.h"

#include <glib/gi18n.h>
#include <string.h>

#define NEWEST_SCHEMA 3
#define INDEX "rank_region_index"

typedef struct
{
  StkReader *reader;
  StkHdf5 *file;
  StkScopeRun *run;
} Parser;

/* The columns of a table of calls. */
typedef struct
{
  GArray *starts, *ends, *threads, *tasks;
  gboolean holds_differences;
} Events;

static void
clear_events (Events *events)
{
  g_array_unref (events->starts);
  g_array_unref (events->ends);
  g_array_unref (events->threads);
  g_array_unref (events->tasks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Events, clear_events)

static Events
read_events (StkHdf5 *file, const char *group)
{
  Events events = { .starts = stk_hdf5_read_integers (file, group, "start_deltas") };

  events.holds_differences = events.starts->len > 0;
  if (!events.holds_differences)
    {
      g_array_unref (events.starts);
      events.starts = stk_hdf5_read_integers (file, group, "start_times");
    }
  events.ends = stk_hdf5_read_integers (file, group,
                                        events.holds_differences ? "durations" : "end_times");
  events.threads = stk_hdf5_read_integers (file, group, "thread_ids");
  events.tasks = stk_hdf5_read_integers (file, group, "task_ids");
  return events;
}

static gint64 *
get_slice (const GArray *column, const Events *events, gint64 offset)
{
  return column->len == events->starts->len ? &g_array_index (column, gint64, offset) : NULL;
}

static void
add_region (Parser *parser, StkScopeRegion region, const Events *events, gint64 offset,
            gint64 count)
{
  if (parser->reader->error != NULL)
    return;
  if (events->starts->len != events->ends->len || offset < 0 || count < 0
      || count > events->starts->len - offset)
    {
      stk_reader_skip (parser->reader, _ ("A region’s start and end times do not pair up."));
      return;
    }

  if (count > 0)
    {
      gint64 *starts = get_slice (events->starts, events, offset);
      gint64 *ends = get_slice (events->ends, events, offset);

      /* Unsigned, because sums in a damaged file may overflow. */
      for (gint64 i = 0; events->holds_differences && i < count; i++)
        {
          starts[i] = (guint64) starts[i] + (i > 0 ? starts[i - 1] : 0);
          ends[i] = (guint64) ends[i] + starts[i];
        }
      region.n_calls = count;
      region.starts = starts;
      region.ends = ends;
      region.threads = get_slice (events->threads, events, offset);
      region.tasks = get_slice (events->tasks, events, offset);
    }
  stk_scope_run_add_region (parser->run, &region);
}

static void
read_region_group (Parser *parser, const char *group, gint64 rank, const char *name)
{
  g_auto (Events) events = read_events (parser->file, group);
  g_autofree char *file = stk_hdf5_dup_string (parser->file, group, "source_file");
  StkScopeRegion region = { name, file,
                            stk_hdf5_get_number (parser->file, group, "source_lineno", 0), rank };

  add_region (parser, region, &events, 0, events.starts->len);
}

static void
read_line_group (Parser *parser, const char *group, gint64 rank, const char *name)
{
  StkHdf5 *file = parser->file;
  g_autofree char *region = stk_hdf5_dup_string (file, group, "region");
  g_autofree char *function = stk_hdf5_dup_string (file, group, "function");
  g_autofree char *source = stk_hdf5_dup_string (file, group, "filename");
  g_autoptr (GArray) lines = stk_hdf5_read_integers (file, group, "line_numbers");
  g_autoptr (GArray) hits = stk_hdf5_read_integers (file, group, "hits");
  g_autoptr (GArray) times = stk_hdf5_read_doubles (file, group, "times");
  double unit = stk_hdf5_get_number (file, group, "unit", 1);

  if (parser->reader->error == NULL)
    stk_scope_run_add_lines (
        parser->run, &(StkScopeLines){ region, function, source, unit, lines, hits, times });
}

/* Reads each group "rank<N><middle><name>" that has the dataset `last`. A name may hold slashes. */
static gboolean
read_rank_groups (Parser *parser, const char *middle, const char *last,
                  void (*read) (Parser *parser, const char *group, gint64 rank, const char *name))
{
  gboolean found = FALSE;

  for (const char *const *path = stk_hdf5_list (parser->file); *path != NULL; path++)
    {
      g_autofree char *group = NULL;
      gint64 rank;
      char *rest;

      if (!g_str_has_prefix (*path, "rank") || !g_str_has_suffix (*path, last))
        continue;
      group = g_strndup (*path, strlen (*path) - strlen (last));
      rank = g_ascii_strtoll (group + strlen ("rank"), &rest, 10);
      if (g_str_has_prefix (rest, middle))
        {
          read (parser, group, rank, rest + strlen (middle));
          found = TRUE;
        }
    }
  return found;
}

static gint64
get_integer (const GArray *column, guint row, gint64 fallback)
{
  return row < column->len ? g_array_index (column, gint64, row) : fallback;
}

static const char *
get_string (const GPtrArray *column, gint64 row)
{
  return row >= 0 && row < column->len ? g_ptr_array_index (column, row) : NULL;
}

static void
read_index (Parser *parser)
{
  StkHdf5 *file = parser->file;
  g_autoptr (GPtrArray) names = stk_hdf5_read_strings (file, "region_table", "names");
  g_autoptr (GPtrArray) files = stk_hdf5_read_strings (file, INDEX, "source_files");
  g_autoptr (GArray) lines = stk_hdf5_read_integers (file, INDEX, "source_lines");
  g_autoptr (GArray) ids = stk_hdf5_read_integers (file, INDEX, "region_ids");
  g_autoptr (GArray) ranks = stk_hdf5_read_integers (file, INDEX, "ranks");
  g_autoptr (GArray) offsets = stk_hdf5_read_integers (file, INDEX, "event_offsets");
  g_autoptr (GArray) lengths = stk_hdf5_read_integers (file, INDEX, "event_counts");
  g_autoptr (GArray) counts = stk_hdf5_read_integers (file, INDEX, "aggregate_counts");
  g_autoptr (GArray) totals = stk_hdf5_read_integers (file, INDEX, "aggregate_totals");
  g_autoptr (GArray) exclusives = stk_hdf5_read_integers (file, INDEX, "aggregate_exclusives");
  g_auto (Events) events = read_events (file, "events");
  gint64 unused = events.starts->len;

  for (guint i = 0; i < ids->len; i++)
    {
      gint64 length = get_integer (lengths, i, counts->len > 0 ? 0 : -1);
      StkScopeRegion region = {
        .name = get_string (names, get_integer (ids, i, -1)),
        .file = get_string (files, i),
        .line = get_integer (lines, i, 0),
        .rank = get_integer (ranks, i, -1),
        .count = get_integer (counts, i, 0),
        .total = get_integer (totals, i, 0),
        .exclusive = get_integer (exclusives, i, -1),
      };

      /* Slices that overlap could multiply the calls without bound. */
      if (length > unused)
        length = -1;
      unused -= MAX (length, 0);
      add_region (parser, region, &events, get_integer (offsets, i, 0), length);
    }
}

void
stk_read_scope_hdf5 (StkReader *reader)
{
  g_autoptr (StkHdf5) file = stk_hdf5_open (reader);
  g_autoptr (StkScopeRun) run = stk_scope_run_new (reader);
  Parser parser = { reader, file, run };
  gint64 schema;

  if (file == NULL)
    return;
  schema = stk_hdf5_get_number (file, ".", "scope_profiler_schema", 0);
  if (!stk_scope_check_version (reader, schema, NEWEST_SCHEMA))
    return;

  read_rank_groups (&parser, "/line_profile/", "/times", read_line_group);
  if (schema >= 2)
    read_index (&parser);
  else if (!read_rank_groups (&parser, "/regions/", "/start_times", read_region_group)
           && schema == 0)
    stk_reader_stop (reader, STK_FORMAT_ERROR_NOT_A_PROFILE,
                     _ ("This HDF5 file holds no regions of scope-profiler."));
  stk_scope_run_finish (run);
}
