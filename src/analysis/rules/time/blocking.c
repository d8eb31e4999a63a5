/* Where working threads wait, and for what. */
#include "config.h"

#include "analysis/activity/tasks.h"
#include "analysis/rules/standstill/waiting-tasks.h"
#include "analysis/rules/step-text.h"
#include "analysis/rules/time/convoy.h"
#include "analysis/rules/time/long-turns.h"
#include "analysis/rules/time/round-trips.h"
#include "analysis/rules/time/workload.h"
#include "analysis/rules/waits.h"

#include <glib/gi18n.h>

/* Removing a smaller wait gains too little to be worth a finding. */
#define LEAST_SHARE 0.15
/* A share from fewer samples is off by a quarter or more. */
#define FEWEST_SAMPLES 15
#define MOST_FINDINGS 3
/* A cause that is known for this much of a function's waiting stands for the rest. */
#define KNOWN_SHARE 0.1
/* A call that holds an event loop up for this share of the time delays every request. */
#define LOOP_SHARE 0.25
/* With this share at a lock, nobody was seen to work behind it. */
#define LOCKED_OUT_SHARE 0.98

/* Translators: in these sentences the first %s names processes, as in "ranks 0-2", and the second
 * a function with its file and line. */
static const struct
{
  const char *summary;
  const char *advice;
} texts[STK_N_MEANINGS] = {
  [STK_MEANING_DEVICE] = { N_ ("%.0f%% of the working time of %s goes to waiting for the GPU in %s."),
                           N_ ("The GPU sets the pace, which is how it should be. Which kernels take the time is for torch.profiler or Nsight Systems to show. If the GPU is not busy, read values back less often.") },
  [STK_MEANING_NETWORK] = { N_ ("%.0f%% of the working time of %s goes to waiting for the network in %s."),
                            N_ ("Reuse connections, make fewer and larger requests, or make them at the same time.") },
  [STK_MEANING_DATABASE] = { N_ ("%.0f%% of the working time of %s goes to waiting for the database in %s."),
                             N_ ("Look for a query inside a loop, and for a missing index.") },
  [STK_MEANING_DISK] = { N_ ("%.0f%% of the working time of %s goes to waiting for files in %s."),
                         N_ ("Read and write in larger pieces, keep what is read often, or use a faster disk.") },
  [STK_MEANING_SUBPROCESS] = { N_ ("%.0f%% of the working time of %s goes to waiting for another program in %s."),
                               N_ ("Start that program less often or several at a time, or profile it.") },
  [STK_MEANING_SLEEP] = { N_ ("%.0f%% of the working time of %s goes to sleeping in %s."),
                          N_ ("If it polls or retries there, wait for the event itself or shorten the pause.") },
  [STK_MEANING_LOCK] = { N_ ("%.0f%% of the working time of %s goes to waiting for a lock in %s."),
                         N_ ("Hold the lock for less time, above all not across I/O, or split it.") },
  [STK_MEANING_PUT] = { N_ ("%.0f%% of the working time of %s goes to waiting for room in a pipe in %s."),
                        N_ ("Its reader is slower than this writer. Write less, or send the output to a file.") },
  [STK_MEANING_RESULT] = { N_ ("%.0f%% of the working time of %s goes to waiting for another thread or task in %s."),
                           N_ ("Start more of that work at once, or profile it.") },
  [STK_MEANING_BLOCKED] = { N_ ("%.0f%% of the working time of %s goes to a call that waits, in %s."),
                            N_ ("The call is written in C, such as a sleep, a lock or a read. That line shows which, and so does a recording with native frames.") },
};

typedef struct
{
  StkTally *frames;                /* all waits, by the user's frame */
  StkTally *in_tasks;              /* those that hold up an event loop, by function */
  StkTally *kinds[STK_N_MEANINGS]; /* by function */
} Waits;

