/* One file counts the times that a thread got a core, and another the times that it left one. So it
 * has a core while the first is ahead. */

#include "probe/cores.h"

#include "probe/util.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* From the kernel's switch to the probe until the probe reads the clock, at most. */
#define WAKING_TIME 30000

static int own_file = -1;
static int64_t woke;

void
cores_open (void)
{
  own_file = open ("/proc/self/sched", O_RDONLY | O_CLOEXEC);
}

void
cores_begin_tick (void)
{
  woke = now_ns ();
}

/* Lines are a name, blanks, a colon and a value. */
static const char *
find_value (const char *text, const char *label)
{
  const char *line = strstr (text, label);

  return line != NULL && (line = strchr (line, ':')) != NULL ? line + 1 : NULL;
}

static bool
read_schedule (int fd, Schedule *schedule)
{
  char text[4096];
  const char *time, *departures;
  char *fraction;

  read_proc (fd, text, sizeof text);
  time = find_value (text, "\nse.exec_start ");
  departures = find_value (text, "\nnr_switches ");
  if (time == NULL || departures == NULL)
    return false;
  /* Milliseconds, with six decimals. */
  schedule->last_ran = strtoull (time, &fraction, 10) * 1000000;
  schedule->last_ran += strtoull (fraction + (*fraction == '.'), NULL, 10);
  schedule->departures = strtoull (departures, NULL, 10);
  return true;
}

/* Then it would be running, were it not for this look at it. */
static bool
made_way_for_probe (const Schedule *schedule)
{
  Schedule own;

  return read_schedule (own_file, &own) && own.last_ran >= schedule->last_ran
         && own.last_ran - schedule->last_ran <= (uint64_t) (now_ns () - woke + WAKING_TIME);
}

/* Without those files, its samples are shared out by the time that it recently spent either way. */
static bool
is_queued_by_share (Thread *thread)
{
  if (thread->recent_queued > 0)
    thread->queued_samples += thread->recent_queued / (thread->recent_queued + thread->recent_cpu);
  if (thread->queued_samples < 1)
    return false;
  thread->queued_samples--;
  return true;
}

/* The kernel misses an arrival now and then, which shows when the counts become impossible. */
static bool
has_core (Thread *thread, const Schedule *schedule)
{
  uint64_t runs = thread->clocks.runs;
  int64_t lead = (int64_t) (runs + thread->missed_runs - schedule->departures);
  bool has_stayed = schedule->departures == thread->schedule.departures
                    && thread->schedule.last_ran != 0
                    && schedule->last_ran > thread->schedule.last_ran;
  bool found = has_stayed || lead > 0;

  thread->schedule = *schedule;
  if (lead != found)
    {
      /* Unless it has just come and gone. */
      thread_read_clocks (thread);
      if (thread->clocks.runs != runs)
        return true;
      thread->missed_runs += found - lead;
    }
  return found;
}

bool
cores_is_queued (Thread *thread)
{
  Schedule schedule;

  if (thread->clocks.runs == 0 || !read_schedule (thread->files[STK_FILE_THREAD_SCHED], &schedule))
    return is_queued_by_share (thread);
  return !has_core (thread, &schedule) && !made_way_for_probe (&schedule);
}
