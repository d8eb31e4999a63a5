#include "samplers/run.h"

#include "base/locale.h"

/* Without a pause, a sampler can meet a frame that is just being replaced. */
#define DUMP_TRIES 5
/* A recording this short may have no samples though the process is fine. */
#define TOO_SOON_SECONDS 0.5

typedef struct
{
  const StkSampler *sampler;
  StkHost *host;
  StkProcess *process;
  StkRunOptions options;
  StkRunStartedFunc started;
  gpointer user_data;
  guint tries;
  StkSamplerRun *run; /* while a worker thread reads it */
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
stk_sampler_run_free (StkSamplerRun *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->detail);
  stk_run_result_free (self->result);
  g_clear_pointer (&self->profile, stk_profile_unref);
  g_clear_pointer (&self->dump, stk_dump_free);
  g_free (self);
}

static StkSamplerRun *
new_failure (StkOutcome outcome, const char *detail)
{
  StkSamplerRun run = { NULL, 0, outcome, -1, -1, g_strdup (detail), stk_run_result_new () };

  return g_memdup2 (&run, sizeof run);
}

static StkSamplerRun *
new_for_error (const GError *error)
{
  const char *detail = stk_host_error_get_english (error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return new_failure (STK_OUTCOME_STOPPED_TOO_SOON, NULL);
  if (g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_PROCESS_GONE))
    return new_failure (STK_OUTCOME_GONE, NULL);
  if (g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_PROGRAM_MISSING))
    return new_failure (STK_OUTCOME_SAMPLER_MISSING, detail);
  if (g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_LOST)
      || g_error_matches (error, STK_HOST_ERROR, STK_HOST_ERROR_UNREACHABLE))
    return new_failure (STK_OUTCOME_HOST_LOST, detail);
  return new_failure (STK_OUTCOME_FAILED, detail);
}

static void
add_versions_to_detail (StkSamplerRun *run, const Request *request)
{
  g_autofree char *python = stk_process_dup_python_version (request->process);
  const char *version =
      stk_host_get_info (request->host)->programs[request->sampler->program].version;
  g_autofree char *said = g_steal_pointer (&run->detail);

  run->detail = g_strdup_printf ("Python %s, %s %s%s%s", python != NULL ? python : "?",
                                 request->sampler->name, version != NULL ? version : "?",
                                 said != NULL ? "; " : "", said != NULL ? said : "");
}

static StkSamplerRun *
judge (const Request *request, StkRunResult *result, gboolean stopped)
{
  StkSamplerRun *run = g_new0 (StkSamplerRun, 1);

  run->result = result;
  request->sampler->judge (run, &request->options);
  if (run->samples == 0 && result->seconds < TOO_SOON_SECONDS && stopped)
    run->outcome = STK_OUTCOME_STOPPED_TOO_SOON;
  if (run->outcome == STK_OUTCOME_UNSUPPORTED_PYTHON)
    add_versions_to_detail (run, request);
  if (run->outcome == STK_OUTCOME_DENIED_AS_ROOT || stk_outcome_was_read (run->outcome))
    stk_host_set_refused_as_root (request->host, request->process,
                                  run->outcome == STK_OUTCOME_DENIED_AS_ROOT);
  return run;
}

static void
return_run (GTask *task, StkSamplerRun *run)
{
  const Request *request = g_task_get_task_data (task);

  run->sampler = request->sampler->name;
  run->program = request->sampler->program;
  g_task_return_pointer (task, run, (GDestroyNotify) stk_sampler_run_free);
}

static void
read_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  const Request *request = data;
  StkSamplerRun *run = request->run;
  g_autoptr (GError) error = NULL;

  if (!request->sampler->read (run, &request->options, &error))
    {
      g_free (run->detail);
      run->outcome = STK_OUTCOME_UNREADABLE;
      run->detail = g_strdup (error->message);
    }
  g_task_return_boolean (task, TRUE);
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  Request *request = g_task_get_task_data (task);

  return_run (task, g_steal_pointer (&request->run));
}

static gboolean
may_be_chance (StkOutcome outcome)
{
  return outcome == STK_OUTCOME_FAILED || outcome == STK_OUTCOME_CANNOT_PAUSE
         || outcome == STK_OUTCOME_UNSUPPORTED_PYTHON;
}

static void start_run (GTask *task);