static StkMeaning
find_cause (const StkActivity *activity, const StkThreadActivity *thread, StkStack stack)
{
  StkStackClass stack_class = stk_activity_classify (activity, thread, stack);
  guint32 node = stack.node;

  if (stack_class.context == STK_MEANING_DEVICE)
    return STK_MEANING_DEVICE;
  if (stk_stack_class_meets_peers (stack_class) || stack_class.context == STK_MEANING_LOADER)
    return STK_MEANING_NONE;
  if (stack_class.wait == STK_MEANING_PUT && stack_class.foreign)
    return STK_MEANING_PUT;
  /* Elsewhere, what counts is the work that such a thread waits for. */
  if (stk_stack_class_depends_on_others (stack_class)
      || activity->classes[node].wait == STK_MEANING_QUEUE)
    return stack_class.in_task ? STK_MEANING_RESULT : STK_MEANING_NONE;
  /* The kernel saw a pipe or a select() in a call of the user's, not a library's queue. */
  if (activity->classes[node].wait == STK_MEANING_NONE && stack_class.own_frame != STK_NONE
      && (stack_class.wait == STK_MEANING_POLL || stack_class.wait == STK_MEANING_QUEUE))
    return STK_MEANING_BLOCKED;
  if (stack_class.own_frame == STK_NONE && stack_class.wait == STK_MEANING_BLOCKED)
    return STK_MEANING_NONE;
  return texts[stack_class.wait].summary != NULL ? stack_class.wait : STK_MEANING_NONE;
}

static void
add_waits (const StkActivity *activity, const StkThreadActivity *thread, Waits *waits)
{
  gboolean has_other_tasks = stk_loop_has_other_tasks (activity, thread);

  for (guint i = 0; thread->process->sees_waits && i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);
      StkMeaning cause = find_cause (activity, thread, stack);
      guint32 own_frame;

      if (cause == STK_MEANING_NONE)
        continue;
      own_frame = stk_activity_own_frame (activity, stack.node);
      stk_tally_add (waits->frames, stk_activity_frame (activity, own_frame), stack.weight);
      stk_tally_add (waits->kinds[cause], stk_activity_function (activity, own_frame),
                     stack.weight);
      if (has_other_tasks && stk_activity_classify (activity, thread, stack).in_task
          && cause != STK_MEANING_DEVICE)
        stk_tally_add (waits->in_tasks, stk_activity_function (activity, own_frame),
                       stack.weight / thread->total);
    }
}

/* One thread's known cause stands for the others that wait in the same function. */
static StkMeaning
choose_cause (const Waits *waits, guint32 function, double weight)
{
  StkMeaning best = STK_MEANING_BLOCKED;
  double most = KNOWN_SHARE * weight;

  for (StkMeaning cause = STK_MEANING_DEVICE; cause < STK_MEANING_BLOCKED; cause++)
    if (stk_tally_get (waits->kinds[cause], function) > most)
      {
        best = cause;
        most = stk_tally_get (waits->kinds[cause], function);
      }
  return best;
}

static double
weigh_cause (const Waits *waits, guint32 function, StkMeaning cause)
{
  return stk_tally_get (waits->kinds[STK_MEANING_BLOCKED], function)
         + (cause != STK_MEANING_BLOCKED ? stk_tally_get (waits->kinds[cause], function) : 0);
}

/* One call that outlasts the recording says nothing about many or slow calls. */
static gboolean
is_one_wait (const StkActivity *activity, const StkFinding *finding)
{
  for (guint i = 0; i < finding->threads->len; i++)
    {
      const StkThreadActivity *thread =
          &activity->threads[g_array_index (finding->threads, guint32, i)];

      if (thread->steady < thread->total || thread->clock == NULL
          || stk_was_woken (activity, thread))
        return FALSE;
    }
  return TRUE;
}

/* The status in which the finding's function waited most, of those that name what they wait on. */
static const StkStatus *
find_usual_wait (const StkActivity *activity, const StkFinding *finding)
{
  g_autoptr (StkTally) statuses = stk_tally_new ();

  for (guint i = 0; i < finding->threads->len; i++)
    {
      const StkThreadActivity *thread =
          &activity->threads[g_array_index (finding->threads, guint32, i)];

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);
          const StkWait *wait = &stk_activity_status (activity, stack)->wait;

          if ((wait->target != NULL || wait->pids[0] != 0) && wait->kind != STK_WAIT_LOCK
              && stk_activity_function (activity, stk_activity_own_frame (activity, stack.node))
                     == finding->function_id)
            stk_tally_add (statuses, stack.status, stack.weight);
        }
    }
  return statuses->total > 0 ? stk_profile_status (activity->profile, stk_tally_top (statuses).key)
                             : NULL;
}

static void
say_target (const StkActivity *activity, StkFinding *finding)
{
  const StkStatus *status = find_usual_wait (activity, finding);
  g_autofree char *what = status != NULL ? stk_wait_describe (&status->wait) : NULL;

  if (what == NULL)
    return;
  /* Translators: an address, a path or a process. */
  stk_finding_say (finding, _ ("There it waits on %s."), what);
  stk_finding_note (finding, "target", _ ("Waits on"), what);
}

