#include "base/text.h"
#include "cli/profiles/input.h"
#include "export/export.h"
#include "host/transport/sandbox.h"
#include "store/inputs.h"
#include "store/open.h"

#include <errno.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SUMMARY_STEM "thread-summary"

typedef struct
{
  StkCliInput input;
  char *format_name;
  char *output;
  gboolean by_function;
  gboolean inverted;
  StkExportFormat format;
} Options;

static void
options_clear (Options *options)
{
  stk_cli_input_clear (&options->input);
  g_free (options->format_name);
  g_free (options->output);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
parse_options (Options *options, int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("PATH… --to FORMAT"));
  const GOptionEntry entries[] = {
    { "to", 0, 0, G_OPTION_ARG_STRING, &options->format_name,
      _ ("svg, png, pdf, html, collapsed, speedscope, pprof or csv"), _ ("FORMAT") },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
      _ ("The file or folder to write to"), _ ("PATH") },
    { "by-function", 0, 0, G_OPTION_ARG_NONE, &options->by_function,
      _ ("Draw one frame for each function, not for each line") },
    { "inverted", 0, 0, G_OPTION_ARG_NONE, &options->inverted,
      _ ("Draw the innermost calls first") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_context_set_summary (
      context,
      _ ("Write a report or profile in another format, to standard output or a file. Several\n"
         "inputs, or a folder of profiles, give one file each and a summary of their threads;\n"
         "they are merged instead if the output is named like a file of the format, or “-”."));
  g_option_context_add_main_entries (context, entries, NULL);
  if (!stk_cli_input_parse (&options->input, context, argc, argv))
    return FALSE;
  if (options->format_name != NULL
      && stk_export_format_from_string (options->format_name, &options->format))
    return TRUE;
  stk_cli_usage_error (
      "%s", _ ("--to must be svg, png, pdf, html, collapsed, speedscope, pprof or csv."));
  return FALSE;
}

static StkOpenFlags
choose_flags (const Options *options)
{
  gboolean needs_analysis = options->input.working || options->format == STK_EXPORT_HTML;

  return (options->format == STK_EXPORT_SPEEDSCOPE ? 0 : STK_OPEN_NO_ORDER)
         | (needs_analysis ? 0 : STK_OPEN_NO_ANALYSIS);
}

static void
print_path (GFile *file)
{
  g_autofree char *printable = stk_text_printable (g_file_peek_path (file));

  puts (printable);
}

/* `file` is NULL for standard output. `summary` may be NULL. */
static StkExit
export_report (const Options *options, const StkReport *report, GFile *file, GString *summary)
{
  g_autoptr (StkQuery) query = stk_cli_input_make_query (&options->input, report);
  g_autoptr (GOutputStream) out = g_unix_output_stream_new (STDOUT_FILENO, FALSE);
  g_autoptr (GError) error = NULL;

  stk_cli_say_problems (report->problems);
  if (query == NULL)
    return STK_EXIT_FAILED;
  if (report->capture->profile->total == 0 && options->format != STK_EXPORT_HTML)
    {
      stk_cli_say (_ ("“%s” holds no samples, so there is nothing to write."), report->title);
      return STK_EXIT_FAILED;
    }
  if ((report->capture->profile->caveats & STK_CAVEAT_ESTIMATED_STACKS)
      && options->format != STK_EXPORT_CSV)
    stk_cli_say (_ ("“%s” holds no whole stacks, so those that are written are an estimate."),
                 report->title);

  query->by_line = !options->by_function;
  query->inverted = options->inverted;
  if (file != NULL ? !stk_report_export_file (report, query, options->format, file, NULL, &error)
                   : !stk_report_export (report, query, options->format, out, NULL, &error))
    return stk_cli_fail (error);
  if (file != NULL)
    print_path (file);
  if (summary != NULL)
    {
      g_autofree char *threads = stk_report_to_thread_summary (report, query);

      g_string_append_printf (summary, "%s%s", summary->len > 0 ? "\n" : "", threads);
    }
  return report->partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}

/* Whether writing `file` would overwrite an input: a file that was named, was found in a folder, or
 * belongs to the evidence of a report folder. */
static gboolean
is_an_input (GFile *file, GPtrArray *named, const GPtrArray *inputs)
{
  for (guint i = 0; i < named->len; i++)
    if (named->pdata[i] != NULL && g_file_equal (named->pdata[i], file))
      return TRUE;
  for (guint i = 0; i < inputs->len; i++)
    {
      const StkInput *input = g_ptr_array_index (inputs, i);

      if (input->file != NULL && g_file_equal (input->file, file))
        return TRUE;
      if (input->is_report && g_file_has_prefix (file, input->file)
          && !g_file_has_parent (file, input->file) && g_file_query_exists (file, NULL))
        return TRUE;
    }
  return FALSE;
}

/* A new file needs a folder that the Flatpak shares with the host. An existing one is a device, or
 * has been shared on its own. */
static gboolean
check_sandbox (const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return g_file_test (path, G_FILE_TEST_EXISTS) || stk_sandbox_check_folder (folder, error);
}

static StkExit
convert_merged (const Options *options, GPtrArray *files, const GPtrArray *inputs)
{
  gboolean to_file = options->output != NULL && !g_str_equal (options->output, "-");
  g_autoptr (GFile) file = to_file ? g_file_new_for_path (options->output) : NULL;
  g_autoptr (StkReport) report = NULL;
  g_autoptr (GError) error = NULL;

  if (!to_file && isatty (STDOUT_FILENO)
      && (options->format == STK_EXPORT_PNG || options->format == STK_EXPORT_PDF
          || options->format == STK_EXPORT_PPROF))
    return stk_cli_usage_error ("%s", _ ("A terminal cannot show this format. Use --output."));
  if (to_file && is_an_input (file, files, inputs))
    return stk_cli_usage_error ("%s", _ ("The output would replace an input. Use another name."));
  if (to_file && !check_sandbox (options->output, &error))
    return stk_cli_fail (error);

  report = stk_report_open ((GFile **) files->pdata, files->len, choose_flags (options), NULL,
                            &error);
  return report != NULL ? export_report (options, report, file, NULL) : stk_cli_fail (error);
}

/* "logs/a.speedscope.json.gz" gives "logs-a". */
static char *
find_stem (const StkInput *input)
{
  static const char *const endings[] = { ".gz",    ".json",   ".speedscope", ".trace",
                                         ".txt",   ".svg",    ".h5",         ".prof",
                                         ".pstat", ".pstats", ".collapsed" };
  char *stem = g_strdelimit (g_strdup (input->name), "/", '-');

  for (guint i = 0; !input->is_report && i < G_N_ELEMENTS (endings); i++)
    if (g_str_has_suffix (stem, endings[i]) && strlen (stem) > strlen (endings[i]))
      stem[strlen (stem) - strlen (endings[i])] = '\0';
  return stem;
}

/* A file in `folder` that is neither an input nor an earlier output, all of which are `taken`. */
static GFile *
choose_file (const char *folder, const char *stem, const char *suffix, GHashTable *taken)
{
  for (guint number = 1;; number++)
    {
      g_autofree char *name = number > 1 ? g_strdup_printf ("%s-%u%s", stem, number, suffix)
                                         : g_strconcat (stem, suffix, NULL);
      g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);

      if (g_hash_table_add (taken, g_object_ref (file)))
        return g_steal_pointer (&file);
    }
}

