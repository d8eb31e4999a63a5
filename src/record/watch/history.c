#include "record/watch/history.h"

#include "model/hidden-ranks.h"
#include "model/own-code.h"
#include "record/watch/ring.h"
#include "samplers/probe/adopt.h"
#include "samplers/probe/probe.h"

#include <math.h>
#include <string.h>

#define MAX_BYTES (256 << 20)
/* Of processes that have ended, in a job that forks for each request. */
#define MAX_ENDED 256
/* A segment's first samples are at most this old when they come. */
#define DELIVERY_SECONDS 1

typedef struct
{
  StkProcess *info; /* a copy that nobody else holds */
  StkRing *ring;
  GBytes *dump;
  double added;
  double ended; /* of its last run; INFINITY while one is under way */
  gboolean exited;
  StkOutcome outcome;
  char *detail;
} Track;

typedef struct
{
  double clock_offset;
  char *error; /* of its last loss */
  double back; /* INFINITY while it is lost */
} Host;

struct StkHistory
{
  GMutex mutex;
  StkRecordingInfo *recording;
  gint64 origin;
  double seconds;
  GPtrArray *tracks;
  GHashTable *by_process;
  GHashTable *hosts; /* by name */
};

static void
track_free (gpointer data)
{
  Track *self = data;

  stk_process_unref (self->info);
  stk_ring_free (self->ring);
  g_clear_pointer (&self->dump, g_bytes_unref);
  g_free (self->detail);
  g_free (self);
}

static void
host_free (gpointer self)
{
  g_free (((Host *) self)->error);
  g_free (self);
}

StkHistory *
stk_history_new (StkRecordingInfo *recording, double seconds)
{
  StkHistory *self;

  g_return_val_if_fail (recording != NULL && recording->started != NULL, NULL);

  self = g_atomic_rc_box_new0 (StkHistory);
  g_mutex_init (&self->mutex);
  self->recording = recording;
  self->origin = g_date_time_to_unix (recording->started) * G_USEC_PER_SEC
                 + g_date_time_get_microsecond (recording->started);
  self->seconds = seconds;
  self->tracks = g_ptr_array_new_with_free_func (track_free);
  self->by_process = g_hash_table_new (stk_process_hash, stk_process_equal);
  self->hosts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, host_free);
  return self;
}

StkHistory *
stk_history_ref (StkHistory *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_history (gpointer data)
{
  StkHistory *self = data;

  g_hash_table_unref (self->hosts);
  g_hash_table_unref (self->by_process);
  g_ptr_array_unref (self->tracks);
  stk_recording_info_free (self->recording);
  g_mutex_clear (&self->mutex);
}

void
stk_history_unref (StkHistory *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_history);
}

/* Traces are timed by the wall clock, since they come from several hosts. */
double
stk_history_get_time (const StkHistory *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return (double) (g_get_real_time () - self->origin) / G_USEC_PER_SEC;
}

void
stk_history_set_host (StkHistory *self, const char *name, double clock_offset, const char *error,
                      double now)
{
  Host *host;

  g_return_if_fail (self != NULL && name != NULL);

  g_mutex_lock (&self->mutex);
  host = g_hash_table_lookup (self->hosts, name);
  if (host == NULL)
    {
      host = g_memdup2 (&(Host){ NAN, NULL, -INFINITY }, sizeof (Host));
      g_hash_table_insert (self->hosts, g_strdup (name), host);
    }
  /* A new measurement would shift the samples that are there already. */
  if (isnan (host->clock_offset))
    host->clock_offset = clock_offset;
  if (error == NULL)
    host->back = MIN (host->back, now);
  else
    {
      g_free (host->error);
      *host = (Host){ host->clock_offset, g_strdup (error), INFINITY };
    }
  g_mutex_unlock (&self->mutex);
}

static void
drop_ended (StkHistory *self, double now)
{
  guint n_ended = 0;

  for (guint i = self->tracks->len; i-- > 0;)
    {
      Track *track = self->tracks->pdata[i];

      if (track->exited && (track->ended < now - self->seconds || ++n_ended > MAX_ENDED))
        {
          g_hash_table_remove (self->by_process, track->info);
          g_ptr_array_remove_index (self->tracks, i);
        }
    }
}

void
stk_history_set_process (StkHistory *self, const StkProcess *process, double now)
{
  Track *track;

  g_return_if_fail (self != NULL && process != NULL);

  g_mutex_lock (&self->mutex);
  track = g_hash_table_lookup (self->by_process, process);
  if (track == NULL)
    {
      drop_ended (self, now);
      track = g_new (Track, 1);
      *track = (Track){ stk_process_copy (process), stk_ring_new (), NULL, now, INFINITY };
      g_ptr_array_add (self->tracks, track);
      g_hash_table_insert (self->by_process, track->info, track);
    }
  else
    stk_process_update_role (track->info, process);
  g_mutex_unlock (&self->mutex);
}

