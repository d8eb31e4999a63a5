/* Who could change a file that root is about to run or load. */

#include "agent/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MAX_LINKS 16

uid_t
caller_uid (void)
{
  const char *text = getenv ("PKEXEC_UID");

  if (text == NULL)
    text = getenv ("SUDO_UID");
  return geteuid () == 0 && text != NULL ? strtoul (text, NULL, 10) : geteuid ();
}

/* Root's group, or one that is named after the user and has no other member. */
static bool
is_private_group (gid_t gid, uid_t user)
{
  const struct group *entry;
  bool is_private;
  char name[256];
  FILE *file;

  if (gid == 0)
    return true;
  if (!find_user (user, name, sizeof name) || (file = fopen ("/etc/group", "re")) == NULL)
    return false;
  while ((entry = fgetgrent (file)) != NULL && entry->gr_gid != gid)
    continue;
  is_private = entry != NULL && strcmp (entry->gr_name, name) == 0;
  for (size_t i = 0; is_private && entry->gr_mem[i] != NULL; i++)
    is_private = strcmp (entry->gr_mem[i], name) == 0;
  fclose (file);
  return is_private;
}

static bool
others_can_write (const char *path, const struct stat *info, uid_t user)
{
  if (info->st_mode & S_IWOTH)
    return true;
  /* With an access control list, the group's bits are the most that any entry grants. */
  return (info->st_mode & S_IWGRP)
         && (!is_private_group (info->st_gid, user)
             || getxattr (path, "system.posix_acl_access", NULL, 0) > 0);
}

static bool check_path (const char *path, uid_t user, bool is_folder_above, int links,
                        char culprit[PATH_MAX]);

static bool
check_link (const char *link, uid_t user, bool is_folder_above, int links, char culprit[PATH_MAX])
{
  char target[PATH_MAX];
  char joined[PATH_MAX];

  if (links == MAX_LINKS || read_link (AT_FDCWD, link, target) < 0)
    return false;
  if (target[0] == '/')
    return check_path (target, user, is_folder_above, links + 1, culprit);
  return join_path (joined, link, base_name (link) - link - 1, target)
         && check_path (joined, user, is_folder_above, links + 1, culprit);
}

/* Checks each name along an absolute path, and wherever its links lead. */
static bool
check_path (const char *path, uid_t user, bool is_folder_above, int links, char culprit[PATH_MAX])
{
  size_t length = strlen (path);
  bool in_shared_folder = false;

  for (size_t end = 1; end <= length; end++)
    {
      bool is_above = end < length || is_folder_above;
      char part[PATH_MAX];
      struct stat info;

      if (end > 1 && end < length && path[end] != '/')
        continue;
      snprintf (part, sizeof part, "%.*s", (int) end, path);
      strcpy (culprit, part);
      if (lstat (part, &info) != 0)
        return errno == ENOENT && !in_shared_folder;
      if (info.st_uid != 0 && info.st_uid != user)
        return false;
      if (S_ISLNK (info.st_mode) && !check_link (part, user, is_above, links, culprit))
        return false;
      if (S_ISLNK (info.st_mode) && stat (part, &info) != 0)
        return errno == ENOENT;

      /* In a sticky folder such as /tmp, others can add names but not replace ours. */
      in_shared_folder = others_can_write (part, &info, user);
      if (in_shared_folder && !(is_above && S_ISDIR (info.st_mode) && (info.st_mode & S_ISVTX)))
        return false;
    }
  return true;
}

bool
is_trusted_path (const char *path, uid_t user, char culprit[PATH_MAX])
{
  return check_path (path, user, false, 0, culprit);
}
