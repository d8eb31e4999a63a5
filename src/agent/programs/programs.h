/* The programs that the agent can run. */
#pragma once

#include "agent/agent.h"

/* All but `perform` are for the main thread. */
typedef struct
{
  /* Looks for it, unless it has been found. */
  void (*find) (void);
  /* Adds the fields that follow STK_TAG_SAMPLER; none if it was not found. */
  void (*describe) (Reply *reply);
  bool (*check_or_refuse) (uint32_t id);
  /* Runs it, and sends all replies to the request. */
  void (*perform) (Run *run);
} Program;

extern const Program programs[STK_N_PROGRAMS];

void programs_find (void);
void programs_describe (Reply *reply);

/* Where STK_PROGRAM_EXTERNAL is. `choice` is a path or a name in PATH; without one, `fallback` is
 * used if PATH has none, or an old one. */
void programs_configure (const char *choice, const char *fallback);
/* Whether `path` would do well as that program. */
bool programs_check (const char *path);
/* The last resort: the Python environment of one of the user's own processes. */
void programs_offer (const char *prefix);
