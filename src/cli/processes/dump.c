#include "config.h"

#include "capture/result.h"
#include "capture/stacks.h"
#include "cli/processes/dump-json.h"
#include "cli/processes/session.h"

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
save (StkEvidence *evidence, const Arguments *given, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  evidence->recording->save_arguments = given->save_arguments;
  stk_result_save_async (evidence, given->output, given->save_locals, stk_session_store_result,
                         &result);
  return stk_result_save_finish (stk_session_wait (&result), error);
}

static char *
dup_text (StkEvidence *evidence, const char *folder)
{
  g_autoptr (StkStackGroups) groups = stk_stack_groups_new (evidence);
  g_autofree char *text = stk_stack_groups_to_text (groups);

  return folder != NULL ? g_strconcat (text, "\n", folder, "\n", NULL) : g_steal_pointer (&text);
}

static StkExit
dump (StkSession *session, const Arguments *given)
{
  StkStacksFlags flags = (given->native ? STK_STACKS_NATIVE : 0)
                         | (given->locals || given->save_locals ? STK_STACKS_LOCALS : 0);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (StkEvidence) evidence = NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *failures = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *text = NULL;

  if (flags & STK_STACKS_LOCALS)
    stk_cli_say (
        "%s",
        _ ("Local variables can hold passwords, keys and personal data. Read them before you share them."));
  stk_stacks_take_async (session->fleet, session->targets, flags, session->interrupt,
                         stk_session_store_result, &result);
  evidence = stk_stacks_take_finish (stk_session_wait (&result), &error);
  if (evidence == NULL)
    return stk_session_fail (session, error);

  if (given->output != NULL)
    folder = save (evidence, given, &error);
  text = given->json ? stk_dump_json (evidence, folder) : dup_text (evidence, folder);
  fputs (text, stdout);

  failures = stk_result_dup_failures (evidence);
  if (failures != NULL)
    stk_cli_say ("%s", failures);
  if (error != NULL)
    return stk_cli_fail (error);
  return failures != NULL || session->partial ? STK_EXIT_PARTIAL : STK_EXIT_DONE;
}

StkExit
stk_cli_dump (int argc, char **argv)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (StkSession) session = { 0 };
  Arguments given = { 0 };
  StkExit status;

  stk_session_add_target_options (&session, context);
  add_options (&given, context);
  status = stk_session_parse (&session, context, argc, argv);
  if (status == STK_EXIT_DONE && !stk_session_names_target (&session))
    status = stk_cli_usage_error ("%s", _ ("Say what to dump: --pid, --job or --match."));
  if (status == STK_EXIT_DONE)
    status = stk_session_open (&session);
  if (status == STK_EXIT_DONE)
    status = dump (&session, &given);
  g_free (given.output);
  return status;
}
