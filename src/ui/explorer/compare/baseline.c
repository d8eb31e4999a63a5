#include "ui/explorer/compare/baseline.h"

static GArray *
list_threads (const StkViewState *state, const StkReport *report, const GtkBitset *processes)
{
  const StkProfile *profile = report->capture->profile;
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  gboolean with_parked = FALSE;

  for (guint i = 0; i < state->query.threads->len; i++)
    with_parked |= stk_view_state_is_parked (state,
                                             g_array_index (state->query.threads, guint32, i));
  for (guint32 i = 0; i < profile->threads->len; i++)
    if (gtk_bitset_contains (processes, stk_profile_thread (profile, i)->process)
        && (with_parked || report->analysis->thread_classes[i] == STK_THREAD_WORKING))
      g_array_append_val (threads, i);
  return threads;
}

GArray *
stk_baseline_of_others (const StkViewState *state)
{
  g_return_val_if_fail (state != NULL, NULL);

  const StkAnalysis *analysis = state->report->analysis;
  guint n_processes = state->report->capture->processes->len;
  g_autoptr (GtkBitset) groups = gtk_bitset_new_empty ();
  g_autoptr (GtkBitset) others = gtk_bitset_new_empty ();

  for (guint32 i = 0; i < n_processes; i++)
    if (stk_view_state_has_process (state, i))
      gtk_bitset_add (groups, analysis->processes[i].group);
  for (guint32 i = 0; i < n_processes; i++)
    if (!stk_view_state_has_process (state, i)
        && gtk_bitset_contains (groups, analysis->processes[i].group))
      gtk_bitset_add (others, i);
  if (gtk_bitset_is_empty (others) && !gtk_bitset_is_empty (state->processes))
    {
      gtk_bitset_add_range (others, 0, n_processes);
      gtk_bitset_subtract (others, state->processes);
    }
  return list_threads (state, state->report, others);
}

/* A rank and its workers have the same number, so the role is part of the key. */
static guint
key_of (const StkReport *report, guint32 process)
{
  const StkProcess *info = stk_capture_process (report->capture, process)->info;

  return (info->rank + 1u) * (STK_ROLE_HELPER + 1) + info->role;
}

GArray *
stk_baseline_in_report (const StkViewState *state, const StkReport *baseline)
{
  g_autoptr (GtkBitset) keys = gtk_bitset_new_empty ();
  g_autoptr (GtkBitset) same = gtk_bitset_new_empty ();

  g_return_val_if_fail (state != NULL, NULL);
  g_return_val_if_fail (baseline != NULL, NULL);

  for (guint32 i = 0; i < state->report->capture->processes->len; i++)
    if (gtk_bitset_contains (state->processes, i))
      gtk_bitset_add (keys, key_of (state->report, i));
  for (guint32 i = 0; i < baseline->capture->processes->len; i++)
    if (gtk_bitset_contains (keys, key_of (baseline, i)))
      gtk_bitset_add (same, i);
  if (gtk_bitset_is_empty (same))
    gtk_bitset_add_range (same, 0, baseline->capture->processes->len);
  return list_threads (state, baseline, same);
}

static GtkBitset *
find_processes (const StkProfile *profile, const GArray *threads)
{
  GtkBitset *processes = gtk_bitset_new_empty ();

  for (guint i = 0; i < threads->len; i++)
    gtk_bitset_add (processes,
                    stk_profile_thread (profile, g_array_index (threads, guint32, i))->process);
  return processes;
}

static guint
count_processes (const StkProfile *profile, const GArray *threads)
{
  g_autoptr (GtkBitset) processes = find_processes (profile, threads);

  return gtk_bitset_get_size (processes);
}

/* Whether the view has the threads that the other side is given, and not just some of them. */
static gboolean
has_all_threads (const StkViewState *state)
{
  g_autoptr (GtkBitset) chosen = find_processes (state->profile, state->query.threads);
  g_autoptr (GArray) all = list_threads (state, state->report, chosen);

  return all->len > 0 && all->len == state->query.threads->len;
}

StkDiffClock
stk_baseline_clock_of_others (const StkViewState *state, const GArray *threads)
{
  g_return_val_if_fail (threads != NULL && threads->len > 0, (StkDiffClock){ 0 });

  if (!stk_profile_is_trace (state->profile) || !has_all_threads (state))
    return (StkDiffClock){ 0 };

  /* Each side is divided by its number of processes, so that their means are compared. */
  return (StkDiffClock){ 1.0 / count_processes (state->profile, threads),
                         1.0 / count_processes (state->profile, state->query.threads) };
}

gboolean
stk_baseline_is_same_work (const StkViewState *state, const StkReport *baseline,
                           const GArray *threads)
{
  g_return_val_if_fail (state != NULL && baseline != NULL && threads != NULL, FALSE);

  return state->query.from >= state->query.to && has_all_threads (state)
         && (gtk_bitset_is_empty (state->processes)
             || count_processes (baseline->capture->profile, threads)
                    == count_processes (state->profile, state->query.threads));
}
