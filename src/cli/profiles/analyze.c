#include "base/locale.h"
#include "cli/profiles/input.h"
#include "report/categories.h"
#include "report/export.h"
#include "report/json.h"

#include <glib/gi18n.h>
#include <stdio.h>

typedef struct
{
  StkCliInput input;
  StkQuestions questions;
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
} Options;

static void
options_clear (Options *options)
{
  stk_cli_input_clear (&options->input);
  g_strfreev (options->questions.inclusive);
  g_free (options->sort);
  g_free (options->callers);
  g_free (options->call_graph);
  g_free (options->lines);
  g_free (options->inclusive);
  g_free (options->categories_path);
  g_clear_pointer (&options->categories, json_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
parse_options (Options *options, int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("PATH…"));
  StkQuestions *questions = &options->questions;
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &options->json, _ ("Print JSON, shaped like report.json") },
    { "top", 'n', 0, G_OPTION_ARG_INT, &options->top, _ ("Rows of each table (default: 30)"), "N" },
    { "sort", 0, 0, G_OPTION_ARG_STRING, &options->sort,
      _ ("List functions by own time first, or only by cumulative time"), "self|total" },
    { "list-threads", 0, 0, G_OPTION_ARG_NONE, &questions->list_threads,
      _ ("List the threads with their time") },
    { "callers", 0, 0, G_OPTION_ARG_FILENAME, &options->callers,
      _ ("Show the chains of calls that lead to a function"), _ ("FUNC") },
    { "call-graph", 0, 0, G_OPTION_ARG_FILENAME, &options->call_graph,
      _ ("Show a function’s callers, own time and callees"), _ ("FUNC") },
    { "depth", 0, 0, G_OPTION_ARG_INT, &options->depth,
      _ ("Frames of each chain of calls (default: 5; 0 for all)"), "N" },
    { "inclusive", 'i', 0, G_OPTION_ARG_FILENAME, &options->inclusive,
      _ ("Show the time of these functions with all that they call"), "A,B" },
    { "categories", 'c', 0, G_OPTION_ARG_FILENAME, &options->categories_path,
      _ ("Group own time by a JSON file that maps categories to lists of functions"), _ ("FILE") },
    { "no-categories", 0, 0, G_OPTION_ARG_NONE, &questions->no_categories,
      _ ("Leave out the time by category") },
    { "full", 0, 0, G_OPTION_ARG_NONE, &questions->full, _ ("Show every distinct stack") },
    { "tree", 0, 0, G_OPTION_ARG_NONE, &questions->tree, _ ("Show the call tree") },
    { "lines", 0, 0, G_OPTION_ARG_FILENAME, &options->lines,
      _ ("Show the time of each line of a source file"), _ ("FILE") },
    { "all-processes", 0, 0, G_OPTION_ARG_NONE, &questions->all_processes,
      _ ("Describe every process, however large the job") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_set_summary (
      context,
      _ ("Name the cause and the hot functions. PATH is a report folder, a profile of any\n"
         "format, a folder of profiles, a URI, or “-” for standard input."));
  g_option_context_add_main_entries (context, entries, NULL);
  return stk_cli_input_parse (&options->input, context, argc, argv);
}

static StkExit
form_questions (Options *options)
{
  StkQuestions *questions = &options->questions;
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = NULL;

  questions->by_total = g_strcmp0 (options->sort, "total") == 0;
  if (options->top < 1)
    return stk_cli_usage_error ("%s", _ ("--top must be 1 or more."));
  if (options->depth < 0)
    return stk_cli_usage_error ("%s", _ ("--depth must be 0 or more."));
  if (options->sort != NULL && !questions->by_total && !g_str_equal (options->sort, "self"))
    return stk_cli_usage_error ("%s", _ ("--sort must be “self” or “total”."));

  questions->top = options->top;
  questions->depth = options->depth;
  questions->callers = options->callers;
  questions->call_graph = options->call_graph;
  questions->lines = options->lines;
  questions->inclusive = options->inclusive ? g_strsplit (options->inclusive, ",", -1) : NULL;
  for (char **name = questions->inclusive; name != NULL && *name != NULL; name++)
    g_strstrip (*name);

  if (options->categories_path == NULL)
    return STK_EXIT_DONE;
  file = g_file_new_for_path (options->categories_path);
  options->categories = stk_categories_load (file, &error);
  questions->categories = stk_json_as_object (options->categories);
  return error != NULL ? stk_cli_fail (error) : STK_EXIT_DONE;
}

static gboolean
check_function (const StkReport *report, const StkQuery *query, const char *name)
{
  const char *names[] = { name, NULL };
  g_autoptr (StkTable) table = NULL;

  if (name == NULL)
    return TRUE;
  table = stk_answer_named (report->evidence->profile, query, names);
  if (table->rows->len == 0)
    stk_cli_say (_ ("No function named “%s” is in the chosen threads. Give its whole name, without "
                    "file or line."),
                 name);
  return table->rows->len > 0;
}

static gboolean
check_lines (const StkReport *report, const StkQuestions *questions)
{
  g_autoptr (StkTable) table = NULL;

  if (questions->lines == NULL)
    return TRUE;
  table = stk_answer_lines (report->evidence->profile, questions);
  if (table->rows->len == 0)
    stk_cli_say (_ ("No line of a file named “%s” has any time."), questions->lines);
  return table->rows->len > 0;
}

static void
check_categories (const StkReport *report, JsonObject *categories)
{
  g_autoptr (GPtrArray) unused = stk_categories_find_unused (categories, report->evidence->profile);
  g_autofree char *names = unused->len > 0 ? g_strjoinv ("”, “", (char **) unused->pdata) : NULL;

  if (names != NULL)
    stk_cli_say (_ ("These names in the categories match no function: “%s”"), names);
}

static gboolean
check_names (const StkReport *report, const StkQuestions *questions)
{
  if (questions->categories != NULL)
    check_categories (report, questions->categories);

  /* A function that never ran has no inclusive time, which is an answer too. */
  for (char **name = questions->inclusive; name != NULL && *name != NULL; name++)
    check_function (report, &questions->query, *name);
  return check_function (report, &questions->query, questions->callers)
         && check_function (report, &questions->query, questions->call_graph)
         && check_lines (report, questions);
}

static StkReport *
open_report (const Options *options, GError **error)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = options->json ? stk_plain_locale_enter () : NULL;

  return stk_report_open_arguments ((const char *const *) options->input.paths, STK_OPEN_NO_ORDER,
                                    error);
}

StkExit
stk_cli_analyze (int argc, char **argv)
{
  g_auto (Options) options = { .top = STK_DEFAULT_TOP, .depth = STK_DEFAULT_DEPTH };
  g_autoptr (StkReport) report = NULL;
  g_autoptr (StkQuery) query = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *text = NULL;
  StkExit status;

  if (!parse_options (&options, argc, argv))
    return STK_EXIT_USAGE;
  status = form_questions (&options);
  if (status != STK_EXIT_DONE)
    return status;
  report = open_report (&options, &error);
  if (report == NULL)
    return stk_cli_fail (error);

  stk_cli_say_problems (report->problems);
  if (stk_meanings_get_error () != NULL)
    stk_cli_say ("%s", stk_meanings_get_error ()->message);
  query = stk_cli_input_make_query (&options.input, report);
  if (query == NULL)
    return STK_EXIT_FAILED;
  options.questions.query = *query;
  if (!check_names (report, &options.questions))
    return STK_EXIT_FAILED;

  text = (options.json ? stk_report_to_json : stk_report_to_text) (report, &options.questions);
  fputs (text, stdout);
  return report->partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}