static void
report (const StkActivity *activity, const StkWorkload *workload, const Waits *waits,
        StkTallyItem top, GPtrArray *findings)
{
  guint32 function = stk_profile_frame (activity->profile, top.key).function;
  StkMeaning cause = choose_cause (waits, function, top.weight);
  double share = weigh_cause (waits, function, cause) / workload->total;
  StkFinding *finding = stk_workload_add_finding (workload, activity, findings, &stk_rule_blocking,
                                                  top.key, share);
  g_autofree char *who = stk_name_activities (activity, workload->processes, STK_NAME_WITHIN);
  g_autofree char *where = stk_name_frame_id (activity, top.key);

  stk_finding_say (finding, _ (texts[cause].summary), 100 * share, who, where);
  say_target (activity, finding);
  stk_finding_tell_steps (finding, activity, workload->processes->pdata[0]);
  stk_finding_note (finding, "cause", _ ("Waits for"), stk_meaning_to_string (cause));
  if (stk_tally_get (waits->in_tasks, finding->function_id) / workload->processes->len
      >= LOOP_SHARE)
    {
      finding->severity = STK_SEVERITY_PROBLEM;
      stk_finding_say (finding, "%s",
                       _ ("This blocks the event loop, so no other task runs meanwhile."));
      stk_finding_advise (
          finding,
          ((StkThreadActivity *) workload->threads->pdata[0])->hosts_greenlets
              ? _ (
                  "Monkey-patch before anything else is imported, use a client that knows greenlets, or run that call in the hub’s thread pool.")
              : _ ("Use the asynchronous form of that call, or run it with asyncio.to_thread()."));
    }
  else if ((finding->inconclusive = is_one_wait (activity, finding)))
    stk_finding_advise (
        finding,
        _ ("One call lasted for the whole recording. If it waits for work, record again under load. Otherwise find out why it does not return, and give it a timeout."));
  else if ((finding->inconclusive = cause == STK_MEANING_LOCK && share >= LOCKED_OUT_SHARE))
    stk_finding_advise (
        finding,
        _ ("It was hardly seen past that lock. Find out who holds it: another process, a thread that has ended, or the code that a signal handler interrupted."));
  else
    stk_finding_advise (finding, _ (texts[cause].advice));
}

static void
drop_function (const StkActivity *activity, StkTally *frames, guint32 function)
{
  for (guint32 i = 0; i < frames->n_items; i++)
    if (stk_profile_frame (activity->profile, frames->items[i].key).function == function)
      stk_tally_add (frames, frames->items[i].key, -frames->items[i].weight);
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (StkWorkload) workload = stk_workload_new (activity, peers);
  g_autoptr (StkTally) frames = stk_tally_new ();
  g_autoptr (StkTally) in_tasks = stk_tally_new ();
  Waits waits = { frames, in_tasks };
  guint32 chatty;

  for (StkMeaning cause = 0; cause < STK_N_MEANINGS; cause++)
    waits.kinds[cause] = stk_tally_new ();
  for (guint i = 0; i < workload->threads->len; i++)
    add_waits (activity, g_ptr_array_index (workload->threads, i), &waits);

  chatty = stk_find_round_trips (activity, workload, findings);
  drop_function (activity, frames, chatty);
  stk_find_long_turns (activity, workload, findings);
  if (workload->processes->len > 0 && frames->total < LEAST_SHARE * workload->ticks)
    stk_find_waiting_client (activity, workload->processes->pdata[0], findings);

  for (guint i = 0; i < MOST_FINDINGS; i++)
    {
      StkTallyItem top = stk_top_function (activity, frames);
      guint32 function;

      if (top.key == STK_NONE || top.weight < LEAST_SHARE * workload->total
          || top.weight / workload->total * workload->samples < FEWEST_SAMPLES)
        break;
      function = stk_profile_frame (activity->profile, top.key).function;
      if (choose_cause (&waits, function, top.weight) != STK_MEANING_LOCK
          || stk_tally_get (in_tasks, function) > 0
          || !stk_find_convoy (activity, workload, top, findings))
        report (activity, workload, &waits, top, findings);
      drop_function (activity, frames, function);
    }
  for (StkMeaning cause = 0; cause < STK_N_MEANINGS; cause++)
    stk_tally_free (waits.kinds[cause]);
}

const StkRule stk_rule_blocking = {
  .name = "blocking",
  .label = N_ ("Blocking Call"),
  .needs = STK_EVIDENCE_SAMPLES | STK_EVIDENCE_WAITS,
  .importance = 20,
  .run = run,
};
