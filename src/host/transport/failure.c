#include "config.h"

#include "host/transport/failure.h"

#include "base/paths.h"
#include "base/text.h"
#include "host/error.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_QUOTE 400
#define NOT_FOUND 127
#define PKEXEC_DISMISSED 126
#define PKEXEC_FAILED 127
#define SUDOERS_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-"

#define FAILURE(code, ...) stk_host_error_new (STK_HOST_ERROR_##code, __VA_ARGS__)

/* The end of a program's output, on one line. */
static char *
dup_quote (const char *output)
{
  gsize length = strlen (output);
  g_autofree char *end = g_strdup (output + (length > MAX_QUOTE ? length - MAX_QUOTE : 0));

  return stk_text_printable (g_strstrip (g_strdelimit (end, "\r\n\t", ' ')));
}

static GError *
with_output (GError *error, const char *output)
{
  g_autofree char *quote = dup_quote (output);

  if (quote[0] != '\0')
    stk_host_error_add_quote (error, quote);
  return error;
}

gboolean
stk_ending_is_missing (const StkEnding *ending)
{
  g_return_val_if_fail (ending != NULL, FALSE);

  return ending->missing
         || (ending->exit_status == NOT_FOUND
             && g_str_has_prefix (ending->errors, "stakeout-outside: "));
}

GError *
stk_failure_of_local (const StkEnding *ending)
{
  g_autofree char *agent = NULL;

  g_return_val_if_fail (ending != NULL, NULL);

  agent = stk_text_printable (ending->program);
  if (stk_in_flatpak ())
    return with_output (
        FAILURE (NO_HOST_ACCESS,
                 N_ ("Stakeout cannot see processes outside its sandbox. Saved "
                     "reports still open. To allow it, run “flatpak override --user "
                     "--talk-name=org.freedesktop.Flatpak %s” and start Stakeout "
                     "again."),
                 STK_APP_ID),
        ending->errors);
  return with_output (
      FAILURE (UNREACHABLE,
               N_ ("Stakeout’s helper, %s, did not start. Try again, or install Stakeout again."),
               agent),
      ending->errors);
}

static GError *
failure_of_bootstrap (const char *problem, const char *host)
{
  g_autofree char *detail = dup_quote (problem + strcspn (problem, " "));

  if (g_str_has_prefix (problem, "machine "))
    return FAILURE (NEEDS_INSTALL,
                    /* Translators: a host's name, then a name such as aarch64. */
                    N_ ("%s has another kind of processor (%s), so Stakeout cannot copy its helper "
                        "there. Install this version of Stakeout and py-spy on that host."),
                    host, detail);
  if (g_str_has_prefix (problem, "noexec "))
    return FAILURE (NEEDS_INSTALL,
                    /* Translators: a host's name, then a folder. */
                    N_ ("%s does not run programs from %s, which may be mounted noexec. Install "
                        "Stakeout and py-spy on that host, or set XDG_CACHE_HOME there to a folder "
                        "that allows programs."),
                    host, detail);
  if (g_str_has_prefix (problem, "tool "))
    return FAILURE (NEEDS_INSTALL,
                    /* Translators: a host's name, then a command such as sha256sum. */
                    N_ ("%s lacks “%s”, which Stakeout needs to copy its helper there. Install "
                        "coreutils and findutils, or Stakeout and py-spy, on that host."),
                    host, detail);
  return FAILURE (NEEDS_INSTALL,
                  /* Translators: a host's name, then a folder. */
                  N_ ("On %s, Stakeout could not copy its helper into %s. Make room there, or "
                      "install Stakeout and py-spy on that host."),
                  host, detail);
}

static GError *
failure_of_missing_tool (const char *program)
{
  if (g_str_equal (program, "squeue") || g_str_equal (program, "scontrol")
      || g_str_equal (program, "srun"))
    return FAILURE (UNREACHABLE,
                    N_ ("“%s” is not installed here. Install Slurm’s client, or go through a login "
                        "node: slurm:JOBID@LOGIN."),
                    program);
  return FAILURE (UNREACHABLE, N_ ("“%s” is not installed. Install it, and try again."), program);
}

