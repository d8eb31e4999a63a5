/* Where peers wait for each other, and how much each one does. */
#pragma once

#include "analysis/rules/finding-builder.h"
#include "analysis/rules/waits.h"

typedef struct
{
  const StkActivity *activity;
  GPtrArray *members; /* StkProcessActivity: those that can be compared */
  StkPeerWait kind;
  StkTally *places;          /* the frames from which they wait */
  GArray *shares;            /* double, one for each member */
  gboolean may_be_computing; /* in most of what counts as waiting, as in a backward pass */
  gboolean of_stages;        /* the members are the stages of a pipeline */
} StkPeerWaits;

/* NULL if there is no sign that they wait for each other. Takes a reference to `members`, and may
 * remove some. */
StkPeerWaits *stk_peer_waits_new (const StkActivity *activity, GPtrArray *members, StkRole role);
void stk_peer_waits_free (StkPeerWaits *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkPeerWaits, stk_peer_waits_free)

gboolean stk_peer_waits_contain (const StkPeerWaits *self, const StkThreadActivity *thread,
                                 StkStack stack);

/* Whether they wait on some line of this frame's function. */
gboolean stk_peer_waits_are_in (const StkPeerWaits *self, guint32 frame);
