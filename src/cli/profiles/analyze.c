#include "base/locale.h"
#include "cli/profiles/input.h"
#include "export/export.h"
#include "export/function-groups.h"
#include "export/json/json.h"
#include "store/open.h"

#include <glib/gi18n.h>
#include <stdio.h>

typedef struct
{
  StkCliInput input;
  StkAnalyzeOptions options;
  gboolean json;
  int top;
  int depth;
  char *sort;
  char *callers;
  char *call_graph;
  char *lines;
  char *inclusive;
  char *categories_path;
  JsonNode *categories;
} Arguments;

static void
arguments_clear (Arguments *args)
{
  stk_cli_input_clear (&args->input);
  g_strfreev (args->options.inclusive);
  g_free (args->sort);
  g_free (args->callers);
  g_free (args->call_graph);
  g_free (args->lines);
  g_free (args->inclusive);
  g_free (args->categories_path);
  g_clear_pointer (&args->categories, json_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

static gboolean
parse_arguments (Arguments *args, int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("PATH…"));
  StkAnalyzeOptions *options = &args->options;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &args->json, _ ("Print JSON, shaped like report.json") },
    { "top", 'n', 0, G_OPTION_ARG_INT, &args->top, _ ("Rows of each table (default: 30)"), "N" },
    { "sort", 0, 0, G_OPTION_ARG_STRING, &args->sort,
      _ ("List functions by own time first, or only by cumulative time"), "self|total" },
    { "list-threads", 0, 0, G_OPTION_ARG_NONE, &options->list_threads,
      _ ("List the threads with their time") },
    { "callers", 0, 0, G_OPTION_ARG_FILENAME, &args->callers,
      _ ("Show the chains of calls that lead to a function"), _ ("FUNC") },
    { "call-graph", 0, 0, G_OPTION_ARG_FILENAME, &args->call_graph,
      _ ("Show a function’s callers, own time and callees"), _ ("FUNC") },
    { "depth", 0, 0, G_OPTION_ARG_INT, &args->depth,
      _ ("Frames of each chain of calls (default: 5; 0 for all)"), "N" },
    { "inclusive", 'i', 0, G_OPTION_ARG_FILENAME, &args->inclusive,
      _ ("Show the time of these functions with all that they call"), "A,B" },
    { "categories", 'c', 0, G_OPTION_ARG_FILENAME, &args->categories_path,
      _ ("Group own time by a JSON file that maps categories to lists of functions"), _ ("FILE") },
    { "no-categories", 0, 0, G_OPTION_ARG_NONE, &options->no_categories,
      _ ("Leave out the time by category") },
    { "full", 0, 0, G_OPTION_ARG_NONE, &options->full, _ ("Show every distinct stack") },
    { "tree", 0, 0, G_OPTION_ARG_NONE, &options->tree, _ ("Show the call tree") },
    { "lines", 0, 0, G_OPTION_ARG_FILENAME, &args->lines,
      _ ("Show the time of each line of a source file"), _ ("FILE") },
    { "all-processes", 0, 0, G_OPTION_ARG_NONE, &options->all_processes,
      _ ("Describe every process, however large the job") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_set_summary (
      context,
      _ ("Name the cause and the hot functions. PATH is a report folder, a profile of any\n"
         "format, a folder of profiles, a URI, or “-” for standard input."));
  g_option_context_add_main_entries (context, entries, NULL);
  return stk_cli_input_parse (&args->input, context, argc, argv);
}

static StkExit
form_options (Arguments *args)
{
  StkAnalyzeOptions *options = &args->options;
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = NULL;

  options->by_total = g_strcmp0 (args->sort, "total") == 0;
  if (args->top < 1)
    return stk_cli_usage_error ("%s", _ ("--top must be 1 or more."));
  if (args->depth < 0)
    return stk_cli_usage_error ("%s", _ ("--depth must be 0 or more."));
  if (args->sort != NULL && !options->by_total && !g_str_equal (args->sort, "self"))
    return stk_cli_usage_error ("%s", _ ("--sort must be “self” or “total”."));

  options->top = args->top;
  options->depth = args->depth;
  options->callers = args->callers;
  options->call_graph = args->call_graph;
  options->lines = args->lines;
  options->inclusive = args->inclusive ? g_strsplit (args->inclusive, ",", -1) : NULL;
  for (char **name = options->inclusive; name != NULL && *name != NULL; name++)
    g_strstrip (*name);

  if (args->categories_path == NULL)
    return STK_EXIT_DONE;
  file = g_file_new_for_path (args->categories_path);
  args->categories = stk_function_groups_load (file, &error);
  options->categories = stk_json_as_object (args->categories);
  return error != NULL ? stk_cli_fail (error) : STK_EXIT_DONE;
}

static gboolean
check_function (const StkReport *report, const StkQuery *query, const char *name)
{
  const char *names[] = { name, NULL };
  g_autoptr (StkTable) table = NULL;

  if (name == NULL)
    return TRUE;
  table = stk_answer_named (report->capture->profile, query, names);
  if (table->rows->len == 0)
    stk_cli_say (_ ("No function named “%s” is in the chosen threads. Give its whole name, without "
                    "file or line."),
                 name);
  return table->rows->len > 0;
}

static gboolean
check_lines (const StkReport *report, const StkAnalyzeOptions *options)
{
  g_autoptr (StkTable) table = NULL;

  if (options->lines == NULL)
    return TRUE;
  table = stk_answer_lines (report->capture->profile, options);
  if (table->rows->len == 0)
    stk_cli_say (_ ("No line of a file named “%s” has any time."), options->lines);
  return table->rows->len > 0;
}

static void
check_categories (const StkReport *report, JsonObject *categories)
{
  g_autoptr (GPtrArray)
      unused = stk_function_groups_find_unused (categories, report->capture->profile);
  g_autofree char *names = unused->len > 0 ? g_strjoinv ("”, “", (char **) unused->pdata) : NULL;

  if (names != NULL)
    stk_cli_say (_ ("These names in the categories match no function: “%s”"), names);
}

static gboolean
check_names (const StkReport *report, const StkAnalyzeOptions *options)
{
  if (options->categories != NULL)
    check_categories (report, options->categories);

  /* --inclusive on a function that never ran is not an error: its time is zero. */
  for (char **name = options->inclusive; name != NULL && *name != NULL; name++)
    check_function (report, &options->query, *name);
  return check_function (report, &options->query, options->callers)
         && check_function (report, &options->query, options->call_graph)
         && check_lines (report, options);
}

static StkReport *
open_report (const Arguments *args, GPtrArray *files, GError **error)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = args->json ? stk_plain_locale_enter () : NULL;

  return stk_report_open ((GFile **) files->pdata, files->len, STK_OPEN_NO_ORDER, NULL, error);
}