GError *
stk_failure_of_remote (const StkEnding *ending, const char *host)
{
  g_return_val_if_fail (ending != NULL, NULL);

  if (stk_ending_is_missing (ending))
    return failure_of_missing_tool (ending->program);
  if (ending->problem != NULL)
    return failure_of_bootstrap (ending->problem, host);
  if (ending->silent)
    return FAILURE (UNREACHABLE,
                    /* Translators: a host's name, then a command such as ssh. */
                    N_ ("%s did not answer in time. Check that “%s” reaches it from a terminal."),
                    host, ending->program);
  return with_output (
      FAILURE (UNREACHABLE,
               /* Translators: a host's name, then a command such as ssh. */
               N_ ("Could not connect to %s. Check that “%s” reaches it from a terminal."), host,
               ending->program),
      ending->errors);
}

/* Container runtimes word it differently, but all speak of an "executable file". */
GError *
stk_failure_of_container (const StkEnding *ending, const char *host)
{
  const char *problem;

  g_return_val_if_fail (ending != NULL, NULL);

  problem = ending->problem != NULL ? ending->problem : "";
  if (strstr (ending->errors, "executable file") != NULL || g_str_has_prefix (problem, "tool "))
    return FAILURE (
        NEEDS_INSTALL,
        N_ ("%s lacks a shell or its basic commands. Add “+debug” to the address to go through a debug container, which stays until the pod ends."),
        host);
  if (g_str_has_prefix (problem, "write ") || g_str_has_prefix (problem, "noexec "))
    return FAILURE (
        NEEDS_INSTALL,
        N_ ("%s has no folder that Stakeout can copy its helper to and run it from. Mount an emptyDir at /tmp, or add “+debug” to the address to go through a debug container, which stays until the pod ends."),
        host);
  return stk_failure_of_remote (ending, host);
}

GError *
stk_failure_of_lateness (const char *host)
{
  g_return_val_if_fail (host != NULL, NULL);

  return FAILURE (
      UNREACHABLE,
      N_ ("%s was left out, because it had not answered well after the other hosts. It may be down or overloaded. To wait for it, pass --wait-for-hosts."),
      host);
}

GError *
stk_failure_of_tool (const StkEnding *ending)
{
  g_return_val_if_fail (ending != NULL, NULL);

  if (stk_ending_is_missing (ending))
    return failure_of_missing_tool (ending->program);
  if (ending->silent)
    return FAILURE (UNREACHABLE, N_ ("“%s” did not answer in time. Try it in a terminal."),
                    ending->program);
  return with_output (
      FAILURE (UNREACHABLE, N_ ("“%s” failed. Try it in a terminal."), ending->program),
      ending->errors);
}

/* pkexec does not translate its messages. */
GError *
stk_failure_of_pkexec (const StkEnding *ending)
{
  g_return_val_if_fail (ending != NULL, NULL);

  if (stk_ending_is_missing (ending))
    return FAILURE (NO_PKEXEC, N_ ("pkexec is not installed, so Stakeout cannot ask for "
                                   "authorization. Install the package pkexec or polkit, or run "
                                   "stakeout-cli with sudo."));
  if (ending->exit_status == PKEXEC_DISMISSED)
    return FAILURE (DISMISSED, N_ ("The request for authorization was dismissed."));
  if (strstr (ending->errors, "authentication agent") != NULL)
    return FAILURE (NO_AUTH_AGENT,
                    N_ ("No polkit authentication agent is running to ask for a password. Start "
                        "your desktop’s agent, or use “stakeout-cli --elevate” in a terminal."));
  if (ending->exit_status == PKEXEC_FAILED
      && (ending->errors[0] == '\0' || strstr (ending->errors, "Not authorized") != NULL))
    return FAILURE (DENIED, N_ ("Authorization was denied. Try again with an administrator’s "
                                "password, or ask an administrator."));
  return with_output (
      FAILURE (FAILED, N_ ("pkexec could not start Stakeout’s helper as root. Check "
                           "that polkit is running, or run stakeout-cli with sudo.")),
      ending->errors);
}

static gboolean
fits_sudoers (const char *word)
{
  return word != NULL && word[0] != '\0' && word[strspn (word, SUDOERS_CHARACTERS)] == '\0';
}

