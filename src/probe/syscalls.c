#include "probe/syscalls.h"

#include "probe/util.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/wait.h>

typedef enum
{
  PLAIN,
  ON_PATH,
  READS, /* the descriptor in its first argument */
  WRITES,
  RECEIVES, /* the same, of a socket */
  SENDS,
  FLOCK,
  FCNTL,
  POLL,
  SELECT,
  EPOLL,
  WAIT4,
  WAITID,
  SLEEP,
  FUTEX,
  SIGNAL,
} Shape;

/* How an argument gives a timeout. */
enum
{
  UNTIMED,
  POINTER,      /* NULL for none */
  MILLISECONDS, /* negative for none */
};

#define CALL(name, ...)                                                                            \
  {                                                                                                \
    SYS_##name, #name, __VA_ARGS__                                                                 \
  }

static const struct
{
  long number;
  const char *name;
  Shape shape;
  int timeout;
  int timeout_argument;
} calls[] = {
  CALL (futex, FUTEX, POINTER, 3),
  CALL (clock_nanosleep, SLEEP, POINTER, 2),
  CALL (nanosleep, SLEEP, POINTER, 0),
  CALL (ppoll, POLL, POINTER, 2),
  CALL (pselect6, SELECT, POINTER, 4),
  CALL (epoll_pwait, EPOLL, MILLISECONDS, 3),
#ifdef SYS_epoll_pwait2
  CALL (epoll_pwait2, EPOLL, POINTER, 3),
#endif
#ifdef __x86_64__
  CALL (poll, POLL, MILLISECONDS, 2),
  CALL (select, SELECT, POINTER, 4),
  CALL (epoll_wait, EPOLL, MILLISECONDS, 3),
  CALL (pause, SIGNAL),
  CALL (vfork, PLAIN),
  CALL (open, ON_PATH),
  CALL (stat, ON_PATH),
  CALL (lstat, ON_PATH),
  CALL (access, ON_PATH),
  CALL (mkdir, ON_PATH),
  CALL (rename, ON_PATH),
  CALL (unlink, ON_PATH),
#endif
  CALL (read, READS),
  CALL (readv, READS),
  CALL (pread64, READS),
  CALL (preadv, READS),
  CALL (recvfrom, RECEIVES),
  CALL (recvmsg, RECEIVES),
  CALL (recvmmsg, RECEIVES),
  CALL (accept, RECEIVES),
  CALL (accept4, RECEIVES),
  CALL (getdents64, READS),
  CALL (ioctl, READS),
  CALL (fstat, READS),
  CALL (write, WRITES),
  CALL (writev, WRITES),
  CALL (pwrite64, WRITES),
  CALL (pwritev, WRITES),
  CALL (sendto, SENDS),
  CALL (sendmsg, SENDS),
  CALL (sendmmsg, SENDS),
  CALL (sendfile, WRITES),
  CALL (connect, SENDS),
  CALL (fsync, WRITES),
  CALL (fdatasync, WRITES),
  CALL (ftruncate, WRITES),
  CALL (fallocate, WRITES),
  CALL (openat, ON_PATH),
  CALL (newfstatat, ON_PATH),
  CALL (statx, ON_PATH),
  CALL (faccessat, ON_PATH),
  CALL (mkdirat, ON_PATH),
  CALL (renameat2, ON_PATH),
  CALL (unlinkat, ON_PATH),
  CALL (msync, ON_PATH),
  CALL (sync, ON_PATH),
  CALL (flock, FLOCK),
  CALL (fcntl, FCNTL),
  CALL (wait4, WAIT4),
  CALL (waitid, WAITID),
  CALL (rt_sigsuspend, SIGNAL),
  CALL (close, PLAIN),
  CALL (clone, PLAIN),
  CALL (mmap, PLAIN),
  CALL (munmap, PLAIN),
  CALL (mprotect, PLAIN),
  CALL (madvise, PLAIN),
  CALL (execve, PLAIN),
  CALL (semop, PLAIN),
  CALL (msgrcv, PLAIN),
  CALL (io_getevents, PLAIN),
  CALL (io_uring_enter, PLAIN),
  CALL (restart_syscall, PLAIN),
  CALL (rt_sigtimedwait, SIGNAL, POINTER, 2),
};

Syscall
syscall_parse (const char *text)
{
  Syscall self = { .blocked = text[0] != 'r' };
  char *rest;

  self.number = strtol (text, &rest, 10);
  for (size_t i = 0; self.blocked && self.number >= 0 && i < COUNT (self.arguments); i++)
    self.arguments[i] = strtoull (rest, &rest, 16);
  return self;
}

