/* Lets the processes that a job starts while it is recorded join the recording: workers that
 * replace others, and loader workers that are made anew for each epoch. So do those of a host that
 * answers late. Main thread only. */
#pragma once

#include "record/session.h"
#include "record/targets.h"

/* `session` holds the targets already. When no more processes can come, this closes it with
 * stk_session_close_async() and these last two arguments. */
void stk_newcomers_follow (StkSession *session, StkFleet *fleet, StkTargets *targets,
                           GAsyncReadyCallback callback, gpointer user_data);
