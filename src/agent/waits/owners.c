#include "agent/waits/owners.h"

#include "agent/agent.h"
#include "agent/waits/budget.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_OWNERS (1 << 20)
/* The table is renewed after the first for an inode that it lacks, and after the second anyway. */
#define LEAST_AGE_MS 250
#define MOST_AGE_MS 2000

typedef struct
{
  ino_t inode;
  pid_t pid;
  OwnerAccess access;
} Owner;

static Owner owners[MAX_OWNERS];
static size_t n_owners;
static int64_t read_at;

ino_t
parse_inode (const char *link, const char *kind)
{
  return starts_with (link, kind) && starts_with (link + strlen (kind), ":[")
             ? strtoull (link + strlen (kind) + 2, NULL, 10)
             : 0;
}

static void
read_descriptors (pid_t pid)
{
  int process = open_process (pid);
  DIR *fds = open_folder (process, "fd");
  const struct dirent *entry;

  close (process);
  if (fds == NULL)
    return;
  while ((entry = readdir (fds)) != NULL && n_owners < MAX_OWNERS)
    {
      char link[PATH_MAX];
      struct stat info;
      ino_t inode;

      read_link (dirfd (fds), entry->d_name, link);
      if ((inode = parse_inode (link, "socket")) != 0)
        owners[n_owners++] = (Owner){ inode, pid, OWNER_READS | OWNER_WRITES };
      /* The link's own permissions tell how it was opened. */
      else if ((inode = parse_inode (link, "pipe")) != 0
               && fstatat (dirfd (fds), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0)
        owners[n_owners++] = (Owner){ inode, pid,
                                      (info.st_mode & S_IRUSR ? OWNER_READS : 0)
                                          | (info.st_mode & S_IWUSR ? OWNER_WRITES : 0) };
    }
  closedir (fds);
}

static int
compare_owners (const void *left, const void *right)
{
  const Owner *a = left, *b = right;

  return a->inode != b->inode ? (a->inode < b->inode ? -1 : 1) : a->pid - b->pid;
}

static void
renew (void)
{
  DIR *proc = opendir ("/proc");
  pid_t pid;

  if (proc == NULL)
    return;
  n_owners = 0;
  while ((pid = next_id (proc)) != 0)
    read_descriptors (pid);
  closedir (proc);
  qsort (owners, n_owners, sizeof *owners, compare_owners);
  read_at = now_ms ();
}

/* The index of its first owner, or `n_owners`. */
static size_t
find_first (ino_t inode)
{
  size_t low = 0, high = n_owners;

  while (low < high)
    if (owners[(low + high) / 2].inode < inode)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return low < n_owners && owners[low].inode == inode ? low : n_owners;
}

void
answer_add_pid (StkWaitAnswer *answer, pid_t pid)
{
  for (size_t i = 0; i < answer->n_pids; i++)
    if (answer->pids[i] == pid)
      return;
  if (answer->n_pids < STK_TRACE_MAX_PEERS)
    answer->pids[answer->n_pids++] = pid;
}

bool
owners_add (ino_t inode, OwnerAccess access, pid_t last, StkWaitAnswer *answer)
{
  bool has_last = false;

  if (budget_begin (read_at, find_first (inode) < n_owners ? MOST_AGE_MS : LEAST_AGE_MS))
    {
      renew ();
      budget_end ();
    }
  for (size_t i = find_first (inode); i < n_owners && owners[i].inode == inode; i++)
    if ((owners[i].access & access) && owners[i].pid == last)
      has_last = true;
    else if (owners[i].access & access)
      answer_add_pid (answer, owners[i].pid);
  if (has_last)
    answer_add_pid (answer, last);
  return find_first (inode) < n_owners;
}
