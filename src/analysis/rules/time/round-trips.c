#include "config.h"

#include "analysis/rules/time/round-trips.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>
#include <math.h>

/* The line has this much of the working time, and is in the client's send or receive for this much
 * of its own. */
#define LEAST_SHARE 0.3
#define LEAST_EXCHANGE_SHARE 0.06
#define FEWEST_SAMPLES 5
/* The kernel counts how often a thread is woken. Many trips are this many for each second of work,
 * and for each stretch of it between waits for more. */
#define LEAST_TRIPS_A_SECOND 250
#define LEAST_TRIPS_A_STRETCH 25

typedef struct
{
  StkTally *lines;
  StkTally *exchanges; /* likewise by frame */
  StkTally *sends;     /* likewise */
  StkTally *statuses;
  double database;
  double trips;
  double seconds;
  guint n_stretches;
} Work;

static gboolean
is_exchange (const StkActivity *activity, StkStack stack)
{
  StkMeaning wait = activity->classes[stack.node].wait;
  StkStatusClass status = activity->status_classes[stack.status];

  return wait == STK_MEANING_DATABASE || wait == STK_MEANING_NETWORK
         || (status.state == STK_STATE_WAITING && status.wait == STK_MEANING_NETWORK
             && !status.accepted && !status.listens);
}

/* A send seldom waits, and a socket's has no frame. */
static gboolean
is_send (const StkActivity *activity, StkStack stack)
{
  const char *call = stk_activity_status (activity, stack)->call;

  return call != NULL && g_str_has_prefix (call, "send");
}

/* The line that awaits the answer, with the other sends and receives of its function. */
static double
weigh_trip (const StkActivity *activity, const Work *work, guint32 line)
{
  guint32 function = stk_profile_frame (activity->profile, line).function;
  double weight = stk_tally_get (work->lines, line);

  for (guint32 i = 0; i < work->lines->n_items; i++)
    {
      StkTallyItem other = work->lines->items[i];

      if (other.key != line
          && stk_profile_frame (activity->profile, other.key).function == function)
        weight += MAX (stk_tally_get (work->sends, other.key),
                       stk_tally_get (work->exchanges, other.key));
    }
  return weight;
}

static void
add_thread (const StkActivity *activity, const StkThreadActivity *thread, Work *work)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  gboolean was_idle = TRUE;

  work->trips += thread->counters->runs;
  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      StkStack stack = stk_span_get_stack (span);
      StkStackClass stack_class = stk_activity_classify (activity, thread, stack);
      gboolean idle = stk_stack_class_rests (stack_class) || stack_class.own_frame == STK_NONE;

      work->n_stretches += was_idle && !idle;
      was_idle = idle;
      if (idle || stack_class.in_task)
        continue;
      work->seconds += span->end - span->start;
      stk_tally_add (work->lines, stk_activity_own_place (activity, span->node), span->weight);
      if (is_send (activity, stack))
        stk_tally_add (work->sends, stk_activity_own_place (activity, span->node), span->weight);
      if (!is_exchange (activity, stack))
        continue;
      stk_tally_add (work->exchanges, stk_activity_own_place (activity, span->node), span->weight);
      work->database += activity->classes[span->node].wait == STK_MEANING_DATABASE ? span->weight
                                                                                   : 0;
      if (stk_activity_status (activity, stack)->wait.target != NULL)
        stk_tally_add (work->statuses, span->status, span->weight);
    }
}

static guint32
report (const StkActivity *activity, const StkWorkload *workload, const Work *work, guint32 line,
        GPtrArray *findings)
{
  double share = weigh_trip (activity, work, line) / workload->total;
  StkFinding *finding = stk_workload_add_finding (workload, activity, findings, &stk_rule_blocking,
                                                  line, share);
  gboolean database = work->database > work->exchanges->total / 2;
  g_autofree char *who = stk_name_activities (activity, workload->processes, STK_NAME_WITHIN);
  g_autofree char *where = stk_name_frame_id (activity, line);
  g_autofree char *what =
      work->statuses->total > 0 ? stk_wait_describe (
          &stk_profile_status (activity->profile, stk_tally_top (work->statuses).key)->wait)
                                : NULL;

  finding->importance++;
  /* Translators: a percentage, processes as in "ranks 0-2", a function with its file and line, and
   * a number. */
  stk_finding_say (
      finding,
      database
          ? _ (
              "%.0f%% of the working time of %s goes to many small queries in %s: up to %.0f round trips for each second of work.")
          : _ (
              "%.0f%% of the working time of %s goes to many small requests in %s: up to %.0f round trips for each second of work."),
      100 * share, who, where, work->trips / work->seconds);
  if (what != NULL)
    /* Translators: an address, a path or a process. */
    stk_finding_say (finding, _ ("They go to %s."), what);
  stk_finding_note (finding, "cause", _ ("Waits for"),
                    stk_meaning_to_string (database ? STK_MEANING_DATABASE : STK_MEANING_NETWORK));
  stk_finding_measure (finding, "round_trips_per_second", _ ("Round trips a second"),
                       STK_FIGURE_COUNT, round (work->trips / work->seconds));
  stk_finding_advise (
      finding,
      database
          ? _ (
              "That line queries inside a loop (the N+1 pattern). Get or write all rows at once: a join, select_related() or selectinload(), executemany(), or a pipeline.")
          : _ (
              "That line makes a request inside a loop. Send them as one batch, or several at a time."));
  return finding->function_id;
}

guint32
stk_find_round_trips (const StkActivity *activity, const StkWorkload *workload, GPtrArray *findings)
{
  g_autoptr (StkTally) lines = stk_tally_new ();
  g_autoptr (StkTally) exchanges = stk_tally_new ();
  g_autoptr (StkTally) sends = stk_tally_new ();
  g_autoptr (StkTally) statuses = stk_tally_new ();
  Work work = { lines, exchanges, sends, statuses };
  StkTallyItem top;

  for (guint i = 0; i < workload->threads->len; i++)
    if (((const StkThreadActivity *) workload->threads->pdata[i])->counters != NULL)
      add_thread (activity, workload->threads->pdata[i], &work);
  top = stk_tally_top (exchanges);
  if (top.weight < MAX (FEWEST_SAMPLES, LEAST_EXCHANGE_SHARE * stk_tally_get (lines, top.key))
      || weigh_trip (activity, &work, top.key) < LEAST_SHARE * workload->total
      || work.trips
             < MAX (LEAST_TRIPS_A_SECOND * work.seconds, LEAST_TRIPS_A_STRETCH * work.n_stretches))
    return STK_NONE;
  return report (activity, workload, &work, top.key, findings);
}
