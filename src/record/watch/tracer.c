#include "config.h"

#include "record/watch/tracer.h"

#include "base/text.h"
#include "samplers/probe/probe.h"

#include <glib/gi18n.h>
#include <math.h>

/* Listing is frequent at the start, and after a process has ended, when others are likely to come.
 */
#define SHORTEST_PAUSE 0.05
#define LONGEST_PAUSE 3.0
/* When all processes have ended, their supervisor gets this long to start others. */
#define RESTART_SECONDS 0.5
#define MAX_MISSES 3
#define ANSWER_MS 3000
#define LONGEST_RETRY_PAUSE 30.0
/* A host that is away for this long may have been taken from the job. */
#define LOST_SECONDS 30
#define GIVE_UP_SECONDS 300

typedef enum
{
  STATE_WAITING, /* for another try */
  STATE_RUNNING,
  STATE_OVER,
} State;

typedef struct
{
  StkTracer *tracer; /* NULL once that is gone */
  StkProcess *process;
  StkProcess *info; /* a copy, whose role is kept up to date */
  GCancellable *stop;
  State state;
  gboolean chosen;
  guint misses;
  double lost; /* when its host was; NAN while that is there */
  gboolean mourned;
} Member;

struct _StkTracer
{
  GObject parent_instance;

  StkFleet *fleet;
  StkTargets *targets;
  StkTracerScope scope;
  StkRecordOptions options;
  StkHistory *history;
  GHashTable *members;    /* by StkProcess */
  GHashTable *lost_hosts; /* names */
  gboolean has_sampled;
  gboolean stopped;

  guint tick_timer;
  double last_change;
  double next_retry;

  GTask *task; /* a dump or the stop */
  guint n_awaited;
  guint answer_timer;
};

enum
{
  EXITED,
  FAILED,
  REMARK,
  OVER,
  N_SIGNALS,
};

G_DEFINE_FINAL_TYPE (StkTracer, stk_tracer, G_TYPE_OBJECT)

static guint signals[N_SIGNALS];

static void
member_clear (gpointer data)
{
  Member *self = data;

  stk_process_unref (self->process);
  stk_process_unref (self->info);
  g_object_unref (self->stop);
}

