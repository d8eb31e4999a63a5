/* What a command line says about a process. */
#pragma once

#include <glib.h>

/* Whether the last part of `path` is python, python3, python3.13t or the like. */
gboolean stk_command_is_interpreter (const char *path);

/* Whether a program that is known to be Python wrote this title over its command line. */
gboolean stk_command_is_known_title (const char *const *command);

/* Whether it starts a child of multiprocessing or joblib, which has no name of its own. */
gboolean stk_command_is_spawned (const char *const *command);

/* Whether it starts a process that only serves others, such as a resource tracker. */
gboolean stk_command_is_helper (const char *const *command);

/* Also true of the workers that it forks, which keep its command. */
gboolean stk_command_is_fork_server (const char *const *command);

/* Whether it is the title of a process that vLLM or SGLang started. */
gboolean stk_command_is_part_of_server (const char *const *command);

/* The script, module or program that it runs: "train.py", "http.server", "gunicorn". Printable, and
 * "" for an empty command. */
char *stk_command_dup_name (const char *const *command);

/* The words of a typed line, or a shell that runs it if it has variables, pipes and the like. NULL
 * if it is empty or has an open quote. */
GStrv stk_command_parse (const char *line);

/* The line that such a shell runs; NULL for any other command. */
const char *stk_command_get_line (const char *const *command);
