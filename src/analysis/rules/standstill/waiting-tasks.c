#include "config.h"

#include "analysis/rules/standstill/waiting-tasks.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"
#include "analysis/rules/standstill/impasse.h"

#include <glib/gi18n.h>
#include <string.h>

/* Fewer can be a passing queue. */
#define FEWEST_QUEUED 4
#define MOST_LISTED 4
/* Dumps that are closer together cannot show that nothing moves. */
#define LEAST_SECONDS 2
/* A loop that needs less of a core than this mostly waits for what its tasks await. */
#define IDLE_LOOP_CORES 0.2
/* With more, it could not serve many more connections anyway. */
#define BUSY_LOOP_CORES 0.5

static StkFinding *
add_finding (StkProcessActivity *process, const StkTaskPlace *place, const StkRule *rule,
             StkSeverity severity, GPtrArray *findings)
{
  StkFinding *finding = stk_finding_add (findings, rule, severity);
  g_autoptr (GPtrArray) alone = g_ptr_array_new ();

  g_ptr_array_add (alone, process);
  stk_finding_blame (finding, alone);
  stk_finding_locate_dump_frame (finding, place->frame);
  stk_finding_measure (finding, "tasks", _ ("Tasks that wait"), STK_FIGURE_COUNT, place->count);
  return finding;
}

static StkFinding *
begin_finding (const StkActivity *activity, StkProcessActivity *process, const StkTaskPlace *place,
               const StkRule *rule, gboolean certain, GPtrArray *findings)
{
  StkFinding *finding = add_finding (process, place, rule,
                                     certain ? STK_SEVERITY_PROBLEM : STK_SEVERITY_INFO, findings);
  g_autofree char *who = stk_name_activity (activity, process, STK_NAME_OPENING);

  finding->inconclusive = !certain;
  process->explained = certain;
  if (!certain)
    stk_finding_say (finding, ngettext ("%s may be stuck.", "%s may be stuck.", 1), who);
  return finding;
}

static void
say_place (const StkActivity *activity, const StkProcessActivity *process,
           const StkTaskPlace *place, StkFinding *finding)
{
  g_autofree char *who = stk_name_activity (activity, process, STK_NAME_WITHIN);
  g_autofree char *where = stk_name_dump_frame (place->frame);
  g_autofree char *callee = place->callee != NULL ? stk_name_dump_frame (place->callee) : NULL;

  if (callee != NULL)
    /* Translators: a number, a process, and two functions with their files and lines. */
    stk_finding_say (finding,
                     ngettext ("%u task of %s waits in %s for %s.",
                               "%u tasks of %s wait in %s for %s.", place->count),
                     place->count, who, where, callee);
  else
    stk_finding_say (
        finding,
        ngettext ("%u task of %s waits in %s.", "%u tasks of %s wait in %s.", place->count),
        place->count, who, where);
}

/* Whether any sample shows a task in the function, which would then have got through. */
static gboolean
was_entered (const StkActivity *activity, const StkProcessActivity *process,
             const StkTaskPlace *place)
{
  const StkThreadActivity *loop = stk_find_loop_thread (activity, process);

  for (guint i = 0; loop != NULL && i < loop->stacks->len; i++)
    for (guint32 node = stk_activity_stack (loop, i).node; node != STK_ROOT;
         node = stk_profile_parent (activity->profile, node))
      {
        StkFrame frame = stk_profile_leaf (activity->profile, node);
        const StkFunction *function = stk_profile_function (activity->profile, frame.function);

        if (frame.line > place->frame->line && g_str_equal (function->name, place->frame->name)
            && g_str_equal (function->file, place->frame->file))
          return TRUE;
      }
  return FALSE;
}

static guint
count_past (const StkProcessActivity *process, const StkTaskPlace *place)
{
  return MAX (stk_task_place_count_past (place, process->recorded->dump),
              stk_task_place_count_past (place, process->recorded->start_dump));
}

/* The same tasks waited there at both ends of the recording, and none was seen to get through. */
static gboolean
is_shut_out (const StkActivity *activity, const StkProcessActivity *process,
             const StkTaskPlace *place)
{
  return place->own && place->acquires && place->same_ones && place->count >= place->count_before
         && count_past (process, place) == 0 && !was_entered (activity, process, place);
}

static gboolean
awaits_lock (const StkTaskPlace *place)
{
  if (place->callee == NULL)
    return place->sample->acquiring;
  return g_str_has_suffix (place->callee->file, "asyncio/locks.py");
}

