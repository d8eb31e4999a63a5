/* Processes that die, and the memory limit that is about to kill them. */
#pragma once

#include "analysis/episodes/incidents.h"

typedef struct StkLosses StkLosses;

/* It borrows the first three. `past` reaches back `history` seconds. */
StkLosses *stk_losses_new (StkAlarmBook *book, const StkPast *past, const StkIncidents *incidents,
                           double history);
void stk_losses_free (StkLosses *self);

void stk_losses_note_exit (StkLosses *self, const StkExitNote *note);

/* With `last`, nothing waits for more evidence. */
void stk_losses_look (StkLosses *self, const StkCapture *news, double now, gboolean last);
