#include "store/open.h"

#include "export/analyze-options.h"
#include "formats/read.h"
#include "model/align-qualnames.h"
#include "store/dump-names.h"
#include "store/files.h"
#include "store/folder.h"
#include "store/inputs.h"
#include "store/layout.h"
#include "store/masking.h"
#include "store/s3.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <unistd.h>

#define MAX_NAMES_LISTED 5

/* The rest of the time goes to the analysis. */
#define READING_SHARE 0.95

/* Of the time, when files have to be fetched first. */
#define FETCHING_SHARE 0.8

typedef struct
{
  StkOpenContext context;
  GPtrArray *inputs;
  guint n_read;
  guint64 memory_held;
  double fetched_share;   /* of the progress, which is behind us when reading starts */
  GPtrArray *passed_over; /* the names of files in a folder that are not profiles */
  StkOpenProgress progress;
  gpointer progress_data;
} Opening;

static void
report_progress (double fraction, gpointer data)
{
  Opening *opening = data;

  if (opening->progress != NULL && fraction >= 0)
    opening->progress (opening->fetched_share
                           + (READING_SHARE - opening->fetched_share) * (opening->n_read + fraction)
                                 / opening->inputs->len,
                       opening->progress_data);
}

static void
check_finished (StkProblems *problems, GFile *folder)
{
  g_autoptr (GFile) marker = g_file_get_child (folder, STK_UNFINISHED_FILE);
  g_autoptr (GError) error = NULL;

  if (g_file_query_file_type (marker, G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL)
      == G_FILE_TYPE_UNKNOWN)
    return;
  error = g_error_new_literal (STK_REPORT_ERROR, STK_REPORT_ERROR_EMPTY,
                               _ ("This report is incomplete: Stakeout was ended while it wrote "
                                  "the folder. Processes may be missing."));
  stk_problems_take_error (problems, &error);
}

static void
read_report (Opening *opening, StkInput *input)
{
  StkOpenContext context = opening->context;
  gboolean is_empty;

  context.problems = (StkProblems){ 0 };
  check_finished (&context.problems, input->file);
  input->capture = stk_read_folder (&context, input->file);

  /* A recording that reached no process may still say what became of its hosts. */
  is_empty = input->capture->processes->len == 0
             && (context.problems.partial || input->capture->recording->hosts->len == 0);
  if (is_empty)
    g_clear_pointer (&input->capture, stk_capture_unref);
  stk_problems_absorb (&opening->context.problems, &context.problems,
                       is_empty || opening->inputs->len > 1 ? input->name : NULL);
}

/* What the file's name and its labels add to the samples. */
static void
describe_processes (const StkInput *input, StkProfile *profile)
{
  g_autofree char *name = g_path_get_basename (input->name);
  StkPart part;
  int pid;

  if (profile->processes->len == 1 && stk_profile_process (profile, 0)->pid < 0
      && stk_layout_parse ("raw", name, &part, &pid))
    stk_profile_process (profile, 0)->pid = pid;
  stk_mask_profile (profile, FALSE);
}

/* Rules and views that compare stacks need the dumps themselves, not only their samples. */
static void
attach_dumps (StkCapture *capture, GArray *all_dumps)
{
  for (guint i = 0; all_dumps != NULL && i < all_dumps->len; i++)
    {
      StkProcessDumps *dumps = &g_array_index (all_dumps, StkProcessDumps, i);
      StkRecordedProcess *process = stk_capture_process (capture, i);

      process->dump = g_steal_pointer (&dumps->latest);
      process->start_dump = g_steal_pointer (&dumps->earlier);
    }
}

static void
note_refusal (Opening *opening, const StkInput *input, GError **error)
{
  gboolean is_other = g_error_matches (*error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_NOT_A_PROFILE);

  if (stk_input_is_bystander (input, *error))
    {
      g_ptr_array_add (opening->passed_over, input->name);
      return;
    }
  if (is_other && g_str_has_suffix (input->name, "report.json"))
    {
      g_clear_error (error);
      g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_EMPTY,
                   _ ("“%s” holds no samples, and no “raw” or “dump” folder lies beside it. Open "
                      "the whole report folder."),
                   input->name);
    }
  stk_problems_take_error (&opening->context.problems, error);
}

