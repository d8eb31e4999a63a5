#include "process/command.h"

#include "base/text.h"

#include <string.h>

#define SHELL "/bin/sh"

/* The start of a title, and the program that sets it. NULL keeps the title as the name. */
static const struct
{
  const char *start;
  const char *name;
} titles[] = {
  { "gunicorn: ", "gunicorn" }, { "[celeryd: ", "celery" }, { "[celery ", "celery" },
  { "uWSGI ", "uwsgi" },        { "ray::", NULL },          { "VLLM::", NULL },
  { "sglang::", NULL },
};

static const char *const spawn_markers[] = {
  "from multiprocessing.",
  "from multiprocess.",
  "from billiard.",
  "loky.backend.",
  /* execnet, which starts the workers of pytest-xdist, and their titles under setproctitle. */
  "exec(eval(sys.stdin.readline()))",
  "[pytest-xdist ",
  NULL,
};

static const char *const helper_markers[] = {
  "multiprocessing.resource_tracker",
  "multiprocessing.semaphore_tracker",
  "billiard.semaphore_tracker",
  "loky.backend.resource_tracker",
  "torch/_inductor/compile_worker",
  "ray::IDLE",
  NULL,
};

static const char *
last_part (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL && slash[1] != '\0' ? slash + 1 : path;
}

gboolean
stk_command_is_interpreter (const char *path)
{
  const char *name = last_part (path);

  if (g_str_has_prefix (name, "platform-"))
    name += strlen ("platform-");
  if (!g_str_has_prefix (name, "python"))
    return FALSE;
  name += strlen ("python");
  name += strspn (name, "0123456789.");
  name += strspn (name, "dmt");
  return *name == '\0' || g_str_equal (name, "-dbg") || g_str_has_suffix (name, " (deleted)");
}

static int
find_title (const char *const *command)
{
  for (guint i = 0; command[0] != NULL && i < G_N_ELEMENTS (titles); i++)
    if (g_str_has_prefix (command[0], titles[i].start))
      return (int) i;
  return -1;
}

gboolean
stk_command_is_known_title (const char *const *command)
{
  return find_title (command) >= 0;
}

/* The script, module or code that an interpreter was given, or NULL. `option` is 'm', 'c' or 0. */
static const char *
find_main (const char *const *command, char *option)
{
  *option = '\0';
  for (const char *const *arg = command + 1; *arg != NULL; arg++)
    {
      const char *with_value;

      if ((*arg)[0] != '-')
        return *arg;
      if (g_str_equal (*arg, "-"))
        return NULL;
      with_value = (*arg)[1] == '-' ? NULL : strpbrk (*arg, "cmWX");
      if (with_value == NULL)
        continue;
      if (*with_value == 'c' || *with_value == 'm')
        {
          *option = *with_value;
          return with_value[1] != '\0' ? with_value + 1 : arg[1];
        }
      if (with_value[1] == '\0' && arg[1] != NULL)
        arg++;
    }
  return NULL;
}

static gboolean
runs_any (const char *const *command, const char *const *markers)
{
  const char *what = command[0];
  char option;

  if (what != NULL && stk_command_is_interpreter (what))
    what = find_main (command, &option);
  for (; what != NULL && *markers != NULL; markers++)
    if (strstr (what, *markers) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
stk_command_is_spawned (const char *const *command)
{
  return runs_any (command, spawn_markers);
}

gboolean
stk_command_is_helper (const char *const *command)
{
  return runs_any (command, helper_markers);
}

gboolean
stk_command_is_fork_server (const char *const *command)
{
  g_return_val_if_fail (command != NULL, FALSE);

  return runs_any (command, (const char *const[]){ ".forkserver import main", NULL });
}

gboolean
stk_command_is_part_of_server (const char *const *command)
{
  g_return_val_if_fail (command != NULL, FALSE);

  return command[0] != NULL
         && (g_str_has_prefix (command[0], "VLLM::") || g_str_has_prefix (command[0], "sglang::"));
}

static char *
dup_raw_name (const char *const *command)
{
  int title = find_title (command);
  const char *what;
  char option;

  if (command[0] == NULL)
    return NULL;
  if (title >= 0)
    return g_strdup (titles[title].name != NULL ? titles[title].name : command[0]);
  if (!stk_command_is_interpreter (command[0]))
    return g_strdup (last_part (command[0]));

  what = find_main (command, &option);
  if (what == NULL)
    return g_strdup (last_part (command[0]));
  if (option == 'c')
    return g_strconcat (last_part (command[0]), " -c", NULL);
  if (option == 'm' && g_str_has_suffix (what, ".__main__"))
    return g_strndup (what, strlen (what) - strlen (".__main__"));
  if (g_str_has_suffix (what, "/__main__.py"))
    {
      g_autofree char *package = g_path_get_dirname (what);

      return g_path_get_basename (package);
    }
  return g_strdup (last_part (what));
}

static gboolean
is_assignment (const char *word)
{
  return word[strspn (word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] == '=';
}

GStrv
stk_command_parse (const char *line)
{
  g_auto (GStrv) words = NULL;

  if (!g_shell_parse_argv (line, NULL, &words, NULL))
    return NULL;
  if (strpbrk (line, "~$`|&;<>*?[") == NULL && !is_assignment (words[0]))
    return g_steal_pointer (&words);
  return g_strdupv ((GStrv) (const char *[]){ SHELL, "-c", line, NULL });
}

const char *
stk_command_get_line (const char *const *command)
{
  return g_strcmp0 (command[0], SHELL) == 0 && g_strcmp0 (command[1], "-c") == 0 ? command[2]
                                                                                 : NULL;
}

/* Of a line for the shell: its first Python, else its first program. */
static char *
dup_line_name (const char *line)
{
  g_autofree char *spaced = g_strdelimit (g_strdup (line), ";|&<>", ' ');
  g_auto (GStrv) words = NULL;
  guint first = 0;

  if (!g_shell_parse_argv (spaced, NULL, &words, NULL))
    return g_strdup (last_part (SHELL));
  while (words[first + 1] != NULL && is_assignment (words[first]))
    first++;
  for (guint i = first; words[i] != NULL; i++)
    if (stk_command_is_interpreter (words[i]))
      return dup_raw_name ((const char *const *) words + i);
  return dup_raw_name ((const char *const *) words + first);
}

char *
stk_command_dup_name (const char *const *command)
{
  const char *line = stk_command_get_line (command);
  g_autofree char *name = line != NULL ? dup_line_name (line) : dup_raw_name (command);

  return stk_text_printable (name);
}
