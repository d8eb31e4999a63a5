#include "model/compare/check.h"

/* With `excuse_new`, functions that did not exist before are skipped: if the whole run is fast
 * enough, they only took over work or were renamed. */
static void
add_regressions (StkCheck *self, const StkDiff *diff, double limit, gboolean excuse_new)
{
  for (guint i = 0; i < diff->rows->len; i++)
    {
      StkDiffRow *row = &g_array_index (diff->rows, StkDiffRow, i);
      const StkChange *change = self->by_total ? &row->total : &row->self;

      if (!change->noise && change->after > change->before
          && stk_diff_regression (diff, change) > limit && !(excuse_new && row->total.before == 0))
        g_ptr_array_add (self->regressions, row);
    }
}

StkCheck *
stk_check_new (const StkSpeed *speed, const StkDiff *diff, double limit)
{
  double slowdown = stk_speed_get_slowdown (speed);
  gboolean excuse_new;
  StkCheck *self;

  g_return_val_if_fail (speed != NULL && limit >= 0, NULL);

  excuse_new = speed->state == STK_SPEED_MEASURED
               && speed->after <= speed->before * (1 + limit / 100);
  self = g_new0 (StkCheck, 1);
  self->regressions = g_ptr_array_new ();

  /* A run that is clearly faster passes: spreading work over more cores adds to functions' time. */
  if (diff != NULL && slowdown >= -limit)
    {
      add_regressions (self, diff, limit, excuse_new);

      /* Every caller of a slow function is slow too, so total times count only if no own time is
       * past the limit. */
      self->by_total = self->regressions->len == 0;
      if (self->by_total)
        add_regressions (self, diff, limit, excuse_new);
    }
  self->passed = slowdown <= limit && self->regressions->len == 0;
  return self;
}

void
stk_check_free (StkCheck *self)
{
  g_return_if_fail (self != NULL);

  g_ptr_array_unref (self->regressions);
  g_free (self);
}
