#include "config.h"

#include "analysis/rules/standstill/closed-socket.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* It is blocked for no more than this of its time, and at least this much is in calls that read. */
#define MOST_BLOCKED 0.02
#define LEAST_READING 0.3
/* A thread that is busy with real data reads far more than this. */
#define QUIET_BYTES_A_SECOND 100000

static gboolean
is_read (const char *call)
{
  static const char *const calls[] = { "recv",     "recv_into", "read",   "readinto",
                                       "readline", "poll",      "select", NULL };

  return call != NULL && g_strv_contains (calls, call);
}

/* The frame from which it reads, or STK_NONE if it does not spin. */
static guint32
find_spin (const StkActivity *activity, const StkThreadActivity *thread)
{
  g_autoptr (StkTally) frames = stk_tally_new ();

  if (thread->states[STK_STATE_WAITING] > MOST_BLOCKED * thread->total
      || !stk_thread_was_always_there (thread))
    return STK_NONE;
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);

      if (is_read (stk_activity_status (activity, stack)->call))
        stk_tally_add (frames, stk_activity_own_place (activity, stack.node), stack.weight);
    }
  return frames->total >= LEAST_READING * thread->total ? stk_top_function (activity, frames).key
                                                        : STK_NONE;
}

/* A busy reader of files may have a closed connection too, but it moves data. */
static gboolean
has_closed_socket (const StkRecordedProcess *recorded)
{
  return recorded->dump != NULL && recorded->dump->closed.kind != STK_WAIT_UNKNOWN
         && (recorded->start_dump == NULL || recorded->start_dump->closed.kind != STK_WAIT_UNKNOWN)
         && stk_counters_get_rate (recorded->counters, STK_COUNTER_READ)
                    + stk_counters_get_rate (recorded->counters, STK_COUNTER_WRITTEN)
                < QUIET_BYTES_A_SECOND;
}

static void
report (const StkActivity *activity, StkThreadActivity *thread, guint32 frame, GPtrArray *findings)
{
  StkFinding *finding = stk_finding_add (findings, &stk_rule_stuck, STK_SEVERITY_PROBLEM);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  g_autofree char *who = stk_name_thread (activity, thread, STK_NAME_OPENING);
  g_autofree char *where = stk_name_frame_id (activity, frame);
  g_autofree char *what = stk_wait_describe (&thread->process->recorded->dump->closed);

  g_ptr_array_add (threads, thread);
  stk_finding_blame_threads (finding, activity, threads);
  stk_finding_locate (finding, activity, frame);
  /* Translators: a thread or process, a function with its file and line, and an address. */
  stk_finding_say (
      finding,
      _ ("%s reads in %s without ever waiting, and the other end has closed a connection of that process (%s). A closed connection is always ready, and gives only the end of file."),
      who, where, what != NULL ? what : "?");
  stk_finding_advise (finding,
                      _ ("Leave the loop and close the socket when a read returns no bytes."));
  stk_finding_measure (finding, "cores", _ ("CPU cores used"), STK_FIGURE_NUMBER, thread->cores);
  thread->process->explained = TRUE;
}

void
stk_find_spins_on_closed_sockets (StkActivity *activity, GPtrArray *findings)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      StkProcessActivity *process = &activity->processes[i];

      if (!stk_activity_has_trace (activity, process) || !process->usable
          || !has_closed_socket (process->recorded))
        continue;
      for (guint j = 0; j < process->threads->len && !process->explained; j++)
        {
          guint32 frame = find_spin (activity, process->threads->pdata[j]);

          if (frame != STK_NONE)
            report (activity, process->threads->pdata[j], frame, findings);
        }
    }
}
