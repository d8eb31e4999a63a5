/* Times the main loops of a job now and then, and notices when they have become slower for good. */
#pragma once

#include "analysis/episodes/alarm.h"

typedef struct StkSlowdown StkSlowdown;

/* It borrows `book` and `past`, which reaches back `history` seconds. */
StkSlowdown *stk_slowdown_new (StkAlarmBook *book, const StkPast *past, double history);
void stk_slowdown_free (StkSlowdown *self);

void stk_slowdown_look (StkSlowdown *self, double now);

/* Whether the steps have been slower lately, but not for long enough yet. */
gboolean stk_slowdown_is_in_doubt (const StkSlowdown *self);

/* Another report is about to explain the present pace. FALSE if a slowdown has done so. */
gboolean stk_slowdown_claim (StkSlowdown *self);
