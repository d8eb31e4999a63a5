/* Reads a report folder into evidence. report.md and report.json are derived, and never read. */
#include "formats/dump.h"
#include "process/outcome.h"
#include "profile/qualnames.h"
#include "report/facts-json.h"
#include "report/files.h"
#include "report/masking.h"
#include "report/parallel.h"
#include "report/reading.h"
#include "report/scan.h"
#include "report/subjects.h"

#include <glib/gi18n.h>

/* So many profiles are in memory at once, on their way into the merged one. */
#define BATCH_SIZE 32

/* Their order takes about 50 MB for a recording of the default length. */
#define MAX_ORDERED_PROCESSES 256

typedef struct
{
  const StkProcessFiles *files;
  StkProblems problems;
  StkFacts *facts;
  StkDump *start_dump;
  StkDump *dump;
  StkSubject *subject; /* takes the three above over */
  StkProfile *profile;
  gboolean unreadable;
} Entry;

typedef struct
{
  StkReading *reading;
  GFile *root;
  StkEvidence *evidence;
  GPtrArray *entries;
  GHashTable *by_id; /* StkSubject */
  StkPart part;      /* which file the samples come from in this round */
  guint n_read;
} Folder;

static JsonNode *
load_json (Folder *folder, const char *path, GError **error)
{
  g_autoptr (GBytes)
      bytes = stk_files_load (folder->root, path, folder->reading->cancellable, error);

  return bytes != NULL ? stk_files_parse_json (bytes, path, error) : NULL;
}

static void
read_recording (Folder *folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = load_json (folder, STK_RECORDING_FILE, &error);
  JsonObject *object = stk_json_as_object (node);
  StkProblems *problems = &folder->reading->problems;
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
  stk_recording_facts_free (folder->evidence->recording);
  folder->evidence->recording = stk_recording_facts_from_json (object);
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
  bytes = stk_files_load (folder->root, path, folder->reading->cancellable, &error);
  dump = bytes != NULL ? stk_dump_read (bytes, path, &error) : NULL;
  if (dump == NULL)
    {
      stk_problems_take_error (&entry->problems, &error);
      entry->unreadable = TRUE;
    }
  return dump;
}

static void
read_facts_and_dumps (gpointer item, gpointer data)
{
  Entry *entry = item;
  const char *path = entry->files->paths[STK_PART_FACTS];
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = path != NULL ? load_json (data, path, &error) : NULL;
  const char *misread;

  if (error != NULL)
    stk_problems_take_error (&entry->problems, &error);
  entry->facts = stk_facts_from_json (stk_json_as_object (node), entry->files->pid);
  misread = stk_facts_find_misread (stk_json_as_object (node), entry->facts);
  if (misread != NULL)
    stk_problems_warn (&entry->problems,
                       _ ("In “%s”, the value of “%s” is not understood, and counts as unknown."),
                       path, misread);
  if (entry->facts->host == NULL)
    entry->facts->host = g_strdup (entry->files->host);
  entry->start_dump = read_dump (data, entry, STK_PART_START_DUMP);
  entry->dump = read_dump (data, entry, STK_PART_DUMP);
}

static StkSubject *
add_subject (Folder *folder, StkFacts *facts)
{
  StkSubject *subject = stk_evidence_add_subject (folder->evidence, facts, NULL);

  g_hash_table_insert (folder->by_id, stk_facts_dup_id (facts), subject);
  return subject;
}

