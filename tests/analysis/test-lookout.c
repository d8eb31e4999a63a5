/* When a watch saves, on simulated jobs that run for many minutes. */
#include "analysis/episodes/lookout.h"

#define TICK 0.05
#define ROUND_TICKS 10
#define LOOK_SECONDS 2

typedef struct
{
  const char *stack; /* "main:1 fit:7"; NULL where the sampler was held up */
  gboolean sleeps;
  guint wakes; /* since the tick before */
  double written;
} Sample;

/* One process with one thread, which is sampled at a random moment of each tick. */
typedef struct
{
  GRand *random;
  GArray *samples;
  double now;
  double next_sample;
  guint wakes;
  double written;
  double stall;
} Job;

static void
set_up (Job *job, gconstpointer data)
{
  *job = (Job){ g_rand_new_with_seed (7), g_array_new (FALSE, FALSE, sizeof (Sample)),
                .stall = 60 };
}

static void
tear_down (Job *job, gconstpointer data)
{
  g_rand_free (job->random);
  g_array_unref (job->samples);
}

static void
spend (Job *job, const char *stack, gboolean sleeps, double seconds)
{
  for (job->now += seconds; job->next_sample < job->now;)
    {
      g_array_append_vals (job->samples, &(Sample){ stack, sleeps, job->wakes, job->written }, 1);
      job->wakes = 0;
      job->next_sample = (job->samples->len + g_rand_double (job->random)) * TICK;
    }
  job->wakes += sleeps;
}

/* `share` of each step is spent on one line. */
static void
take_steps (Job *job, double seconds, double step, double share)
{
  for (double end = job->now + seconds; job->now < end;)
    {
      spend (job, "main:1 fit:2", TRUE, step * share * g_rand_double_range (job->random, 0.9, 1.1));
      spend (job, "main:2 log:9", FALSE, step * (1 - share));
    }
}

static guint32
add_stack (StkProfile *profile, const char *stack)
{
  g_auto (GStrv) frames = g_strsplit_set (stack, " :", -1);
  guint32 node = STK_ROOT;

  for (char **frame = frames; *frame != NULL; frame += 2)
    node = stk_profile_add_node (
        profile, node,
        stk_profile_add_frame (profile, stk_profile_add_function (profile, *frame, "job.py", FALSE),
                               (guint32) g_ascii_strtoull (frame[1], NULL, 10)));
  return node;
}

static StkCapture *
read_past (double since, guint n_processes, gpointer data)
{
  const Job *job = data;
  StkCapture *capture = stk_capture_new (STK_UNIT_SAMPLES);
  g_autoptr (StkProfile) profile = stk_profile_new (STK_UNIT_SAMPLES);
  StkRecordedProcess *process = stk_recorded_process_new (stk_process_new ("host", 1));
  guint first = (guint) (MAX (since, 0) / TICK) / ROUND_TICKS * ROUND_TICKS, wakes = 0;
  guint end = MIN ((guint) (job->now / TICK + 0.5), job->samples->len);
  const StkStatus statuses[] = { { STK_STATE_RUNNING, STK_SAMPLE_HOLDS_GIL },
                                 { STK_STATE_WAITING, .wait.kind = STK_WAIT_SLEEP } };

  stk_profile_add_thread (profile, stk_profile_add_process (profile, NULL, 1, -1, NULL), 1, NULL);
  stk_profile_thread (profile, 0)->flags = STK_THREAD_IS_MAIN;
  process->counters = stk_counters_new ();
  for (guint i = first; i < end; i++)
    {
      const Sample *sample = &g_array_index (job->samples, Sample, i);
      StkSpan span = { i * TICK, (i + 1) * TICK, 1,
                       sample->stack != NULL ? add_stack (profile, sample->stack) : STK_NONE,
                       stk_profile_add_status (profile, &statuses[sample->sleeps]) };
      StkCounterPoint point = { span.end, { [STK_COUNTER_WRITTEN] = (guint64) sample->written } };

      if (span.node != STK_NONE)
        {
          stk_profile_add_stack (profile, 0, (StkStack){ span.node, 0, 1, span.status });
          stk_profile_place_span (profile, 0, span);
        }
      wakes += sample->wakes;
      if ((i + 1) % ROUND_TICKS != 0)
        continue;
      g_array_append_val (process->counters->points, point);
      if (wakes > 0)
        g_array_append_vals (process->counters->wakes, &(StkWakes){ span.end, 1, wakes }, 1);
      wakes = 0;
    }
  process->mode = STK_MODE_WALL;
  process->offset = first * TICK;
  process->seconds = (end - first) * TICK;
  stk_capture_add_profile (capture, stk_capture_add_process (capture, process, NULL), profile,
                           NULL);
  capture->profile->interval = TICK;
  return capture;
}

