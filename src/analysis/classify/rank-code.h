/* The user's functions that only ranks run, as opposed to a parent that starts them from the same
 * script. A process in one of them is a rank, even while it waits for a child. */
#pragma once

#include "analysis/classify/stack-class.h"

/* Adds the ids of such functions to the set, if the stack is in a collective. */
void stk_rank_code_add (GHashTable *functions, const StkStackClass *classes,
                        const StkProfile *profile, guint32 node);
gboolean stk_rank_code_contains (GHashTable *functions, const StkStackClass *classes,
                                 const StkProfile *profile, guint32 node);
