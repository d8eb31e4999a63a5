/* The drawn part of the timeline. Dragging sets the exploration's range of time. */
#pragma once

#include "ui/explorer/common/canvas.h"
#include "ui/explorer/exploration.h"

#define STK_TYPE_TIMELINE (stk_timeline_get_type ())
G_DECLARE_FINAL_TYPE (StkTimeline, stk_timeline, STK, TIMELINE, StkCanvas)

StkTimeline *stk_timeline_new (StkExploration *exploration);

/* Around the middle of the view. */
void stk_timeline_zoom_by (StkTimeline *self, double factor);

/* Fills the view with the range; or with the whole recording if it has none, or has done so. */
void stk_timeline_fit (StkTimeline *self);