/* Gives the alarms as words: "stall", "stall+" if it is ongoing, "update" and "repeat". */
static char *
watch (Job *job, StkAlarm *first)
{
  g_autoptr (StkLookout) lookout = stk_lookout_new ((StkPast){ read_past, job }, job->stall, 180);
  GString *words = g_string_new (NULL);
  guint n_looks = (guint) (job->now / LOOK_SECONDS);

  for (guint i = 1; i <= n_looks; i++)
    {
      g_autoptr (GArray)
          alarms = stk_lookout_look (lookout, job->now = i * LOOK_SECONDS, i == n_looks);

      for (guint j = 0; j < alarms->len; j++)
        {
          const StkAlarm *alarm = &g_array_index (alarms, StkAlarm, j);

          if (words->len == 0 && first != NULL)
            *first = (StkAlarm){ .start = alarm->start, .end = alarm->end };
          g_string_append_printf (words, "%s%s%s", words->len > 0 ? " " : "",
                                  alarm->kind == STK_ALARM_UPDATE ? "update"
                                  : alarm->kind == STK_ALARM_REPEAT
                                      ? "repeat"
                                      : stk_trigger_to_string (alarm->episode.trigger),
                                  alarm->episode.ongoing ? "+" : "");
        }
    }
  return g_string_free (words, FALSE);
}

#define assert_alarms(job, first, expected)                                                        \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *words = watch (job, first);                                                   \
    g_assert_cmpstr (words, ==, expected);                                                         \
  }                                                                                                \
  G_STMT_END

typedef struct
{
  double step;
  double share;
} Loop;

static void
test_steady (Job *job, gconstpointer data)
{
  const Loop *loop = data;

  take_steps (job, 900, loop->step, loop->share);
  assert_alarms (job, NULL, "");
}

static void
test_time_without_samples (Job *job, gconstpointer data)
{
  take_steps (job, 70, 0.3, 0.5);
  spend (job, "main:1 fit:2", TRUE, 0.15);
  spend (job, NULL, FALSE, 0.9);
  spend (job, "main:1 fit:2", TRUE, 0.15);
  take_steps (job, 70, 0.3, 0.5);
  assert_alarms (job, NULL, "");
}

static void
check_stall (Job *job, const Loop *loop, const char *stack)
{
  StkAlarm alarm;
  double start;

  take_steps (job, 70, loop->step, loop->share);
  start = job->now;
  spend (job, stack, TRUE, 3);
  take_steps (job, 70, loop->step, loop->share);
  assert_alarms (job, &alarm, "stall");
  g_assert_cmpfloat_with_epsilon (alarm.start, start, 0.3);
  g_assert_cmpfloat_with_epsilon (alarm.end - alarm.start, 3, 0.3);
}

static void
test_stall_in_new_function (Job *job, gconstpointer loop)
{
  check_stall (job, loop, "main:3 renew:4");
}

static void
test_stall_on_usual_line (Job *job, gconstpointer loop)
{
  check_stall (job, loop, "main:1 fit:2");
}

static void
test_regular_pause (Job *job, gconstpointer data)
{
  for (guint i = 0; i < 6; i++)
    {
      take_steps (job, 40, 0.1, 0.7);
      spend (job, "main:3 upload:4", TRUE, i == 4 ? 12 : 2);
    }
  take_steps (job, 10, 0.1, 0.7);
  assert_alarms (job, NULL, "stall");
}

static void
test_rare_checkpoint_and_evaluation (Job *job, gconstpointer data)
{
  for (guint i = 0; i < 2; i++)
    {
      for (double end = job->now + 200; job->now < end;)
        {
          take_steps (job, 0.01, 0.1, 0.5);
          spend (job, "main:3 load:5", TRUE, 0.04);
        }
      job->written += 5e6;
      spend (job, "main:4 save:6", TRUE, 5);
      take_steps (job, 1, 0.1, 0.5);
      for (guint j = 0; j < 700; j++)
        {
          spend (job, "main:5 evaluate:7 load:5", TRUE, 0.04);
          spend (job, "main:5 evaluate:8 fit:2", TRUE, 0.05);
          spend (job, "main:5 evaluate:9 log:9", FALSE, 0.03);
        }
    }
  take_steps (job, 10, 0.1, 0.5);
  for (guint j = 0; j < 60; j++)
    spend (job, "main:6 validate:3 fit:2", TRUE, 0.05);
  take_steps (job, 10, 0.1, 0.5);
  assert_alarms (job, NULL, "");
}

static void
test_phases (Job *job, gconstpointer data)
{
  take_steps (job, 20, 0.1, 0.5);
  spend (job, "main:3 build:4", FALSE, 20);
  for (guint i = 0; i < 2000; i++)
    spend (job, "main:4 poll:5", TRUE, 0.1);
  assert_alarms (job, NULL, "");
}

