/* One run: starts py-spy, keeps its deadlines and sends what it made. */

#include "agent/programs/freeze.h"
#include "agent/programs/py-spy.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_POLL_MS 500
/* Reading a thread's files takes about 0.1 ms, so these keep it under 1% of a core. */
#define THREADS_INTERVAL_MS 100
#define THREAD_INTERVAL_MS 10

static void
send_threads (Run *run, bool after)
{
  threads_read (&run->threads, run->request.id, run->target, after);
  threads_send (&run->threads);
}

/* Its threads' files change only if one of them runs, and this costs far less than reading them. */
static bool
has_run (Run *run)
{
  int64_t before = run->cpu_time;
  struct timespec time;
  clockid_t clock;

  if (clock_getcpuclockid ((pid_t) run->request.values[STK_VALUE_PID], &clock) != 0
      || clock_gettime (clock, &time) != 0)
    return true;
  run->cpu_time = time.tv_sec * INT64_C (1000000000) + time.tv_nsec;
  return run->cpu_time != before;
}

/* For threads that end before the run does. Returns the milliseconds until it is due again. */
static int64_t
refresh_threads (Run *run)
{
  int64_t now = now_ms ();

  if (run->started == 0 || run->ended != 0)
    return MAX_POLL_MS;
  if (now >= run->threads_due)
    {
      if (has_run (run))
        threads_read (&run->threads, run->request.id, run->target, true);
      run->threads_due = now + THREADS_INTERVAL_MS
                         + (int64_t) run->threads.count * THREAD_INTERVAL_MS;
    }
  return run->threads_due - now;
}

/* There is no --duration: py-spy counts ticks, not seconds, so the agent interrupts it instead. */
static pid_t
spawn (const Run *run, int out)
{
  const uint64_t *values = run->request.values;
  uint64_t flags = values[STK_VALUE_FLAGS];
  bool record = run->request.type == STK_REQUEST_RECORD;
  char pid[24];
  char rate[24];
  const char *argv[20] = { "py-spy", record ? "record" : "dump", "--pid", pid };
  size_t n = 4;

  snprintf (pid, sizeof pid, "%" PRIu64, values[STK_VALUE_PID]);
  snprintf (rate, sizeof rate, "%" PRIu64, values[STK_VALUE_RATE]);
  if (record)
    {
      argv[n++] = "--rate";
      argv[n++] = rate;
      argv[n++] = "--format";
      argv[n++] = flags & STK_RUN_SVG ? "flamegraph" : "speedscope";
      argv[n++] = "--output";
      argv[n++] = "/proc/self/fd/3";
    }
  else
    argv[n++] = "--json";
  if (!(flags & STK_RUN_BLOCKING))
    argv[n++] = "--nonblocking";
  if (flags & STK_RUN_NATIVE)
    argv[n++] = "--native";
  if (flags & STK_RUN_IDLE)
    argv[n++] = "--idle";
  if (flags & STK_RUN_GIL)
    argv[n++] = "--gil";
  if (flags & STK_RUN_SVG)
    argv[n++] = "--threads";
  if (flags & STK_RUN_LOCALS)
    argv[n++] = "--locals";
  if (flags & STK_RUN_SUBPROCESSES)
    {
      argv[n++] = "--subprocesses";
      return command_spawn_above (py_spy_path (), argv, out, run->err, run->data);
    }
  return py_spy_spawn (argv, record ? out : run->data, run->err, run->data);
}

static void
begin_sampling (Run *run)
{
  int64_t duration = (int64_t) run->request.values[STK_VALUE_DURATION_MS];

  run->started = now_ms ();
  run->deadline = duration > 0 ? run->started + duration : INT64_MAX;
  /* Its pid may have gone to another process while py-spy was starting. */
  if (!run_target_is_alive (run))
    run->deadline = run->started;
  send_threads (run, false);
  reply_send (reply_new (STK_REPLY_STARTED, run->request.id));
}

/* Keeps the latest output: the sample count comes after any number of warnings. */
static bool
read_output (Run *run)
{
  size_t half = sizeof run->output / 2;
  ssize_t size;

  if (run->output_size == sizeof run->output)
    {
      memcpy (run->output, run->output + half, half);
      run->output_size = half;
    }
  size = read (run->out, run->output + run->output_size, sizeof run->output - run->output_size);
  if (size <= 0)
    return false;
  run->output_size += size;
  if (run->started == 0 && run->ended == 0)
    begin_sampling (run);
  return true;
}

static void
interrupt (Run *run)
{
  kill (-run->child, SIGINT);
  kill (-run->child, SIGCONT);
  run->ended = now_ms ();
  send_threads (run, true);
  run->deadline = now_ms () + (int64_t) run->request.values[STK_VALUE_PATIENCE_MS];
}

