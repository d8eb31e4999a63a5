#include "config.h"

#include "analysis/rules/standstill/hang-text.h"

#include <glib/gi18n.h>

/* A function with this much of a thread's time is one that it hardly ever leaves. */
#define ENCLOSING_SHARE 0.85

/* Under a trainer every rank is on the same line of the user's, so it names the library's too. */
static char *
name_stop (const StkActivity *activity, guint32 node)
{
  guint32 own_frame = stk_activity_own_frame (activity, node);
  guint32 inner = stk_activity_title_frame (activity, node);
  g_autofree char *own = stk_name_own_place (activity, node);
  g_autofree char *library = NULL;

  if (activity->classes[inner].own)
    inner = stk_activity_wait_frame (activity, node);
  if (inner == own_frame || activity->classes[inner].own)
    return g_steal_pointer (&own);
  library = stk_name_frame_id (activity, stk_activity_frame (activity, inner));
  /* Translators: two functions, each with its file and line. The first calls the second. */
  return g_strdup_printf (_ ("%s, inside %s"), own, library);
}

void
stk_hang_say_waiting (const StkStandstill *standstill, StkFinding *finding)
{
  const StkActivity *activity = standstill->activity;
  const StkPlace *waiting = standstill->waiting;

  g_autofree char *who = stk_name_activities (activity, waiting->members, STK_NAME_OPENING);
  g_autofree char *where = name_stop (activity, waiting->node);

  /* Translators: processes, then a function with its file and line. */
  stk_finding_say (finding, ngettext ("%s waits in %s.", "%s wait in %s.", waiting->members->len),
                   who, where);
  stk_finding_measure (finding, "waiting", _ ("Processes that wait"), STK_FIGURE_COUNT,
                       waiting->members->len);
  stk_finding_note (finding, "waiting_in", _ ("They wait in"), where);
}

/* The innermost frame of the user's that a thread in motion hardly ever leaves. */
static guint32
find_enclosing_frame (const StkActivity *activity, const StkThreadActivity *thread)
{
  guint32 own_frame = stk_activity_own_frame (activity, thread->usual);

  while (stk_activity_weigh_function (activity, thread, stk_activity_function (activity, own_frame))
         < ENCLOSING_SHARE * thread->total)
    {
      guint32 outer = stk_activity_own_caller (activity, own_frame);

      if (outer == STK_NONE)
        break;
      own_frame = outer;
    }
  return own_frame;
}

gboolean
stk_hang_has_left (StkStackClass stack_class)
{
  return stk_stack_class_meets_peers (stack_class)
         || (stack_class.own_frame == STK_NONE && stack_class.wait == STK_MEANING_JOIN);
}

guint32
stk_hang_find_absent_frame (const StkStandstill *standstill)
{
  const StkActivity *activity = standstill->activity;
  g_autoptr (StkTally) sites = stk_tally_new ();

  for (guint i = 0; i < standstill->absent->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (standstill->absent, i);
      guint32 node = stk_standstill_find_stack (activity, process);
      guint32 own_frame = node != STK_NONE ? stk_activity_own_frame (activity, node)
                                           : find_enclosing_frame (activity, process->lead);

      stk_tally_add (sites, stk_activity_frame (activity, own_frame), 1);
    }
  return stk_top_function (activity, sites).key;
}

static void
say_target (const StkActivity *activity, const StkProcessActivity *process, StkFinding *finding)
{
  g_autofree char *what = stk_wait_describe (
      &stk_activity_status (activity, process->lead->stall.stack)->wait);

  if (what != NULL)
    /* Translators: an address, a path or a process. */
    stk_finding_say (finding, _ ("There it waits on %s."), what);
  else if (process->lead->stall.stack.node != STK_NONE
           && stk_activity_classify (activity, process->lead, process->lead->stall.stack).wait
                  == STK_MEANING_LOCK)
    stk_finding_say (finding, "%s", _ ("There it waits for a lock."));
}

static void
say_standing_worker (const StkActivity *activity, const StkProcessActivity *worker,
                     StkFinding *finding)
{
  guint32 node = stk_standstill_find_stack (activity, worker);
  g_autofree char *who = stk_name_activity (activity, worker, STK_NAME_WITHIN);
  g_autofree char *where = name_stop (activity, node);

  stk_finding_locate (finding, activity, stk_activity_own_place (activity, node));
  stk_finding_show (finding, activity, worker->lead);
  /* Translators: a process, then a function with its file and line. */
  stk_finding_say (finding,
                   _ ("The batch that it waits for is made by %s, which stands still in %s."), who,
                   where);
}

/* Python waits for the other threads once the main one has run its program. */
static gboolean
has_finished (const StkActivity *activity, const StkProcessActivity *process)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread->main && thread != process->lead && thread->stall.stack.node != STK_NONE)
        return activity->classes[thread->stall.stack.node].own_frame == STK_NONE
               && stk_activity_classify (activity, thread, thread->stall.stack).wait
                      == STK_MEANING_JOIN;
    }
  return FALSE;
}

