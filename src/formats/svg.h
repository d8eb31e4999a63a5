/* Writes flame graphs as SVG in py-spy's dialect. Any thread may call these. */
#pragma once

#include "model/profile/tree.h"

#define STK_SVG_DEFAULT_WIDTH 1200
#define STK_SVG_ROW_HEIGHT 16

/* All zeroes, or NULL, give a file like py-spy's: the root at the top, with zoom and search. */
typedef struct
{
  const char *title; /* the heading; NULL for none */
  guint width;       /* in pixels; 0 for the default */
  gboolean dark;
  gboolean root_at_bottom;
  /* For librsvg and print: no script and no controls, and the boxes too narrow to see at `width`
   * are left out. Otherwise boxes stay down to 0.1 pixel, and all of them up to 20,000. */
  gboolean still;
  guint max_rows; /* 0 for all */

  /* These two name nodes, so they are for stk_svg_from_tree() only. */
  guint32 focus;          /* the node that fills the width */
  const guint32 *colours; /* 0xRRGGBB for each node; NULL for stk_flame_colour() */
} StkSvgOptions;

GBytes *stk_svg_from_tree (const StkTree *tree, const StkSvgOptions *options);

/* Puts py-spy's `process` and `thread` frames above the stacks where the profile knows them, so
 * that reading the file gives the threads back. With `query` NULL, frames are by line. */
GBytes *stk_svg_from_profile (StkProfile *profile, const StkQuery *query,
                              const StkSvgOptions *options);
