#include "config.h"

#include "analysis/rules/peers/moving-straggler.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"
#include "analysis/rules/step-text.h"

#include <glib/gi18n.h>
#include <math.h>

/* A tick is lost if most other ranks wait in it. This much of the function's time must be lost; not
 * all of it is, since the others finish their own work before they wait. */
#define LOST_SHARE 0.45
/* For this much of the function's time, most ranks must be elsewhere. Otherwise it is common work.
 */
#define ALONE_SHARE 0.75
/* Of the recording. A smaller loss is not worth a finding. */
#define LEAST_LOST_SHARE 0.15
/* A rank is blamed if it has this part of an even share of the function's time. */
#define BLAMED_PART (1.0 / 3)
/* Ranks that take turns on a core also work alone, but only for a time slice. */
#define SHORTEST_STAY_TICKS 2.5
#define MOST_TICKS (1 << 22)

typedef struct
{
  const StkActivity *activity;
  const StkPeerWaits *waits;
  double interval;
  guint n_ticks;
  guint32 *n_waiting; /* for each tick */
} Timeline;

static const StkThreadActivity *
get_lead (const Timeline *self, guint member)
{
  return ((const StkProcessActivity *) self->waits->members->pdata[member])->lead;
}

static guint
get_tick (const Timeline *self, double time)
{
  return (guint) CLAMP (round ((time - self->activity->profile->start) / self->interval), 0,
                        self->n_ticks);
}

static void
count_waiting (Timeline *self, const StkThreadActivity *lead)
{
  const GArray *spans = stk_activity_spans (self->activity, lead);

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (stk_peer_waits_contain (self->waits, lead, stk_span_get_stack (span)))
        for (guint tick = get_tick (self, span->start); tick < get_tick (self, span->end); tick++)
          self->n_waiting[tick]++;
    }
}

static gboolean
is_lost (const Timeline *self, guint tick)
{
  return 2 * self->n_waiting[tick] > self->waits->members->len - 1;
}

/* Of the ticks in which ranks did not wait, by the user's frame. */
typedef struct
{
  StkTally *lost;
  StkTally *all; /* by function, as are the next */
  StkTally *stays;
} Work;

static void
add_work (const Timeline *self, const StkThreadActivity *lead, Work *work)
{
  const GArray *spans = stk_activity_spans (self->activity, lead);
  guint32 before = STK_NONE;

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      guint32 place, function = STK_NONE;
      guint n_lost = 0;

      /* A server's first rank keeps the others waiting while it has no requests. Collections are
       * for the rule `gc`, since the line in which they start is not at fault. */
      if (span->node != STK_ROOT
          && stk_profile_status (self->activity->profile, span->status)->state != STK_STATE_GC
          && stk_activity_classify (self->activity, lead, stk_span_get_stack (span)).wait
                 != STK_MEANING_IDLE
          && !stk_peer_waits_contain (self->waits, lead, stk_span_get_stack (span)))
        {
          place = stk_activity_own_place (self->activity, span->node);
          function = stk_profile_frame (self->activity->profile, place).function;
          for (guint tick = get_tick (self, span->start); tick < get_tick (self, span->end); tick++)
            n_lost += is_lost (self, tick);
          stk_tally_add (work->lost, place, n_lost);
          stk_tally_add (work->all, function, span->weight);
          stk_tally_add (work->stays, function, function != before);
        }
      before = function;
    }
}

/* The ticks, summed over the ranks, in which no more than half of them were in the function. */
static double
count_ticks_alone (const Timeline *self, guint32 function)
{
  g_autofree guint32 *counts = g_new0 (guint32, self->n_ticks + 1);
  double alone = 0;

  for (guint i = 0; i < self->waits->members->len; i++)
    {
      const StkThreadActivity *lead = get_lead (self, i);
      const GArray *spans = stk_activity_spans (self->activity, lead);

      for (guint j = 0; j < spans->len; j++)
        {
          const StkSpan *span = &g_array_index (spans, StkSpan, j);

          if (span->node == STK_ROOT
              || stk_peer_waits_contain (self->waits, lead, stk_span_get_stack (span))
              || stk_activity_function (self->activity,
                                        stk_activity_own_frame (self->activity, span->node))
                     != function)
            continue;
          for (guint tick = get_tick (self, span->start); tick < get_tick (self, span->end); tick++)
            counts[tick]++;
        }
    }
  for (guint tick = 0; tick < self->n_ticks; tick++)
    alone += 2 * counts[tick] <= self->waits->members->len ? counts[tick] : 0;
  return alone;
}