GError *
stk_failure_of_sudo (const StkEnding *ending, const char *host, const StkHostInfo *user)
{
  g_autofree char *rule = NULL;

  g_return_val_if_fail (ending != NULL, NULL);

  if (strstr (ending->errors, "sudo") == NULL)
    return stk_failure_of_remote (ending, host);

  /* A rule for files that the user can change would give root to any program. */
  if (!user->programs[STK_PROGRAM_EXTERNAL].root_only || !fits_sudoers (user->user)
      || !fits_sudoers (user->agent) || !fits_sudoers (user->programs[STK_PROGRAM_EXTERNAL].path))
    return with_output (
        FAILURE (
            SUDO_REFUSED,
            N_ ("On %s, sudo does not make you root without a password. Log in there as root "
                "or as the process’s user. Or have Stakeout and py-spy installed there for all "
                "users; Stakeout can then suggest a narrow rule for sudo."),
            host),
        ending->errors);

  rule = g_strdup_printf ("%s ALL=(root) NOPASSWD: %s --py-spy %s", user->user, user->agent,
                          user->programs[STK_PROGRAM_EXTERNAL].path);
  return FAILURE (
      SUDO_REFUSED,
      /* Translators: a host's name, then a line for the sudoers file. */
      N_ ("On %s, sudo does not make you root without a password. Log in there as root "
          "or as the process’s user. Or have this line added with visudo, which lets you "
          "read every Python process there: %s"),
      host, rule);
}

GError *
stk_failure_of_connection (const StkEnding *ending, const char *host)
{
  g_return_val_if_fail (ending != NULL, NULL);

  if (ending->invalid)
    return FAILURE (LOST,
                    N_ ("The helper on %s sent something that Stakeout cannot accept, so the "
                        "connection was closed. Try again."),
                    host);
  if (ending->silent)
    return FAILURE (LOST, N_ ("The helper on %s stopped answering. Try again."), host);
  return with_output (
      FAILURE (LOST, N_ ("The connection to the helper on %s was lost. Try again."), host),
      ending->errors);
}

static GError *
failure_of_missing_program (const char *host, const char *choice)
{
  g_autofree char *path = stk_text_printable (choice);

  if (host != NULL)
    return FAILURE (
        PROGRAM_MISSING,
        N_ ("py-spy is not installed on %s, and Stakeout has no copy that fits. Install "
            "it there with “pipx install py-spy” or “pip install py-spy”."),
        host);
  if (choice != NULL)
    return FAILURE (PROGRAM_MISSING,
                    N_ ("The chosen py-spy, %s, is not a program that can be run. Choose another, "
                        "or install one with “pipx install py-spy”."),
                    path);
  return FAILURE (PROGRAM_MISSING, N_ ("py-spy is not installed. Install it with “pipx install "
                                       "py-spy” or “uv tool install py-spy”."));
}

GError *
stk_failure_of_program (const StkProgramInfo *info, const char *host, const char *choice,
                        gboolean as_root)
{
  g_autofree char *path = NULL;
  g_autofree char *culprit = NULL;
  g_autofree char *place = NULL;

  g_return_val_if_fail (info != NULL, NULL);

  path = stk_text_printable (info->path);
  culprit = stk_text_printable (info->untrusted);
  place = host != NULL ? g_strconcat (host, ":", path, NULL) : g_strdup (path);
  if (info->path == NULL)
    return failure_of_missing_program (host, choice);
  if (as_root && g_strcmp0 (info->untrusted, "") == 0)
    return FAILURE (
        PROGRAM_UNTRUSTED,
        N_ ("%s will not be run as root, because Stakeout cannot tell which files it runs: "
            "it is a script, or looks for libraries in a folder that is not fixed. "
            "Choose the py-spy program itself, or install one with “pipx install py-spy”."),
        place);
  if (as_root && info->untrusted != NULL)
    return FAILURE (PROGRAM_UNTRUSTED,
                    /* Translators: the path of py-spy, then that of a file or folder. */
                    N_ ("%s will not be run as root, because another user can change %s. Make that "
                        "yours or root’s and take away the others’ write permission (chmod go-w), "
                        "or choose another py-spy."),
                    place, culprit);
  if (info->failure != NULL)
    return with_output (
        FAILURE (PROGRAM_MISSING,
                 N_ ("%s cannot be started. Install a py-spy that fits that system, "
                     "with “pipx install py-spy” or “pip install py-spy”."),
                 place),
        info->failure);
  return NULL;
}