static void
add_subjects (Folder *folder)
{
  GArray *hosts = folder->evidence->recording->hosts;
  g_autoptr (GPtrArray) facts = g_ptr_array_new ();
  g_autoptr (GArray) order = NULL;

  for (guint i = 0; i < folder->entries->len; i++)
    {
      Entry *entry = g_ptr_array_index (folder->entries, i);

      if (entry->facts->host == NULL && hosts->len == 1)
        entry->facts->host = g_strdup (g_array_index (hosts, StkHostFacts, 0).name);
      g_ptr_array_add (facts, entry->facts);
    }
  stk_mask_recording (folder->evidence->recording, facts);
  for (guint i = 0; i < facts->len; i++)
    stk_mask_facts (g_ptr_array_index (facts, i), folder->evidence->recording->save_arguments);
  order = stk_subjects_order (facts);
  for (guint i = 0; i < order->len; i++)
    {
      Entry *entry = g_ptr_array_index (folder->entries, g_array_index (order, guint, i));

      entry->subject = add_subject (folder, entry->facts);
      entry->subject->start_dump = entry->start_dump;
      entry->subject->dump = entry->dump;
      entry->subject->svg = g_strdup (entry->files->paths[STK_PART_SVG]);
    }
}

/* Only the order of samples tells a rank that left in mid-recording from a slow one. */
static gboolean
needs_order (const Folder *folder)
{
  StkOpenFlags flags = folder->reading->flags;

  return !(flags & STK_OPEN_NO_ORDER)
         || (!(flags & STK_OPEN_NO_ANALYSIS) && folder->entries->len <= MAX_ORDERED_PROCESSES);
}

static void
read_samples (gpointer item, gpointer data)
{
  Entry *entry = item;
  Folder *folder = data;
  GCancellable *cancellable = folder->reading->cancellable;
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
  gboolean has_spare = folder->part == STK_PART_RECORD && entry->subject->svg != NULL;

  if (stream != NULL)
    entry->profile = stk_read_stream (G_INPUT_STREAM (stream), path, &options,
                                      has_spare ? NULL : &notes, cancellable, &error);
  stk_problems_add_notes (&entry->problems, &notes);
  if (entry->profile != NULL)
    stk_mask_profile (entry->profile, folder->evidence->recording->save_arguments);
  else
    {
      stk_problems_take_error (&entry->problems, &error);
      entry->unreadable = TRUE;
    }
}

/* A record made with --subprocesses also holds the children of the process that it is named for. */
static StkSubject *
find_owner (Folder *folder, const Entry *entry, const StkProfileProcess *process)
{
  g_autoptr (StkFacts) facts = stk_facts_new (process->pid);
  g_autofree char *id = NULL;

  if (process->pid < 0 || process->pid == entry->facts->pid)
    return entry->subject;
  facts->host = g_strdup (entry->facts->host);
  id = stk_facts_dup_id (facts);
  if (g_hash_table_contains (folder->by_id, id))
    return g_hash_table_lookup (folder->by_id, id);
  return add_subject (folder, g_steal_pointer (&facts));
}

static void
describe_child (StkFacts *facts, const StkFacts *parent, const StkProfileProcess *process)
{
  if (facts->name == NULL)
    facts->name = g_strdup (process->label);
  if (facts->mode == STK_MODE_UNKNOWN)
    facts->mode = parent->mode;
  if (facts->rate < 0)
    facts->rate = parent->rate;
}

static StkMerge
plan_merge (const StkProfile *profile, const StkFacts *facts)
{
  StkMerge how = STK_MERGE_INIT;

  if (profile->unit == STK_UNIT_SECONDS)
    how.weight_scale = 1 / (profile->interval > 0 ? profile->interval : STK_ASSUMED_INTERVAL);

  /* Where py-spy lagged, its samples stand for more time than its rate says. */
  if ((profile->caveats & STK_CAVEAT_APPROXIMATE_TIME) && profile->processes->len == 1
      && facts->mode == STK_MODE_WALL && facts->seconds > 0 && profile->end > profile->start)
    how.time_scale = facts->seconds / (profile->end - profile->start);
  how.time_offset = MAX (facts->offset, 0) - profile->start * how.time_scale;
  return how;
}