static void
read_profile (Opening *opening, StkInput *input)
{
  GCancellable *cancellable = opening->context.cancellable;
  g_auto (StkReadNotes) notes = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (GInputStream) stream = NULL;
  StkReadOptions options = {
    .skip_order = (opening->context.flags & STK_OPEN_NO_ORDER) != 0,
    .memory_held = opening->memory_held,
    .progress = report_progress,
    .progress_data = opening,
  };
  StkProfile *profile;

  if (input->text != NULL)
    stream = g_memory_input_stream_new_from_bytes (input->text);
  else if (input->file == NULL)
    stream = g_unix_input_stream_new (STDIN_FILENO, FALSE);
  profile = stream != NULL
                ? stk_read_stream (stream, input->name, &options, &notes, cancellable, &error)
                : stk_read_file (input->file, &options, &notes, cancellable, &error);
  if (profile == NULL)
    {
      note_refusal (opening, input, &error);
      return;
    }
  stk_problems_add_notes (&opening->context.problems, &notes);
  opening->memory_held += notes.memory;
  describe_processes (input, profile);
  input->capture = stk_capture_new_for_profile (profile);
  attach_dumps (input->capture, notes.dumps);
  stk_capture_align_qualnames (input->capture);
}

static char *
list_names (GPtrArray *names)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < MIN (names->len, MAX_NAMES_LISTED); i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", (char *) g_ptr_array_index (names, i));
  if (names->len > MAX_NAMES_LISTED)
    g_string_append (list, ", …");
  return g_string_free (list, FALSE);
}

/* "rank#.json" for "rank12.json". */
static char *
dup_series (const char *name)
{
  GString *series = g_string_new (NULL);

  for (; *name != '\0'; name++)
    if (!g_ascii_isdigit (name[0]) || !g_ascii_isdigit (name[1]))
      g_string_append_c (series, g_ascii_isdigit (*name) ? '#' : *name);
  return g_string_free (series, FALSE);
}

/* Takes out of the files that were passed over those that look as if they should hold samples. */
static void
note_losses (Opening *opening)
{
  g_autoptr (GHashTable) read = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < opening->inputs->len; i++)
    {
      const StkInput *input = g_ptr_array_index (opening->inputs, i);

      if (input->capture != NULL)
        g_hash_table_add (read, dup_series (input->name));
    }
  for (guint i = 0; i < opening->passed_over->len;)
    {
      const char *name = g_ptr_array_index (opening->passed_over, i);
      g_autofree char *series = dup_series (name);
      gboolean is_archive = stk_files_is_archive (name);

      if (!is_archive && !g_hash_table_contains (read, series))
        {
          i++;
          continue;
        }
      stk_problems_leave_out (
          &opening->context.problems,
          is_archive
              ? _ ("“%s” is an archive, so it was left out. Unpack it if it holds profiles.")
              : _ (
                  "“%s” is named like the profiles beside it, but is empty or not a profile. Copy or record it again."),
          name);
      g_ptr_array_remove_index (opening->passed_over, i);
    }
}

static void
note_passed_over (Opening *opening)
{
  guint count = opening->passed_over->len;
  g_autofree char *names = list_names (opening->passed_over);

  if (count > 0)
    stk_problems_warn (&opening->context.problems,
                       ngettext ("%u file is not a profile and was passed over: %s",
                                 "%u files are not profiles and were passed over: %s", count),
                       count, names);
}

static char *
name_files (GFile *const *files, guint n_files)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < n_files; i++)
    {
      g_autofree char *name = files[i] != NULL ? g_file_get_basename (files[i]) : NULL;

      g_ptr_array_add (names, g_filename_display_name (name != NULL ? name : "stdin"));
    }
  return list_names (names);
}

static void
explain_failure (Opening *opening, const char *names, GError **error)
{
  GError **first = &opening->context.problems.first_error;

  if (*first != NULL)
    g_propagate_error (error, g_steal_pointer (first));
  else
    g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_EMPTY,
                 _ ("“%s” holds no report and no profile. Open a folder whose name starts with "
                    "“py-spy-report”, or a file from a profiler."),
                 names);
}

static StkReport *
open_inputs (Opening *opening, const char *names, GError **error)
{
  g_autoptr (StkCapture) capture = NULL;
  const StkInput *usable = NULL;
  GArray *sources;

  for (; opening->n_read < opening->inputs->len; opening->n_read++)
    {
      StkInput *input = g_ptr_array_index (opening->inputs, opening->n_read);

      if (g_cancellable_is_cancelled (opening->context.cancellable))
        break;
      report_progress (0, opening);
      (input->is_report ? read_report : read_profile) (opening, input);
      if (input->capture != NULL)
        usable = input;
    }
  if (g_cancellable_set_error_if_cancelled (opening->context.cancellable, error))
    return NULL;
  if (usable == NULL)
    {
      explain_failure (opening, names, error);
      return NULL;
    }

  note_losses (opening);
  note_passed_over (opening);
  sources = stk_report_sources_new ();
  capture = stk_inputs_combine (&opening->context, opening->inputs, sources);
  stk_tell_dumps_apart (&opening->context, capture, sources);
  return stk_open_context_finish (&opening->context, capture, sources->len > 0 ? names : NULL,
                                  sources->len > 0 ? NULL : usable->file, sources);
}

