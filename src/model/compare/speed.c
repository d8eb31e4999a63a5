#include "model/compare/speed.h"

#include "base/text.h"
#include "model/compare/pace.h"

#include <glib/gi18n.h>
#include <math.h>

/* Two runs of one command differ by this much on a quiet machine: in starting and ending py-spy,
 * and with the state of caches and the clock rate. */
#define COMMAND_NOISE_SECONDS 0.2
#define COMMAND_NOISE_SHARE 0.03

/* Sampling covers a run if no more than this is left out at its ends. */
#define UNSAMPLED_SECONDS 1
#define UNSAMPLED_SHARE 0.1

/* A thread with this share of the CPU time works alone, so if it waited for a core, other programs
 * were the cause. */
#define LONE_THREAD_SHARE 0.9

/* Two ways to time a trace agree if they are this close. */
#define AGREEMENT 0.1

/* Sums of the same weights in another order differ in their last digits. */
#define ROUNDING 1e-6

/* A function is named if it holds this much of the largest change of any. */
#define MOST_OF_THE_CHANGE 0.6

/* One side as a run. */
typedef struct
{
  StkSpeedState state; /* STK_SPEED_MEASURED if it is a whole one */
  double seconds;
  double noise;
  double queued;     /* seconds that other programs kept it from a core, as far as is known */
  double per_weight; /* seconds; 0 unless its weights cover the run */
} Run;

/* `threads` is NULL for all. */
static double
find_longest_thread (const StkProfile *profile, GArray *threads)
{
  StkQuery query = { .threads = threads };
  g_autoptr (GArray) ids = stk_query_select_threads (&query, profile);
  double longest = 0;

  for (guint i = 0; i < ids->len; i++)
    longest = MAX (longest, stk_profile_thread (profile, g_array_index (ids, guint32, i))->total);
  return longest;
}

/* Where py-spy lagged, a sample stands for more time than its rate says. */
static double
find_seconds_per_weight (const StkCapture *capture)
{
  double seconds = 0, rounds = 0;

  if (capture->profile->unit == STK_UNIT_SECONDS)
    return 1;
  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);

      if (process->mode != STK_MODE_WALL || process->seconds <= 0 || process->total == 0)
        continue;
      seconds += process->seconds;
      rounds += find_longest_thread (capture->profile, process->threads);
    }
  return rounds > 0 ? seconds / rounds : capture->profile->interval;
}

/* From the first sample of any process to the last; 0 if unknown. */
static double
find_sampled_seconds (const StkCapture *capture)
{
  double first = INFINITY, last = 0;

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *recorded = stk_capture_process (capture, i);

      if (recorded->seconds <= 0)
        continue;
      first = MIN (first, MAX (recorded->offset, 0));
      last = MAX (last, MAX (recorded->offset, 0) + recorded->seconds);
    }
  return MAX (last - first, 0);
}

/* Of several busy threads, each may have waited for the others, which is part of their speed. */
static double
find_queued_seconds (const StkCapture *capture)
{
  const StkThreadClock *busiest = NULL;
  double cpu_seconds = 0;

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const GArray *threads = stk_capture_process (capture, i)->clocks;

      for (guint j = 0; j < threads->len; j++)
        {
          const StkThreadClock *thread = &g_array_index (threads, StkThreadClock, j);

          cpu_seconds += MAX (thread->cpu_seconds, 0);
          if (busiest == NULL || thread->cpu_seconds > busiest->cpu_seconds)
            busiest = thread;
        }
    }
  if (busiest == NULL || busiest->cpu_seconds < LONE_THREAD_SHARE * cpu_seconds)
    return 0;
  return MAX (busiest->runqueue_seconds, 0);
}

static Run
time_command (const StkCapture *capture, gboolean whole_run)
{
  const StkRecordingInfo *recording = capture->recording;
  double sampled = find_sampled_seconds (capture);
  Run run = { STK_SPEED_MEASURED, sampled, .queued = find_queued_seconds (capture) };

  if (recording->started != NULL && recording->ended != NULL)
    run.seconds = (double) g_date_time_difference (recording->ended, recording->started)
                  / G_TIME_SPAN_SECOND;
  run.noise = COMMAND_NOISE_SECONDS + COMMAND_NOISE_SHARE * run.seconds;
  if (sampled >= run.seconds * (1 - UNSAMPLED_SHARE) - UNSAMPLED_SECONDS)
    run.per_weight = find_seconds_per_weight (capture);

  if (recording->still_running)
    run.state = STK_SPEED_UNFINISHED;
  else if (recording->exit_status != 0 && !whole_run)
    run.state = STK_SPEED_FAILED;
  return run;
}

/* py-spy waits a random time between samples, so their number tells a length only roughly. */
static Run
time_samples (const StkCapture *capture)
{
  const StkProfile *profile = capture->profile;
  Run run = { STK_SPEED_MEASURED, find_sampled_seconds (capture), COMMAND_NOISE_SECONDS,
              .per_weight = find_seconds_per_weight (capture) };

  if (run.seconds == 0)
    {
      run.seconds = find_longest_thread (profile, NULL) * run.per_weight;
      run.noise = STK_DIFF_NOISE_LIMIT * sqrt (2 * run.seconds * profile->interval);
    }
  return run;
}

