/* No installed header describes a task, so its members are found by their types. */

#include "probe/tasks.h"

#include "probe/objects.h"
#include "probe/task-groups.h"
#include "probe/threads.h"

#include <inttypes.h>
#include <stdio.h>

#define TASK_TYPE "_asyncio.Task"
#define MAX_TASK_WORDS 40
#define MAX_AWAITS 256
#define MAX_WITH_SLOTS 16
/* A thread's list of tasks is among the private members that follow its PyThreadState. */
#define MAX_PRIVATE_WORDS 48

static Stack stack;

static bool
is_coroutine (Address object)
{
  return object_is (object, "coroutine") || object_is (object, "generator")
         || object_is (object, "async_generator");
}

/* False if it runs, or has finished. */
static bool
read_suspended (Address coroutine, Frame *frame)
{
  Address address = python.minor >= 11 ? field_address (coroutine, GENERATOR_FRAME)
                                       : field (coroutine, GENERATOR_FRAME);
  bool suspended = python.minor >= 11
                       ? (int8_t) peek_byte (field_address (coroutine, GENERATOR_STATE))
                             < python.at[GENERATOR_EXECUTING]
                       : peek_byte (field_address (address, FRAME_STATE))
                             != python.at[FRAME_EXECUTING];

  return suspended && frame_read (address, frame);
}

static Address
find_stack_top (const Frame *frame)
{
  uint64_t depth = (uint32_t) field_int (frame->address, FRAME_STACK_TOP);

  if (python.minor == 9 || python.minor >= 14)
    return field (frame->address, FRAME_STACK_TOP);
  return (python.minor == 10 ? frame_find_values (frame)
                             : field_address (frame->address, FRAME_LOCALS))
         + 8 * depth;
}

/* What it awaits is on top of its stack, or from 3.15 on just below. */
static Address
find_awaited (const Frame *frame)
{
  Address slot = find_stack_top (frame) - 8;
  Address value;

  if (python.minor >= 15 && object_in_slot (slot) == 0)
    slot -= 8;
  value = slot >= frame_find_values (frame) ? object_in_slot (slot) : 0;
  if (object_is (value, "async_generator_asend") || object_is (value, "async_generator_athrow")
      || object_is (value, "coroutine_wrapper"))
    value = object_member (value, 0);
  return is_coroutine (value) ? value : 0;
}

static void
read_awaits (Address coroutine)
{
  Frame chain[MAX_AWAITS];
  size_t depth = 0;

  for (; coroutine != 0 && depth < MAX_AWAITS && read_suspended (coroutine, &chain[depth]); depth++)
    coroutine = find_awaited (&chain[depth]);
  for (stack.depth = 0; depth > 0;)
    stack.frames[stack.depth++] = chain[--depth];
}

/* While an `async with` lasts, the stack holds its __aexit__, or from 3.14 on its object. */
static bool
is_in_lock (const Frame *frame)
{
  Address first = frame_find_values (frame);

  for (Address slot = first; slot < first + 8 * MAX_WITH_SLOTS && slot + 8 < find_stack_top (frame);
       slot += 8)
    {
      Address value = object_in_slot (slot);

      if (object_is_instance (object_is (value, "method") ? object_member (value, 1) : value,
                              "_ContextManagerMixin"))
        return true;
    }
  return false;
}

static void
add_task (Address task)
{
  Address coroutine = 0, name = 0, waiter = 0;
  char text[MAX_NAME] = "";
  StkTaskFlags flags;

  if (!object_is_instance (task, TASK_TYPE))
    {
      coroutine = object_get_attribute (task, "_coro");
      name = object_get_attribute (task, "_name");
      waiter = object_get_attribute (task, "_fut_waiter");
    }
  else
    /* The future that it waits for, its coroutine and its name follow one another. */
    for (int i = 1; i < MAX_TASK_WORDS && coroutine == 0; i++)
      if (is_coroutine (object_member (task, i)))
        {
          waiter = object_member (task, i - 1);
          coroutine = object_member (task, i);
          name = object_member (task, i + 1);
        }

  if (object_is (name, "int"))
    snprintf (text, sizeof text, "Task-%" PRIu64, int_read (name));
  else if (object_is_instance (name, "str"))
    string_read (name, text);
  read_awaits (is_coroutine (coroutine) ? coroutine : 0);
  flags = waiter == 0 || object_is (waiter, "NoneType") ? STK_TASK_READY : 0;
  for (size_t i = 0; i < stack.depth; i++)
    flags |= is_in_lock (&stack.frames[i]) ? STK_TASK_IN_LOCK : 0;
  task_groups_add (STK_TASK_ASYNCIO, &stack, flags, text);
}

static void
add_weak_set (Address weak_set, int64_t deadline)
{
  Address set = object_get_attribute (weak_set, "data");
  Address table = field (set, SET_TABLE);
  uint64_t last = field (set, SET_MASK);

  /* An entry is a key and its hash. */
  for (uint64_t i = 0; set != 0 && i <= last && task_groups_have_time (deadline); i++)
    if (object_is (peek (table + 16 * i), python.minor >= 10 ? "weakref.ReferenceType" : "weakref"))
      add_task (field (peek (table + 16 * i), WEAKREF_OBJECT));
}

/* How far a node of the list lies within its task; 0 if it is no task's. */
static uint64_t
find_node_offset (Address node)
{
  for (uint64_t offset = 8; offset < 8 * MAX_TASK_WORDS; offset += 8)
    if (object_is (object_type (node - offset), "type")
        && object_is_instance (node - offset, TASK_TYPE))
      return offset;
  return 0;
}

/* From 3.14 on, each thread has a ring of its tasks. A node is the next one, then the one before.
 */
static void
add_ring (Address thread_state, int64_t deadline)
{
  for (uint64_t i = 0; i < MAX_PRIVATE_WORDS; i++)
    {
      Address head = field_address (thread_state, THREAD_SIZE) + 8 * i;
      uint64_t offset = peek (head) != head && peek (peek (head) + 8) == head
                            ? find_node_offset (peek (head))
                            : 0;
      Address node = peek (head);

      for (; offset != 0 && node != head && node != 0 && task_groups_have_time (deadline);
           node = peek (node))
        add_task (node - offset);
    }
}

void
tasks_find (int64_t deadline)
{
  for (size_t i = 0; i < runtime.n_interpreters; i++)
    add_weak_set (runtime_find_global (&runtime.interpreters[i], "asyncio.tasks",
                                       python.minor >= 12 ? "_scheduled_tasks" : "_all_tasks"),
                  deadline);
  for (size_t i = 0; python.minor >= 14 && i < threads.count; i++)
    for (size_t j = 0; j < threads.items[i]->n_states; j++)
      add_ring (threads.items[i]->states[j].address, deadline);
}
