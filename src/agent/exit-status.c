#include "agent/exit-status.h"

#include "agent/agent.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel shows 0 in both to a reader that it does not trust. */
#define STAT_WAIT_CHANNEL 35
#define STAT_EXIT_CODE 52

/* The first version of the kernel's struct pidfd_info, which older headers lack. */
typedef struct
{
  uint64_t mask;
  uint64_t group;
  uint32_t ids[11];
  int32_t exit_code;
} PidInfo;

#define GET_INFO _IOWR (0xFF, 11, PidInfo)
#define INFO_EXIT (1 << 3)

int
exit_status_prepare (pid_t pid)
{
  return (int) syscall (SYS_pidfd_open, pid, 0);
}

int
exit_status_find (int process, int prepared)
{
  PidInfo info = { INFO_EXIT };
  char stat[2048];

  if (read_file (process, "stat", stat, sizeof stat) > 0
      && (stat_field (stat, STAT_EXIT_CODE) != 0 || stat_field (stat, STAT_WAIT_CHANNEL) != 0))
    return (int) stat_field (stat, STAT_EXIT_CODE);
  return ioctl (prepared, GET_INFO, &info) == 0 && (info.mask & INFO_EXIT) ? info.exit_code : -1;
}
