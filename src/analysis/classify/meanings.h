/* What a frame means, from the table in data/meanings and the user's additions to it. The table is
 * read once, on first use; any thread may call these. */
#pragma once

#include "analysis/classify/vocabulary.h"
#include "model/profile/profile.h"

/* This matches patterns: keep the answer for each function instead of asking for each frame. */
StkMeaning stk_function_meaning (const StkFunction *function);

/* The meaning of a kernel function that a thread waits in; `wchan` may be NULL. */
StkMeaning stk_wchan_meaning (const char *wchan);

/* The meaning of the C function that a frame is in; `call` may be NULL. */
StkMeaning stk_call_meaning (const char *call);

/* What was wrong with the user's table, whose other lines still count; NULL if nothing was. */
const GError *stk_meanings_get_error (void);
