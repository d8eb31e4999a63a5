/* Linked into a copy of the probe, which then makes the system call that a file names, at the
 * point where it would first read the target. Each would be harmless if it were let through. */

#include "probe/runtime.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

StkProbeExit __real_runtime_find (void);
StkProbeExit __wrap_runtime_find (void);

static char wanted[32];

__attribute__ ((constructor)) static void
read_wish (void)
{
  int fd = open ("/tmp/forbidden-call", O_RDONLY);

  if (read (fd, wanted, sizeof wanted - 1) < 0)
    _exit (STK_PROBE_EXIT_USAGE);
  close (fd);
}

StkProbeExit
__wrap_runtime_find (void)
{
  if (strcmp (wanted, "open") == 0)
    open ("/dev/null", O_RDONLY);
  else if (strcmp (wanted, "ptrace") == 0)
    ptrace (PTRACE_CONT, 0, 0, 0);
  else if (strcmp (wanted, "socket") == 0)
    socket (AF_UNIX, SOCK_STREAM, 0);
  else if (strcmp (wanted, "exec") == 0)
    execl ("/nonexistent", "nonexistent", NULL);
  else if (strcmp (wanted, "process_vm_writev") == 0)
    process_vm_writev (0, NULL, 0, NULL, 0, 0);
  else if (strcmp (wanted, "executable memory") == 0)
    munmap (mmap (NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1);
  else if (strcmp (wanted, "shared memory") == 0)
    munmap (mmap (NULL, 1, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 1);
  else if (strcmp (wanted, "much memory") == 0)
    {
      /* The kernel counts this kind as a stack, and not as data. */
      if (mmap (NULL, 1 << 30, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN, -1, 0)
          == MAP_FAILED)
        return STK_PROBE_EXIT_FAILED;
    }
  else if (strcmp (wanted, "unknown request") == 0)
    {
      if (write (STK_PROBE_FD_QUICK, &(StkProbeRequest){ UINT32_MAX }, sizeof (StkProbeRequest))
          < 0)
        return STK_PROBE_EXIT_USAGE;
    }
  else if (strcmp (wanted, "sleep") == 0)
    ppoll (NULL, 0, NULL, NULL);
  return __real_runtime_find ();
}
