#include "config.h"

#include "record/bookkeeping.h"

#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The listing may be minutes old. On this machine the clock tells how long the process has run. */
static double
find_age (const StkProcess *process)
{
  struct timespec now;

  if (g_strcmp0 (process->host, g_get_host_name ()) != 0 || process->start_time < 0
      || clock_gettime (CLOCK_BOOTTIME, &now) != 0)
    return process->age;
  return MAX (process->age, (double) now.tv_sec + (double) now.tv_nsec / 1e9
                                - (double) process->start_time / (double) sysconf (_SC_CLK_TCK));
}

StkRecordedProcess *
stk_capture_note_process (StkCapture *capture, const StkProcess *process)
{
  g_autofree char *label = NULL;
  StkProcess *info;

  g_return_val_if_fail (capture != NULL && process != NULL, NULL);

  label = stk_process_dup_label (process);
  info = stk_process_copy (process);
  info->age = find_age (process);
  return stk_capture_add_process (capture, stk_recorded_process_new (info), label);
}

StkRecordingInfo *
stk_recording_info_begin (const char *kind, const char *name, const StkRecordOptions *options)
{
  g_return_val_if_fail (kind != NULL, NULL);

  StkRecordingInfo *recording = stk_recording_info_new ();

  recording->kind = g_strdup (kind);
  recording->name = g_strdup (name);
  recording->started = g_date_time_new_now_local ();
  recording->stakeout_version = g_strdup (STK_VERSION);
  if (options != NULL)
    {
      recording->duration = options->duration;
      recording->rate = options->rate;
      recording->mode = options->mode;
      recording->blocking = options->blocking || options->native;
      recording->native = options->native;
      recording->svg_record = options->svg_record;
      recording->save_arguments = options->save_arguments;
    }
  return recording;
}

void
stk_recording_info_note_command (StkRecordingInfo *recording, int wait_status)
{
  g_return_if_fail (recording != NULL);

  recording->still_running = wait_status < 0;
  if (wait_status >= 0 && WIFEXITED (wait_status))
    recording->exit_status = WEXITSTATUS (wait_status);
  else if (wait_status >= 0)
    recording->exit_signal = WTERMSIG (wait_status);
}

static StkRecordedHost *
find_host (StkRecordingInfo *recording, const char *name)
{
  for (guint i = recording->hosts->len; i-- > 0;)
    if (g_str_equal (g_array_index (recording->hosts, StkRecordedHost, i).name, name))
      return &g_array_index (recording->hosts, StkRecordedHost, i);
  return NULL;
}

void
stk_recording_info_note_host (StkRecordingInfo *recording, StkHost *host)
{
  g_return_if_fail (recording != NULL && STK_IS_HOST (host));

  const StkHostInfo *info = stk_host_get_info (host);
  const GError *error = stk_host_get_error (host);
  StkRecordedHost *recorded = find_host (recording, stk_host_get_name (host));

  if (recorded == NULL)
    recorded = stk_recording_info_add_host (recording, stk_host_get_name (host));

  g_free (recorded->sampler_version);
  g_free (recorded->error);
  recorded->sampler_version = g_strdup (info->programs[STK_PROGRAM_EXTERNAL].version);
  recorded->clock_offset = info->clock_offset;
  recorded->error = error != NULL ? g_strdup (stk_host_error_get_english (error)) : NULL;
}

static void
note_unreached (StkRecordingInfo *recording, StkSource *source)
{
  GPtrArray *hosts = stk_source_get_hosts (source);
  const GError *error = stk_source_get_error (source);

  if (hosts->len == 0 && error != NULL)
    stk_recording_info_add_host (recording, stk_source_get_address (source))->error = g_strdup (
        stk_host_error_get_english (error));
  for (guint i = 0; i < hosts->len; i++)
    if (stk_host_get_state (hosts->pdata[i]) == STK_HOST_FAILED)
      stk_recording_info_note_host (recording, hosts->pdata[i]);
}

static void
note_missed_hosts (StkRecordingInfo *recording, StkFleet *fleet, const StkTargets *targets)
{
  g_autoptr (GList) names = g_list_sort (g_hash_table_get_keys (targets->missed_hosts),
                                         (GCompareFunc) strverscmp);

  for (GList *link = names; link != NULL; link = link->next)
    {
      StkHost *host = stk_fleet_get_host (fleet, link->data);
      const char *reason = g_hash_table_lookup (targets->missed_hosts, link->data);

      /* One may have answered since, but too late to join. */
      if (host != NULL && (reason == NULL || stk_host_get_error (host) != NULL))
        stk_recording_info_note_host (recording, host);
      else if (reason != NULL && find_host (recording, link->data) == NULL)
        stk_recording_info_add_host (recording, link->data)->error = g_strdup (reason);
    }
}

