/* Processes that spend their time on packing and unpacking what they send each other. */
#pragma once

#include "analysis/activity/activity.h"

void stk_find_pickling (StkActivity *activity, GPtrArray *findings);
