/* Nothing lists a process's greenlets, so they are sought among all that the collector tracks. A
 * free-threaded build has no such lists. */

#include "probe/greenlets.h"

#include "probe/calls.h"
#include "probe/objects.h"
#include "probe/runtime.h"
#include "probe/task-groups.h"
#include "probe/util.h"

#include <inttypes.h>
#include <stdio.h>

/* An object follows the two links of its list. The low bits of a link are flags. */
#define LINKS_SIZE 16
#define LINK_FLAGS 3
#define N_TYPES 1024
#define CLOCK_EVERY 1024
/* Enough for greenlet's own members; beyond them lies another allocation. */
#define MAX_WORDS 18
/* From version 2 on, greenlet keeps them behind a pointer, after the weak references and the
 * dictionary. */
#define PRIVATE_PART 2

static Stack stack;

static bool
is_greenlet (Address object)
{
  static struct
  {
    Address type;
    bool is_greenlet;
  } types[N_TYPES];
  Address type = object_type (object);
  size_t slot = type / 16 % N_TYPES;

  if (types[slot].type != type)
    {
      types[slot].type = type;
      types[slot].is_greenlet = object_is_instance (object, "greenlet.greenlet");
    }
  return types[slot].is_greenlet;
}

static Address
find_frame_object (Address members)
{
  for (uint64_t i = 0; i < MAX_WORDS; i++)
    if (object_is (peek (members + 8 * i), "frame"))
      return peek (members + 8 * i);
  return 0;
}

/* gevent's locks are compiled, so only the call shows them. */
static bool
is_acquiring (void)
{
  Id call = stack.depth > 0 ? calls_find_name (stack.frames[0].code, stack.frames[0].unit) : 0;

  return call != 0 && (call == writer_text ("acquire") || call == writer_text ("__enter__"));
}

static void
add_greenlet (Address greenlet)
{
  Address private_part = object_member (greenlet, PRIVATE_PART);
  Address frame = find_frame_object (private_part);
  Address name = object_get_attribute (greenlet, "name");
  char text[MAX_NAME] = "";

  if (frame == 0)
    return;
  stack.depth = 0;
  frames_read_chain (python.minor >= 11 ? field (frame, FRAME_OBJECT_FRAME) : frame, &stack);
  if (object_is (name, "str"))
    string_read (name, text);
  else
    snprintf (text, sizeof text, "Greenlet at %#" PRIx64, greenlet);
  task_groups_add (STK_TASK_GREENLET, &stack, is_acquiring () ? STK_TASK_ACQUIRING : 0, text);
}

static Address
follow (Address link)
{
  return peek (link) & ~(Address) LINK_FLAGS;
}

/* An object that moves to another generation meanwhile leads to that one's head. */
static void
walk_generation (Address head, Address collector, int64_t deadline)
{
  uint64_t n = 0;

  for (Address at = follow (head); at != 0 && at - collector >= (uint64_t) python.at[GC_COLLECTING];
       at = follow (at))
    {
      if (++n % CLOCK_EVERY == 0 && !task_groups_have_time (deadline))
        return;
      if (is_greenlet (at + LINKS_SIZE))
        add_greenlet (at + LINKS_SIZE);
    }
}

void
greenlets_find (int64_t deadline)
{
  for (size_t i = 0; i < runtime.n_interpreters && !python.free_threaded; i++)
    {
      const Interpreter *interpreter = &runtime.interpreters[i];
      Address collector = field_address (interpreter->address, INTERPRETER_GC);

      /* Many programs import greenlet without using it, and the walk is long. */
      if (runtime_find_global (interpreter, "gevent", "__name__") == 0
          && runtime_find_global (interpreter, "eventlet", "__name__") == 0)
        continue;
      /* The heads of the generations have moved between releases. Each is the start of a ring. */
      for (Address head = collector; head < field_address (collector, GC_COLLECTING); head += 8)
        if (follow (follow (head) + 8) == head)
          walk_generation (head, collector, deadline);
    }
}
