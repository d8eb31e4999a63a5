#include "analysis/summary/failures.h"

#include "base/text.h"
#include "model/outcome.h"

#include <glib/gi18n.h>

static char *
dup_name (const StkRecordingInfo *recording, const StkProcess *info)
{
  g_autofree char *id = recording->hosts->len > 1 ? stk_process_dup_id (info)
                                                  : g_strdup_printf ("%d", info->pid);

  if (info->rank >= 0)
    /* Translators: a rank's number, and its process id. */
    return g_strdup_printf (_ ("Rank %d (process %s)"), info->rank, id);
  return g_strdup_printf (C_ ("name", "Process %s"), id);
}

static void
append_line (GString *lines, const char *who, const char *message)
{
  g_autofree char *printable_who = stk_text_printable (who);
  g_autofree char *printable = stk_text_printable (message);

  if (lines->len > 0)
    g_string_append_c (lines, '\n');
  /* Translators: a list of processes or a host, then sentences on what happened to them. */
  g_string_append_printf (lines, C_ ("failure", "%s: %s"), printable_who, printable);
}

static void
append_processes (GString *lines, const StkCapture *capture)
{
  g_autoptr (GPtrArray) messages = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);
      g_autofree char *message = NULL;
      g_autofree char *name = NULL;
      GString *list;

      if (stk_outcome_was_read (process->outcome))
        continue;
      message = stk_recorded_process_dup_message (process);
      name = dup_name (capture->recording, process->info);
      list = g_hash_table_lookup (names, message);
      if (list != NULL)
        g_string_append_printf (list, ", %s", name);
      else
        {
          g_hash_table_insert (names, message, g_string_new (name));
          g_ptr_array_add (messages, g_steal_pointer (&message));
        }
    }

  for (guint i = 0; i < messages->len; i++)
    {
      g_autoptr (GString) list = g_hash_table_lookup (names, messages->pdata[i]);

      append_line (lines, list->str, messages->pdata[i]);
    }
}

static gboolean
has_process_on (const GPtrArray *processes, const char *host)
{
  for (guint i = 0; i < processes->len; i++)
    if (g_strcmp0 (((const StkRecordedProcess *) processes->pdata[i])->info->host, host) == 0)
      return TRUE;
  return FALSE;
}

char *
stk_failures_describe (const StkCapture *capture)
{
  const StkRecordingInfo *recording = capture->recording;
  GString *lines = g_string_new (NULL);

  append_processes (lines, capture);
  for (guint i = 0; i < recording->hosts->len; i++)
    {
      const StkRecordedHost *host = &g_array_index (recording->hosts, StkRecordedHost, i);

      if (host->error != NULL && !has_process_on (capture->processes, host->name))
        append_line (lines, host->name, host->error);
    }
  return g_string_free (lines, lines->len == 0);
}
