#include "ui/explorer/compare/baseline.h"

static GArray *
list_threads (const StkViewState *state, const StkReport *report, const GtkBitset *subjects)
{
  const StkProfile *profile = report->evidence->profile;
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean with_parked = FALSE;

  for (guint i = 0; i < state->query.threads->len; i++)
    with_parked |= stk_view_state_is_parked (state,
                                             g_array_index (state->query.threads, guint32, i));
  for (guint32 i = 0; i < profile->threads->len; i++)
    if (gtk_bitset_contains (subjects, stk_profile_thread (profile, i)->process)
        && (with_parked || report->analysis->thread_classes[i] == STK_THREAD_WORKING))
      g_array_append_val (threads, i);
  return threads;
}

GArray *
stk_baseline_of_others (const StkViewState *state)
{
  const StkAnalysis *analysis = state->report->analysis;
  guint n_subjects = state->report->evidence->subjects->len;
  g_autoptr (GtkBitset) groups = gtk_bitset_new_empty ();
  g_autoptr (GtkBitset) others = gtk_bitset_new_empty ();

  for (guint32 i = 0; i < n_subjects; i++)
    if (stk_view_state_has_subject (state, i))
      gtk_bitset_add (groups, analysis->subjects[i].group);
  for (guint32 i = 0; i < n_subjects; i++)
    if (!stk_view_state_has_subject (state, i)
        && gtk_bitset_contains (groups, analysis->subjects[i].group))
      gtk_bitset_add (others, i);
  if (gtk_bitset_is_empty (others) && !gtk_bitset_is_empty (state->subjects))
    {
      gtk_bitset_add_range (others, 0, n_subjects);
      gtk_bitset_subtract (others, state->subjects);
    }
  return list_threads (state, state->report, others);
}

/* A rank and its workers have the same number, so the role is part of the key. */
static guint
key_of (const StkReport *report, guint32 subject)
{
  const StkFacts *facts = stk_evidence_subject (report->evidence, subject)->facts;

  return (facts->rank + 1u) * (STK_ROLE_HELPER + 1) + facts->role;
}

GArray *
stk_baseline_in_report (const StkViewState *state, const StkReport *baseline)
{
  g_autoptr (GtkBitset) keys = gtk_bitset_new_empty ();
  g_autoptr (GtkBitset) same = gtk_bitset_new_empty ();

  for (guint32 i = 0; i < state->report->evidence->subjects->len; i++)
    if (gtk_bitset_contains (state->subjects, i))
      gtk_bitset_add (keys, key_of (state->report, i));
  for (guint32 i = 0; i < baseline->evidence->subjects->len; i++)
    if (gtk_bitset_contains (keys, key_of (baseline, i)))
      gtk_bitset_add (same, i);
  if (gtk_bitset_is_empty (same))
    gtk_bitset_add_range (same, 0, baseline->evidence->subjects->len);
  return list_threads (state, baseline, same);
}
