#include "config.h"

#include "findings/naming.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "base/text.h"
#include "profile/package.h"

#define LONGEST_LIST 60

int
stk_subject_compare (const StkSubject *a, const StkSubject *b)
{
  int order = stk_facts_compare (a->facts, b->facts);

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

static char *
name_pids (const GArray *pids, guint n, StkNamePosition position)
{
  g_autofree char *list = stk_text_ranges ((const int *) pids->data, pids->len);

  if (pids->len < n || strlen (list) > LONGEST_LIST)
    return g_strdup_printf (ngettext ("%u process", "%u processes", n), n);
  if (position == STK_NAME_OPENING)
    /* Translators: opens a sentence; %s is a list of process ids. */
    return g_strdup_printf (ngettext ("Process %s", "Processes %s", n), list);
  /* Translators: within a sentence; %s is a list of process ids. */
  return g_strdup_printf (ngettext ("process %s", "processes %s", n), list);
}

static char *
name_unnumbered (const StkEvidence *evidence, guint32 subject, StkNamePosition position)
{
  const char *label = stk_profile_process (evidence->profile, subject)->label;

  if (label != NULL && evidence->subjects->len > 1)
    return stk_text_printable (label);
  return g_strdup (position == STK_NAME_OPENING ? _ ("The program") : _ ("the program"));
}

const char *
stk_find_shared_host (const StkEvidence *evidence, const GArray *subjects)
{
  const char *host = NULL;

  for (guint i = 0; i < subjects->len; i++)
    {
      const char *own =
          stk_evidence_subject (evidence, g_array_index (subjects, guint32, i))->facts->host;

      if (own == NULL || (host != NULL && !g_str_equal (own, host)))
        return NULL;
      host = own;
    }
  for (guint32 i = 0; i < evidence->subjects->len; i++)
    {
      const char *other = stk_evidence_subject (evidence, i)->facts->host;

      if (other != NULL && g_strcmp0 (other, host) != 0)
        return host;
    }
  return NULL;
}

char *
stk_name_subjects (const StkEvidence *evidence, const GArray *subjects, StkNamePosition position)
{
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (int));
  const char *host = stk_find_shared_host (evidence, subjects);
  g_autofree char *shown_host = stk_text_printable (host);
  g_autofree char *who = NULL;

  for (guint i = 0; i < subjects->len; i++)
    {
      const StkFacts *facts =
          stk_evidence_subject (evidence, g_array_index (subjects, guint32, i))->facts;

      if (facts->rank >= 0)
        g_array_append_val (ranks, facts->rank);
      if (facts->pid >= 0)
        g_array_append_val (pids, facts->pid);
    }

  if (ranks->len == subjects->len)
    who = stk_name_ranks (ranks, position);
  else if (subjects->len == 1 && pids->len == 0)
    who = name_unnumbered (evidence, g_array_index (subjects, guint32, 0), position);
  else
    who = name_pids (pids, subjects->len, position);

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
