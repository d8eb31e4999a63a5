#include "analysis/episodes/pause.h"

StkPause *
stk_pause_new (StkPause fields)
{
  return g_rc_box_dup (sizeof fields, &fields);
}

StkPause *
stk_pause_ref (StkPause *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_rc_box_acquire (self);
}

static void
clear_pause (gpointer self)
{
  g_free (((StkPause *) self)->process);
}

void
stk_pause_unref (gpointer self)
{
  g_return_if_fail (self != NULL);

  g_rc_box_release_full (self, clear_pause);
}
