#include "probe/waits.h"

#include "probe/agent-link.h"
#include "probe/symbols.h"
#include "probe/util.h"

#include <stdio.h>
#include <string.h>

#define N_ANSWERS 256
#define N_SEMAPHORES 64
/* One place in the program is asked about at most this often. */
#define ASK_INTERVAL (NANOSECONDS / 10)
#define CLOSED_SERIAL 2

/* By serial, which is odd, and a hash of the query and the stack that it came from. */
static struct
{
  uint32_t serial;
  int64_t asked;
  StkWaitAnswer answer;
} known[N_ANSWERS];
static StkWaitAnswer closed;

typedef struct
{
  Address address;
  char path[64];
} Semaphore;

static bool
find_path (const Mapping *mapping, void *data)
{
  Semaphore *semaphore = data;

  if (semaphore->address - mapping->start >= mapping->end - mapping->start)
    return false;
  snprintf (semaphore->path, sizeof semaphore->path, "%.*s", (int) strcspn (mapping->path, " "),
            mapping->path);
  return true;
}

/* A lock of multiprocessing is a file, whose name is the same in each process. */
static const char *
name_semaphore (Address address)
{
  static Semaphore semaphores[N_SEMAPHORES];
  Semaphore *semaphore = &semaphores[hash_bytes (&address, sizeof address) % N_SEMAPHORES];

  if (semaphore->address != address)
    {
      *semaphore = (Semaphore){ address };
      mappings_find (find_path, semaphore);
    }
  return strstr (semaphore->path, "/sem.") != NULL ? semaphore->path : "";
}

void
waits_ask_again (Thread *thread)
{
  uint32_t serial = thread->sample.wait.serial;
  size_t slot = serial / 2 % N_ANSWERS;
  int64_t now;

  if (serial == 0)
    return;
  now = now_ns ();
  if (known[slot].serial == serial && now - known[slot].asked < ASK_INTERVAL)
    return;
  thread->blocking.query.serial = serial;
  if (!link_send_query (&thread->blocking.query))
    return;
  known[slot].serial = serial;
  known[slot].asked = now;
}

void
waits_describe (Thread *thread)
{
  StkWaitAnswer *wait = &thread->sample.wait;
  Blocking *blocking = &thread->blocking;
  const StkWaitAnswer *earlier;

  wait->kind = blocking->kind;
  if (blocking->futex_is_shared)
    snprintf (wait->target, sizeof wait->target, "%s", name_semaphore (blocking->futex));
  thread->answered = blocking->query.n_values == 0;
  if (thread->answered)
    return;

  blocking->query.serial = thread->sample.stack;
  wait->serial = (uint32_t) hash_bytes (&blocking->query, sizeof blocking->query) | 1;
  earlier = &known[wait->serial / 2 % N_ANSWERS].answer;
  if (earlier->serial == wait->serial)
    *wait = *earlier;
  waits_ask_again (thread);
}

/* The agent comes too late for some descriptors, and has no time to look up others. */
static bool
tells_more (const StkWaitAnswer *answer, const StkWaitAnswer *earlier)
{
  if (answer->serial == earlier->serial && answer->kind == earlier->kind
      && answer->target[0] == '\0' && earlier->target[0] != '\0')
    return false;
  return answer->kind != STK_WAIT_UNKNOWN;
}

static void
apply (StkWaitAnswer *answer)
{
  answer->target[sizeof answer->target - 1] = answer->peer[sizeof answer->peer - 1] = '\0';
  if (answer->serial == CLOSED_SERIAL)
    closed = *answer;
  else if (tells_more (answer, &known[answer->serial / 2 % N_ANSWERS].answer))
    known[answer->serial / 2 % N_ANSWERS].answer = *answer;

  for (size_t i = 0; i < threads.count; i++)
    {
      Thread *thread = threads.items[i];

      if (thread->sample.wait.serial != answer->serial)
        continue;
      thread->answered = thread->changed = true;
      if (tells_more (answer, &thread->sample.wait))
        thread->sample.wait = *answer;
    }
}

void
waits_collect (void)
{
  StkWaitAnswer answer;

  while (link_receive_answer (&answer))
    apply (&answer);
}

static bool
ask_for_missing (void)
{
  bool missing = false;

  for (size_t i = 0; i < threads.count; i++)
    if (threads.items[i]->sample.wait.serial != 0 && !threads.items[i]->answered)
      {
        waits_ask_again (threads.items[i]);
        missing = true;
      }
  return missing;
}

void
waits_finish (int64_t deadline)
{
  while (ask_for_missing () && now_ns () < deadline)
    {
      link_wait_for_answer (now_ns () + ASK_INTERVAL);
      waits_collect ();
    }
}

Id
waits_find_closed (int64_t deadline)
{
  closed = (StkWaitAnswer){ 0 };
  if (link_send_query (&(StkWaitQuery){ CLOSED_SERIAL, STK_QUERY_CLOSED }))
    while (closed.serial == 0 && now_ns () < deadline)
      {
        link_wait_for_answer (deadline);
        waits_collect ();
      }
  return closed.kind != STK_WAIT_UNKNOWN ? writer_wait (&closed, 0) : 0;
}
