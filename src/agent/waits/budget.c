#include "agent/waits/budget.h"

#include "agent/agent.h"

#include <sys/param.h>
#include <time.h>

#define MICROSECONDS_PER_MS 5 /* half a percent of a core */
#define MOST_SAVED 300000     /* microseconds */

static int64_t saved = MOST_SAVED;
static int64_t counted_at;
static int64_t began;

static int64_t
read_cpu_time (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

bool
budget_begin (int64_t read_at, int64_t least_age_ms)
{
  int64_t now = now_ms ();

  if (read_at != 0 && now - read_at < least_age_ms)
    return false;
  saved = MIN (saved + (now - counted_at) * MICROSECONDS_PER_MS, MOST_SAVED);
  counted_at = now;
  began = read_cpu_time ();
  return saved > 0 || read_at == 0;
}

void
budget_end (void)
{
  saved -= read_cpu_time () - began;
}
