/* Telling a difference from chance. */
#pragma once

#include <glib.h>

/* Whether sampling noise cannot explain that a share seen in `samples` is `difference` away from
 * `usual`, when the most extreme of `n_peers` was picked. */
gboolean stk_exceeds_noise (double usual, double difference, double samples, guint n_peers);

/* The value that the share `quantile` of the others lie below. */
double stk_quantile (const double *values, guint n, double quantile);
