#include "analysis/summary/failures.h"

#include "analysis/naming.h"
#include "base/text.h"
#include "model/outcome.h"
#include "samplers/probe/probe.h"

#include <glib/gi18n.h>

typedef struct
{
  char *message;
  GArray *processes; /* guint32 indices */
} Cause;

static void
cause_free (gpointer data)
{
  Cause *cause = data;

  g_free (cause->message);
  g_array_unref (cause->processes);
  g_free (cause);
}

/* A Cause for each distinct message, in the order of its first process. */
static GPtrArray *
group_by_cause (const StkCapture *capture, gboolean (*leave_out) (StkOutcome outcome))
{
  g_autoptr (GHashTable) by_message = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *causes = g_ptr_array_new_with_free_func (cause_free);

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);
      g_autofree char *message = stk_recorded_process_dup_message (process);
      Cause *cause;

      if (message == NULL || (leave_out != NULL && leave_out (process->outcome)))
        continue;
      cause = g_hash_table_lookup (by_message, message);
      if (cause == NULL)
        {
          cause = g_new (Cause, 1);
          cause->message = g_steal_pointer (&message);
          cause->processes = g_array_new (FALSE, FALSE, sizeof (guint32));
          g_hash_table_insert (by_message, cause->message, cause);
          g_ptr_array_add (causes, cause);
        }
      g_array_append_val (cause->processes, i);
    }
  return causes;
}

static char *
dup_name (const StkRecordingInfo *recording, const StkProcess *info)
{
  g_autofree char *id = recording->hosts->len > 1 ? stk_process_dup_id (info)
                                                  : g_strdup_printf ("%d", info->pid);

  if (info->rank >= 0)
    /* Translators: a rank's number, and its process id. */
    return g_strdup_printf (_ ("Rank %d (process %s)"), info->rank, id);
  return g_strdup_printf (C_ ("name", "Process %s"), id);
}

static void
append_line (GString *lines, const char *who, const char *message)
{
  g_autofree char *printable_who = stk_text_printable (who);
  g_autofree char *printable = stk_text_printable (message);

  if (lines->len > 0)
    g_string_append_c (lines, '\n');
  /* Translators: a list of processes or a host, then sentences on what happened to them. */
  g_string_append_printf (lines, C_ ("failure", "%s: %s"), printable_who, printable);
}

static void
append_processes (GString *lines, const StkCapture *capture)
{
  g_autoptr (GPtrArray) causes = group_by_cause (capture, stk_outcome_was_read);

  for (guint i = 0; i < causes->len; i++)
    {
      const Cause *cause = g_ptr_array_index (causes, i);
      g_autoptr (GString) names = g_string_new (NULL);

      for (guint j = 0; j < cause->processes->len; j++)
        {
          guint32 index = g_array_index (cause->processes, guint32, j);
          g_autofree char *name = dup_name (capture->recording,
                                            stk_capture_process (capture, index)->info);

          g_string_append_printf (names, "%s%s", j > 0 ? ", " : "", name);
        }
      append_line (lines, names->str, cause->message);
    }
}

static gboolean
has_process_on (const GPtrArray *processes, const char *host)
{
  for (guint i = 0; i < processes->len; i++)
    if (g_strcmp0 (((const StkRecordedProcess *) processes->pdata[i])->info->host, host) == 0)
      return TRUE;
  return FALSE;
}

char *
stk_failures_describe (const StkCapture *capture)
{
  const StkRecordingInfo *recording;
  GString *lines;

  g_return_val_if_fail (capture != NULL, NULL);

  recording = capture->recording;
  lines = g_string_new (NULL);
  append_processes (lines, capture);
  for (guint i = 0; i < recording->hosts->len; i++)
    {
      const StkRecordedHost *host = &g_array_index (recording->hosts, StkRecordedHost, i);

      if (host->error != NULL && !has_process_on (capture->processes, host->name))
        append_line (lines, host->name, host->error);
    }
  return g_string_free (lines, lines->len == 0);
}

