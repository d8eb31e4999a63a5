/* The base of the drawn views. It scrolls, so that only what is in view is drawn, and keeps its
 * drawing, so that moving the pointer costs next to nothing. */
#pragma once

#include "ui/explorer/common/painter.h"

#define STK_TYPE_CANVAS (stk_canvas_get_type ())
G_DECLARE_DERIVABLE_TYPE (StkCanvas, stk_canvas, STK, CANVAS, GtkWidget)

/* The part of the content that is in view. Drawing starts at its corner. */
typedef struct
{
  double x, y;
  double width, height;
  double content_width, content_height; /* never less than the view */
} StkViewport;

struct _StkCanvasClass
{
  GtkWidgetClass parent_class;

  /* Both start as the size of the view. */
  void (*measure_content) (StkCanvas *self, double *width, double *height);
  void (*draw) (StkCanvas *self, const StkPainter *painter, const StkViewport *view);

  /* Optional. Drawn anew for every frame. */
  void (*draw_overlay) (StkCanvas *self, const StkPainter *painter, const StkViewport *view);

  /* Optional. Markup for a point of the view; `area` is where it holds. */
  char *(*dup_tooltip) (StkCanvas *self, double x, double y, graphene_rect_t *area);
};

/* Call when the content or its size has changed. */
void stk_canvas_invalidate (StkCanvas *self);

StkViewport stk_canvas_get_viewport (StkCanvas *self);
void stk_canvas_scroll_to (StkCanvas *self, double x, double y);

/* Scrolls as little as shows this part of the content. */
void stk_canvas_reveal (StkCanvas *self, double top, double bottom);

/* Whether the view keeps its distance from the bottom, not the top, when sizes change. */
void stk_canvas_set_from_bottom (StkCanvas *self, gboolean from_bottom);

/* The height of one row of frames, with the gap under it. */
int stk_canvas_get_row_height (StkCanvas *self);

/* For screen readers. */
void stk_canvas_describe (StkCanvas *self, const char *text);