/* A task that has a lock and waits for none may well release it in time. One in a long request may
 * have taken it without `async with`. NULL if there is neither. */
static const StkTaskPlace *
find_holder (const GArray *places)
{
  for (guint i = 0; i < places->len; i++)
    {
      const StkTaskPlace *place = &g_array_index (places, StkTaskPlace, i);

      if (place->own && !place->acquires
          && (place->sample->in_lock || (place->external && place->same_ones)))
        return place;
    }
  return NULL;
}

static void
say_holder (const StkTaskPlace *holder, StkFinding *finding)
{
  g_autofree char *where = stk_name_dump_frame (holder->frame);

  /* Translators: %s is a function with its file and line. */
  stk_finding_say (finding, _ ("The task in %s may hold what they wait for."), where);
}

static gboolean
find_crossed_locks (StkActivity *activity, StkProcessActivity *process, const GArray *places,
                    GPtrArray *findings)
{
  g_autoptr (GPtrArray) gates = g_ptr_array_new ();
  const StkTaskPlace *holder = find_holder (places);
  StkFinding *finding;

  for (guint i = 0; i < places->len; i++)
    {
      StkTaskPlace *place = &g_array_index (places, StkTaskPlace, i);

      if (awaits_lock (place) && is_shut_out (activity, process, place))
        g_ptr_array_add (gates, place);
    }
  if (gates->len < 2)
    return FALSE;
  finding = begin_finding (activity, process, gates->pdata[0],
                           holder == NULL ? &stk_rule_deadlock : &stk_rule_stuck, holder == NULL,
                           findings);
  stk_finding_say (finding, "%s",
                   _ ("The same tasks waited for locks at both ends of the recording."));
  say_place (activity, process, gates->pdata[0], finding);
  say_place (activity, process, gates->pdata[1], finding);
  if (holder != NULL)
    say_holder (holder, finding);
  stk_finding_advise (
      finding,
      holder != NULL
          ? _ ("Hold the lock for less time, above all not across I/O, or split it.")
          : _ (
              "Take these locks in the same order everywhere, or release the first before the call that takes the second."));
  return TRUE;
}

/* In a server, clients wait meanwhile. A batch job's own semaphore limits its tasks on purpose, but
 * a pool's size is a library's setting, which matters while the loop has time to spare. */
static gboolean
is_unwanted_limit (const StkActivity *activity, const StkProcessActivity *process,
                   const StkTaskPlace *place)
{
  const StkThreadActivity *loop = stk_find_loop_thread (activity, process);

  return stk_loop_listens (activity, loop)
         || (loop != NULL && place->needs_connection && loop->cores < BUSY_LOOP_CORES
             && !stk_stall_is_long_sleep (&loop->stall));
}

static gboolean
find_queue (StkActivity *activity, StkProcessActivity *process, const GArray *places,
            const StkTaskPlace *place, GPtrArray *findings)
{
  const StkRecordedProcess *recorded = process->recorded;
  const StkTaskPlace *holder = find_holder (places);
  gboolean is_held = awaits_lock (place) && holder != NULL && holder->sample->in_lock;
  guint n_queued = MIN (place->count, place->count_before);
  StkFinding *finding;

  if ((n_queued >= FEWEST_QUEUED || awaits_lock (place)) && is_shut_out (activity, process, place))
    {
      finding = begin_finding (activity, process, place, &stk_rule_stuck,
                               n_queued >= FEWEST_QUEUED && !is_held, findings);
      say_place (activity, process, place, finding);
      stk_finding_say (
          finding, _ ("They were there %.0f s earlier too, and no task was seen past that line."),
          recorded->seconds);
      if (is_held)
        say_holder (holder, finding);
      stk_finding_advise (
          finding,
          _ ("Look for a return or an exception that skips the release, and take it with “async with”. If these tasks hold another lock meanwhile, take both in the same order everywhere."));
      return TRUE;
    }
  if (!place->own || !place->acquires || n_queued < MAX (FEWEST_QUEUED, count_past (process, place))
      || stk_queue_drains (place->count_before, place->count)
      || !is_unwanted_limit (activity, process, place))
    return FALSE;
  finding = begin_finding (activity, process, place, &stk_rule_saturated, TRUE, findings);
  say_place (activity, process, place, finding);
  stk_finding_say (
      finding,
      _ ("At the start of the recording there were %u, so requests queue there all the time."),
      place->count_before);
  stk_finding_advise (
      finding,
      place->needs_connection
          ? _ ("Give each connection back before doing anything slow, or make the pool larger.")
          : _ ("Release what they wait for before awaiting anything slow, or raise its limit."));
  return TRUE;
}

