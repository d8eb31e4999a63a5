#include "probe/threads.h"

#include "probe/agent-link.h"
#include "probe/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_LISTED_STATES 100000
/* New states come first in their list, and get their ids a moment after they appear. */
#define SETTLING_TICKS 3
#define ENOUGH_KNOWN 4
/* By this factor older times count less, when a runnable thread's time is split. */
#define DECAY 0.7

/* Where glibc and musl keep the kernel's id in what a pthread_t points to. */
#ifdef __x86_64__
static const int tid_offsets[] = { 720, 48, 56 };
#else
static const int tid_offsets[] = { 208, 32, 40 };
#endif

Threads threads;

static size_t
find_place (int32_t own_tid)
{
  size_t low = 0, high = threads.count;

  while (low < high)
    if (threads.items[(low + high) / 2]->own_tid < own_tid)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return low;
}

static Thread *
find_thread (int32_t own_tid)
{
  size_t place = find_place (own_tid);

  return place < threads.count && threads.items[place]->own_tid == own_tid ? threads.items[place]
                                                                           : NULL;
}

static void
add_thread (const StkProbeThread *ids, const int files[STK_N_THREAD_FILES])
{
  static uint64_t n_added;
  size_t place = find_place (ids->own_tid);
  Thread *self;

  /* Without its files, a thread that runs would pass for one that waits. */
  if (files[STK_N_THREAD_FILES - 1] < 0)
    {
      for (size_t i = 0; i < STK_N_THREAD_FILES && files[i] >= 0; i++)
        close (files[i]);
      threads.ran_out = true;
      return;
    }
  self = allocate (sizeof *self);
  self->tid = ids->tid;
  self->own_tid = ids->own_tid;
  memcpy (self->files, files, sizeof self->files);
  thread_read_clocks (self);
  self->reported = self->clocks;
  self->recent_cpu = self->recent_queued = 0;
  /* Otherwise threads that start together would all be called queued at the same tick. */
  self->queued_samples = (double) (n_added++ * 5 % 8) / 8;

  GROW (threads.items, threads.count);
  memmove (threads.items + place + 1, threads.items + place,
           (threads.count++ - place) * sizeof *threads.items);
  threads.items[place] = self;
}

void
threads_list (void)
{
  link_ask_threads (add_thread);
}

static void
drop_state (Thread *self, size_t index)
{
  free (self->states[index].trail.frames);
  memmove (self->states + index, self->states + index + 1,
           (--self->n_states - index) * sizeof *self->states);
  self->still_ticks = 0;
}

/* Python keeps the kernel's id only from 3.11 on, and at first forgot to renew it after fork(). */
static Thread *
find_owner (Address state)
{
  Thread *thread = python.minor >= 11 ? find_thread ((int32_t) field (state, THREAD_TID)) : NULL;

  for (size_t i = 0; thread == NULL && i < COUNT (tid_offsets); i++)
    thread = find_thread (peek_int (field (state, THREAD_PTHREAD) + tid_offsets[i]));
  return thread;
}

/* Returns whether it was known already. */
static bool
join_state (Address state, Address interpreter, bool *may_ask)
{
  Thread *thread = find_owner (state);
  ThreadState joined = { state, interpreter, field (state, THREAD_PTHREAD), .listed = true };

  if (thread == NULL && *may_ask)
    {
      *may_ask = false;
      threads_list ();
      thread = find_owner (state);
    }
  for (size_t i = 0; thread != NULL && i < thread->n_states; i++)
    if (thread->states[i].address == state && thread->states[i].interpreter == interpreter)
      return thread->states[i].listed = true;
  if (thread != NULL && thread->n_states < MAX_THREAD_STATES)
    {
      thread->states[thread->n_states++] = joined;
      thread->still_ticks = 0;
    }
  return false;
}

