#include "cli/profiles/input.h"

#include "store/files.h"
#include "store/s3.h"

#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

void
stk_cli_input_clear (StkCliInput *self)
{
  g_return_if_fail (self != NULL);

  g_strfreev (self->paths);
  g_free (self->thread);
}

gboolean
stk_cli_input_parse (StkCliInput *self, GOptionContext *context, int argc, char **argv)
{
  g_return_val_if_fail (self != NULL, FALSE);

  /* Names are taken as bytes, so that they match a file's UTF-8 in any locale. */
  const GOptionEntry entries[] = {
    { "thread", 't', 0, G_OPTION_ARG_FILENAME, &self->thread,
      _ ("Only threads whose name holds TEXT, or with this id"), _ ("TEXT") },
    { "rank", 0, 0, G_OPTION_ARG_INT, &self->rank, _ ("Only the threads of this rank"), "N" },
    { "working", 0, 0, G_OPTION_ARG_NONE, &self->working,
      _ ("Leave out threads that only waited for work") },
    { "python-only", 0, 0, G_OPTION_ARG_NONE, &self->python_only,
      _ ("Give the time of native frames to the nearest Python frame") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->paths },
    G_OPTION_ENTRY_NULL,
  };

  self->rank = -1;
  g_option_context_add_main_entries (context, entries, NULL);
  if (!stk_cli_parse (context, &argc, &argv))
    return FALSE;
  if (self->paths == NULL)
    stk_cli_usage_error ("%s", _ ("Name a report folder, a profile, or “-” for standard input."));
  return self->paths != NULL;
}

StkQuery *
stk_cli_input_make_query (const StkCliInput *self, const StkReport *report)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (report != NULL, NULL);

  StkThreadFilter filter = { self->thread, self->rank, self->working };
  g_autoptr (GArray) threads = stk_select_threads (report, &filter);
  StkQuery query = { .threads = threads, .python_only = self->python_only };

  if (threads == NULL || threads->len > 0)
    return stk_query_copy (&query);
  stk_cli_say (_ ("No thread of “%s” matches. “stakeout-cli analyze --list-threads” shows them."),
               report->title);
  return NULL;
}

void
stk_cli_say_problems (const GPtrArray *problems)
{
  for (guint i = 0; problems != NULL && i < problems->len; i++)
    stk_cli_say ("%s", (const char *) g_ptr_array_index (problems, i));
}

/* A terminal gets one line that is rewritten, and a log a line for each quarter. */
static void
show_fetching (double fraction, gpointer data)
{
  int step = isatty (STDERR_FILENO) ? 1 : 25;
  int percent = (int) (100 * fraction) / step * step;
  int *shown = data;
  g_autofree char *text = NULL;

  if (percent <= *shown)
    return;
  *shown = percent;
  text = g_strdup_printf (_ ("Fetching from S3: %d%%"), percent);
  fprintf (stderr, "%s%c", text, step == 1 && percent < 100 ? '\r' : '\n');
}

GPtrArray *
stk_cli_input_fetch (const StkCliInput *self)
{
  g_autoptr (GPtrArray) files = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  files = stk_files_for_arguments ((const char *const *) self->paths);
  for (guint i = 0; i < files->len; i++)
    {
      int shown = -1;
      StkOpenContext context = { .progress = show_fetching, .progress_data = &shown };
      g_autoptr (GError) error = NULL;
      g_autoptr (GFile) location = NULL;

      if (!stk_file_is_s3 (files->pdata[i]))
        continue;
      location = files->pdata[i];
      files->pdata[i] = stk_s3_fetch (&context, location, &error);
      if (error == NULL)
        show_fetching (1, &shown);
      stk_cli_say_problems (context.problems.sentences);
      stk_problems_clear (&context.problems);
      if (error != NULL)
        {
          stk_cli_fail (error);
          return NULL;
        }
    }
  return g_steal_pointer (&files);
}
