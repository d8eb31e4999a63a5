#include "store/files.h"
#include "store/open-context.h"
#include "store/open.h"

#define PROGRESS_INTERVAL_MS 100
#define PROGRESS_STEPS 1000

typedef struct
{
  GPtrArray *files;
  StkOpenFlags flags;
  StkOpenProgress progress;
  gpointer user_data;
  GSource *timer;
  int steps; /* written by the worker, read by the timer */
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;

  g_ptr_array_unref (request->files);
  g_free (request);
}

static void
note_progress (double fraction, gpointer data)
{
  Request *request = data;

  g_atomic_int_set (&request->steps, (int) (fraction * PROGRESS_STEPS));
}

static gboolean
show_progress (gpointer task)
{
  Request *request = g_task_get_task_data (task);

  if (!g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    request->progress ((double) g_atomic_int_get (&request->steps) / PROGRESS_STEPS,
                       request->user_data);
  return G_SOURCE_CONTINUE;
}

static void
open_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Request *request = data;
  GError *error = NULL;
  StkReport *report = stk_report_open_with_progress ((GFile **) request->files->pdata,
                                                     request->files->len, request->flags,
                                                     cancellable, note_progress, request, &error);

  if (request->timer != NULL)
    g_source_destroy (request->timer);
  g_clear_pointer (&request->timer, g_source_unref);
  if (report != NULL)
    g_task_return_pointer (task, report, (GDestroyNotify) stk_report_unref);
  else
    g_task_return_error (task, error);
}

void
stk_report_open_async (GFile *const *files, guint n_files, StkOpenFlags flags,
                       GCancellable *cancellable, StkOpenProgress progress,
                       GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (files != NULL || n_files == 0);

  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Request *request = g_new0 (Request, 1);

  *request = (Request){ stk_files_new (), flags, progress, user_data };
  for (guint i = 0; i < n_files; i++)
    g_ptr_array_add (request->files, files[i] != NULL ? g_object_ref (files[i]) : NULL);
  g_task_set_source_tag (task, stk_report_open_async);
  g_task_set_task_data (task, request, free_request);
  if (progress != NULL)
    {
      request->timer = g_timeout_source_new (PROGRESS_INTERVAL_MS);
      g_task_attach_source (task, request->timer, show_progress);
    }
  g_task_run_in_thread (task, open_in_thread);
}

static void
open_text_in_thread (GTask *task, gpointer source, gpointer text, GCancellable *cancellable)
{
  GError *error = NULL;
  StkReport *report = stk_report_open_text (text, g_task_get_name (task), cancellable, &error);

  if (report != NULL)
    g_task_return_pointer (task, report, (GDestroyNotify) stk_report_unref);
  else
    g_task_return_error (task, error);
}

void
stk_report_open_text_async (GBytes *text, const char *name, GCancellable *cancellable,
                            GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = NULL;

  g_return_if_fail (text != NULL);
  g_return_if_fail (name != NULL);

  task = g_task_new (NULL, cancellable, callback, user_data);
  g_task_set_source_tag (task, stk_report_open_text_async);
  g_task_set_name (task, name);
  g_task_set_task_data (task, g_bytes_ref (text), (GDestroyNotify) g_bytes_unref);
  g_task_run_in_thread (task, open_text_in_thread);
}

StkReport *
stk_report_open_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, NULL), NULL);

  return g_task_propagate_pointer (G_TASK (result), error);
}
