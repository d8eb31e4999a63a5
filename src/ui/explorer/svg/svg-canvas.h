/* Shows the rows of an SVG flame graph that are in view. librsvg draws them in a thread, pixel for
 * pixel. Emits "failed" (const char *message). */
#pragma once

#include "ui/explorer/common/canvas.h"
#include "ui/explorer/svg/svg-frames.h"

#define STK_TYPE_SVG_CANVAS (stk_svg_canvas_get_type ())
G_DECLARE_FINAL_TYPE (StkSvgCanvas, stk_svg_canvas, STK, SVG_CANVAS, StkCanvas)

/* Takes `frames` over. */
void stk_svg_canvas_set_frames (StkSvgCanvas *self, StkSvgFrames *frames);
void stk_svg_canvas_set_search (StkSvgCanvas *self, const char *text);