static char *
describe_cause (const StkReport *report, const Cause *cause)
{
  const StkRecordedProcess *first = stk_capture_process (
      report->capture, g_array_index (cause->processes, guint32, 0));
  g_autofree char *names = cause->processes->len > 1
                               ? stk_name_processes (report->capture, cause->processes,
                                                     STK_NAME_OPENING)
                               : stk_text_printable (stk_report_get_label (report, first));

  /* Translators: a process, such as "Rank 2", and what went wrong with it. */
  return g_strdup_printf (C_ ("outcome", "%s: %s"), names, cause->message);
}

GPtrArray *
stk_failures_list (const StkReport *report)
{
  g_autoptr (GPtrArray) causes = NULL;
  GPtrArray *sentences;

  g_return_val_if_fail (report != NULL, NULL);

  causes = group_by_cause (report->capture, NULL);
  sentences = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < causes->len; i++)
    g_ptr_array_add (sentences, describe_cause (report, g_ptr_array_index (causes, i)));
  return sentences;
}

static void
append_unread (GString *text, const StkCapture *capture)
{
  guint n_threads = 0, n_cut = 0;

  for (guint i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);

      if (process->counters != NULL)
        n_threads += process->counters->n_unread_threads;
      else if (process->dump != NULL)
        n_threads += process->dump->n_unread_threads;
      n_cut += (process->dump != NULL && process->dump->tasks_cut)
               || (process->start_dump != NULL && process->start_dump->tasks_cut);
    }
  if (n_threads > 0)
    g_string_append_printf (
        g_string_append (text, text->len > 0 ? " " : ""),
        ngettext (
            "%u thread is missing, since the probe ran out of file descriptors. Raise “ulimit -Hn” to four times the number of threads.",
            "%u threads are missing, since the probe ran out of file descriptors. Raise “ulimit -Hn” to four times the number of threads.",
            n_threads),
        n_threads);
  if (n_cut > 0)
    g_string_append_printf (
        g_string_append (text, text->len > 0 ? " " : ""),
        ngettext (
            "The probe could not read all suspended tasks of %u process, so their counts are too low.",
            "The probe could not read all suspended tasks of %u processes, so their counts are too low.",
            n_cut),
        n_cut);
}

char *
stk_failures_describe_missing_samplers (const StkCapture *capture)
{
  guint counts[2] = { 0 }; /* by whether the probe's stacks are used */
  StkOutcome outcomes[2] = { STK_OUTCOME_OK };
  GString *text;

  g_return_val_if_fail (capture != NULL, NULL);

  for (guint i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);
      gboolean by_probe = g_strcmp0 (process->sampler, stk_probe_sampler.name) == 0;

      if (stk_outcome_was_read (process->other_outcome)
          || !stk_outcome_is_success (process->outcome) || process->exited)
        continue;
      counts[by_probe]++;
      outcomes[by_probe] = process->other_outcome;
    }

  text = g_string_new (NULL);
  if (counts[FALSE] > 0)
    g_string_append_printf (
        text,
        /* Translators: %s is a short reason, such as "Python not supported". */
        ngettext (
            "The probe could not read %u process (%s), so its stacks are py-spy’s, without thread states, waits or tasks.",
            "The probe could not read %u processes (%s), so their stacks are py-spy’s, without thread states, waits or tasks.",
            counts[FALSE]),
        counts[FALSE], stk_outcome_get_label (outcomes[FALSE]));
  if (counts[TRUE] > 0)
    g_string_append_printf (
        g_string_append (text, text->len > 0 ? " " : ""),
        /* Translators: %s is a short reason, such as "py-spy is missing". */
        ngettext (
            "Only the probe could read %u process (%s). Its stacks are complete, but py-spy’s own record, native frames and local variables cannot be had.",
            "Only the probe could read %u processes (%s). Their stacks are complete, but py-spy’s own record, native frames and local variables cannot be had.",
            counts[TRUE]),
        counts[TRUE], stk_outcome_get_label (outcomes[TRUE]));
  append_unread (text, capture);
  return g_string_free (text, text->len == 0);
}
