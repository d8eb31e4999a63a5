/* A thread that reads a connection without pause, after its peer has closed it. */
#pragma once

#include "analysis/activity/activity.h"

void stk_find_spins_on_closed_sockets (StkActivity *activity, GPtrArray *findings);
