/* The target's code objects, each read once. Python reuses their addresses, so one that is kept is
 * checked against the target now and then. */
#pragma once

#include "probe/layout.h"
#include "probe/writer.h"

typedef struct Code Code;

struct Code
{
  Address address;
  char *name;
  char *qualname; /* NULL while it is not known */
  char *file;
  uint32_t first_line;
  bool is_coroutine;
  uint32_t n_units;  /* of two bytes each */
  uint32_t n_locals; /* from 3.11 on */
  uint32_t stack_size;
  uint32_t *lines; /* of each unit */

  /* Kept for others. */
  bool sought_qualname;
  uint32_t segment; /* in which the next two are valid */
  Id function;
  Id *calls; /* of each unit: 1 more than the name of what it calls; 0 until that is asked for */

  /*< private >*/
  Code *next;
  uint64_t fingerprint;
  uint64_t checked; /* the tick */
  size_t size;
};

/* Call it between ticks. No Code outlives it. */
void code_begin_tick (void);
/* NULL unless a code object is there. One is checked once a tick, or more rarely with `trusted`. */
Code *code_get (Address address, bool trusted);
/* Its FUNCTION in the trace. */
Id code_define (Code *self);
/* How many values at the bottom of its stack are in use by `with` and `try` at this unit. */
uint32_t code_find_handler_depth (const Code *self, uint32_t unit);
/* Empties the cache. */
void code_forget_all (void);
