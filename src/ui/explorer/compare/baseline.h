/* Chooses the threads that the chosen ones are compared with: like with like. Both give guint32
 * ids, and include parked threads if the view does. */
#pragma once

#include "model/compare/speed.h"
#include "ui/explorer/exploration.h"

/* The peers of the chosen processes, or all others if they have none. */
GArray *stk_baseline_of_others (const StkViewState *state);

/* The same ranks of another report, or all its processes if it has none of them. */
GArray *stk_baseline_in_report (const StkViewState *state, const StkReport *baseline);

/* How to compare the chosen threads with those that the two above gave: in seconds only if both
 * stand for the same work. */
StkDiffClock stk_baseline_clock_of_others (const StkViewState *state, const GArray *threads);
gboolean stk_baseline_is_same_work (const StkViewState *state, const StkReport *baseline,
                                    const GArray *threads);
