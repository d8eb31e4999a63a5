/* Pairs the functions of two profiles, which may come from different checkouts or formats. */
#pragma once

#include "profile/profile.h"

/* One id for each function of `before`: that of its counterpart in `after`, or one of its own from
 * after->functions->len on. Counterparts have one name and one file name, and of several, those
 * whose paths end most alike. */
guint32 *stk_match_functions (const StkProfile *before, const StkProfile *after);
