#include "export/selection.h"

#include "base/order.h"
#include "base/text.h"
#include "model/outcome.h"

#include <string.h>

static gboolean
passes (const StkReport *report, guint32 id, const StkThreadFilter *filter, const char *folded)
{
  const StkThread *thread = stk_profile_thread (report->capture->profile, id);
  g_autofree char *tid = g_strdup_printf ("%" G_GINT64_FORMAT, thread->tid);

  if (filter->rank >= 0
      && stk_capture_process (report->capture, thread->process)->info->rank != filter->rank)
    return FALSE;
  if (filter->working && report->analysis->thread_classes[id] != STK_THREAD_WORKING)
    return FALSE;
  return folded == NULL || stk_text_holds (thread->name, folded)
         || (thread->tid >= 0 && g_str_equal (tid, folded));
}

GArray *
stk_select_threads (const StkReport *report, const StkThreadFilter *filter)
{
  g_return_val_if_fail (report != NULL, NULL);
  g_return_val_if_fail (filter != NULL, NULL);

  g_autofree char *valid = filter->text != NULL ? g_utf8_make_valid (filter->text, -1) : NULL;
  g_autofree char *folded = valid != NULL ? g_utf8_casefold (valid, -1) : NULL;
  GArray *threads;

  if (filter->text == NULL && filter->rank < 0 && !filter->working)
    return NULL;
  threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 id = 0; id < report->capture->profile->threads->len; id++)
    if (passes (report, id, filter, folded))
      g_array_append_val (threads, id);
  return threads;
}

static int
compare_weights (gconstpointer a, gconstpointer b, gpointer profile)
{
  double x = stk_profile_thread (profile, *(const guint32 *) a)->total;
  double y = stk_profile_thread (profile, *(const guint32 *) b)->total;

  return stk_compare_numbers (y, x);
}

GArray *
stk_select_threads_of (const StkReport *report, const StkQuery *query, guint32 first,
                       guint32 n_processes)
{
  g_return_val_if_fail (report != NULL, NULL);

  StkProfile *profile = report->capture->profile;
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; query->threads != NULL && i < query->threads->len; i++)
    {
      guint32 id = g_array_index (query->threads, guint32, i);

      if (stk_profile_thread (profile, id)->process - first < n_processes)
        g_array_append_val (threads, id);
    }
  for (guint32 i = first; query->threads == NULL && i < first + n_processes; i++)
    {
      const GArray *own = stk_capture_process (report->capture, i)->threads;

      g_array_append_vals (threads, own->data, own->len);
    }
  g_array_sort_with_data (threads, compare_weights, profile);
  return threads;
}

GArray *
stk_select_focus (const StkReport *report, const StkQuery *query, const StkRecordedProcess *process)
{
  g_return_val_if_fail (report != NULL, NULL);

  if (query->threads == NULL)
    return stk_analysis_working_threads (report->analysis, process);
  return process != NULL ? stk_select_threads_of (report, query, process->index, 1)
                         : g_array_ref (query->threads);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const StkThreadRow *x = a, *y = b;
  double cpu_x = x->clock != NULL ? x->clock->cpu_seconds : -1;
  double cpu_y = y->clock != NULL ? y->clock->cpu_seconds : -1;
  int by_class = (x->parked || x->id == STK_NONE) - (y->parked || y->id == STK_NONE);

  return by_class != 0 ? by_class : stk_compare_numbers (cpu_y, cpu_x);
}

GArray *
stk_select_thread_rows (const StkReport *report, const StkQuery *query,
                        const StkRecordedProcess *process)
{
  g_return_val_if_fail (report != NULL, NULL);
  g_return_val_if_fail (process != NULL, NULL);

  g_autoptr (GArray) threads = stk_select_threads_of (report, query, process->index, 1);
  g_autoptr (GHashTable) sampled = g_hash_table_new (NULL, NULL);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (StkThreadRow));

  for (guint i = 0; i < threads->len; i++)
    {
      guint32 id = g_array_index (threads, guint32, i);
      const StkThread *thread = stk_profile_thread (report->capture->profile, id);
      StkThreadRow row = { id, stk_recorded_process_find_clock (process, thread->tid),
                           thread->total,
                           report->analysis->thread_classes[id] == STK_THREAD_PARKED };

      g_hash_table_add (sampled, (gpointer) row.clock);
      g_array_append_val (rows, row);
    }
  for (guint i = 0; query->threads == NULL && i < process->clocks->len; i++)
    {
      StkThreadRow row = { STK_NONE, &g_array_index (process->clocks, StkThreadClock, i) };

      if (!g_hash_table_contains (sampled, row.clock))
        g_array_append_val (rows, row);
    }
  g_array_sort (rows, compare_rows);
  return rows;
}

double
stk_threads_get_weight (const StkProfile *profile, const GArray *threads)
{
  double weight = 0;

  g_return_val_if_fail (threads != NULL, 0);

  for (guint i = 0; i < threads->len; i++)
    weight += stk_profile_thread (profile, g_array_index (threads, guint32, i))->total;
  return weight;
}

typedef struct
{
  gboolean *chosen;
  guint room;
} Choice;

/* Takes up to `most` of `indices` that are not chosen yet. */
static void
choose (Choice *choice, const GArray *indices, guint most)
{
  for (guint i = 0; i < indices->len && most > 0 && choice->room > 0; i++)
    {
      gboolean *chosen = &choice->chosen[g_array_index (indices, guint32, i)];

      most -= !*chosen;
      choice->room -= !*chosen;
      *chosen = TRUE;
    }
}

GArray *
stk_select_processes (const StkReport *report, guint n)
{
  g_return_val_if_fail (report != NULL, NULL);

  const StkAnalysis *analysis = report->analysis;
  guint n_processes = report->capture->processes->len;
  g_autofree gboolean *chosen = g_new0 (gboolean, n_processes);
  g_autoptr (GArray) failed = g_array_new (FALSE, FALSE, sizeof (guint32));
  GArray *indices = g_array_new (FALSE, FALSE, sizeof (guint32));
  Choice choice = { chosen, n };
  guint quarter = n / 4 + 1;

  for (guint32 i = 0; i < n_processes; i++)
    if (stk_capture_process (report->capture, i)->outcome != STK_OUTCOME_OK)
      g_array_append_val (failed, i);
  for (guint i = 0; i < analysis->findings->len; i++)
    {
      const StkFinding *finding = g_ptr_array_index (analysis->findings, i);

      choose (&choice, finding->processes, finding->severity == STK_SEVERITY_PROBLEM ? quarter : 0);
    }
  for (guint i = 0; i < analysis->groups->len; i++)
    {
      const StkPeerGroup *group = g_ptr_array_index (analysis->groups, i);

      choose (&choice, group->outliers, quarter);
      choose (&choice, group->members, 1);
    }
  choose (&choice, failed, quarter);

  for (guint32 i = 0; i < n_processes; i++)
    if (chosen[i] || n_processes <= n)
      g_array_append_val (indices, i);
  return indices;
}
