#include "record/demo.h"

#include "base/paths.h"
#include "host/transport/launcher.h"

#include <glib/gi18n.h>

#define N_RANKS 4

struct StkDemo
{
  GSubprocess *launcher; /* ends when its standard input does */
  char *id;              /* its MASTER_ADDR, which tells it from other demos */
};

StkDemo *
stk_demo_start (GError **error)
{
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autofree char *script = stk_path_data ("demo/demo_train.py");
  g_autofree char *script_on_host = stk_path_on_host (script);
  g_autofree char *id = g_strdup_printf ("demo-%08x", g_random_int ());
  const char *const argv[] = { "python3", "-I", script_on_host, id, NULL };
  g_autoptr (GSubprocessLauncher)
      launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDIN_PIPE);
  g_autoptr (GError) cause = NULL;
  GSubprocess *process = stk_launcher_spawn (launcher, argv, "/", NULL, STDERR_FILENO, &cause);
  StkDemo *self;

  if (process == NULL)
    {
      g_set_error (
          error, STK_RECORD_ERROR, STK_RECORD_ERROR_NOT_STARTED,
          _ ("The demo could not be started. Check that Python 3 is installed. Details: %s"),
          cause->message);
      return NULL;
    }
  self = g_new (StkDemo, 1);
  self->launcher = process;
  self->id = g_steal_pointer (&id);
  return self;
}

void
stk_demo_free (StkDemo *self)
{
  g_return_if_fail (self != NULL);

  g_output_stream_close (g_subprocess_get_stdin_pipe (self->launcher), NULL, NULL);
  g_object_unref (self->launcher);
  g_free (self->id);
  g_free (self);
}

gboolean
stk_demo_is_running (StkDemo *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_subprocess_get_identifier (self->launcher) != NULL;
}

StkJob *
stk_demo_find_job (StkDemo *self, GPtrArray *jobs)
{
  g_return_val_if_fail (self != NULL && jobs != NULL, NULL);

  for (guint i = 0; i < jobs->len; i++)
    {
      StkJob *job = jobs->pdata[i];
      const StkProcess *last = job->processes->pdata[MIN (N_RANKS, job->processes->len) - 1];

      if (job->processes->len >= N_RANKS && last->rank == N_RANKS - 1
          && g_strcmp0 (stk_process_getenv (last, "MASTER_ADDR"), self->id) == 0)
        return job;
    }
  return NULL;
}
