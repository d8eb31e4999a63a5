#include "store/spool.h"

#include "probe/trace-format.h"
#include "store/facts.h"
#include "store/layout.h"

#include <errno.h>
#include <gio/gio.h>
#include <string.h>

#define COPY_BLOCK_SIZE ((gsize) 1 << 20)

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
  if (self->destination.is_only_copy)
    g_clear_pointer (&self->destination.path, g_free);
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
  GThreadPool *writer;

  g_return_if_fail (self != NULL);

  writer = self->writer;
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
  g_return_val_if_fail (self != NULL, TRUE);

  return g_hash_table_size (self->tracks) == 0;
}

const char *
stk_spool_get_folder (const StkSpool *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->writer == NULL ? self->destination.path : NULL;
}

static void
move_file (StkDestination *destination, char **path, StkPart part, const Track *track)
{
  g_autofree char *new_path = locate (part, TRUE, track->process);

  if (!stk_destination_move (destination, *path, new_path))
    return;
  g_free (*path);
  *path = g_steal_pointer (&new_path);
}

gboolean
stk_spool_close (StkSpool *self, const StkCapture *capture, StkDestination *destination)
{
  g_autoptr (GList) tracks = NULL;

  g_return_val_if_fail (self != NULL && capture != NULL && destination != NULL, FALSE);

  if (self->writer == NULL)
    return FALSE;
  g_thread_pool_free (g_steal_pointer (&self->writer), FALSE, TRUE);
  tracks = g_hash_table_get_values (self->tracks);
  for (const GList *link = tracks; link != NULL; link = link->next)
    self->destination.is_only_copy |= ((const Track *) link->data)->n_written > 0;
  if (!self->destination.is_only_copy)
    stk_destination_discard (&self->destination);
  if (self->destination.path == NULL || stk_destination_has_failed (&self->destination))
    return FALSE;

  *destination = self->destination;
  destination->path = g_strdup (self->destination.path);
  /* A host that was not reached is named only at the end, and gives each host a subfolder. */
  if (!self->several_hosts && stk_capture_spans_hosts (capture))
    for (const GList *link = tracks; link != NULL; link = link->next)
      {
        Track *track = link->data;

        move_file (destination, &track->trace_path, STK_PART_TRACE, track);
        move_file (destination, &track->facts_path, STK_PART_FACTS, track);
      }
  return TRUE;
}

/* FALSE if the file is gone. */
static gboolean
copy_written (const StkSpool *self, const Track *track, StkDestination *destination,
              const char *path)
{
  g_autoptr (GFile)
      file = g_file_new_build_filename (self->destination.path, track->trace_path, NULL);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, NULL);
  g_autofree char *block = g_malloc (COPY_BLOCK_SIZE);
  gsize left = strlen (STK_TRACE_MAGIC) + track->n_written;

  while (stream != NULL && left > 0)
    {
      gssize size = g_input_stream_read (G_INPUT_STREAM (stream), block,
                                         MIN (left, COPY_BLOCK_SIZE), NULL, NULL);

      if (size < 0)
        stk_destination_fail (destination, EIO);
      if (size <= 0)
        break;
      stk_destination_append (destination, path, block, size);
      left -= size;
    }
  return left == 0;
}

void
stk_spool_copy (const StkSpool *self, const StkCapture *capture, StkDestination *destination)
{
  GHashTableIter iter;
  gboolean several_hosts;
  Track *track;

  g_return_if_fail (self != NULL && self->writer == NULL);
  g_return_if_fail (capture != NULL && destination != NULL);

  several_hosts = stk_capture_spans_hosts (capture);
  for (g_hash_table_iter_init (&iter, self->tracks);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &track);)
    {
      g_autofree char *path = locate (STK_PART_TRACE, several_hosts, track->process);

      if (track->n_written == 0)
        stk_destination_put (destination, path, STK_TRACE_MAGIC, strlen (STK_TRACE_MAGIC));
      /* The rest of a trace cannot be read without its beginning. */
      if (track->n_written == 0 || copy_written (self, track, destination, path))
        stk_destination_append (destination, path, track->refused->data, track->refused->len);
    }
}

void
stk_spool_give_way (StkSpool *self, const char *report)
{
  g_return_if_fail (self != NULL && self->writer == NULL && report != NULL);

  if (g_strcmp0 (self->destination.path, report) != 0)
    stk_destination_discard (&self->destination);
}