/* The threads that share the blame for the function. */
static GPtrArray *
list_visitors (const Timeline *self, guint32 function, double weight)
{
  GPtrArray *threads = g_ptr_array_new ();

  for (guint i = 0; i < self->waits->members->len; i++)
    {
      const StkThreadActivity *lead = get_lead (self, i);
      double own = 0;

      for (guint j = 0; j < lead->stacks->len; j++)
        if (stk_activity_function (
                self->activity,
                stk_activity_own_frame (self->activity, stk_activity_stack (lead, j).node))
            == function)
          own += stk_activity_stack (lead, j).weight;
      if (own >= BLAMED_PART * weight / self->waits->members->len)
        g_ptr_array_add (threads, (gpointer) lead);
    }
  return threads;
}

static void
report (const Timeline *self, const Work *work, StkTallyItem top, double lost_share,
        GPtrArray *findings)
{
  const StkActivity *activity = self->activity;
  guint32 function = stk_profile_frame (activity->profile, top.key).function;
  g_autoptr (GPtrArray)
      threads = list_visitors (self, function, stk_tally_get (work->all, function));
  StkFinding *finding = stk_finding_add (findings, &stk_rule_straggler, STK_SEVERITY_PROBLEM);
  g_autofree char *where = stk_name_frame_id (activity, top.key);
  g_autofree char *who = NULL;
  double stay = stk_tally_get (work->all, function) / stk_tally_get (work->stays, function)
                * self->interval;

  stk_finding_blame_threads (finding, activity, threads);
  stk_finding_locate (finding, activity, top.key);
  who = stk_name_processes (activity->capture, finding->processes, STK_NAME_OPENING);
  /* Translators: processes, a function with its file and line, a time, and a percentage. */
  stk_finding_say (
      finding,
      ngettext (
          "%s holds the others back in %s, for about %.0f ms at a time. That takes %.0f%% of the job’s time.",
          "%s take turns holding the others back in %s, for about %.0f ms at a time. That takes %.0f%% of the job’s time.",
          finding->processes->len),
      who, where, 1000 * stay, 100 * lost_share);
  stk_finding_measure (finding, "time_to_gain", _ ("Time to be gained"), STK_FIGURE_SHARE,
                       lost_share);
  stk_finding_advise (
      finding,
      _ ("Every step waits for its slowest rank. Do that work ahead of time in the background, or let all ranks do it in the same step."));
  if (threads->len == 1)
    stk_finding_allow_for_once (finding, activity, threads->pdata[0]);
}

gboolean
stk_find_moving_straggler (const StkActivity *activity, const StkPeerWaits *waits,
                           GPtrArray *findings)
{
  const StkProfile *profile = activity->profile;
  g_autoptr (StkTally) lost = stk_tally_new ();
  g_autoptr (StkTally) all = stk_tally_new ();
  g_autoptr (StkTally) stays = stk_tally_new ();
  g_autofree guint32 *n_waiting = NULL;
  Timeline timeline = { activity, waits, profile->interval };
  Work work = { lost, all, stays };
  StkTallyItem top;
  double in_function, lost_ticks = 0;

  for (guint i = 0; i < waits->members->len; i++)
    if (!stk_activity_has_trace (activity, waits->members->pdata[i]))
      return FALSE;
  if ((profile->end - profile->start) / profile->interval > MOST_TICKS)
    return FALSE;
  timeline.n_ticks = (guint) ((profile->end - profile->start) / profile->interval);
  timeline.n_waiting = n_waiting = g_new0 (guint32, timeline.n_ticks + 1);
  for (guint i = 0; i < waits->members->len; i++)
    count_waiting (&timeline, get_lead (&timeline, i));
  for (guint i = 0; i < waits->members->len; i++)
    add_work (&timeline, get_lead (&timeline, i), &work);

  top = stk_top_function (activity, lost);
  if (top.key == STK_NONE)
    return FALSE;
  in_function = stk_tally_get (all, stk_profile_frame (profile, top.key).function);
  for (guint tick = 0; tick < timeline.n_ticks; tick++)
    lost_ticks += is_lost (&timeline, tick) && n_waiting[tick] < waits->members->len;
  lost_ticks *= top.weight / lost->total;
  if (top.weight < LOST_SHARE * in_function || lost_ticks < LEAST_LOST_SHARE * timeline.n_ticks
      || in_function < SHORTEST_STAY_TICKS
                           * stk_tally_get (stays, stk_profile_frame (profile, top.key).function)
      || count_ticks_alone (&timeline, stk_profile_frame (profile, top.key).function)
             < ALONE_SHARE * in_function)
    return FALSE;
  report (&timeline, &work, top, lost_ticks / timeline.n_ticks, findings);
  return TRUE;
}
