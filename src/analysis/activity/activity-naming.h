/* Which processes and which function a sentence names. */
#pragma once

#include "analysis/activity/activity.h"
#include "analysis/naming.h"

char *stk_name_activities (const StkActivity *activity, const GPtrArray *processes,
                           StkNamePosition position);
char *stk_name_frame_id (const StkActivity *activity, guint32 frame);

/* From weights by frame id: the heaviest function's heaviest frame, with the function's weight. */
StkTallyItem stk_top_function (const StkActivity *activity, const StkTally *frames);

char *stk_name_activity (const StkActivity *activity, const StkProcessActivity *process,
                         StkNamePosition position);

/* "Thread “audit” of process 12"; for a main thread, only its process. */
char *stk_name_thread (const StkActivity *activity, const StkThreadActivity *thread,
                       StkNamePosition position);

/* The stack's innermost frame of the user's own, as stk_name_frame() gives it. */
char *stk_name_own_place (const StkActivity *activity, guint32 node);

/* Likewise for a frame of a suspended task. */
char *stk_name_dump_frame (const StkDumpFrame *frame);
