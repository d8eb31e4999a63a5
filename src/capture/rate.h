/* Picks a sampling rate that py-spy can keep, from a dump of each process. */
#pragma once

#include "capture/options.h"
#include "profile/dump.h"

#define STK_DEFAULT_RATE 100

typedef struct
{
  const char *host;
  const StkDump *dump; /* may be NULL */
} StkLoad;

/* One rate for all, so that their samples weigh the same: the options' own, if they have one. */
int stk_rate_choose (const StkRecordOptions *options, const StkLoad *loads, guint n_loads);
