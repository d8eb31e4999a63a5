#include "store/spool.h"

#include "samplers/probe/probe.h"
#include "store/facts.h"
#include "store/layout.h"

#include <glib/gstdio.h>
#include <string.h>

/* The files of one process. */
typedef struct
{
  StkRecordedProcess *process;
  char *facts_path;
  char *trace_path;

  /* These belong to the writing thread. */
  char *facts; /* until they are written */
  gsize n_written;
  GByteArray *refused;
} Track;

struct StkSpool
{
  char *parent;
  GHashTable *tracks; /* by process */
  GThreadPool *writer;
  gboolean several_hosts;

  char *name;
  char *recording; /* until it is written */
  gint64 timestamp;
  StkDestination destination;
};

/* Without a track: the last of all, which frees the spool. */
typedef struct
{
  Track *track;
  GBytes *chunks;
} Order;

static void
track_free (gpointer data)
{
  Track *self = data;

  g_free (self->facts_path);
  g_free (self->trace_path);
  g_free (self->facts);
  g_byte_array_unref (self->refused);
  g_free (self);
}

static void
destroy (StkSpool *self)
{
  stk_destination_discard (&self->destination);
  g_hash_table_unref (self->tracks);
  g_free (self->parent);
  g_free (self->name);
  g_free (self->recording);
  g_free (self);
}

static void
put_once (StkSpool *self, const char *path, char **text)
{
  stk_destination_put (&self->destination, path, *text, strlen (*text));
  g_clear_pointer (text, g_free);
}

static void
write_chunks (StkSpool *self, Track *track, GBytes *chunks)
{
  gsize size;
  gconstpointer data = g_bytes_get_data (chunks, &size);

  if (self->recording != NULL)
    {
      stk_destination_begin (&self->destination, self->parent, self->name, self->timestamp);
      put_once (self, STK_RECORDING_FILE, &self->recording);
    }
  if (track->facts != NULL)
    {
      put_once (self, track->facts_path, &track->facts);
      stk_destination_put (&self->destination, track->trace_path, STK_TRACE_MAGIC,
                           strlen (STK_TRACE_MAGIC));
    }
  stk_destination_append (&self->destination, track->trace_path, data, size);
  if (stk_destination_has_failed (&self->destination))
    g_byte_array_append (track->refused, data, size);
  else
    track->n_written += size;
}

static void
carry_out (gpointer data, gpointer self)
{
  g_autofree Order *order = data;
  g_autoptr (GBytes) chunks = order->chunks;

  if (order->track != NULL)
    write_chunks (self, order->track, chunks);
  else
    destroy (self);
}

StkSpool *
stk_spool_new (const char *parent)
{
  StkSpool *self;

  g_return_val_if_fail (parent != NULL, NULL);

  self = g_new0 (StkSpool, 1);
  self->parent = g_strdup (parent);
  self->tracks = g_hash_table_new_full (NULL, NULL, NULL, track_free);
  self->writer = g_thread_pool_new (carry_out, self, 1, FALSE, NULL);
  return self;
}

void
stk_spool_free (StkSpool *self)
{
  GThreadPool *writer = self->writer;

  if (writer != NULL && !stk_spool_is_empty (self))
    g_thread_pool_push (writer, g_new0 (Order, 1), NULL);
  else
    destroy (self);
  if (writer != NULL)
    g_thread_pool_free (writer, FALSE, FALSE);
}

static char *
locate (StkPart part, gboolean several_hosts, const StkRecordedProcess *process)
{
  return stk_layout_path (part, several_hosts ? process->info->host : NULL, process->info->pid);
}

static Track *
add_track (StkSpool *self, const StkCapture *capture, StkRecordedProcess *process)
{
  Track *track = g_new0 (Track, 1);

  if (stk_spool_is_empty (self))
    {
      self->recording = stk_facts_dup_recording (capture, &self->name);
      self->timestamp = stk_facts_get_timestamp (capture);
      self->several_hosts = stk_capture_spans_hosts (capture);
    }
  track->process = process;
  track->facts_path = locate (STK_PART_FACTS, self->several_hosts, process);
  track->trace_path = locate (STK_PART_TRACE, self->several_hosts, process);
  track->facts = stk_facts_dup_process (capture, process);
  track->refused = g_byte_array_new ();
  g_hash_table_insert (self->tracks, process, track);
  return track;
}

void
stk_spool_append (StkSpool *self, const StkCapture *capture, StkRecordedProcess *process,
                  GBytes *chunks)
{
  Order order;

  g_return_if_fail (self != NULL && self->writer != NULL && process != NULL && chunks != NULL);

  order = (Order){ g_hash_table_lookup (self->tracks, process), g_bytes_ref (chunks) };
  if (order.track == NULL)
    order.track = add_track (self, capture, process);
  g_thread_pool_push (self->writer, g_memdup2 (&order, sizeof order), NULL);
}

gboolean
stk_spool_is_empty (const StkSpool *self)
{
  return g_hash_table_size (self->tracks) == 0;
}

/* A trace whose beginning is gone from the disk cannot be read, so then there is none. */
static void
take_back (const StkSpool *self, Track *track)
{
  gsize start = strlen (STK_TRACE_MAGIC), size = 0;
  g_autofree char *path = g_build_filename (self->destination.path, track->trace_path, NULL);
  g_autofree char *written = NULL;
  g_autoptr (GBytes) chunks = NULL;

  if (track->n_written > 0
      && (!g_file_get_contents (path, &written, &size, NULL) || size < start + track->n_written))
    return;
  if (written != NULL)
    g_byte_array_prepend (track->refused, (guint8 *) written + start, track->n_written);
  chunks = g_byte_array_free_to_bytes (track->refused);
  track->refused = g_byte_array_new ();
  stk_recorded_process_add_artefact (track->process, STK_ARTEFACT_TRACE, stk_probe_sampler.name,
                                     chunks);
}

static void
remove_file (const StkSpool *self, const char *relative)
{
  g_autofree char *path = g_build_filename (self->destination.path, relative, NULL);

  g_unlink (path);
}

gboolean
stk_spool_close (StkSpool *self, const StkCapture *capture, StkDestination *destination)
{
  GHashTableIter iter;
  Track *track;

  g_return_val_if_fail (self != NULL && self->writer != NULL, FALSE);

  g_thread_pool_free (g_steal_pointer (&self->writer), FALSE, TRUE);
  for (g_hash_table_iter_init (&iter, self->tracks);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &track);)
    {
      take_back (self, track);
      /* A host that was not reached is named only at the end, and gives each host a subfolder. */
      if (self->destination.path == NULL
          || self->several_hosts == stk_capture_spans_hosts (capture))
        continue;
      remove_file (self, track->trace_path);
      remove_file (self, track->facts_path);
    }
  if (self->destination.path == NULL || stk_destination_has_failed (&self->destination))
    {
      stk_destination_discard (&self->destination);
      return FALSE;
    }
  *destination = self->destination;
  self->destination = (StkDestination){ 0 };
  return TRUE;
}
