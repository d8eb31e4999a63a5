#include "config.h"

#include "analysis/naming.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "base/text.h"
#include "model/profile/package.h"

#define LONGEST_LIST 60

int
stk_recorded_process_compare (const StkRecordedProcess *a, const StkRecordedProcess *b)
{
  int order = stk_process_compare (a->info, b->info);

  return order != 0 ? order : stk_compare_numbers (a->index, b->index);
}

char *
stk_name_ranks (const GArray *ranks, StkNamePosition position)
{
  g_autofree char *list = stk_text_ranges ((const int *) ranks->data, ranks->len);
  guint n = ranks->len;

  if (strlen (list) > LONGEST_LIST)
    return g_strdup_printf (ngettext ("%u rank", "%u ranks", n), n);
  if (position == STK_NAME_OPENING)
    /* Translators: opens a sentence; %s is a list such as "0-2, 5". */
    return g_strdup_printf (ngettext ("Rank %s", "Ranks %s", n), list);
  /* Translators: within a sentence; %s is a list such as "0-2, 5". */
  return g_strdup_printf (ngettext ("rank %s", "ranks %s", n), list);
}

/* Processes in different containers may have one pid. */
static guint
count_distinct (const GArray *pids)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_int_hash, g_int_equal);

  for (guint i = 0; i < pids->len; i++)
    g_hash_table_add (seen, &g_array_index (pids, int, i));
  return g_hash_table_size (seen);
}

static char *
name_pids (const GArray *pids, guint n, StkNamePosition position)
{
  g_autofree char *list = stk_text_ranges ((const int *) pids->data, pids->len);

  if (count_distinct (pids) < n || strlen (list) > LONGEST_LIST)
    return g_strdup_printf (ngettext ("%u process", "%u processes", n), n);
  if (position == STK_NAME_OPENING)
    /* Translators: opens a sentence; %s is a list of process ids. */
    return g_strdup_printf (ngettext ("Process %s", "Processes %s", n), list);
  /* Translators: within a sentence; %s is a list of process ids. */
  return g_strdup_printf (ngettext ("process %s", "processes %s", n), list);
}

static char *
name_unnumbered (const StkCapture *capture, guint32 process, StkNamePosition position)
{
  const char *label = stk_profile_process (capture->profile, process)->label;

  if (label != NULL && capture->processes->len > 1)
    return stk_text_printable (label);
  return g_strdup (position == STK_NAME_OPENING ? _ ("The program") : _ ("the program"));
}

const char *
stk_find_shared_host (const StkCapture *capture, const GArray *processes)
{
  const char *host = NULL;

  for (guint i = 0; i < processes->len; i++)
    {
      const char *own =
          stk_capture_process (capture, g_array_index (processes, guint32, i))->info->host;

      if (own == NULL || (host != NULL && !g_str_equal (own, host)))
        return NULL;
      host = own;
    }
  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const char *other = stk_capture_process (capture, i)->info->host;

      if (other != NULL && g_strcmp0 (other, host) != 0)
        return host;
    }
  return NULL;
}

char *
stk_name_processes (const StkCapture *capture, const GArray *processes, StkNamePosition position)
{
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (int));
  const char *host = stk_find_shared_host (capture, processes);
  g_autofree char *shown_host = stk_text_printable (host);
  g_autofree char *who = NULL;

  for (guint i = 0; i < processes->len; i++)
    {
      const StkProcess *info =
          stk_capture_process (capture, g_array_index (processes, guint32, i))->info;

      if (info->rank >= 0)
        g_array_append_val (ranks, info->rank);
      if (info->pid >= 0)
        g_array_append_val (pids, info->pid);
    }

  if (ranks->len == processes->len)
    who = stk_name_ranks (ranks, position);
  else if (processes->len == 1 && pids->len == 0)
    who = name_unnumbered (capture, g_array_index (processes, guint32, 0), position);
  else
    who = name_pids (pids, processes->len, position);

  if (host == NULL)
    return g_steal_pointer (&who);
  /* Translators: processes and their host, as in "Rank 2 on node1". */
  return g_strdup_printf (C_ ("processes on a host", "%s on %s"), who, shown_host);
}

char *
stk_name_frame (const StkProfile *profile, StkFrame frame)
{
  const StkFunction *function = stk_profile_function (profile, frame.function);
  g_autofree char *name = stk_text_printable (function->name);
  g_autofree char *file = stk_text_printable (stk_file_shorten (function->file));
  g_autofree char *code = g_strconcat ("`", name, "`", NULL);

  return stk_format_frame (code, file, frame.line);
}
