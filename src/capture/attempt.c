#include "capture/attempt.h"

#include "base/locale.h"
#include "formats/dump.h"
#include "formats/read.h"

/* Without a pause, py-spy can meet a frame that is just being replaced. */
#define DUMP_TRIES 5

/* That so short a recording has no samples says nothing about the process. */
#define TOO_SOON_SECONDS 0.5

typedef struct
{
  StkHost *host;
  StkProcess *process;
  StkRunOptions options;
  StkRunStartedFunc started;
  gpointer user_data;
  guint tries;
} Request;

static void
request_free (gpointer data)
{
  Request *self = data;

  g_clear_object (&self->host);
  stk_process_unref (self->process);
  g_free (self);
}

void
stk_attempt_free (StkAttempt *self)
{
  g_free (self->verdict.detail);
  stk_run_result_free (self->run);
  g_clear_pointer (&self->dump, stk_dump_free);
  g_free (self);
}

/* JSON and SVG both end in a closing bracket. */
static gboolean
looks_whole (GBytes *data)
{
  gsize size;
  const char *text = g_bytes_get_data (data, &size);

  while (size > 0 && g_ascii_isspace (text[size - 1]))
    size--;
  return size > 0 && (text[size - 1] == '}' || text[size - 1] == ']' || text[size - 1] == '>');
}

static StkAttempt *
new_for_run (StkRunResult *run, const StkRunOptions *options)
{
  StkAttempt *self = g_new0 (StkAttempt, 1);
  StkOutcome *outcome = &self->verdict.outcome;

  self->run = run;
  self->verdict = stk_outcome_judge (&(StkPySpyEnd){
      .exit_status = run->exit_status,
      .signal = run->signal,
      .out = run->out,
      .err = run->err,
      .timed_out = run->timed_out,
      .as_root = run->as_root,
      .target_lives = !run->target_exited,
      .idle_left_out = !options->dump && !(options->flags & STK_RUN_IDLE),
  });
  if (stk_outcome_is_success (*outcome) && !(options->flags & STK_RUN_CLOCKS_ONLY)
      && !looks_whole (run->data))
    *outcome = STK_OUTCOME_UNREADABLE;
  return self;
}

StkProfile *
stk_attempt_read_record (const StkAttempt *self)
{
  StkReadOptions options = { .count_samples = TRUE, .skip_order = TRUE, .self_contained = TRUE };

  if (!stk_outcome_is_success (self->verdict.outcome))
    return NULL;
  return stk_read_bytes (self->run->data, "py-spy", &options, NULL, NULL, NULL);
}

static StkAttempt *
new_failure (StkOutcome outcome, const char *detail)
{
  StkAttempt *self = g_new0 (StkAttempt, 1);

  self->run = stk_run_result_new ();
  self->verdict = (StkJudgement){ outcome, -1, -1, g_strdup (detail) };
  return self;
}

static StkAttempt *
new_for_error (const GError *error)
{
  const char *detail = stk_host_error_get_english (error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return new_failure (STK_OUTCOME_STOPPED_TOO_SOON, NULL);
  if (g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_PROCESS_GONE))
    return new_failure (STK_OUTCOME_GONE, NULL);
  if (g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_PY_SPY_MISSING))
    return new_failure (STK_OUTCOME_PY_SPY_MISSING, detail);
  if (g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_LOST)
      || g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_UNREACHABLE))
    return new_failure (STK_OUTCOME_HOST_LOST, detail);
  return new_failure (STK_OUTCOME_FAILED, detail);
}

static void
blame_version (StkAttempt *self, StkHost *host, const StkProcess *process)
{
  g_autofree char *python = stk_process_dup_python_version (process);
  const char *py_spy = stk_host_get_info (host)->py_spy_version;
  g_autofree char *said = g_steal_pointer (&self->verdict.detail);

  self->verdict.detail = g_strdup_printf ("Python %s, py-spy %s%s%s", python != NULL ? python : "?",
                                          py_spy != NULL ? py_spy : "?", said != NULL ? "; " : "",
                                          said != NULL ? said : "");
}

static void
return_attempt (GTask *task, StkAttempt *attempt)
{
  g_task_return_pointer (task, attempt, (GDestroyNotify) stk_attempt_free);
}

static void
read_dump_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  StkAttempt *attempt = data;
  g_autoptr (GError) error = NULL;

  attempt->dump = stk_dump_read (attempt->run->data, "py-spy", &error);
  if (attempt->dump == NULL)
    attempt->verdict = (StkJudgement){ STK_OUTCOME_UNREADABLE, -1, -1, g_strdup (error->message) };
  return_attempt (task, attempt);
}

static void
dump_read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;

  return_attempt (task, stk_attempt_finish (result));
}

