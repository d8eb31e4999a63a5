#include "agent/exit-status.h"

#include "agent/agent.h"

#include <poll.h>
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
#define TEARDOWN_MS 2000
#define INFO_EXIT (1 << 3)

int
exit_status_prepare (pid_t pid)
{
  return (int) syscall (SYS_pidfd_open, pid, 0);
}

static int
read_status (int process)
{
  char stat[2048];

  if (read_file (process, "stat", stat, sizeof stat) <= 0
      || (stat_field (stat, STAT_EXIT_CODE) == 0 && stat_field (stat, STAT_WAIT_CHANNEL) == 0))
    return -1;
  return (int) stat_field (stat, STAT_EXIT_CODE);
}

int
exit_status_find (int process, int prepared)
{
  PidInfo info = { INFO_EXIT };
  int status = read_status (process);

  /* While it still runs to free its memory, a status of 0 cannot be told from a hidden one. */
  if (status < 0 && prepared >= 0
      && poll (&(struct pollfd){ prepared, POLLIN }, 1, TEARDOWN_MS) > 0)
    status = read_status (process);
  if (status < 0 && ioctl (prepared, GET_INFO, &info) == 0 && (info.mask & INFO_EXIT))
    status = info.exit_code;
  return status;
}
