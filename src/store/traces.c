#include "store/traces.h"

#include "store/files.h"

#include <glib/gi18n.h>

static GBytes *
load_chunks (GFile *root, const char *path, gboolean *has_more, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GBytes) file = stk_files_load_start (root, path, has_more, cancellable, error);

  return file != NULL ? stk_trace_dup_chunks (file, path, error) : NULL;
}

StkTrace *
stk_traces_read (GFile *root, const char *path, const StkRecordedProcess *process,
                 gboolean has_fallback, StkProblems *problems, GCancellable *cancellable)
{
  g_return_val_if_fail (G_IS_FILE (root) && path != NULL && process != NULL && problems != NULL,
                        NULL);

  g_autoptr (GError) error = NULL;
  gboolean has_more;
  g_autoptr (GBytes) chunks = load_chunks (root, path, &has_more, cancellable, &error);
  g_autoptr (StkTrace)
      trace = chunks != NULL ? stk_trace_read (chunks, process->info->pid, process->mode) : NULL;
  gboolean is_whole = trace != NULL && !trace->damaged && !trace->cut_off && !has_more;
  gboolean is_too_long = trace != NULL && (trace->too_long || (has_more && !trace->damaged));

  if (!is_whole && has_fallback)
    {
      stk_problems_warn (
          problems,
          is_too_long
              ? _ (
                  "“%s” is too long to be read whole, so py-spy’s record of that process is shown. It has no thread states. Record for a shorter time, or at a lower rate.")
              : _ (
                  "“%s” is damaged, so py-spy’s record of that process is shown. It has no thread states."),
          path);
      return NULL;
    }
  if (trace == NULL)
    {
      stk_problems_take_error (problems, &error);
      return NULL;
    }
  if (trace->counters->n_unread_threads > 0 && has_fallback)
    {
      stk_problems_warn (
          problems,
          _ ("“%s” lacks threads, since the probe ran out of file descriptors. So py-spy’s record of that process is shown. It has no thread states. Raise “ulimit -Hn” to four times the number of threads."),
          path);
      return NULL;
    }
  problems->partial |= trace->counters->n_unread_threads > 0;
  if (!is_whole)
    stk_problems_leave_out (
        problems,
        is_too_long ? _ (
            "“%s” is too long to be read whole. Only its first %.1f s are shown. Record for a shorter time, or at a lower rate.")
                    : _ ("“%s” is cut off or damaged. Only its first %.1f s could be read."),
        path, trace->profile->end - trace->profile->start);
  if (trace->profile->total == 0 && (trace->rate > 0 ? has_fallback : trace->dump == NULL))
    return NULL;
  return g_steal_pointer (&trace);
}

GStrv
stk_traces_read_variables (GFile *root, const char *path, GCancellable *cancellable)
{
  g_return_val_if_fail (G_IS_FILE (root) && path != NULL, NULL);

  gboolean has_more;
  g_autoptr (GBytes) chunks = load_chunks (root, path, &has_more, cancellable, NULL);

  return chunks != NULL ? stk_trace_read_variables (chunks) : NULL;
}
