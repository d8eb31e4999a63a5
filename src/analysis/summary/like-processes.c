#include "analysis/summary/like-processes.h"

static GArray *
add_row (GPtrArray *rows)
{
  GArray *row = g_array_new (FALSE, FALSE, sizeof (guint32));

  g_ptr_array_add (rows, row);
  return row;
}

static void
add_each (GPtrArray *rows, const GArray *processes)
{
  for (guint i = 0; i < processes->len; i++)
    g_array_append_vals (add_row (rows), &g_array_index (processes, guint32, i), 1);
}

static void
add_rest (GPtrArray *rows, const StkAnalysis *analysis, const StkPeerGroup *group, gboolean sampled)
{
  GArray *row = NULL;

  for (guint i = 0; i < group->members->len; i++)
    {
      guint32 process = g_array_index (group->members, guint32, i);

      if (analysis->processes[process].outlier
          || (stk_capture_process (analysis->capture, process)->total > 0) != sampled)
        continue;
      if (row == NULL)
        row = add_row (rows);
      g_array_append_val (row, process);
    }
}

GPtrArray *
stk_like_processes_list (const StkAnalysis *analysis, guint most_apart)
{
  GPtrArray *rows;

  g_return_val_if_fail (analysis != NULL, NULL);

  rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint i = 0; i < analysis->groups->len; i++)
    {
      const StkPeerGroup *group = g_ptr_array_index (analysis->groups, i);

      if (group->members->len <= most_apart)
        {
          add_each (rows, group->members);
          continue;
        }
      add_each (rows, group->outliers);
      add_rest (rows, analysis, group, TRUE);
      add_rest (rows, analysis, group, FALSE);
    }
  return rows;
}