void
stk_history_append (StkHistory *self, const StkProcess *process, GBytes *data, double now)
{
  Track *track;

  g_return_if_fail (self != NULL && process != NULL && data != NULL);

  g_mutex_lock (&self->mutex);
  track = g_hash_table_lookup (self->by_process, process);
  if (track != NULL)
    {
      track->ended = INFINITY;
      track->outcome = STK_OUTCOME_OK;
      stk_ring_append (track->ring, data, now);
      stk_ring_trim (track->ring, now - self->seconds, MAX_BYTES / self->tracks->len);
    }
  g_mutex_unlock (&self->mutex);
}

void
stk_history_end_run (StkHistory *self, const StkProcess *process, StkOutcome outcome,
                     const char *detail, gboolean exited, double now)
{
  Track *track;

  g_return_if_fail (self != NULL && process != NULL);

  g_mutex_lock (&self->mutex);
  track = g_hash_table_lookup (self->by_process, process);
  if (track != NULL)
    {
      stk_ring_end_run (track->ring);
      g_free (track->detail);
      track->detail = g_strdup (detail);
      track->outcome = outcome;
      track->exited = exited;
      track->ended = MIN (track->ended, now);
    }
  g_mutex_unlock (&self->mutex);
}

void
stk_history_set_dump (StkHistory *self, const StkProcess *process, GBytes *chunks)
{
  Track *track;

  g_return_if_fail (self != NULL && process != NULL);

  g_mutex_lock (&self->mutex);
  track = g_hash_table_lookup (self->by_process, process);
  if (track != NULL)
    {
      g_clear_pointer (&track->dump, g_bytes_unref);
      track->dump = chunks != NULL ? g_bytes_ref (chunks) : NULL;
    }
  g_mutex_unlock (&self->mutex);
}

/* Excerpts */

static StkRecordingInfo *
copy_recording (const StkHistory *self)
{
  const StkRecordingInfo *given = self->recording;
  StkRecordingInfo *recording = stk_recording_info_new ();

  recording->kind = g_strdup (given->kind);
  recording->name = g_strdup (given->name);
  recording->job_kind = g_strdup (given->job_kind);
  recording->job_age = given->job_age;
  recording->started = g_date_time_ref (given->started);
  recording->ended = g_date_time_new_now_local ();
  recording->duration = given->duration;
  recording->rate = given->rate;
  recording->mode = given->mode;
  recording->elevated = given->elevated;
  recording->save_arguments = given->save_arguments;
  recording->command = g_strdupv (given->command);
  recording->still_running = given->command != NULL;
  return recording;
}

static void
add_host (const StkHistory *self, StkRecordingInfo *recording, GHashTable *added, const char *name,
          double since)
{
  const Host *host = name != NULL ? g_hash_table_lookup (self->hosts, name) : NULL;
  StkRecordedHost *recorded;

  if (host == NULL || !g_hash_table_add (added, (gpointer) host))
    return;
  recorded = stk_recording_info_add_host (recording, name);
  recorded->clock_offset = host->clock_offset;
  recorded->error = host->back > since ? g_strdup (host->error) : NULL;
}

/* One that has never answered has no track. */
static void
add_lost_hosts (const StkHistory *self, StkRecordingInfo *recording, GHashTable *added,
                double since)
{
  g_autoptr (GList)
      names = g_list_sort (g_hash_table_get_keys (self->hosts), (GCompareFunc) strverscmp);

  for (GList *link = names; link != NULL; link = link->next)
    if (((const Host *) g_hash_table_lookup (self->hosts, link->data))->back == INFINITY)
      add_host (self, recording, added, link->data, since);
}

static GBytes *
join_bytes (GBytes *first, GBytes *second)
{
  GByteArray *both = g_bytes_unref_to_array (first);

  g_byte_array_append (both, g_bytes_get_data (second, NULL), g_bytes_get_size (second));
  return g_byte_array_free_to_bytes (both);
}

