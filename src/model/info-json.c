#include "model/info-json.h"

#include <math.h>

char *
stk_format_timestamp (GDateTime *time)
{
  g_autofree char *format = NULL;

  if (time == NULL)
    return NULL;
  format = g_strdup_printf ("%%Y-%%m-%%dT%%H:%%M:%%S.%03d%%:z",
                            g_date_time_get_microsecond (time) / 1000);
  return g_date_time_format (time, format);
}

static void
add_time (JsonBuilder *builder, const char *name, GDateTime *time)
{
  g_autofree char *text = stk_format_timestamp (time);

  stk_json_add_string (builder, name, text);
}

static char *
dup_string (JsonObject *object, const char *name)
{
  const char *text = stk_json_get_string (object, name);

  return text != NULL ? g_utf8_make_valid (text, -1) : NULL;
}

/* A number that cannot be negative, or -1. */
static int
get_count (JsonObject *object, const char *name)
{
  gint64 value = stk_json_get_int (object, name, -1);

  return value >= 0 && value <= G_MAXINT ? (int) value : -1;
}

static double
get_amount (JsonObject *object, const char *name)
{
  double value = stk_json_get_double (object, name, -1);

  return value >= 0 ? value : -1;
}

static GDateTime *
get_time (JsonObject *object, const char *name)
{
  const char *text = stk_json_get_string (object, name);

  return text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;
}

static void
add_thread (JsonBuilder *builder, const StkThreadClock *thread)
{
  json_builder_begin_object (builder);
  stk_json_add_count (builder, "tid", thread->tid);
  stk_json_add_count (builder, "namespace_tid", thread->namespace_tid);
  stk_json_add_string (builder, "name", thread->name);
  stk_json_add_amount (builder, "cpu_seconds", thread->cpu_seconds);
  stk_json_add_amount (builder, "runqueue_seconds", thread->runqueue_seconds);
  stk_json_add_count (builder, "voluntary_switches", thread->voluntary_switches);
  stk_json_add_count (builder, "involuntary_switches", thread->involuntary_switches);
  stk_json_add_string (builder, "state", thread->state);
  stk_json_add_string (builder, "wchan", thread->wchan);
  json_builder_end_object (builder);
}

static void
read_thread (StkRecordedProcess *self, JsonObject *object)
{
  StkThreadClock *thread = stk_recorded_process_add_clock (self,
                                                           stk_json_get_int (object, "tid", -1));

  thread->namespace_tid = stk_json_get_int (object, "namespace_tid", -1);
  thread->name = dup_string (object, "name");
  thread->cpu_seconds = get_amount (object, "cpu_seconds");
  thread->runqueue_seconds = get_amount (object, "runqueue_seconds");
  thread->voluntary_switches = stk_json_get_int (object, "voluntary_switches", -1);
  thread->involuntary_switches = stk_json_get_int (object, "involuntary_switches", -1);
  thread->state = dup_string (object, "state");
  thread->wchan = dup_string (object, "wchan");
}

void
stk_recorded_process_add_members (JsonBuilder *builder, const StkRecordedProcess *self)
{
  g_return_if_fail (self != NULL);

  stk_json_add_count (builder, "ppid", self->info->ppid);
  stk_json_add_string (builder, "role", stk_role_to_string (self->info->role));
  stk_json_add_count (builder, "local_rank", self->info->local_rank);
  stk_json_add_count (builder, "world_size", self->info->world_size);
  stk_json_add_string (builder, "name", self->info->name);
  stk_json_add_string (builder, "user", self->info->user);
  stk_json_add_strv (builder, "command", (const char *const *) self->info->command);
  stk_json_add_string (builder, "cwd", self->info->cwd);
  stk_json_add_string (builder, "container", self->info->container);
  stk_json_begin_object (builder, "runtime");
  stk_json_add_string (builder, "kind",
                       self->info->runtime != STK_RUNTIME_UNKNOWN || self->info->command != NULL
                           ? stk_runtime_to_string (self->info->runtime)
                           : NULL);
  stk_json_add_string (builder, "prefix", self->info->runtime_prefix);
  json_builder_end_object (builder);

  stk_json_add_string (builder, "sampler", self->sampler);
  stk_json_add_string (builder, "mode", stk_mode_to_string (self->mode));
  stk_json_add_amount (builder, "seconds", self->seconds);
  stk_json_add_count (builder, "rate", self->rate);
  stk_json_add_count (builder, "samples", self->samples);
  stk_json_add_count (builder, "errors", self->errors);
  stk_json_add_boolean (builder, "exited", self->exited);
  if (self->joined)
    stk_json_add_boolean (builder, "joined", TRUE);
  if (self->other_outcome != STK_OUTCOME_OK)
    stk_json_add_string (builder, "other_outcome", stk_outcome_to_string (self->other_outcome));
}

