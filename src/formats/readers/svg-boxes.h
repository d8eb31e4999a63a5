/* The boxes of a flame graph, in the order of its file. */
#pragma once

#include "formats/input/labels.h"

typedef struct
{
  double x, width, y;
  double count;
  StkLabel label;
  gboolean is_root;

  /* Set when the box finds its parent. */
  gboolean placed;
  double self;
  StkPath path;
} StkSvgBox;

typedef struct
{
  StkReader *reader;
  StkLabels *labels;
  GArray *boxes;          /* StkSvgBox */
  double per_second;      /* 0 unless the counts are time */
  gboolean has_no_stacks; /* the picture says that there was nothing to draw */
} StkSvgGraph;

void stk_svg_parse_boxes (StkSvgGraph *graph);
