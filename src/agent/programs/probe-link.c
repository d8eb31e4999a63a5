#include "agent/programs/probe-link.h"

#include "agent/cgroup.h"
#include "agent/fds.h"
#include "agent/waits/waits.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

#define STACK_SIZE ((size_t) 256 * 1024)
#define MAX_CORES 8192
#define MAX_THREADS 65536
/* A probe that does not take an answer for so long gets no more. */
#define SEND_PATIENCE_SECONDS 5

static int
open_file (int folder, const char *name)
{
  return openat (folder, name, O_RDONLY | O_CLOEXEC);
}

static bool
is_out_of_descriptors (int opened)
{
  return opened < 0 && (errno == EMFILE || errno == ENFILE);
}

/* Closes the files. */
static bool
send_files (int socket, const void *message, size_t size, int *files, size_t n_files)
{
  bool sent;
  int error;

  for (size_t i = 0; i < n_files; i++)
    if (files[i] < 0)
      files[i] = open_file (AT_FDCWD, "/dev/null");
  sent = stk_send_fds (socket, message, size, files, n_files) > 0;
  error = errno;
  for (size_t i = 0; i < n_files; i++)
    close (files[i]);
  errno = error;
  return sent;
}

/* The probe waits for its answer, and ends when the socket does. */
static void
give_up (const ProbeLink *self)
{
  if (errno != EPIPE)
    dprintf (self->err, "the agent could not answer it: %m\n");
  shutdown (self->quick, SHUT_RDWR);
}

static uint32_t
count_cores (pid_t pid)
{
  cpu_set_t sets[MAX_CORES / CPU_SETSIZE];

  return sched_getaffinity (pid, sizeof sets, sets) == 0 ? CPU_COUNT_S (sizeof sets, sets) : 0;
}

static void *
answer_queries (void *data)
{
  const ProbeLink *self = data;
  int network = open_file (self->process, "ns/net");
  StkWaitQuery query;

  /* A container's Unix sockets can be asked about only from within. Only root gets in. */
  setns (network, CLONE_NEWNET);
  close (network);
  while (recv (self->slow, &query, sizeof query, 0) == sizeof query)
    {
      StkWaitAnswer answer = waits_answer (self->process, self->pid, &query);

      if (send (self->slow, &answer, sizeof answer, MSG_NOSIGNAL) < 0)
        break;
    }
  return NULL;
}

void
probe_link_start (ProbeLink *self, int memory, StkProbeStart start)
{
  GroupLimit cpu = cgroup_find_cpu_limit (self->process);
  GroupLimit group_memory = cgroup_find_memory_limit (self->process);
  struct timeval patience = { SEND_PATIENCE_SECONDS };
  pthread_attr_t attributes;
  int files[STK_N_PROCESS_FILES] = {
    [STK_FILE_MEMORY] = fcntl (memory, F_DUPFD_CLOEXEC, 0),
    [STK_FILE_MAPS] = open_file (self->process, "maps"),
    [STK_FILE_STAT] = open_file (self->process, "stat"),
    [STK_FILE_IO] = open_file (self->process, "io"),
    [STK_FILE_GROUP_CPU] = cpu.statistics,
    [STK_FILE_GROUP_MEMORY] = group_memory.statistics,
  };

  start.pid = self->pid;
  start.cores = count_cores (self->pid);
  start.cpu_quota = (uint32_t) cpu.limit;
  start.memory_limit = group_memory.limit;
  setsockopt (self->quick, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (!send_files (self->quick, &start, sizeof start, files, COUNT (files)))
    give_up (self);

  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, STACK_SIZE);
  self->is_answering = pthread_create (&self->answerer, &attributes, answer_queries, self) == 0;
  pthread_attr_destroy (&attributes);
}

static int
compare_tids (const void *a, const void *b)
{
  return *(const pid_t *) a - *(const pid_t *) b;
}

static bool
send_thread (const ProbeLink *self, pid_t tid)
{
  static const char *const names[STK_N_THREAD_FILES] = {
    [STK_FILE_THREAD_SYSCALL] = "syscall",
    [STK_FILE_THREAD_SCHEDSTAT] = "schedstat",
    [STK_FILE_THREAD_SCHED] = "sched",
    [STK_FILE_THREAD_STAT] = "stat",
  };
  int task = open_thread (self->process, tid);
  bool ran_out = is_out_of_descriptors (task);
  StkProbeThread thread = { tid, find_own_id (task, tid) };
  int files[STK_N_THREAD_FILES];

  for (size_t i = 0; i < COUNT (files); i++)
    {
      files[i] = open_file (task, names[i]);
      ran_out |= is_out_of_descriptors (files[i]);
    }
  close (task);
  if (!ran_out && files[STK_FILE_THREAD_STAT] >= 0)
    return send_files (self->quick, &thread, sizeof thread, files, COUNT (files));
  for (size_t i = 0; i < COUNT (files); i++)
    close (files[i]);
  /* Otherwise it has ended since it was listed. */
  return !ran_out || send_files (self->quick, &thread, sizeof thread, NULL, 0);
}

static bool
send_new_threads (ProbeLink *self)
{
  DIR *tasks = open_folder (self->process, "task");
  size_t n_tids = 0;
  pid_t *tids, tid;
  bool sent;

  /* The probe asks again for as long as it lacks any. */
  if (tasks == NULL)
    return true;
  tids = malloc (MAX_THREADS * sizeof *tids);
  sent = tids != NULL;
  while (sent && n_tids < MAX_THREADS && (tid = next_id (tasks)) != 0)
    {
      tids[n_tids++] = tid;
      if (self->n_tids == 0 || !bsearch (&tid, self->tids, self->n_tids, sizeof tid, compare_tids))
        sent = send_thread (self, tid);
    }
  closedir (tasks);
  if (n_tids > 0)
    qsort (tids, n_tids, sizeof *tids, compare_tids);
  free (self->tids);
  self->tids = tids;
  self->n_tids = n_tids;
  return sent;
}

static bool
send_text (const ProbeLink *self, const char *name)
{
  char text[512];

  read_file (self->process, name, text, sizeof text);
  return send (self->quick, text, strlen (text) + 1, MSG_NOSIGNAL) > 0;
}

static bool
answer_request (ProbeLink *self, StkProbeRequest request)
{
  char name[32];

  switch (request.ask)
    {
    case STK_ASK_THREADS:
      return send_new_threads (self)
             && send_files (self->quick, &(StkProbeThread){ 0 }, sizeof (StkProbeThread), NULL, 0);
    case STK_ASK_SYSCALL:
      snprintf (name, sizeof name, "task/%d/syscall", request.tid);
      return send_text (self, name);
    case STK_ASK_IO:
      return send_text (self, "io");
    default:
      errno = EBADMSG;
      return false;
    }
}

bool
probe_link_serve (ProbeLink *self)
{
  StkProbeRequest request = { UINT32_MAX };

  if (recv (self->quick, &request, sizeof request, 0) <= 0)
    return false;
  if (answer_request (self, request))
    return true;
  give_up (self);
  return false;
}

void
probe_link_close (ProbeLink *self)
{
  shutdown (self->slow, SHUT_RDWR);
  if (self->is_answering)
    pthread_join (self->answerer, NULL);
  close (self->quick);
  close (self->slow);
  free (self->tids);
}
