#include "config.h"

#include "ui/jobs/describe.h"

#include "base/text.h"

#include <glib/gi18n.h>

char *
stk_job_item_dup_name (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  if (item->process == NULL || item->job->processes->len == 1)
    return g_strdup (item->job->name);
  return stk_process_dup_label (item->process);
}

static const char *
get_role_label (StkRole role)
{
  switch (role)
    {
    case STK_ROLE_LAUNCHER:
      return _ ("launcher");
    case STK_ROLE_WORKER:
      return _ ("worker");
    case STK_ROLE_HELPER:
      return _ ("helper");
    default:
      return "";
    }
}

static char *
dup_arguments (const StkProcess *process)
{
  g_autofree char *line = g_strjoinv (" ", process->command + (process->command[0] != NULL));

  return stk_text_printable (line);
}

char *
stk_job_item_dup_note (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  guint n = item->job->processes->len;
  g_autofree char *container = stk_text_printable (item->typical->container);
  g_autofree char *note = NULL;

  if (item->process == NULL)
    /* Translators: the kind of a job, such as “torchrun”, and its size. */
    note = g_strdup_printf (ngettext ("%s · %u process", "%s · %u processes", n),
                            stk_job_get_kind_label (item->job), n);
  else if (n == 1)
    note = dup_arguments (item->process);
  else
    return g_strdup (get_role_label (item->process->role));

  if (container[0] == '\0')
    return g_steal_pointer (&note);
  /* Translators: the name of a container, then more about what runs in it. */
  return g_strdup_printf (_ ("container %s · %s"), container, note);
}

char *
stk_job_item_dup_host (StkJobItem *item)
{
  g_autoptr (GHashTable) hosts = g_hash_table_new (g_str_hash, g_str_equal);
  guint n;

  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  for (guint i = 0; item->process == NULL && i < item->job->processes->len; i++)
    g_hash_table_add (hosts, ((StkProcess *) g_ptr_array_index (item->job->processes, i))->host);
  n = g_hash_table_size (hosts);
  if (n > 1)
    return g_strdup_printf (ngettext ("%u host", "%u hosts", n), n);
  return stk_text_printable (item->typical->host);
}

char *
stk_job_item_dup_pid (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  return item->process != NULL ? g_strdup_printf ("%d", item->process->pid) : g_strdup ("");
}

char *
stk_job_item_dup_rank (StkJobItem *item)
{
  g_autoptr (GArray) ranks = NULL;

  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  if (item->process != NULL)
    return item->process->rank >= 0 ? g_strdup_printf ("%d", item->process->rank) : g_strdup ("");

  ranks = g_array_new (FALSE, FALSE, sizeof (int));
  for (guint i = 0; i < item->job->processes->len; i++)
    {
      const StkProcess *process = g_ptr_array_index (item->job->processes, i);

      if (process->rank >= 0)
        g_array_append_val (ranks, process->rank);
    }
  return ranks->len > 0 ? stk_text_ranges ((int *) ranks->data, ranks->len) : g_strdup ("");
}

char *
stk_job_item_dup_cpu (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  return item->cpu_percent >= 0 ? g_strdup_printf ("%.0f", item->cpu_percent) : g_strdup ("");
}

char *
stk_job_item_dup_memory (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  return item->memory >= 0 ? g_format_size (item->memory) : g_strdup ("");
}

char *
stk_job_item_dup_user (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  return stk_text_printable (item->typical->user);
}

/* "42 s", "5 min", "3 h" or "2 d", rounded down. */
static char *
format_age (double seconds)
{
  if (seconds < 120)
    /* Translators: seconds. */
    return g_strdup_printf (_ ("%d s"), (int) seconds);
  if (seconds < 2 * 3600)
    /* Translators: minutes. */
    return g_strdup_printf (_ ("%d min"), (int) (seconds / 60));
  if (seconds < 48 * 3600)
    /* Translators: hours. */
    return g_strdup_printf (_ ("%d h"), (int) (seconds / 3600));
  /* Translators: days. */
  return g_strdup_printf (_ ("%d d"), (int) (seconds / (24 * 3600)));
}

char *
stk_job_item_dup_age (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  return item->age >= 0 ? format_age (item->age) : g_strdup ("");
}

char *
stk_job_item_dup_runtime (StkJobItem *item)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (item), NULL);

  StkRuntime runtime = item->typical->runtime;

  return g_strdup (runtime != STK_RUNTIME_UNKNOWN ? stk_runtime_get_label (runtime) : "");
}
