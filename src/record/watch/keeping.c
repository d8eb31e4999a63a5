#include "config.h"

#include "record/watch/keeping.h"

#include "analysis/summary/report.h"
#include "base/json.h"
#include "base/locale.h"
#include "record/bookkeeping.h"
#include "store/destination.h"
#include "store/layout.h"
#include "store/writer.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#define MEGABYTE 1e6
/* Of a report that would not fit otherwise. */
#define SHORT_LEAD_UP 10

static guint64
measure (const char *path)
{
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  guint64 size = 0;

  g_file_measure_disk_usage (folder, G_FILE_MEASURE_NONE, NULL, NULL, NULL, &size, NULL, NULL,
                             NULL);
  return size;
}

static gboolean
is_of_watch (const char *folder)
{
  g_autoptr (GFile) file = g_file_new_build_filename (folder, STK_RECORDING_FILE, NULL);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (JsonNode) node = bytes != NULL ? stk_json_parse_object (bytes, "", NULL) : NULL;

  return g_strcmp0 (stk_json_get_string (stk_json_as_object (node), "kind"), "watch") == 0;
}

/* Those of earlier watches count too, or a service that restarts again and again would fill the
 * disk. */
static guint64
find_room (const StkKeeping *what)
{
  g_autoptr (GDir) entries = g_dir_open (what->parent, 0, NULL);
  guint64 used = 0;
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *path = g_canonicalize_filename (name, what->parent);

      if (g_str_has_prefix (name, "py-spy-report-") && g_strcmp0 (path, what->replaces) != 0
          && is_of_watch (path))
        used += measure (path);
    }
  return what->max_bytes - MIN (used, what->max_bytes);
}

static void
discard (const char *path)
{
  stk_destination_discard (&(StkDestination){ .path = g_strdup (path) });
}

static char *
dup_verdict (StkCapture *capture)
{
  g_autoptr (StkReport) report = stk_report_new (capture, NULL);

  return g_strdup (report->verdict.summary);
}

/* As the folder will have it, so that both give the same sentence. */
static double
round_time (double seconds)
{
  return round (MAX (seconds, 0) * 1000) / 1000;
}

static StkCapture *
gather (const StkKeeping *what, double since)
{
  const StkAlarm *alarm = &what->alarm;
  StkCapture *capture = stk_history_excerpt (
      what->history,
      (StkExcerpt){ since, .with_dumps = alarm->episode.ongoing || what->replaces != NULL });
  StkRecordingInfo *recording = capture->recording;
  double shift = stk_excerpt_rebase (capture);
  gboolean has_length = alarm->end > alarm->start;
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();

  stk_excerpt_read (capture);
  recording->episode = stk_episode_copy (&alarm->episode);
  recording->episode_start = round_time (has_length ? alarm->start - shift
                                                    : capture->profile->start);
  recording->episode_end = round_time (has_length ? alarm->end - shift : capture->profile->end);
  if (recording->command != NULL)
    stk_recording_info_note_command (recording, what->wait_status);
  recording->episode.summary = dup_verdict (capture);
  return capture;
}

static guint64
measure_traces (const StkCapture *capture)
{
  guint64 size = 0;

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const GArray *artefacts = stk_capture_process (capture, i)->artefacts;

      for (guint j = 0; j < artefacts->len; j++)
        size += g_bytes_get_size (g_array_index (artefacts, StkArtefact, j).bytes);
    }
  return size;
}

/* NULL without an error if it is too large. */
static char *
write_within (const StkCapture *capture, const char *parent, guint64 room, GError **error)
{
  g_autofree char *folder = measure_traces (capture) < room
                                ? stk_capture_write (capture, parent, FALSE, error)
                                : NULL;

  if (folder == NULL || measure (folder) <= room)
    return g_steal_pointer (&folder);
  discard (folder);
  return NULL;
}

/* Whoever was given the path finds a whole report there at all times, except for a moment on a file
 * system that cannot exchange two names. */
static char *
replace (const char *old, const char *new)
{
  g_autofree char *aside = g_strconcat (new, "-old", NULL);

  if (renameat2 (AT_FDCWD, new, AT_FDCWD, old, RENAME_EXCHANGE) == 0)
    discard (new);
  else if (rename (old, aside) == 0 && rename (new, old) == 0)
    discard (aside);
  else
    return g_strdup (new);
  return g_strdup (old);
}

char *
stk_keep_episode (const StkKeeping *what, char **summary, GError **error)
{
  g_autoptr (StkCapture) capture = NULL;
  g_autoptr (GError) cause = NULL;
  g_autofree char *folder = NULL;
  guint64 room;

  g_return_val_if_fail (what != NULL && g_path_is_absolute (what->parent) && summary != NULL, NULL);

  room = find_room (what);
  capture = gather (what, what->since);
  *summary = dup_verdict (capture);
  folder = write_within (capture, what->parent, room, &cause);
  if (folder == NULL && cause == NULL && what->alarm.start - SHORT_LEAD_UP > what->since)
    {
      g_autoptr (StkCapture) shorter = gather (what, what->alarm.start - SHORT_LEAD_UP);

      folder = write_within (shorter, what->parent, room, &cause);
    }

  if (folder != NULL)
    return what->replaces != NULL ? replace (what->replaces, folder) : g_steal_pointer (&folder);
  if (cause == NULL)
    {
      g_autofree char *name = g_filename_display_name (what->parent);

      cause = g_error_new (
          STK_REPORT_ERROR, STK_REPORT_ERROR_DESTINATION,
          _ ("With this report, those that watching has saved in “%s” would take more than %g MB. Move or remove some of them."),
          name, (double) what->max_bytes / MEGABYTE);
    }
  g_propagate_error (error, g_steal_pointer (&cause));
  return NULL;
}
