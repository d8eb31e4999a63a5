#include "config.h"

#include "base/locale.h"
#include "cli/cli.h"
#include "host/transport/sandbox.h"
#include "process/program-log.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>

static const struct
{
  const char *name;
  StkExit (*run) (int argc, char **argv);
  const char *summary;
} commands[] = {
  { "list", stk_cli_list, N_ ("List running Python jobs") },
  { "record", stk_cli_record, N_ ("Record a job or a command, and write a report folder") },
  { "watch", stk_cli_watch,
    N_ ("Watch a job, and write a report folder when something goes wrong") },
  { "dump", stk_cli_dump, N_ ("Show what every thread of a job is doing now") },
  { "analyze", stk_cli_analyze,
    N_ ("Name the cause and the hot functions in a report or profile") },
  { "convert", stk_cli_convert, N_ ("Write a report or profile in another format") },
  { "diff", stk_cli_diff, N_ ("Show what changed between two reports or profiles") },
  { "check", stk_cli_check, N_ ("Fail if the second report or profile is slower than the first") },
};

static void
print_help (void)
{
  printf ("%s\n\n", _ ("Usage: stakeout-cli COMMAND [OPTION…]"));
  printf ("%s\n\n", _ ("Find out why a Python job is slow or stuck."));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    printf ("  %-9s %s\n", commands[i].name, gettext (commands[i].summary));
  printf ("\n%s\n", _ ("Run “stakeout-cli COMMAND --help” for the options of a command."));
}

static StkExit
dispatch (int argc, char **argv)
{
  for (guint i = 0; argc > 1 && i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (argv[1], commands[i].name))
      {
        g_autofree char *name = g_strconcat ("stakeout-cli ", commands[i].name, NULL);

        g_set_prgname (name);
        return commands[i].run (argc - 1, argv + 1);
      }

  g_set_prgname ("stakeout-cli");
  if (argc < 2)
    return stk_cli_usage_error ("%s", _ ("A command is missing."));
  if (g_str_equal (argv[1], "--version"))
    puts ("stakeout-cli " STK_VERSION);
  else if (g_str_equal (argv[1], "--help") || g_str_equal (argv[1], "-h"))
    print_help ();
  else
    return stk_cli_usage_error (_ ("There is no command “%s”."), argv[1]);
  return STK_EXIT_DONE;
}

int
main (int argc, char **argv)
{
  StkExit status;

  stk_locale_init ();
  stk_sandbox_enter_callers_folder ();
  status = dispatch (argc, argv);
  stk_program_log_flush ();
  if (fflush (stdout) != 0 || ferror (stdout))
    {
      stk_cli_say (_ ("The result could not be written to standard output: %s"),
                   g_strerror (errno));
      return STK_EXIT_FAILED;
    }
  return status;
}
