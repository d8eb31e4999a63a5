/* From 3.11 on, a thread's frames lie one after the other in chunks. Between them come the frames
 * of generators, on the heap, and markers on the C stack. The chain of callers is followed from the
 * innermost frame, and where it breaks, the chunk tells the next sound frame. Before 3.11, frames
 * are objects, and the last sample's stack serves that purpose. */

#include "probe/frames.h"

#include "probe/objects.h"
#include "probe/qualname.h"
#include "probe/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_CHUNKS 256
#define MAX_CHUNK_SIZE (16 << 20)
#define MAX_BYTECODE_COPIES 100000
#define TRIES 3

enum
{
  OWNED_BY_THREAD,
  OWNED_BY_GENERATOR,
  OWNED_BY_FRAME_OBJECT,
  OWNED_BY_C, /* and the next: a marker without code */
};

/* The frames in a thread's chunks, the outermost first. */
static Frame stacked[STK_TRACE_MAX_DEPTH];
static size_t n_stacked;

/* A free-threaded build gives each thread a copy of the bytecode. */
static Address
find_bytecode (Address frame, const Code *code)
{
  uint32_t copy = python.at[FRAME_BYTECODE_COPY] != 0
                      ? (uint32_t) field_int (frame, FRAME_BYTECODE_COPY)
                      : 0;

  if (copy == 0 || copy > MAX_BYTECODE_COPIES)
    return field_address (code->address, CODE_BYTECODE);
  return peek (field (code->address, CODE_BYTECODE_COPIES) + 8 + 8 * (uint64_t) copy);
}

static Address
get_code_address (Address frame)
{
  return object_in_slot (field_address (frame, FRAME_CODE));
}

static bool
read_frame (Address address, Frame *frame, bool trusted)
{
  Code *code = code_get (get_code_address (address), trusted);
  int64_t unit;

  if (code == NULL)
    return false;
  if (python.minor >= 11)
    unit = (int64_t) (field (address, FRAME_INSTRUCTION) - find_bytecode (address, code)) / 2;
  else
    unit = field_int (address, FRAME_INSTRUCTION) / (python.minor == 9 ? 2 : 1);

  /* A frame that has not begun is one before its first instruction. */
  *frame = (Frame){ address, code, (uint32_t) MAX (unit, 0) };
  return unit >= -1 && unit < code->n_units;
}

bool
frame_read (Address address, Frame *frame)
{
  return read_frame (address, frame, false);
}

Address
frame_get_local (const Frame *frame, uint32_t index)
{
  return object_in_slot (field_address (frame->address, FRAME_LOCALS) + 8 * (uint64_t) index);
}

Address
frame_find_values (const Frame *frame)
{
  if (python.minor < 11)
    return field (frame->address, FRAME_VALUES);
  return field_address (frame->address, FRAME_LOCALS) + 8 * (uint64_t) frame->code->n_locals;
}

static uint64_t
get_instruction (Address frame)
{
  return python.minor >= 11 ? field (frame, FRAME_INSTRUCTION)
                            : (uint32_t) field_int (frame, FRAME_INSTRUCTION);
}

/* A caller that has not moved since the last sample still has the code object that it had then. */
static bool
has_stayed (const Trail *trail, size_t index, Address frame)
{
  return index + 1 < trail->depth && trail->frames[index].frame == frame
         && trail->frames[index].code == get_code_address (frame)
         && trail->frames[index].instruction == get_instruction (frame);
}

static void
leave_trail (Trail *trail, const Frame *frames, size_t depth, bool innermost_first)
{
  if (depth > trail->capacity)
    {
      free (trail->frames);
      trail->capacity = 2 * depth;
      trail->frames = allocate (trail->capacity * sizeof *trail->frames);
    }
  trail->depth = depth;
  for (size_t i = 0; i < depth; i++)
    {
      const Frame *frame = &frames[innermost_first ? depth - 1 - i : i];

      trail->frames[i].frame = frame->address;
      trail->frames[i].code = frame->code->address;
      trail->frames[i].instruction = get_instruction (frame->address);
    }
}

/* The interpreter's own helper after __init__ is no frame of the program's. */
static void
push (Stack *stack, const Frame *frame)
{
  bool is_helper = python.minor >= 13 && strcmp (frame->code->file, "__init__") == 0;

  if (!is_helper && stack->depth < STK_TRACE_MAX_DEPTH)
    stack->frames[stack->depth++] = *frame;
}

static void
read_chunks (Address thread_state, const Trail *trail)
{
  Address chunks[MAX_CHUNKS];
  Address chunk = field (thread_state, THREAD_CHUNK);
  Address top = peek (field_address (thread_state, THREAD_CHUNK) + 8);
  bool trusted = true;
  size_t n_chunks = 0;

  n_stacked = 0;
  if (top - chunk > MAX_CHUNK_SIZE)
    return;
  memory_prefetch (chunk, top);
  for (; chunk != 0 && n_chunks < MAX_CHUNKS; chunk = field (chunk, CHUNK_PREVIOUS))
    chunks[n_chunks++] = chunk;

  for (size_t i = n_chunks; i-- > 0;)
    {
      Address data = field_address (chunks[i], CHUNK_DATA);
      Address end = i == 0 ? top : data + 8 * field (chunks[i], CHUNK_TOP);

      if (i > 0)
        memory_prefetch (data, end);
      /* The first chunk leaves one slot empty, so that it is never freed. */
      for (Address at = data + (i == n_chunks - 1 ? 8 : 0); at < end; n_stacked++)
        {
          Frame *frame = &stacked[n_stacked];

          trusted = trusted && has_stayed (trail, n_stacked, at);
          if (n_stacked == STK_TRACE_MAX_DEPTH || !read_frame (at, frame, trusted))
            return;
          at = frame_find_values (frame) + 8 * (uint64_t) frame->code->stack_size;
        }
    }
}

