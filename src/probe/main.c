/* stakeout-probe: samples a running CPython from outside, without pausing it. See contract.h. */

#include "probe/agent-link.h"
#include "probe/confine.h"
#include "probe/cores.h"
#include "probe/counters.h"
#include "probe/environment.h"
#include "probe/greenlets.h"
#include "probe/locks.h"
#include "probe/pools.h"
#include "probe/sample.h"
#include "probe/symbols.h"
#include "probe/task-groups.h"
#include "probe/tasks.h"
#include "probe/util.h"
#include "probe/waits.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MILLISECONDS (NANOSECONDS / 1000)
/* Counters are written, and the chunk is sent. */
#define ROUND (500 * MILLISECONDS)
/* All thread states are read again, more rarely where there are many. */
#define ROUNDS_PER_REVIEW (4 + threads.count / 50)
#define LOCKS_INTERVAL (100 * MILLISECONDS)
/* Where many threads wait for locks, finding the holders takes at most a tenth of the time. */
#define PAUSE_PER_LOCK_SEARCH 10
#define QUERIES_PER_ROUND 16
/* A sample stands for the ticks that the probe missed after it, up to this long. */
#define LONGEST_STRETCH (250 * MILLISECONDS)
/* For each part of a snapshot. In a recording, sampling waits for it. */
#define SNAPSHOT_PATIENCE ((start.rate > 0 ? 1 : 3) * NANOSECONDS)
#define SHORTEST_SLICE 100000
#define EXTRA_PRIORITY 10

static StkProbeStart start;

/* Time is cut into ticks, and each is sampled at a random moment within it. So samples never fall
 * in step with a loop, and still cover the time evenly. */
static struct
{
  int64_t length;
  int64_t next; /* the first tick that is not written yet, counted from the origin */
  int64_t segment_began;
} ticks;

static int64_t
get_tick (int64_t time)
{
  return (time - start.origin) / ticks.length;
}

static void
begin_segment (void)
{
  int64_t now = now_ns (), time = ticks.next * ticks.length;
  struct timespec clock;

  clock_gettime (CLOCK_REALTIME, &clock);
  writer_start ((uint64_t[STK_N_START_VALUES]){
      [STK_START_TIME] = time / 1000,
      [STK_START_CLOCK] = (clock.tv_sec * NANOSECONDS + clock.tv_nsec - (now - start.origin - time))
                          / 1000,
      [STK_START_RATE] = start.rate,
      [STK_START_PYTHON] = 300 + python.minor,
      [STK_START_FLAGS] = (python.free_threaded ? STK_START_FREE_THREADED : 0)
                          | (counters_say_forked () ? STK_START_FORKED : 0),
      [STK_START_CORES] = start.cores,
      [STK_START_CPU_QUOTA] = start.cpu_quota,
      [STK_START_MEMORY_LIMIT] = start.memory_limit,
  });
  ticks.segment_began = now;
  for (size_t i = 0; i < threads.count; i++)
    {
      threads.items[i]->id = threads.items[i]->written = 0;
      threads.items[i]->sample = (Sample){ 0 };
    }
}

static void
look (bool thorough, bool force)
{
  code_begin_tick ();
  memory_forget ();
  runtime_refresh ();
  threads_find_states (thorough);
  sample_all (force);
}

/* A dump: every thread with its wait looked up, and the suspended tasks. It takes no time. */
static void
take_snapshot (void)
{
  Id closed;

  cores_begin_tick ();
  look (true, true);
  locks_find_holders (now_ns () + SNAPSHOT_PATIENCE);
  waits_finish (now_ns () + SNAPSHOT_PATIENCE);
  closed = waits_find_closed (now_ns () + SNAPSHOT_PATIENCE);
  if (memory_is_gone ())
    return;
  sample_write_tick (0, 0);
  WRITE (STK_TRACE_SNAPSHOT, closed);

  memory_forget ();
  environment_write ();
  tasks_find (now_ns () + SNAPSHOT_PATIENCE);
  greenlets_find (now_ns () + SNAPSHOT_PATIENCE);
  task_groups_write ();
  pools_write_backlogs ();
  counters_write ();
  writer_flush ();
}

static void
end_round (bool review)
{
  static size_t turn;

  counters_write ();
  for (size_t i = 0; i < MIN (threads.count, QUERIES_PER_ROUND); i++)
    waits_ask_again (threads.items[turn++ % threads.count]);
  if (review)
    environment_write ();
  threads_sweep ();
  writer_flush ();
}