static gboolean
has_blocked_child (const StkActivity *activity, const StkProcessActivity *process)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkStall *stall = &((const StkThreadActivity *) process->threads->pdata[i])->stall;

      if (stk_stall_is_long_sleep (stall)
          && (stk_activity_status (activity, stall->stack)->wait.flags & STK_WAIT_PEER_WRITES))
        return TRUE;
    }
  return FALSE;
}

/* asyncio stops reading a child's pipe once its buffer is full, until a task takes from that. */
static gboolean
find_unread_child (StkActivity *activity, StkProcessActivity *process, const GArray *places,
                   GPtrArray *findings)
{
  const StkThreadActivity *loop = stk_find_loop_thread (activity, process);
  const StkTaskPlace *awaits_end = NULL;
  StkFinding *finding;

  for (guint i = 0; i < places->len; i++)
    {
      const StkTaskPlace *place = &g_array_index (places, StkTaskPlace, i);

      if (place->own && place->same_ones && place->callee != NULL
          && g_str_equal (place->callee->name, "wait")
          && g_str_has_suffix (place->callee->file, "asyncio/subprocess.py"))
        awaits_end = place;
    }
  /* A loop that wakes may have a task that reads the output, only slowly. */
  if (awaits_end == NULL || !has_blocked_child (activity, process) || loop == NULL
      || !stk_stall_is_long_sleep (&loop->stall))
    return FALSE;
  finding = begin_finding (activity, process, awaits_end, &stk_rule_deadlock, TRUE, findings);
  say_place (activity, process, awaits_end, finding);
  stk_finding_say (finding, "%s",
                   _ ("That program in turn waits for it to read from a full pipe."));
  stk_finding_advise (
      finding,
      _ ("A pipe holds only 64 kB. Use communicate(), which reads all of the child’s output while it waits."));
  return TRUE;
}

/* A timeout would be a timer of the loop, so a loop that sleeps without one shows that there is
 * none. */
static gboolean
find_unanswered (StkActivity *activity, StkProcessActivity *process, const StkTaskPlace *place,
                 GPtrArray *findings)
{
  const StkThreadActivity *loop = stk_find_loop_thread (activity, process);
  StkFinding *finding;

  if (!place->own || !place->requests || loop == NULL || !loop->stall.asleep
      || loop->stall.seconds < STK_LONG_REQUEST_SECONDS
      || (stk_activity_status (activity, loop->stall.stack)->flags & STK_SAMPLE_TIMED))
    return FALSE;
  finding = begin_finding (activity, process, place, &stk_rule_stuck, TRUE, findings);
  say_place (activity, process, place, finding);
  stk_finding_say (finding, _ ("No answer has come for %.0f s, and the request has no timeout."),
                   loop->stall.seconds);
  stk_finding_advise (finding, _ ("Check the other end, and give that call a timeout."));
  return TRUE;
}

/* An idle pool cannot, but a thread that waits for a child, a pipe or a timer can. */
static gboolean
can_wake_loop (const StkActivity *activity, const StkThreadActivity *thread)
{
  const StkStatus *status = stk_profile_status (activity->profile, thread->usual_status);

  return thread->resting < thread->total || status->wait.kind != STK_WAIT_LOCK
         || ((status->flags & STK_SAMPLE_TIMED) && !activity->classes[thread->usual].in_pool);
}

/* Its loop sleeps without a timer or a connection, and no other thread can wake it. */
static gboolean
sleeps_for_good (const StkActivity *activity, const StkProcessActivity *process,
                 const GArray *places)
{
  const StkThreadActivity *loop = stk_find_loop_thread (activity, process);
  const StkStatus *status = loop != NULL ? stk_activity_status (activity, loop->stall.stack) : NULL;

  if (loop == NULL || !stk_stall_is_long_sleep (&loop->stall) || status->wait.kind != STK_WAIT_POLL
      || (status->flags & STK_SAMPLE_TIMED) || status->wait.flags != 0)
    return FALSE;
  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread != loop && !thread->ended && can_wake_loop (activity, thread))
        return FALSE;
    }
  for (guint i = 0; i < places->len; i++)
    if (g_array_index (places, StkTaskPlace, i).external
        || g_array_index (places, StkTaskPlace, i).sleeps)
      return FALSE;
  return TRUE;
}

