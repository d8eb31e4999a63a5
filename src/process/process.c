#include "process/process.h"

#include "base/order.h"
#include "base/text.h"
#include "process/command.h"

#include <glib/gi18n.h>
#include <string.h>

static void
clear_prefix (gpointer data)
{
  StkPrefix *prefix = data;

  g_free (prefix->path);
  g_free (prefix->pyvenv_cfg);
}

StkProcess *
stk_process_new (const char *host, int pid)
{
  StkProcess *self = g_atomic_rc_box_new0 (StkProcess);

  self->host = g_strdup (host);
  self->pid = pid;
  self->start_time = self->uid = self->memory = -1;
  self->ppid = self->pgrp = self->namespace_pid = self->tracer_pid = self->n_threads = -1;
  self->age = self->cpu_seconds = self->cpu_percent = -1;
  self->rank = self->local_rank = self->world_size = self->works_for = -1;

  self->prefixes = g_array_new (FALSE, FALSE, sizeof (StkPrefix));
  g_array_set_clear_func (self->prefixes, clear_prefix);
  return self;
}

StkProcess *
stk_process_copy (const StkProcess *self)
{
  StkProcess *copy;

  g_return_val_if_fail (self != NULL, NULL);

  copy = stk_process_new (self->host, self->pid);
  copy->start_time = self->start_time;
  copy->ppid = self->ppid;
  copy->namespace_pid = self->namespace_pid;
  copy->user = g_strdup (self->user);
  copy->age = self->age;

  copy->command = g_strdupv (self->command);
  copy->cwd = g_strdup (self->cwd);
  copy->container = g_strdup (self->container);
  copy->name = g_strdup (self->name);
  copy->runtime = self->runtime;
  copy->runtime_prefix = g_strdup (self->runtime_prefix);
  copy->role = self->role;
  copy->job_size = self->job_size;
  copy->works_for = self->works_for;
  copy->rank = self->rank;
  copy->local_rank = self->local_rank;
  copy->world_size = self->world_size;
  return copy;
}

StkProcess *
stk_process_ref (StkProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

static void
clear_process (gpointer data)
{
  StkProcess *self = data;

  g_free (self->host);
  g_free (self->user);
  g_free (self->comm);
  g_strfreev (self->command);
  g_free (self->exe);
  g_free (self->cwd);
  g_strfreev (self->environment);
  g_free (self->libpython);
  g_strfreev (self->package_dirs);
  g_free (self->program);
  g_array_unref (self->prefixes);
  g_free (self->container);
  g_free (self->name);
  g_free (self->runtime_prefix);
}

void
stk_process_unref (StkProcess *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_process);
}

void
stk_process_add_prefix (StkProcess *self, const char *path, const char *pyvenv_cfg,
                        gboolean conda_meta)
{
  StkPrefix prefix = { g_strdup (path), g_strdup (pyvenv_cfg), conda_meta };

  g_return_if_fail (self != NULL);

  g_array_append_val (self->prefixes, prefix);
}

const char *
stk_process_getenv (const StkProcess *self, const char *name)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_environ_getenv (self->environment, name);
}

gboolean
stk_process_is_python (const StkProcess *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  const char *const *command = (const char *const *) self->command;
  const char *program = self->exe != NULL ? self->exe : command[0];

  if (program == NULL || self->state == 'Z')
    return FALSE;
  if (self->libpython != NULL || stk_command_is_interpreter (program))
    return TRUE;
  /* uWSGI may have the interpreter linked in; its extension modules then give it away. */
  if (strstr (program, "uwsgi") != NULL)
    return self->exe == NULL || (self->package_dirs != NULL && self->package_dirs[0] != NULL);
  return self->exe == NULL && stk_command_is_known_title (command);
}

void
stk_process_update_role (StkProcess *self, const StkProcess *later)
{
  g_return_if_fail (self != NULL && later != NULL);

  if (self->role != STK_ROLE_MAIN && later->job_size < self->job_size)
    return;
  self->job_size = later->job_size;
  self->role = later->role;
  self->rank = later->rank;
  self->local_rank = later->local_rank;
  self->world_size = later->world_size;
}

gboolean
stk_process_equal (gconstpointer a, gconstpointer b)
{
  const StkProcess *one = a;
  const StkProcess *other = b;

  return one->pid == other->pid && one->start_time == other->start_time
         && g_strcmp0 (one->host, other->host) == 0;
}

guint
stk_process_hash (gconstpointer self)
{
  const StkProcess *process = self;

  return (guint) process->pid + (process->host != NULL ? g_str_hash (process->host) * 31 : 0);
}

GHashTable *
stk_process_table_new (void)
{
  return g_hash_table_new_full (stk_process_hash, stk_process_equal,
                                (GDestroyNotify) stk_process_unref, NULL);
}

int
stk_process_compare (const StkProcess *a, const StkProcess *b)
{
  g_return_val_if_fail (a != NULL, 0);
  g_return_val_if_fail (b != NULL, 0);

  int by_host = strverscmp (a->host != NULL ? a->host : "", b->host != NULL ? b->host : "");

  /* As unsigned numbers, processes without a rank come last. */
  if (a->rank != b->rank)
    return (guint) a->rank < (guint) b->rank ? -1 : 1;
  return by_host != 0 ? by_host : stk_compare_numbers (a->pid, b->pid);
}

char *
stk_process_dup_id (const StkProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->host == NULL)
    return g_strdup_printf ("%d", self->pid);
  return g_strdup_printf ("%s/%d", self->host, self->pid);
}

int
stk_process_get_parent_pid (const StkProcess *self)
{
  g_return_val_if_fail (self != NULL, -1);

  return self->works_for > 0 ? self->works_for : self->ppid;
}

char *
stk_process_dup_parent_id (const StkProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  StkProcess parent = { .host = self->host, .pid = stk_process_get_parent_pid (self) };

  return parent.pid > 0 ? stk_process_dup_id (&parent) : NULL;
}

gboolean
stk_process_is_child (const StkProcess *self, const StkProcess *parent)
{
  g_return_val_if_fail (self != NULL && parent != NULL, FALSE);

  return stk_process_get_parent_pid (self) == parent->pid
         && g_strcmp0 (self->host, parent->host) == 0;
}

char *
stk_process_dup_label (const StkProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->role == STK_ROLE_RANK)
    return g_strdup_printf (_ ("Rank %d"), self->rank);
  return g_strdup (self->name);
}

char *
stk_process_dup_command_line (const StkProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autofree char *line = g_strjoinv (" ", self->command);

  return stk_text_printable (g_strchomp (line));
}

static char *
dup_version_in (const char *path)
{
  const char *name = path != NULL ? g_strrstr (path, "python") : NULL;
  const char *major = name != NULL ? name + strlen ("python") : "";

  if (!g_ascii_isdigit (major[0]) || major[1] != '.' || !g_ascii_isdigit (major[2]))
    return NULL;
  return g_strndup (major, 2 + strspn (major + 2, "0123456789"));
}

char *
stk_process_dup_python_version (const StkProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  char *version = dup_version_in (self->libpython);

  return version != NULL ? version : dup_version_in (self->exe);
}
