#include "config.h"

#include "base/paths.h"
#include "cli/processes/guard.h"
#include "cli/processes/hosts.h"
#include "host/transport/launcher.h"
#include "record/command/command.h"
#include "record/watch/watch.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#define MEGABYTE 1e6
#define SHORTEST_HISTORY 5
#define LONGEST_HISTORY 3600
#define SHORTEST_STALL 0.5
#define HIGHEST_RATE 1000
#define MOST_MEGABYTES 1e9
#define HOOK_PATIENCE_SECONDS 30

typedef struct
{
  StkWatchOptions options;
  double max_disk;
  char *output;
  char *on_problem;
  const char *const *command;

  StkGuard *guard;
  StkLaunch *launch;
  StkWatch *watch;
  guint signals[3];
  guint n_hooks; /* that still run */
  gboolean terminated;
  gboolean lost_episode;
} Watcher;

static void
watcher_clear (Watcher *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (self->signals); i++)
    g_clear_handle_id (&self->signals[i], g_source_remove);
  g_clear_object (&self->watch);
  g_clear_object (&self->launch);
  g_free (self->output);
  g_free (self->on_problem);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Watcher, watcher_clear)

static void
add_options (Watcher *self, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output,
      N_ ("Make the report folders in DIR (default: the current folder)"), N_ ("DIR") },
    { "history", 0, 0, G_OPTION_ARG_DOUBLE, &self->options.history,
      N_ ("Seconds to keep, and to save with an episode (default: 180)"), "S" },
    { "stall", 0, 0, G_OPTION_ARG_DOUBLE, &self->options.stall,
      N_ ("Seconds without progress that are a problem (default: 60)"), "S" },
    { "duration", 'd', 0, G_OPTION_ARG_DOUBLE, &self->options.duration,
      N_ ("Seconds to watch (default: until the job ends)"), "S" },
    { "once", 0, 0, G_OPTION_ARG_NONE, &self->options.once,
      N_ ("Stop watching after the first report"), NULL },
    { "max-disk", 0, 0, G_OPTION_ARG_DOUBLE, &self->max_disk,
      N_ ("Megabytes that the reports of watches may take in DIR (default: 1000)"), "MB" },
    { "on-problem", 0, 0, G_OPTION_ARG_FILENAME, &self->on_problem,
      N_ ("Run this for each report, with STAKEOUT_REPORT and STAKEOUT_VERDICT set"),
      N_ ("COMMAND") },
    { "rate", 'r', 0, G_OPTION_ARG_INT, &self->options.rate, N_ ("Samples a second (default: 20)"),
      "HZ" },
    { "save-arguments", 0, 0, G_OPTION_ARG_NONE, &self->options.save_arguments,
      N_ ("Save all values in command lines, except those that look like secrets"), NULL },
    { NULL },
  };

  g_option_context_set_summary (
      context,
      _ ("Keep the last minutes of a job, and write a report folder when something goes wrong.\nEach folder’s path is printed. SIGUSR1 saves one now."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

static StkExit
check_options (Watcher *self, const StkCliHosts *cli)
{
  StkWatchOptions *options = &self->options;

  if (!(options->history >= SHORTEST_HISTORY && options->history <= LONGEST_HISTORY))
    return stk_cli_usage_error (_ ("--history must be from %d to %d seconds."), SHORTEST_HISTORY,
                                LONGEST_HISTORY);
  if (!(options->stall >= SHORTEST_STALL && options->stall <= LONGEST_HISTORY))
    return stk_cli_usage_error (_ ("--stall must be from %g to %d seconds."), SHORTEST_STALL,
                                LONGEST_HISTORY);
  if (!(options->duration >= 0 && options->duration * 1000 <= STK_MAX_DURATION_MS))
    return stk_cli_usage_error (_ ("--duration must be from 0 to %d seconds."),
                                STK_MAX_DURATION_MS / 1000);
  if (options->rate < 1 || options->rate > HIGHEST_RATE)
    return stk_cli_usage_error (_ ("--rate must be from 1 to %d."), HIGHEST_RATE);
  if (!(self->max_disk > 0 && self->max_disk <= MOST_MEGABYTES))
    return stk_cli_usage_error ("%s", _ ("--max-disk must be a number of megabytes above 0."));
  options->max_bytes = (guint64) (self->max_disk * MEGABYTE);
  if (self->command == NULL && !stk_cli_hosts_names_target (cli))
    return stk_cli_usage_error ("%s",
                                _ ("Say what to watch: --pid, --job, --match or -- COMMAND."));
  return stk_cli_hosts_check_command (cli, self->command);
}

/* What is said and run for each episode */

static void
hook_ended_cb (GObject *hook, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;

  ((Watcher *) data)->n_hooks--;
  if (!g_subprocess_wait_check_finish (G_SUBPROCESS (hook), result, &error))
    stk_cli_say (_ ("The command of --on-problem failed: %s"), error->message);
}

static void
run_hook (Watcher *self, const char *folder, const char *summary, const char *trigger)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_NONE);
  g_autofree char *of_folder = g_strconcat ("STAKEOUT_REPORT=", folder, NULL);
  g_autofree char *of_summary = g_strconcat ("STAKEOUT_VERDICT=", summary, NULL);
  g_autofree char *of_trigger = g_strconcat ("STAKEOUT_TRIGGER=", trigger, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) hook = NULL;

  /* Standard output has only the paths, or belongs to the command. */
  g_subprocess_launcher_take_stdout_fd (launcher, fcntl (STDERR_FILENO, F_DUPFD_CLOEXEC, 0));
  hook = stk_launcher_spawn (launcher, (const char *[]){ "/bin/sh", "-c", self->on_problem, NULL },
                             NULL, (const char *[]){ of_folder, of_summary, of_trigger, NULL },
                             STDERR_FILENO, &error);
  if (hook == NULL)
    {
      stk_cli_say (_ ("The command of --on-problem failed: %s"), error->message);
      return;
    }
  self->n_hooks++;
  g_subprocess_wait_check_async (hook, NULL, hook_ended_cb, self);
}

