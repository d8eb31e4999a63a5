/* One run: starts a probe for each program that the target runs, and passes their traces on. */

#include "agent/exit-status.h"
#include "agent/programs/probe-link.h"
#include "agent/programs/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEGMENT_SECONDS 5
#define FIRST_PAUSE_MS 5
#define LONGEST_PAUSE_MS 500
#define POLL_MS 1000
/* A probe writes twice a second. One that is silent for this many times the patience hangs. */
#define SILENCE_FACTOR 3
#define STAT_VIRTUAL_SIZE 23
#define EXITED(code) W_EXITCODE (code, 0)

/* The probe's descriptors but for standard error, and the agent's ends of them. */
enum
{
  INPUT,
  OUTPUT,
  QUICK,
  SLOW,
  N_CHANNELS,
};

static int64_t
get_value (const Run *run, StkRunValue value)
{
  return (int64_t) run->request.values[value];
}

static void
begin_sampling (Run *run)
{
  int64_t duration = get_value (run, STK_VALUE_DURATION_MS);

  run->started = now_ms ();
  if (run->request.type != STK_REQUEST_RECORD)
    return;
  if (run->ended == 0)
    run->deadline = duration > 0 ? run->started + duration : INT64_MAX;
  reply_send (reply_new (STK_REPLY_STARTED, run->request.id));
}

static bool
forward_output (Run *run, int output)
{
  ssize_t size = read (output, run->output, sizeof run->output);
  Reply *reply;

  if (size <= 0)
    return false;
  if (run->started == 0)
    begin_sampling (run);
  reply = reply_new (STK_REPLY_DATA, run->request.id);
  reply_add (reply, STK_TAG_DATA, run->output, size);
  reply_send (reply);
  return true;
}

static void
kill_probe (Run *run)
{
  kill (run->child, SIGKILL);
  run->overdue = true;
  run->deadline = INT64_MAX;
}

/* The first time it is asked to finish, and the second time killed. */
static void
interrupt (Run *run, int input)
{
  if (run->ended == 0)
    {
      shutdown (input, SHUT_WR);
      run->ended = now_ms ();
      run->deadline = run->ended + get_value (run, STK_VALUE_PATIENCE_MS);
    }
  else
    kill_probe (run);
}

/* Until the probe closes its output. Returns its wait status. */
static int
supervise (Run *run, pid_t pid, ProbeLink *link, const int ours[N_CHANNELS])
{
  struct pollfd fds[] = { { ours[OUTPUT], POLLIN }, { link->quick, POLLIN }, { -1, POLLIN } };
  /* Counted in polls and not by the clock, which also runs while a whole job is suspended. */
  int64_t silent_ms = 0;
  int status = 0;

  runs_set_child (run, pid);
  for (;;)
    {
      int64_t left = run->deadline - now_ms ();

      fds[2].fd = run->ended == 0 ? run->stop : -1;
      if (left > 0 && poll (fds, COUNT (fds), (int) MIN (left, POLL_MS)) <= 0)
        {
          silent_ms += MIN (left, POLL_MS);
          if (silent_ms >= SILENCE_FACTOR * get_value (run, STK_VALUE_PATIENCE_MS))
            kill_probe (run);
          continue;
        }
      if (fds[0].revents != 0)
        silent_ms = 0;
      if (left <= 0 || fds[2].revents != 0)
        interrupt (run, ours[INPUT]);
      else if (fds[0].revents != 0 && !forward_output (run, ours[OUTPUT]))
        break;
      else if (fds[1].revents != 0 && !probe_link_serve (link))
        fds[1].fd = -1;
    }

  /* One that is exiting keeps its own status. */
  runs_set_child (run, 0);
  kill (pid, SIGKILL);
  waitpid (pid, &status, 0);
  return status;
}

static bool
open_channels (int ours[N_CHANNELS], int theirs[N_CHANNELS])
{
  bool opened = true;

  for (int i = 0; i < N_CHANNELS; i++)
    {
      int type = i == QUICK || i == SLOW ? SOCK_SEQPACKET : SOCK_STREAM;
      int ends[2] = { -1, -1 };

      opened &= socketpair (AF_UNIX, type | SOCK_CLOEXEC, 0, ends) == 0;
      ours[i] = ends[0];
      theirs[i] = ends[1];
    }
  return opened;
}

static int
fail (const Run *run, StkProbeExit code)
{
  dprintf (run->err, "%m\n");
  return EXITED (code);
}

