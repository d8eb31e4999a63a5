/* Joins the pauses of a job's threads into incidents, and tells a stall from routine. */
#pragma once

#include "analysis/episodes/alarm.h"

typedef struct StkIncidents StkIncidents;

/* It borrows `book` and `past`, which reaches back `history` seconds. */
StkIncidents *stk_incidents_new (StkAlarmBook *book, const StkPast *past, double stall,
                                 double history);
void stk_incidents_free (StkIncidents *self);

/* `news` is as for stk_pause_finder_read(). With `last`, nothing waits for more evidence. */
void stk_incidents_look (StkIncidents *self, const StkCapture *news, double now, gboolean last);

/* Whether a saved one still went on at that time, and its report reaches that far. */
gboolean stk_incidents_cover (const StkIncidents *self, double time);
