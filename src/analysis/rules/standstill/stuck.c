/* A wait that does not end, and that is no circle. */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"
#include "analysis/rules/standstill/all-waiting.h"
#include "analysis/rules/standstill/chain.h"
#include "analysis/rules/standstill/closed-socket.h"
#include "analysis/rules/standstill/impasse-finder.h"
#include "analysis/rules/standstill/waiting-tasks.h"

#include <glib/gi18n.h>

/* A worker that is this much younger than the oldest has replaced another. */
#define REPLACED_SECONDS 0.25

static const struct
{
  const char *why;
  const char *advice;
  int precedence; /* a cause comes before the waits that follow from it */
} texts[] = {
  [STK_IMPASSE_STOPPED] = { N_ ("A stopped process does nothing until it is continued."),
                            N_ ("Continue it with kill -CONT, and find out what stopped it: a debugger, Ctrl-Z, or reading from the terminal in the background."),
                            3 },
  [STK_IMPASSE_PROMPT] = { N_ ("That is a debugger’s prompt, which waits for input."),
                           N_ ("Remove the breakpoint, or set PYTHONBREAKPOINT=0 so that breakpoint() does nothing."),
                           3 },
  [STK_IMPASSE_UNREAD_CHILD] = { N_ ("That program in turn waits for it to read from a full pipe."),
                                 N_ ("A pipe holds only 64 kB. Use communicate(), which reads all of the child’s output while it waits."),
                                 3 },
  [STK_IMPASSE_UNFED_CHILD] = { N_ ("That program in turn waits for input from it."),
                                N_ ("Write the program’s input and close that pipe before you wait, as communicate() does, or start it with stdin=subprocess.DEVNULL."),
                                3 },
  [STK_IMPASSE_BLOCKED_LOOP] = { N_ ("This call runs on the event loop, so no task can run until it returns, not even one that it waits for."),
                                 N_ ("Await the result in a coroutine instead of blocking, or move the call to a thread with asyncio.to_thread()."),
                                 2 },
  [STK_IMPASSE_FORKED_LOCK] = { N_ ("Nothing is left that could release it. The process was forked, most likely while another thread held that lock, and that thread does not exist in the copy."),
                                N_ ("Start processes with the spawn or forkserver method, fork before you start threads, or make the lock anew with os.register_at_fork(). If the parent has no such thread, look for a path that skips the release."),
                                3 },
  [STK_IMPASSE_IMPORT_LOCK] = { N_ ("It imports a module that the thread which waits for it is still importing."),
                                N_ ("Never wait for a thread while a module is being imported. Move that code into a function, and call it after the import."),
                                3 },
  [STK_IMPASSE_EXIT] = { N_ ("No thread is left that could end that wait, and atexit handlers run only after it."),
                         N_ ("Tell the thread to stop before the main code ends, or make it a daemon thread."),
                         1 },
  [STK_IMPASSE_NESTED_TASK] = { N_ ("It is a task of a thread pool, and what it waits for is queued in that pool, whose threads all wait."),
                                N_ ("Never wait in a task for another task of the same pool. Give the inner tasks a pool of their own, or run them directly."),
                                3 },
  [STK_IMPASSE_FULL_PIPE] = { N_ ("That pipe is full, and its reader takes nothing out."),
                              N_ ("Have the program at the other end read it, or send this output to a file."),
                              1 },
  [STK_IMPASSE_LOST_TASK] = { N_ ("Every worker is idle, so none is working on that result."),
                              N_ ("A task is lost when its worker dies. Look for the OOM killer or a crash in dmesg, and use ProcessPoolExecutor, which raises an error when that happens."),
                              0 },
  [STK_IMPASSE_NOBODY_LEFT] = { N_ ("No thread is left that could end that wait."),
                                N_ ("Look in the log for a thread or worker that ended with an exception, or for a path that skips the put(), task_done(), set() or release() that this line waits for."),
                                0 },
  [STK_IMPASSE_LIBRARIES_LEFT] = { N_ ("Only threads of libraries are left that could end that wait."),
                                   N_ ("Unless one of those feeds it, look in the log for a thread that ended with an exception."),
                                   0 },
  [STK_IMPASSE_HOLDS_LOCK] = { N_ ("It keeps the lock all that time."),
                               N_ ("Move that call out of the lock, and give it a timeout."), 2 },
  [STK_IMPASSE_PAST_GATE] = { N_ ("It has passed the line at which they wait, so it most likely holds what they need: a row, a connection or a lock."),
                              N_ ("Move that call out of the transaction or the lock, and give it a timeout."),
                              2 },
  [STK_IMPASSE_BESIDE_DATABASE] = { N_ ("The database is not computing, so they wait for a lock, most likely one that this thread’s open transaction holds."),
                                    N_ ("Move that call out of the transaction or the lock, and give it a timeout."),
                                    2 },
  [STK_IMPASSE_IDLE_DATABASE] = { N_ ("The program at that address is not computing, so the query waits, most likely for a lock that another transaction holds."),
                                  N_ ("Ask the database who blocks it, in PostgreSQL with pg_blocking_pids(), and set a lock timeout."),
                                  1 },
  [STK_IMPASSE_LOCK] = { N_ ("Nobody was seen to release it."),
                         N_ ("Find its holder. Look for a path that takes the lock or a connection and does not give it back, and for a lock file that an earlier run left behind."),
                         1 },
  [STK_IMPASSE_FILE_LOCK] = { N_ ("That process holds the lock."),
                              N_ ("End it if an earlier run left it behind, or take the lock with a timeout. If this process is a standby for that one, all is well."),
                              1 },
  [STK_IMPASSE_FULL_QUEUE] = { N_ ("Nothing was taken out of it, and the other threads only sleep."),
                               N_ ("Look in the log for a consumer that ended with an exception."),
                               0 },
  [STK_IMPASSE_NO_ANSWER] = { N_ ("No answer has come."),
                              N_ ("Check the other end, and give that call a timeout."), 1 },
};