char *
stk_recorded_process_to_json (const StkRecordedProcess *self)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  g_return_val_if_fail (self != NULL, NULL);

  json_builder_begin_object (builder);
  stk_json_add_string (builder, "host", self->info->host);
  stk_json_add_count (builder, "pid", self->info->pid);
  stk_json_add_count (builder, "rank", self->info->rank);
  stk_recorded_process_add_members (builder, self);
  if (self->info->works_for >= 0)
    stk_json_add_count (builder, "works_for", self->info->works_for);
  stk_json_add_amount (builder, "age_seconds", self->info->age);
  stk_json_add_amount (builder, "offset", self->offset);
  stk_json_add_string (builder, "outcome", stk_outcome_to_string (self->outcome));
  stk_json_add_string (builder, "detail", self->detail);
  stk_json_begin_array (builder, "threads");
  for (guint i = 0; i < self->clocks->len; i++)
    add_thread (builder, &g_array_index (self->clocks, StkThreadClock, i));
  json_builder_end_array (builder);
  json_builder_end_object (builder);
  return stk_json_to_text (builder);
}

StkRecordedProcess *
stk_recorded_process_from_json (JsonObject *object, int pid)
{
  StkRecordedProcess *self = stk_recorded_process_new (stk_process_new (NULL, pid));
  JsonObject *runtime = stk_json_get_object (object, "runtime");
  JsonArray *threads = stk_json_get_array (object, "threads");

  self->info->host = dup_string (object, "host");
  self->info->ppid = get_count (object, "ppid");
  self->info->works_for = get_count (object, "works_for");
  self->info->role = stk_role_from_string (stk_json_get_string (object, "role"));
  self->info->rank = get_count (object, "rank");
  self->info->local_rank = get_count (object, "local_rank");
  self->info->world_size = get_count (object, "world_size");
  self->info->name = dup_string (object, "name");
  self->info->user = dup_string (object, "user");
  self->info->command = stk_json_dup_strv (object, "command");
  self->info->cwd = dup_string (object, "cwd");
  self->info->container = dup_string (object, "container");
  self->info->runtime = stk_runtime_from_string (stk_json_get_string (runtime, "kind"));
  self->info->runtime_prefix = dup_string (runtime, "prefix");

  self->sampler = g_intern_string (stk_json_get_string (object, "sampler"));
  /* The first release had one sampler, and did not name it. */
  if (self->sampler == NULL && stk_json_get_string (object, "outcome") != NULL)
    self->sampler = "py-spy";
  self->mode = stk_mode_from_string (stk_json_get_string (object, "mode"));
  self->info->age = get_amount (object, "age_seconds");
  self->offset = get_amount (object, "offset");
  self->seconds = get_amount (object, "seconds");
  self->rate = get_count (object, "rate");
  self->samples = stk_json_get_int (object, "samples", -1);
  self->errors = stk_json_get_int (object, "errors", -1);
  self->exited = stk_json_get_boolean (object, "exited", FALSE);
  self->joined = stk_json_get_boolean (object, "joined", FALSE);
  self->outcome = stk_outcome_from_string (stk_json_get_string (object, "outcome"));
  self->other_outcome = stk_outcome_from_string (stk_json_get_string (object, "other_outcome"));
  self->detail = dup_string (object, "detail");
  for (guint i = 0; threads != NULL && i < json_array_get_length (threads); i++)
    if (JSON_NODE_HOLDS_OBJECT (json_array_get_element (threads, i)))
      read_thread (self, json_array_get_object_element (threads, i));
  return self;
}

