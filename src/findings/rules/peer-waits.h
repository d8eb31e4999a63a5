/* Where peers wait for each other, and how much each one does. */
#pragma once

#include "findings/rules/rule.h"

typedef struct
{
  const StkSurvey *survey;
  const GPtrArray *members; /* StkSurveyProcess */
  StkPeerWait kind;
  StkTally *places; /* the frames from which they wait */
  double *shares;   /* one for each member */
  double hidden;    /* the part of the waiting that may be computing, as in a backward pass */
} StkPeerWaits;

/* NULL if there is no sign that they wait for each other. Borrows its arguments. */
StkPeerWaits *stk_peer_waits_new (const StkSurvey *survey, const GPtrArray *members, StkRole role);
void stk_peer_waits_free (StkPeerWaits *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkPeerWaits, stk_peer_waits_free)

gboolean stk_peer_waits_contain (const StkPeerWaits *self, guint32 node);
