#include "config.h"

#include "store/aws.h"

#include "base/text.h"
#include "host/transport/launcher.h"
#include "store/error.h"

#include <glib/gi18n.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MAX_OUTPUT (64 * 1024 * 1024)
#define MAX_QUOTED 400

/* The first whose pattern is found in what aws said. */
static const struct
{
  const char *pattern;
  const char *advice;
} remedies[] = {
  { "Unable to locate credentials|ExpiredToken|SSO|Token has expired|profile .* could not be found",
    N_ ("Sign in with “aws configure” or “aws sso login”, or choose a profile with AWS_PROFILE.") },
  { "AccessDenied|Forbidden|InvalidAccessKeyId|SignatureDoesNotMatch",
    N_ ("Check the credentials that aws uses. They must allow s3:ListBucket and s3:GetObject.") },
  { "NoSuchBucket|Invalid bucket name", N_ ("Check the name of the bucket.") },
  { "Could not connect|Connect timeout|Read timeout|SSL validation",
    N_ ("Check the network. For a store other than Amazon’s, set AWS_ENDPOINT_URL.") },
  { "", N_ ("Try “aws s3 ls” on the same location.") },
};

static void
fail_missing (const char *location, GError **error)
{
  g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
               _ ("Reading “%s” needs the “aws” command, which was not found. Install the AWS "
                  "command line, or copy the files here and open their folder."),
               location);
}

static void
fail (const char *location, char *output, GError **error)
{
  const char *last_line = strrchr (g_strstrip (output), '\n');
  g_autofree char *start = g_strndup (last_line != NULL ? last_line + 1 : output, MAX_QUOTED);
  g_autofree char *said = stk_text_printable (start);
  guint i = 0;

  /* This is flatpak-spawn speaking. */
  if (strstr (said, "Failed to start command") != NULL)
    {
      fail_missing (location, error);
      return;
    }
  while (i + 1 < G_N_ELEMENTS (remedies) && !g_regex_match_simple (remedies[i].pattern, said, 0, 0))
    i++;
  g_set_error (error, STK_REPORT_ERROR, STK_REPORT_ERROR_UNREADABLE,
               /* Translators: a location, the message of the aws command, and a remedy. */
               _ ("“%s” could not be read. aws said: “%s”. %s"), location, said,
               _ (remedies[i].advice));
}

/* "Completed 1.5 MiB/4.0 MiB (...)"; -1 for any other line. */
static double
parse_progress (const char *line)
{
  static const char units[] = "BKMGT";
  const char *unit;
  char *end;
  double amount;

  if (!g_str_has_prefix (line, "Completed "))
    return -1;
  amount = g_ascii_strtod (line + strlen ("Completed "), &end);
  unit = *end == ' ' && end[1] != '\0' ? strchr (units, end[1]) : NULL;
  return unit != NULL ? amount * pow (1024, unit - units) : 0;
}

static void
end_with_app (gpointer data)
{
  prctl (PR_SET_PDEATHSIG, SIGTERM);
}

static GSubprocess *
start (const char *const *arguments, GError **error)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  const char *endpoint = g_getenv ("AWS_ENDPOINT_URL_S3");
  g_auto (GStrv) argv = NULL;

  g_strv_builder_add (builder, "aws");
  g_strv_builder_addv (builder, (const char **) arguments);

  /* Versions before 2.13, such as Debian 12's, would ignore these variables and ask Amazon. */
  if (endpoint == NULL || *endpoint == '\0')
    endpoint = g_getenv ("AWS_ENDPOINT_URL");
  if (endpoint != NULL && *endpoint != '\0')
    g_strv_builder_add_many (builder, "--endpoint-url", endpoint, NULL);

  argv = g_strv_builder_end (builder);
  g_subprocess_launcher_set_child_setup (launcher, end_with_app, NULL, NULL);
  return stk_launcher_spawn (launcher, (const char *const *) argv, NULL, NULL, STDERR_FILENO,
                             error);
}

static gboolean
collect (GSubprocess *process, GString *output, StkAwsProgress progress, gpointer progress_data,
         GCancellable *cancellable, GError **error)
{
  g_autoptr (GDataInputStream)
      lines = g_data_input_stream_new (g_subprocess_get_stdout_pipe (process));
  GError *failure = NULL;
  char *line;

  g_data_input_stream_set_newline_type (lines, G_DATA_STREAM_NEWLINE_TYPE_ANY);
  while ((line = g_data_input_stream_read_line (lines, NULL, cancellable, &failure)) != NULL)
    {
      double n_bytes = parse_progress (line);

      if (n_bytes >= 0 && progress != NULL)
        progress (n_bytes, progress_data);
      else if (n_bytes < 0 && !g_str_has_prefix (line, "download: ") && output->len < MAX_OUTPUT)
        g_string_append_printf (output, "%s\n", line);
      g_free (line);
    }
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

char *
stk_aws_run (const char *location, const char *const *arguments, StkAwsProgress progress,
             gpointer progress_data, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) output = g_string_new (NULL);
  g_autoptr (GSubprocess) process = NULL;
  gboolean collected;

  g_return_val_if_fail (location != NULL, NULL);
  g_return_val_if_fail (arguments != NULL, NULL);

  process = start (arguments, NULL);
  if (process == NULL)
    {
      fail_missing (location, error);
      return NULL;
    }

  collected = collect (process, output, progress, progress_data, cancellable, error);
  if (!collected)
    g_subprocess_send_signal (process, SIGTERM);
  g_subprocess_wait (process, NULL, NULL);
  if (collected && g_subprocess_get_successful (process))
    return g_string_free (g_steal_pointer (&output), FALSE);
  if (collected)
    fail (location, output->str, error);
  return NULL;
}
