#include "agent/agent.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

ssize_t
read_text (int fd, char *text, size_t size)
{
  size_t length = 0;
  ssize_t got = 0;

  while (length < size - 1 && (got = read (fd, text + length, size - 1 - length)) > 0)
    length += got;
  text[length] = '\0';
  return got < 0 && length == 0 ? -1 : (ssize_t) length;
}

ssize_t
read_file (int folder, const char *name, char *text, size_t size)
{
  int fd = openat (folder, name, O_RDONLY | O_CLOEXEC);
  ssize_t length;

  text[0] = '\0';
  if (fd < 0)
    return -1;
  length = read_text (fd, text, size);
  close (fd);
  return length;
}

ssize_t
read_link (int folder, const char *name, char path[PATH_MAX])
{
  ssize_t length = readlinkat (folder, name, path, PATH_MAX - 1);

  path[length < 0 ? 0 : length] = '\0';
  return length;
}

int
open_process (pid_t pid)
{
  char path[32];

  snprintf (path, sizeof path, "/proc/%d", pid);
  return open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

int
open_thread (int process, pid_t tid)
{
  char name[32];

  snprintf (name, sizeof name, "task/%d", tid);
  return openat (process, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

pid_t
next_id (DIR *folder)
{
  const struct dirent *entry;
  pid_t id = 0;

  while (id == 0 && (entry = readdir (folder)) != NULL)
    id = (pid_t) strtol (entry->d_name, NULL, 10);
  return id;
}

char *
next_mapped_path (FILE *maps, char line[PATH_MAX])
{
  while (fgets (line, PATH_MAX, maps) != NULL)
    {
      char *path = strchr (line, '/');

      if (path == NULL)
        continue;
      path[strcspn (path, "\n")] = '\0';
      return path;
    }
  return NULL;
}

bool
is_libpython (const char *path)
{
  return starts_with (base_name (path), "libpython");
}

bool
starts_with (const char *text, const char *prefix)
{
  return strncmp (text, prefix, strlen (prefix)) == 0;
}

const char *
base_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

bool
join_path (char path[PATH_MAX], const char *folder, size_t length, const char *name)
{
  return snprintf (path, PATH_MAX, "%.*s/%s", (int) length, folder, name) < PATH_MAX;
}

bool
go_up (char *path, int levels)
{
  for (int i = 0; i < levels; i++)
    {
      char *slash = strrchr (path, '/');

      if (slash == NULL)
        return false;
      *slash = '\0';
    }
  return true;
}

uint64_t
stat_field (const char *stat, int number)
{
  /* The second field is a name in parentheses, which may hold anything. */
  const char *field = strrchr (stat, ')');

  for (int i = 2; i < number && field != NULL; i++)
    field = strchr (field + 1, ' ');
  return field != NULL ? strtoull (field, NULL, 10) : 0;
}

char
stat_state (const char *stat)
{
  const char *name_end = strrchr (stat, ')');

  return name_end != NULL && strlen (name_end) > 2 ? name_end[2] : '?';
}

char
read_state (int process)
{
  char stat[256];

  read_file (process, "stat", stat, sizeof stat);
  return stat_state (stat);
}

int64_t
find_number (const char *text, const char *label)
{
  const char *at = strstr (text, label);

  /* An inode may need all 64 bits. */
  return at != NULL ? (int64_t) strtoull (at + strlen (label), NULL, 10) : -1;
}

/* getpwuid() would load the host's libraries, which a static program can't rely on. */
bool
find_user (uid_t uid, char *name, size_t size)
{
  FILE *file = fopen ("/etc/passwd", "re");
  const struct passwd *entry;

  if (file == NULL)
    return false;
  while ((entry = fgetpwent (file)) != NULL && entry->pw_uid != uid)
    continue;
  if (entry != NULL)
    snprintf (name, size, "%s", entry->pw_name);
  fclose (file);
  return entry != NULL;
}

int64_t
now_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (int64_t) now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

DIR *
open_folder (int folder, const char *name)
{
  int fd = openat (folder, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *opened = fd >= 0 ? fdopendir (fd) : NULL;

  if (fd >= 0 && opened == NULL)
    close (fd);
  return opened;
}

FILE *
open_stream (int folder, const char *name)
{
  int fd = openat (folder, name, O_RDONLY | O_CLOEXEC);
  FILE *opened = fd >= 0 ? fdopen (fd, "r") : NULL;

  if (fd >= 0 && opened == NULL)
    close (fd);
  return opened;
}

pid_t
find_own_id (int process, pid_t id)
{
  FILE *status = open_stream (process, "status");
  char line[512];

  if (status == NULL)
    return id;
  while (fgets (line, sizeof line, status) != NULL)
    if (starts_with (line, "NSpid:\t"))
      {
        id = (pid_t) strtol (strrchr (line, '\t'), NULL, 10);
        break;
      }
  fclose (status);
  return id;
}