static void
saved_cb (Watcher *self, const char *folder, const char *summary, const char *trigger)
{
  FILE *stream = self->command != NULL ? stderr : stdout;

  stk_cli_say ("%s", summary);
  fprintf (stream, "%s\n", folder);
  fflush (stream);
  if (self->on_problem != NULL)
    run_hook (self, folder, summary, trigger);
}

static void
remark_cb (Watcher *self, const char *text)
{
  stk_cli_say ("%s", text);
}

static void
unsaved_cb (Watcher *self, const char *text)
{
  self->lost_episode = TRUE;
  stk_cli_say ("%s", text);
}

static void
time_up_cb (gpointer timer)
{
  *(guint *) timer = 0;
}

static void
wait_for_hooks (Watcher *self)
{
  guint timer = g_timeout_add_once (HOOK_PATIENCE_SECONDS * 1000, time_up_cb, &timer);

  while (self->n_hooks > 0 && timer != 0)
    g_main_context_iteration (NULL, TRUE);
  g_clear_handle_id (&timer, g_source_remove);
}

/* Signals */

static gboolean
save_now_cb (gpointer data)
{
  Watcher *self = data;

  if (self->watch != NULL)
    stk_watch_save_now (self->watch);
  return G_SOURCE_CONTINUE;
}

static gboolean
terminate_cb (gpointer data)
{
  Watcher *self = data;

  self->terminated = TRUE;
  if (self->watch != NULL)
    stk_watch_stop (self->watch, TRUE);
  return G_SOURCE_CONTINUE;
}

/* Caught, since a command would inherit a signal that is ignored. */
static gboolean
ignore_cb (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

static void
catch_signals (Watcher *self)
{
  self->signals[0] = g_unix_signal_add (SIGUSR1, save_now_cb, self);
  self->signals[1] = g_unix_signal_add (SIGTERM, terminate_cb, self);
  self->signals[2] = g_unix_signal_add (SIGUSR2, ignore_cb, self);
}

static StkExit
run_watch (Watcher *self, StkCliHosts *cli)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  g_signal_connect_swapped (self->watch, "saved", G_CALLBACK (saved_cb), self);
  g_signal_connect_swapped (self->watch, "remark", G_CALLBACK (remark_cb), self);
  g_signal_connect_swapped (self->watch, "unsaved", G_CALLBACK (unsaved_cb), self);
  stk_watch_run_async (self->watch, self->output != NULL ? self->output : ".",
                       stk_cli_hosts_store_result, &result);
  while (result == NULL)
    {
      if (g_cancellable_is_cancelled (cli->interrupt))
        stk_watch_stop (self->watch, self->terminated);
      g_main_context_iteration (NULL, TRUE);
    }
  wait_for_hooks (self);

  if (!stk_watch_run_finish (self->watch, result, &error))
    return self->command != NULL ? stk_cli_fail (error) : stk_cli_hosts_fail (cli, error);
  if (self->lost_episode)
    return STK_EXIT_FAILED;
  return cli->partial || stk_watch_is_partial (self->watch) ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}