static void
member_unref (Member *self)
{
  g_rc_box_release_full (self, member_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Member, member_unref)

static void
member_leave (gpointer data)
{
  Member *self = data;

  if (self->state == STATE_RUNNING)
    stk_history_end_run (self->tracer->history, self->process, STK_OUTCOME_OK, NULL, FALSE,
                         stk_history_get_time (self->tracer->history));
  self->tracer = NULL;
  g_cancellable_cancel (self->stop);
  member_unref (self);
}

static double
get_time (StkTracer *self)
{
  return stk_history_get_time (self->history);
}

/* Waiting for the hosts' answers */

static void
finish_task (gpointer data)
{
  StkTracer *self = data;
  g_autoptr (GTask) task = g_steal_pointer (&self->task);

  g_clear_handle_id (&self->answer_timer, g_source_remove);
  g_task_return_boolean (task, TRUE);
}

static void
note_answer (StkTracer *self)
{
  if (self->task != NULL && --self->n_awaited == 0)
    finish_task (self);
}

static void
begin_task (StkTracer *self, GAsyncReadyCallback callback, gpointer user_data)
{
  self->task = g_task_new (self, NULL, callback, user_data);
  self->answer_timer = g_timeout_add_once (ANSWER_MS, finish_task, self);
  self->n_awaited = 1;
}

/* Hosts */

static void
note_host (StkTracer *self, const char *name, const char *error)
{
  StkHost *host = stk_fleet_get_host (self->fleet, name);
  g_autofree char *shown = stk_text_printable (name);
  g_autofree char *remark = NULL;

  stk_history_set_host (self->history, name,
                        host != NULL ? stk_host_get_info (host)->clock_offset : NAN, error,
                        get_time (self));
  if (error != NULL && g_hash_table_add (self->lost_hosts, g_strdup (name)))
    remark = g_strdup_printf (_ ("The connection to %s was lost."), shown);
  else if (error == NULL && g_hash_table_remove (self->lost_hosts, name))
    remark = g_strdup_printf (_ ("%s is connected again."), shown);
  if (remark != NULL && !self->stopped)
    g_signal_emit (self, signals[REMARK], 0, remark);
}

static void
note_missed_host (gpointer name, gpointer reason, gpointer data)
{
  StkTracer *self = data;

  if (reason != NULL)
    stk_history_set_host (self->history, name, NAN, reason, get_time (self));
}

static void
admit_hosts (StkTracer *self)
{
  g_auto (GStrv) names = stk_targets_admit_hosts (self->targets, self->fleet);

  for (guint i = 0; names[i] != NULL; i++)
    {
      g_autofree char *remark = g_strdup_printf (_ ("%s has joined."), names[i]);

      stk_history_set_host (self->history, names[i], NAN, NULL, -INFINITY);
      g_signal_emit (self, signals[REMARK], 0, remark);
    }
}

/* Runs */

static void tick_cb (gpointer data);

static void
schedule_tick (StkTracer *self)
{
  double pause = CLAMP ((get_time (self) - self->last_change) / 2, SHORTEST_PAUSE, LONGEST_PAUSE);

  g_clear_handle_id (&self->tick_timer, g_source_remove);
  if (!self->stopped)
    self->tick_timer = g_timeout_add_once ((guint) (pause * 1000), tick_cb, self);
}

static void
emit_exit (Member *member, int wait_status, gboolean lost)
{
  g_autoptr (StkProcess) process = stk_process_copy (member->info);
  StkExitNote note = { process, member->chosen, lost, wait_status,
                       isnan (member->lost) ? get_time (member->tracer) : member->lost };

  if (!member->mourned)
    g_signal_emit (member->tracer, signals[EXITED], 0, &note);
  member->mourned = TRUE;
}

static void
judge_run (Member *member, const StkSamplerRun *run, gboolean exited)
{
  StkTracer *self = member->tracer;
  gboolean may_pass = run->outcome == STK_OUTCOME_PROBE_FAILED || run->outcome == STK_OUTCOME_FAILED
                      || run->outcome == STK_OUTCOME_OK;

  member->misses = run->result->seconds > LOST_SECONDS ? 1 : member->misses + 1;
  if (exited)
    emit_exit (member, run->result->target_status, FALSE);
  else if (g_cancellable_is_cancelled (member->stop))
    return;
  else if (run->outcome == STK_OUTCOME_HOST_LOST && self->scope == STK_TRACER_JOB)
    {
      member->state = STATE_WAITING;
      member->misses = 0;
      member->lost = isnan (member->lost) ? get_time (self) : member->lost;
    }
  else if (may_pass && member->misses < MAX_MISSES)
    member->state = STATE_WAITING;
  else
    g_signal_emit (self, signals[FAILED], 0, member->process, run);
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (Member) member = data;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);
  g_autoptr (StkTracer) self = member->tracer != NULL ? g_object_ref (member->tracer) : NULL;
  gboolean exited = run->result->target_exited || run->outcome == STK_OUTCOME_GONE;
  StkOutcome outcome = exited ? STK_OUTCOME_EXITED : run->outcome;

  if (self == NULL)
    return;
  /* A probe that is stopped may be too busy to say that all went well. */
  if (!exited && g_cancellable_is_cancelled (member->stop))
    outcome = STK_OUTCOME_OK;
  member->state = STATE_OVER;
  stk_history_end_run (self->history, member->process, outcome, run->detail, exited,
                       get_time (self));
  if (outcome == STK_OUTCOME_HOST_LOST)
    note_host (self, member->process->host,
               run->detail != NULL ? run->detail : "The connection was lost.");
  judge_run (member, run, exited);
  if (self->stopped)
    note_answer (self);
  /* In a job whose workers come and go all the time, listing must not run all the time. */
  else if (get_time (self) - self->last_change > LONGEST_PAUSE)
    {
      self->last_change = get_time (self) - RESTART_SECONDS;
      schedule_tick (self);
    }
}

static void
take_chunks (GBytes *chunks, gpointer data)
{
  Member *member = data;
  StkTracer *self = member->tracer;

  if (self == NULL)
    return;
  self->has_sampled = TRUE;
  member->lost = NAN;
  member->mourned = FALSE;
  stk_history_append (self->history, member->process, chunks, get_time (self));
}

static void
start_run (Member *member)
{
  static const StkRunListener listener = { .take_data = take_chunks };
  StkTracer *self = member->tracer;

  member->state = STATE_RUNNING;
  note_host (self, member->process->host, NULL);
  stk_sampler_record_async (&stk_probe_sampler, self->fleet, member->process, &self->options, 0,
                            &listener, member->stop, ran_cb, g_rc_box_acquire (member));
}

/* Members */

