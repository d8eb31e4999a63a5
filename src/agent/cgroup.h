/* The limits that a process's control groups set, in either version. */
#pragma once

#include <stdint.h>

typedef struct
{
  uint64_t limit; /* the tightest of its group and those above; 0 without one */
  int statistics; /* cpu.stat or memory.stat of the group that sets it; -1 without one */
} GroupLimit;

/* In thousandths of a core. */
GroupLimit cgroup_find_cpu_limit (int process);
/* In bytes. */
GroupLimit cgroup_find_memory_limit (int process);
