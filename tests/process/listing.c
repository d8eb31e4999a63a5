#include "listing.h"

GPtrArray *
listing_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
}

static StkProcess *
add_bare (GPtrArray *listing, const char *host, int pid, int ppid)
{
  StkProcess *process = stk_process_new (host, pid);

  process->ppid = ppid;
  process->pgrp = pid;
  process->start_time = pid;
  process->cwd = g_strdup ("/srv");
  g_clear_pointer (&process->command, g_strfreev);
  g_ptr_array_add (listing, process);
  return process;
}

StkProcess *
listing_add (GPtrArray *listing, int pid, int ppid, const char *command, const char *environment)
{
  StkProcess *process = add_bare (listing, "a", pid, ppid);
  g_autofree char *program = NULL;

  g_assert_true (g_shell_parse_argv (command, NULL, &process->command, NULL));
  if (environment != NULL)
    g_assert_true (g_shell_parse_argv (environment, NULL, &process->environment, NULL));
  program = g_path_get_basename (process->command[0]);
  process->exe = g_strconcat ("/usr/bin/", program, NULL);
  return process;
}

StkProcess *
listing_fork (GPtrArray *listing, int pid, const StkProcess *parent)
{
  StkProcess *process = add_bare (listing, parent->host, pid, parent->pid);

  process->pgrp = parent->pgrp;
  process->flags = STK_PROCESS_FORKED;
  process->command = g_strdupv (parent->command);
  process->environment = g_strdupv (parent->environment);
  process->exe = g_strdup (parent->exe);
  return process;
}

char *
listing_describe_jobs (GPtrArray *listing)
{
  g_autoptr (GPtrArray) jobs = stk_jobs_group (listing);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      const StkJob *job = jobs->pdata[i];

      g_string_append_printf (text, "%s%s %s:", i > 0 ? "\n" : "", job->kind, job->name);
      for (guint j = 0; j < job->processes->len; j++)
        {
          const StkProcess *process = job->processes->pdata[j];

          g_string_append_printf (text, " %.*s%d=%s", (int) process->depth, ".....", process->pid,
                                  stk_role_to_string (process->role));
          if (process->rank >= 0)
            g_string_append_printf (text, "%d", process->rank);
        }
    }
  return g_string_free (text, FALSE);
}
