#include "store/problems.h"

#include "store/error.h"

void
stk_problems_clear (StkProblems *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->sentences, g_ptr_array_unref);
  g_clear_error (&self->first_error);
}

void
stk_problems_warn (StkProblems *self, const char *format, ...)
{
  g_autofree char *sentence = NULL;
  va_list args;

  g_return_if_fail (self != NULL && format != NULL);

  va_start (args, format);
  sentence = g_strdup_vprintf (format, args);
  va_end (args);

  if (self->sentences == NULL)
    self->sentences = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->sentences, g_utf8_make_valid (sentence, -1));
}

void
stk_problems_take_error (StkProblems *self, GError **error)
{
  g_return_if_fail (self != NULL && error != NULL && *error != NULL);

  stk_problems_warn (self, "%s", (*error)->message);
  self->partial = TRUE;
  if (self->first_error == NULL)
    self->first_error = g_steal_pointer (error);
  g_clear_error (error);
}

void
stk_problems_leave_out (StkProblems *self, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  va_list args;

  g_return_if_fail (self != NULL && format != NULL);

  va_start (args, format);
  error = g_error_new_valist (STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE, format, args);
  va_end (args);
  stk_problems_take_error (self, &error);
}

void
stk_problems_add_notes (StkProblems *self, const StkReadNotes *notes)
{
  g_return_if_fail (self != NULL && notes != NULL);

  if (notes->damage != NULL)
    {
      stk_problems_warn (self, "%s", notes->damage);
      self->partial = TRUE;
    }
  for (guint i = 0; notes->warnings != NULL && notes->warnings[i] != NULL; i++)
    stk_problems_warn (self, "%s", notes->warnings[i]);
}

void
stk_problems_absorb (StkProblems *self, StkProblems *other, const char *place)
{
  g_return_if_fail (self != NULL && other != NULL);

  g_autofree char *prefix = place != NULL ? g_strconcat (place, ": ", NULL) : g_strdup ("");

  g_prefix_error_literal (&other->first_error, prefix);
  for (guint i = 0; other->sentences != NULL && i < other->sentences->len; i++)
    stk_problems_warn (self, "%s%s", prefix, (char *) g_ptr_array_index (other->sentences, i));
  self->partial |= other->partial;
  if (self->first_error == NULL)
    self->first_error = g_steal_pointer (&other->first_error);
  stk_problems_clear (other);
}