/* The one with the longest chain, which tells the most. A lock tells more than a join. */
static const StkWaiter *
choose_first (const StkImpasse *impasse)
{
  const StkWaiter *best = impasse->roots->pdata[0];
  guint most = 0;

  for (guint i = 0; i < impasse->victims->len; i++)
    {
      guint length = 0;

      for (const StkWaiter *waiter = impasse->victims->pdata[i]; waiter->next != NULL;
           waiter = waiter->next)
        length += waiter->awaits == STK_AWAITS_HOLDER ? 2 : 1;
      if (length > most)
        best = impasse->victims->pdata[i];
      most = MAX (most, length);
    }
  return best;
}

static void
say_replaced_worker (const StkActivity *activity, const StkProcessActivity *parent,
                     StkFinding *finding)
{
  const StkProcessActivity *youngest = NULL;
  double oldest = 0;

  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcess *info = activity->processes[i].recorded->info;

      if (!stk_activity_is_child (&activity->processes[i], parent) || info->role != STK_ROLE_WORKER
          || info->age < 0)
        continue;
      oldest = MAX (oldest, info->age);
      if (youngest == NULL || info->age < youngest->recorded->info->age)
        youngest = &activity->processes[i];
    }
  if (youngest != NULL && oldest - youngest->recorded->info->age >= REPLACED_SECONDS)
    {
      g_autofree char *who = stk_name_activity (activity, youngest, STK_NAME_OPENING);

      stk_finding_say (finding,
                       _ ("%s began later than the other workers, so it has replaced one."), who);
    }
}

static void
say_victims (const StkActivity *activity, const StkImpasse *impasse, StkFinding *finding)
{
  const StkWaiter *first = NULL;
  g_autofree char *where = NULL;
  g_autofree char *what = NULL;
  guint n = 0;

  /* The chain has told of those that wait for the root itself. */
  for (guint i = impasse->victims->len; i-- > 0;)
    if (((const StkWaiter *) impasse->victims->pdata[i])->next == NULL)
      {
        first = impasse->victims->pdata[i];
        n++;
      }
  g_return_if_fail (first != NULL);

  where = stk_name_wait_place (activity, first->thread->stall.stack.node);
  what = stk_wait_describe (&first->status->wait);
  if (what != NULL && first->stack_class.wait == STK_MEANING_DATABASE)
    /* Translators: a number, a function with its file and line, and an address. */
    stk_finding_say (finding,
                     ngettext ("Meanwhile %u other thread waits in %s for the database at %s.",
                               "Meanwhile %u other threads wait in %s for the database at %s.", n),
                     n, where, what);
  else
    /* Translators: a number, and a function with its file and line. */
    stk_finding_say (finding,
                     ngettext ("Meanwhile %u other thread waits in %s.",
                               "Meanwhile %u other threads wait in %s.", n),
                     n, where);
}

