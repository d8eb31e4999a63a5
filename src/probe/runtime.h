/* Finds CPython in the target, and follows its interpreters. */
#pragma once

#include "probe/contract.h"
#include "probe/layout.h"

#define MAX_INTERPRETERS 64

typedef struct
{
  Address address;
  Address gil;
  Address gil_holder; /* the thread state that took the GIL last */
  bool gil_locked;
  bool collecting;
} Interpreter;

typedef struct
{
  Address address;
  int minor;
  Interpreter interpreters[MAX_INTERPRETERS]; /* the newest first */
  size_t n_interpreters;
} Runtime;

extern Runtime runtime;

/* DONE once the layout is chosen, else NOT_PYTHON or UNSUPPORTED. */
StkProbeExit runtime_find (void);
void runtime_refresh (void);
/* Reads its GIL and its collector as they are now. */
void runtime_refresh_interpreter (Interpreter *interpreter);
/* NULL if there is none at that address. */
Interpreter *runtime_get_interpreter (Address address);
/* Whether a thread that waits on this futex waits for a GIL. */
bool runtime_is_gil (Address futex);
/* A global variable of a module that the interpreter has imported; 0 if there is none. */
Address runtime_find_global (const Interpreter *interpreter, const char *module, const char *name);
