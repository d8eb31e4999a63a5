#include "probe/counters.h"

#include "probe/agent-link.h"
#include "probe/sample.h"
#include "probe/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted as proc(5) does. */
enum
{
  STAT_FLAGS = 9,
  STAT_USER_TICKS = 14,
  STAT_SYSTEM_TICKS = 15,
  STAT_THREADS = 20,
  STAT_RESIDENT_PAGES = 24,
};

#define FORKED_WITHOUT_EXEC 0x40

static int files[STK_N_PROCESS_FILES];
static uint64_t page_size;
static uint64_t ticks_per_second;

void
counters_open (const int given[STK_N_PROCESS_FILES])
{
  memcpy (files, given, sizeof files);
  page_size = sysconf (_SC_PAGESIZE);
  ticks_per_second = sysconf (_SC_CLK_TCK);
}

static uint64_t
stat_field (const char *stat, int number)
{
  const char *at = strrchr (stat, ')');

  for (int i = 2; i < number && at != NULL; i++)
    at = strchr (at + 1, ' ');
  return at != NULL ? strtoull (at, NULL, 10) : 0;
}

bool
counters_say_forked (void)
{
  char stat[1024];

  read_proc (files[STK_FILE_STAT], stat, sizeof stat);
  return stat_field (stat, STAT_FLAGS) & FORKED_WITHOUT_EXEC;
}

/* Returns the time that all threads, native ones too, have waited for a core. */
static uint64_t
write_clocks (void)
{
  uint64_t *numbers = allocate (4 * threads.count * sizeof *numbers);
  uint64_t queued = threads.queued_of_ended;
  size_t count = 0;

  for (size_t i = 0; i < threads.count; i++)
    {
      Thread *thread = threads.items[i];

      if (thread->n_states == 0)
        thread_read_clocks (thread);
      queued += thread->clocks.queued;
      if (thread->id == 0 || memcmp (&thread->clocks, &thread->reported, sizeof (Clocks)) == 0)
        continue;
      numbers[count++] = thread->id;
      numbers[count++] = thread->clocks.cpu / 1000 - thread->reported.cpu / 1000;
      numbers[count++] = thread->clocks.queued / 1000 - thread->reported.queued / 1000;
      numbers[count++] = thread->clocks.runs - thread->reported.runs;
      thread->reported = thread->clocks;
    }
  if (count > 0)
    writer_record (STK_TRACE_CLOCKS, numbers, count);
  free (numbers);
  return queued;
}

void
counters_write (void)
{
  uint64_t values[STK_N_COUNTERS];
  char text[4096];

  read_proc (files[STK_FILE_STAT], text, sizeof text);
  values[STK_COUNTER_RESIDENT] = stat_field (text, STAT_RESIDENT_PAGES) * page_size;
  values[STK_COUNTER_THREADS] = stat_field (text, STAT_THREADS);
  values[STK_COUNTER_CPU] = (stat_field (text, STAT_USER_TICKS)
                             + stat_field (text, STAT_SYSTEM_TICKS))
                            * 1000000 / ticks_per_second;
  if (values[STK_COUNTER_THREADS] > threads.count)
    threads_list ();
  if (threads.ran_out && values[STK_COUNTER_THREADS] > threads.count)
    WRITE (STK_TRACE_UNREAD_THREADS, values[STK_COUNTER_THREADS] - threads.count);
  values[STK_COUNTER_QUEUED] = write_clocks () / 1000;
  /* A process that is ending has no memory left. */
  if (values[STK_COUNTER_RESIDENT] == 0)
    return;

  link_read_guarded (files[STK_FILE_IO], STK_ASK_IO, 0, text, sizeof text);
  values[STK_COUNTER_READ] = find_number (text, "rchar:");
  values[STK_COUNTER_WRITTEN] = find_number (text, "wchar:");

  /* Each has one name in version 2 of control groups, and another in version 1. */
  read_proc (files[STK_FILE_GROUP_CPU], text, sizeof text);
  values[STK_COUNTER_THROTTLED] = find_number (text, "throttled_usec ")
                                  + find_number (text, "throttled_time ") / 1000;
  read_proc (files[STK_FILE_GROUP_MEMORY], text, sizeof text);
  values[STK_COUNTER_GROUP_MEMORY] = MAX (
      find_number (text, "anon ") + find_number (text, "shmem "),
      find_number (text, "total_rss ") + find_number (text, "total_shmem "));
  writer_record (STK_TRACE_COUNTERS, values, COUNT (values));
}
