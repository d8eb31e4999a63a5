/* stakeout-outside INSTANCE FOLDER [NAME=VALUE...] -- COMMAND...
 *
 * Flatpak starts a program on the host with the environment of the desktop session, and hides PATH
 * and others from the sandbox. This runs on the host, and gives a command the environment of
 * whoever ran `flatpak run`, and their folder if FOLDER is empty. It uses libc alone. */

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_USAGE 2
#define EXIT_CANNOT_RUN 127

/* What Flatpak keeps about a running app. */
static FILE *
open_record (const char *instance, const char *name)
{
  const char *runtime = getenv ("XDG_RUNTIME_DIR");
  char path[PATH_MAX];

  snprintf (path, sizeof path, "%s/.flatpak/%s%s", runtime != NULL ? runtime : "", instance, name);
  return fopen (path, "re");
}

/* `flatpak run` has become the process outside the sandbox, and has not left its folder. */
static void
enter_callers_folder (const char *instance)
{
  FILE *file = open_record (instance, "/pid");
  char path[PATH_MAX];
  char pid[16];

  if (file == NULL)
    return;
  if (fgets (pid, sizeof pid, file) != NULL)
    {
      snprintf (path, sizeof path, "/proc/%ld/cwd", strtol (pid, NULL, 10));
      if (chdir (path) != 0)
        perror (path);
    }
  fclose (file);
}

/* Flatpak keeps it since 1.15.6. */
static bool
restore_environment (const char *instance)
{
  FILE *file = open_record (instance, "-private/run-environ");
  char *entry = NULL;
  size_t capacity = 0;

  if (file == NULL)
    return false;
  clearenv ();
  for (; getdelim (&entry, &capacity, '\0', file) > 0; entry = NULL, capacity = 0)
    putenv (entry);
  free (entry);
  fclose (file);
  return true;
}

/* Does to PATH what activating that Python environment did. */
static void
activate (const char *variable)
{
  const char *prefix = getenv (variable);
  const char *rest = getenv ("PATH");
  char *path;

  if (prefix == NULL || prefix[0] == '\0'
      || asprintf (&path, "%s/bin:%s", prefix, rest != NULL ? rest : "/usr/bin:/bin") < 0)
    return;
  setenv ("PATH", path, true);
  free (path);
}

int
main (int argc, char **argv)
{
  int dashes = 3;

  while (dashes < argc && strcmp (argv[dashes], "--") != 0)
    dashes++;
  if (dashes + 1 >= argc)
    {
      fputs ("Stakeout starts this program from inside its Flatpak.\n", stderr);
      return EXIT_USAGE;
    }

  if (argv[2][0] == '\0')
    enter_callers_folder (argv[1]);
  else if (chdir (argv[2]) != 0)
    {
      perror (argv[2]);
      return EXIT_FAILURE;
    }
  if (!restore_environment (argv[1]))
    {
      activate ("CONDA_PREFIX");
      activate ("VIRTUAL_ENV");
    }
  for (int i = 3; i < dashes; i++)
    putenv (argv[i]);

  execvp (argv[dashes + 1], argv + dashes + 1);
  fprintf (stderr, "stakeout-outside: %s: %m\n", argv[dashes + 1]);
  return EXIT_CANNOT_RUN;
}
