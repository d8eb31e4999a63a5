#include "python-finder.h"

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool
maps_libpython (pid_t pid)
{
  char path[64];
  char line[PATH_MAX];
  bool found = false;
  FILE *maps;

  snprintf (path, sizeof path, "/proc/%d/maps", pid);
  maps = fopen (path, "re");
  if (maps == NULL)
    return false;
  while (!found && fgets (line, sizeof line, maps) != NULL)
    found = strstr (line, "/libpython") != NULL;
  fclose (maps);
  return found;
}

static bool
is_python (pid_t pid)
{
  char path[64];
  char exe[PATH_MAX] = "";

  snprintf (path, sizeof path, "/proc/%d/exe", pid);
  return readlink (path, exe, sizeof exe - 1) > 0
         && (strstr (basename (exe), "python") != NULL || maps_libpython (pid));
}

static pid_t
find_among (const char *children_path)
{
  FILE *children = fopen (children_path, "re");
  char child[16];
  pid_t found = 0;

  if (children == NULL)
    return 0;
  while (found == 0 && fscanf (children, "%15s", child) == 1)
    found = stk_find_python ((pid_t) strtol (child, NULL, 10));
  fclose (children);
  return found;
}

pid_t
stk_find_python (pid_t root)
{
  char path[PATH_MAX];
  const struct dirent *thread;
  pid_t found = 0;
  DIR *threads;

  if (is_python (root) || access ("/proc/thread-self/children", R_OK) != 0)
    return root;

  snprintf (path, sizeof path, "/proc/%d/task", root);
  threads = opendir (path);
  if (threads == NULL)
    return 0;
  while (found == 0 && (thread = readdir (threads)) != NULL)
    {
      snprintf (path, sizeof path, "/proc/%d/task/%s/children", root, thread->d_name);
      found = find_among (path);
    }
  closedir (threads);
  return found;
}
