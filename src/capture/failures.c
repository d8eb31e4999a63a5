#include "capture/failures.h"

#include "base/text.h"
#include "process/outcome.h"

#include <glib/gi18n.h>

static gboolean
was_read (const StkFacts *facts)
{
  return stk_outcome_was_read (stk_outcome_from_string (facts->outcome));
}

static char *
dup_name (const StkRecordingFacts *recording, const StkFacts *facts)
{
  g_autofree char *id = recording->hosts->len > 1 ? stk_facts_dup_id (facts)
                                                  : g_strdup_printf ("%d", facts->pid);

  if (facts->rank >= 0)
    /* Translators: a rank's number, and its process id. */
    return g_strdup_printf (_ ("Rank %d (process %s)"), facts->rank, id);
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
append_processes (GString *lines, const StkRecordingFacts *recording, const GPtrArray *processes)
{
  g_autoptr (GPtrArray) messages = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < processes->len; i++)
    {
      const StkFacts *facts = processes->pdata[i];
      g_autofree char *message = NULL;
      g_autofree char *name = NULL;
      GString *list;

      if (was_read (facts))
        continue;
      message = stk_outcome_dup_message (stk_outcome_from_string (facts->outcome), facts->detail);
      name = dup_name (recording, facts);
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
    if (g_strcmp0 (((const StkFacts *) processes->pdata[i])->host, host) == 0)
      return TRUE;
  return FALSE;
}

char *
stk_failures_describe (const StkRecordingFacts *recording, const GPtrArray *processes)
{
  GString *lines = g_string_new (NULL);

  append_processes (lines, recording, processes);
  for (guint i = 0; i < recording->hosts->len; i++)
    {
      const StkHostFacts *host = &g_array_index (recording->hosts, StkHostFacts, i);

      if (host->error != NULL && !has_process_on (processes, host->name))
        append_line (lines, host->name, host->error);
    }
  return g_string_free (lines, lines->len == 0);
}

gboolean
stk_failures_check (const StkRecordingFacts *recording, const GPtrArray *processes, GError **error)
{
  StkCaptureError code = STK_CAPTURE_ERROR_NOTHING_READ;
  g_autofree char *lines = NULL;

  for (guint i = 0; i < processes->len; i++)
    {
      const StkFacts *facts = processes->pdata[i];

      if (was_read (facts))
        return TRUE;
      if (stk_outcome_from_string (facts->outcome) == STK_OUTCOME_PERMISSION_DENIED)
        code = STK_CAPTURE_ERROR_NOT_PERMITTED;
    }
  lines = stk_failures_describe (recording, processes);
  g_set_error_literal (error, STK_CAPTURE_ERROR, (int) code, lines);
  return FALSE;
}