static StkExit
watch_targets (Watcher *self, StkCliHosts *cli)
{
  StkExit status = stk_cli_hosts_open (cli);
  g_autofree char *name = NULL;
  guint count;

  if (status != STK_EXIT_DONE)
    return status;
  count = cli->targets->processes->len;
  name = stk_cli_hosts_dup_target_name (cli);
  stk_cli_say (ngettext ("Watching %u process of %s. Ctrl-C stops.",
                         "Watching %u processes of %s. Ctrl-C stops.", count),
               count, name);
  self->watch = stk_watch_new (cli->fleet, cli->targets, &self->options);
  return run_watch (self, cli);
}

/* A command */

static StkExit
say_not_started (const Watcher *self, int error_number)
{
  stk_cli_say (_ ("“%s” could not be started: %s. Check the command and its folder."),
               self->command[0], g_strerror (error_number));
  return STK_EXIT_FAILED;
}

static StkExit
run_unwatched (Watcher *self, StkCliHosts *cli)
{
  if (self->terminated || g_cancellable_is_cancelled (cli->interrupt) || stk_in_flatpak ())
    return STK_EXIT_FAILED;
  stk_cli_say ("%s", _ ("The command runs without being watched."));
  return say_not_started (self, stk_guard_exec (self->guard, self->command));
}

static void
launch_changed_cb (StkLaunch *launch, Watcher *self)
{
  stk_guard_set_command (self->guard, stk_launch_get_state (launch)->pid);
  if (stk_launch_get_state (launch)->wait_status >= 0)
    stk_guard_note_end (self->guard, stk_launch_get_state (launch)->wait_status);
}

static StkExit
watch_command (Watcher *self, StkCliHosts *cli)
{
  StkRecordOptions only_probe = { .samplers = STK_SAMPLERS_PROBE };
  g_autoptr (GError) error = NULL;
  const StkLaunchState *state;

  if (stk_cli_hosts_open (cli) != STK_EXIT_DONE)
    return run_unwatched (self, cli);
  stk_guard_note_starting (self->guard);
  self->launch = stk_command_start (cli->fleet, &only_probe, self->command, NULL, FALSE, &error);
  if (self->launch == NULL)
    {
      stk_cli_fail (error);
      return run_unwatched (self, cli);
    }
  /* The command has an agent of its own. */
  g_clear_object (&cli->fleet);
  state = stk_launch_get_state (self->launch);
  g_signal_connect (self->launch, "changed", G_CALLBACK (launch_changed_cb), self);
  self->watch = stk_watch_new_for_command (self->launch, self->command, &self->options);
  if (run_watch (self, cli) == STK_EXIT_FAILED && state->wait_status < 0 && state->pid != 0)
    stk_cli_say ("%s", _ ("The command runs without being watched."));
  g_clear_object (&self->watch);

  while (state->wait_status < 0 && !state->out_of_touch)
    g_main_context_iteration (NULL, TRUE);
  if (state->pid == 0)
    return state->failure != 0 ? say_not_started (self, state->failure) : run_unwatched (self, cli);
  /* Without a status, the guard has inherited the command and will learn it. */
  return state->wait_status >= 0 ? (StkExit) stk_guard_get_exit_status (state->wait_status)
                                 : STK_EXIT_FAILED;
}

StkExit
stk_cli_watch (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[-- COMMAND…]"));
  g_auto (StkCliHosts) cli = { .takes_late_hosts = TRUE };
  g_auto (Watcher)
      self = { STK_WATCH_OPTIONS_INIT, .command = stk_cli_split_command (&argc, argv) };
  StkExit status;

  self.max_disk = (double) self.options.max_bytes / MEGABYTE;
  stk_cli_hosts_add_target_options (&cli, context);
  add_options (&self, context);
  status = stk_cli_hosts_parse (&cli, context, argc, argv);
  if (status == STK_EXIT_DONE)
    status = check_options (&self, &cli);
  if (status != STK_EXIT_DONE)
    return status;

  /* From a Flatpak, the command's pid is one of another namespace. */
  if (self.command != NULL && !stk_in_flatpak ())
    {
      self.guard = stk_guard_start ();
      if (self.guard == NULL)
        return run_unwatched (&self, &cli);
    }
  catch_signals (&self);
  return self.command != NULL ? watch_command (&self, &cli) : watch_targets (&self, &cli);
}
