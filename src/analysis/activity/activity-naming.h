/* Which processes and which function a sentence names. */
#pragma once

#include "analysis/activity/activity.h"
#include "analysis/naming.h"

char *stk_name_activities (const StkActivity *activity, const GPtrArray *processes,
                           StkNamePosition position);
char *stk_name_frame_id (const StkActivity *activity, guint32 frame);

/* From weights by frame id: the heaviest function's heaviest frame, with the function's weight. */
StkTallyItem stk_top_function (const StkActivity *activity, const StkTally *frames);
