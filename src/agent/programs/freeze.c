#include "agent/programs/freeze.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOOK_INTERVAL_MS 400
#define ENOUGH_IDLE_LOOKS 3

/* The first thread of the process whose state is one of `letters`, or 0. */
static pid_t
find_thread (int process, const char *letters)
{
  DIR *tasks = open_folder (process, "task");
  const struct dirent *entry;
  pid_t found = 0;

  while (tasks != NULL && found == 0 && (entry = readdir (tasks)) != NULL)
    {
      char path[PATH_MAX], stat[128];
      const char *name_end = entry->d_name[0] != '.'
                                     && join_path (path, entry->d_name, strlen (entry->d_name),
                                                   "stat")
                                     && read_file (dirfd (tasks), path, stat, sizeof stat) > 0
                                 ? strrchr (stat, ')')
                                 : NULL;

      if (name_end != NULL && strlen (name_end) > 2 && strchr (letters, name_end[2]) != NULL)
        found = (pid_t) strtol (entry->d_name, NULL, 10);
    }
  if (tasks != NULL)
    closedir (tasks);
  return found;
}

static uint64_t
read_status_number (int process, pid_t tid, const char *label)
{
  char path[48], status[8192];
  const char *line;

  snprintf (path, sizeof path, "task/%d/status", tid);
  line = read_file (process, path, status, sizeof status) > 0 ? strstr (status, label) : NULL;
  return line != NULL ? strtoull (line + strlen (label), NULL, 10) : 0;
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
  self->switches = read_status_number (target, self->tid, "\nvoluntary_ctxt_switches:");
  if (self->tid == 0 || self->tid != last.tid || self->switches != last.switches)
    self->n_idle_looks = 0;
  else if (!is_at_work (target, sampler))
    self->n_idle_looks++;
  return self->n_idle_looks >= ENOUGH_IDLE_LOOKS;
}