void
stk_hang_say_absent (const StkStandstill *standstill, StkFinding *finding)
{
  const StkActivity *activity = standstill->activity;
  guint32 frame = stk_hang_find_absent_frame (standstill);
  g_autofree char *who = stk_name_activities (activity, standstill->absent, STK_NAME_OPENING);
  guint32 first = stk_standstill_find_stack (activity, standstill->absent->pdata[0]);
  g_autofree char *where = first != STK_NONE && stk_activity_own_place (activity, first) == frame
                               ? name_stop (activity, first)
                               : stk_name_frame_id (activity, frame);
  const StkProcessActivity *worker;
  guint n = standstill->absent->len;
  gboolean left = TRUE;

  for (guint i = 0; i < n; i++)
    {
      guint32 node = stk_standstill_find_stack (activity,
                                                g_ptr_array_index (standstill->absent, i));

      left &= node != STK_NONE && stk_hang_has_left (activity->classes[node]);
    }
  stk_finding_locate (finding, activity, frame);

  if (standstill->stopped->len > 0)
    {
      /* Translators: processes, then a function with its file and line. */
      stk_finding_say (finding,
                       ngettext ("%s was stopped by a signal or a debugger, in %s.",
                                 "%s were stopped by a signal or a debugger, in %s.", n),
                       who, where);
      stk_finding_advise (
          finding,
          stk_standstill_is_at_prompt (activity, standstill->absent->pdata[0])
              ? _ (
                  "Remove the breakpoint, or set PYTHONBREAKPOINT=0 so that breakpoint() does nothing.")
              : _ (
                  "Continue it with kill -CONT, and find out what stopped it: a debugger, Ctrl-Z, or reading from the terminal in the background."));
      return;
    }
  if (has_finished (activity, standstill->absent->pdata[0]))
    {
      g_autofree char *within = stk_name_activities (activity, standstill->absent, STK_NAME_WITHIN);

      /* Translators: processes, then a function with its file and line. */
      stk_finding_say (
          finding,
          ngettext (
              "The program of %s has ended, perhaps with an exception; only a thread in %s is left.",
              "The programs of %s have ended, perhaps with an exception; only threads in %s are left.",
              n),
          within, where);
      stk_finding_advise (
          finding,
          _ ("Read its log. Make that thread a daemon thread, so that a rank that fails exits, and the launcher ends the job."));
      return;
    }
  if (left)
    {
      /* Translators: processes, then a function with its file and line. */
      stk_finding_say (finding,
                       ngettext ("%s has left the others and waits elsewhere, in %s.",
                                 "%s have left the others and wait elsewhere, in %s.", n),
                       who, where);
      stk_finding_advise (
          finding,
          _ ("Every rank must make the same collective calls in the same order. Look for a rank that gets fewer batches, or takes another branch."));
      return;
    }
  /* Translators: processes, then a function with its file and line. */
  stk_finding_say (
      finding,
      ngettext ("%s has not arrived: it is in %s.", "%s have not arrived: they are in %s.", n), who,
      where);
  worker = stk_standstill_find_loader_worker (activity, standstill->absent->pdata[0]);
  if (worker != NULL)
    say_standing_worker (activity, worker, finding);
  say_target (activity, worker != NULL ? worker : standstill->absent->pdata[0], finding);
  stk_finding_advise (
      finding, _ ("Find out what that line waits for; a dump with locals shows its variables."));
}

void
stk_hang_say_gone (const StkStandstill *standstill, StkFinding *finding)
{
  const GArray *missing = standstill->missing;
  g_autofree char *who = NULL;

  if (standstill->exited->len > 0)
    {
      who = stk_name_activities (standstill->activity, standstill->exited, STK_NAME_OPENING);
      stk_finding_blame (finding, standstill->exited);
      stk_finding_say (
          finding,
          ((StkProcessActivity *) standstill->exited->pdata[0])->recorded->exited
              ? ngettext ("%s has exited.", "%s have exited.", standstill->exited->len)
              : ngettext (
                  "%s runs no Python code any more: its program has ended, perhaps with an exception.",
                  "%s run no Python code any more: their programs have ended, perhaps with an exception.",
                  standstill->exited->len),
          who);
    }
  else if (missing->len > 0)
    {
      who = stk_name_ranks (missing, STK_NAME_OPENING);
      g_array_append_vals (finding->ranks, missing->data, missing->len);
      stk_finding_say (finding,
                       ngettext ("%s is missing: it has exited, or was not recorded.",
                                 "%s are missing: they have exited, or were not recorded.",
                                 missing->len),
                       who);
    }
  else
    {
      stk_finding_blame (finding, standstill->waiting->members);
      stk_finding_locate (finding, standstill->activity, standstill->waiting->frame);
      stk_finding_advise (
          finding,
          stk_place_is_python_barrier (standstill->waiting)
              ? _ (
                  "A barrier waits for all its parties. Look in the log for a thread or process that ended with an exception, and call abort() on the barrier when one does.")
              : _ (
                  "Record every rank of the job. If they all wait here, check the network and the devices, that all pass the same group and shapes, and that no two receive before they send; NCCL_DEBUG=INFO and TORCH_DISTRIBUTED_DEBUG=DETAIL help."));
      return;
    }
  stk_finding_advise (
      finding,
      _ ("Read the log of the process that is gone. One that gets fewer batches than the others leaves the loop early and ends."));
}
