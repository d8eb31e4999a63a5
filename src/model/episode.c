#include "model/episode.h"

static const char *const trigger_names[STK_N_TRIGGERS] = {
  [STK_TRIGGER_STALL] = "stall",       [STK_TRIGGER_STANDSTILL] = "standstill",
  [STK_TRIGGER_SLOWDOWN] = "slowdown", [STK_TRIGGER_STRAGGLER] = "straggler",
  [STK_TRIGGER_EXIT] = "exit",         [STK_TRIGGER_MEMORY] = "memory",
  [STK_TRIGGER_REQUEST] = "request",   [STK_TRIGGER_TERMINATION] = "termination",
};

StkEpisode
stk_episode_copy (const StkEpisode *self)
{
  StkEpisode copy;

  g_return_val_if_fail (self != NULL, STK_EPISODE_INIT);

  copy = *self;
  copy.process = g_strdup (self->process);
  copy.summary = g_strdup (self->summary);
  return copy;
}

void
stk_episode_clear (StkEpisode *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->process, g_free);
  g_clear_pointer (&self->summary, g_free);
}

gboolean
stk_episode_has_lead_up (const StkEpisode *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->trigger != STK_TRIGGER_NONE && self->trigger != STK_TRIGGER_STRAGGLER
         && self->trigger != STK_TRIGGER_REQUEST && self->trigger != STK_TRIGGER_TERMINATION;
}

const char *
stk_trigger_to_string (StkTrigger trigger)
{
  g_return_val_if_fail (trigger < STK_N_TRIGGERS, NULL);

  return trigger_names[trigger];
}

StkTrigger
stk_trigger_from_string (const char *name)
{
  for (StkTrigger trigger = STK_TRIGGER_STALL; trigger < STK_N_TRIGGERS; trigger++)
    if (g_strcmp0 (name, trigger_names[trigger]) == 0)
      return trigger;
  return STK_TRIGGER_NONE;
}
