/* py-spy's row in the table of programs. */
#pragma once

#include "agent/agent.h"

/* py-spy-path.c: for the main thread, but for py_spy_spawn() */

void py_spy_configure (const char *choice, const char *fallback);
void py_spy_find (void);
/* Whether the one that was found runs, may be run, and is recent enough. */
bool py_spy_is_good (void);
void py_spy_offer (const char *prefix);
const char *py_spy_path (void);
void py_spy_describe (Reply *reply);
bool py_spy_check_or_refuse (uint32_t id);

/* It leads a process group, has `data` as descriptor 3, and dies with the calling thread. */
pid_t py_spy_spawn (const char *const *argv, int out, int err, int data);

/* py-spy-run.c */

void py_spy_perform (Run *run);
