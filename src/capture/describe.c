#include "config.h"

#include "capture/describe.h"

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

void
stk_describe_role (StkFacts *facts, const StkProcess *process)
{
  facts->role = process->role;
  facts->rank = process->rank;
  facts->local_rank = process->local_rank;
  facts->world_size = process->world_size;
}

StkFacts *
stk_describe_process (const StkProcess *process)
{
  StkFacts *facts = stk_facts_new (process->pid);

  facts->host = g_strdup (process->host);
  facts->ppid = process->ppid;
  stk_describe_role (facts, process);
  facts->name = g_strdup (process->name);
  facts->user = g_strdup (process->user);
  facts->command = g_strdupv (process->command);
  facts->cwd = g_strdup (process->cwd);
  facts->container = g_strdup (process->container);
  facts->runtime_kind = g_strdup (stk_runtime_to_string (process->runtime));
  facts->runtime_prefix = g_strdup (process->runtime_prefix);
  facts->age = find_age (process);
  return facts;
}

StkRecordingFacts *
stk_describe_recording (const char *kind, const char *name, const StkRecordOptions *options)
{
  StkRecordingFacts *recording = stk_recording_facts_new ();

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
stk_describe_host (StkRecordingFacts *recording, StkHost *host)
{
  const StkHostInfo *info = stk_host_get_info (host);
  const GError *error = stk_host_get_error (host);
  StkHostFacts *facts;

  for (guint i = recording->hosts->len; i > 0; i--)
    if (g_str_equal (g_array_index (recording->hosts, StkHostFacts, i - 1).name,
                     stk_host_get_name (host)))
      return;

  facts = stk_recording_facts_add_host (recording, stk_host_get_name (host));
  facts->py_spy_version = g_strdup (info->py_spy_version);
  facts->clock_offset = info->clock_offset;
  facts->error = error != NULL ? g_strdup (stk_host_error_get_english (error)) : NULL;
}

static void
describe_unreached (StkRecordingFacts *recording, StkSource *source)
{
  GPtrArray *hosts = stk_source_get_hosts (source);
  const GError *error = stk_source_get_error (source);

  if (hosts->len == 0 && error != NULL)
    stk_recording_facts_add_host (recording, stk_source_get_address (source))->error = g_strdup (
        stk_host_error_get_english (error));
  for (guint i = 0; i < hosts->len; i++)
    if (stk_host_get_state (hosts->pdata[i]) == STK_HOST_FAILED)
      stk_describe_host (recording, hosts->pdata[i]);
}

void
stk_describe_end (StkRecordingFacts *recording, StkFleet *fleet, const StkTargets *targets)
{
  GListModel *sources = stk_fleet_get_sources (fleet);
  gboolean remote = FALSE;

  recording->ended = g_date_time_new_now_local ();
  recording->job_kind = g_strdup (targets->job_kind);
  for (guint i = 0; i < targets->processes->len; i++)
    {
      const StkProcess *process = targets->processes->pdata[i];
      StkHost *host = stk_fleet_get_host (fleet, process->host);

      if (host == NULL)
        continue;
      stk_describe_host (recording, host);
      remote |= !stk_host_is_local (host);
      recording->elevated |= stk_host_is_unlocked (host);
    }

  for (guint i = 0; remote && i < g_list_model_get_n_items (sources); i++)
    {
      g_autoptr (StkSource) source = g_list_model_get_item (sources, i);

      describe_unreached (recording, source);
    }
}

void
stk_describe_outcome (StkFacts *facts, StkOutcome outcome, const char *detail)
{
  g_free (facts->outcome);
  g_free (facts->detail);
  facts->outcome = g_strdup (stk_outcome_to_string (outcome));
  facts->detail = g_strdup (detail);
  facts->exited = outcome == STK_OUTCOME_EXITED;
}

#define GROWTH(before, after, member)                                                              \
  ((after)->member < 0 || (before)->member < 0 ? -1 : MAX ((after)->member - (before)->member, 0))

static void
describe_thread (StkFacts *facts, const StkThreadState *before, const StkThreadState *after)
{
  StkThreadFacts *thread = stk_facts_add_thread (facts, after->tid);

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
describe_threads (StkFacts *facts, const StkRunResult *run)
{
  static const StkThreadState unborn = { 0 };
  g_autoptr (GHashTable) earlier = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < run->before->len; i++)
    {
      StkThreadState *before = &g_array_index (run->before, StkThreadState, i);

      g_hash_table_insert (earlier, &before->tid, before);
    }
  for (guint i = 0; run->before->len > 0 && i < run->after->len; i++)
    {
      const StkThreadState *after = &g_array_index (run->after, StkThreadState, i);
      const StkThreadState *before = g_hash_table_lookup (earlier, &after->tid);

      describe_thread (facts, before != NULL ? before : &unborn, after);
    }
}

void
stk_describe_attempt (StkFacts *facts, const StkAttempt *attempt)
{
  stk_describe_outcome (facts, attempt->verdict.outcome, attempt->verdict.detail);
  facts->exited |= attempt->run->target_exited;
  facts->seconds = attempt->run->seconds > 0 ? attempt->run->seconds : -1;
  facts->samples = attempt->verdict.samples;
  facts->errors = attempt->verdict.errors;
  describe_threads (facts, attempt->run);
}
