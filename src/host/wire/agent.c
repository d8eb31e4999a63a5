#include "config.h"

#include "host/wire/agent.h"

#include "base/text.h"
#include "host/error.h"
#include "process/program-log.h"

#include <glib/gi18n.h>
#include <math.h>

#define DEFAULT_PATIENCE_SECONDS 10
#define MAX_DATA G_MAXINT32

struct _StkAgent
{
  GObject parent_instance;

  StkConnection *connection;
  char *host;
  gboolean is_local;
  StkHostInfo info;
  gint64 hello_sent;
  StkListing *listing;
  StkListing *next_listing;
  guint64 since;
};

G_DEFINE_FINAL_TYPE (StkAgent, stk_agent, G_TYPE_OBJECT)

static guint changed_signal;
static guint lost_signal;

static void
on_lost (StkAgent *self, const GError *error)
{
  g_signal_emit (self, lost_signal, 0, error);
}

static StkReplyVerdict
on_hello (const StkMessage *reply, GTask *task)
{
  StkAgent *self = g_task_get_source_object (task);
  double midway = ((double) self->hello_sent + (double) g_get_real_time ()) / 2;
  double clock = (double) stk_message_get_number (reply, STK_TAG_CLOCK);

  if (reply->type != STK_REPLY_HOST)
    return STK_REPLY_INVALID;
  stk_host_info_update (&self->info, reply);
  self->info.clock_offset = self->is_local ? 0 : (clock - midway) / G_USEC_PER_SEC;
  g_task_return_pointer (task, g_object_ref (self), g_object_unref);
  return STK_REPLY_WAS_LAST;
}

void
stk_agent_new_async (StkConnection *connection, const char *host, gboolean is_local,
                     GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (StkAgent) self = NULL;
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (STK_IS_CONNECTION (connection));

  self = g_object_new (STK_TYPE_AGENT, NULL);
  task = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (task, stk_agent_new_async);
  self->connection = g_object_ref (connection);
  self->host = g_strdup (host);
  self->is_local = is_local;
  self->hello_sent = g_get_real_time ();
  g_signal_connect_object (connection, "lost", G_CALLBACK (on_lost), self, G_CONNECT_SWAPPED);
  stk_connection_request (connection, STK_REQUEST_HELLO, NULL, 0, on_hello, task);
}

StkAgent *
stk_agent_new_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

void
stk_agent_close (StkAgent *self)
{
  g_return_if_fail (STK_IS_AGENT (self));

  stk_connection_close (self->connection);
}

const StkHostInfo *
stk_agent_get_info (StkAgent *self)
{
  g_return_val_if_fail (STK_IS_AGENT (self), NULL);

  return &self->info;
}

const StkListing *
stk_agent_get_listing (StkAgent *self)
{
  g_return_val_if_fail (STK_IS_AGENT (self), NULL);

  return self->listing;
}

static void request_listing (StkAgent *self, GTask *task, guint64 since);

static StkReplyVerdict
on_listing_reply (const StkMessage *reply, GTask *task)
{
  StkAgent *self = g_task_get_source_object (task);
  gboolean changed;
  gboolean whole;

  if (reply->type == STK_REPLY_PROCESS
      && stk_listing_add (self->next_listing, reply, &self->info, self->listing))
    return STK_REPLY_EXPECT_MORE;
  if (reply->type != STK_REPLY_HOST)
    return STK_REPLY_INVALID;

  changed = stk_host_info_update (&self->info, reply);
  whole = stk_listing_finish (self->next_listing, &self->info);
  if (changed)
    g_signal_emit (self, changed_signal, 0);

  /* Details depend on the Yama scope, which may be what changed. */
  if (self->since > 0 && (changed || !whole))
    request_listing (self, task, 0);
  else
    {
      g_clear_pointer (&self->listing, stk_listing_free);
      self->listing = g_steal_pointer (&self->next_listing);
      g_task_return_boolean (task, TRUE);
    }
  return STK_REPLY_WAS_LAST;
}

static void
request_listing (StkAgent *self, GTask *task, guint64 since)
{
  g_clear_pointer (&self->next_listing, stk_listing_free);
  self->next_listing = stk_listing_new (self->host);
  self->since = since;
  stk_connection_request (self->connection, STK_REQUEST_LIST, &since, 1, on_listing_reply, task);
}

