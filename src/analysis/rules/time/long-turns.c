#include "config.h"

#include "analysis/rules/time/long-turns.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/activity/tasks.h"
#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* asyncio's debug mode calls a turn slow from this length too. */
#define LONG_TURN_SECONDS 0.1
/* Long turns that fill this much of the loop's time delay one request in five. */
#define LEAST_SHARE 0.2

typedef struct
{
  StkTally *frames; /* in long turns */
  double longest;
} Turns;

/* The user's outermost coroutine, which is the same for the whole of a turn. */
static guint32
find_turn (const StkActivity *activity, const StkThreadActivity *thread, const StkSpan *span)
{
  StkStackClass stack_class = stk_activity_classify (activity, thread, stk_span_get_stack (span));
  guint32 turn = STK_NONE;

  if (stack_class.wait != STK_MEANING_NONE || stk_stack_class_meets_peers (stack_class))
    return STK_NONE;
  for (guint32 node = span->node;
       node != STK_ROOT && (activity->classes[node].in_task || thread->hosts_greenlets);
       node = stk_profile_parent (activity->profile, node))
    if (activity->classes[node].own)
      turn = stk_activity_function (activity, node);
  return turn;
}

static void
add_turns (const StkActivity *activity, const StkThreadActivity *thread, Turns *turns)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  const StkSpan *all = (const StkSpan *) spans->data;

  for (guint first = 0, end; first < spans->len; first = end)
    {
      guint32 turn = find_turn (activity, thread, &all[first]);
      double running = 0;

      for (end = first; end < spans->len && find_turn (activity, thread, &all[end]) == turn; end++)
        if (stk_profile_status (activity->profile, all[end].status)->state != STK_STATE_QUEUED)
          running += all[end].end - all[end].start;
      if (turn == STK_NONE || running < LONG_TURN_SECONDS)
        continue;
      turns->longest = MAX (turns->longest, all[end - 1].end - all[first].start);
      for (guint i = first; i < end; i++)
        stk_tally_add (turns->frames, stk_activity_own_place (activity, all[i].node),
                       all[i].weight);
    }
}

void
stk_find_long_turns (const StkActivity *activity, const StkWorkload *workload, GPtrArray *findings)
{
  g_autoptr (StkTally) frames = stk_tally_new ();
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  Turns turns = { frames };
  StkFinding *finding;
  StkTallyItem top;

  for (guint i = 0; i < workload->processes->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (workload->processes, i);
      const StkThreadActivity *loop = stk_activity_has_trace (activity, process)
                                          ? stk_find_loop_thread (activity, process)
                                          : NULL;

      if (loop != NULL && stk_loop_has_other_tasks (activity, loop))
        add_turns (activity, loop, &turns);
    }
  top = stk_top_function (activity, frames);
  if (top.key == STK_NONE || workload->total == 0 || frames->total < LEAST_SHARE * workload->ticks)
    return;

  finding = stk_workload_add_finding (workload, activity, findings, &stk_rule_blocking, top.key,
                                      top.weight / workload->total);
  finding->severity = STK_SEVERITY_PROBLEM;
  /* This also tells the rule `hot` to leave the function alone. */
  finding->importance++;
  who = stk_name_activities (activity, workload->processes, STK_NAME_WITHIN);
  where = stk_name_frame_id (activity, top.key);
  /* Translators: a function with its file and line, processes as in "ranks 0-2", a time and a
   * percentage. */
  stk_finding_say (
      finding,
      _ ("%s computes on the event loop of %s for up to %.0f ms at a time, so no other task can run for %.0f%% of the time."),
      where, who, 1000 * turns.longest, 100 * frames->total / workload->ticks);
  stk_finding_note (finding, "cause", _ ("Waits for"), "cpu");
  stk_finding_measure (finding, "longest_turn", _ ("Longest turn"), STK_FIGURE_SECONDS,
                       turns.longest);
  stk_finding_advise (
      finding,
      _ ("Run it in a process pool with run_in_executor(), or in a thread if it releases the GIL; or cut it into pieces with an await between them."));
}