static void start_run (GTask *task);

static void
run_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Request *request = g_task_get_task_data (task);
  const StkRunOptions *options = &request->options;
  g_autoptr (GError) error = NULL;
  StkRunResult *run = stk_host_run_finish (request->host, result, &error);
  g_autoptr (StkAttempt) attempt = run != NULL ? new_for_run (run, options) : new_for_error (error);
  StkOutcome outcome = attempt->verdict.outcome;

  if (options->dump && run != NULL && ++request->tries < DUMP_TRIES
      && (outcome == STK_OUTCOME_FAILED || outcome == STK_OUTCOME_CANNOT_PAUSE
          || outcome == STK_OUTCOME_UNSUPPORTED_PYTHON))
    {
      start_run (g_steal_pointer (&task));
      return;
    }

  if (attempt->verdict.samples == 0 && attempt->run->seconds < TOO_SOON_SECONDS
      && g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    attempt->verdict.outcome = STK_OUTCOME_STOPPED_TOO_SOON;
  if (outcome == STK_OUTCOME_UNSUPPORTED_PYTHON)
    blame_version (attempt, request->host, request->process);
  if (options->dump && outcome == STK_OUTCOME_OK)
    {
      g_autoptr (GTask) reading = g_task_new (NULL, NULL, dump_read_cb, g_steal_pointer (&task));

      g_task_set_task_data (reading, g_steal_pointer (&attempt), NULL);
      g_task_run_in_thread (reading, read_dump_in_thread);
    }
  else
    return_attempt (task, g_steal_pointer (&attempt));
}

static void
started_cb (gpointer task)
{
  Request *request = g_task_get_task_data (task);

  if (request->started != NULL)
    request->started (request->user_data);
}

/* Takes `task` over. */
static void
start_run (GTask *task)
{
  Request *request = g_task_get_task_data (task);
  gboolean stopped = g_cancellable_is_cancelled (g_task_get_cancellable (task));

  if (request->host != NULL && !stopped)
    {
      stk_host_run_async (request->host, request->process, &request->options, started_cb,
                          g_task_get_cancellable (task), run_cb, task);
      return;
    }
  return_attempt (
      task, new_failure (stopped ? STK_OUTCOME_STOPPED_TOO_SOON : STK_OUTCOME_HOST_LOST, NULL));
  g_object_unref (task);
}

static void
attempt_async (StkFleet *fleet, StkProcess *process, const StkRunOptions *options,
               StkRunStartedFunc started, GCancellable *stop, GAsyncReadyCallback callback,
               gpointer user_data)
{
  GTask *task = g_task_new (NULL, stop, callback, user_data);
  Request *request = g_new0 (Request, 1);

  g_set_object (&request->host, stk_fleet_get_host (fleet, process->host));
  request->process = stk_process_ref (process);
  request->options = *options;
  if (options->flags & STK_RUN_NATIVE)
    request->options.flags |= STK_RUN_BLOCKING;
  request->started = started;
  request->user_data = user_data;
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, request, request_free);
  start_run (task);
}

void
stk_attempt_dump_async (StkFleet *fleet, StkProcess *process, StkRunFlags flags, GCancellable *stop,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  StkRunOptions run = { .dump = TRUE, .flags = flags };

  attempt_async (fleet, process, &run, NULL, stop, callback, user_data);
}

void
stk_attempt_record_async (StkFleet *fleet, StkProcess *process, const StkRecordOptions *options,
                          StkRunFlags flags, StkRunStartedFunc started, GCancellable *stop,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  StkRunOptions run = {
    .rate = options->rate,
    .duration = options->duration,
    .flags = flags | (options->blocking ? STK_RUN_BLOCKING : 0)
             | (options->native ? STK_RUN_NATIVE : 0)
             | (options->mode == STK_MODE_WALL ? STK_RUN_IDLE : 0)
             | (options->mode == STK_MODE_GIL ? STK_RUN_GIL : 0)
             | (options->svg_record ? STK_RUN_SVG : 0),
  };

  attempt_async (fleet, process, &run, started, stop, callback, user_data);
}

StkAttempt *
stk_attempt_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

gboolean
stk_attempt_check_py_spy (StkFleet *fleet, GPtrArray *processes, GError **error)
{
  StkHost *host = NULL;

  for (guint i = 0; i < processes->len; i++)
    {
      host = stk_fleet_get_host (fleet, ((StkProcess *) processes->pdata[i])->host);
      if (host == NULL || stk_host_get_state (host) != STK_HOST_READY
          || stk_host_check_py_spy (host, NULL))
        return TRUE;
    }
  return host == NULL || stk_host_check_py_spy (host, error);
}
