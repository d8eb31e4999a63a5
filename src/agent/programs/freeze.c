#include "agent/programs/freeze.h"

#include <string.h>
#include <unistd.h>

#define LOOK_INTERVAL_MS 400
#define ENOUGH_IDLE_LOOKS 3

/* The first thread of the process whose state is one of `letters`, or 0. */
static pid_t
find_thread (int process, const char *letters)
{
  DIR *tasks = open_folder (process, "task");
  bool found = false;
  pid_t tid = 0;

  if (tasks == NULL)
    return 0;
  while (!found && (tid = next_id (tasks)) != 0)
    {
      int thread = open_thread (process, tid);

      found = strchr (letters, read_state (thread)) != NULL;
      close (thread);
    }
  closedir (tasks);
  return tid;
}

static int64_t
count_switches (int process, pid_t tid)
{
  int thread = open_thread (process, tid);
  char status[8192];

  read_file (thread, "status", status, sizeof status);
  close (thread);
  return find_number (status, "\nvoluntary_ctxt_switches:");
}

/* One sample can take long: native frames need symbols, and a thread cannot be paused while it
 * waits for a disk. */
static bool
is_at_work (int target, pid_t sampler)
{
  int process = open_process (sampler);
  bool works = find_thread (process, "RD") != 0;

  close (process);
  return works || find_thread (target, "D") != 0;
}

bool
freeze_is_found (Freeze *self, int target, pid_t sampler)
{
  Freeze last = *self;

  if (now_ms () < self->due)
    return false;
  self->due = now_ms () + LOOK_INTERVAL_MS;
  self->tid = find_thread (target, "t");
  self->switches = count_switches (target, self->tid);
  if (self->tid == 0 || self->tid != last.tid || self->switches != last.switches)
    self->n_idle_looks = 0;
  else if (!is_at_work (target, sampler))
    self->n_idle_looks++;
  return self->n_idle_looks >= ENOUGH_IDLE_LOOKS;
}
