#include "config.h"

#include "cli/cli.h"

#include "base/text.h"
#include "process/program-log.h"

#include <glib/gi18n.h>
#include <stdio.h>

void
stk_cli_say (const char *format, ...)
{
  g_autofree char *message = NULL;
  g_auto (GStrv) lines = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  lines = g_strsplit (message, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_autofree char *printable = stk_text_printable (*line);

      fprintf (stderr, "%s\n", printable);
    }
}

StkExit
stk_cli_usage_error (const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);

  stk_cli_say ("%s: %s", g_get_prgname (), message);
  stk_cli_say (_ ("Run “%s --help” to see how it is used."), g_get_prgname ());
  return STK_EXIT_USAGE;
}

StkExit
stk_cli_fail (const GError *error)
{
  stk_cli_say ("%s: %s", g_get_prgname (), error->message);
  return STK_EXIT_FAILED;
}

gboolean
stk_cli_parse (GOptionContext *context, int *argc, char ***argv)
{
  gboolean verbose = FALSE;
  const GOptionEntry entries[] = {
    { "verbose", 0, 0, G_OPTION_ARG_NONE, &verbose,
      N_ ("Show each program that is started, and how it ended") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse (context, argc, argv, &error))
    {
      stk_cli_usage_error ("%s", error->message);
      return FALSE;
    }
  if (verbose)
    stk_program_log_enable ();
  return TRUE;
}

const char *const *
stk_cli_split_command (int *argc, char **argv)
{
  for (int i = 1; i < *argc; i++)
    if (g_str_equal (argv[i], "--"))
      {
        *argc = i;
        return (const char *const *) argv + i + 1;
      }
  return NULL;
}