static gboolean
is_command (const StkCapture *capture)
{
  return g_strcmp0 (capture->recording->kind, "command") == 0;
}

static Run
time_run (const StkCapture *capture, gboolean whole_run)
{
  Run run = { STK_SPEED_NOT_RUNS };

  if (is_command (capture))
    run = time_command (capture, whole_run);
  else if (stk_profile_is_trace (capture->profile))
    run = (Run){ STK_SPEED_MEASURED, find_longest_thread (capture->profile, NULL),
                 .per_weight = 1 };
  else if (whole_run)
    run = time_samples (capture);
  return run.seconds > 0 ? run : (Run){ STK_SPEED_NOT_RUNS };
}

/* A trace does not say whether its threads ran together or in turn. With as many on both sides,
 * their sums compare like with like; otherwise the sums and the longest threads have to agree. */
static void
compare_traces (StkSpeed *self, const StkProfile *before, const StkProfile *after)
{
  if (before->threads->len == after->threads->len)
    {
      self->before = before->total;
      self->after = after->total;
    }
  else if (fabs (log (after->total / before->total / (self->after / self->before))) > AGREEMENT)
    self->state = STK_SPEED_OTHER_THREADS;
  self->noise = ROUNDING * self->before;
}

static StkSpeed
compare_runs (const StkCapture *before, const StkCapture *after, gboolean whole_runs)
{
  Run first, second;
  StkSpeed speed;

  first = time_run (before, whole_runs);
  second = time_run (after, whole_runs);
  speed = (StkSpeed){ first.state != STK_SPEED_MEASURED ? first.state : second.state, first.seconds,
                      second.seconds, MAX (first.noise, second.noise) };

  /* A trace leaves out the interpreter's start, and its tracer slows the rest down. */
  if (first.state == STK_SPEED_NOT_RUNS || second.state == STK_SPEED_NOT_RUNS
      || (!whole_runs && is_command (before) != is_command (after)))
    return (StkSpeed){ STK_SPEED_NOT_RUNS };

  speed.noise += MAX (
      speed.after > speed.before ? second.queued - first.queued : first.queued - second.queued, 0);
  if (speed.state == STK_SPEED_MEASURED && first.per_weight > 0 && second.per_weight > 0
      && stk_capture_modes_agree (before, after))
    speed.clock = (StkDiffClock){ first.per_weight, second.per_weight,
                                  is_command (before) ? speed.noise / speed.before : 0,
                                  is_command (before)
                                      && stk_capture_get_mode (before) == STK_MODE_WALL };

  if (stk_profile_is_trace (before->profile) && stk_profile_is_trace (after->profile))
    compare_traces (&speed, before->profile, after->profile);
  else if (first.state == STK_SPEED_MEASURED && second.state == STK_SPEED_UNFINISHED
           && speed.after > speed.before + speed.noise)
    speed.state = STK_SPEED_AT_BEST;
  return speed;
}

StkSpeed
stk_speed_compare (const StkCapture *before, const StkCapture *after, gboolean whole_runs)
{
  StkSpeed speed;
  StkPace pace;

  g_return_val_if_fail (before != NULL && after != NULL, (StkSpeed){ STK_SPEED_NOT_RUNS });

  speed = compare_runs (before, after, whole_runs);
  if (speed.state <= STK_SPEED_AT_BEST || !stk_pace_compare (before, after, &pace))
    return speed;
  return (StkSpeed){
    STK_SPEED_MEASURED,
    pace.before,
    pace.after,
    pace.noise,
    .clock = { before->profile->interval / pace.steps_before,
               after->profile->interval / pace.steps_after, pace.noise / pace.before },
    .work = pace.of_requests ? STK_WORK_REQUEST : STK_WORK_STEP,
  };
}

double
stk_speed_get_speedup (const StkSpeed *self)
{
  g_return_val_if_fail (self != NULL, -1);

  return self->state == STK_SPEED_MEASURED ? self->before / self->after : -1;
}

double
stk_speed_get_slowdown (const StkSpeed *self)
{
  g_return_val_if_fail (self != NULL, 0);

  if (self->state > STK_SPEED_AT_BEST || fabs (self->after - self->before) <= self->noise)
    return 0;
  return 100 * (self->after / self->before - 1);
}

static char *
format_seconds (double seconds)
{
  return seconds < 0.1 ? g_strdup_printf (_ ("%.2f ms"), 1000 * seconds)
                       : g_strdup_printf (_ ("%.3f s"), seconds);
}

