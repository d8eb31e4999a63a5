/* Profiles as text, so that a failed comparison shows the difference. */
#pragma once

#include "model/profile/profile.h"

/* Sorted lines "pid/tid name|outer (file:line);inner weight", joined by newlines. */
char *stk_test_describe_stacks (const StkProfile *profile);

/* Lines "start-end leaf" for the spans of one thread. */
char *stk_test_describe_spans (const StkProfile *profile, guint32 thread);