StkExit
stk_cli_analyze (int argc, char **argv)
{
  g_auto (Arguments) args = { .top = STK_DEFAULT_TOP, .depth = STK_DEFAULT_DEPTH };
  g_autoptr (GPtrArray) files = NULL;
  g_autoptr (StkReport) report = NULL;
  g_autoptr (StkQuery) query = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  StkExit status;

  if (!parse_arguments (&args, argc, argv))
    return STK_EXIT_USAGE;
  status = form_options (&args);
  if (status != STK_EXIT_DONE)
    return status;
  files = stk_cli_input_fetch (&args.input);
  if (files == NULL)
    return STK_EXIT_FAILED;
  report = open_report (&args, files, &error);
  if (report == NULL)
    return stk_cli_fail (error);

  stk_cli_say_problems (report->problems);
  if (stk_meanings_get_error () != NULL)
    stk_cli_say ("%s", stk_meanings_get_error ()->message);
  query = stk_cli_input_make_query (&args.input, report);
  if (query == NULL)
    return STK_EXIT_FAILED;
  args.options.query = *query;
  if (!check_names (report, &args.options))
    return STK_EXIT_FAILED;

  text = (args.json ? stk_report_to_json : stk_report_to_text) (report, &args.options);
  fputs (text, stdout);
  return report->partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}
