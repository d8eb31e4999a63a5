/* scope-profiler's JSON. */
#include "config.h"

#include "formats/input/json-pull.h"
#include "formats/readers/readers.h"
#include "formats/readers/scope-run.h"

#include <glib/gi18n.h>
#include <string.h>

#define NEWEST_VERSION 1

typedef struct
{
  StkReader *reader;
  StkPull *pull;
  StkScopeRun *run;
} Parser;

gboolean
stk_is_scope_json (StkHead head)
{
  return stk_head_has_key (head, "format") && stk_head_has_key (head, "format_version")
         && strstr (head.text, "\"scope-profiler-profile\"") != NULL;
}

static GArray *
new_integers (void)
{
  return g_array_new (FALSE, FALSE, sizeof (gint64));
}

static void
read_aggregate (StkPull *pull, StkScopeRegion *region)
{
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "count"))
        region->count = stk_pull_integer (pull, 0);
      else if (g_str_equal (key, "total"))
        region->total = stk_pull_integer (pull, 0);
      else if (g_str_equal (key, "exclusive"))
        region->exclusive = stk_pull_integer (pull, -1);
      else
        stk_pull_skip (pull);
    }
}

static void
read_region (Parser *parser)
{
  StkPull *pull = parser->pull;
  g_autoptr (GArray) starts = new_integers ();
  g_autoptr (GArray) ends = new_integers ();
  g_autoptr (GArray) threads = new_integers ();
  g_autoptr (GArray) tasks = new_integers ();
  g_autofree char *name = NULL;
  g_autofree char *file = NULL;
  StkScopeRegion region = { .exclusive = -1 };
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "name"))
        stk_pull_copy (pull, &name);
      else if (g_str_equal (key, "rank"))
        region.rank = stk_pull_integer (pull, -1);
      else if (g_str_equal (key, "source_file"))
        stk_pull_copy (pull, &file);
      else if (g_str_equal (key, "source_lineno"))
        region.line = stk_pull_integer (pull, 0);
      else if (g_str_equal (key, "start_times_ns"))
        stk_pull_integers (pull, starts, G_MININT64);
      else if (g_str_equal (key, "end_times_ns"))
        stk_pull_integers (pull, ends, G_MININT64);
      else if (g_str_equal (key, "thread_ids"))
        stk_pull_integers (pull, threads, 0);
      else if (g_str_equal (key, "task_ids"))
        stk_pull_integers (pull, tasks, -1);
      else if (g_str_equal (key, "aggregate"))
        read_aggregate (pull, &region);
      else
        stk_pull_skip (pull);
    }

  if (parser->reader->error != NULL)
    return;
  if (starts->len != ends->len)
    {
      stk_reader_skip (parser->reader, _ ("A region’s start and end times do not pair up."));
      return;
    }

  region.name = name;
  region.file = file;
  region.n_calls = starts->len;
  region.starts = (gint64 *) starts->data;
  region.ends = (gint64 *) ends->data;
  region.threads = threads->len == starts->len ? (gint64 *) threads->data : NULL;
  region.tasks = tasks->len == starts->len ? (gint64 *) tasks->data : NULL;
  stk_scope_run_add_region (parser->run, &region);
}

static void
read_lines (Parser *parser)
{
  StkPull *pull = parser->pull;
  g_autoptr (GArray) lines = new_integers ();
  g_autoptr (GArray) hits = new_integers ();
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (double));
  g_autofree char *region = NULL;
  g_autofree char *function = NULL;
  g_autofree char *file = NULL;
  double unit = 1;
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "region"))
        stk_pull_copy (pull, &region);
      else if (g_str_equal (key, "function"))
        stk_pull_copy (pull, &function);
      else if (g_str_equal (key, "filename"))
        stk_pull_copy (pull, &file);
      else if (g_str_equal (key, "unit"))
        unit = stk_pull_double (pull, 1);
      else if (g_str_equal (key, "line_numbers"))
        stk_pull_integers (pull, lines, 0);
      else if (g_str_equal (key, "hits"))
        stk_pull_integers (pull, hits, 0);
      else if (g_str_equal (key, "times"))
        stk_pull_doubles (pull, times);
      else
        stk_pull_skip (pull);
    }

  if (parser->reader->error == NULL)
    stk_scope_run_add_lines (parser->run,
                             &(StkScopeLines){ region, function, file, unit, lines, hits, times });
}

static gboolean
read_list (Parser *parser, void (*read_item) (Parser *parser))
{
  if (!stk_pull_array (parser->pull))
    return FALSE;
  while (stk_pull_more (parser->pull))
    read_item (parser);
  return TRUE;
}

void
stk_read_scope_json (StkReader *reader)
{
  g_autoptr (StkPull) pull = stk_pull_new (reader);
  g_autoptr (StkScopeRun) run = stk_scope_run_new (reader);
  Parser parser = { reader, pull, run };
  gboolean has_regions = FALSE;
  const char *key;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "format_version"))
        stk_scope_check_version (reader, stk_pull_integer (pull, 0), NEWEST_VERSION);
      else if (g_str_equal (key, "regions"))
        has_regions = read_list (&parser, read_region);
      else if (!g_str_equal (key, "line_profile"))
        stk_pull_skip (pull);
      else
        while (stk_pull_key (pull) != NULL)
          read_list (&parser, read_lines);
    }
  stk_pull_finish (pull);

  if (!has_regions)
    stk_reader_stop_missing (reader, "regions");
  stk_scope_run_finish (run);
}