static void
report_sleeping_loop (StkActivity *activity, StkProcessActivity *process, const GArray *places,
                      GPtrArray *findings)
{
  const StkTaskPlace *best = NULL;
  StkFinding *finding;

  /* A task that only gathers the others waits in no library function. */
  for (guint i = 0; i < places->len; i++)
    {
      const StkTaskPlace *place = &g_array_index (places, StkTaskPlace, i);

      if (place->own && (best == NULL || (best->callee == NULL && place->callee != NULL)))
        best = place;
    }
  if (best == NULL)
    return;
  /* Native code may complete a bare future from a thread of its own. */
  finding = begin_finding (activity, process, best, &stk_rule_stuck,
                           best->callee != NULL || !stk_activity_has_native_threads (process),
                           findings);
  stk_finding_say (
      finding, "%s",
      _ ("Nothing is left that could wake the event loop: it has no timer and no connection."));
  say_place (activity, process, best, finding);
  for (guint i = 0; i < MIN (places->len, MOST_LISTED); i++)
    if (&g_array_index (places, StkTaskPlace, i) != best
        && g_array_index (places, StkTaskPlace, i).own)
      say_place (activity, process, &g_array_index (places, StkTaskPlace, i), finding);
  stk_finding_advise (
      finding,
      _ ("Look for a task that ended with an exception which nobody retrieved, or for a path that skips the put(), task_done(), set() or release() that this line waits for."));
}

void
stk_find_waiting_tasks (StkActivity *activity, GPtrArray *findings)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      StkProcessActivity *process = &activity->processes[i];
      g_autoptr (GArray) places = NULL;
      gboolean found;

      if (!stk_activity_has_trace (activity, process) || process->explained
          || process->recorded->seconds < LEAST_SECONDS)
        continue;
      places = stk_task_places_find (process);
      found = find_crossed_locks (activity, process, places, findings)
              || find_unread_child (activity, process, places, findings);
      for (guint j = 0; j < places->len && !found; j++)
        found = find_unanswered (activity, process, &g_array_index (places, StkTaskPlace, j),
                                 findings);
      for (guint j = 0; j < places->len && !found; j++)
        found = find_queue (activity, process, places, &g_array_index (places, StkTaskPlace, j),
                            findings);
      if (!found && sleeps_for_good (activity, process, places))
        report_sleeping_loop (activity, process, places, findings);
    }
}

/* The place of the most tasks that await something other than a timer or each other. */
static const StkTaskPlace *
find_awaited_call (const GArray *places)
{
  for (guint i = 0; i < places->len; i++)
    {
      const StkTaskPlace *place = &g_array_index (places, StkTaskPlace, i);

      if (place->own && place->callee != NULL && !place->sleeps
          && (place->acquires || place->external
              || strstr (place->callee->file, "asyncio/") == NULL))
        return place;
    }
  return NULL;
}

gboolean
stk_find_waiting_client (StkActivity *activity, StkProcessActivity *process, GPtrArray *findings)
{
  const StkThreadActivity *loop = stk_activity_has_trace (activity, process)
                                      ? stk_find_loop_thread (activity, process)
                                      : NULL;
  g_autoptr (GArray) places = stk_task_places_find (process);
  const StkTaskPlace *place = find_awaited_call (places);
  StkFinding *finding;

  if (loop == NULL || place == NULL || loop->cores > IDLE_LOOP_CORES
      || stk_loop_listens (activity, loop))
    return FALSE;
  finding = add_finding (process, place, &stk_rule_blocking, STK_SEVERITY_INFO, findings);
  finding->weight = loop->total;
  finding->inconclusive = place->same_ones && loop->stall.whole && loop->stall.asleep;
  say_place (activity, process, place, finding);
  stk_finding_say (finding, "%s", _ ("The event loop has next to nothing to compute."));
  stk_finding_advise (
      finding,
      finding->inconclusive
          ? _ (
              "One call lasted for the whole recording. If it waits for work, record again under load. Otherwise find out why it does not return, and give it a timeout.")
          : _ (
              "What it awaits sets the pace. If it waits for work, record again under load. Otherwise let more of those calls run at once."));
  return TRUE;
}