static void
run_cb (GObject *source, GAsyncResult *async, gpointer data)
{
  g_autoptr (GTask) task = data;
  Request *request = g_task_get_task_data (task);
  gboolean stopped = g_cancellable_is_cancelled (g_task_get_cancellable (task));
  g_autoptr (GError) error = NULL;
  StkRunResult *result = stk_host_run_finish (request->host, async, &error);
  g_autoptr (StkSamplerRun) run = result != NULL ? judge (request, result, stopped)
                                                 : new_for_error (error);

  if (request->options.dump && result != NULL && may_be_chance (run->outcome)
      && ++request->tries < DUMP_TRIES)
    start_run (g_steal_pointer (&task));
  else if (stk_outcome_is_success (run->outcome))
    {
      g_autoptr (GTask) reading = g_task_new (NULL, NULL, read_cb, g_steal_pointer (&task));

      request->run = g_steal_pointer (&run);
      g_task_set_task_data (reading, request, NULL);
      g_task_run_in_thread (reading, read_in_thread);
    }
  else
    return_run (task, g_steal_pointer (&run));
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
  return_run (task,
              new_failure (stopped ? STK_OUTCOME_STOPPED_TOO_SOON : STK_OUTCOME_HOST_LOST, NULL));
  g_object_unref (task);
}

static void
run_async (const StkSampler *sampler, StkFleet *fleet, StkProcess *process, StkRunOptions options,
           StkRunStartedFunc started, GCancellable *stop, GAsyncReadyCallback callback,
           gpointer user_data)
{
  GTask *task = g_task_new (NULL, stop, callback, user_data);
  Request *request = g_new0 (Request, 1);

  request->sampler = sampler;
  g_set_object (&request->host, stk_fleet_get_host (fleet, process->host));
  request->process = stk_process_ref (process);
  request->options = options;
  request->options.program = sampler->program;
  request->started = started;
  request->user_data = user_data;
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, request, request_free);
  start_run (task);
}

void
stk_sampler_dump_async (const StkSampler *self, StkFleet *fleet, StkProcess *process,
                        StkRunFlags flags, GCancellable *stop, GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_return_if_fail (self != NULL && STK_IS_FLEET (fleet) && process != NULL);

  if (flags & STK_RUN_NATIVE)
    flags |= STK_RUN_BLOCKING;
  run_async (self, fleet, process, (StkRunOptions){ .dump = TRUE, .flags = flags }, NULL, stop,
             callback, user_data);
}

void
stk_sampler_record_async (const StkSampler *self, StkFleet *fleet, StkProcess *process,
                          const StkRecordOptions *options, StkRunFlags flags,
                          const StkRunListener *listener, GCancellable *stop,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  StkRunListener given = listener != NULL ? *listener : (StkRunListener){ 0 };

  g_return_if_fail (self != NULL && STK_IS_FLEET (fleet) && process != NULL);
  g_return_if_fail (options != NULL && options->rate > 0);

  run_async (self, fleet, process,
             (StkRunOptions){ .rate = options->rate,
                              .duration = options->duration,
                              .flags = flags | self->plan (options),
                              .take_data = self->streams ? given.take_data : NULL,
                              .take_data_user = user_data },
             given.started, stop, callback, user_data);
}

StkSamplerRun *
stk_sampler_run_finish (GAsyncResult *result)
{
  g_return_val_if_fail (G_IS_TASK (result), NULL);

  return g_task_propagate_pointer (G_TASK (result), NULL);
}

static gboolean
check_hosts (const StkSampler *self, StkFleet *fleet, GPtrArray *processes, GError **error)
{
  StkHost *host = NULL;

  for (guint i = 0; i < processes->len; i++)
    {
      host = stk_fleet_get_host (fleet, ((StkProcess *) processes->pdata[i])->host);
      if (host == NULL || stk_host_get_state (host) != STK_HOST_READY
          || stk_host_check_program (host, self->program, NULL))
        return TRUE;
    }
  return host == NULL || stk_host_check_program (host, self->program, error);
}

gboolean
stk_samplers_check_hosts (StkSamplerPair samplers, StkFleet *fleet, GPtrArray *processes,
                          GError **error)
{
  g_return_val_if_fail (samplers.preferred != NULL && STK_IS_FLEET (fleet) && processes != NULL,
                        FALSE);

  if (samplers.fallback == NULL)
    return check_hosts (samplers.preferred, fleet, processes, error);
  return check_hosts (samplers.preferred, fleet, processes, NULL)
         || check_hosts (samplers.fallback, fleet, processes, error);
}
