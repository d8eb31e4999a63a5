#include "agent/waits/file-locks.h"

#include "agent/agent.h"
#include "agent/waits/owners.h"

#include <stdlib.h>
#include <string.h>

/* As /proc/locks names it: "fe:00:131". */
typedef struct
{
  char device[40]; /* empty if the process can't see the mount, as in a chroot */
  unsigned long long inode;
} LockedFile;

/* Not stat(), which would wait for a network file system, and on Btrfs gives another device. */
static LockedFile
identify (int process, int32_t fd)
{
  LockedFile file = { "" };
  char name[24], info[256];
  unsigned long long mount;
  char *line = NULL, *rest;
  size_t size = 0;
  FILE *mounts;

  snprintf (name, sizeof name, "fdinfo/%d", fd);
  if (read_file (process, name, info, sizeof info) <= 0
      || (mounts = open_stream (process, "mountinfo")) == NULL)
    return file;
  file.inode = find_number (info, "\nino:");
  mount = find_number (info, "\nmnt_id:");

  /* "36 35 254:0 / /srv rw": the mount, its parent, and the device. */
  while (file.device[0] == '\0' && getline (&line, &size, mounts) > 0)
    if (strtoull (line, &rest, 10) == mount && (rest = strchr (rest + 1, ' ')) != NULL)
      {
        unsigned long major = strtoul (rest, &rest, 10);

        snprintf (file.device, sizeof file.device, "%02lx:%02lx:", major,
                  strtoul (rest + 1, NULL, 10));
      }
  free (line);
  fclose (mounts);
  return file;
}

/* A lock's line is "1: FLOCK ADVISORY WRITE 812 fe:00:131 0 EOF". Those who wait for it follow,
 * with "->" after the number. That tells which of a file's locks is in the way, but waiters on NFS
 * are not listed. */
void
file_locks_add_holders (int process, pid_t waiter, int32_t fd, StkWaitAnswer *answer)
{
  LockedFile file = identify (process, fd);
  FILE *locks = fopen ("/proc/locks", "re");
  char line[256], pid_text[16], name[48];
  pid_t holder = 0;

  if (locks == NULL)
    return;
  while (fgets (line, sizeof line, locks) != NULL)
    {
      const char *arrow = strstr (line, "->");
      pid_t pid;

      if (sscanf (arrow != NULL ? arrow : line, "%*s %*s %*s %*s %15s %47s", pid_text, name) != 2
          || strchr (name, ':') == NULL || !starts_with (name, file.device)
          || strtoull (strrchr (name, ':') + 1, NULL, 10) != file.inode)
        continue;
      pid = (pid_t) strtol (pid_text, NULL, 10);
      if (arrow == NULL)
        holder = pid;
      if (arrow == NULL && holder > 0 && file.device[0] != '\0')
        answer_add_pid (answer, holder);
      else if (arrow != NULL && pid == waiter)
        {
          answer->n_pids = 0;
          if (holder > 0)
            answer_add_pid (answer, holder);
          break;
        }
    }
  fclose (locks);
}
