/* How the text formats spell weights, threads and processes. */
#pragma once

#include "model/profile/profile.h"

/* Flame graphs and collapsed stacks hold whole numbers: samples, or else a small unit of time. */
typedef struct
{
  double per_weight;
  const char *unit; /* "samples", "us" or "ns" */
} StkCounting;

StkCounting stk_counting_choose (const StkProfile *profile);

/* A process's id and name for a file that has no place for hosts and ranks. The id is "?" unless
 * it tells this process from all others. Each array has one entry for each process. */
void stk_spell_processes (const StkProfile *profile, GStrv *ids, GStrv *names);

/* A number that is not negative, with a decimal point in every locale. */
void stk_spell_number (GString *out, double number);

/* A number, or "?" for -1. */
char *stk_spell_id (gint64 id);
