#include "config.h"

#include "formats/dumps/job.h"

#include "base/order.h"
#include "formats/dumps/prefix.h"

#include <glib/gi18n.h>

typedef struct
{
  StkFoundDump *latest;
  StkFoundDump *earlier; /* NULL if it was dumped once */
} Process;

static GHashTable *
new_text_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

/* Takes `key` over. */
static void
count (GHashTable *counts, char *key)
{
  guint before = GPOINTER_TO_UINT (g_hash_table_lookup (counts, key));

  g_hash_table_insert (counts, key, GUINT_TO_POINTER (before + 1));
}

static char *
dup_identity (const StkFoundDump *found)
{
  if (found->dump->pid < 0)
    return g_strdup_printf ("thread %s %s", found->first_id ? found->first_id : "", found->writer);
  return g_strdup_printf ("%d %s", found->dump->pid, found->writer);
}

static gboolean
have_same_stacks (const StkDump *a, const StkDump *b, StkProfile *stacks)
{
  for (guint i = 0; i < a->threads->len && a->threads->len == b->threads->len; i++)
    {
      const StkDumpThread *x = &g_array_index (a->threads, StkDumpThread, i);
      const StkDumpThread *y = &g_array_index (b->threads, StkDumpThread, i);

      if (x->tid != y->tid
          || stk_dump_thread_add_to_profile (x, stacks)
                 != stk_dump_thread_add_to_profile (y, stacks))
        return FALSE;
    }
  return a->threads->len == b->threads->len;
}

static guint32
find_first_stack (const StkDump *dump, StkProfile *stacks)
{
  return stk_dump_thread_add_to_profile (&g_array_index (dump->threads, StkDumpThread, 0), stacks);
}

/* The one that most dumps have in their first thread. */
static guint32
find_usual_stack (const GArray *found, StkProfile *stacks)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  guint32 usual = STK_NONE;
  guint most = 0;

  for (guint i = 0; i < found->len; i++)
    {
      guint32 node = find_first_stack (g_array_index (found, StkFoundDump, i).dump, stacks);
      guint n = GPOINTER_TO_UINT (g_hash_table_lookup (counts, GUINT_TO_POINTER (node))) + 1;

      g_hash_table_insert (counts, GUINT_TO_POINTER (node), GUINT_TO_POINTER (n));
      usual = n > most ? node : usual;
      most = MAX (most, n);
    }
  return usual;
}

static gboolean
has_several_writers (const GArray *found)
{
  const StkFoundDump *all = (const StkFoundDump *) found->data;

  for (guint i = 1; i < found->len; i++)
    if (!g_str_equal (all[i].writer, all[0].writer))
      return TRUE;
  return FALSE;
}

/* A pid that comes again is a later dump of that process, or the same pid in another container.
 * It is taken for the former if several do, and the same ones are odd each time. When in doubt
 * they stay apart, so that no odd one is hidden. */
static gboolean
is_job_repeated (const GArray *found, StkProfile *stacks)
{
  g_autoptr (GHashTable) first = new_text_table ();
  guint32 usual = find_usual_stack (found, stacks);

  for (guint i = 0; i < found->len; i++)
    {
      const StkFoundDump *one = &g_array_index (found, StkFoundDump, i);
      g_autofree char *identity = dup_identity (one);
      const StkDump *before = g_hash_table_lookup (first, identity);

      if (one->dump->pid < 0)
        continue;
      if (before == NULL)
        g_hash_table_insert (first, g_steal_pointer (&identity), one->dump);
      else if ((find_first_stack (before, stacks) == usual)
               != (find_first_stack (one->dump, stacks) == usual))
        return FALSE;
    }
  return g_hash_table_size (first) > 1;
}

static GArray *
find_processes (GArray *found)
{
  g_autoptr (GHashTable) places = new_text_table ();
  GArray *processes = g_array_new (FALSE, FALSE, sizeof (Process));
  g_autoptr (StkProfile) stacks = stk_profile_new (STK_UNIT_SAMPLES);
  gboolean has_hosts = has_several_writers (found);
  gboolean pids_are_unique = has_hosts || is_job_repeated (found, stacks);

  for (guint i = 0; i < found->len; i++)
    {
      StkFoundDump *one = &g_array_index (found, StkFoundDump, i);
      g_autofree char *identity = dup_identity (one);
      gpointer place;

      if (g_hash_table_lookup_extended (places, identity, NULL, &place))
        {
          Process *process = &g_array_index (processes, Process, GPOINTER_TO_UINT (place));

          /* Forked processes share their threads' ids, so without a pid it takes more. */
          if (one->dump->pid >= 0
                  ? pids_are_unique
                  : (has_hosts || stk_prefix_find_rank (one->writer) >= 0)
                        && have_same_stacks (one->dump, process->latest->dump, stacks))
            {
              *process = (Process){ one, process->latest };
              continue;
            }
        }
      g_hash_table_insert (places, g_steal_pointer (&identity), GUINT_TO_POINTER (processes->len));
      g_array_append_vals (processes, &(Process){ one }, 1);
    }
  return processes;
}