static void
add_process (const StkHistory *self, StkCapture *capture, const Track *track, StkExcerpt what)
{
  g_autofree char *label = stk_process_dup_label (track->info);
  StkRecordedProcess *process = stk_capture_add_process (
      capture, stk_recorded_process_new (stk_process_copy (track->info)), label);
  g_autoptr (GBytes) chunks = track->ended >= what.since
                                  ? stk_ring_dup_since (track->ring, what.since, &process->offset)
                                  : NULL;

  process->sampler = stk_probe_sampler.name;
  process->mode = self->recording->mode;
  process->rate = self->recording->rate;
  process->exited = track->exited;
  process->joined = track->added > MAX (what.since, 0) + DELIVERY_SECONDS;
  if (process->info->age >= 0)
    process->info->age += MAX (what.since - track->added, 0);
  if (track->outcome != STK_OUTCOME_OK
      && !(track->outcome == STK_OUTCOME_EXITED && process->joined))
    stk_recorded_process_set_outcome (process, track->outcome, track->detail);
  else if (chunks == NULL)
    stk_recorded_process_set_outcome (process, STK_OUTCOME_NO_SAMPLES, NULL);
  if (chunks == NULL)
    return;
  if (what.with_dumps && track->dump != NULL && !track->exited)
    chunks = join_bytes (chunks, track->dump);
  stk_recorded_process_add_artefact (process, STK_ARTEFACT_TRACE, process->sampler, chunks);
}

static gboolean
is_wanted (const Track *track, StkExcerpt what)
{
  StkRole role = track->info->role;

  if (what.n_processes > 0)
    return track->ended == INFINITY && (role == STK_ROLE_RANK || role == STK_ROLE_MAIN);
  /* One that cannot be read stays, so that the report says so. */
  return track->ended >= what.since || !(track->exited || stk_outcome_was_read (track->outcome));
}

StkCapture *
stk_history_excerpt (StkHistory *self, StkExcerpt what)
{
  g_autoptr (GHashTable) hosts = g_hash_table_new (NULL, NULL);
  StkCapture *capture;

  g_return_val_if_fail (self != NULL, NULL);

  g_mutex_lock (&self->mutex);
  capture = stk_capture_new_for_recording (copy_recording (self));
  for (guint i = 0; i < self->tracks->len; i++)
    {
      const Track *track = self->tracks->pdata[i];

      if (!is_wanted (track, what)
          || (what.n_processes > 0 && capture->processes->len == what.n_processes))
        continue;
      add_host (self, capture->recording, hosts, track->info->host, what.since);
      add_process (self, capture, track, what);
    }
  add_lost_hosts (self, capture->recording, hosts, what.since);
  g_mutex_unlock (&self->mutex);
  return capture;
}

double
stk_excerpt_rebase (StkCapture *excerpt)
{
  g_autoptr (GDateTime) origin = NULL;
  double first = INFINITY;

  g_return_val_if_fail (excerpt != NULL, 0);

  for (guint32 i = 0; i < excerpt->processes->len; i++)
    if (stk_capture_process (excerpt, i)->artefacts->len > 0)
      first = MIN (first, stk_capture_process (excerpt, i)->offset);
  first = isfinite (first) ? MAX (floor (first - DELIVERY_SECONDS), 0) : 0;
  origin = excerpt->recording->started;
  excerpt->recording->started = g_date_time_add_seconds (origin, first);
  return first;
}

static GBytes *
get_chunks (const StkRecordedProcess *process)
{
  return process->artefacts->len > 0 ? g_array_index (process->artefacts, StkArtefact, 0).bytes
                                     : NULL;
}

static void
reveal_ranks (StkCapture *excerpt)
{
  g_autoptr (GPtrArray) variables = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);

  if (!stk_ranks_may_be_hidden (excerpt->processes))
    return;
  for (guint32 i = 0; i < excerpt->processes->len; i++)
    {
      GBytes *chunks = get_chunks (stk_capture_process (excerpt, i));

      g_ptr_array_add (variables, chunks != NULL ? stk_trace_read_variables (chunks) : NULL);
    }
  stk_ranks_reveal (excerpt->processes, variables);
}

void
stk_excerpt_read (StkCapture *excerpt)
{
  g_return_if_fail (excerpt != NULL);

  reveal_ranks (excerpt);
  for (guint32 i = 0; i < excerpt->processes->len; i++)
    {
      StkRecordedProcess *process = stk_capture_process (excerpt, i);
      g_autoptr (StkTrace) trace = NULL;

      if (get_chunks (process) == NULL)
        continue;
      trace = stk_trace_read (get_chunks (process), process->info->pid, process->mode);
      stk_capture_adopt_trace (excerpt, process, trace);
      excerpt->profile->interval = trace->profile->interval;
    }
  stk_capture_find_own_code (excerpt);
}

static StkCapture *
read_past (double since, guint n_processes, gpointer self)
{
  StkCapture *capture = stk_history_excerpt (self, (StkExcerpt){ since, n_processes });

  stk_excerpt_read (capture);
  return capture;
}

StkPast
stk_history_get_past (StkHistory *self)
{
  g_return_val_if_fail (self != NULL, (StkPast){ 0 });

  return (StkPast){ read_past, self };
}