gboolean
stk_recording_info_note_hosts (StkRecordingInfo *recording, StkFleet *fleet,
                               const StkTargets *targets)
{
  gboolean remote = FALSE;

  g_return_val_if_fail (recording != NULL && STK_IS_FLEET (fleet) && targets != NULL, FALSE);

  g_free (recording->job_kind);
  recording->job_kind = g_strdup (targets->job_kind);
  recording->job_age = targets->job_age;
  for (guint i = 0; i < targets->processes->len; i++)
    {
      const StkProcess *process = targets->processes->pdata[i];
      StkHost *host = stk_fleet_get_host (fleet, process->host);

      if (host == NULL)
        continue;
      stk_recording_info_note_host (recording, host);
      remote |= !stk_host_is_local (host);
      recording->elevated |= stk_host_is_unlocked (host);
    }

  return remote;
}

void
stk_recording_info_note_end (StkRecordingInfo *recording, StkFleet *fleet,
                             const StkTargets *targets)
{
  g_return_if_fail (recording != NULL && STK_IS_FLEET (fleet) && targets != NULL);

  GListModel *sources = stk_fleet_get_sources (fleet);
  gboolean remote = stk_recording_info_note_hosts (recording, fleet, targets);

  recording->ended = g_date_time_new_now_local ();
  for (guint i = 0; remote && i < g_list_model_get_n_items (sources); i++)
    {
      g_autoptr (StkSource) source = g_list_model_get_item (sources, i);

      note_unreached (recording, source);
    }
  note_missed_hosts (recording, fleet, targets);
}

#define GROWTH(before, after, member)                                                              \
  ((after)->member < 0 || (before)->member < 0 ? -1 : MAX ((after)->member - (before)->member, 0))

static void
note_thread (StkRecordedProcess *process, const StkKernelThread *before,
             const StkKernelThread *after)
{
  StkThreadClock *thread = stk_recorded_process_add_clock (process, after->tid);

  thread->namespace_tid = after->namespace_tid;
  thread->name = g_strdup (after->name);
  thread->state = after->state != '\0' ? g_strndup (&after->state, 1) : NULL;
  thread->wchan = g_strdup (after->wchan);
  thread->cpu_seconds = GROWTH (before, after, cpu_seconds);
  thread->runqueue_seconds = GROWTH (before, after, runqueue_seconds);
  thread->voluntary_switches = GROWTH (before, after, voluntary_switches);
  thread->involuntary_switches = GROWTH (before, after, involuntary_switches);
}

static void
note_threads (StkRecordedProcess *process, const StkRunResult *run)
{
  static const StkKernelThread unborn = { 0 };
  g_autoptr (GHashTable) earlier = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < run->before->len; i++)
    {
      StkKernelThread *before = &g_array_index (run->before, StkKernelThread, i);

      g_hash_table_insert (earlier, &before->tid, before);
    }
  for (guint i = 0; run->before->len > 0 && i < run->after->len; i++)
    {
      const StkKernelThread *after = &g_array_index (run->after, StkKernelThread, i);
      const StkKernelThread *before = g_hash_table_lookup (earlier, &after->tid);

      note_thread (process, before != NULL ? before : &unborn, after);
    }
}

void
stk_recorded_process_note_run (StkRecordedProcess *process, const StkSamplerRun *run)
{
  g_return_if_fail (process != NULL && run != NULL);

  process->exited |= run->result->target_exited;
  if (run->result->seconds > 0)
    process->seconds = run->result->seconds;
  process->samples = run->samples;
  process->errors = run->errors;
  note_threads (process, run->result);
}

void
stk_recorded_process_note_output (StkRecordedProcess *process, StkArtefactKind kind,
                                  const StkSamplerRun *run)
{
  g_return_if_fail (process != NULL && run != NULL);

  if (stk_outcome_is_success (run->outcome))
    stk_recorded_process_add_artefact (process, kind, run->sampler, run->result->data);
}

void
stk_recorded_process_excuse_early_end (StkRecordedProcess *process)
{
  g_return_if_fail (process != NULL);

  StkOutcome outcome = process->outcome;

  process->exited |= outcome == STK_OUTCOME_GONE;
  if (outcome == STK_OUTCOME_EXITED)
    stk_recorded_process_set_outcome (process, STK_OUTCOME_OK, NULL);
  else if (outcome == STK_OUTCOME_STOPPED_TOO_SOON
           || (process->exited && !stk_outcome_was_read (outcome) && process->seconds <= 0))
    stk_recorded_process_set_outcome (process, STK_OUTCOME_NO_SAMPLES, NULL);
}

StkSamplerRun *
stk_recorded_process_note_better_run (StkRecordedProcess *process, StkSamplerRun *preferred,
                                      StkSamplerRun *fallback)
{
  StkSamplerRun *better, *other;

  g_return_val_if_fail (process != NULL && preferred != NULL, NULL);

  better = fallback != NULL
                   && stk_samplers_fallback_says_more (preferred->outcome, fallback->outcome)
               ? fallback
               : preferred;
  other = better == fallback ? preferred : fallback;
  process->sampler = better->sampler;
  process->other_outcome = other != NULL && !stk_outcome_was_read (other->outcome)
                                   && other->outcome != STK_OUTCOME_STOPPED_TOO_SOON
                               ? other->outcome
                               : STK_OUTCOME_OK;
  stk_recorded_process_set_outcome (process, better->outcome, better->detail);
  return better;
}
