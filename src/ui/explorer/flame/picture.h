/* What a flame graph shows: a tree, its colours and its words. */
#pragma once

#include "model/compare/diff.h"
#include "ui/explorer/common/painter.h"
#include "ui/explorer/common/tints.h"

typedef struct
{
  StkTree *tree;
  StkFills *fills;
  StkTints *tints;    /* NULL when packages give the colours */
  StkChange *changes; /* one for each node in a differential graph, else NULL */
  StkDiffBasis basis;
  guint8 *matches; /* one for each function during a search, else NULL */
} StkFlamePicture;

void stk_flame_picture_clear (StkFlamePicture *self);

guint32 stk_flame_picture_get_fill (const StkFlamePicture *self, guint32 node, gboolean dark);
gboolean stk_flame_picture_is_faded (const StkFlamePicture *self, guint32 node);
void stk_flame_picture_draw (const StkFlamePicture *self, const StkPainter *painter, guint32 node,
                             graphene_rect_t box);

/* "all", or the name of the node's function. */
const char *stk_flame_picture_get_name (const StkFlamePicture *self, guint32 node);

/* One line with the name and the figures. */
char *stk_flame_picture_describe (const StkFlamePicture *self, guint32 node);
char *stk_flame_picture_dup_tooltip (const StkFlamePicture *self, guint32 node);

/* The frames from the root to `node`, one to a line. */
char *stk_flame_picture_dup_stack (const StkFlamePicture *self, guint32 node);
