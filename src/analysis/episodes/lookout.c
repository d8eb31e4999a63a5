#include "analysis/episodes/lookout.h"

#include "analysis/episodes/losses.h"
#include "analysis/episodes/slow-ranks.h"

struct StkLookout
{
  StkPast past;
  StkAlarmBook *book;
  StkIncidents *incidents;
  StkLosses *losses;
  StkSlowdown *slowdown;
  StkSlowRanks *slow_ranks;
  double looked;
};

StkLookout *
stk_lookout_new (StkPast past, double stall, double history)
{
  StkLookout *self;

  g_return_val_if_fail (past.read != NULL && stall > 0 && history > 0, NULL);

  self = g_new0 (StkLookout, 1);
  self->past = past;
  self->book = stk_alarm_book_new ();
  self->incidents = stk_incidents_new (self->book, &self->past, stall, history);
  self->losses = stk_losses_new (self->book, &self->past, self->incidents, history);
  self->slowdown = stk_slowdown_new (self->book, &self->past, history);
  self->slow_ranks = stk_slow_ranks_new (self->book, &self->past, self->slowdown, history);
  return self;
}

void
stk_lookout_free (StkLookout *self)
{
  g_return_if_fail (self != NULL);

  stk_slow_ranks_free (self->slow_ranks);
  stk_slowdown_free (self->slowdown);
  stk_losses_free (self->losses);
  stk_incidents_free (self->incidents);
  stk_alarm_book_free (self->book);
  g_free (self);
}

void
stk_lookout_note_exit (StkLookout *self, const StkExitNote *note)
{
  g_return_if_fail (self != NULL);

  stk_losses_note_exit (self->losses, note);
}

GArray *
stk_lookout_look (StkLookout *self, double now, gboolean last)
{
  g_autoptr (StkCapture) news = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  news = stk_past_read (&self->past, self->looked);
  self->looked = now;
  stk_incidents_look (self->incidents, news, now, last);
  stk_losses_look (self->losses, news, now, last);
  stk_slowdown_look (self->slowdown, now);
  stk_slow_ranks_look (self->slow_ranks, news, now);
  return stk_alarm_book_take (self->book);
}

void
stk_lookout_forget (StkLookout *self, guint serial)
{
  g_return_if_fail (self != NULL);

  stk_alarm_book_forget (self->book, serial);
}