void
stk_agent_list_async (StkAgent *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = NULL;
  gboolean in_full;

  g_return_if_fail (STK_IS_AGENT (self));

  task = g_task_new (self, NULL, callback, user_data);
  /* The agent looks for a missing py-spy in the environments that it reads details of. */
  in_full = self->listing == NULL || self->info.programs[STK_PROGRAM_EXTERNAL].path == NULL;
  g_task_set_source_tag (task, stk_agent_list_async);
  request_listing (self, task, in_full ? 0 : stk_listing_get_since (self->listing));
}

gboolean
stk_agent_list_finish (StkAgent *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

typedef struct
{
  guint32 id;
  int pid;
  char *log_name; /* NULL if the run starts no program */
  StkRunStartedFunc started;
  gpointer started_data;
  StkRunDataFunc take_data;
  gpointer take_data_user;
  GSource *stop_source;
  StkRunResult *result;
  GByteArray *data;
} Run;

static void
run_free (gpointer data)
{
  Run *run = data;

  g_source_destroy (run->stop_source);
  g_source_unref (run->stop_source);
  g_clear_pointer (&run->result, stk_run_result_free);
  g_clear_pointer (&run->data, g_byte_array_unref);
  g_free (run->log_name);
  g_free (run);
}

static GError *
explain_refusal (StkAgent *self, const Run *run, const StkMessage *reply)
{
  g_autofree char *text = stk_message_dup_text (reply, STK_TAG_DETAIL);
  g_autofree char *detail = stk_text_printable (text);

  switch (stk_message_get_number (reply, STK_TAG_REFUSAL))
    {
    case STK_REFUSED_GONE:
      return stk_host_error_new (STK_HOST_ERROR_PROCESS_GONE,
                                 N_ ("Process %d has ended. Refresh the list."), run->pid);
    case STK_REFUSED_BUSY:
      return stk_host_error_new (STK_HOST_ERROR_FAILED,
                                 N_ ("Too many processes are being read on %s. Choose fewer."),
                                 self->host);
    case STK_REFUSED_RANGE:
      return stk_host_error_new (
          STK_HOST_ERROR_FAILED,
          N_ ("The options are out of range. Choose a rate of at most %d, a duration "
              "of at most a week, and exact stacks if you want native frames."),
          STK_MAX_RATE);
    default:
      return stk_host_error_new (STK_HOST_ERROR_FAILED,
                                 /* Translators: a host's name, then a system error. */
                                 N_ ("The sampler could not be started on %s (%s). Try again with "
                                     "fewer processes."),
                                 self->host, detail);
    }
}

static StkReplyVerdict
on_run_reply (const StkMessage *reply, GTask *task)
{
  StkAgent *self = g_task_get_source_object (task);
  Run *run = g_task_get_task_data (task);
  StkRunStartedFunc started = run->started;
  StkField field;

  switch (reply->type)
    {
    case STK_REPLY_STARTED:
      run->started = NULL;
      if (started != NULL)
        started (run->started_data);
      return STK_REPLY_EXPECT_MORE;
    case STK_REPLY_THREAD:
      return stk_run_result_add_thread (run->result, reply, self->info.ticks)
                 ? STK_REPLY_EXPECT_MORE
                 : STK_REPLY_INVALID;
    case STK_REPLY_DATA:
      if (!stk_message_find (reply, STK_TAG_DATA, &field) || run->data->len > MAX_DATA)
        return STK_REPLY_INVALID;
      if (run->take_data != NULL)
        {
          g_autoptr (GBytes) data = g_bytes_new (field.bytes, field.size);

          run->take_data (data, run->take_data_user);
        }
      else
        g_byte_array_append (run->data, field.bytes, field.size);
      return STK_REPLY_EXPECT_MORE;
    case STK_REPLY_DONE:
      stk_run_result_set_end (run->result, reply);
      if (run->log_name != NULL)
        stk_program_log_ended (run->log_name, run->result->exit_status, run->result->signal);
      run->result->as_root = self->info.uid == 0;
      if (run->data->len > 0)
        {
          g_bytes_unref (run->result->data);
          run->result->data = g_byte_array_free_to_bytes (g_steal_pointer (&run->data));
        }
      g_task_return_pointer (task, g_steal_pointer (&run->result),
                             (GDestroyNotify) stk_run_result_free);
      return STK_REPLY_WAS_LAST;
    case STK_REPLY_REFUSED:
      if (run->log_name != NULL)
        g_debug ("%s did not start", run->log_name);
      g_task_return_error (task, explain_refusal (self, run, reply));
      return STK_REPLY_WAS_LAST;
    default:
      return STK_REPLY_INVALID;
    }
}

static gboolean
on_stop (GCancellable *stop, gpointer user_data)
{
  StkAgent *self = g_task_get_source_object (user_data);
  const Run *run = g_task_get_task_data (user_data);

  stk_connection_stop (self->connection, run->id);
  return G_SOURCE_REMOVE;
}

static guint64
to_milliseconds (double seconds)
{
  return (guint64) ceil (CLAMP (seconds * 1000, 0, G_MAXUINT32));
}

static void
log_start (StkAgent *self, Run *run, const StkRunOptions *options)
{
  const char *path = self->info.programs[options->program].path;
  g_autofree char *program = NULL;

  if (path == NULL || (options->flags & STK_RUN_CLOCKS_ONLY))
    return;
  program = g_path_get_basename (path);
  run->log_name = g_strdup_printf ("%s for %s/%d", program, self->host, run->pid);
  if (options->dump)
    g_debug ("%s started: %s, to dump", run->log_name, path);
  else
    g_debug ("%s started: %s, to record at %u Hz", run->log_name, path, options->rate);
}

void
stk_agent_run_async (StkAgent *self, const StkProcess *process, const StkRunOptions *options,
                     StkRunStartedFunc started, gpointer started_data, GCancellable *stop,
                     GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (STK_IS_AGENT (self) && process != NULL && options != NULL);

  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);
  const guint64 values[] = {
    [STK_VALUE_PID] = process->pid,
    [STK_VALUE_START_TIME] = process->start_time,
    [STK_VALUE_FLAGS] = options->flags,
    [STK_VALUE_RATE] = options->dump ? 0 : options->rate,
    [STK_VALUE_DURATION_MS] = options->dump ? 0 : to_milliseconds (options->duration),
    [STK_VALUE_PATIENCE_MS] = to_milliseconds (options->patience > 0 ? options->patience
                                                                     : DEFAULT_PATIENCE_SECONDS),
    [STK_VALUE_PROGRAM] = options->program,
  };
  Run *run = g_new0 (Run, 1);

  *run = (Run){
    .pid = process->pid,
    .started = started,
    .started_data = started_data,
    .take_data = options->take_data,
    .take_data_user = options->take_data_user,
    .stop_source = g_cancellable_source_new (stop),
    .result = stk_run_result_new (),
    .data = g_byte_array_new (),
  };
  log_start (self, run, options);
  g_task_set_source_tag (task, stk_agent_run_async);
  g_task_set_task_data (task, run, run_free);
  g_source_set_callback (run->stop_source, G_SOURCE_FUNC (on_stop), task, NULL);
  g_source_attach (run->stop_source, NULL);
  run->id = stk_connection_request (self->connection,
                                    options->dump ? STK_REQUEST_DUMP : STK_REQUEST_RECORD, values,
                                    G_N_ELEMENTS (values), on_run_reply, task);
}

StkRunResult *
stk_agent_run_finish (StkAgent *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
stk_agent_finalize (GObject *object)
{
  StkAgent *self = STK_AGENT (object);

  g_object_unref (self->connection);
  g_free (self->host);
  stk_host_info_clear (&self->info);
  g_clear_pointer (&self->listing, stk_listing_free);
  g_clear_pointer (&self->next_listing, stk_listing_free);
  G_OBJECT_CLASS (stk_agent_parent_class)->finalize (object);
}

static void
stk_agent_class_init (StkAgentClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_agent_finalize;
  changed_signal = g_signal_new ("changed", STK_TYPE_AGENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 0);
  lost_signal = g_signal_new ("lost", STK_TYPE_AGENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                              G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
stk_agent_init (StkAgent *self)
{
  stk_host_info_init (&self->info);
}
