#include "config.h"

#include "analysis/episodes/stall-text.h"

#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

#define MEGABYTE 1e6

static void
say_state (StkFinding *finding, const StkScene *scene, const StkStand *stand)
{
  const StkStatus *status = stk_activity_status (scene->activity, stand->stack);
  g_autofree char *what = stk_wait_describe (&status->wait);

  if (status->state == STK_STATE_STOPPED)
    stk_finding_say (finding, "%s", _ ("It had been stopped by a signal or a debugger."));
  else if (status->state == STK_STATE_GC)
    stk_finding_say (finding, "%s", _ ("It was collecting garbage."));
  else if (status->state == STK_STATE_GIL)
    stk_finding_say (finding, "%s", _ ("It was waiting for the GIL."));
  else if (status->state == STK_STATE_QUEUED)
    stk_finding_say (finding, "%s", _ ("It was waiting for a CPU core."));
  else if (status->state != STK_STATE_WAITING)
    stk_finding_say (finding, "%s", _ ("It was running, not waiting."));
  else if (what != NULL && (status->wait.flags & STK_WAIT_WRITING))
    /* Translators: an address, a path or a process. */
    stk_finding_say (finding, _ ("It was writing to %s."), what);
  else if (what != NULL)
    /* Translators: an address, a path or a process. */
    stk_finding_say (finding, _ ("It was waiting on %s."), what);
  else if (status->wait.kind == STK_WAIT_SLEEP)
    stk_finding_say (finding, "%s", _ ("It was sleeping."));
  if (what != NULL)
    stk_finding_note (finding, "waits_on", _ ("Waits on"), what);
}

static void
say_worker (StkFinding *finding, const StkScene *scene)
{
  g_autofree char *who = stk_name_activity (scene->activity, scene->worker.thread->process,
                                            STK_NAME_WITHIN);
  g_autofree char *where = stk_name_frame_id (scene->activity, scene->worker.frame);

  stk_finding_locate (finding, scene->activity, scene->worker.frame);
  stk_finding_show (finding, scene->activity, scene->worker.thread);
  /* Translators: a process, then a function with its file and line. */
  stk_finding_say (finding, _ ("It waited for its data loader, whose worker, %s, was in %s."), who,
                   where);
}

static void
say_past (StkFinding *finding, const StkScene *scene)
{
  double written = stk_scene_get_excess (scene, STK_COUNTER_WRITTEN);
  double before = scene->start - scene->stand.thread->process->recorded->offset;

  if (written >= MEGABYTE)
    stk_finding_say (finding, _ ("Meanwhile it wrote %.0f MB."), written / MEGABYTE);
  if (scene->visits.n_before == 0 && before >= 1)
    stk_finding_say (finding, _ ("That function was not seen in the %.0f s before."), before);
  else if (scene->visits.longest_before > 0
           && scene->visits.longest_before < (scene->end - scene->start) / 2)
    stk_finding_say (finding, _ ("Before, that function took at most %.2f s."),
                     scene->visits.longest_before);
}

static void
say_victims (StkFinding *finding, const StkScene *scene)
{
  const StkActivity *activity = scene->activity;

  if (scene->waiters->len > 0)
    {
      g_autofree char *who = stk_name_activities (activity, scene->waiters, STK_NAME_OPENING);
      g_autofree char *where = stk_name_frame_id (
          activity, stk_activity_frame (
                        activity, stk_activity_title_frame (activity, scene->waiting.stack.node)));

      /* Translators: processes, then a function with its file and line. */
      stk_finding_say (finding,
                       ngettext ("%s waited in %s.", "%s waited in %s.", scene->waiters->len), who,
                       where);
      stk_finding_measure (finding, "waiting", _ ("Processes that wait"), STK_FIGURE_COUNT,
                           scene->waiters->len);
    }
  else if (scene->stand.stack_class.in_task)
    stk_finding_say (finding, "%s", _ ("That held up the event loop, so no other task could run."));
}

static const char *
choose_advice (const StkScene *scene)
{
  StkState state = stk_activity_status (scene->activity, scene->stand.stack)->state;

  if (state == STK_STATE_STOPPED)
    return _ ("Find out what stopped it: a debugger, a profiler that pauses, or the scheduler.");
  if (state == STK_STATE_GC)
    return _ ("Keep fewer objects, or call gc.freeze() once the long-lived ones are loaded.");
  if (stk_stack_class_meets_peers (scene->stand.stack_class))
    return _ (
        "No watched rank was elsewhere. Check the network, the devices, and any rank that was not watched.");
  if (scene->stand.stack_class.in_task)
    return _ ("Move that call off the event loop, with asyncio.to_thread() or run_in_executor().");
  if (state == STK_STATE_WAITING)
    return _ ("Check the logs of what it waited for at that time, and give that call a timeout.");
  return _ (
      "Find out what made that call long, or move it out of the path that the job waits for.");
}

void
stk_finding_tell_stall (StkFinding *finding, const StkScene *scene, const char *when,
                        gboolean ongoing)
{
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  double seconds;
  guint n;

  g_return_if_fail (finding != NULL && scene != NULL && when != NULL);

  n = scene->culprits->len;
  seconds = scene->end - scene->start;
  who = n > 1 ? stk_name_activities (scene->activity, scene->culprits, STK_NAME_WITHIN)
              : stk_name_thread (scene->activity, scene->stand.thread, STK_NAME_WITHIN);
  where = stk_name_frame_id (scene->activity, scene->stand.frame);
  stk_finding_blame (finding, scene->culprits);
  stk_finding_show (finding, scene->activity, scene->stand.thread);
  stk_finding_locate (finding, scene->activity, scene->stand.frame);

  /* Translators: a time of day, processes, seconds, and a function with its file and line. */
  stk_finding_say (finding,
                   ongoing ? ngettext ("At %s %s stopped for at least %.1f s in %s.",
                                       "At %s %s stopped for at least %.1f s in %s.", n)
                           : ngettext ("At %s %s stopped for %.1f s in %s.",
                                       "At %s %s stopped for %.1f s in %s.", n),
                   when, who, seconds, where);
  if (scene->worker.thread != NULL)
    say_worker (finding, scene);
  else
    {
      say_state (finding, scene, &scene->stand);
      say_past (finding, scene);
    }
  say_victims (finding, scene);
  stk_finding_advise (finding, choose_advice (scene));
  stk_finding_check_host (finding, scene->activity);
}
