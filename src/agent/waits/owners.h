/* Which processes have a socket or a pipe open. For one thread at a time. */
#pragma once

#include "probe/contract.h"

#include <stdbool.h>
#include <sys/types.h>

typedef enum
{
  OWNER_READS = 1 << 0,
  OWNER_WRITES = 1 << 1,
} OwnerAccess;

/* The inode in a link such as "pipe:[123]"; 0 unless it begins with `kind`. */
ino_t parse_inode (const char *link, const char *kind);
/* Adds those that have it open in one of these ways to the answer's pids, with `last` at the end.
 * False if nobody is known to have it open at all. */
bool owners_add (ino_t inode, OwnerAccess access, pid_t last, StkWaitAnswer *answer);
void answer_add_pid (StkWaitAnswer *answer, pid_t pid);