static char *
describe_times (const StkSpeed *self)
{
  g_autofree char *before = format_seconds (self->before);
  g_autofree char *after = format_seconds (self->after);
  double slowdown = stk_speed_get_slowdown (self);

  if (self->state == STK_SPEED_AT_BEST)
    /* Translators: a percentage, the time now and the time before. */
    return g_strdup_printf (
        _ ("The same work takes at least %.1f%% longer: the command was still running after %s, where it took %s before."),
        slowdown, after, before);
  if (slowdown > 0)
    /* Translators: a percentage, the time now and the time before. */
    return g_strdup_printf (_ ("The same work takes %.1f%% longer: %s, up from %s."), slowdown,
                            after, before);
  if (slowdown < 0)
    /* Translators: a factor, the time now and the time before. */
    return g_strdup_printf (_ ("The same work runs %.2f times as fast: %s, down from %s."),
                            stk_speed_get_speedup (self), after, before);
  /* Translators: the time now and the time before. */
  return g_strdup_printf (
      _ ("No change in speed stands out from the noise: the same work takes %s, and took %s before."),
      after, before);
}

static char *
describe_pace (const StkSpeed *self)
{
  gboolean step = self->work == STK_WORK_STEP;
  double slowdown = stk_speed_get_slowdown (self);

  if (slowdown > 0)
    /* Translators: a percentage, the time now and the time before. */
    return g_strdup_printf (step ? _ ("%.0f%% slower: a step takes %.0f ms, up from %.0f ms.")
                                 : _ ("%.0f%% slower: a request takes %.0f ms, up from %.0f ms."),
                            slowdown, 1000 * self->after, 1000 * self->before);
  if (slowdown < 0)
    /* Translators: a factor, the time now and the time before. */
    return g_strdup_printf (step ? _ ("%.1fx faster: a step takes %.0f ms, down from %.0f ms.")
                                 : _ ("%.1fx faster: a request takes %.0f ms, down from %.0f ms."),
                            stk_speed_get_speedup (self), 1000 * self->after, 1000 * self->before);
  return g_strdup_printf (
      step ? _ (
          "No change in speed stands out from the noise: a step takes %.0f ms, and took %.0f ms before.")
           : _ (
               "No change in speed stands out from the noise: a request takes %.0f ms, and took %.0f ms before."),
      1000 * self->after, 1000 * self->before);
}

static gboolean
is_own (const StkDiffRow *row)
{
  return row->name[0] != '<' && !row->library;
}

/* Callers change by as much as the function that made the difference, but by a smaller factor. */
static const StkDiffRow *
find_cause (const StkDiff *diff, double sign)
{
  const StkDiffRow *best = NULL;
  double most = 0, best_factor = 0;

  for (guint i = 0; i < diff->rows->len; i++)
    {
      const StkDiffRow *row = &g_array_index (diff->rows, StkDiffRow, i);

      most = MAX (most, is_own (row) ? sign * (row->total.after - row->total.before) : 0);
    }
  for (guint i = 0; i < diff->rows->len; i++)
    {
      const StkDiffRow *row = &g_array_index (diff->rows, StkDiffRow, i);
      double change = sign * (row->total.after - row->total.before);
      double factor = change / MAX (row->total.after, row->total.before);

      if (is_own (row) && !row->total.noise && change >= MOST_OF_THE_CHANGE * most
          && factor > best_factor)
        {
          best = row;
          best_factor = factor;
        }
    }
  return best;
}

static char *
describe_cause (const StkSpeed *self, const StkDiff *diff)
{
  double slowdown = stk_speed_get_slowdown (self);
  const StkDiffRow *row = diff != NULL && slowdown != 0 ? find_cause (diff, slowdown > 0 ? 1 : -1)
                                                        : NULL;
  g_autofree char *name = row != NULL ? stk_text_printable (row->name) : NULL;

  if (row == NULL)
    return NULL;
  if (row->total.after == 0 || row->total.before == 0)
    /* Translators: %s is a function. */
    return g_strdup_printf (row->total.after == 0 ? _ ("`%s` is gone.") : _ ("`%s` is new."), name);
  /* Translators: %s is a function. */
  return g_strdup_printf (_ ("Most of the difference is in `%s`."), name);
}

char *
stk_speed_dup_summary (const StkSpeed *self, const StkDiff *diff)
{
  g_autofree char *pace = NULL;
  g_autofree char *cause = NULL;
  static const char *const reasons[] = {
    [STK_SPEED_NOT_RUNS] = N_ (
        "Speed was not compared, because these are not two whole runs, and no loop could be timed in both."),
    [STK_SPEED_UNFINISHED] = N_ (
        "Speed was not compared, because a command was still running when its recording ended."),
    [STK_SPEED_FAILED] = N_ (
        "Speed was not compared, because a command failed and may not have done all its work."),
    [STK_SPEED_OTHER_THREADS] = N_ (
        "Speed was not compared, because the traces share the work out among different numbers of threads."),
  };

  g_return_val_if_fail (self != NULL, NULL);

  if (self->state > STK_SPEED_AT_BEST)
    return g_strdup (_ (reasons[self->state]));
  if (self->work == STK_WORK_RUN)
    return describe_times (self);
  pace = describe_pace (self);
  cause = describe_cause (self, diff);
  return g_strjoin (" ", pace, cause, NULL);
}