typedef struct
{
  const char *folder;
  GHashTable *taken;
  GString *summary;
  guint n_written;
  gboolean has_trouble;
} Batch;

static void
convert_input (const Options *options, StkInput *input, Batch *batch)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (StkReport)
      report = stk_report_open (&input->file, 1, choose_flags (options), NULL, &error);
  g_autofree char *stem = find_stem (input);
  g_autoptr (GFile) file = NULL;
  StkExit status;

  if (report == NULL)
    {
      stk_cli_say ("%s", error->message);
      batch->has_trouble |= !stk_input_is_bystander (input, error);
      return;
    }
  file = choose_file (batch->folder, stem, stk_export_format_get_suffix (options->format),
                      batch->taken);
  status = export_report (options, report, file, batch->summary);
  batch->n_written += status != STK_EXIT_FAILED;
  batch->has_trouble |= status != STK_EXIT_DONE;
}

static StkExit
convert_each (const Options *options, GPtrArray *inputs, gboolean with_summary)
{
  g_autoptr (GHashTable)
      taken = g_hash_table_new_full (g_file_hash, (GEqualFunc) g_file_equal, g_object_unref, NULL);
  g_autoptr (GString) summary = with_summary ? g_string_new (NULL) : NULL;
  Batch batch = { options->output != NULL ? options->output : ".", taken, summary };
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = NULL;

  if (!stk_sandbox_check_folder (batch.folder, &error))
    return stk_cli_fail (error);
  if (g_mkdir_with_parents (batch.folder, 0777) != 0)
    {
      stk_cli_say (_ ("The folder “%s” cannot be made: %s"), batch.folder, g_strerror (errno));
      return STK_EXIT_FAILED;
    }
  for (guint i = 0; i < inputs->len; i++)
    if (((StkInput *) inputs->pdata[i])->file != NULL)
      g_hash_table_add (taken, g_object_ref (((StkInput *) inputs->pdata[i])->file));
  for (guint i = 0; i < inputs->len; i++)
    convert_input (options, g_ptr_array_index (inputs, i), &batch);
  if (batch.n_written == 0)
    return STK_EXIT_FAILED;

  file = with_summary ? choose_file (batch.folder, SUMMARY_STEM, ".txt", taken) : NULL;
  if (file != NULL && !g_file_set_contents (g_file_peek_path (file), summary->str, -1, &error))
    return stk_cli_fail (error);
  if (file != NULL)
    print_path (file);
  return batch.has_trouble ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}

static gboolean
names_folder (const char *output)
{
  return output != NULL
         && (g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR));
}

static gboolean
names_one_file (const Options *options)
{
  const char *extension = strrchr (stk_export_format_get_suffix (options->format), '.');

  return options->output != NULL
         && (g_str_equal (options->output, "-") || g_str_has_suffix (options->output, extension)
             || (options->format == STK_EXPORT_PPROF
                 && g_str_has_suffix (options->output, ".pb.gz")));
}

StkExit
stk_cli_convert (int argc, char **argv)
{
  g_auto (Options) options = { 0 };
  g_autoptr (GPtrArray) files = NULL;
  g_autoptr (GPtrArray) inputs = NULL;
  StkOpenContext context = { 0 };
  gboolean several;
  StkExit status;

  if (!parse_options (&options, argc, argv))
    return STK_EXIT_USAGE;
  files = stk_cli_input_fetch (&options.input);
  if (files == NULL)
    return STK_EXIT_FAILED;
  inputs = stk_inputs_collect (&context, (GFile **) files->pdata, files->len);
  several = inputs->len > 1 || (inputs->len == 1 && !((StkInput *) inputs->pdata[0])->was_named);

  if (inputs->len > 0 && (names_folder (options.output) || (several && !names_one_file (&options))))
    {
      stk_cli_say_problems (context.problems.sentences);
      status = convert_each (&options, inputs, several);
      if (status == STK_EXIT_DONE && context.problems.partial)
        status = STK_EXIT_PARTIAL;
    }
  else
    status = convert_merged (&options, files, inputs);
  stk_problems_clear (&context.problems);
  return status;
}