bool
syscall_equal (const Syscall *a, const Syscall *b)
{
  return a->blocked == b->blocked && a->number == b->number
         && memcmp (a->arguments, b->arguments, sizeof a->arguments) == 0;
}

bool
syscall_is_restarted (const Syscall *self)
{
  return self->blocked && self->number == SYS_restart_syscall;
}

static void
ask_about (Blocking *self, StkQueryKind kind, int32_t value)
{
  self->query.kind = kind;
  if (self->query.n_values < STK_MAX_QUERY_VALUES)
    self->query.values[self->query.n_values++] = value;
}

static void
explain_poll (Blocking *self, Address array, uint64_t count)
{
  for (uint64_t i = 0; i < MIN (count, STK_MAX_QUERY_VALUES); i++)
    {
      struct pollfd each;

      if (memory_read (array + i * sizeof each, &each, sizeof each) && each.fd >= 0)
        ask_about (self,
                   (each.events & (POLLIN | POLLOUT)) == POLLOUT ? STK_QUERY_WRITE : STK_QUERY_READ,
                   each.fd);
    }
}

static void
explain_select (Blocking *self, const uint64_t *arguments)
{
  for (int fd = 0; fd < MIN ((int) arguments[0], FD_SETSIZE); fd++)
    if (peek_byte (arguments[1] + fd / 8) >> fd % 8 & 1)
      ask_about (self, STK_QUERY_READ, fd);
    else if (peek_byte (arguments[2] + fd / 8) >> fd % 8 & 1)
      ask_about (self, STK_QUERY_WRITE, fd);
}

static StkWaitKind
explain_arguments (Blocking *self, Shape shape, const uint64_t *arguments)
{
  int32_t first = (int32_t) arguments[0];

  switch (shape)
    {
    case READS:
    case WRITES:
      ask_about (self, shape == READS ? STK_QUERY_READ : STK_QUERY_WRITE, first);
      return STK_WAIT_UNKNOWN;
    case RECEIVES:
    case SENDS:
      ask_about (self, shape == RECEIVES ? STK_QUERY_READ : STK_QUERY_WRITE, first);
      return STK_WAIT_SOCKET;
    case FCNTL:
    case FLOCK:
      if (shape == FCNTL && arguments[1] != F_SETLKW && arguments[1] != F_OFD_SETLKW)
        return STK_WAIT_UNKNOWN;
      ask_about (self, STK_QUERY_FILE_LOCK, first);
      return STK_WAIT_FILE_LOCK;
    case POLL:
    case SELECT:
      if (shape == POLL)
        explain_poll (self, arguments[0], arguments[1]);
      else
        explain_select (self, arguments);
      /* Before 3.11, time.sleep() is a select() of nothing. */
      return self->query.n_values > 0 || !self->timed ? STK_WAIT_POLL : STK_WAIT_SLEEP;
    case EPOLL:
      ask_about (self, STK_QUERY_EPOLL, first);
      return STK_WAIT_POLL;
    case WAIT4:
    case WAITID:
      ask_about (self, STK_QUERY_CHILD,
                 shape == WAIT4   ? first
                 : first == P_PID ? (int32_t) arguments[1]
                                  : 0);
      return STK_WAIT_CHILD;
    case FUTEX:
      self->futex = arguments[0];
      self->futex_is_shared = !(arguments[1] & FUTEX_PRIVATE_FLAG);
      return STK_WAIT_LOCK;
    case SLEEP:
      return STK_WAIT_SLEEP;
    case SIGNAL:
      return STK_WAIT_POLL;
    case ON_PATH:
      return STK_WAIT_FILE;
    default:
      return STK_WAIT_UNKNOWN;
    }
}

Blocking
syscall_explain (const Syscall *call)
{
  Blocking self = { .name = "" };

  for (size_t i = 0; i < COUNT (calls); i++)
    if (calls[i].number == call->number)
      {
        uint64_t timeout = call->arguments[calls[i].timeout_argument];

        self.name = calls[i].name;
        self.timed = calls[i].timeout == POINTER        ? timeout != 0
                     : calls[i].timeout == MILLISECONDS ? (int32_t) timeout >= 0
                                                        : syscall_is_restarted (call);
        self.kind = explain_arguments (&self, calls[i].shape, call->arguments);
        break;
      }
  return self;
}
