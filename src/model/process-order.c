#include "model/process-order.h"

#include <glib/gi18n.h>
#include <string.h>

/* Also ends a loop of parents in damaged facts. */
#define MAX_GENERATIONS 16

static guint
hash_process (gconstpointer key)
{
  const StkProcess *info = key;

  return (info->host != NULL ? g_str_hash (info->host) : 0) * 31 + (guint) info->pid;
}

static gboolean
is_same_process (gconstpointer a, gconstpointer b)
{
  const StkProcess *x = a, *y = b;

  return x->pid == y->pid && g_strcmp0 (x->host, y->host) == 0;
}

/* For each process, the one that it works for, or itself. */
static const StkProcess **
find_masters (const GPtrArray *all)
{
  g_autoptr (GHashTable) known = g_hash_table_new (hash_process, is_same_process);
  const StkProcess **masters = g_new (const StkProcess *, all->len);

  for (guint i = 0; i < all->len; i++)
    g_hash_table_add (known, g_ptr_array_index (all, i));
  for (guint i = 0; i < all->len; i++)
    {
      const StkProcess *info = g_ptr_array_index (all, i);

      for (guint step = 0; step < MAX_GENERATIONS && info->rank < 0 && info->ppid >= 0; step++)
        {
          StkProcess key = { .host = info->host, .pid = stk_process_get_parent_pid (info) };
          const StkProcess *parent = g_hash_table_lookup (known, &key);

          if (parent == NULL || (info->role != STK_ROLE_WORKER && info->role != STK_ROLE_HELPER))
            break;
          info = parent;
        }
      masters[i] = info;
    }
  return masters;
}

typedef struct
{
  const GPtrArray *info;
  const StkProcess **masters;
} Family;

static int
compare_positions (gconstpointer a, gconstpointer b, gpointer data)
{
  const Family *family = data;
  guint i = *(const guint *) a, j = *(const guint *) b;
  const StkProcess *x = g_ptr_array_index (family->info, i);
  const StkProcess *y = g_ptr_array_index (family->info, j);
  int order = stk_process_compare (family->masters[i], family->masters[j]);

  if (order == 0)
    order = (x != family->masters[i]) - (y != family->masters[j]);
  return order != 0 ? order : stk_process_compare (x, y);
}

GArray *
stk_processes_order (const GPtrArray *info)
{
  g_return_val_if_fail (info != NULL, NULL);

  g_autofree const StkProcess **masters = find_masters (info);
  GArray *order = g_array_sized_new (FALSE, FALSE, sizeof (guint), info->len);
  Family family = { info, masters };

  for (guint i = 0; i < info->len; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_positions, &family);
  return order;
}

/* NULL when nothing is known about the process. */
static char *
label_process (const StkProcess *info, const StkProcess *master, const char *given,
               gboolean with_host)
{
  g_autofree char *pid = with_host ? stk_process_dup_id (info) : g_strdup_printf ("%d", info->pid);
  const char *name = info->name != NULL ? info->name : given;

  if (info->rank >= 0)
    return g_strdup_printf (_ ("Rank %d"), info->rank);
  if (info->pid < 0)
    return g_strdup (name);
  if (info->role == STK_ROLE_WORKER && master->rank >= 0)
    return g_strdup_printf (_ ("Worker of rank %d (pid %d)"), master->rank, info->pid);
  if (name == NULL || *name == '\0')
    return g_strdup_printf (C_ ("name", "Process %s"), pid);
  /* Translators: a program's name and its process id */
  return g_strdup_printf (_ ("%s (pid %s)"), name, pid);
}

static gboolean
shares_source (const StkCapture *capture, guint32 index, guint32 other)
{
  return other < capture->processes->len
         && g_strcmp0 (stk_capture_process (capture, index)->source,
                       stk_capture_process (capture, other)->source)
                == 0;
}

GPtrArray *
stk_processes_label (const StkCapture *capture)
{
  g_return_val_if_fail (capture != NULL, NULL);

  guint n_processes = capture->processes->len;
  GPtrArray *labels = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) info = g_ptr_array_new ();
  g_autofree const StkProcess **masters = NULL;

  for (guint32 i = 0; i < n_processes; i++)
    g_ptr_array_add (info, stk_capture_process (capture, i)->info);
  masters = find_masters (info);

  for (guint32 i = 0; i < n_processes; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);
      gboolean alone = !shares_source (capture, i, i - 1) && !shares_source (capture, i, i + 1);
      gboolean with_host = capture->recording->hosts->len > 1
                           || (process->source != NULL && process->dump != NULL);
      g_autofree char *label = label_process (
          process->info, masters[i], stk_profile_process (capture->profile, i)->label, with_host);

      if (process->source != NULL && (alone || label == NULL))
        g_ptr_array_add (labels, g_strdup (process->source));
      else if (process->source != NULL && !shares_source (capture, 0, n_processes - 1))
        g_ptr_array_add (labels, g_strdup_printf ("%s: %s", process->source, label));
      else
        g_ptr_array_add (labels, g_strdup (label != NULL ? label : _ ("Process")));
    }
  return labels;
}
