#include "host/wire/connection.h"

#include <string.h>

#define TICK_SECONDS 5
#define MAX_SILENT_SECONDS 30
#define MAX_NOISE ((gsize) 1024 * 1024)
#define PING_ID 0

#define SEND_LINE "stakeout-send "
#define PROBLEM_LINE "stakeout-problem "

typedef struct
{
  StkReplyFunc on_reply;
  GTask *task;
} Pending;

struct _StkConnection
{
  GObject parent_instance;

  char *host;
  StkChannel *channel;
  GError *error; /* once it is lost or closed */
  GHashTable *pending;
  guint32 last_id;
  guint tick_source;
  guint silent_seconds;
  guint patience;

  /* Until the greeting. */
  GTask *opening;
  GSource *cancel_source;
  GError *(*explain) (const StkEnding *ending, gpointer user_data);
  void (*copying) (gpointer user_data);
  gpointer user_data;
  GHashTable *files;
  guint n_files_sent;
  gsize noise;
  char *problem;
};

G_DEFINE_FINAL_TYPE (StkConnection, stk_connection, G_TYPE_OBJECT)

static guint lost_signal;

static void
pending_free (gpointer data)
{
  Pending *pending = data;

  g_object_unref (pending->task);
  g_free (pending);
}

static void
send_request (StkConnection *self, StkRequestType type, guint32 id, const guint64 *values,
              guint n_values)
{
  g_autoptr (GBytes) request = stk_message_build_request (type, id, values, n_values);

  stk_channel_send (self->channel, request);
}

static GTask *
take_opening (StkConnection *self)
{
  if (self->cancel_source != NULL)
    g_source_destroy (self->cancel_source);
  g_clear_pointer (&self->cancel_source, g_source_unref);
  g_clear_pointer (&self->files, g_hash_table_unref);
  return g_steal_pointer (&self->opening);
}

static void
fail (StkConnection *self, GError *error, gboolean announce)
{
  g_autoptr (StkConnection) hold = g_object_ref (self);
  g_autoptr (GTask) opening = take_opening (self);
  g_autoptr (GList) pending = g_hash_table_get_values (self->pending);

  self->error = error;
  g_hash_table_steal_all (self->pending);
  g_clear_handle_id (&self->tick_source, g_source_remove);
  stk_channel_close (self->channel, opening != NULL);

  if (opening != NULL)
    g_task_return_error (opening, g_error_copy (error));
  else if (announce)
    g_signal_emit (hold, lost_signal, 0, error);
  for (GList *link = pending; link != NULL; link = link->next)
    {
      g_task_return_error (((Pending *) link->data)->task, g_error_copy (error));
      pending_free (link->data);
    }
}

static void
on_ended (const StkEnding *ending, gpointer user_data)
{
  StkConnection *self = user_data;
  StkEnding whole = *ending;

  whole.problem = self->problem;
  fail (self,
        self->opening != NULL ? self->explain (&whole, self->user_data)
                              : stk_failure_of_connection (&whole, self->host),
        TRUE);
}

static gboolean
send_file (StkConnection *self, const char *hash)
{
  GBytes *file = self->files != NULL ? g_hash_table_lookup (self->files, hash) : NULL;

  if (file == NULL || self->n_files_sent++ == g_hash_table_size (self->files))
    return FALSE;
  g_debug ("copying %" G_GSIZE_FORMAT " bytes to %s", g_bytes_get_size (file), self->host);
  if (self->copying != NULL)
    self->copying (self->user_data);
  stk_channel_send (self->channel, file);
  return TRUE;
}

/* A login may print anything before the greeting. */
static gssize
receive_line (StkConnection *self, const guint8 *bytes, gsize size)
{
  const guint8 *end = memchr (bytes, '\n', size);
  gsize length = end != NULL ? (gsize) (end - bytes) : size;
  g_autofree char *line = NULL;

  if (self->noise + length > MAX_NOISE)
    return -1;
  if (end == NULL)
    return 0;
  self->noise += length + 1;
  line = g_strndup ((const char *) bytes, length);

  if (g_str_equal (line, STK_PROTOCOL))
    {
      g_autoptr (GTask) opening = take_opening (self);

      self->patience = MAX_SILENT_SECONDS;
      g_task_return_pointer (opening, g_object_ref (self), g_object_unref);
    }
  else if (g_str_has_prefix (line, SEND_LINE) && !send_file (self, line + strlen (SEND_LINE)))
    return -1;
  else if (g_str_has_prefix (line, PROBLEM_LINE) && self->problem == NULL)
    self->problem = g_strdup (line + strlen (PROBLEM_LINE));
  return (gssize) length + 1;
}

