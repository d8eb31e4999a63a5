#include "agent/waits/waits.h"

#include "agent/agent.h"
#include "agent/waits/file-locks.h"
#include "agent/waits/owners.h"
#include "agent/waits/peers.h"
#include "agent/waits/sockets.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* Of an event loop's descriptors, so many tell whether it serves anyone. */
#define MOST_WATCHED 32
#define MOST_SEARCHED 1024

typedef struct
{
  int process;
  pid_t pid;
  StkWaitAnswer answer;
} Lookup;

static void
read_descriptor (const Lookup *self, int32_t fd, char link[PATH_MAX])
{
  char name[24];

  snprintf (name, sizeof name, "fd/%d", fd);
  read_link (self->process, name, link);
}

static void
set_target (Lookup *self, const char *text)
{
  snprintf (self->answer.target, sizeof self->answer.target, "%.*s",
            (int) sizeof self->answer.target - 1, text);
}

/* Not stat(), which would wait for a network file system. */
static bool
is_named_pipe (const Lookup *self, int32_t fd)
{
  struct statx info;
  char name[24];

  snprintf (name, sizeof name, "fd/%d", fd);
  return statx (self->process, name, AT_STATX_DONT_SYNC, STATX_TYPE, &info) == 0
         && S_ISFIFO (info.stx_mode);
}

/* asyncio waits for a child through such a descriptor. */
static void
add_watched_process (Lookup *self, int32_t fd)
{
  char name[24], info[512];
  pid_t pid;

  snprintf (name, sizeof name, "fdinfo/%d", fd);
  read_file (self->process, name, info, sizeof info);
  pid = (pid_t) find_number (info, "\nPid:");
  if (pid > 0)
    answer_add_pid (&self->answer, pid);
}

static StkWaitKind
describe_descriptor (Lookup *self, int32_t fd, bool writing, bool find_peer)
{
  char link[PATH_MAX];
  ino_t inode;

  read_descriptor (self, fd, link);
  if ((inode = parse_inode (link, "socket")) != 0)
    {
      sockets_describe (self->process, self->pid, inode, find_peer, &self->answer);
      return STK_WAIT_SOCKET;
    }
  set_target (self, link);
  if ((inode = parse_inode (link, "pipe")) != 0)
    {
      if (find_peer)
        owners_add (inode, writing ? OWNER_READS : OWNER_WRITES, self->pid, &self->answer);
      return STK_WAIT_PIPE;
    }
  if (strcmp (link, "anon_inode:[pidfd]") == 0 || parse_inode (link, "pidfd") != 0)
    add_watched_process (self, fd);
  if (link[0] == '/' && is_named_pipe (self, fd))
    return STK_WAIT_PIPE;
  if (!writing
      && (starts_with (link, "/dev/pts/") || starts_with (link, "/dev/tty")
          || strcmp (link, "anon_inode:inotify") == 0))
    self->answer.flags |= STK_WAIT_LISTENING;
  return link[0] == '/' ? STK_WAIT_FILE : link[0] != '\0' ? STK_WAIT_POLL : STK_WAIT_UNKNOWN;
}

static void
describe_watched (Lookup *self, int32_t epoll)
{
  char line[256];
  FILE *info;

  snprintf (line, sizeof line, "fdinfo/%d", epoll);
  if ((info = open_stream (self->process, line)) == NULL)
    return;
  for (int n = 0; n < MOST_WATCHED && !(self->answer.flags & STK_WAIT_LISTENING)
                  && fgets (line, sizeof line, info) != NULL;)
    if (starts_with (line, "tfd:"))
      {
        describe_descriptor (self, (int32_t) strtol (line + strlen ("tfd:"), NULL, 10), false,
                             false);
        n++;
      }
  fclose (info);
}

static StkWaitKind
find_closed (Lookup *self)
{
  DIR *fds = open_folder (self->process, "fd");
  StkWaitKind kind = STK_WAIT_UNKNOWN;
  const struct dirent *entry;

  if (fds == NULL)
    return kind;
  for (int i = 0; i < MOST_SEARCHED && kind == STK_WAIT_UNKNOWN && (entry = readdir (fds)) != NULL;
       i++)
    {
      char link[PATH_MAX];

      read_link (dirfd (fds), entry->d_name, link);
      if (parse_inode (link, "socket") != 0
          && sockets_is_closed (self->process, parse_inode (link, "socket")))
        kind = describe_descriptor (self, (int32_t) strtol (entry->d_name, NULL, 10), false, false);
    }
  closedir (fds);
  return kind;
}

/* A wait for any of several has no one target, unless it listens for connections. */
static StkWaitKind
finish_poll (Lookup *self, const StkWaitQuery *query)
{
  if (!(self->answer.flags & STK_WAIT_LISTENING))
    set_target (self, "");
  /* Among a server's many connections, the socket that it listens on may not have been looked at.
   */
  if (query->kind == STK_QUERY_EPOLL && (self->answer.flags & STK_WAIT_ACCEPTED))
    self->answer.flags |= STK_WAIT_LISTENING;
  self->answer.flags &= STK_WAIT_LISTENING | STK_WAIT_OUTSIDE;
  return STK_WAIT_POLL;
}

static StkWaitKind
look_up (Lookup *self, const StkWaitQuery *query)
{
  bool writing = query->kind == STK_QUERY_WRITE;
  char link[PATH_MAX];

  switch (query->kind)
    {
    case STK_QUERY_READ:
    case STK_QUERY_WRITE:
      self->answer.flags |= writing ? STK_WAIT_WRITING : 0;
      if (query->n_values == 1)
        return describe_descriptor (self, query->values[0], writing, true);
      for (size_t i = 0; i < MIN (query->n_values, STK_MAX_QUERY_VALUES)
                         && !(self->answer.flags & STK_WAIT_LISTENING);
           i++)
        describe_descriptor (self, query->values[i], writing, true);
      return finish_poll (self, query);
    case STK_QUERY_EPOLL:
      describe_watched (self, query->values[0]);
      return finish_poll (self, query);
    case STK_QUERY_FILE_LOCK:
      read_descriptor (self, query->values[0], link);
      set_target (self, link);
      file_locks_add_holders (self->process, self->pid, query->values[0], &self->answer);
      return STK_WAIT_FILE_LOCK;
    case STK_QUERY_CHILD:
      peers_add_children (self->process, query->values[0], &self->answer);
      return STK_WAIT_CHILD;
    case STK_QUERY_CLOSED:
      return find_closed (self);
    default:
      return STK_WAIT_UNKNOWN;
    }
}

StkWaitAnswer
waits_answer (int process, pid_t pid, const StkWaitQuery *query)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  Lookup self = { process, pid, { .serial = query->serial } };

  pthread_mutex_lock (&lock);
  self.answer.kind = look_up (&self, query);
  peers_describe (pid, &self.answer);
  pthread_mutex_unlock (&lock);
  return self.answer;
}
