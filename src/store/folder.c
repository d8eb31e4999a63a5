#include "store/folder.h"

#include "analysis/summary/failures.h"
#include "base/parallel.h"
#include "formats/dump.h"
#include "model/align-qualnames.h"
#include "model/hidden-ranks.h"
#include "model/info-json.h"
#include "model/outcome.h"
#include "model/process-order.h"
#include "samplers/probe/adopt.h"
#include "samplers/probe/probe.h"
#include "samplers/samplers.h"
#include "store/error.h"
#include "store/files.h"
#include "store/masking.h"
#include "store/open-context.h"
#include "store/scan.h"
#include "store/traces.h"

#include <glib/gi18n.h>

/* So many profiles are in memory at once, on their way into the merged one. */
#define BATCH_SIZE 32

/* Their order takes about 50 MB for a recording of the default length. */
#define MAX_ORDERED_PROCESSES 256

typedef struct
{
  const StkProcessFiles *files;
  StkProblems problems;
  StkRecordedProcess *process; /* the capture takes it over */
  int record_rate;             /* the process's own rate becomes that of its trace */
  GStrv variables;
  StkProfile *profile;
  StkTrace *trace;
  gboolean tried_trace;
  gboolean unreadable;
} Entry;

typedef struct
{
  StkOpenContext *context;
  GFile *root;
  StkCapture *capture;
  GPtrArray *entries;
  GHashTable *by_id; /* StkRecordedProcess */
  StkPart part;      /* which file the samples come from in this round */
  gboolean last_round;
  int trace_rate; /* of the first trace; 0 before */
  guint n_untraced;
  guint n_read;
} Folder;

static JsonNode *
load_json (Folder *folder, const char *path, GError **error)
{
  g_autoptr (GBytes)
      bytes = stk_files_load (folder->root, path, folder->context->cancellable, error);

  return bytes != NULL ? stk_json_parse_object (bytes, path, error) : NULL;
}

