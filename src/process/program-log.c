#include "process/program-log.h"

#include "base/text.h"
#include "process/secrets/arguments.h"
#include "process/secrets/secrets.h"

#include <stdio.h>

#define FLUSH_PATIENCE (2 * G_TIME_SPAN_SECOND)
#define NAME_KEY "stk-program-log-name"

static gint64 enabled_at; /* 0 while it is off */

static GMutex mutex;
static GCond program_ended;
static GList *running; /* of names, which their processes own */

static void
print_message (const char *domain, GLogLevelFlags level, const char *message, gpointer user_data)
{
  g_autofree char *printable = stk_text_printable (message);
  double seconds = (double) (g_get_monotonic_time () - enabled_at) / G_USEC_PER_SEC;

  fprintf (stderr, "stakeout: [%.3f] %s\n", seconds, printable);
}

void
stk_program_log_enable (void)
{
  enabled_at = g_get_monotonic_time ();
  g_log_set_handler (G_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, print_message, NULL);
}

/* What follows a "--" is a command of its own, and is masked as in a report. */
static char *
dup_masked_line (const char *const *argv)
{
  g_auto (GStrv) masked = stk_secrets_mask_command (argv);

  for (guint i = 0; masked[i] != NULL; i++)
    if (g_str_equal (masked[i], "--"))
      {
        g_auto (GStrv) rest = stk_arguments_mask_command ((const char *const *) masked + i + 1);

        for (guint j = 0; rest[j] != NULL; j++)
          {
            g_free (masked[i + 1 + j]);
            masked[i + 1 + j] = g_strdup (rest[j]);
          }
        break;
      }
  return g_strjoinv (" ", masked);
}

void
stk_program_log_ended (const char *name, int exit_status, int signal)
{
  g_return_if_fail (name != NULL);

  if (signal != 0)
    g_debug ("%s was ended by signal %d", name, signal);
  else
    g_debug ("%s exited with %d", name, exit_status);
}

/* In a thread, since whoever started the program may have no main loop, or stop waiting for it. */
static gpointer
wait_for_end (gpointer data)
{
  g_autoptr (GSubprocess) process = data;
  const char *name = g_object_get_data (G_OBJECT (process), NAME_KEY);

  g_subprocess_wait (process, NULL, NULL);
  if (g_subprocess_get_if_exited (process))
    stk_program_log_ended (name, g_subprocess_get_exit_status (process), 0);
  else
    stk_program_log_ended (name, -1, g_subprocess_get_term_sig (process));

  g_mutex_lock (&mutex);
  running = g_list_remove (running, name);
  g_cond_signal (&program_ended);
  g_mutex_unlock (&mutex);
  return NULL;
}

static void
follow (GSubprocess *process, const char *const *argv)
{
  static int n_started;
  g_autofree char *line = dup_masked_line (argv);
  g_autofree char *program = g_path_get_basename (argv[0]);
  char *name = g_strdup_printf ("%s #%d", program, g_atomic_int_add (&n_started, 1) + 1);

  g_object_set_data_full (G_OBJECT (process), NAME_KEY, name, g_free);
  g_debug ("%s started: %s", name, line);

  g_mutex_lock (&mutex);
  running = g_list_append (running, name);
  g_mutex_unlock (&mutex);
  g_thread_unref (g_thread_new ("program-log", wait_for_end, g_object_ref (process)));
}

GSubprocess *
stk_program_log_spawn (GSubprocessLauncher *launcher, const char *const *argv, GError **error)
{
  GError *cause = NULL;
  GSubprocess *process;

  g_return_val_if_fail (G_IS_SUBPROCESS_LAUNCHER (launcher), NULL);
  g_return_val_if_fail (argv != NULL && argv[0] != NULL, NULL);

  process = g_subprocess_launcher_spawnv (launcher, argv, &cause);
  if (process == NULL)
    {
      g_debug ("%s did not start: %s", argv[0], cause->message);
      g_propagate_error (error, cause);
    }
  else if (enabled_at != 0)
    follow (process, argv);
  return process;
}

void
stk_program_log_flush (void)
{
  gint64 deadline = g_get_monotonic_time () + FLUSH_PATIENCE;

  g_mutex_lock (&mutex);
  while (running != NULL && g_cond_wait_until (&program_ended, &mutex, deadline))
    continue;
  for (const GList *link = running; link != NULL; link = link->next)
    g_debug ("%s is still running", (const char *) link->data);
  g_mutex_unlock (&mutex);
}
