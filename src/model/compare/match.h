/* Pairs the functions of two profiles, which may come from different checkouts or formats.
 *
 * Counterparts have one name and one file name, and of several, those whose paths end most alike.
 * Namesakes in a file are told apart if the sides share a qualified name for one of them. If not,
 * one side may not know such names, so they all count as one function: the first, their head. */
#pragma once

#include "model/profile/profile.h"

/* Each array has one entry for each function of its side. */
typedef struct
{
  guint32 *before_heads;
  guint32 *after_heads;
  /* The head of the counterpart in `after`, or an id of its own from after->functions->len on. */
  guint32 *counterparts;
} StkMatch;

StkMatch *stk_match_new (const StkProfile *before, const StkProfile *after);
void stk_match_free (StkMatch *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkMatch, stk_match_free)