static void
read_recording (Folder *folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = load_json (folder, STK_RECORDING_FILE, &error);
  JsonObject *object = stk_json_as_object (node);
  StkProblems *problems = &folder->context->problems;
  int version = MIN (stk_json_get_int (object, "version", STK_REPORT_VERSION), G_MAXINT);

  if (error != NULL && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    stk_problems_take_error (problems, &error);
  if (version > STK_REPORT_VERSION)
    {
      error = g_error_new (STK_REPORT_ERROR, STK_REPORT_ERROR_TOO_NEW,
                           _ ("This report has format version %d, and this Stakeout knows only "
                              "version %d. Upgrade Stakeout to see all of it."),
                           version, STK_REPORT_VERSION);
      stk_problems_take_error (problems, &error);
    }
  stk_recording_info_free (folder->capture->recording);
  folder->capture->recording = stk_recording_info_from_json (object);
}

static StkDump *
read_dump (Folder *folder, Entry *entry, StkPart part)
{
  const char *path = entry->files->paths[part];
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = NULL;
  StkDump *dump;

  if (path == NULL)
    return NULL;
  bytes = stk_files_load (folder->root, path, folder->context->cancellable, &error);
  dump = bytes != NULL ? stk_dump_read (bytes, path, &error) : NULL;
  if (dump == NULL)
    {
      stk_problems_take_error (&entry->problems, &error);
      entry->unreadable = TRUE;
    }
  return dump;
}

static void
read_info_and_dumps (gpointer item, gpointer data)
{
  Entry *entry = item;
  const char *path = entry->files->paths[STK_PART_FACTS];
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = path != NULL ? load_json (data, path, &error) : NULL;
  const char *misread;

  if (error != NULL)
    stk_problems_take_error (&entry->problems, &error);
  entry->process = stk_recorded_process_from_json (stk_json_as_object (node), entry->files->pid);
  entry->record_rate = entry->process->rate;
  misread = stk_recorded_process_find_misread (entry->process, stk_json_as_object (node));
  if (misread != NULL)
    stk_problems_warn (&entry->problems,
                       _ ("In “%s”, the value of “%s” is not understood, and counts as unknown."),
                       path, misread);
  if (entry->process->info->host == NULL)
    entry->process->info->host = g_strdup (entry->files->host);
  entry->process->start_dump = read_dump (data, entry, STK_PART_START_DUMP);
  entry->process->dump = read_dump (data, entry, STK_PART_DUMP);
}

static StkRecordedProcess *
add_process (Folder *folder, StkRecordedProcess *process)
{
  g_hash_table_insert (folder->by_id, stk_process_dup_id (process->info), process);
  return stk_capture_add_process (folder->capture, process, NULL);
}

static void
read_variables (gpointer item, gpointer data)
{
  Entry *entry = item;
  const Folder *folder = data;
  const char *path = entry->files->paths[STK_PART_TRACE];

  if (path != NULL)
    entry->variables = stk_traces_read_variables (folder->root, path, folder->context->cancellable);
}

static void
reveal_ranks (Folder *folder, GPtrArray *processes)
{
  g_autoptr (GPtrArray) variables = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  stk_run_parallel (folder->entries->pdata, folder->entries->len, read_variables, folder);
  for (guint i = 0; i < folder->entries->len; i++)
    g_ptr_array_add (variables,
                     g_steal_pointer (&((Entry *) folder->entries->pdata[i])->variables));
  stk_ranks_reveal (processes, variables);
}

static void
add_processes (Folder *folder)
{
  StkRecordingInfo *recording = folder->capture->recording;
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();
  g_autoptr (GPtrArray) infos = g_ptr_array_new ();
  g_autoptr (GArray) order = NULL;

  for (guint i = 0; i < folder->entries->len; i++)
    {
      const Entry *entry = g_ptr_array_index (folder->entries, i);
      StkProcess *info = entry->process->info;

      if (info->host == NULL && recording->hosts->len == 1)
        info->host = g_strdup (g_array_index (recording->hosts, StkRecordedHost, 0).name);
      entry->process->svg = g_strdup (entry->files->paths[STK_PART_SVG]);
      g_ptr_array_add (processes, entry->process);
      g_ptr_array_add (infos, info);
    }
  stk_mask_recording (recording, processes);
  if (stk_ranks_may_be_hidden (processes))
    reveal_ranks (folder, processes);

  order = stk_processes_order (infos);
  for (guint i = 0; i < order->len; i++)
    {
      StkRecordedProcess *process = g_ptr_array_index (processes, g_array_index (order, guint, i));

      stk_mask_process (process, recording->save_arguments);
      add_process (folder, process);
    }
}

/* Only the order of samples tells a rank that left in mid-recording from a slow one. */
static gboolean
needs_order (const Folder *folder)
{
  StkOpenFlags flags = folder->context->flags;

  return !(flags & STK_OPEN_NO_ORDER)
         || (!(flags & STK_OPEN_NO_ANALYSIS) && folder->entries->len <= MAX_ORDERED_PROCESSES);
}

static void
read_samples (gpointer item, gpointer data)
{
  Entry *entry = item;
  Folder *folder = data;
  GCancellable *cancellable = folder->context->cancellable;
  const char *path = entry->files->paths[folder->part];
  g_autoptr (GFile) file = g_file_resolve_relative_path (folder->root, path);
  g_autoptr (GError) error = NULL;
  g_autoptr (GFileInputStream) stream = g_file_read (file, cancellable, &error);
  g_auto (StkReadNotes) notes = { 0 };
  StkReadOptions options = {
    .count_samples = TRUE,
    .skip_order = !needs_order (folder),
    .self_contained = TRUE,
  };

  /* A whole picture is worth more than part of the record that it was drawn from. */
  gboolean has_fallback = folder->part == STK_PART_RECORD && entry->process->svg != NULL;

  if (stream != NULL)
    entry->profile = stk_read_stream (G_INPUT_STREAM (stream), path, &options,
                                      has_fallback ? NULL : &notes, cancellable, &error);
  stk_problems_add_notes (&entry->problems, &notes);
  if (entry->profile != NULL)
    stk_mask_profile (entry->profile, folder->capture->recording->save_arguments);
  else
    {
      stk_problems_take_error (&entry->problems, &error);
      entry->unreadable = TRUE;
    }
}

static void
read_trace (gpointer item, gpointer data)
{
  Entry *entry = item;
  Folder *folder = data;
  char *const *paths = entry->files->paths;

  entry->tried_trace = TRUE;
  entry->trace = stk_traces_read (folder->root, paths[STK_PART_TRACE], entry->process,
                                  !folder->last_round && paths[STK_PART_RECORD] != NULL,
                                  &entry->problems, folder->context->cancellable);
  entry->unreadable |= entry->trace == NULL;
}

/* A record made with --subprocesses also holds the children of the process that it is named for. */
static StkRecordedProcess *
find_owner (Folder *folder, const Entry *entry, const StkProfileProcess *process)
{
  g_autoptr (StkProcess) info = stk_process_new (entry->process->info->host, process->pid);
  g_autofree char *id = stk_process_dup_id (info);

  if (process->pid < 0 || process->pid == entry->process->info->pid)
    return entry->process;
  if (g_hash_table_contains (folder->by_id, id))
    return g_hash_table_lookup (folder->by_id, id);
  return add_process (folder, stk_recorded_process_new (g_steal_pointer (&info)));
}

static void
describe_child (StkRecordedProcess *child, const StkRecordedProcess *parent, const char *label)
{
  if (child->info->name == NULL)
    child->info->name = g_strdup (label);
  if (child->mode == STK_MODE_UNKNOWN)
    child->mode = parent->mode;
}

static StkMerge
plan_merge (const StkProfile *profile, const StkRecordedProcess *process)
{
  StkMerge how = STK_MERGE_INIT;

  if (profile->unit == STK_UNIT_SECONDS)
    how.weight_scale = 1 / (profile->interval > 0 ? profile->interval : STK_ASSUMED_INTERVAL);

  /* Where py-spy lagged, its samples stand for more time than its rate says. */
  if ((profile->caveats & STK_CAVEAT_APPROXIMATE_TIME) && profile->processes->len == 1
      && process->mode == STK_MODE_WALL && process->seconds > 0 && profile->end > profile->start)
    how.time_scale = process->seconds / (profile->end - profile->start);
  how.time_offset = MAX (process->offset, 0) - profile->start * how.time_scale;
  return how;
}

static void
share_out_samples (Folder *folder, const Entry *entry)
{
  const StkProfile *profile = entry->profile;

  for (guint32 i = 0; i < profile->processes->len; i++)
    {
      g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
      StkRecordedProcess *owner;
      StkMerge how;

      for (guint32 thread = 0; thread < profile->threads->len; thread++)
        if (stk_profile_thread (profile, thread)->process == i
            && stk_profile_thread (profile, thread)->total > 0)
          g_array_append_val (threads, thread);
      if (threads->len == 0)
        continue;

      owner = find_owner (folder, entry, stk_profile_process (profile, i));
      /* It has its own trace. */
      if (owner->counters != NULL)
        continue;
      if (owner != entry->process)
        describe_child (owner, entry->process, stk_profile_process (profile, i)->label);
      if (owner->svg == NULL && folder->part == STK_PART_SVG)
        owner->svg = g_strdup (entry->process->svg);
      how = plan_merge (profile, owner);
      how.threads = threads;
      if (g_strcmp0 (owner->sampler, stk_probe_sampler.name) == 0)
        owner->sampler = stk_samplers_get (STK_PROGRAM_EXTERNAL)->name;
      /* A sample has to stand for the same time in every process. */
      if (entry->record_rate > 0)
        owner->rate = entry->record_rate;
      if (folder->trace_rate > 0 && owner->rate > 0)
        {
          how.weight_scale *= (double) folder->trace_rate / owner->rate;
          owner->rate = folder->trace_rate;
        }
      stk_capture_add_profile (folder->capture, owner, profile, &how);
    }
}

static void
take_in (Folder *folder, Entry *entry)
{
  g_autoptr (StkTrace) trace = g_steal_pointer (&entry->trace);

  if (entry->profile != NULL)
    share_out_samples (folder, entry);
  g_clear_pointer (&entry->profile, stk_profile_unref);
  if (trace == NULL)
    return;
  stk_capture_adopt_trace (folder->capture, entry->process, trace);
  if (folder->trace_rate == 0)
    folder->trace_rate = trace->rate;
}

static gboolean
is_due (const Folder *folder, const Entry *entry)
{
  const StkRecordedProcess *process = entry->process;

  if (entry->files->paths[folder->part] == NULL)
    return FALSE;
  /* Under Yama one record holds a command's processes, and some may have no trace. */
  if (folder->part == STK_PART_RECORD && process->counters != NULL)
    return folder->n_untraced > 0 && folder->capture->recording->command != NULL;
  if (process->threads->len > 0 || process->counters != NULL)
    return FALSE;
  return folder->part != STK_PART_TRACE
         || (!entry->tried_trace
             && (folder->last_round || process->sampler == NULL
                 || g_str_equal (process->sampler, stk_probe_sampler.name)));
}

static guint
count_untraced (const StkCapture *capture)
{
  guint count = 0;

  for (guint i = 0; i < capture->processes->len; i++)
    count += stk_capture_process (capture, i)->counters == NULL;
  return count;
}

/* Reads `part` of each process that has such a file and no samples yet. */
static void
read_round (Folder *folder, StkPart part)
{
  StkOpenContext *context = folder->context;
  g_autoptr (GPtrArray) due = g_ptr_array_new ();

  folder->part = part;
  folder->n_untraced = count_untraced (folder->capture);
  for (guint i = 0; i < folder->entries->len; i++)
    {
      Entry *entry = g_ptr_array_index (folder->entries, i);

      if (is_due (folder, entry))
        g_ptr_array_add (due, entry);
    }
  for (guint first = 0; first < due->len && !g_cancellable_is_cancelled (context->cancellable);
       first += BATCH_SIZE)
    {
      guint n_entries = MIN (BATCH_SIZE, due->len - first);

      stk_run_parallel (due->pdata + first, n_entries,
                        part == STK_PART_TRACE ? read_trace : read_samples, folder);
      for (guint i = first; i < first + n_entries; i++)
        take_in (folder, g_ptr_array_index (due, i));
      folder->n_read = MIN (folder->n_read + n_entries, folder->entries->len);
      if (context->progress != NULL)
        context->progress ((double) folder->n_read / folder->entries->len, context->progress_data);
    }
}

static void
settle_outcome (Folder *folder, Entry *entry)
{
  StkRecordedProcess *process = entry->process;
  gboolean is_blank = process->total == 0 && process->dump == NULL;

  if (entry->unreadable && is_blank && stk_outcome_is_success (process->outcome))
    process->outcome = STK_OUTCOME_UNREADABLE;
  if (process->samples > 0 && process->total == 0 && process->svg == NULL
      && entry->files->paths[STK_PART_RECORD] == NULL)
    {
      stk_problems_warn (&entry->problems,
                         _ ("Process %d was sampled, but its files in “raw” are missing."),
                         process->info->pid);
      entry->problems.partial |= folder->capture->profile->total > 0;
    }
  stk_problems_absorb (&folder->context->problems, &entry->problems, NULL);
}

StkCapture *
stk_read_folder (StkOpenContext *context, GFile *root)
{
  g_return_val_if_fail (context != NULL && G_IS_FILE (root), NULL);

  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) found = NULL;
  g_autofree char *missing = NULL;
  g_autofree char *left_out = NULL;
  Folder folder = { context, root, stk_capture_new (STK_UNIT_SAMPLES), entries, by_id };

  read_recording (&folder);
  found = stk_scan_folder (root, &context->problems, context->cancellable);
  for (guint i = 0; i < found->len; i++)
    {
      Entry entry = { .files = g_ptr_array_index (found, i) };

      g_ptr_array_add (entries, g_memdup2 (&entry, sizeof entry));
    }

  stk_run_parallel (entries->pdata, entries->len, read_info_and_dumps, &folder);
  add_processes (&folder);
  read_round (&folder, STK_PART_TRACE);
  read_round (&folder, STK_PART_RECORD);
  read_round (&folder, STK_PART_SVG);
  folder.last_round = TRUE;
  read_round (&folder, STK_PART_TRACE);
  for (guint i = 0; i < entries->len; i++)
    settle_outcome (&folder, g_ptr_array_index (entries, i));
  stk_capture_align_qualnames (folder.capture);
  if ((missing = stk_failures_describe_missing_samplers (folder.capture)) != NULL)
    stk_problems_warn (&context->problems, "%s", missing);
  if ((left_out = stk_recording_info_describe_left_out (folder.capture->recording)) != NULL)
    stk_problems_warn (&context->problems, "%s", left_out);
  return folder.capture;
}
