/* The runs that are under way. Each has a thread, so that none waits for another or for a listing.
 */

#include "agent/programs/programs.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE ((size_t) 512 * 1024)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Run *runs[STK_MAX_RUNS];

bool
run_target_is_alive (const Run *run)
{
  char stat[2048];

  return read_file (run->target, "stat", stat, sizeof stat) > 0
         && stat_field (stat, STAT_START_TIME) == run->request.values[STK_VALUE_START_TIME]
         && stat_state (stat) != 'Z';
}

static void
run_free (Run *run)
{
  const int fds[] = { run->target, run->stop, run->data, run->err, run->out };

  pthread_mutex_lock (&lock);
  runs[run->slot] = NULL;
  pthread_mutex_unlock (&lock);
  for (size_t i = 0; i < COUNT (fds); i++)
    if (fds[i] >= 0)
      close (fds[i]);
  free (run);
}

static void *
run_thread (void *data)
{
  Run *run = data;

  programs[run->request.values[STK_VALUE_PROGRAM]].perform (run);
  run_free (run);
  return NULL;
}

void
runs_set_child (Run *run, pid_t pid)
{
  pthread_mutex_lock (&lock);
  run->child = pid;
  pthread_mutex_unlock (&lock);
}

static Run *
run_new (const Request *request)
{
  Run *run = NULL;

  pthread_mutex_lock (&lock);
  for (size_t slot = 0; slot < STK_MAX_RUNS; slot++)
    if (runs[slot] == NULL)
      {
        run = runs[slot] = calloc (1, sizeof *run);
        if (run != NULL)
          {
            run->request = *request;
            run->slot = slot;
            run->target = run->stop = run->data = run->err = run->out = -1;
          }
        break;
      }
  pthread_mutex_unlock (&lock);
  return run;
}

/* Returns an errno value. */
static int
start_thread (Run *run)
{
  pthread_attr_t attributes;
  pthread_t thread;
  int error;

  if ((run->stop = eventfd (0, EFD_CLOEXEC)) < 0)
    return errno;
  pthread_attr_init (&attributes);
  pthread_attr_setdetachstate (&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize (&attributes, STACK_SIZE);
  error = pthread_create (&thread, &attributes, run_thread, run);
  pthread_attr_destroy (&attributes);
  return error;
}

void
runs_start (const Request *request)
{
  Run *run;
  int error;

  if (!programs[request->values[STK_VALUE_PROGRAM]].check_or_refuse (request->id))
    return;
  if ((run = run_new (request)) == NULL)
    {
      reply_refuse (request->id, STK_REFUSED_BUSY, "");
      return;
    }

  run->target = open_process ((pid_t) request->values[STK_VALUE_PID]);
  if (run->target < 0 && errno != ENOENT)
    reply_refuse (request->id, STK_REFUSED_SYSTEM, strerror (errno));
  else if (!run_target_is_alive (run))
    reply_refuse (request->id, STK_REFUSED_GONE, "");
  else if ((error = start_thread (run)) != 0)
    reply_refuse (request->id, STK_REFUSED_SYSTEM, strerror (error));
  else
    return;
  run_free (run);
}

static void
stop_matching (bool all, uint32_t id)
{
  pthread_mutex_lock (&lock);
  for (size_t slot = 0; slot < STK_MAX_RUNS; slot++)
    if (runs[slot] != NULL && (all || runs[slot]->request.id == id))
      eventfd_write (runs[slot]->stop, 1);
  pthread_mutex_unlock (&lock);
}

void
runs_stop (uint32_t id)
{
  stop_matching (false, id);
}

void
runs_stop_all (void)
{
  stop_matching (true, 0);
}

/* Nobody is left to read what the programs would write. */
void
runs_kill_all_and_exit (int status)
{
  pthread_mutex_lock (&lock);
  for (size_t slot = 0; slot < STK_MAX_RUNS; slot++)
    if (runs[slot] != NULL && runs[slot]->child > 0)
      {
        /* One that has just been started may not lead its group yet. */
        kill (runs[slot]->child, SIGKILL);
        kill (-runs[slot]->child, SIGKILL);
        waitpid (runs[slot]->child, NULL, 0);
      }
  _exit (status);
}
