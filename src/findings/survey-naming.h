/* Which processes and which function a sentence names. */
#pragma once

#include "findings/naming.h"
#include "findings/survey.h"

char *stk_name_processes (const StkSurvey *survey, const GPtrArray *processes,
                          StkNamePosition position);
char *stk_name_frame_id (const StkSurvey *survey, guint32 frame);

/* From weights by frame id: the heaviest function's heaviest frame, with the function's weight. */
StkTallyItem stk_top_function (const StkSurvey *survey, const StkTally *frames);