static void
take_in (StkTracer *self, StkProcess *process, gboolean chosen)
{
  Member *member = g_hash_table_lookup (self->members, process);

  stk_history_set_process (self->history, process, get_time (self));
  if (member != NULL)
    {
      stk_process_update_role (member->info, process);
      return;
    }
  member = g_rc_box_new (Member);
  *member = (Member){
    .tracer = self,
    .process = stk_process_ref (process),
    .info = stk_process_copy (process),
    .stop = g_cancellable_new (),
    .chosen = chosen,
    .lost = NAN,
  };
  g_hash_table_insert (self->members, process, member);
  start_run (member);
}

static gboolean
is_forgotten (gpointer process, gpointer member, gpointer listed)
{
  return ((Member *) member)->state == STATE_OVER && !g_hash_table_contains (listed, process);
}

/* A launcher looks like any other program until it has started its ranks. */
static void
take_in_fleet (StkTracer *self, const StkJob *job)
{
  for (guint i = 0; i < job->processes->len; i++)
    {
      StkProcess *process = job->processes->pdata[i];
      const Member *member = g_hash_table_lookup (self->members, process);
      gboolean works = process->role != STK_ROLE_LAUNCHER && process->role != STK_ROLE_HELPER;

      if (works || member != NULL)
        take_in (self, process, FALSE);
      if (!works && member != NULL)
        g_cancellable_cancel (member->stop);
    }
}

static void
jobs_changed_cb (StkTracer *self)
{
  GPtrArray *jobs = stk_fleet_get_jobs (self->fleet);
  g_autoptr (GHashTable) listed = g_hash_table_new (stk_process_hash, stk_process_equal);
  g_autoptr (GPtrArray) newcomers = NULL;

  if (self->scope == STK_TRACER_JOB && !self->stopped && stk_targets_may_grow (self->targets))
    {
      admit_hosts (self);
      newcomers = stk_targets_list_newcomers (self->targets, jobs);
    }
  for (guint i = 0; i < jobs->len && !self->stopped; i++)
    {
      const StkJob *job = jobs->pdata[i];

      for (guint j = 0; j < job->processes->len; j++)
        g_hash_table_add (listed, job->processes->pdata[j]);
      if (self->scope == STK_TRACER_FLEET)
        take_in_fleet (self, job);
    }
  for (guint i = 0; newcomers != NULL && i < newcomers->len && !self->stopped; i++)
    take_in (self, newcomers->pdata[i], FALSE);
  g_hash_table_foreach_remove (self->members, is_forgotten, listed);
}

/* Gives the seconds for which its host has been lost, or 0. */
static double
try_again (StkTracer *self, Member *member)
{
  StkHost *host = stk_fleet_get_host (self->fleet, member->process->host);
  double away = isnan (member->lost) ? 0 : get_time (self) - member->lost;

  if (away == 0 || (host != NULL && stk_host_get_state (host) == STK_HOST_READY))
    {
      start_run (member);
      return 0;
    }
  if (away > LOST_SECONDS)
    emit_exit (member, -1, TRUE);
  return away;
}

static void
tick_cb (gpointer data)
{
  g_autoptr (StkTracer) self = g_object_ref (data);
  StkHost *local = stk_fleet_get_local (self->fleet);
  g_autoptr (GList) members = g_hash_table_get_values (self->members);
  gboolean any_left = FALSE, any_lost = FALSE;
  double now = get_time (self), shortest_away = LONGEST_RETRY_PAUSE;

  self->tick_timer = 0;
  for (GList *link = members; link != NULL; link = link->next)
    {
      Member *member = link->data;
      double away = member->state == STATE_WAITING ? try_again (self, member) : 0;

      any_left |= member->state != STATE_OVER && away < GIVE_UP_SECONDS;
      any_lost |= away > 0;
      shortest_away = away > 0 ? MIN (shortest_away, away) : shortest_away;
    }
  if (any_lost && now >= self->next_retry)
    {
      self->next_retry = now + MAX (shortest_away, 1);
      stk_fleet_retry (self->fleet);
    }

  if (self->scope == STK_TRACER_FLEET)
    any_left = stk_host_get_state (local) != STK_HOST_FAILED;
  else if (!any_left && self->scope == STK_TRACER_JOB)
    any_left = now - self->last_change < 2 * RESTART_SECONDS
               || (self->has_sampled
                   && stk_targets_may_return (self->targets, stk_fleet_get_jobs (self->fleet)));
  if (!any_left)
    {
      g_signal_emit (self, signals[OVER], 0);
      return;
    }
  if (self->scope == STK_TRACER_FLEET
      || (self->scope == STK_TRACER_JOB && stk_targets_may_grow (self->targets)))
    stk_fleet_refresh_async (self->fleet, NULL, NULL, NULL);
  schedule_tick (self);
}

/* Dumps */

typedef struct
{
  Member *member;
  GTask *task;
} Dumping;

