/* Profiles for property tests. The same seed gives the same profile. */
#pragma once

#include "model/profile/profile.h"

/* Ordered samples in several processes and threads, with recursion, library and native frames. */
StkProfile *stk_test_random_profile (guint32 seed);

/* One thread from lines such as "main;load@io.py:3 5". A frame without a file is in app.py. */
StkProfile *stk_test_profile (const char *lines);
