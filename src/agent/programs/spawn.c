#include "agent/programs/spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

bool
is_program (const char *path)
{
  struct stat info;

  return stat (path, &info) == 0 && S_ISREG (info.st_mode) && access (path, X_OK) == 0;
}

/* A copy that no descriptor of the child will overwrite. */
static int
set_aside (int fd)
{
  return fcntl (fd >= 0 ? fd : open ("/dev/null", O_RDONLY | O_CLOEXEC), F_DUPFD_CLOEXEC,
                MAX_SPAWN_FDS + 1);
}

pid_t
spawn_program (const Executable *program, const char *const *argv, const int *fds, int n_fds)
{
  static char *const clean[] = { "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8", NULL };
  pid_t parent = getpid ();
  pid_t pid = fork ();
  int copies[MAX_SPAWN_FDS];
  sigset_t none;
  int file;

  if (pid > 0 && !program->own_session)
    setpgid (pid, pid);
  if (pid != 0)
    return pid;

  /* The kernel lets a paused target go on when its sampler dies. */
  if (prctl (PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid () != parent)
    _exit (EXIT_CANNOT_RUN);
  if (program->own_session)
    setsid ();
  else
    setpgid (0, 0);
  for (int number = 1; number < SIGRTMIN; number++)
    signal (number, SIG_DFL);
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);

  file = set_aside (program->fd);
  for (int i = 0; i < n_fds; i++)
    copies[i] = set_aside (fds[i]);
  for (int i = 0; i < n_fds; i++)
    dup2 (copies[i], i);
  if (program->fd >= 0)
    fexecve (dup2 (file, n_fds), (char *const *) argv, clean);
  else
    execv (program->path, (char *const *) argv);
  dprintf (STDERR_FILENO, "%s: %m\n", program->path);
  _exit (EXIT_CANNOT_RUN);
}