static bool
have_lists_changed (void)
{
  static uint64_t last_heads;
  static int settling;
  uint64_t heads = 0;

  for (size_t i = 0; i < runtime.n_interpreters; i++)
    {
      Address head = field (runtime.interpreters[i].address, INTERPRETER_THREADS);

      heads = 31 * heads + head + field (head, THREAD_PTHREAD)
              + (python.minor >= 11 ? field (head, THREAD_TID) : 0);
    }
  settling = heads != last_heads ? SETTLING_TICKS : settling - (settling > 0);
  last_heads = heads;
  return settling > 0;
}

void
threads_find_states (bool thorough)
{
  bool may_ask = true, whole = thorough;

  if (!have_lists_changed () && !thorough)
    return;
  /* The oldest first: a thread enters newer interpreters from older ones. */
  for (size_t i = runtime.n_interpreters; i-- > 0;)
    {
      Address interpreter = runtime.interpreters[i].address;
      Address state = field (interpreter, INTERPRETER_THREADS);
      size_t n_known = 0;

      for (size_t steps = 0; state != 0 && steps < MAX_LISTED_STATES
                             && field (state, THREAD_INTERPRETER) == interpreter
                             && (thorough || n_known < ENOUGH_KNOWN);
           steps++)
        {
          n_known += join_state (state, interpreter, &may_ask);
          state = field (state, THREAD_NEXT);
        }
      whole &= state == 0;
    }

  for (size_t i = 0; i < threads.count; i++)
    for (size_t j = threads.items[i]->n_states; j-- > 0;)
      if (whole && !threads.items[i]->states[j].listed)
        drop_state (threads.items[i], j);
      else
        threads.items[i]->states[j].listed = false;
}

void
threads_sweep (void)
{
  size_t n_kept = 0;

  for (size_t i = 0; i < threads.count; i++)
    {
      Thread *thread = threads.items[i];

      if (!thread->ended || thread->written != 0)
        {
          threads.items[n_kept++] = thread;
          continue;
        }
      threads.queued_of_ended += thread->clocks.queued;
      while (thread->n_states > 0)
        drop_state (thread, 0);
      for (size_t j = 0; j < COUNT (thread->files); j++)
        close (thread->files[j]);
      free (thread->name);
      free (thread);
    }
  threads.count = n_kept;
}

Thread *
threads_find_by_pthread (uint64_t pthread)
{
  for (size_t i = 0; i < threads.count; i++)
    if (threads.items[i]->n_states > 0 && threads.items[i]->states[0].pthread == pthread
        && !threads.items[i]->ended)
      return threads.items[i];
  return NULL;
}

bool
thread_read_clocks (Thread *self)
{
  Clocks before = self->clocks;
  char text[96];
  char *rest;

  if (!read_proc (self->files[STK_FILE_THREAD_SCHEDSTAT], text, sizeof text) || text[0] == '\0')
    {
      /* Some kernels have no such file. */
      self->ended = !read_proc (self->files[STK_FILE_THREAD_STAT], text, sizeof text)
                    && errno == ESRCH;
      return true;
    }
  self->clocks.cpu = strtoull (text, &rest, 10);
  self->clocks.queued = strtoull (rest, &rest, 10);
  self->clocks.runs = strtoull (rest, NULL, 10);
  if (self->clocks.runs != 0 && memcmp (&before, &self->clocks, sizeof before) == 0)
    return false;

  self->recent_cpu = DECAY * self->recent_cpu + (double) (self->clocks.cpu - before.cpu);
  self->recent_queued = DECAY * self->recent_queued
                        + (double) (self->clocks.queued - before.queued);
  return true;
}

void
thread_read_stack (Thread *self, Stack *stack)
{
  stack->depth = 0;
  stack->torn = false;
  for (size_t i = self->n_states; i-- > 0;)
    {
      ThreadState *state = &self->states[i];

      if (field (state->address, THREAD_INTERPRETER) == state->interpreter
          && field (state->address, THREAD_PTHREAD) == state->pthread)
        frames_read_thread (state->address, stack, &state->trail);
      else
        drop_state (self, i);
    }
}
