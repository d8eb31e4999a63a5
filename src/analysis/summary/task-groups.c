#include "config.h"

#include "analysis/summary/task-groups.h"

#include "analysis/naming.h"
#include "base/order.h"
#include "model/profile/package.h"

#include <glib/gi18n.h>

#define MOST_NAMES 16

static void
free_group (gpointer data)
{
  StkTaskGroup *group = data;

  g_array_unref (group->processes);
  g_ptr_array_unref (group->names);
  g_free (group->title);
  g_free (group);
}

char *
stk_dump_frames_dup_key (const GArray *frames)
{
  GString *key = g_string_new (NULL);

  for (guint i = 0; i < frames->len; i++)
    {
      const StkDumpFrame *frame = &g_array_index (frames, StkDumpFrame, i);

      if (!frame->native)
        g_string_append_printf (key, "%s\n%s\n%u\n", frame->name, stk_file_shorten (frame->file),
                                frame->line);
    }
  return g_string_free (key, FALSE);
}

static void
add_tasks (GPtrArray *groups, GHashTable *by_key, guint32 process, const StkDumpTasks *tasks)
{
  g_autofree char *stack = stk_dump_frames_dup_key (tasks->frames);
  g_autofree char *key = g_strdup_printf ("%d\n%s", tasks->kind, stack);
  StkTaskGroup *group = g_hash_table_lookup (by_key, key);

  if (group == NULL)
    {
      group = g_new (StkTaskGroup, 1);
      *group = (StkTaskGroup){ tasks->kind, 0, g_array_new (FALSE, FALSE, sizeof (guint32)),
                               g_ptr_array_new (), tasks->frames };
      g_ptr_array_add (groups, group);
      g_hash_table_insert (by_key, g_steal_pointer (&key), group);
    }
  group->count += MIN (tasks->count, G_MAXUINT - group->count);
  if (group->processes->len == 0
      || g_array_index (group->processes, guint32, group->processes->len - 1) != process)
    g_array_append_val (group->processes, process);
  for (guint i = 0; i < tasks->names->len && group->names->len < MOST_NAMES; i++)
    g_ptr_array_add (group->names, tasks->names->pdata[i]);
}

static char *
dup_title (const StkCapture *capture, const StkTaskGroup *group)
{
  g_autofree char *who = stk_name_processes (capture, group->processes, STK_NAME_WITHIN);

  if (group->kind == STK_TASK_GREENLET)
    /* Translators: %s names processes, as in "ranks 0-2". */
    return g_strdup_printf (
        ngettext ("%u suspended greenlet of %s", "%u suspended greenlets of %s", group->count),
        group->count, who);
  /* Translators: %s names processes, as in "ranks 0-2". */
  return g_strdup_printf (
      ngettext ("%u suspended task of %s", "%u suspended tasks of %s", group->count), group->count,
      who);
}

static int
largest_first (gconstpointer a, gconstpointer b)
{
  return stk_compare_numbers ((*(StkTaskGroup *const *) b)->count,
                              (*(StkTaskGroup *const *) a)->count);
}

GPtrArray *
stk_task_groups_new (const StkCapture *capture)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GPtrArray *groups;

  g_return_val_if_fail (capture != NULL, NULL);

  groups = g_ptr_array_new_with_free_func (free_group);
  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkDump *dump = stk_capture_process (capture, i)->dump;

      for (guint j = 0; dump != NULL && j < dump->tasks->len; j++)
        add_tasks (groups, by_key, i, &g_array_index (dump->tasks, StkDumpTasks, j));
    }
  for (guint i = 0; i < groups->len; i++)
    ((StkTaskGroup *) groups->pdata[i])->title = dup_title (capture, groups->pdata[i]);
  g_ptr_array_sort (groups, largest_first);
  return groups;
}