static void
share_out_samples (Folder *folder, const Entry *entry)
{
  const StkProfile *profile = entry->profile;

  for (guint32 i = 0; i < profile->processes->len; i++)
    {
      g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (guint32));
      StkSubject *owner;
      StkMerge how;

      for (guint32 thread = 0; thread < profile->threads->len; thread++)
        if (stk_profile_thread (profile, thread)->process == i
            && stk_profile_thread (profile, thread)->total > 0)
          g_array_append_val (threads, thread);
      if (threads->len == 0)
        continue;

      owner = find_owner (folder, entry, stk_profile_process (profile, i));
      if (owner != entry->subject)
        describe_child (owner->facts, entry->facts, stk_profile_process (profile, i));
      if (owner->svg == NULL && folder->part == STK_PART_SVG)
        owner->svg = g_strdup (entry->subject->svg);
      how = plan_merge (profile, owner->facts);
      how.threads = threads;
      stk_evidence_add_profile (folder->evidence, owner, profile, &how);
    }
}

/* Reads `part` of each process that has such a file and no samples yet. */
static void
read_round (Folder *folder, StkPart part)
{
  StkReading *reading = folder->reading;
  g_autoptr (GPtrArray) due = g_ptr_array_new ();

  folder->part = part;
  for (guint i = 0; i < folder->entries->len; i++)
    {
      Entry *entry = g_ptr_array_index (folder->entries, i);

      if (entry->files->paths[part] != NULL && entry->subject->threads->len == 0)
        g_ptr_array_add (due, entry);
    }
  for (guint first = 0; first < due->len && !g_cancellable_is_cancelled (reading->cancellable);
       first += BATCH_SIZE)
    {
      guint n_entries = MIN (BATCH_SIZE, due->len - first);

      stk_run_parallel (due->pdata + first, n_entries, read_samples, folder);
      for (guint i = first; i < first + n_entries; i++)
        {
          Entry *entry = g_ptr_array_index (due, i);

          if (entry->profile != NULL)
            share_out_samples (folder, entry);
          g_clear_pointer (&entry->profile, stk_profile_unref);
        }
      folder->n_read = MIN (folder->n_read + n_entries, folder->entries->len);
      if (reading->progress != NULL)
        reading->progress ((double) folder->n_read / folder->entries->len, reading->progress_data);
    }
}

static void
settle_outcome (Folder *folder, Entry *entry)
{
  StkFacts *facts = entry->facts;
  gboolean is_blank = entry->subject->total == 0 && entry->dump == NULL;

  if (entry->unreadable && is_blank
      && stk_outcome_is_success (stk_outcome_from_string (facts->outcome)))
    {
      g_free (facts->outcome);
      facts->outcome = g_strdup (stk_outcome_to_string (STK_OUTCOME_UNREADABLE));
    }
  if (facts->samples > 0 && entry->subject->total == 0 && entry->subject->svg == NULL
      && entry->files->paths[STK_PART_RECORD] == NULL)
    {
      stk_problems_warn (&entry->problems,
                         _ ("Process %d was sampled, but its files in “raw” are missing."),
                         facts->pid);
      entry->problems.partial |= folder->evidence->profile->total > 0;
    }
  stk_problems_absorb (&folder->reading->problems, &entry->problems, NULL);
}

StkEvidence *
stk_read_folder (StkReading *reading, GFile *root)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) found = NULL;
  Folder folder = { reading, root, stk_evidence_new (STK_UNIT_SAMPLES), entries, by_id };

  read_recording (&folder);
  found = stk_scan_folder (root, &reading->problems, reading->cancellable);
  for (guint i = 0; i < found->len; i++)
    {
      Entry entry = { .files = g_ptr_array_index (found, i) };

      g_ptr_array_add (entries, g_memdup2 (&entry, sizeof entry));
    }

  stk_run_parallel (entries->pdata, entries->len, read_facts_and_dumps, &folder);
  add_subjects (&folder);
  read_round (&folder, STK_PART_RECORD);
  read_round (&folder, STK_PART_SVG);
  for (guint i = 0; i < entries->len; i++)
    settle_outcome (&folder, g_ptr_array_index (entries, i));
  stk_evidence_align_qualnames (folder.evidence);
  return folder.evidence;
}