/* The handler may close the connection, so its request is out of the table meanwhile. */
static gboolean
dispatch (StkConnection *self, const StkMessage *reply)
{
  gpointer key = GUINT_TO_POINTER (reply->id);
  Pending *pending = g_hash_table_lookup (self->pending, key);
  StkReplyVerdict verdict;

  if (pending == NULL)
    return reply->id == PING_ID;
  g_hash_table_steal (self->pending, key);
  verdict = pending->on_reply (reply, pending->task);
  if (verdict != STK_REPLY_WAS_LAST && self->error == NULL)
    {
      g_hash_table_insert (self->pending, key, pending);
      return verdict != STK_REPLY_INVALID;
    }
  if (verdict != STK_REPLY_WAS_LAST)
    g_task_return_error (pending->task, g_error_copy (self->error));
  pending_free (pending);
  return TRUE;
}

static gssize
on_received (const guint8 *bytes, gsize size, gpointer user_data)
{
  g_autoptr (StkConnection) self = g_object_ref (user_data);
  StkMessage reply;
  gssize used;

  if (self->opening != NULL)
    return receive_line (self, bytes, size);
  used = stk_message_parse (&reply, bytes, size);
  return used <= 0 || dispatch (self, &reply) ? used : -1;
}

/* Counts ticks, not time, so that a suspended or busy app does not blame the agent. */
static gboolean
on_tick (gpointer user_data)
{
  StkConnection *self = user_data;

  self->silent_seconds = stk_channel_take_activity (self->channel)
                             ? 0
                             : self->silent_seconds + TICK_SECONDS;
  if (self->patience > 0 && self->silent_seconds >= self->patience)
    stk_channel_give_up (self->channel);
  else if (self->opening == NULL)
    send_request (self, STK_REQUEST_PING, PING_ID, NULL, 0);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer user_data)
{
  GError *error = NULL;

  g_cancellable_set_error_if_cancelled (cancellable, &error);
  fail (user_data, error, FALSE);
  return G_SOURCE_REMOVE;
}

void
stk_connection_open_async (const StkOpening *opening, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  static const StkChannelFuncs funcs = { on_received, on_ended };
  g_autoptr (StkConnection) self = NULL;

  g_return_if_fail (opening != NULL);

  self = g_object_new (STK_TYPE_CONNECTION, NULL);
  self->opening = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (self->opening, stk_connection_open_async);
  self->host = g_strdup (opening->host);
  self->patience = opening->patience;
  self->explain = opening->explain;
  self->copying = opening->copying;
  self->user_data = user_data;
  self->files = opening->files != NULL ? g_hash_table_ref (opening->files) : NULL;
  self->channel = opening->argv != NULL
                      ? stk_channel_new (opening->argv, opening->prompt, &funcs, self)
                      : stk_channel_new_for_socket (opening->socket, "stakeout-agent", &funcs,
                                                    self);
  self->tick_source = g_timeout_add_seconds (TICK_SECONDS, on_tick, self);

  self->cancel_source = g_cancellable_source_new (cancellable);
  g_source_set_callback (self->cancel_source, G_SOURCE_FUNC (on_cancelled), self, NULL);
  g_source_attach (self->cancel_source, NULL);

  if (opening->script != NULL)
    {
      g_autoptr (GBytes) script = g_bytes_new (opening->script, strlen (opening->script));

      stk_channel_send (self->channel, script);
    }
}

StkConnection *
stk_connection_open_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

guint32
stk_connection_request (StkConnection *self, StkRequestType type, const guint64 *values,
                        guint n_values, StkReplyFunc on_reply, GTask *task)
{
  Pending pending = { on_reply, task };
  guint32 id;

  g_return_val_if_fail (STK_IS_CONNECTION (self), 0);
  g_return_val_if_fail (G_IS_TASK (task), 0);

  id = ++self->last_id;
  if (self->error != NULL)
    {
      g_task_return_error (task, g_error_copy (self->error));
      return id;
    }
  g_object_ref (task);
  g_hash_table_insert (self->pending, GUINT_TO_POINTER (id), g_memdup2 (&pending, sizeof pending));
  send_request (self, type, id, values, n_values);
  return id;
}

void
stk_connection_stop (StkConnection *self, guint32 id)
{
  g_return_if_fail (STK_IS_CONNECTION (self));

  send_request (self, STK_REQUEST_STOP, id, NULL, 0);
}

void
stk_connection_close (StkConnection *self)
{
  g_return_if_fail (STK_IS_CONNECTION (self));

  if (self->error == NULL)
    fail (self, stk_failure_of_connection (&(StkEnding){ .errors = "" }, self->host), FALSE);
}

static void
stk_connection_finalize (GObject *object)
{
  StkConnection *self = STK_CONNECTION (object);

  g_clear_handle_id (&self->tick_source, g_source_remove);
  stk_channel_close (self->channel, FALSE);
  g_object_unref (self->channel);
  g_hash_table_unref (self->pending);
  g_clear_error (&self->error);
  g_free (self->host);
  g_free (self->problem);
  G_OBJECT_CLASS (stk_connection_parent_class)->finalize (object);
}

static void
stk_connection_class_init (StkConnectionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_connection_finalize;
  lost_signal = g_signal_new ("lost", STK_TYPE_CONNECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
stk_connection_init (StkConnection *self)
{
  self->pending = g_hash_table_new_full (NULL, NULL, NULL, pending_free);
}
