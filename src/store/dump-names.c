#include "store/dump-names.h"

#include "model/info-json.h"

#include <glib/gi18n.h>

static char *
dup_identity (const StkCapture *capture, guint32 index)
{
  const StkProfileProcess *process = stk_profile_process (capture->profile, index);
  const char *name = process->pid >= 0 ? process->host : process->label;

  return g_strdup_printf ("%d %d %s", process->pid, process->rank, name != NULL ? name : "");
}

static GHashTable *
find_shared_identities (const StkCapture *capture)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTable *shared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint32 i = 0; i < capture->processes->len; i++)
    if (!g_hash_table_add (seen, dup_identity (capture, i)))
      g_hash_table_add (shared, dup_identity (capture, i));
  return shared;
}

static void
rename_process (StkCapture *capture, const StkReportSource *source, guint32 place)
{
  StkProfileProcess *process = stk_profile_process (capture->profile,
                                                    source->first_process + place);
  StkProcess *info = stk_capture_process (capture, source->first_process + place)->info;
  const char **name = process->pid >= 0 ? &process->host : &process->label;
  g_autoptr (GString) text = g_string_new (source->name);

  if (source->n_processes > 1)
    g_string_append_printf (text, "#%u", place + 1);
  if (*name != NULL)
    g_string_append_printf (text, " (%s)", *name);
  *name = stk_profile_intern (capture->profile, text->str);
  g_free (info->host);
  info->host = g_strdup (process->host);
}

void
stk_tell_dumps_apart (StkOpenContext *context, StkCapture *capture, const GArray *sources)
{
  g_autoptr (GHashTable) shared = NULL;
  gboolean shares_pids = FALSE;

  g_return_if_fail (context != NULL && capture != NULL && sources != NULL);

  shared = find_shared_identities (capture);
  for (guint i = 0; i < sources->len; i++)
    {
      const StkReportSource *source = &g_array_index (sources, StkReportSource, i);

      for (guint32 j = 0; j < source->n_processes; j++)
        {
          const StkRecordedProcess *process = stk_capture_process (capture,
                                                                   source->first_process + j);
          g_autofree char *identity = dup_identity (capture, process->index);

          if (process->dump == NULL || g_strcmp0 (source->format, STK_REPORT_FORMAT) == 0
              || !g_hash_table_contains (shared, identity))
            continue;
          shares_pids |= process->info->pid >= 0;
          rename_process (capture, source, j);
        }
    }
  if (shares_pids)
    stk_problems_warn (&context->problems,
                       _ ("Some dumps have the same process id, as in containers. Each counts as a "
                          "process of its own, named for its file and its place in it."));
}
