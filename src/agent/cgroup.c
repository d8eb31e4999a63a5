#include "agent/cgroup.h"

#include "agent/agent.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROOT "/sys/fs/cgroup"
/* Version 1 writes "no limit" as a huge number. */
#define NO_MEMORY_LIMIT (1ULL << 60)

/* 0 for "max" and -1. */
static uint64_t
read_limit (int group, const char *name, int index)
{
  char text[64];
  const char *word;

  read_file (group, name, text, sizeof text);
  word = index == 0 ? text : strchrnul (text, ' ');
  return word[0] == '-' ? 0 : strtoull (word, NULL, 10);
}

static uint64_t
read_cpu_limit (int group)
{
  uint64_t quota = read_limit (group, "cpu.max", 0) + read_limit (group, "cpu.cfs_quota_us", 0);
  uint64_t period = read_limit (group, "cpu.max", 1) + read_limit (group, "cpu.cfs_period_us", 0);

  return period > 0 ? 1000 * quota / period : 0;
}

static uint64_t
read_memory_limit (int group)
{
  uint64_t limit = read_limit (group, "memory.max", 0)
                   + read_limit (group, "memory.limit_in_bytes", 0);

  return limit < NO_MEMORY_LIMIT ? limit : 0;
}

/* Lines are "ID:CONTROLLERS:PATH". Version 2's has no controllers, and comes last. */
static bool
find_group (int process, const char *controller, char path[PATH_MAX])
{
  FILE *file = open_stream (process, "cgroup");
  char line[PATH_MAX / 2], wanted[32];
  bool found = false;

  if (file == NULL)
    return false;
  snprintf (wanted, sizeof wanted, ",%s,", controller);
  while (!found && fgets (line, sizeof line, file) != NULL)
    {
      char *first = strchr (line, ':');
      char *second = first != NULL ? strchr (first + 1, ':') : NULL;

      if (second == NULL)
        continue;
      snprintf (path, PATH_MAX, ROOT "/%s%.*s", second > first + 1 ? controller : "",
                (int) strcspn (second + 1, "\n"), second + 1);
      *first = *second = ',';
      second[1] = '\0';
      found = second == first + 1 || strstr (first, wanted) != NULL;
    }
  fclose (file);
  return found && strstr (path, "/..") == NULL;
}

/* A container may see only the end of its path, as the root. Going up leads there too. */
static GroupLimit
find_limit (int process, const char *controller, const char *statistics,
            uint64_t (*read_own) (int group))
{
  GroupLimit tightest = { 0, -1 };
  char path[PATH_MAX];

  for (bool more = find_group (process, controller, path); more && starts_with (path, ROOT);
       more = go_up (path, 1))
    {
      int group = open (path, O_PATH | O_DIRECTORY | O_CLOEXEC);
      uint64_t limit = group >= 0 ? read_own (group) : 0;

      if (limit > 0 && (tightest.limit == 0 || limit < tightest.limit))
        {
          close (tightest.statistics);
          tightest = (GroupLimit){ limit, openat (group, statistics, O_RDONLY | O_CLOEXEC) };
        }
      close (group);
    }
  return tightest;
}

GroupLimit
cgroup_find_cpu_limit (int process)
{
  return find_limit (process, "cpu", "cpu.stat", read_cpu_limit);
}

GroupLimit
cgroup_find_memory_limit (int process)
{
  return find_limit (process, "memory", "memory.stat", read_memory_limit);
}
