#include "config.h"

#include "ui/explorer/common/figures.h"

#include "model/profile/package.h"

#include <glib/gi18n.h>
#include <math.h>

guint32
stk_profile_find_named (const StkProfile *profile, const char *name, const char *file,
                        guint32 first_line)
{
  g_return_val_if_fail (profile != NULL && name != NULL && file != NULL, STK_NONE);

  for (guint32 i = 0; i < profile->functions->len; i++)
    if (stk_function_is_named (stk_profile_function (profile, i), name)
        && g_str_equal (stk_profile_function (profile, i)->file, file)
        && (first_line == 0 || stk_profile_function (profile, i)->first_line == first_line))
      return i;
  return STK_NONE;
}

guint32
stk_tree_find_widest (const StkTree *tree, guint32 function)
{
  guint32 widest = STK_NONE;

  g_return_val_if_fail (tree != NULL, STK_NONE);

  for (guint32 i = 1; function != STK_NONE && i < tree->n_nodes; i++)
    if (tree->nodes[i].frame.function == function
        && (widest == STK_NONE || tree->nodes[i].total > tree->nodes[widest].total))
      widest = i;
  return widest;
}

char *
stk_format_share (double share)
{
  if (share > 0 && share < 0.0005)
    /* Translators: a percentage too small to show, such as "<0.1%". */
    return g_strdup_printf (_ ("<%.1f%%"), 0.1);
  /* Translators: a percentage. */
  return g_strdup_printf (_ ("%.1f%%"), 100 * share);
}

char *
stk_format_seconds (double seconds)
{
  if (seconds >= 0.1 || seconds == 0)
    /* Translators: seconds. */
    return g_strdup_printf (_ ("%'.2f s"), seconds);
  if (seconds >= 1e-4)
    /* Translators: milliseconds. */
    return g_strdup_printf (_ ("%.1f ms"), seconds * 1e3);
  /* Translators: microseconds. */
  return g_strdup_printf (_ ("%.1f µs"), seconds * 1e6);
}

char *
stk_format_weight (const StkProfile *profile, double weight)
{
  g_return_val_if_fail (profile != NULL, NULL);

  if (profile->unit == STK_UNIT_SECONDS)
    return stk_format_seconds (weight);

  gulong count = lround (MIN (weight, 1e15));

  return g_strdup_printf (ngettext ("%'lu sample", "%'lu samples", count), count);
}

gboolean
stk_weights_are_timed (const StkProfile *profile)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  return profile->unit == STK_UNIT_SECONDS || profile->interval > 0;
}

char *
stk_format_time (const StkProfile *profile, double weight)
{
  g_return_val_if_fail (profile != NULL, NULL);

  if (!stk_weights_are_timed (profile))
    return g_strdup_printf ("%'.0f", weight);
  return stk_format_seconds (profile->unit == STK_UNIT_SECONDS ? weight
                                                               : weight * profile->interval);
}

char *
stk_format_side (StkDiffBasis basis, double amount)
{
  return basis == STK_DIFF_SHARES ? stk_format_share (amount) : stk_format_seconds (amount);
}

char *
stk_format_change (StkDiffBasis basis, const StkChange *change)
{
  g_return_val_if_fail (change != NULL, NULL);

  double size = fabs (change->after - change->before);
  const char *sign = size == 0 ? "" : change->after > change->before ? "+" : "−";

  if (basis == STK_DIFF_SHARES)
    /* Translators: a sign, then a number of percentage points. */
    return g_strdup_printf (_ ("%s%.1f pt"), sign, 100 * size);

  g_autofree char *seconds = stk_format_seconds (size);

  return g_strconcat (sign, seconds, NULL);
}

char *
stk_format_place (const char *file, guint32 line)
{
  if (line == 0 || *file == '\0')
    return g_strdup (stk_file_shorten (file));
  return g_strdup_printf ("%s:%u", stk_file_shorten (file), line);
}

char *
stk_format_thread (const StkThread *thread)
{
  g_return_val_if_fail (thread != NULL, NULL);

  if (*thread->name != '\0')
    return g_strdup (thread->name);
  if (thread->tid < 0)
    return g_strdup (_ ("Unnamed thread"));
  return g_strdup_printf (_ ("Thread %lld"), (long long) thread->tid);
}

char *
stk_format_states (const double *weights)
{
  GString *text = g_string_new (NULL);
  double left[STK_N_STATES], total = 0;

  for (StkState state = 0; state < STK_N_STATES; state++)
    total += left[state] = weights[state];
  for (guint i = 0; total > 0 && i < STK_N_STATES; i++)
    {
      StkState most = STK_STATE_UNKNOWN;

      for (StkState state = 0; state < STK_N_STATES; state++)
        if (left[state] > left[most])
          most = state;
      if (left[most] >= 0.005 * total)
        g_string_append_printf (g_string_append (text, i > 0 ? ", " : ""), _ ("%s %.0f%%"),
                                stk_state_get_label (most), 100 * left[most] / total);
      left[most] = 0;
    }
  return g_string_free (text, FALSE);
}
