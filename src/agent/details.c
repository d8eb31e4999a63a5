/* The facts about a process that cost more to read, and change little. */

#include "agent/programs/programs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_PATHS 16
#define MAX_PYVENV 4096

/* No other variable leaves the agent. */
static const char *const allowed_variables[] = {
  "CONDA_PREFIX",
  "GROUP_RANK",
  "HOROVOD_GLOO_RENDEZVOUS_ADDR",
  "HOROVOD_GLOO_RENDEZVOUS_PORT",
  "HOROVOD_LOCAL_RANK",
  "HOROVOD_RANK",
  "HOROVOD_SIZE",
  "HOSTNAME",
  "JOB_COMPLETION_INDEX",
  "LOCAL_RANK",
  "LOCAL_WORLD_SIZE",
  "MASTER_ADDR",
  "MASTER_PORT",
  "MPI_LOCALRANKID",
  "NODE_RANK",
  "OMPI_COMM_WORLD_LOCAL_RANK",
  "OMPI_COMM_WORLD_RANK",
  "OMPI_COMM_WORLD_SIZE",
  "PATH",
  "PMIX_NAMESPACE",
  "PMI_RANK",
  "PMI_SIZE",
  "PWD",
  "PYENV_ROOT",
  "RANK",
  "RAY_JOB_ID",
  "RAY_RAYLET_PID",
  "SLURM_JOB_ID",
  "SLURM_JOB_ID_HET_GROUP_0",
  "SLURM_LOCALID",
  "SLURM_NTASKS",
  "SLURM_PROCID",
  "SLURM_STEP_ID",
  "TORCHELASTIC_RUN_ID",
  "VIRTUAL_ENV",
  "WORLD_SIZE",
};

typedef struct
{
  char paths[MAX_PATHS][PATH_MAX];
  size_t count;
} PathSet;

typedef struct
{
  Reply *reply;
  int process;
  int root; /* as the process sees it: it may be in a container */
  uid_t uid;
  gid_t gid;
  char cwd[PATH_MAX];
  char variables[STK_MAX_FIELD];
  size_t variables_size;
  PathSet package_dirs;
  PathSet prefixes;
} Target;

/* False if it is there already, or there is no room. */
static bool
path_set_add (PathSet *set, const char *path)
{
  for (size_t i = 0; i < set->count; i++)
    if (strcmp (set->paths[i], path) == 0)
      return false;
  if (set->count == MAX_PATHS)
    return false;
  snprintf (set->paths[set->count++], PATH_MAX, "%s", path);
  return true;
}

static bool
is_variable (const char *entry, const char *name)
{
  return starts_with (entry, name) && entry[strlen (name)] == '=';
}

static void
add_environment (Target *target)
{
  FILE *file = open_stream (target->process, "environ");
  char *entry = NULL;
  size_t capacity = 0;

  if (file == NULL)
    return;
  while (getdelim (&entry, &capacity, '\0', file) > 0)
    for (size_t i = 0; i < COUNT (allowed_variables); i++)
      if (entry[0] == allowed_variables[i][0] && is_variable (entry, allowed_variables[i])
          && strlen (entry) < sizeof target->variables - target->variables_size)
        {
          memcpy (target->variables + target->variables_size, entry, strlen (entry) + 1);
          target->variables_size += strlen (entry) + 1;
        }
  free (entry);
  fclose (file);
  reply_add (target->reply, STK_TAG_ENVIRONMENT, target->variables, target->variables_size);
}

static const char *
get_variable (const Target *target, const char *name)
{
  for (size_t at = 0; at < target->variables_size; at += strlen (target->variables + at) + 1)
    if (is_variable (target->variables + at, name))
      return target->variables + at + strlen (name) + 1;
  return "";
}

/* The process chose this path, so it is opened with the rights of its user, not the agent's. */
static int
open_as_target (const Target *target, const char *path, int flags)
{
  struct open_how how = { .flags = flags | O_NOFOLLOW | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT };
  bool is_other = target->uid != geteuid ();
  int fd = -1;

  if (is_other)
    {
      setfsgid (target->gid);
      setfsuid (target->uid);
    }
  if (path[0] == '/' && (!is_other || (uid_t) setfsuid (-1) == target->uid))
    {
      fd = (int) syscall (SYS_openat2, target->root, path, &how, sizeof how);
      if (fd < 0 && (errno == ENOSYS || errno == EPERM))
        fd = openat (target->root, path + strspn (path, "/"), (int) how.flags);
    }
  if (is_other)
    {
      setfsuid (geteuid ());
      setfsgid (getegid ());
    }
  return fd;
}

/* The type of the file, without opening it for real; 0 if there is none. */
static mode_t
look_up (const Target *target, const char *folder, size_t length, const char *name,
         char path[PATH_MAX])
{
  int fd = join_path (path, folder, length, name) ? open_as_target (target, path, O_PATH) : -1;
  struct stat info = { 0 };

  if (fd >= 0)
    {
      fstat (fd, &info);
      close (fd);
    }
  return info.st_mode & S_IFMT;
}

