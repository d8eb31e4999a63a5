#include "base/statistics.h"

#include "base/order.h"

#include <math.h>
#include <stdlib.h>

gboolean
stk_exceeds_noise (double usual, double difference, double samples, guint n_peers)
{
  double middle = CLAMP (usual + difference / 2, 0.01, 0.99);
  double deviation = sqrt (middle * (1 - middle) / samples * (1 + 1.0 / MAX (n_peers - 1, 1)));

  /* Noise alone takes any of the peers this far about one time in a thousand. */
  return fabs (difference) >= sqrt (2 * log (100.0 * n_peers)) * deviation;
}

static int
compare_values (const void *a, const void *b)
{
  double first = *(const double *) a;
  double second = *(const double *) b;

  return stk_compare_numbers (first, second);
}

double
stk_quantile (const double *values, guint n, double quantile)
{
  g_autofree double *sorted = g_memdup2 (values, n * sizeof *values);

  qsort (sorted, n, sizeof *sorted, compare_values);
  return sorted[MIN ((guint) (quantile * n), n - 1)];
}