static const char *
get_writer (const GArray *processes, guint index)
{
  return g_array_index (processes, Process, index).latest->writer;
}

/* One task of srun may dump all processes of its node. Its number is then no rank. */
static gboolean
has_ranks (const GArray *processes)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < processes->len; i++)
    {
      int rank = stk_prefix_find_rank (get_writer (processes, i));

      if (rank < 0 || !g_hash_table_add (seen, GINT_TO_POINTER (rank)))
        return FALSE;
    }
  return TRUE;
}

/* The words of a prefix that not all processes have, or NULL. One that repeats the pid is left out,
 * except where that is a container's. */
static char *
dup_host (GStrv words, int pid, GHashTable *counts, guint n_processes)
{
  g_autoptr (GString) host = g_string_new (NULL);
  g_autofree char *pid_text = g_strdup_printf ("%d", pid);

  for (guint i = 0; words[i] != NULL; i++)
    if (GPOINTER_TO_UINT (g_hash_table_lookup (counts, words[i])) < n_processes
        && (pid == 1 || !g_str_equal (words[i], pid_text)))
      g_string_append_printf (host, "%s%s", host->len > 0 ? " " : "", words[i]);
  if (host->len > 0 && g_ascii_string_to_unsigned (host->str, 10, 0, G_MAXINT, NULL, NULL))
    g_string_prepend (host, "task ");
  return host->len > 0 ? g_strdup (host->str) : NULL;
}

static void
add_threads (StkProfile *profile, guint32 process, const StkDump *dump)
{
  for (guint i = 0; i < dump->threads->len; i++)
    {
      const StkDumpThread *thread = &g_array_index (dump->threads, StkDumpThread, i);
      guint32 id = stk_profile_add_thread (profile, process, thread->tid,
                                           thread->name != NULL ? thread->name : "");

      stk_profile_add_weight (profile, id, stk_dump_thread_add_to_profile (thread, profile), 1, 0);
    }
}

static void
add_processes (StkReader *reader, const GArray *processes)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autoptr (GHashTable) counts = new_text_table ();
  gboolean ranked = has_ranks (processes);

  for (guint i = 0; i < processes->len; i++)
    {
      GStrv own = stk_prefix_split_names (get_writer (processes, i), !ranked);

      for (guint j = 0; own[j] != NULL; j++)
        count (counts, g_strdup (own[j]));
      g_ptr_array_add (words, own);
    }

  for (guint i = 0; i < processes->len && stk_reader_check_memory (reader); i++)
    {
      Process process = g_array_index (processes, Process, i);
      int pid = process.latest->dump->pid;
      g_autofree char *host = dup_host (words->pdata[i], pid, counts, processes->len);
      StkProcessDumps dumps = { g_steal_pointer (&process.latest->dump),
                                process.earlier ? g_steal_pointer (&process.earlier->dump) : NULL };

      stk_profile_add_process (reader->profile, pid >= 0 ? host : NULL, pid,
                               ranked ? stk_prefix_find_rank (process.latest->writer) : -1,
                               pid >= 0 ? NULL : host);
      add_threads (reader->profile, i, dumps.latest);
      g_array_append_val (reader->dumps, dumps);
    }
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return stk_compare_numbers (((const StkFoundDump *) a)->place, ((const StkFoundDump *) b)->place);
}

void
stk_dumps_make_job (StkReader *reader, GArray *found)
{
  g_autoptr (GArray) processes = NULL;
  gboolean all_plain = TRUE;

  for (guint i = 0; i < found->len; i++)
    {
      StkFoundDump *one = &g_array_index (found, StkFoundDump, i);

      if (one->dump->pid < 0)
        one->dump->pid = stk_prefix_find_pid (one->writer);
      all_plain &= one->is_plain;
    }

  g_array_sort (found, compare_places);
  processes = find_processes (found);
  if (processes->len < found->len)
    stk_reader_warn (reader, _ ("Some processes were dumped more than once. The last dump of each "
                                "is shown."));
  add_processes (reader, processes);
  reader->profile->format = all_plain ? "py-spy-dump" : STK_ANY_DUMP_FORMAT;
}