static void
add_pyvenv (const Target *target, const char *path)
{
  int fd = open_as_target (target, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  char text[MAX_PYVENV];
  struct stat info;

  if (fd < 0)
    return;
  if (fstat (fd, &info) == 0 && S_ISREG (info.st_mode) && read_text (fd, text, sizeof text) >= 0)
    reply_add_text (target->reply, STK_TAG_PYVENV, text);
  close (fd);
}

static void
add_prefix_above (Target *target, const char *inside, int levels)
{
  char prefix[PATH_MAX];
  char path[PATH_MAX];
  bool is_conda;
  bool is_venv;

  snprintf (prefix, sizeof prefix, "%s", inside);
  if (!go_up (prefix, levels) || !path_set_add (&target->prefixes, prefix))
    return;
  is_conda = look_up (target, prefix, strlen (prefix), "conda-meta", path) != 0;
  is_venv = look_up (target, prefix, strlen (prefix), "pyvenv.cfg", path) == S_IFREG;
  if (!is_conda && !is_venv)
    return;

  reply_add_text (target->reply, STK_TAG_PREFIX, prefix);
  if (is_venv)
    add_pyvenv (target, path);
  if (is_conda)
    reply_add_text (target->reply, STK_TAG_CONDA_META, "");
  if (target->uid == geteuid ())
    programs_offer (prefix);
}

static bool
find_program (const Target *target, const char *name, char path[PATH_MAX])
{
  const char *first_folder = get_variable (target, "PWD");

  if (name[0] == '/')
    return look_up (target, "", 0, name + 1, path) != 0;
  if (strchr (name, '/') != NULL)
    return look_up (target, target->cwd, strlen (target->cwd), name, path) != 0
           || (first_folder[0] != '\0'
               && look_up (target, first_folder, strlen (first_folder), name, path) != 0);

  for (const char *rest = get_variable (target, "PATH"); *rest != '\0' && name[0] != '\0';)
    {
      size_t length = strcspn (rest, ":");

      if (length > 0 && look_up (target, rest, length, name, path) != 0)
        return true;
      rest += length + (rest[length] == ':');
    }
  return false;
}

static void
add_maps (Target *target)
{
  FILE *maps = open_stream (target->process, "maps");
  bool has_libpython = false;
  char line[PATH_MAX];
  char *path;

  if (maps == NULL)
    return;
  while ((path = next_mapped_path (maps, line)) != NULL)
    {
      char *packages;

      if (!has_libpython && is_libpython (path))
        {
          has_libpython = true;
          reply_add_text (target->reply, STK_TAG_LIBPYTHON, path);
          add_prefix_above (target, path, 2);
        }
      else if ((packages = strstr (path, "/site-packages/")) != NULL
               || (packages = strstr (path, "/dist-packages/")) != NULL)
        {
          packages[strlen ("/site-packages")] = '\0';
          if (!path_set_add (&target->package_dirs, path))
            continue;
          reply_add_text (target->reply, STK_TAG_PACKAGE_DIR, path);
          add_prefix_above (target, path, 3);
        }
    }
  fclose (maps);
}

static void
add_runtime (Target *target, const char *exe)
{
  char command[PATH_MAX];
  char program[PATH_MAX];
  bool found;

  target->root = openat (target->process, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (target->root < 0)
    return;
  read_file (target->process, "cmdline", command, sizeof command);
  found = find_program (target, command, program);
  if (found)
    {
      reply_add_text (target->reply, STK_TAG_PROGRAM, program);
      add_prefix_above (target, program, 2);
    }
  /* Reading the maps is slow, and tells nothing new about an interpreter that kept its title. */
  if (!found || !is_interpreter (program) || !is_interpreter (exe))
    add_maps (target);
  add_prefix_above (target, exe, 2);
  close (target->root);
}

/* Opening this file takes the same right as attaching, and does nothing to the process. */
static void
add_yama_exception (const Target *target)
{
  int fd;

  if (geteuid () == 0 || yama_scope () != 1
      || (fd = openat (target->process, "mem", O_RDONLY | O_CLOEXEC)) < 0)
    return;
  close (fd);
  reply_add_text (target->reply, STK_TAG_ATTACHABLE, "");
}

static void
add_user (Reply *reply, uid_t uid)
{
  static uid_t known_uid = -1;
  static char name[256];

  if (uid != known_uid && !find_user (uid, name, sizeof name))
    name[0] = '\0';
  known_uid = uid;
  if (name[0] != '\0')
    reply_add_text (reply, STK_TAG_USER, name);
}

/* `exe` is empty for a process that may not be read, or that is listed only as an ancestor. */
void
add_details (Reply *reply, int process, const char *exe)
{
  static Target target;
  char status[STK_MAX_FIELD];

  if (read_file (process, "status", status, sizeof status) <= 0)
    return;
  target.reply = reply;
  target.process = process;
  target.uid = (uid_t) find_number (status, "\nUid:");
  target.gid = (gid_t) find_number (status, "\nGid:");
  target.variables_size = target.package_dirs.count = target.prefixes.count = 0;

  reply_add_text (reply, STK_TAG_STATUS, status);
  reply_add_file (reply, STK_TAG_CGROUP, process, "cgroup");
  add_user (reply, target.uid);
  if (exe[0] == '\0')
    return;
  if (read_link (process, "cwd", target.cwd) > 0)
    reply_add_text (reply, STK_TAG_CWD, target.cwd);
  add_environment (&target);
  add_runtime (&target, exe);
  add_yama_exception (&target);
}