static int
run_probe (Run *run, int memory, const StkProbeStart *start)
{
  int ours[N_CHANNELS], theirs[N_CHANNELS];
  pid_t pid = open_channels (ours, theirs) ? spawn_program (
                  probe_executable (), (const char *[]){ "stakeout-probe", NULL },
                  (int[]){ theirs[INPUT], theirs[OUTPUT], run->err, theirs[QUICK], theirs[SLOW] },
                  N_CHANNELS + 1)
                                           : -1;
  ProbeLink link = { run->target, (pid_t) get_value (run, STK_VALUE_PID), ours[QUICK], ours[SLOW],
                     run->err };
  int status = pid < 0 ? fail (run, STK_PROBE_EXIT_FAILED) : 0;

  for (int i = 0; i < N_CHANNELS; i++)
    close (theirs[i]);
  if (pid > 0)
    {
      probe_link_start (&link, memory, *start);
      status = supervise (run, pid, &link, ours);
    }
  probe_link_close (&link);
  close (ours[INPUT]);
  close (ours[OUTPUT]);
  return status;
}

/* A process that is ending gives up its memory some time before it becomes a zombie. */
static bool
has_memory (const Run *run)
{
  char stat[2048];

  read_file (run->target, "stat", stat, sizeof stat);
  return stat_field (stat, STAT_VIRTUAL_SIZE) > 0;
}

static int
try_probe (Run *run, const StkProbeStart *start)
{
  int memory = openat (run->target, "mem", O_RDONLY | O_CLOEXEC);
  int status;

  if (memory < 0)
    {
      status = fail (run, errno == EACCES || errno == EPERM ? STK_PROBE_EXIT_DENIED
                                                            : STK_PROBE_EXIT_FAILED);
      return has_memory (run) ? status : EXITED (STK_PROBE_EXIT_GONE);
    }
  status = run_probe (run, memory, start);
  close (memory);
  return status;
}

/* False if the run is over meanwhile. */
static bool
pause_run (const Run *run, int64_t length)
{
  return run->ended == 0 && now_ms () + length < run->deadline && run_target_is_alive (run)
         && poll (&(struct pollfd){ run->stop, POLLIN }, 1, (int) length) == 0;
}

/* A target may be about to become Python: it has just been started, or has called exec. */
static int
follow_target (Run *run, const StkProbeStart *start)
{
  int64_t pause = FIRST_PAUSE_MS;

  for (;;)
    {
      int status = try_probe (run, start);
      bool is_gone = status == EXITED (STK_PROBE_EXIT_GONE);

      pause = is_gone ? FIRST_PAUSE_MS : MIN (2 * pause, LONGEST_PAUSE_MS);
      if ((!is_gone && status != EXITED (STK_PROBE_EXIT_NOT_PYTHON))
          || (start->rate == 0 && run->started != 0) || !pause_run (run, pause))
        return status;
      if (ftruncate (run->err, 0) == 0)
        lseek (run->err, 0, SEEK_SET);
    }
}

static void
send_result (Run *run, int status, int ending)
{
  Reply *reply = reply_new (STK_REPLY_DONE, run->request.id);
  ssize_t size = pread (run->err, run->output, sizeof run->output, 0);
  bool target_exited = !run_target_is_alive (run) || !has_memory (run);
  int target_status = target_exited ? exit_status_find (run->target, ending) : -1;
  bool never_attached = status == EXITED (STK_PROBE_EXIT_NOT_PYTHON)
                        || status == EXITED (STK_PROBE_EXIT_UNSUPPORTED)
                        || status == EXITED (STK_PROBE_EXIT_DENIED);

  /* The Python that was sampled is gone, whatever has taken its place. */
  if (never_attached && (run->started != 0 || target_exited))
    status = EXITED (STK_PROBE_EXIT_GONE);
  reply_add_number (reply, STK_TAG_WAIT_STATUS, status);
  if (size > 0)
    reply_add (reply, STK_TAG_STDERR, run->output, size);
  if (run->started != 0)
    reply_add_number (reply, STK_TAG_SAMPLED,
                      MAX ((run->ended != 0 ? run->ended : now_ms ()) - run->started, 0) * 1000);
  if (run->overdue && WIFSIGNALED (status))
    reply_add_text (reply, STK_TAG_KILLED, "");
  if (target_exited)
    reply_add_text (reply, STK_TAG_TARGET_EXITED, "");
  if (target_status >= 0)
    reply_add_number (reply, STK_TAG_TARGET_STATUS, target_status);
  reply_send (reply);
}

void
probe_perform (Run *run)
{
  StkProbeStart start = {
    .origin = now_ms () * 1000000,
    .rate = (uint32_t) get_value (run, STK_VALUE_RATE),
    .segment_seconds = get_value (run, STK_VALUE_FLAGS) & STK_RUN_SEGMENTS ? SEGMENT_SECONDS : 0,
  };
  int ending = exit_status_prepare ((pid_t) get_value (run, STK_VALUE_PID));

  run->deadline = now_ms () + get_value (run, STK_VALUE_PATIENCE_MS);
  run->err = memfd_create ("probe-errors", MFD_CLOEXEC);
  if (run->err >= 0)
    send_result (run, follow_target (run, &start), ending);
  else
    reply_refuse (run->request.id, STK_REFUSED_SYSTEM, strerror (errno));
  if (ending >= 0)
    close (ending);
}
