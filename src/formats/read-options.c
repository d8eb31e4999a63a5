#include "formats/read-options.h"

void
stk_read_notes_clear (StkReadNotes *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->warnings, g_strfreev);
  g_clear_pointer (&self->damage, g_free);
  g_clear_pointer (&self->dumps, g_array_unref);
}
