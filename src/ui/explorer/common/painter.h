/* Draws boxes and one-line labels. Shaping text costs more than all the rest, so each window keeps
 * the labels that it has shaped. */
#pragma once

#include "model/profile/profile.h"
#include "ui/explorer/common/palette.h"

#include <gtk/gtk.h>

typedef enum
{
  STK_FONT_NORMAL,
  STK_FONT_SMALL,
  STK_N_FONTS,
} StkFont;

typedef struct
{
  GtkSnapshot *snapshot;
  struct StkLabels *labels;
  StkFont font;
  gboolean dark;
  gboolean high_contrast;
  GdkRGBA ink;
  GdkRGBA dim_ink;
  GdkRGBA faint_ink; /* for rules and empty tracks */
} StkPainter;

StkPainter stk_painter_begin (GtkWidget *widget, GtkSnapshot *snapshot, StkFont font);

int stk_font_height (GtkWidget *widget, StkFont font);
int stk_font_digit_width (GtkWidget *widget, StkFont font);

static inline graphene_rect_t
stk_rect (double x, double y, double width, double height)
{
  return (graphene_rect_t){ { x, y }, { width, height } };
}

void stk_painter_fill (const StkPainter *self, graphene_rect_t box, GdkRGBA colour);
void stk_painter_fill_rounded (const StkPainter *self, graphene_rect_t box, GdkRGBA colour);
void stk_painter_outline (const StkPainter *self, graphene_rect_t box, float width, GdkRGBA colour);

/* Splits `box` by a weight for each StkState. */
void stk_painter_states (const StkPainter *self, graphene_rect_t box, const double *weights);

/* Draws any text as one line, cut to fit, at `align` (0 left, 1 right). Returns its width. */
double stk_painter_text (const StkPainter *self, graphene_rect_t box, const char *text,
                         double align, GdkRGBA colour);
double stk_painter_text_width (const StkPainter *self, const char *text);

/* The qualified name if a frame of this width has room for all of it, else the bare one. */
const char *stk_painter_fit_name (const StkPainter *self, const StkFunction *function,
                                  double width);

/* A frame of a flame graph or timeline, with as much of `name` as fits. Returns the room that is
 * left after the name. */
graphene_rect_t stk_painter_frame (const StkPainter *self, graphene_rect_t box, guint32 fill,
                                   gboolean faded, const char *name);
