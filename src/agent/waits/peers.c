#include "agent/waits/peers.h"

#include "agent/agent.h"
#include "agent/waits/owners.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Enough for a shell that runs a script that runs a program. */
#define MOST_GENERATIONS 2

static void
add_listed_children (FILE *children, int32_t wanted, StkWaitAnswer *answer)
{
  char word[16];

  while (fscanf (children, "%15s", word) == 1)
    {
      pid_t pid = (pid_t) strtol (word, NULL, 10);
      int child = open_process (pid);

      if (wanted <= 0 || find_own_id (child, pid) == wanted)
        answer_add_pid (answer, pid);
      close (child);
    }
}

void
peers_add_children (int process, int32_t wanted, StkWaitAnswer *answer)
{
  DIR *tasks = open_folder (process, "task");
  pid_t tid;

  if (tasks == NULL)
    return;
  while ((tid = next_id (tasks)) != 0 && (wanted <= 0 || answer->n_pids == 0))
    {
      int thread = open_thread (process, tid);
      FILE *children = open_stream (thread, "children");

      close (thread);
      if (children == NULL)
        continue;
      add_listed_children (children, wanted, answer);
      fclose (children);
    }
  closedir (tasks);
}

/* Whether the peer is blocked on a pipe whose other end only the waiter has, as when a parent waits
 * for a child whose output it has not read. */
static StkWaitFlags
find_blocking_pipe (int peer, pid_t waiter)
{
  StkWaitAnswer others = { 0 };
  char text[256], link[PATH_MAX];
  char *rest;
  long number;
  bool writes;

  if (read_file (peer, "syscall", text, sizeof text) <= 0 || text[0] == 'r')
    return 0;
  number = strtol (text, &rest, 10);
  writes = number == SYS_write || number == SYS_writev || number == SYS_splice
           || number == SYS_sendfile;
  snprintf (text, sizeof text, "fd/%lu", strtoul (rest, NULL, 16));
  if ((!writes && number != SYS_read) || read_link (peer, text, link) <= 0
      || parse_inode (link, "pipe") == 0)
    return 0;
  owners_add (parse_inode (link, "pipe"), writes ? OWNER_READS : OWNER_WRITES, 0, &others);
  if (others.n_pids != 1 || others.pids[0] != waiter)
    return 0;
  return writes ? STK_WAIT_PEER_WRITES : STK_WAIT_PEER_READS;
}

/* A shell only waits, so what it has started tells whether it works or is blocked. */
static StkWaitFlags
describe_work (int peer, char state, pid_t waiter, int depth)
{
  StkWaitAnswer children = { 0 };
  StkWaitFlags flags = state == 'R' ? STK_WAIT_PEER_RUNS : find_blocking_pipe (peer, waiter);

  if (flags == 0 && depth < MOST_GENERATIONS)
    peers_add_children (peer, 0, &children);
  for (size_t i = 0; i < children.n_pids && flags == 0; i++)
    {
      int child = open_process (children.pids[i]);

      flags = describe_work (child, read_state (child), waiter, depth + 1);
      close (child);
    }
  return flags;
}

/* setproctitle() puts the start of a title there, arguments included, and the trace is saved as it
 * is. So only the first word stays: "gunicorn", "celeryd", "ray::Trainer". */
static void
set_peer_name (StkWaitAnswer *answer, const char *title)
{
  size_t length = 0;

  title += strspn (title, "[(");
  while (isalnum ((unsigned char) title[length]) || strspn (title + length, "._+-") > 0
         || starts_with (title + length, "::"))
    length += title[length] == ':' ? 2 : 1;
  snprintf (answer->peer, sizeof answer->peer, "%.*s", (int) length, title);
}

void
peers_describe (pid_t waiter, StkWaitAnswer *answer)
{
  int peer = answer->n_pids > 0 ? open_process (answer->pids[0]) : -1;
  const char *name;
  char stat[256];

  if (peer < 0)
    return;
  read_file (peer, "stat", stat, sizeof stat);
  if ((name = strchr (stat, '(')) != NULL)
    {
      bool is_child = (pid_t) stat_field (stat, STAT_PPID) == waiter;
      char state = stat_state (stat);

      set_peer_name (answer, name + 1);
      answer->flags |= is_child ? STK_WAIT_PEER_IS_CHILD : 0;
      if (state == 'T')
        answer->flags |= STK_WAIT_PEER_STOPPED;
      else if (answer->pids[0] != waiter || state == 'R')
        answer->flags |= describe_work (peer, state, waiter, is_child ? 0 : MOST_GENERATIONS);
    }
  close (peer);
}