static void
report_fetching (double fraction, gpointer data)
{
  Opening *opening = data;

  opening->fetched_share = MAX (opening->fetched_share, FETCHING_SHARE * fraction);
  if (opening->progress != NULL)
    opening->progress (opening->fetched_share, opening->progress_data);
}

/* The files, with a local copy in place of each location in S3. */
static GPtrArray *
fetch_files (Opening *opening, GFile *const *files, guint n_files)
{
  GPtrArray *local = stk_files_new ();

  opening->context.progress = report_fetching;
  for (guint i = 0; i < n_files; i++)
    {
      g_autoptr (GError) error = NULL;
      GFile *file = stk_file_is_s3 (files[i]) ? stk_s3_fetch (&opening->context, files[i], &error)
                    : files[i] != NULL        ? g_object_ref (files[i])
                                              : NULL;

      if (error != NULL)
        stk_problems_take_error (&opening->context.problems, &error);
      else
        g_ptr_array_add (local, file);
    }
  opening->context.progress = report_progress;
  return local;
}

/* A report keeps the files of its inputs, and these keep the copies that they lie in. */
static void
hold_copies (GPtrArray *inputs, GPtrArray *local)
{
  for (guint i = 0; i < inputs->len; i++)
    {
      GFile *file = ((StkInput *) g_ptr_array_index (inputs, i))->file;

      for (guint j = 0; file != NULL && j < local->len; j++)
        if (stk_s3_is_copy (local->pdata[j]) && g_file_has_prefix (file, local->pdata[j]))
          g_object_set_data_full (G_OBJECT (file), "stk-copy", g_object_ref (local->pdata[j]),
                                  g_object_unref);
    }
}

static void
restore_locations (GPtrArray *local, StkReport *report, GError *error)
{
  for (guint i = 0; i < local->len; i++)
    {
      if (error != NULL)
        stk_s3_restore_location (local->pdata[i], &error->message);
      for (guint j = 0; report != NULL && j < report->problems->len; j++)
        stk_s3_restore_location (local->pdata[i], (char **) &report->problems->pdata[j]);
    }
}

StkReport *
stk_report_open_text (GBytes *text, const char *name, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) passed_over = g_ptr_array_new ();
  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  StkInput input = { .text = text, .name = (char *) name, .was_named = TRUE };
  Opening opening = { { .cancellable = cancellable }, inputs, .passed_over = passed_over };
  StkReport *report;

  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);

  g_ptr_array_add (inputs, &input);
  report = open_inputs (&opening, name, error);
  g_clear_pointer (&input.capture, stk_capture_unref);
  stk_problems_clear (&opening.context.problems);
  return report;
}

StkReport *
stk_report_open_with_progress (GFile *const *files, guint n_files, StkOpenFlags flags,
                               GCancellable *cancellable, StkOpenProgress progress,
                               gpointer progress_data, GError **error)
{
  g_return_val_if_fail (files != NULL || n_files == 0, NULL);

  g_autoptr (GPtrArray) passed_over = g_ptr_array_new ();
  g_autofree char *names = name_files (files, n_files);
  g_autoptr (GPtrArray) local = NULL;
  g_autoptr (GPtrArray) inputs = NULL;
  Opening opening = {
    .context = { flags, cancellable, .progress = report_progress, .progress_data = &opening },
    .passed_over = passed_over,
    .progress = progress,
    .progress_data = progress_data,
  };
  StkReport *report;

  local = fetch_files (&opening, files, n_files);
  opening.inputs = inputs = stk_inputs_collect (&opening.context, (GFile **) local->pdata,
                                                local->len);
  hold_copies (inputs, local);
  report = open_inputs (&opening, names, error);
  restore_locations (local, report, error != NULL ? *error : NULL);
  stk_problems_clear (&opening.context.problems);
  return report;
}

StkReport *
stk_report_open (GFile *const *files, guint n_files, StkOpenFlags flags, GCancellable *cancellable,
                 GError **error)
{
  return stk_report_open_with_progress (files, n_files, flags, cancellable, NULL, NULL, error);
}

StkReport *
stk_report_open_arguments (const char *const *arguments, StkOpenFlags flags, GError **error)
{
  g_return_val_if_fail (arguments != NULL, NULL);

  g_autoptr (GPtrArray) files = stk_files_for_arguments (arguments);

  return stk_report_open ((GFile **) files->pdata, files->len, flags, NULL, error);
}
