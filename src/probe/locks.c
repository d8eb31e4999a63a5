/* An RLock knows its owner. A plain Lock does not, but a thread within `with lock` keeps that lock
 * on its frame's stack of values, to release it afterwards. */

#include "probe/locks.h"

#include "probe/objects.h"
#include "probe/threads.h"
#include "probe/util.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_VALUES 64
/* Thread.join() is at most this far above the call that blocks. */
#define JOIN_DEPTH 3

typedef struct
{
  Address lock;
  int32_t tid;
} Hold;

static Stack stack;
static Hold *holds;
static size_t n_holds;
static int64_t deadline;

/* The lock that a value is, or is a method of; else 0. */
static Address
as_lock (Address value)
{
  if (object_is (value, "builtin_function_or_method"))
    value = field (value, BUILTIN_SELF);
  return object_is (value, "_thread.lock") || object_is_instance (value, "_thread.RLock") ? value
                                                                                          : 0;
}

/* How many values at the bottom of the frame's stack belong to the blocks that it is in. */
static uint32_t
count_block_values (const Frame *frame)
{
  uint32_t count = 0;
  int32_t n_blocks;

  if (python.minor >= 11)
    count = code_find_handler_depth (frame->code, frame->unit);
  else if ((n_blocks = field_int (frame->address, FRAME_N_BLOCKS)) > 0)
    count = field_int (frame->address + (n_blocks - (uint64_t) 1) * python.at[FRAME_BLOCK_SIZE],
                       FRAME_BLOCK_LEVEL);
  return MIN (count, MAX_VALUES);
}

static Address
get_value (const Frame *frame, uint32_t index)
{
  return object_in_slot (frame_find_values (frame) + 8 * (uint64_t) index);
}

static void
list_holds (void)
{
  for (size_t i = 0; i < threads.count && now_ns () < deadline; i++)
    {
      thread_read_stack (threads.items[i], &stack);
      for (size_t j = 0; j < stack.depth && now_ns () < deadline; j++)
        for (uint32_t k = count_block_values (&stack.frames[j]); k-- > 0;)
          {
            Address lock = as_lock (get_value (&stack.frames[j], k));

            if (lock == 0)
              continue;
            GROW (holds, n_holds);
            holds[n_holds++] = (Hold){ lock, threads.items[i]->tid };
          }
    }
}

static int32_t
find_holder (Address lock, bool *listed)
{
  const Thread *owner;

  if (!object_is (lock, "_thread.lock"))
    return (owner = threads_find_by_pthread (object_member (lock, 1))) != NULL ? owner->tid : 0;
  if (!*listed)
    list_holds ();
  *listed = true;
  for (size_t i = 0; i < n_holds; i++)
    if (holds[i].lock == lock)
      return holds[i].tid;
  return 0;
}

static bool
is_in_threading (const Frame *frame, const char *name)
{
  return strcmp (frame->code->name, name) == 0 && ends_with (frame->code->file, "/threading.py");
}

static bool
find_joined (Sample *sample)
{
  for (size_t i = 0; i < MIN (stack.depth, JOIN_DEPTH); i++)
    if (is_in_threading (&stack.frames[i], "join")
        || is_in_threading (&stack.frames[i], "_shutdown"))
      {
        Address ident = object_get_attribute (frame_get_local (&stack.frames[i], 0), "_ident");
        const Thread *joined = is_in_threading (&stack.frames[i], "join")
                                   ? threads_find_by_pthread (int_read (ident))
                                   : NULL;

        sample->wait.flags |= STK_WAIT_JOIN;
        sample->holder = joined != NULL ? joined->tid : 0;
        return true;
      }
  return false;
}

static void
complete (Thread *thread, bool *listed)
{
  Sample *sample = &thread->sample;
  const Frame *frame = &stack.frames[0];
  Address lock = 0;

  thread_read_stack (thread, &stack);
  /* A condition waits on a lock that is its own, and that nobody holds. */
  if (stack.depth == 0 || stack_define (&stack) != sample->stack || find_joined (sample)
      || is_in_threading (frame, "wait")
      || (sample->call != writer_text ("acquire") && sample->call != writer_text ("__enter__")))
    return;

  /* The values above those of its blocks are the call's. Further up they are stale. */
  for (uint32_t i = count_block_values (frame);
       lock == 0 && i < MIN (frame->code->stack_size, MAX_VALUES); i++)
    lock = as_lock (get_value (frame, i));
  if (lock == 0)
    return;
  snprintf (sample->wait.target, sizeof sample->wait.target, "%s 0x%" PRIx64,
            object_is (lock, "_thread.lock") ? "Lock" : "RLock", lock);
  sample->holder = find_holder (lock, listed);
}

void
locks_find_holders (int64_t until)
{
  /* A search that runs out of time leaves the other threads to the next. */
  static size_t turn;
  bool listed = false;

  deadline = until;
  n_holds = 0;
  memory_forget ();
  for (size_t i = 0; i < threads.count; i++)
    {
      Thread *thread = threads.items[turn++ % threads.count];
      Sample *sample = &thread->sample;

      /* A lock can change hands while its waiter sleeps on. */
      if (sample->wait.kind != STK_WAIT_LOCK || thread->blocking.futex_is_shared
          || (thread->sought_holder && sample->wait.target[0] == '\0'))
        continue;
      complete (thread, &listed);
      thread->sought_holder = thread->changed = true;
      if (now_ns () >= deadline)
        return;
    }
}