static void
pass_deadline (Run *run)
{
  struct stat data;

  if (run->ended == 0)
    {
      run->overdue = run->started == 0;
      interrupt (run);
    }
  else if (fstat (run->data, &data) == 0 && data.st_size > run->data_size)
    {
      run->data_size = data.st_size;
      run->deadline = now_ms () + (int64_t) run->request.values[STK_VALUE_PATIENCE_MS];
    }
  else
    {
      run->overdue = true;
      run->deadline = INT64_MAX;
      kill (-run->child, SIGKILL);
    }
}

/* It stays a zombie, so that its id still names its group. */
static bool
has_exited (pid_t pid)
{
  siginfo_t info = { 0 };

  return waitid (P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* Returns the wait status. */
static int
supervise (Run *run, pid_t pid)
{
  const uint64_t *values = run->request.values;
  struct pollfd fds[] = { { run->out, POLLIN }, { run->stop, POLLIN } };
  Freeze freeze = { 0 };
  int status = 0;

  runs_set_child (run, pid);
  run->deadline = now_ms () + (int64_t) (values[STK_VALUE_DURATION_MS])
                  + (int64_t) values[STK_VALUE_PATIENCE_MS];
  while (!has_exited (pid))
    {
      int64_t left = run->deadline - now_ms ();
      int64_t due = refresh_threads (run);
      int64_t most = fds[0].fd >= 0 ? MIN (due, MAX_POLL_MS) : 5;

      fds[1].fd = run->ended == 0 ? run->stop : -1;
      if (left <= 0)
        pass_deadline (run);
      else if ((values[STK_VALUE_FLAGS] & STK_RUN_BLOCKING) && run->ended == 0
               && freeze_is_found (&freeze, run->target, pid))
        interrupt (run);
      else if (poll (fds, COUNT (fds), (int) (left < most ? left : most)) > 0)
        {
          if (fds[1].revents != 0)
            interrupt (run);
          else if (!read_output (run))
            fds[0].fd = -1;
        }
    }

  runs_set_child (run, 0);
  kill (-pid, SIGKILL);
  waitpid (pid, &status, 0);

  fcntl (run->out, F_SETFL, O_NONBLOCK);
  while (read_output (run))
    continue;
  if (run->ended == 0)
    {
      run->ended = now_ms ();
      send_threads (run, true);
    }
  return status;
}

static void
send_result (const Run *run, int status)
{
  bool target_exited = !run_target_is_alive (run);
  char block[STK_MAX_FIELD];
  ssize_t size;
  Reply *reply;

  for (off_t at = 0; (size = pread (run->data, block, sizeof block, at)) > 0; at += size)
    {
      reply = reply_new (STK_REPLY_DATA, run->request.id);
      reply_add (reply, STK_TAG_DATA, block, size);
      reply_send (reply);
    }

  reply = reply_new (STK_REPLY_DONE, run->request.id);
  reply_add_number (reply, STK_TAG_WAIT_STATUS, status);
  reply_add (reply, STK_TAG_STDOUT, run->output, run->output_size);
  if ((size = pread (run->err, block, sizeof block, 0)) > 0)
    reply_add (reply, STK_TAG_STDERR, block, size);
  if (run->started != 0)
    reply_add_number (reply, STK_TAG_SAMPLED, (run->ended - run->started) * 1000);
  if (run->overdue && WIFSIGNALED (status))
    reply_add_text (reply, STK_TAG_KILLED, "");
  if (target_exited)
    reply_add_text (reply, STK_TAG_TARGET_EXITED, "");
  reply_send (reply);
}

static void
read_clocks (Run *run)
{
  struct pollfd stop = { run->stop, POLLIN };

  begin_sampling (run);
  while (now_ms () < run->deadline && run_target_is_alive (run)
         && poll (&stop, 1, (int) MIN (refresh_threads (run), THREADS_INTERVAL_MS)) <= 0)
    continue;
  run->ended = now_ms ();
  send_threads (run, true);
  send_result (run, 0);
}

void
py_spy_perform (Run *run)
{
  pid_t pid = -1;
  int ends[2];

  if (run->request.values[STK_VALUE_FLAGS] & STK_RUN_CLOCKS_ONLY)
    {
      read_clocks (run);
      return;
    }

  run->data = memfd_create ("py-spy-data", MFD_CLOEXEC);
  run->err = memfd_create ("py-spy-errors", MFD_CLOEXEC);
  if (run->data >= 0 && run->err >= 0 && pipe2 (ends, O_CLOEXEC) == 0)
    {
      run->out = ends[0];
      pid = spawn (run, ends[1]);
      close (ends[1]);
    }
  if (pid > 0)
    send_result (run, supervise (run, pid));
  else
    reply_refuse (run->request.id, STK_REFUSED_SYSTEM, strerror (errno));
}
