/* Reads a thread's stack while the thread runs on. */
#pragma once

#include "probe/code.h"

typedef struct
{
  Address address;
  Code *code;
  uint32_t unit; /* of the instruction that it is at */
} Frame;

typedef struct
{
  Frame frames[STK_TRACE_MAX_DEPTH]; /* the innermost first */
  size_t depth;
  bool torn; /* frames were lost, since they changed while they were read */
} Stack;

/* What a thread's stack was last time, the outermost first. Starts as zeroes. */
typedef struct
{
  struct
  {
    Address frame;
    Address code;
    uint64_t instruction;
  } * frames;
  size_t depth;
  size_t capacity;
} Trail;

/* Adds the frames of a thread state to `stack`, and updates `trail`. */
void frames_read_thread (Address thread_state, Stack *stack, Trail *trail);
/* Adds a frame that is not running, such as a greenlet's, and its callers. */
void frames_read_chain (Address frame, Stack *stack);
/* False unless a frame is there. */
bool frame_read (Address address, Frame *frame);
Address frame_get_local (const Frame *frame, uint32_t index);
/* The address of the first value on its stack. */
Address frame_find_values (const Frame *frame);

/* The STACK in the trace. */
Id stack_define (const Stack *stack);
