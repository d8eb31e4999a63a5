/* The scale of time over a timeline. */
#pragma once

#include "ui/explorer/common/painter.h"

/* `start` is the time at the left edge of `box`, and `scale` the pixels in a second. */
void stk_axis_draw (const StkPainter *painter, graphene_rect_t box, double start, double scale);
