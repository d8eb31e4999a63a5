#include "config.h"

#include "analysis/summary/report.h"
#include "analysis/summary/verdict.h"
#include "cli/processes/hosts.h"
#include "record/recording.h"
#include "samplers/samplers.h"
#include "store/open.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#define NOT_GIVEN G_MININT
#define TICK_MS 250
/* After Ctrl-C the command usually ends too, a moment later. */
#define EXIT_GRACE_MS 1000

typedef struct
{
  double duration;
  double delay;
  int rate;
  char *sampler;
  char *output;
  char *mode;
  char *format;
  gboolean blocking;
  gboolean nonblocking;
  gboolean native;
  gboolean save_arguments;
} Arguments;

static void
arguments_clear (Arguments *self)
{
  g_free (self->output);
  g_free (self->mode);
  g_free (self->sampler);
  g_free (self->format);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

static void
add_options (Arguments *self, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "duration", 'd', 0, G_OPTION_ARG_DOUBLE, &self->duration,
      N_ ("Seconds to record, or 0 until Ctrl-C (default: 30, or until COMMAND ends)"), "S" },
    { "delay", 0, 0, G_OPTION_ARG_DOUBLE, &self->delay,
      N_ ("Seconds to wait before sampling begins"), "S" },
    { "sampler", 0, 0, G_OPTION_ARG_STRING, &self->sampler,
      N_ ("Run both samplers (default), or only one"), "auto|py-spy|probe" },
    { "rate", 'r', 0, G_OPTION_ARG_INT, &self->rate,
      N_ ("Samples a second (default: 100, and less for py-spy where it cannot keep that)"), "HZ" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output,
      N_ ("Make the report folder in DIR (default: the current folder)"), N_ ("DIR") },
    { "mode", 0, 0, G_OPTION_ARG_STRING, &self->mode,
      N_ ("Sample all threads (default), running ones, or the one with the GIL"), "wall|cpu|gil" },
    { "format", 0, 0, G_OPTION_ARG_STRING, &self->format,
      N_ ("Keep every sample (default), or py-spy’s own flame graph"), "speedscope|svg" },
    { "blocking", 0, 0, G_OPTION_ARG_NONE, &self->blocking,
      N_ ("Pause the processes for each sample, for exact stacks"), NULL },
    { "nonblocking", 0, 0, G_OPTION_ARG_NONE, &self->nonblocking,
      N_ ("Never pause the processes (default)"), NULL },
    { "native", 0, 0, G_OPTION_ARG_NONE, &self->native,
      N_ ("Include native frames; this pauses the processes"), NULL },
    { "save-arguments", 0, 0, G_OPTION_ARG_NONE, &self->save_arguments,
      N_ ("Save all values in command lines, except those that look like secrets"), NULL },
    { NULL },
  };

  g_option_context_set_summary (
      context,
      _ ("Record running processes, or a command from its start, and write a report folder.\nThe last line of the output is its path."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

static StkExit
read_options (const Arguments *given, gboolean of_command, StkRecordOptions *options)
{
  if (given->duration != NOT_GIVEN)
    options->duration = given->duration;
  else if (of_command)
    options->duration = 0;
  if (given->mode != NULL)
    options->mode = stk_mode_from_string (given->mode);
  options->rate = given->rate != NOT_GIVEN ? given->rate : 0;
  options->svg_record = g_strcmp0 (given->format, "svg") == 0;
  options->blocking = given->blocking;
  options->native = given->native;
  options->save_arguments = given->save_arguments;
  options->delay = given->delay;

  if (!(options->duration >= 0 && options->duration * 1000 <= STK_MAX_DURATION_MS))
    return stk_cli_usage_error (_ ("--duration must be from 0 to %d seconds."),
                                STK_MAX_DURATION_MS / 1000);
  if (given->rate != NOT_GIVEN && (given->rate < 1 || given->rate > STK_MAX_RATE))
    return stk_cli_usage_error (_ ("--rate must be from 1 to %d."), STK_MAX_RATE);
  if (!(options->delay >= 0 && options->delay * 1000 <= STK_MAX_DURATION_MS))
    return stk_cli_usage_error (_ ("--delay must be from 0 to %d seconds."),
                                STK_MAX_DURATION_MS / 1000);
  if (given->sampler != NULL
      && !stk_sampler_choice_from_string (given->sampler, &options->samplers))
    return stk_cli_usage_error ("%s", _ ("--sampler must be auto, py-spy or probe."));
  if (options->samplers == STK_SAMPLERS_PROBE
      && (given->blocking || given->native || options->svg_record))
    return stk_cli_usage_error (
        "%s",
        _ ("--blocking, --native and --format svg need py-spy, so they do not go with --sampler probe."));
  if (options->mode == STK_MODE_UNKNOWN)
    return stk_cli_usage_error ("%s", _ ("--mode must be wall, cpu or gil."));
  if (given->format != NULL && !options->svg_record && !g_str_equal (given->format, "speedscope"))
    return stk_cli_usage_error ("%s", _ ("--format must be speedscope or svg."));
  if (given->nonblocking && (given->blocking || given->native))
    return stk_cli_usage_error (
        "%s",
        _ ("--blocking and --native pause the processes, so they do not go with --nonblocking."));
  return STK_EXIT_DONE;
}

static StkExit
check_process (const StkCliHosts *cli, const char *const *command)
{
  if (command == NULL && !stk_cli_hosts_names_target (cli))
    return stk_cli_usage_error ("%s",
                                _ ("Say what to record: --pid, --job, --match or -- COMMAND."));
  return stk_cli_hosts_check_command (cli, command);
}

static void
announce_cb (StkRecording *recording, StkCliHosts *cli)
{
  guint count = stk_recording_get_n_processes (recording);
  g_autofree char *name = NULL;

  if (stk_recording_get_stage (recording) != STK_STAGE_SAMPLING || count == 0)
    return;
  g_signal_handlers_disconnect_by_func (recording, announce_cb, cli);
  name = stk_cli_hosts_dup_target_name (cli);
  stk_cli_say (ngettext ("Recording %u process of %s. Ctrl-C stops, and keeps the samples.",
                         "Recording %u processes of %s. Ctrl-C stops, and keeps the samples.",
                         count),
               count, name);
}

static void
clear_line (void)
{
  fputs ("\r\033[K", stderr);
}

static gboolean
tick_cb (gpointer recording)
{
  double duration = stk_recording_get_options (recording)->duration;

  if (stk_recording_get_stage (recording) != STK_STAGE_SAMPLING)
    return G_SOURCE_CONTINUE;
  clear_line ();
  if (duration > 0)
    fprintf (stderr, _ ("%.0f of %g s"), stk_recording_get_fraction (recording) * duration,
             duration);
  else
    fprintf (stderr, _ ("%.0f s"), stk_recording_get_elapsed (recording));
  return G_SOURCE_CONTINUE;
}

static char *
run (StkCliHosts *cli, StkRecording *recording, const char *parent, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  guint ticker = 0;

  if (stk_recording_get_n_processes (recording) > 0 && isatty (STDERR_FILENO))
    ticker = g_timeout_add (TICK_MS, tick_cb, recording);
  g_signal_connect (recording, "changed", G_CALLBACK (announce_cb), cli);
  g_signal_connect_object (cli->interrupt, "cancelled", G_CALLBACK (stk_recording_stop), recording,
                           G_CONNECT_SWAPPED);
  stk_recording_run_async (recording, parent, stk_cli_hosts_store_result, &result);
  stk_cli_hosts_wait (&result);
  if (ticker != 0)
    clear_line ();
  g_clear_handle_id (&ticker, g_source_remove);
  return stk_recording_run_finish (recording, result, error);
}

/* Saves a recording elsewhere after its folder could not be written. The samples cannot be taken
 * again, and a script cannot be asked for another folder. */
static char *
rescue (StkRecording *recording)
{
  g_autofree char *state = g_build_filename (g_get_user_state_dir (), "stakeout", NULL);
  const char *const parents[] = { state, g_get_tmp_dir () };
  char *folder = NULL;

  for (guint i = 0; folder == NULL && i < G_N_ELEMENTS (parents); i++)
    {
      g_autoptr (GAsyncResult) result = NULL;

      stk_recording_save_async (recording, parents[i], stk_cli_hosts_store_result, &result);
      folder = stk_recording_save_finish (recording, stk_cli_hosts_wait (&result), NULL);
    }
  if (folder != NULL)
    stk_cli_say (_ ("The report was saved as %s instead."), folder);
  else if (stk_recording_get_unfinished_folder (recording) != NULL)
    stk_cli_say (_ ("The samples that could be written are in %s, which opens as it is."),
                 stk_recording_get_unfinished_folder (recording));
  return folder;
}

/* Mentions outcomes that are not failures but explain why there are few samples. */
static void
say_remarks (StkRecording *recording)
{
  for (guint i = 0; i < stk_recording_get_n_processes (recording); i++)
    {
      const StkProgress *progress = stk_recording_get_progress (recording, i);

      if (progress->message != NULL && stk_outcome_was_read (progress->outcome))
        stk_cli_say (_ ("Process %d: %s"), progress->process->pid, progress->message);
    }
  if (stk_recording_get_remark (recording) != NULL)
    stk_cli_say ("%s", stk_recording_get_remark (recording));
}

static void
say_command_end (StkRecording *recording)
{
  g_autofree char *end = stk_recording_dup_command_end (recording);

  if (end != NULL)
    stk_cli_say ("%s", end);
}

static gboolean
set_flag_cb (gpointer flag)
{
  *(gboolean *) flag = TRUE;
  return G_SOURCE_CONTINUE;
}

/* Its exit status becomes ours, so that a script does not take a failed run for a good one. */
static void
wait_for_command (StkCliHosts *cli, StkRecording *recording, const char *folder)
{
  gboolean grace_is_over = FALSE;
  guint timer = 0;

  if (folder != NULL)
    stk_cli_say (_ ("The report was saved as %s."), folder);
  stk_cli_say ("%s", _ ("Waiting for the command to end."));
  while (stk_recording_command_runs (recording) && !grace_is_over)
    {
      if (timer == 0 && g_cancellable_is_cancelled (cli->interrupt))
        timer = g_timeout_add (EXIT_GRACE_MS, set_flag_cb, &grace_is_over);
      g_main_context_iteration (NULL, TRUE);
    }
  g_clear_handle_id (&timer, g_source_remove);
  say_command_end (recording);
}

/* Read from the folder, so that it is what `analyze` will say. `said` may be NULL. */
static void
say_answer (const char *folder, const char *said)
{
  g_autoptr (StkReport) report = stk_report_open_arguments ((const char *[]){ folder, NULL },
                                                            STK_OPEN_NO_ORDER, NULL);
  const GPtrArray *findings;
  StkVerdict verdict;

  if (report == NULL)
    return;
  for (guint i = 0; i < report->problems->len; i++)
    if (said == NULL || strstr (said, report->problems->pdata[i]) == NULL)
      stk_cli_say ("%s", (const char *) report->problems->pdata[i]);
  findings = report->analysis->findings;
  verdict = report->verdict;
  if (verdict.finding == NULL)
    stk_cli_say ("%s", verdict.summary);
  else if (verdict.missing != NULL)
    stk_cli_say ("%s", verdict.missing);
  if (findings->len == 0)
    return;
  stk_cli_say ("%s", ((const StkFinding *) findings->pdata[0])->summary);
  stk_cli_say (_ ("What to try: %s"), ((const StkFinding *) findings->pdata[0])->advice);
}

static StkExit
record (StkCliHosts *cli, StkRecording *recording, const char *parent)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *folder = run (cli, recording, parent, &error);
  g_autofree char *failures = stk_recording_dup_failures (recording);
  gboolean waits = stk_recording_command_runs (recording)
                   && !g_cancellable_is_cancelled (cli->interrupt);

  say_remarks (recording);
  if (!waits)
    say_command_end (recording);
  if (error != NULL)
    stk_cli_hosts_fail (cli, error);
  if (stk_recording_is_unsaved (recording))
    folder = rescue (recording);
  if (folder != NULL && failures != NULL)
    stk_cli_say ("%s", failures);
  if (folder != NULL)
    say_answer (folder, stk_recording_get_remark (recording));
  if (waits)
    wait_for_command (cli, recording, folder);
  if (folder == NULL)
    return STK_EXIT_FAILED;

  /* A recorded command shares the output, and may have left its last line open. */
  if (stk_recording_get_n_processes (recording) == 0)
    putchar ('\n');
  puts (folder);
  if (error != NULL)
    return STK_EXIT_FAILED;
  return failures != NULL || cli->partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}

StkExit
stk_cli_record (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (_ ("[-- COMMAND…]"));
  g_auto (StkCliHosts) cli = { .takes_late_hosts = TRUE };
  g_auto (Arguments) given = { .duration = NOT_GIVEN, .rate = NOT_GIVEN };
  g_autoptr (StkRecording) recording = NULL;
  StkRecordOptions options = STK_RECORD_OPTIONS_INIT;
  const char *const *command = stk_cli_split_command (&argc, argv);
  StkExit status;

  stk_cli_hosts_add_target_options (&cli, context);
  add_options (&given, context);
  status = stk_cli_hosts_parse (&cli, context, argc, argv);
  if (status == STK_EXIT_DONE)
    status = read_options (&given, command != NULL, &options);
  if (status == STK_EXIT_DONE)
    status = check_process (&cli, command);
  if (status == STK_EXIT_DONE)
    status = stk_cli_hosts_open (&cli);
  if (status != STK_EXIT_DONE)
    return status;

  recording = command != NULL
                  ? stk_recording_new_for_command (cli.fleet, command, NULL, FALSE, &options)
                  : stk_recording_new (cli.fleet, cli.targets, &options);
  status = record (&cli, recording, given.output != NULL ? given.output : ".");
  return stk_recording_get_command_status (recording) > 0
             ? (StkExit) stk_recording_get_command_status (recording)
             : status;
}
