#include "config.h"

#include "ui/explorer/result/notices.h"

#include "analysis/naming.h"
#include "base/text.h"

#include <glib/gi18n.h>

#define MAX_NOTICES 20

static GPtrArray *
shorten (GPtrArray *sentences)
{
  guint n_more = sentences->len - MAX_NOTICES;

  if (sentences->len <= MAX_NOTICES)
    return sentences;
  g_ptr_array_set_size (sentences, MAX_NOTICES);
  g_ptr_array_add (sentences,
                   g_strdup_printf (ngettext ("And %u more.", "And %u more.", n_more), n_more));
  return sentences;
}

static char *
describe_failure (const StkReport *report, const GArray *processes, const char *outcome)
{
  const StkRecordedProcess *first = stk_capture_process (report->capture,
                                                         g_array_index (processes, guint32, 0));
  g_autofree char *names = processes->len > 1
                               ? stk_name_processes (report->capture, processes, STK_NAME_OPENING)
                               : stk_text_printable (stk_report_get_label (report, first));

  /* Translators: a process, such as "Rank 2", and what went wrong with it. */
  return g_strdup_printf (C_ ("outcome", "%s: %s"), names, outcome);
}

GPtrArray *
stk_notices_list_failures (const StkReport *report)
{
  g_autoptr (GHashTable) by_outcome = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                                             (GDestroyNotify) g_array_unref);
  g_autoptr (GPtrArray) outcomes = g_ptr_array_new ();
  g_auto (GStrv) hosts = stk_report_dup_lost_hosts (report);
  GPtrArray *sentences = g_ptr_array_new_with_free_func (g_free);

  for (guint32 i = 0; i < report->capture->processes->len; i++)
    {
      g_autofree char *outcome = stk_recorded_process_dup_message (
          stk_capture_process (report->capture, i));
      GArray *processes;

      if (outcome == NULL)
        continue;
      processes = g_hash_table_lookup (by_outcome, outcome);
      if (processes == NULL)
        {
          processes = g_array_new (FALSE, FALSE, sizeof (guint32));
          g_ptr_array_add (outcomes, outcome);
          g_hash_table_insert (by_outcome, g_steal_pointer (&outcome), processes);
        }
      g_array_append_val (processes, i);
    }
  for (guint i = 0; i < outcomes->len; i++)
    g_ptr_array_add (sentences,
                     describe_failure (report, g_hash_table_lookup (by_outcome, outcomes->pdata[i]),
                                       outcomes->pdata[i]));
  for (guint i = 0; hosts[i] != NULL; i++)
    g_ptr_array_add (sentences, stk_text_printable (hosts[i]));
  return shorten (sentences);
}

GPtrArray *
stk_notices_list_problems (const StkReport *report)
{
  GPtrArray *sentences = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < report->problems->len; i++)
    g_ptr_array_add (sentences, g_strdup (report->problems->pdata[i]));
  if (stk_meanings_get_error () != NULL)
    g_ptr_array_add (sentences, stk_text_printable (stk_meanings_get_error ()->message));
  return shorten (sentences);
}
