#include "config.h"

#include "analysis/rules/standstill/all-waiting.h"

#include "analysis/rules/finding-builder.h"
#include "analysis/rules/waits.h"

#include <glib/gi18n.h>

#define MOST_LISTED 4

/* Whether it waits for something from outside the job, as a server does. */
static gboolean
listens (StkStackClass stack_class)
{
  return stack_class.wait == STK_MEANING_IDLE && !stack_class.in_pool;
}

/* Adds the StkThreadActivity that wait for others to `dependent`. FALSE if the job is only idle, or
 * if anything in it works. */
static gboolean
find_dependent_threads (const StkActivity *activity, GPtrArray *dependent)
{
  gboolean only_joins = TRUE, has_listener = FALSE;

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *process = &activity->processes[i];

      if (!process->usable)
        continue;
      if (process->explained || !process->sees_waits || !stk_only_waited (activity, process))
        return FALSE;
      for (guint j = 0; j < process->threads->len; j++)
        {
          StkThreadActivity *thread = g_ptr_array_index (process->threads, j);
          StkStackClass stack_class = stk_activity_classify_usual (activity, thread);

          has_listener |= listens (stack_class);
          if (!stk_stack_class_depends_on_others (stack_class) || thread->steady < thread->total)
            continue;
          only_joins &= stack_class.wait == STK_MEANING_JOIN;
          g_ptr_array_add (dependent, thread);
        }
    }
  /* It is usual to join the thread or process that serves. */
  return dependent->len > 0 && !(only_joins && has_listener);
}

static void
say_wait (const StkActivity *activity, StkFinding *finding, const StkThreadActivity *thread)
{
  StkStackClass stack_class = stk_activity_classify_usual (activity, thread);
  g_autofree char *who = stk_name_activity (activity, thread->process, STK_NAME_OPENING);
  g_autofree char *where = stk_name_frame_id (
      activity, stk_activity_frame (activity, stk_activity_own_frame (activity, thread->usual)));

  if (stack_class.wait == STK_MEANING_PUT)
    /* Translators: a process, then a function with its file and line. */
    stk_finding_say (finding, _ ("%s waits for room in a full queue or pipe, in %s."), who, where);
  else if (stack_class.wait == STK_MEANING_RESULT)
    /* Translators: a process, then a function with its file and line. */
    stk_finding_say (finding, _ ("%s waits for a result in %s."), who, where);
  else if (stack_class.wait != STK_MEANING_JOIN)
    stk_finding_say (finding, C_ ("one thread", "%s waits in %s."), who, where);
  else if (stack_class.own_frame == STK_NONE)
    /* Translators: a process. */
    stk_finding_say (finding, _ ("%s waits for its threads before it can exit."), who);
  else
    /* Translators: a process, then a function with its file and line. */
    stk_finding_say (finding, _ ("%s waits for a thread or process to end, in %s."), who, where);
}

static const StkThreadActivity *
find_in_own_code (const StkActivity *activity, const GPtrArray *threads)
{
  for (guint i = 0; i < threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (threads, i);

      if (activity->classes[thread->usual].own_frame != STK_NONE
          && !activity->classes[thread->usual].in_pool)
        return thread;
    }
  return NULL;
}

/* The first of the waiting threads that is in the user's code; else any thread that is. */
static const StkThreadActivity *
choose_thread (const StkActivity *activity, const GPtrArray *dependent)
{
  const StkThreadActivity *first = g_ptr_array_index (dependent, 0);
  const StkThreadActivity *found = find_in_own_code (activity, dependent);

  if (found == NULL)
    found = find_in_own_code (activity, first->process->threads);
  for (guint32 i = 0; found == NULL && i < activity->n_processes; i++)
    found = find_in_own_code (activity, activity->processes[i].threads);
  return found != NULL ? found : first;
}

static gboolean
are_alike (const StkThreadActivity *a, const StkThreadActivity *b)
{
  return a->process == b->process && a->usual == b->usual;
}

void
stk_find_all_waiting (StkActivity *activity, GPtrArray *findings)
{
  g_autoptr (GPtrArray) dependent = g_ptr_array_new ();
  g_autoptr (GPtrArray) blamed = g_ptr_array_new ();
  const StkThreadActivity *chosen;
  StkFinding *finding;

  if (activity->of_dumps || !find_dependent_threads (activity, dependent))
    return;

  chosen = choose_thread (activity, dependent);
  finding = stk_finding_add (findings, &stk_rule_stuck, STK_SEVERITY_INFO);
  finding->inconclusive = TRUE;
  g_ptr_array_add (blamed, chosen->process);
  stk_finding_blame (finding, blamed);
  stk_finding_show (finding, activity, chosen);
  stk_finding_locate (
      finding, activity,
      stk_activity_frame (activity, stk_activity_own_frame (activity, chosen->usual)));
  stk_finding_say (finding, "%s",
                   _ ("The job may be stuck: nothing in it ran during the recording."));
  for (guint i = 0; i < MIN (dependent->len, MOST_LISTED); i++)
    if (i == 0 || !are_alike (dependent->pdata[i - 1], dependent->pdata[i]))
      say_wait (activity, finding, g_ptr_array_index (dependent, i));
  if (!g_ptr_array_find (dependent, chosen, NULL))
    say_wait (activity, finding, chosen);
  stk_finding_advise (
      finding,
      _ ("Check that what it waits for can still happen: read a queue before you join its writer, and stop threads before the program ends. If it waits for something slow or for a process that was not recorded, record the whole job for longer."));
  /* Workers that all wait may be a pool that is full, which `saturated` tells. */
  for (guint32 i = 0; i < activity->n_processes; i++)
    activity->processes[i].explained = activity->processes[i].recorded->info->role
                                       != STK_ROLE_WORKER;
}
