/* The kernel's figures for a target's threads. Those of a thread that ends are gone with it, so the
 * latest are kept until the run is over. */

#include "agent/agent.h"

#include <stdlib.h>
#include <unistd.h>

/* Past this many, threads that have ended are forgotten. */
#define MAX_KEPT 4096

static Reply *
describe_thread (uint32_t id, int process, pid_t tid, bool after)
{
  int task = open_thread (process, tid);
  Reply *reply;
  bool whole;

  if (task < 0)
    return NULL;
  reply = reply_new (STK_REPLY_THREAD, id);
  reply_add_file (reply, STK_TAG_STATUS, task, "status");
  reply_add_file (reply, STK_TAG_SCHEDSTAT, task, "schedstat");
  reply_add_file (reply, STK_TAG_WCHAN, task, "wchan");
  whole = reply_add_file (reply, STK_TAG_STAT, task, "stat");
  if (after)
    reply_add_text (reply, STK_TAG_AFTER, "");
  close (task);
  if (whole)
    return reply_shrink (reply);
  free (reply);
  return NULL;
}

static void
keep (Threads *self, pid_t tid, Reply *reply)
{
  size_t i = 0;

  while (i < self->count && self->items[i].tid != tid)
    i++;
  if (i == self->count)
    {
      KeptThread *items = realloc (self->items, (self->count + 1) * sizeof *items);

      if (items == NULL)
        runs_kill_all_and_exit (EXIT_FAILURE);
      self->items = items;
      self->items[self->count++].reply = NULL;
    }
  free (self->items[i].reply);
  self->items[i] = (KeptThread){ tid, reply };
}

void
threads_read (Threads *self, uint32_t id, int process, bool after)
{
  DIR *tasks = open_folder (process, "task");
  pid_t tid;

  if (tasks == NULL)
    return;
  while (self->count > MAX_KEPT)
    free (self->items[--self->count].reply);
  while ((tid = next_id (tasks)) != 0)
    {
      Reply *reply = describe_thread (id, process, tid, after);

      if (reply != NULL)
        keep (self, tid, reply);
    }
  closedir (tasks);
}

void
threads_send (Threads *self)
{
  for (size_t i = 0; i < self->count; i++)
    reply_send (self->items[i].reply);
  free (self->items);
  *self = (Threads){ 0 };
}