/* Writes the samples that were taken in the tick `sampled`. They hold until the tick `now`. */
static void
write_samples (int64_t sampled, int64_t now)
{
  int64_t length = MIN (now - sampled, MAX (LONGEST_STRETCH / ticks.length, 1));

  waits_collect ();
  sample_write_tick (sampled - ticks.next, length);
  ticks.next = sampled + length;
}

static bool
is_segment_over (int64_t now)
{
  return writer_is_full ()
         || (start.segment_seconds > 0
             && now - ticks.segment_began > start.segment_seconds * NANOSECONDS);
}

/* Returns when to search again. */
static int64_t
search_locks (void)
{
  int64_t began = now_ns ();

  locks_find_holders (began + LONGEST_STRETCH / 2);
  return began + MAX (LOCKS_INTERVAL, PAUSE_PER_LOCK_SEARCH * (now_ns () - began));
}

static void
sample_until_stopped (void)
{
  int64_t sampled = get_tick (now_ns ());
  int64_t round_began = now_ns (), locks_due = now_ns () + LOCKS_INTERVAL;
  uint64_t n_rounds = 0;
  int64_t end;

  look (false, false);
  while (!memory_is_gone ()
         && link_sleep_until (start.origin + (sampled + 1) * ticks.length
                              + (int64_t) (drand48 () * (double) ticks.length)))
    {
      int64_t now = now_ns ();
      /* A tick that is only a little late still counts as its own. */
      int64_t tick = MAX (get_tick (now - ticks.length / 2), sampled + 1);
      bool round_is_over = now - round_began >= ROUND;
      bool review = round_is_over && ++n_rounds % ROUNDS_PER_REVIEW == 0;
      bool afresh = round_is_over && is_segment_over (now);

      cores_begin_tick ();
      write_samples (sampled, tick);
      sampled = tick;
      if (afresh)
        begin_segment ();
      look (review || afresh, afresh);
      if (now >= locks_due || afresh)
        locks_due = search_locks ();
      if (round_is_over)
        {
          end_round (review || afresh);
          round_began = now;
        }
    }
  if (memory_is_gone ())
    return;

  /* It may have been kept from its core until after the stop. */
  end = MAX (get_tick (now_ns ()), sampled + 1);
  write_samples (sampled, end);
  if (end > ticks.next)
    sample_write_tick (end - ticks.next, 0);
}

/* On a shared core, a probe that is woken late sees its target mostly when that has just blocked. A
 * short time slice lets it in at once, on Linux 6.12 and later. So does a priority, which needs
 * root. */
static void
ask_for_prompt_wakeups (void)
{
  struct
  {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
  } attributes = { 0 };

  prctl (PR_SET_TIMERSLACK, 1);
  setpriority (PRIO_PROCESS, 0, getpriority (PRIO_PROCESS, 0) - EXTRA_PRIORITY);
  if (syscall (SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
    return;
  attributes.runtime = SHORTEST_SLICE;
  syscall (SYS_sched_setattr, 0, &attributes, 0);
}

static StkProbeExit
find_python (void)
{
  StkProbeExit status = runtime_find ();

  if (status == STK_PROBE_EXIT_UNSUPPORTED && runtime.minor > 0)
    fprintf (stderr, "Python 3.%d\n", runtime.minor);
  return status != STK_PROBE_EXIT_DONE && memory_is_gone () ? STK_PROBE_EXIT_GONE : status;
}

int
main (int argc, char **argv)
{
  int files[STK_N_PROCESS_FILES];
  StkProbeExit status;

  if (!link_receive_start (&start, files))
    {
      fputs ("This program is a part of Stakeout. Use: stakeout-cli record --sampler probe\n",
             stderr);
      return STK_PROBE_EXIT_USAGE;
    }
  memory_open (files[STK_FILE_MEMORY]);
  symbols_open (files[STK_FILE_MAPS]);
  counters_open (files);
  cores_open ();
  threads.pid = start.pid;
  srand48 (now_ns ());
  ask_for_prompt_wakeups ();
  if (!confine ())
    fputs ("seccomp is not available, so the probe runs without a filter\n", stderr);

  if ((status = find_python ()) != STK_PROBE_EXIT_DONE)
    return status;
  ticks.length = NANOSECONDS / MAX (start.rate, 1);
  ticks.next = get_tick (now_ns ());
  threads_list ();
  begin_segment ();
  take_snapshot ();
  if (start.rate > 0)
    {
      sample_presume_dormant ();
      sample_until_stopped ();
      take_snapshot ();
    }
  writer_flush ();
  return memory_is_gone () ? STK_PROBE_EXIT_GONE : STK_PROBE_EXIT_DONE;
}
