/* What differs in the agent that stakeout-run starts for one command, whose ancestor it is. */

#include "agent/agent.h"

#include "agent/spare.h"

#include <errno.h>
#include <fcntl.h>

#define MAX_GENERATIONS 256

static bool has_command;

void
command_adopt (void)
{
  has_command = true;
  fcntl (STK_SPARE_FD, F_SETFD, FD_CLOEXEC);
}

bool
command_exists (void)
{
  return has_command;
}

bool
command_includes (pid_t pid)
{
  for (int i = 0; i < MAX_GENERATIONS && pid > 1; i++)
    {
      int process = open_process (pid);
      char stat[2048];

      read_file (process, "stat", stat, sizeof stat);
      close (process);
      pid = (pid_t) stat_field (stat, STAT_PPID);
      if (pid == getpid ())
        return true;
    }
  return false;
}

pid_t
command_spawn_above (const char *program, const char *const *argv, int out, int err, int data)
{
  char order[STK_SPARE_MAX_ORDER];
  char *end = stpcpy (order, program) + 1;
  pid_t pid;

  for (; *argv != NULL; argv++)
    end = stpcpy (end, *argv) + 1;
  if (has_command
      && stk_send_fds (STK_SPARE_FD, order, end - order, (int[]){ out, err, data }, STK_SPARE_N_FDS)
             > 0
      && read (STK_SPARE_FD, &pid, sizeof pid) == sizeof pid)
    return pid;
  errno = EPERM;
  return -1;
}