static void
say_opening (const StkActivity *activity, const StkImpasse *impasse, StkFinding *finding)
{
  g_autofree char *who = stk_name_processes (activity->capture, finding->processes,
                                             STK_NAME_OPENING);
  guint n = finding->processes->len;

  if (!impasse->certain)
    stk_finding_say (finding, ngettext ("%s may be stuck.", "%s may be stuck.", n), who);
  else if (impasse->seconds == 0)
    stk_finding_say (finding, ngettext ("%s is stuck.", "%s are stuck.", n), who);
  else
    stk_finding_say (finding,
                     ngettext ("%s has been stuck for at least %.0f s.",
                               "%s have been stuck for at least %.0f s.", n),
                     who, impasse->seconds);
  if (impasse->seconds > 0)
    stk_finding_measure (finding, "seconds", _ ("Stuck for at least"), STK_FIGURE_SECONDS,
                         impasse->seconds);
}

/* The graph of waits cannot show these circles, since a part of each is no thread of the job. */
static gboolean
is_circle (StkImpasseKind kind)
{
  return kind == STK_IMPASSE_UNREAD_CHILD || kind == STK_IMPASSE_UNFED_CHILD
         || kind == STK_IMPASSE_NESTED_TASK || kind == STK_IMPASSE_IMPORT_LOCK;
}

static void
report (const StkActivity *activity, const StkImpasse *impasse, GPtrArray *findings)
{
  const StkWaiter *root = impasse->roots->pdata[0];
  StkFinding *finding = stk_finding_add (
      findings, is_circle (impasse->kind) ? &stk_rule_deadlock : &stk_rule_stuck,
      impasse->certain ? STK_SEVERITY_PROBLEM : STK_SEVERITY_INFO);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();

  for (guint i = 0; i < impasse->roots->len; i++)
    g_ptr_array_add (threads, ((StkWaiter *) impasse->roots->pdata[i])->thread);
  finding->inconclusive = !impasse->certain;
  finding->importance += texts[impasse->kind].precedence;
  stk_finding_blame_threads (finding, activity, threads);
  stk_finding_locate (finding, activity,
                      stk_activity_own_place (activity, stk_waiter_get_node (root)));

  say_opening (activity, impasse, finding);
  stk_finding_tell_chain (finding, activity, choose_first (impasse));
  if (impasse->kind == STK_IMPASSE_PAST_GATE || impasse->kind == STK_IMPASSE_BESIDE_DATABASE)
    say_victims (activity, impasse, finding);
  if (impasse->kind == STK_IMPASSE_STOPPED && root->status->state != STK_STATE_STOPPED)
    stk_finding_say (finding, "%s", _ ("That program is stopped."));
  stk_finding_say (finding, "%s", _ (texts[impasse->kind].why));
  if (impasse->usual_seconds > 0)
    stk_finding_say (finding, _ ("Other calls on that line took at most %.2f s."),
                     impasse->usual_seconds);
  if (impasse->kind == STK_IMPASSE_LOST_TASK)
    say_replaced_worker (activity, root->thread->process, finding);
  stk_finding_advise (finding, _ (texts[impasse->kind].advice));
  if (!impasse->certain && impasse->kind != STK_IMPASSE_LIBRARIES_LEFT)
    stk_finding_advise (
        finding,
        _ ("If it is meant to wait there for long, all is well; a longer recording can tell."));
  stk_finding_measure (finding, "threads", _ ("Threads that are stuck"), STK_FIGURE_COUNT,
                       impasse->roots->len + impasse->victims->len);
}

static void
mark_explained (const GPtrArray *waiters)
{
  for (guint i = 0; i < waiters->len; i++)
    ((StkWaiter *) waiters->pdata[i])->thread->process->explained = TRUE;
}

static void
run_on_job (StkActivity *activity, GPtrArray *findings)
{
  g_autoptr (StkWaitGraph) graph = stk_wait_graph_new (activity);
  g_autoptr (GArray) impasses = stk_impasses_find (graph);
  guint n_before = findings->len;

  for (guint i = 0; i < impasses->len; i++)
    {
      const StkImpasse *impasse = &g_array_index (impasses, StkImpasse, i);

      report (activity, impasse, findings);
      if (!impasse->certain)
        continue;
      mark_explained (impasse->roots);
      mark_explained (impasse->victims);
    }
  stk_find_waiting_tasks (activity, findings);
  stk_find_spins_on_closed_sockets (activity, findings);
  if (findings->len == n_before)
    stk_find_all_waiting (activity, findings);
}

const StkRule stk_rule_stuck = {
  .name = "stuck",
  .label = N_ ("No Progress"),
  .needs = STK_EVIDENCE_WAITS,
  .importance = 80,
  .means_standstill = TRUE,
  .run_on_job = run_on_job,
};
