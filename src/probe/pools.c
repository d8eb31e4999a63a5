#include "probe/pools.h"

#include "probe/objects.h"
#include "probe/sample.h"
#include "probe/util.h"

#include <string.h>

/* The queue is the second argument of _worker(), or from 3.14 on the third. */
#define LAST_ARGUMENT 2
#define MOST_ITEMS (1 << 28)

/* Words after a SimpleQueue's header. It was a list and an index before 3.13, and is a ring since.
 */
enum
{
  QUEUE_LIST = 2,
  QUEUE_INDEX = 3,
  QUEUE_N_ITEMS = 5,
};

static uint64_t
count_items (Address queue)
{
  Address list = object_member (queue, QUEUE_LIST);

  if (python.minor >= 13)
    return object_member (queue, QUEUE_N_ITEMS);
  return object_is (list, "list") ? object_member (list, 0) - object_member (queue, QUEUE_INDEX)
                                  : 0;
}

static uint64_t
find_backlog (const Stack *stack)
{
  for (size_t i = 0; i < stack->depth; i++)
    {
      const Frame *frame = &stack->frames[i];

      if (strcmp (frame->code->name, "_worker") != 0
          || !ends_with (frame->code->file, "concurrent/futures/thread.py"))
        continue;
      for (int j = 1; j <= LAST_ARGUMENT; j++)
        if (object_is (frame_get_local (frame, j), "_queue.SimpleQueue"))
          return count_items (frame_get_local (frame, j));
    }
  return 0;
}

void
pools_write_backlogs (void)
{
  static Stack stack;

  for (size_t i = 0; i < threads.count; i++)
    {
      Thread *thread = threads.items[i];
      uint64_t backlog;

      if (thread->id == 0)
        continue;
      thread_read_stack (thread, &stack);
      backlog = find_backlog (&stack);
      if (backlog > 0 && backlog < MOST_ITEMS)
        WRITE (STK_TRACE_BACKLOG, thread->id, backlog);
    }
}