const char *
stk_recorded_process_find_misread (const StkRecordedProcess *self, JsonObject *object)
{
  g_return_val_if_fail (self != NULL, NULL);

  const struct
  {
    const char *name;
    gboolean is_known;
  } members[] = {
    { "role", self->info->role != STK_ROLE_UNKNOWN },
    { "mode", self->mode != STK_MODE_UNKNOWN },
    { "rank", self->info->rank >= 0 },
    { "ppid", self->info->ppid >= 0 },
    { "rate", self->rate >= 0 },
    { "seconds", self->seconds >= 0 },
  };

  for (guint i = 0; object != NULL && i < G_N_ELEMENTS (members); i++)
    if (!members[i].is_known && json_object_has_member (object, members[i].name)
        && !json_object_get_null_member (object, members[i].name))
      return members[i].name;
  return NULL;
}

static void
add_host (JsonBuilder *builder, const StkRecordedHost *host)
{
  json_builder_begin_object (builder);
  stk_json_add_string (builder, "name", host->name);
  stk_json_add_string (builder, "py_spy_version", host->sampler_version);
  json_builder_set_member_name (builder, "clock_offset");
  if (isfinite (host->clock_offset))
    json_builder_add_double_value (builder, round (host->clock_offset * 1e6) / 1e6);
  else
    json_builder_add_null_value (builder);
  stk_json_add_string (builder, "error", host->error);
  json_builder_end_object (builder);
}

static void
read_host (StkRecordingInfo *recording, JsonObject *object)
{
  g_autofree char *name = dup_string (object, "name");
  StkRecordedHost *host;

  if (name == NULL)
    return;
  host = stk_recording_info_add_host (recording, name);
  host->sampler_version = dup_string (object, "py_spy_version");
  host->clock_offset = stk_json_get_double (object, "clock_offset", NAN);
  host->error = dup_string (object, "error");
}

static void
add_episode (JsonBuilder *builder, const StkRecordingInfo *recording)
{
  const StkEpisode *episode = &recording->episode;

  stk_json_begin_object (builder, "episode");
  stk_json_add_string (builder, "trigger", stk_trigger_to_string (episode->trigger));
  stk_json_add_amount (builder, "start", recording->episode_start);
  stk_json_add_amount (builder, "end", recording->episode_end);
  stk_json_add_boolean (builder, "ongoing", episode->ongoing);
  stk_json_add_string (builder, "summary", episode->summary);
  stk_json_add_string (builder, "process", episode->process);
  stk_json_add_count (builder, "tid", episode->tid);
  stk_json_add_amount (builder, "usual_seconds", episode->usual_seconds);
  stk_json_add_amount (builder, "step_seconds", episode->step_seconds);
  stk_json_add_amount (builder, "times_slower", episode->times_slower);
  stk_json_add_count (builder, "exit_status", episode->exit_status);
  stk_json_add_count (builder, "exit_signal", episode->exit_signal);
  json_builder_end_object (builder);
}

static void
read_episode (StkRecordingInfo *recording, JsonObject *object)
{
  double start = get_amount (object, "start"), end = get_amount (object, "end");

  if (start < 0 || end < start || end > G_MAXINT)
    return;
  recording->episode_start = start;
  recording->episode_end = end;
  recording->episode = (StkEpisode){
    .trigger = stk_trigger_from_string (stk_json_get_string (object, "trigger")),
    .ongoing = stk_json_get_boolean (object, "ongoing", FALSE),
    .summary = dup_string (object, "summary"),
    .process = dup_string (object, "process"),
    .tid = stk_json_get_int (object, "tid", -1),
    .usual_seconds = get_amount (object, "usual_seconds"),
    .step_seconds = get_amount (object, "step_seconds"),
    .times_slower = get_amount (object, "times_slower"),
    .exit_status = get_count (object, "exit_status"),
    .exit_signal = get_count (object, "exit_signal"),
  };
}

