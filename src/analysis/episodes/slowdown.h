/* Times the main loops of a job now and then, and notices when they have become slower for good. */
#pragma once

#include "analysis/episodes/alarm.h"

typedef struct StkSlowdown StkSlowdown;

/* It borrows `book` and `past`, which reaches back `history` seconds. */
StkSlowdown *stk_slowdown_new (StkAlarmBook *book, const StkPast *past, double history);
void stk_slowdown_free (StkSlowdown *self);

void stk_slowdown_look (StkSlowdown *self, double now);
