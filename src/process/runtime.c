#include "process/runtime.h"

#include "process/command.h"

#include <glib/gi18n.h>
#include <string.h>

static const struct
{
  const char *name;
  const char *label;
} runtimes[] = {
  [STK_RUNTIME_UNKNOWN] = { "unknown", NC_ ("runtime", "Unknown") },
  [STK_RUNTIME_SYSTEM] = { "system", NC_ ("runtime", "System") },
  [STK_RUNTIME_VIRTUALENV] = { "virtualenv", "virtualenv" },
  [STK_RUNTIME_UV] = { "uv", "uv" },
  [STK_RUNTIME_CONDA] = { "conda", "Conda" },
  [STK_RUNTIME_PYENV] = { "pyenv", "pyenv" },
};

const char *
stk_runtime_to_string (StkRuntime runtime)
{
  return runtimes[runtime].name;
}

StkRuntime
stk_runtime_from_string (const char *name)
{
  for (StkRuntime runtime = 0; runtime < G_N_ELEMENTS (runtimes); runtime++)
    if (g_strcmp0 (name, runtimes[runtime].name) == 0)
      return runtime;
  return STK_RUNTIME_UNKNOWN;
}

const char *
stk_runtime_get_label (StkRuntime runtime)
{
  return g_dpgettext2 (NULL, "runtime", runtimes[runtime].label);
}

/* PREFIX from PREFIX/bin/python, PREFIX/lib/libpython.so or PREFIX/lib/python3.11/site-packages. */
static char *
dup_prefix_of (const char *path)
{
  static const char *const folders[] = { "/bin/", "/lib/", "/lib64/", "/libexec/" };
  const char *last = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      const char *found = g_strrstr (path, folders[i]);

      if (found != NULL && (last == NULL || found > last))
        last = found;
    }
  if (last == NULL)
    return g_path_get_dirname (path);
  return last == path ? g_strdup ("/usr") : g_strndup (path, last - path);
}

static const StkPrefix *
find_prefix (const StkProcess *process, const char *path)
{
  g_autofree char *wanted = path != NULL ? dup_prefix_of (path) : NULL;

  for (guint i = 0; wanted != NULL && i < process->prefixes->len; i++)
    {
      const StkPrefix *prefix = &g_array_index (process->prefixes, StkPrefix, i);

      if (g_str_equal (prefix->path, wanted))
        return prefix;
    }
  return NULL;
}

static const StkPrefix *
find_venv_at (const StkProcess *process, const char *path)
{
  const StkPrefix *prefix = find_prefix (process, path);

  return prefix != NULL && prefix->pyvenv_cfg != NULL ? prefix : NULL;
}

static const StkPrefix *
find_venv (const StkProcess *process)
{
  const StkPrefix *venv = find_venv_at (process, process->program);

  if (venv == NULL)
    venv = find_venv_at (process, process->exe);
  /* The packages decide only when the interpreter's own path does not, since PYTHONPATH can lead
   * into any environment. */
  if (process->program != NULL && stk_command_is_interpreter (process->program))
    return venv;
  for (char **dir = process->package_dirs; venv == NULL && dir != NULL && *dir != NULL; dir++)
    venv = find_venv_at (process, *dir);
  return venv;
}

static gboolean
made_by_uv (const char *pyvenv_cfg)
{
  g_autofree char *lines = g_strconcat ("\n", pyvenv_cfg, NULL);

  return strstr (lines, "\nuv =") != NULL || strstr (lines, "\nuv=") != NULL;
}

static gboolean
is_in_pyenv (const StkProcess *process, const char *prefix)
{
  const char *root = stk_process_getenv (process, "PYENV_ROOT");

  return strstr (prefix, "pyenv/versions/") != NULL
         || (root != NULL && g_str_has_prefix (prefix, root)
             && strstr (prefix + strlen (root), "versions/") != NULL);
}

/* The interpreter's file, unless it may have been reached through a venv that can't be found. */
static const char *
find_interpreter (const StkProcess *process)
{
  const char *first = process->command[0];

  if (process->exe == NULL)
    return first != NULL && g_str_has_prefix (first, "/usr/bin/python") ? first : NULL;
  if (process->program == NULL && first != NULL && first[0] != '/' && strchr (first, '/') != NULL
      && stk_command_is_interpreter (first))
    return NULL;
  return process->libpython != NULL && !stk_command_is_interpreter (process->exe)
             ? process->libpython
             : process->exe;
}

void
stk_runtime_detect (StkProcess *process)
{
  g_return_if_fail (process != NULL);

  const StkPrefix *venv = find_venv (process);
  const char *interpreter = find_interpreter (process);
  const StkPrefix *base = find_prefix (process, interpreter);

  g_clear_pointer (&process->runtime_prefix, g_free);
  process->runtime = STK_RUNTIME_UNKNOWN;
  if (venv != NULL)
    {
      process->runtime = made_by_uv (venv->pyvenv_cfg) ? STK_RUNTIME_UV : STK_RUNTIME_VIRTUALENV;
      process->runtime_prefix = g_strdup (venv->path);
      return;
    }
  if (interpreter == NULL)
    return;

  process->runtime_prefix = dup_prefix_of (interpreter);
  if (base != NULL && base->conda_meta)
    process->runtime = STK_RUNTIME_CONDA;
  else if (is_in_pyenv (process, process->runtime_prefix))
    process->runtime = STK_RUNTIME_PYENV;
  else if (strstr (process->runtime_prefix, "/uv/python/") != NULL)
    process->runtime = STK_RUNTIME_UV;
  else
    process->runtime = STK_RUNTIME_SYSTEM;
}