static void
test_repeats (Job *job, gconstpointer data)
{
  job->stall = 2;
  for (guint i = 0; i < 4; i++)
    {
      take_steps (job, 20, 0.1, 0.7);
      spend (job, "main:3 renew:4", TRUE, i < 3 ? 3 : 40);
    }
  take_steps (job, 10, 0.1, 0.7);
  assert_alarms (job, NULL, "stall repeat repeat stall+ update");
}

static void
test_endless_usual_call (Job *job, gconstpointer data)
{
  for (guint i = 0; i < 400; i++)
    {
      spend (job, "main:1 load:5", TRUE, 0.1);
      spend (job, "main:2 align:7", FALSE, 0.1);
    }
  for (guint i = 0; i < 3000; i++)
    spend (job, i % 2 ? "main:2 align:7" : "main:2 align:8", FALSE, 0.03);
  assert_alarms (job, NULL, "stall+ update+");
}

/* The rest of each step, outside `step`, becomes too short for any sample. */
static void
test_steps_that_run_together (Job *job, gconstpointer data)
{
  for (guint i = 0; i < 3000; i++)
    {
      spend (job, "main:1 step:2 load:5", TRUE, 0.05);
      spend (job, "main:1 step:3 fit:2", TRUE, 0.04);
      spend (job, "main:2 meet:9", FALSE, i / 500 % 3 == 2 ? 0 : 0.006);
    }
  assert_alarms (job, NULL, "");
}

static void
test_slowdown (Job *job, gconstpointer data)
{
  StkAlarm alarm;

  take_steps (job, 60, 0.4, 0.5);
  take_steps (job, 12, 0.8, 0.5);
  take_steps (job, 48, 0.4, 0.5);
  take_steps (job, 200, 0.8, 0.5);
  assert_alarms (job, &alarm, "slowdown+");
  g_assert_cmpfloat_with_epsilon (alarm.start, 120, 12);
}

typedef struct
{
  const char *path;
  double load;
  double audit;
  const char *alarms;
} QuickChange;

static void
take_quick_steps (Job *job, double seconds, double load, double audit)
{
  for (double end = job->now + seconds; job->now < end;)
    {
      spend (job, "main:1 load:5", TRUE, load * g_rand_double_range (job->random, 0.8, 1.2));
      spend (job, "main:2 fit:2", FALSE, 0.02);
      spend (job, "main:3 audit:7", FALSE, audit);
    }
}

static void
test_quick_loop (Job *job, gconstpointer data)
{
  const QuickChange *change = data;

  take_quick_steps (job, 100, 0.03, 0);
  take_quick_steps (job, 300, change->load, change->audit);
  assert_alarms (job, NULL, change->alarms);
}

int
main (int argc, char **argv)
{
  static const Loop loops[] = { { 0.004, 0.5 }, { 0.02, 0.95 }, { 0.03, 0.999 }, { 0.4, 0.8 } };
  static const QuickChange changes[] = {
    { "/lookout/quick-loop/one-part-grows", 0.09, 0, "slowdown+" },
    { "/lookout/quick-loop/new-part", 0.03, 0.06, "slowdown+" },
    { "/lookout/quick-loop/one-part-shrinks", 0.004, 0, "" },
  };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (loops); i++)
    {
      g_autofree char *steady = g_strdup_printf ("/lookout/loop-%u/steady", i);
      g_autofree char *new = g_strdup_printf ("/lookout/loop-%u/new-function", i);
      g_autofree char *usual = g_strdup_printf ("/lookout/loop-%u/usual-line", i);

      g_test_add (steady, Job, &loops[i], set_up, test_steady, tear_down);
      g_test_add (new, Job, &loops[i], set_up, test_stall_in_new_function, tear_down);
      g_test_add (usual, Job, &loops[i], set_up, test_stall_on_usual_line, tear_down);
    }
  g_test_add ("/lookout/regular-pause", Job, NULL, set_up, test_regular_pause, tear_down);
  g_test_add ("/lookout/rare-checkpoint-and-evaluation", Job, NULL, set_up,
              test_rare_checkpoint_and_evaluation, tear_down);
  g_test_add ("/lookout/time-without-samples", Job, NULL, set_up, test_time_without_samples,
              tear_down);
  g_test_add ("/lookout/phases", Job, NULL, set_up, test_phases, tear_down);
  g_test_add ("/lookout/repeats", Job, NULL, set_up, test_repeats, tear_down);
  g_test_add ("/lookout/endless-usual-call", Job, NULL, set_up, test_endless_usual_call, tear_down);
  g_test_add ("/lookout/steps-that-run-together", Job, NULL, set_up, test_steps_that_run_together,
              tear_down);
  g_test_add ("/lookout/slowdown", Job, NULL, set_up, test_slowdown, tear_down);
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    g_test_add (changes[i].path, Job, &changes[i], set_up, test_quick_loop, tear_down);
  return g_test_run ();
}
