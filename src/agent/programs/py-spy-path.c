/* The one py-spy that this agent runs. No request can name it, and once it is usable it stays. */

#include "agent/programs/py-spy.h"

#include "agent/programs/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define VERSION_PATIENCE_MS 5000

/* Older ones find no interpreter in a recent Python. */
#define OLDEST_GOOD_VERSION "py-spy 0.4.2"

static const char *wanted = "py-spy";
static const char *bundled;

static struct
{
  Executable file; /* open only when elevated */
  char culprit[PATH_MAX];
  char version[512];
  bool trusted;
  bool root_only;
  bool broken;
  bool usable;
} py_spy = { .file.fd = -1 };

static bool
is_forbidden (void)
{
  return geteuid () == 0 && !py_spy.trusted;
}

pid_t
py_spy_spawn (const char *const *argv, int out, int err, int data)
{
  return spawn_program (&py_spy.file, argv, (int[]){ -1, out, err, data }, 4);
}

static void
ask_version (void)
{
  int output = memfd_create ("version", MFD_CLOEXEC);
  pid_t pid = py_spy_spawn ((const char *[]){ "py-spy", "--version", NULL }, output, output,
                            output);
  int64_t deadline = now_ms () + VERSION_PATIENCE_MS;
  int status = 0;

  while (pid > 0 && waitpid (pid, &status, WNOHANG) == 0)
    {
      if (now_ms () > deadline)
        kill (-pid, SIGKILL);
      usleep (500);
    }
  lseek (output, 0, SEEK_SET);
  read_text (output, py_spy.version, sizeof py_spy.version);
  close (output);

  /* The loader and the shell exit with 126 or 127; the loader also with 1, naming a version. */
  py_spy.broken = WIFEXITED (status) && WEXITSTATUS (status) != 0
                  && (WEXITSTATUS (status) >= EXIT_CANNOT_RUN || strstr (py_spy.version, "GLIBC"));
}

static void
check_trust (void)
{
  Trust trust = find_trust (py_spy.file.path, caller_uid (), py_spy.culprit);
  char agent[PATH_MAX];
  char ignored[PATH_MAX];

  /* Root answers for its own scripts. For anyone else, what one runs might be a third user's. */
  py_spy.trusted = trust == TRUST_WHOLE || (trust == TRUST_SCRIPT && caller_uid () == 0);
  py_spy.root_only = trust == TRUST_WHOLE && read_link (AT_FDCWD, "/proc/self/exe", agent) > 0
                     && find_trust (agent, 0, ignored) == TRUST_WHOLE
                     && find_trust (py_spy.file.path, 0, ignored) == TRUST_WHOLE;
}

static bool
try_path (const char *path)
{
  if (path == NULL || path[0] != '/' || !is_program (path))
    return false;
  snprintf (py_spy.file.path, sizeof py_spy.file.path, "%s", path);
  check_trust ();
  if (is_forbidden ())
    return true;

  if (caller_uid () != geteuid () && (py_spy.file.fd = open (path, O_RDONLY | O_CLOEXEC)) < 0)
    {
      py_spy.broken = true;
      return true;
    }
  ask_version ();
  py_spy.usable = !py_spy.broken;
  return true;
}

static bool
try_search_path (void)
{
  char path[PATH_MAX];

  for (const char *rest = getenv ("PATH"); rest != NULL && *rest != '\0';)
    {
      size_t length = strcspn (rest, ":");

      if (length > 0 && join_path (path, rest, length, wanted) && try_path (path))
        return true;
      rest += length + (rest[length] == ':');
    }
  return false;
}

void
py_spy_configure (const char *choice, const char *fallback)
{
  if (choice != NULL)
    wanted = choice;
  else
    bundled = fallback;
}

static bool
is_old (void)
{
  return starts_with (py_spy.version, "py-spy ")
         && strverscmp (py_spy.version, OLDEST_GOOD_VERSION) < 0;
}

static void
forget (void)
{
  if (py_spy.file.fd >= 0)
    close (py_spy.file.fd);
  memset (&py_spy, 0, sizeof py_spy);
  py_spy.file.fd = -1;
}

/* pipx and uv install there, and a desktop's PATH gains that folder at the next login at best. */
static void
try_home (void)
{
  const char *home = getenv ("HOME");
  char prefix[PATH_MAX];

  if (home != NULL && join_path (prefix, home, strlen (home), ".local"))
    py_spy_offer (prefix);
}

void
py_spy_find (void)
{
  if (py_spy.usable)
    {
      if (!py_spy.trusted)
        check_trust ();
      return;
    }

  forget ();
  if (strchr (wanted, '/') != NULL)
    try_path (wanted);
  else if (!try_search_path () || (is_old () && bundled != NULL && is_program (bundled)))
    {
      forget ();
      if (!try_path (bundled))
        try_home ();
    }
}

bool
py_spy_is_good (void)
{
  return py_spy.usable && !is_old ();
}

void
py_spy_offer (const char *prefix)
{
  char path[PATH_MAX];
  char ignored[PATH_MAX];

  if (py_spy.file.path[0] == '\0' && strchr (wanted, '/') == NULL
      && join_path (path, prefix, strlen (prefix), "bin/py-spy") && is_program (path)
      && find_trust (path, geteuid (), ignored) != TRUST_NONE)
    try_path (path);
}

const char *
py_spy_path (void)
{
  return py_spy.file.path;
}

void
py_spy_describe (Reply *reply)
{
  if (py_spy.file.path[0] == '\0')
    return;
  reply_add_text (reply, STK_TAG_SAMPLER_PATH, py_spy.file.path);
  reply_add_text (reply, STK_TAG_SAMPLER_VERSION, py_spy.version);
  if (py_spy.broken)
    reply_add_text (reply, STK_TAG_SAMPLER_BROKEN, "");
  if (!py_spy.trusted)
    reply_add_text (reply, STK_TAG_UNTRUSTED, py_spy.culprit);
  if (py_spy.root_only)
    reply_add_text (reply, STK_TAG_ROOT_ONLY, "");
}

bool
py_spy_check_or_refuse (uint32_t id)
{
  if (py_spy.usable)
    return true;
  if (py_spy.file.path[0] != '\0' && is_forbidden ())
    reply_refuse (id, STK_REFUSED_UNTRUSTED, py_spy.culprit);
  else
    reply_refuse (id, STK_REFUSED_NO_PROGRAM, "");
  return false;
}
