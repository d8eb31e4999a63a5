#include "config.h"

#include "ui/explorer/answer/notices.h"

#include "analysis/summary/failures.h"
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

GPtrArray *
stk_notices_list_failures (const StkReport *report)
{
  GPtrArray *sentences = stk_failures_list (report);
  g_auto (GStrv) hosts = stk_report_dup_lost_hosts (report);

  for (guint i = 0; hosts[i] != NULL; i++)
    g_ptr_array_add (sentences, stk_text_printable (hosts[i]));
  return shorten (sentences);
}

GPtrArray *
stk_notices_list_problems (const StkReport *report)
{
  GPtrArray *sentences = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *missing = NULL;

  g_return_val_if_fail (report != NULL, NULL);

  missing = stk_failures_describe_missing_samplers (report->capture);
  for (guint i = 0; i < report->problems->len; i++)
    g_ptr_array_add (sentences, g_strdup (report->problems->pdata[i]));
  if (stk_meanings_get_error () != NULL)
    g_ptr_array_add (sentences, stk_text_printable (stk_meanings_get_error ()->message));
  /* A folder has it among its problems already. */
  if (missing != NULL && !g_ptr_array_find_with_equal_func (sentences, missing, g_str_equal, NULL))
    g_ptr_array_add (sentences, g_steal_pointer (&missing));
  return shorten (sentences);
}
