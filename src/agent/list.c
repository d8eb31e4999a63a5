/* Picks the processes that may be Python, and their ancestors. A window asks every few seconds, so
 * most are ruled out with one system call, or none. */

#include "agent/agent.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define FORGET_AFTER_MS (60 * 1000)
#define MAX_SKIP_MS (10 * 1000)

/* Programs that were seen without libpython, by the hash of their path. */
static struct
{
  uint64_t hash;
  int64_t until;
} plain_programs[4096];

/* Processes that were not Python, by pid. One may still exec it, but the longer it has not, the
 * less often it is looked at. The inode of its folder tells it from a later one with its pid. */
typedef struct
{
  ino_t inode;
  int64_t first_seen;
  int64_t until;
} PlainProcess;

static PlainProcess plain_processes[32768];

static uint8_t sent[STK_MAX_PID / 8 + 1];

bool
is_interpreter (const char *path)
{
  const char *name = base_name (path);

  return starts_with (name, "python") || starts_with (name, "platform-python");
}

static bool
has_python_title (const char *title)
{
  static const char *const titles[] = {
    "gunicorn", "uwsgi", "uWSGI", "celery", "[celery", "ray::", "VLLM::", "sglang::",
  };

  for (size_t i = 0; i < COUNT (titles); i++)
    if (starts_with (title, titles[i]) || starts_with (base_name (title), titles[i]))
      return true;
  return false;
}

static bool
maps_libpython (int process)
{
  FILE *maps = open_stream (process, "maps");
  char line[PATH_MAX];
  const char *path;
  bool found = false;

  if (maps == NULL)
    return false;
  while (!found && (path = next_mapped_path (maps, line)) != NULL)
    found = is_libpython (path);
  fclose (maps);
  return found;
}

static bool
embeds_python (pid_t pid, const char *exe, int64_t now)
{
  uint64_t hash = 0;
  size_t slot;
  bool found;
  int process;

  for (const char *c = exe; *c != '\0'; c++)
    hash = (hash ^ (uint8_t) *c) * 0x100000001b3;
  slot = (hash >> 20) % COUNT (plain_programs);
  if (plain_programs[slot].hash == hash && now < plain_programs[slot].until)
    return false;

  if ((process = open_process (pid)) < 0)
    return false;
  /* One that is awake may still be loading its libraries. */
  found = maps_libpython (process);
  if (!found && read_state (process) == 'S')
    {
      plain_programs[slot].hash = hash;
      plain_programs[slot].until = now + FORGET_AFTER_MS;
    }
  close (process);
  return found;
}

static bool
may_be_python (int proc, pid_t pid, int64_t now)
{
  char name[32];
  char text[PATH_MAX];

  snprintf (name, sizeof name, "%d/exe", pid);
  if (read_link (proc, name, text) > 0)
    return is_interpreter (text) || has_python_title (text) || embeds_python (pid, text, now);
  if (errno == ENOENT)
    return false;

  snprintf (name, sizeof name, "%d/cmdline", pid);
  read_file (proc, name, text, 512);
  return is_interpreter (text) || has_python_title (text);
}

static bool
is_worth_a_look (pid_t pid, ino_t inode, int64_t now)
{
  PlainProcess *known = &plain_processes[pid % COUNT (plain_processes)];

  return known->inode != inode || now >= known->until;
}

static void
rule_out (pid_t pid, ino_t inode, int64_t now)
{
  PlainProcess *known = &plain_processes[pid % COUNT (plain_processes)];

  if (known->inode != inode)
    known->first_seen = now;
  known->inode = inode;
  known->until = now + MIN ((now - known->first_seen) / 2, MAX_SKIP_MS);
}

/* Returns the parent, or 0. */
static pid_t
send_process (uint32_t id, pid_t pid, uint64_t since, bool is_candidate)
{
  int process = open_process (pid);
  char stat[2048];
  char exe[PATH_MAX];
  Reply *reply;

  if (process < 0)
    return 0;
  if (read_file (process, "stat", stat, sizeof stat) > 0)
    {
      reply = reply_new (STK_REPLY_PROCESS, id);
      reply_add_text (reply, STK_TAG_STAT, stat);
      reply_add_file (reply, STK_TAG_CMDLINE, process, "cmdline");
      if (read_link (process, "exe", exe) > 0)
        reply_add_text (reply, STK_TAG_EXE, exe);
      if (stat_field (stat, STAT_START_TIME) >= since)
        add_details (reply, process, is_candidate ? exe : "");
      reply_send (reply);
    }
  close (process);
  return (pid_t) stat_field (stat, STAT_PPID);
}

/* True the first time in a listing. */
static bool
claim (pid_t pid)
{
  if (command_exists () && pid == getpid ())
    return false;
  if (pid <= 0 || pid > STK_MAX_PID || (sent[pid / 8] & (1 << pid % 8)))
    return false;
  sent[pid / 8] |= 1 << pid % 8;
  return true;
}

void
send_processes (uint32_t id, uint64_t since)
{
  DIR *proc = opendir ("/proc");
  const struct dirent *entry;
  int64_t now = now_ms ();

  if (proc == NULL)
    return;
  memset (sent, 0, sizeof sent);
  while ((entry = readdir (proc)) != NULL)
    {
      pid_t pid = (pid_t) strtol (entry->d_name, NULL, 10);
      bool is_foreign;

      if (pid == 0 || (since > 0 && !is_worth_a_look (pid, entry->d_ino, now)))
        continue;
      is_foreign = command_exists () && !command_includes (pid);
      if (!is_foreign && may_be_python (dirfd (proc), pid, now))
        while (claim (pid))
          pid = send_process (id, pid, since, may_be_python (dirfd (proc), pid, now));
      /* A command's own shells are few, and any of them may exec Python the next moment. */
      else if (is_foreign || !command_exists ())
        rule_out (pid, entry->d_ino, now);
    }
  closedir (proc);
}