static void
dumped_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Dumping *dumping = data;
  g_autoptr (Member) member = dumping->member;
  g_autoptr (GTask) task = dumping->task;
  g_autoptr (StkSamplerRun) run = stk_sampler_run_finish (result);
  StkTracer *self = g_task_get_source_object (task);

  if (task != self->task)
    return;
  if (run->dump != NULL)
    stk_history_set_dump (self->history, member->process, run->result->data);
  note_answer (self);
}

void
stk_tracer_dump_async (StkTracer *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GHashTableIter iter;
  Member *member;

  g_return_if_fail (STK_IS_TRACER (self) && self->task == NULL);

  begin_task (self, callback, user_data);
  for (g_hash_table_iter_init (&iter, self->members);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &member);)
    {
      stk_history_set_dump (self->history, member->process, NULL);
      if (member->state != STATE_RUNNING || self->stopped)
        continue;
      self->n_awaited++;
      stk_sampler_dump_async (
          &stk_probe_sampler, self->fleet, member->process, 0, NULL, dumped_cb,
          g_memdup2 (&(Dumping){ g_rc_box_acquire (member), g_object_ref (self->task) },
                     sizeof (Dumping)));
    }
  note_answer (self);
}

void
stk_tracer_stop_async (StkTracer *self, GAsyncReadyCallback callback, gpointer user_data)
{
  GHashTableIter iter;
  Member *member;

  g_return_if_fail (STK_IS_TRACER (self) && self->task == NULL);

  self->stopped = TRUE;
  g_clear_handle_id (&self->tick_timer, g_source_remove);
  begin_task (self, callback, user_data);
  for (g_hash_table_iter_init (&iter, self->members);
       g_hash_table_iter_next (&iter, NULL, (gpointer *) &member);)
    {
      self->n_awaited += member->state == STATE_RUNNING;
      g_cancellable_cancel (member->stop);
    }
  note_answer (self);
}

gboolean
stk_tracer_has_sampled (StkTracer *self)
{
  g_return_val_if_fail (STK_IS_TRACER (self), FALSE);

  return self->has_sampled;
}

/* The object */

static void
stk_tracer_finalize (GObject *object)
{
  StkTracer *self = STK_TRACER (object);

  g_clear_handle_id (&self->tick_timer, g_source_remove);
  g_hash_table_unref (self->members);
  g_hash_table_unref (self->lost_hosts);
  g_clear_pointer (&self->targets, stk_targets_unref);
  stk_history_unref (self->history);
  g_object_unref (self->fleet);
  G_OBJECT_CLASS (stk_tracer_parent_class)->finalize (object);
}

static void
stk_tracer_class_init (StkTracerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_tracer_finalize;
  signals[EXITED] = g_signal_new ("exited", STK_TYPE_TRACER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[FAILED] = g_signal_new ("failed", STK_TYPE_TRACER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_POINTER);
  signals[REMARK] = g_signal_new ("remark", STK_TYPE_TRACER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[OVER] = g_signal_new ("over", STK_TYPE_TRACER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void
stk_tracer_init (StkTracer *self)
{
  self->members = g_hash_table_new_full (stk_process_hash, stk_process_equal, NULL, member_leave);
  self->lost_hosts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

StkTracer *
stk_tracer_new (StkFleet *fleet, StkTargets *targets, StkTracerScope scope, int rate,
                StkHistory *history)
{
  StkTracer *self;

  g_return_val_if_fail (STK_IS_FLEET (fleet) && history != NULL && rate > 0, NULL);
  g_return_val_if_fail ((targets == NULL) == (scope == STK_TRACER_FLEET), NULL);

  self = g_object_new (STK_TYPE_TRACER, NULL);
  self->fleet = g_object_ref (fleet);
  self->targets = targets != NULL ? stk_targets_ref (targets) : NULL;
  self->scope = scope;
  self->options = (StkRecordOptions){ .rate = rate, .mode = STK_MODE_WALL, .in_segments = TRUE };
  self->history = stk_history_ref (history);
  self->last_change = get_time (self) - (targets != NULL ? LONGEST_PAUSE : 0);
  if (scope != STK_TRACER_TARGETS)
    g_signal_connect_object (fleet, "jobs-changed", G_CALLBACK (jobs_changed_cb), self,
                             G_CONNECT_SWAPPED);
  if (targets != NULL)
    g_hash_table_foreach (targets->missed_hosts, note_missed_host, self);
  for (guint i = 0; targets != NULL && i < targets->processes->len; i++)
    take_in (self, targets->processes->pdata[i], TRUE);
  schedule_tick (self);
  return self;
}
