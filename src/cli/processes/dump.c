#include "config.h"

#include "analysis/summary/analyse.h"
#include "analysis/summary/failures.h"
#include "cli/processes/dump-json.h"
#include "cli/processes/hosts.h"
#include "record/dump.h"
#include "samplers/samplers.h"
#include "store/writer-async.h"

#include <glib/gi18n.h>
#include <stdio.h>

typedef struct
{
  gboolean json;
  gboolean native;
  gboolean locals;
  gboolean save_locals;
  gboolean save_arguments;
  char *output;
  char *sampler;
  StkSamplerChoice samplers;
} Arguments;

static void
add_options (Arguments *self, GOptionContext *context)
{
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_ ("Print JSON"), NULL },
    { "native", 0, 0, G_OPTION_ARG_NONE, &self->native,
      N_ ("Include native frames; this pauses the processes"), NULL },
    { "locals", 0, 0, G_OPTION_ARG_NONE, &self->locals,
      N_ ("Show local variables, which may hold secrets"), NULL },
    { "sampler", 0, 0, G_OPTION_ARG_STRING, &self->sampler,
      N_ ("Ask the probe and, if that fails, py-spy (default); or only one"), "auto|py-spy|probe" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self->output,
      N_ ("Also make a report folder in DIR"), N_ ("DIR") },
    { "save-locals", 0, 0, G_OPTION_ARG_NONE, &self->save_locals,
      N_ ("Keep local variables in the report folder too"), NULL },
    { "save-arguments", 0, 0, G_OPTION_ARG_NONE, &self->save_arguments,
      N_ ("Keep all arguments in the report folder, except those that look like secrets"), NULL },
    { NULL },
  };

  g_option_context_set_summary (
      context, _ ("Show every thread’s stack, with identical ones merged and the odd ones first."));
  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
}

static char *
save (StkCapture *capture, const Arguments *given, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  capture->recording->save_arguments = given->save_arguments;
  stk_capture_write_async (capture, given->output, given->save_locals, stk_cli_hosts_store_result,
                           &result);
  return stk_capture_write_finish (stk_cli_hosts_wait (&result), error);
}

static char *
dup_text (StkCapture *capture, const char *folder)
{
  g_autoptr (StkStackGroups) groups = stk_stack_groups_new (capture);
  g_autofree char *text = stk_stack_groups_to_text (groups);

  return folder != NULL ? g_strconcat (text, "\n", folder, "\n", NULL) : g_steal_pointer (&text);
}

static void
say_answer (StkCapture *capture)
{
  g_autoptr (StkAnalysis) analysis = stk_analyse (capture);
  const StkFinding *first = analysis->findings->len > 0 ? analysis->findings->pdata[0] : NULL;

  if (first == NULL)
    return;
  stk_cli_say ("%s", first->summary);
  stk_cli_say (_ ("What to try: %s"), first->advice);
}

static StkExit
dump (StkCliHosts *cli, const Arguments *given)
{
  StkDumpFlags flags = (given->native ? STK_DUMP_NATIVE : 0)
                       | (given->locals || given->save_locals ? STK_DUMP_LOCALS : 0)
                       | (given->samplers == STK_SAMPLERS_EXTERNAL ? STK_DUMP_ONLY_EXTERNAL : 0)
                       | (given->samplers == STK_SAMPLERS_PROBE ? STK_DUMP_ONLY_PROBE : 0);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (StkCapture) capture = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *failures = NULL;
  g_autofree char *remark = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *text = NULL;

  if (flags & STK_DUMP_LOCALS)
    stk_cli_say (
        "%s",
        _ ("Local variables can hold passwords, keys and personal data. Read them before you share them."));
  stk_dump_take_async (cli->fleet, cli->targets, flags, cli->interrupt, stk_cli_hosts_store_result,
                       &result);
  capture = stk_dump_take_finish (stk_cli_hosts_wait (&result), &error);
  if (capture == NULL)
    return stk_cli_hosts_fail (cli, error);

  if (given->output != NULL)
    folder = save (capture, given, &error);
  text = given->json ? stk_dump_json (capture, folder) : dup_text (capture, folder);
  fputs (text, stdout);
  fflush (stdout);
  if (!given->json)
    say_answer (capture);

  remark = stk_failures_describe_missing_samplers (capture);
  if (remark != NULL)
    stk_cli_say ("%s", remark);
  failures = stk_failures_describe (capture);
  if (failures != NULL)
    stk_cli_say ("%s", failures);
  if (error != NULL)
    return stk_cli_fail (error);
  return failures != NULL || cli->partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}

static StkExit
read_sampler (Arguments *given)
{
  if (given->sampler != NULL && !stk_sampler_choice_from_string (given->sampler, &given->samplers))
    return stk_cli_usage_error ("%s", _ ("--sampler must be auto, py-spy or probe."));
  if (given->samplers == STK_SAMPLERS_PROBE
      && (given->native || given->locals || given->save_locals))
    return stk_cli_usage_error (
        "%s", _ ("--native and --locals need py-spy, so they do not go with --sampler probe."));
  return STK_EXIT_DONE;
}

StkExit
stk_cli_dump (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (StkCliHosts) cli = { 0 };
  Arguments given = { 0 };
  StkExit status;

  stk_cli_hosts_add_target_options (&cli, context);
  add_options (&given, context);
  status = stk_cli_hosts_parse (&cli, context, argc, argv);
  if (status == STK_EXIT_DONE && !stk_cli_hosts_names_target (&cli))
    status = stk_cli_usage_error ("%s", _ ("Say what to dump: --pid, --job or --match."));
  if (status == STK_EXIT_DONE)
    status = read_sampler (&given);
  if (status == STK_EXIT_DONE)
    status = stk_cli_hosts_open (&cli);
  if (status == STK_EXIT_DONE)
    status = dump (&cli, &given);
  g_free (given.output);
  g_free (given.sampler);
  return status;
}
