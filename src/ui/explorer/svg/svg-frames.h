/* The boxes of a flame graph's SVG file, so that librsvg can draw any part of it at any width. Left
 * as it is, such a file has labels cut for 1,200 pixels, dead controls and no dark style. Read-only
 * and shared; both reading and drawing block. */
#pragma once

#include <gdk/gdk.h>

typedef struct
{
  double x, width; /* from 0 to 1 */
  guint row;       /* from the top */
  guint32 fill;
  char *title; /* "work (app.py:7) (1,200 samples, 20.00%)" */
} StkSvgFrame;

typedef struct
{
  GArray *frames; /* StkSvgFrame */
  guint n_rows;
  gboolean root_at_bottom;
} StkSvgFrames;

StkSvgFrames *stk_svg_frames_read (GBytes *svg, GError **error);
StkSvgFrames *stk_svg_frames_ref (StkSvgFrames *self);
void stk_svg_frames_unref (StkSvgFrames *self);

/* NULL if there is none. */
const StkSvgFrame *stk_svg_frames_find (const StkSvgFrames *self, guint row, double x);

typedef struct
{
  guint first_row, n_rows;
  int width, row_height, scale;
  gboolean dark;
} StkSvgTile;

/* Frames whose title does not hold `search` are faded. */
GdkTexture *stk_svg_frames_draw (const StkSvgFrames *self, const StkSvgTile *tile,
                                 const char *search, GError **error);
