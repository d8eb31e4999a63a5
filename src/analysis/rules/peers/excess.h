/* The function in which some processes spend more time than their peers. */
#pragma once

#include "analysis/rules/peers/peer-waits.h"

/* Inclusive shares of time, as a mean over processes, without their waits for each other. */
typedef struct
{
  StkTally *functions;
  StkTally *frames;
  StkTally *depths; /* by function: shares times depth */
  StkTally *sites;  /* by the function that says best what a stack does */
} StkShares;

StkShares *stk_shares_new (const StkPeerWaits *waits, const GPtrArray *processes);
void stk_shares_free (StkShares *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkShares, stk_shares_free)

typedef struct
{
  guint32 frame; /* STK_NONE if there is no excess */
  double share;
  double peer_share;
} StkExcess;

StkExcess stk_find_excess (const StkActivity *activity, const StkShares *slow,
                           const StkShares *peers);