/* Its index among the first `limit` stacked frames, or `limit`. */
static size_t
find_stacked (Address address, size_t limit)
{
  for (size_t i = limit; i-- > 0;)
    if (stacked[i].address == address)
      return i;
  return limit;
}

/* False unless it is a marker, or the frame of a generator that runs. */
static bool
follow_unstacked (Address address, Stack *stack)
{
  uint8_t owner = peek_byte (field_address (address, FRAME_OWNER));
  Frame frame;

  if (python.minor >= 12 && (owner == OWNED_BY_C || owner == OWNED_BY_C + 1))
    return true;
  if (owner != OWNED_BY_GENERATOR || !frame_read (address, &frame))
    return false;
  push (stack, &frame);
  return true;
}

static void
read_interpreter_frames (Address thread_state, Stack *stack, Trail *trail)
{
  Address address = field (thread_state, THREAD_FRAME);
  size_t n_left, n_certain = stack->depth;

  if (python.minor < 13)
    address = field (address, CFRAME_FRAME);
  read_chunks (thread_state, trail);
  leave_trail (trail, stacked, n_stacked, false);

  n_left = n_stacked;
  for (size_t steps = 0; address != 0 || n_left > 0; steps++)
    {
      size_t index = find_stacked (address, n_left);

      if (index == n_left && address != 0 && steps < STK_TRACE_MAX_DEPTH
          && follow_unstacked (address, stack))
        {
          address = field (address, FRAME_PREVIOUS);
          continue;
        }
      if (index == n_left)
        {
          /* Generators that lead nowhere had yielded by the time that they were read. */
          stack->torn |= n_certain == 0;
          stack->depth = n_certain;
          if (n_left == 0)
            return;
          index = n_left - 1;
        }
      push (stack, &stacked[index]);
      n_certain = stack->depth;
      n_left = index;
      address = field (stacked[index].address, FRAME_PREVIOUS);
    }
}

static bool
is_executing (Address frame)
{
  return peek_byte (field_address (frame, FRAME_STATE)) == python.at[FRAME_EXECUTING];
}

/* False unless the chain ends in a function that is still running. */
static bool
follow_frame_objects (Address address, Stack *stack)
{
  size_t before = stack->depth;
  Address root = 0;
  Frame frame;

  for (; address != 0 && stack->depth < STK_TRACE_MAX_DEPTH && frame_read (address, &frame);
       address = field (address, FRAME_PREVIOUS))
    {
      /* A frame that is used again while it is read can close a circle. */
      if (stack->depth > before && stack->frames[(before + stack->depth) / 2].address == address)
        break;
      push (stack, &frame);
      root = address;
    }
  if (stack->depth == STK_TRACE_MAX_DEPTH || (address == 0 && (root == 0 || is_executing (root))))
    return true;
  stack->depth = before;
  return false;
}

static void
read_frame_objects (Address thread_state, Stack *stack, Trail *trail)
{
  size_t before = stack->depth;
  bool found = follow_frame_objects (field (thread_state, THREAD_FRAME), stack);

  for (int i = 1; i < TRIES && !found; i++)
    {
      memory_forget ();
      found = follow_frame_objects (field (thread_state, THREAD_FRAME), stack);
    }
  stack->torn |= !found;
  for (size_t i = trail->depth; !found && i-- > 0;)
    found = is_executing (trail->frames[i].frame)
            && follow_frame_objects (trail->frames[i].frame, stack);
  leave_trail (trail, stack->frames + before, stack->depth - before, true);
}

void
frames_read_thread (Address thread_state, Stack *stack, Trail *trail)
{
  if (python.minor >= 11)
    read_interpreter_frames (thread_state, stack, trail);
  else
    read_frame_objects (thread_state, stack, trail);
}

void
frames_read_chain (Address address, Stack *stack)
{
  Frame frame;

  for (size_t steps = 0; address != 0 && steps < STK_TRACE_MAX_DEPTH; steps++)
    {
      bool is_marker = python.minor >= 12
                       && peek_byte (field_address (address, FRAME_OWNER)) >= OWNED_BY_C;

      if (!is_marker && !frame_read (address, &frame))
        return;
      if (!is_marker)
        push (stack, &frame);
      address = field (address, FRAME_PREVIOUS);
    }
}

Id
stack_define (const Stack *stack)
{
  Id id = 0;

  for (size_t i = stack->depth; i-- > 0;)
    {
      const Frame *frame = &stack->frames[i];

      if (frame->code->qualname == NULL && !frame->code->sought_qualname)
        qualname_find (frame->code, frame_get_local (frame, 0));
      id = DEFINE (STK_TRACE_STACK, id, code_define (frame->code), frame->code->lines[frame->unit]);
    }
  return id;
}
