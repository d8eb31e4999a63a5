#include "config.h"

#include "ui/explorer/timeline/axis.h"

#include <glib/gi18n.h>
#include <math.h>

#define MIN_TICK_GAP 90

/* 1, 2 or 5 times a power of ten. */
static double
round_step (double least)
{
  double power = pow (10, floor (log10 (least)));

  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

void
stk_axis_draw (const StkPainter *painter, graphene_rect_t box, double start, double scale)
{
  double step = round_step (MIN_TICK_GAP / scale), first = ceil (start / step);
  int decimals = CLAMP (-floor (log10 (step) + 1e-9), 0, 9);

  g_return_if_fail (painter != NULL);

  stk_painter_fill (painter, box, stk_rgba (stk_palette_background (painter->dark), 1));
  stk_painter_fill (painter, stk_rect (0, box.size.height - 1, box.size.width, 1),
                    painter->faint_ink);
  for (int i = 0; i <= box.size.width / MIN_TICK_GAP; i++)
    {
      double time = fabs ((first + i) * step), x = round ((time - start) * scale);
      /* Translators: seconds, with a given number of decimals. */
      g_autofree char *label = g_strdup_printf (_ ("%.*f s"), decimals, time);

      stk_painter_fill (painter, stk_rect (x, 3, 1, box.size.height - 3), painter->dim_ink);
      stk_painter_text (painter, stk_rect (x + 4, 0, MIN_TICK_GAP, box.size.height), label, 0,
                        painter->dim_ink);
    }
}
