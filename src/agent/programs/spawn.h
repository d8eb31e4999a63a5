/* Starts one of the agent's programs. */
#pragma once

#include "agent/agent.h"

#define EXIT_CANNOT_RUN 126
#define MAX_SPAWN_FDS 5

typedef struct
{
  char path[PATH_MAX];
  int fd; /* the file that was checked, which runs with a clean environment; or -1 */
  /* The kernel may share out the cores by session. In the job's, it would be woken late. */
  bool own_session;
} Executable;

bool is_program (const char *path);

/* `fds` become its descriptors from 0 on, with /dev/null for -1. It leads a process group, and dies
 * with the calling thread. */
pid_t spawn_program (const Executable *program, const char *const *argv, const int *fds, int n_fds);
