#include "model/outcome.h"

#include "base/text.h"

#include <glib/gi18n.h>

static const struct
{
  const char *name;
  const char *label;
  const char *message;
} outcomes[] = {
  [STK_OUTCOME_OK] = { "ok", N_ ("Done"), N_ ("The process was read.") },
  [STK_OUTCOME_EXITED] = { "exited", N_ ("Exited"),
                           N_ ("The process ended while it was recorded. The samples up to then are kept; its own log may say why it ended.") },
  [STK_OUTCOME_NO_SAMPLES] = { "no-samples", N_ ("No samples"),
                               N_ ("There are no samples: the process ran no Python code, or not for long enough. Record for longer, or while it is working.") },
  [STK_OUTCOME_ONLY_WAITED] = { "only-waited", N_ ("Only waited"),
                                N_ ("The process only waited, and this mode leaves out waiting threads. Record wall-clock time to see what it waits for.") },
  [STK_OUTCOME_STOPPED_TOO_SOON] = { "stopped-too-soon", N_ ("Stopped too soon"),
                                     N_ ("The recording was stopped before the first sample. Record again, and give it a second or more.") },
  [STK_OUTCOME_NOT_PYTHON] = { "not-python", N_ ("Not Python"),
                               N_ ("No Python interpreter was found in the process. If it only starts Python, choose its child instead.") },
  [STK_OUTCOME_UNSUPPORTED_PYTHON] = { "unsupported-python", N_ ("Python not supported"),
                                       N_ ("This py-spy cannot read the process’s version of Python. Upgrade it, for example with “pipx upgrade py-spy”.") },
  [STK_OUTCOME_NO_PYTHON_CHILD] = { "no-python-child", N_ ("No Python found"),
                                    N_ ("py-spy found no Python process that it could read under the command. Check that the command runs Python for longer than a moment, in a version that py-spy supports.") },
  [STK_OUTCOME_GONE] = { "gone", N_ ("Already ended"),
                         N_ ("The process had ended before it could be read. List the processes again, or record its command from the start.") },
  [STK_OUTCOME_PYTHON_REPLACED] = { "python-replaced", N_ ("Python was replaced"),
                                    N_ ("The process is running, but its Python library has been deleted or upgraded since it started, and py-spy needs that file. Restart the process, then try again.") },
  [STK_OUTCOME_PERMISSION_DENIED] = { "permission-denied", N_ ("Not permitted"),
                                      N_ ("The system does not let you read the process. Unlock in the window, or add --elevate on the command line.") },
  [STK_OUTCOME_DENIED_AS_ROOT] = { "denied-as-root", N_ ("Refused even for root"),
                                   N_ ("The system does not let even root read the process, so a password will not help. Check kernel.yama.ptrace_scope and the SELinux or AppArmor policy; in a container, add CAP_SYS_PTRACE.") },
  [STK_OUTCOME_CANNOT_PAUSE] = { "cannot-pause", N_ ("Cannot be paused"),
                                 N_ ("The process is stopped, or a debugger holds it, so py-spy cannot pause it. Try again without exact stacks and native frames.") },
  [STK_OUTCOME_OUTPUT_DENIED] = { "output-denied", N_ ("Could not hand over"),
                                  N_ ("py-spy took its samples but was not allowed to write them. Use a py-spy that is not confined by Snap, SELinux or AppArmor.") },
  [STK_OUTCOME_OUTPUT_MISSING] = { "output-missing", N_ ("Nowhere to write"),
                                   N_ ("py-spy took its samples but did not find the place to write them. Check that /proc is mounted, and that py-spy is not a script that closes open files.") },
  [STK_OUTCOME_NATIVE_NEEDS_PAUSE] = { "native-needs-pause", N_ ("Needs pausing"),
                                       N_ ("Native frames can only be read by pausing the process. Allow exact stacks, or leave out native frames.") },
  [STK_OUTCOME_BAD_DURATION] = { "bad-duration", N_ ("Duration refused"),
                                 N_ ("py-spy did not accept the duration. Give a whole number of seconds.") },
  [STK_OUTCOME_OUTPUT_CLOSED] = { "output-closed", N_ ("Cut off"),
                                  N_ ("py-spy lost its connection to Stakeout before it had finished. Record again.") },
  [STK_OUTCOME_SAMPLER_MISSING] = { "py-spy-missing",
                                    N_ ("py-spy is missing"), N_ ("py-spy could not be started. Install it, for example with “pipx install py-spy”, or tell Stakeout where it is.") },
  [STK_OUTCOME_SAMPLER_KILLED] = { "py-spy-killed", N_ ("py-spy was ended"),
                                   N_ ("Another program ended py-spy before it wrote its samples. Check whether memory ran out, then try again.") },
  [STK_OUTCOME_SAMPLER_CRASHED] = { "py-spy-crashed", N_ ("py-spy crashed"),
                                    N_ ("py-spy crashed; the process itself was not harmed. Try again without native frames, or upgrade py-spy.") },
  [STK_OUTCOME_SAMPLER_HUNG] = { "py-spy-hung", N_ ("py-spy hung"),
                                 N_ ("py-spy did not finish and had to be ended, so its samples are lost. Try again with a lower rate, and without native frames.") },
  [STK_OUTCOME_UNREADABLE] = { "unreadable", N_ ("Unreadable result"),
                               N_ ("What py-spy wrote could not be read. Check that it is py-spy 0.4.2 or newer.") },
  [STK_OUTCOME_HOST_LOST] = { "host-lost", N_ ("Connection lost"),
                              N_ ("The connection to the process’s host was lost before its result arrived. Check the host, then try again.") },
  [STK_OUTCOME_PROBE_UNSUPPORTED] = { "probe-unsupported", N_ ("Python not supported"),
                                      N_ ("The probe does not know the process’s version of Python. Use py-spy for it, or upgrade Stakeout.") },
  [STK_OUTCOME_PROBE_FAILED] = { "probe-failed", N_ ("The probe failed"),
                                 N_ ("The probe ended before it had finished; the process itself was not harmed. Try again, or use py-spy.") },
  [STK_OUTCOME_FAILED] = { "failed", N_ ("Failed"),
                           N_ ("The process could not be read. Try again, or run “py-spy dump” on it to learn more.") },
};

G_STATIC_ASSERT (G_N_ELEMENTS (outcomes) == STK_OUTCOME_FAILED + 1);

const char *
stk_outcome_to_string (StkOutcome outcome)
{
  return outcomes[outcome].name;
}

StkOutcome
stk_outcome_from_string (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (outcomes); i++)
    if (name == NULL || g_str_equal (name, outcomes[i].name))
      return i;
  return STK_OUTCOME_FAILED;
}

gboolean
stk_outcome_is_success (StkOutcome outcome)
{
  return outcome == STK_OUTCOME_OK || outcome == STK_OUTCOME_EXITED;
}

gboolean
stk_outcome_was_read (StkOutcome outcome)
{
  return stk_outcome_is_success (outcome) || outcome == STK_OUTCOME_ONLY_WAITED
         || outcome == STK_OUTCOME_NO_SAMPLES;
}

const char *
stk_outcome_get_label (StkOutcome outcome)
{
  return gettext (outcomes[outcome].label);
}

char *
stk_outcome_dup_message (StkOutcome outcome, const char *detail)
{
  const char *message = gettext (outcomes[outcome].message);
  g_autofree char *printable = stk_text_printable (detail);

  if (*printable == '\0')
    return g_strdup (message);
  /* Translators: whole sentences about a process, then a message from another program. */
  return g_strdup_printf (C_ ("outcome", "%s Details: %s"), message, printable);
}
