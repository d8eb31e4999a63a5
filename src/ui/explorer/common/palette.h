/* Colours, as 0xRRGGBB. All of them can be told apart with any kind of colour blindness. */
#pragma once

#include "analysis/classify/meanings.h"

#include <gdk/gdk.h>

gboolean stk_palette_is_dark (void);

guint32 stk_palette_category (StkCategory category, gboolean dark);
guint32 stk_palette_accent (gboolean dark);
guint32 stk_palette_heat (gboolean dark);
guint32 stk_palette_background (gboolean dark);

/* Black or white, whichever reads better on `fill`. */
guint32 stk_palette_text_on (guint32 fill);

/* `from` at 0, `to` at 1. */
guint32 stk_palette_mix (guint32 from, guint32 to, double amount);

/* For a frame that a search does not match. */
guint32 stk_palette_fade (guint32 fill, gboolean dark);

GdkRGBA stk_rgba (guint32 colour, float alpha);

/* The fills of one profile's functions, worked out when first asked for. */
typedef struct StkFills StkFills;

StkFills *stk_fills_new (StkProfile *profile);
void stk_fills_free (StkFills *self);

/* STK_NONE stands for the root. */
guint32 stk_fills_get (StkFills *self, guint32 function, gboolean dark);
