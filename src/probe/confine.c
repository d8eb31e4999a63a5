#include "probe/confine.h"

#include "probe/contract.h"
#include "probe/util.h"

#include <grp.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOBODY 65534

#ifdef __x86_64__
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#define LOAD(member) BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, member))
#define SKIP_UNLESS(test, value, count) BPF_JUMP (BPF_JMP | (test) | BPF_K, (value), 0, (count))
#define SKIP_IF(test, value, count) BPF_JUMP (BPF_JMP | (test) | BPF_K, (value), (count), 0)
#define PASS BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define KILL BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)
#define ALLOW(name) SKIP_UNLESS (BPF_JEQ, SYS_##name, 1), PASS

/* Written out, since libseccomp would have to be linked statically on every platform. */
static struct sock_filter allowed[] = {
  LOAD (arch),
  SKIP_IF (BPF_JEQ, OWN_ARCHITECTURE, 1),
  KILL,
  LOAD (nr),
  ALLOW (pread64),
  ALLOW (ppoll),
  ALLOW (recvfrom),
  ALLOW (sendto),
  ALLOW (write),
  ALLOW (read),
  ALLOW (recvmsg),
  ALLOW (close),
  ALLOW (clock_gettime),
  ALLOW (brk),
  ALLOW (munmap),
  ALLOW (mremap),
  ALLOW (getrandom),
  ALLOW (restart_syscall),
  ALLOW (exit_group),
  SKIP_UNLESS (BPF_JEQ, SYS_mmap, 5),
  LOAD (args[2]),
  SKIP_IF (BPF_JSET, PROT_EXEC, 3),
  /* Shared memory stays in use while any page of it is mapped, so no limit would hold it. */
  LOAD (args[3]),
  SKIP_IF (BPF_JSET, MAP_SHARED, 1),
  PASS,
  KILL,
};

static bool
keep_capabilities (uint32_t mask)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
  struct __user_cap_data_struct sets[2] = { { .effective = mask, .permitted = mask } };

  return syscall (SYS_capset, &header, sets) == 0;
}

static void
set_limit (int resource, rlim_t value)
{
  setrlimit (resource, &(struct rlimit){ value, value });
}

bool
confine (void)
{
  struct sock_fprog program = { COUNT (allowed), allowed };
  pid_t agent = getppid ();

  /* A container may have no such user. Root without its capabilities is the next best. */
  if (geteuid () == 0 && prctl (PR_SET_KEEPCAPS, 1) == 0 && setresgid (NOBODY, NOBODY, NOBODY) == 0)
    {
      setgroups (0, NULL);
      if (setresuid (NOBODY, NOBODY, NOBODY) != 0)
        prctl (PR_SET_KEEPCAPS, 0);
    }
  /* The kernel asks for this one at each read of a thread's system call. */
  if (!keep_capabilities (CAP_TO_MASK (CAP_SYS_PTRACE)) && !keep_capabilities (0))
    _exit (STK_PROBE_EXIT_FAILED);
  /* A change of user makes the kernel forget this. */
  if (prctl (PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid () != agent)
    _exit (STK_PROBE_EXIT_FAILED);

  set_limit (RLIMIT_CORE, 0);
  set_limit (RLIMIT_NPROC, 0);
  set_limit (RLIMIT_FSIZE, 1 << 16);
  set_limit (RLIMIT_AS, 512 << 20);
  if (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
      && prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
    return true;
  keep_capabilities (0);
  return false;
}