void
stk_recording_info_add_members (JsonBuilder *builder, const StkRecordingInfo *recording)
{
  g_return_if_fail (recording != NULL);

  stk_json_add_string (builder, "kind", recording->kind);
  stk_json_add_string (builder, "name", recording->name);
  stk_json_add_string (builder, "job_kind", recording->job_kind);
  if (recording->job_age > 0)
    stk_json_add_amount (builder, "job_age_seconds", recording->job_age);
  add_time (builder, "started", recording->started);
  add_time (builder, "ended", recording->ended);
  stk_json_add_string (builder, "stakeout_version", recording->stakeout_version);
  stk_json_begin_array (builder, "hosts");
  for (guint i = 0; i < recording->hosts->len; i++)
    add_host (builder, &g_array_index (recording->hosts, StkRecordedHost, i));
  json_builder_end_array (builder);

  stk_json_begin_object (builder, "options");
  stk_json_add_amount (builder, "duration", recording->duration);
  stk_json_add_count (builder, "rate", recording->rate);
  stk_json_add_string (builder, "mode", stk_mode_to_string (recording->mode));
  stk_json_add_boolean (builder, "blocking", recording->blocking);
  stk_json_add_boolean (builder, "native", recording->native);
  stk_json_add_string (builder, "format", recording->svg_record ? "svg" : "speedscope");
  stk_json_add_boolean (builder, "elevated", recording->elevated);
  if (recording->save_arguments)
    stk_json_add_boolean (builder, "save_arguments", TRUE);
  json_builder_end_object (builder);

  if (recording->processes_left_out)
    stk_json_add_boolean (builder, "processes_left_out", TRUE);
  if (recording->episode_start >= 0)
    add_episode (builder, recording);
  if (recording->command == NULL)
    return;
  stk_json_add_strv (builder, "command", (const char *const *) recording->command);
  stk_json_add_count (builder, "exit_status", recording->exit_status);
  stk_json_add_count (builder, "exit_signal",
                      recording->exit_signal > 0 ? recording->exit_signal : -1);
  stk_json_add_boolean (builder, "still_running", recording->still_running);
}

char *
stk_recording_info_to_json (const StkRecordingInfo *recording)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  json_builder_begin_object (builder);
  stk_json_add_string (builder, "format", STK_REPORT_FORMAT);
  stk_json_add_count (builder, "version", STK_REPORT_VERSION);
  stk_recording_info_add_members (builder, recording);
  json_builder_end_object (builder);
  return stk_json_to_text (builder);
}

StkRecordingInfo *
stk_recording_info_from_json (JsonObject *object)
{
  StkRecordingInfo *recording = stk_recording_info_new ();
  JsonObject *options = stk_json_get_object (object, "options");
  JsonArray *hosts = stk_json_get_array (object, "hosts");

  recording->kind = dup_string (object, "kind");
  recording->name = dup_string (object, "name");
  recording->job_kind = dup_string (object, "job_kind");
  recording->job_age = MAX (get_amount (object, "job_age_seconds"), 0);
  recording->started = get_time (object, "started");
  recording->ended = get_time (object, "ended");
  g_free (recording->stakeout_version);
  recording->stakeout_version = dup_string (object, "stakeout_version");
  for (guint i = 0; hosts != NULL && i < json_array_get_length (hosts); i++)
    read_host (recording, stk_json_as_object (json_array_get_element (hosts, i)));

  recording->duration = get_amount (options, "duration");
  recording->rate = get_count (options, "rate");
  recording->mode = stk_mode_from_string (stk_json_get_string (options, "mode"));
  recording->blocking = stk_json_get_boolean (options, "blocking", FALSE);
  recording->native = stk_json_get_boolean (options, "native", FALSE);
  recording->svg_record = g_strcmp0 (stk_json_get_string (options, "format"), "svg") == 0;
  recording->elevated = stk_json_get_boolean (options, "elevated", FALSE);
  recording->save_arguments = stk_json_get_boolean (options, "save_arguments", FALSE);

  recording->processes_left_out = stk_json_get_boolean (object, "processes_left_out", FALSE);

  recording->command = stk_json_dup_strv (object, "command");
  recording->exit_status = get_count (object, "exit_status");
  recording->exit_signal = get_count (object, "exit_signal");
  recording->still_running = stk_json_get_boolean (object, "still_running", FALSE);
  read_episode (recording, stk_json_get_object (object, "episode"));
  return recording;
}
