/* Finds the wait in which each thread of a trace stands at its end. */
#include "analysis/activity/activity.h"

/* A wait that began during the recording counts as long if it has lasted this long, and this many
 * times longer than any earlier one in the same place. */
#define LEAST_SECONDS 2.0
#define TIMES_LONGER 4

/* A loop that polls runs for a moment now and then. */
#define POLL_TICKS 2
/* The probe reads the clocks twice a second, so it sees the run that led into the wait this late.
 */
#define CLOCK_LAG 0.7
/* A thread whose last sample is this much older than its process's has ended. */
#define ENDED_SECONDS 0.3

typedef struct
{
  guint32 wait_frame;
  guint32 own_frame;
} Frames;

static gboolean
stays (const StkActivity *activity, const StkSpan *span, Frames frames)
{
  const StkStatus *status = stk_profile_status (activity->profile, span->status);

  if (stk_state_is_blocked (status->state)
      && stk_activity_wait_frame (activity, span->node) == frames.wait_frame)
    return TRUE;
  return span->weight <= POLL_TICKS && activity->classes[span->node].own_frame == frames.own_frame;
}

/* The last span in which it was blocked, if only a moment of anything else has followed. */
static const StkSpan *
find_last_wait (const StkActivity *activity, const GArray *spans)
{
  const StkSpan *found = NULL;
  double since = 0;

  for (guint i = spans->len; i-- > 0 && since <= POLL_TICKS;)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (stk_state_is_blocked (stk_profile_status (activity->profile, span->status)->state)
          && span->node != STK_ROOT
          && (found == NULL
              || (span->node != found->node && span->weight > POLL_TICKS
                  && activity->classes[span->node].own_frame
                         == activity->classes[found->node].own_frame)))
        found = span;
      since += span->weight;
    }
  return found;
}

static void
measure_stall (const StkActivity *activity, StkThreadActivity *thread)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  const StkSpan *last = find_last_wait (activity, spans);
  StkStall stall = { .since = g_array_index (spans, StkSpan, 0).start, .whole = TRUE };
  Frames frames;

  if (last == NULL)
    return;
  frames = (Frames){ stk_activity_wait_frame (activity, last->node),
                     activity->classes[last->node].own_frame };
  for (const StkSpan *span = &g_array_index (spans, StkSpan, 0); span < last; span++)
    if (!stays (activity, span, frames))
      {
        stall.longest_before = MAX (stall.longest_before, span->start - stall.since);
        stall.since = span->end;
        stall.whole = FALSE;
      }
  stall.stack = stk_span_get_stack (last);
  stall.seconds = last->end - stall.since;
  stall.asleep = thread->counters == NULL
                 || thread->counters->last_ran <= stall.since + (stall.whole ? 0 : CLOCK_LAG);

  /* After a series of short waits in one place, the last may be the one that does not end. */
  if (!stall.asleep
      && last->end - thread->counters->last_ran >= MAX (LEAST_SECONDS, stall.seconds / 2))
    {
      stall.since = thread->counters->last_ran;
      stall.seconds = last->end - stall.since;
      stall.longest_before = MAX (stall.longest_before,
                                  thread->counters->runs < TIMES_LONGER
                                      ? stall.since - g_array_index (spans, StkSpan, 0).start
                                      : 0);
      stall.whole = FALSE;
      stall.asleep = TRUE;
    }
  /* A thread that began late has not stood for the whole recording. */
  stall.whole &= stk_thread_was_always_there (thread);
  thread->stall = stall;
}

static void
find_counters (const StkActivity *activity, const StkProcessActivity *process)
{
  const GArray *all = process->recorded->counters->threads;
  g_autoptr (GHashTable) by_tid = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < all->len; i++)
    g_hash_table_insert (by_tid, GINT_TO_POINTER (g_array_index (all, StkThreadCounters, i).tid),
                         &g_array_index (all, StkThreadCounters, i));
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      thread->counters = g_hash_table_lookup (
          by_tid, GINT_TO_POINTER (stk_profile_thread (activity->profile, thread->id)->tid));
    }
}

static guint
find_backlog (const StkDump *dump, gint64 tid)
{
  for (guint i = 0; dump != NULL && i < dump->threads->len; i++)
    if (g_array_index (dump->threads, StkDumpThread, i).tid == tid)
      return g_array_index (dump->threads, StkDumpThread, i).backlog;
  return 0;
}

static void
find_stall_in_dumps (const StkActivity *activity, StkThreadActivity *thread)
{
  StkStack stack = { thread->usual, .status = thread->usual_status };

  if (thread->steady == thread->total
      && stk_state_is_blocked (stk_activity_status (activity, stack)->state))
    thread->stall = (StkStall){ stack, .whole = TRUE, .asleep = TRUE };
}

static double
get_last_time (const StkActivity *activity, const StkThreadActivity *thread)
{
  const GArray *spans = stk_activity_spans (activity, thread);

  return spans->len > 0 ? g_array_index (spans, StkSpan, spans->len - 1).end : -G_MAXDOUBLE;
}

void
stk_activity_find_stalls (const StkActivity *self, StkProcessActivity *process)
{
  const StkRecordedProcess *recorded = process->recorded;
  double end = -G_MAXDOUBLE;

  if (!process->traced || !process->sees_waits)
    return;
  if (!self->of_dumps && recorded->counters != NULL)
    find_counters (self, process);
  /* By the trace's own times, since its host's clock may be off from the recording's. */
  for (guint i = 0; i < process->threads->len; i++)
    end = MAX (end, get_last_time (self, process->threads->pdata[i]));
  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);
      const GArray *spans = stk_activity_spans (self, thread);

      thread->backlog = find_backlog (recorded->dump,
                                      stk_profile_thread (self->profile, thread->id)->tid);
      thread->backlog_before = find_backlog (recorded->start_dump,
                                             stk_profile_thread (self->profile, thread->id)->tid);
      if (self->of_dumps)
        find_stall_in_dumps (self, thread);
      if (spans->len == 0)
        continue;
      thread->ended = recorded->exited || get_last_time (self, thread) < end - ENDED_SECONDS;
      if (!thread->ended)
        measure_stall (self, thread);
    }
}

gboolean
stk_stall_is_long (const StkStall *self)
{
  return self->stack.node != STK_NONE
         && (self->whole
             || self->seconds >= MAX (LEAST_SECONDS, TIMES_LONGER * self->longest_before));
}

gboolean
stk_stall_is_long_sleep (const StkStall *self)
{
  return self->asleep && stk_stall_is_long (self);
}
