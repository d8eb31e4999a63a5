#include "probe/agent-link.h"

#include "agent/fds.h"
#include "probe/util.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>

/* The agent shuts the socket if it can't answer, and reports why. */
static ssize_t
receive (void *message, size_t size, int *files, size_t n_files)
{
  ssize_t received = stk_receive_fds (STK_PROBE_FD_QUICK, message, size, files, n_files);

  if (received == 0)
    _exit (STK_PROBE_EXIT_FAILED);
  return received;
}

bool
link_receive_start (StkProbeStart *start, int files[STK_N_PROCESS_FILES])
{
  /* Whatever else was left open by those who started the agent. */
  closefrom (STK_PROBE_FD_SLOW + 1);
  return receive (start, sizeof *start, files, STK_N_PROCESS_FILES) == sizeof *start;
}

static void
ask_agent (StkProbeAsk ask, int32_t tid)
{
  StkProbeRequest request = { ask, tid };

  if (send (STK_PROBE_FD_QUICK, &request, sizeof request, MSG_NOSIGNAL) < 0)
    _exit (STK_PROBE_EXIT_FAILED);
}

void
link_ask_threads (void (*add) (const StkProbeThread *thread, const int files[STK_N_THREAD_FILES]))
{
  int files[STK_N_THREAD_FILES];
  StkProbeThread thread;

  ask_agent (STK_ASK_THREADS, 0);
  while (receive (&thread, sizeof thread, files, COUNT (files)) == sizeof thread && thread.tid != 0)
    add (&thread, files);
}

bool
link_read_guarded (int fd, StkProbeAsk ask, int32_t tid, char *text, size_t size)
{
  ssize_t length;

  if (read_proc (fd, text, size))
    return text[0] != '\0';
  if (errno != EPERM && errno != EACCES)
    return false;
  ask_agent (ask, tid);
  length = read (STK_PROBE_FD_QUICK, text, size - 1);
  text[MAX (length, 0)] = '\0';
  return text[0] != '\0';
}

bool
link_send_query (const StkWaitQuery *query)
{
  return send (STK_PROBE_FD_SLOW, query, sizeof *query, MSG_DONTWAIT | MSG_NOSIGNAL) > 0;
}

bool
link_receive_answer (StkWaitAnswer *answer)
{
  return recv (STK_PROBE_FD_SLOW, answer, sizeof *answer, MSG_DONTWAIT) == sizeof *answer;
}

static bool
is_readable_by (int fd, int64_t deadline)
{
  int64_t now = now_ns ();
  int64_t left = MAX (deadline - now, 0);
  struct timespec timeout = { left / NANOSECONDS, left % NANOSECONDS };

  return ppoll (&(struct pollfd){ fd, POLLIN }, 1, &timeout, NULL) > 0;
}

void
link_wait_for_answer (int64_t deadline)
{
  is_readable_by (STK_PROBE_FD_SLOW, deadline);
}

bool
link_sleep_until (int64_t deadline)
{
  return !is_readable_by (STDIN_FILENO, deadline);
}
