#include "ui/jobs/item.h"

#include <string.h>

/* Two thresholds, so that a row near one does not jump up and down. */
#define BUSY_FROM_PERCENT 10
#define IDLE_FROM_PERCENT 1

G_DEFINE_FINAL_TYPE (StkJobItem, stk_job_item, G_TYPE_OBJECT)

static guint changed_signal;

/* The processes [first, end) of a job that make up one item. */
typedef struct
{
  StkJob *job;
  StkProcess *process;
  guint first;
  guint end;
} Span;

typedef struct
{
  StkLockedFunc func;
  gpointer user_data;
} Locks;

static void update_store (GListStore *store, GArray *spans, const Locks *locks);

static StkProcess *
process_at (const Span *span, guint index)
{
  return g_ptr_array_index (span->job->processes, index);
}

static GArray *
list_children (const Span *span)
{
  GArray *children = g_array_new (FALSE, FALSE, sizeof (Span));

  for (guint i = span->first + (span->process != NULL); i < span->end;)
    {
      Span child = { span->job, process_at (span, i), i, i + 1 };

      while (child.end < span->end && process_at (span, child.end)->depth > child.process->depth)
        child.end++;
      g_array_append_val (children, child);
      i = child.end;
    }
  return children;
}

static char *
dup_key (const Span *span)
{
  const StkProcess *process = span->process;

  if (process == NULL || span->job->processes->len == 1)
    return g_strdup (span->job->id);
  return g_strdup_printf ("%s/%d/%" G_GINT64_FORMAT, process->host, process->pid,
                          process->start_time);
}

static void
add_up (StkJobItem *self, const Span *span, const Locks *locks)
{
  guint end = span->process != NULL ? span->first + 1 : span->end;

  self->cpu_percent = self->age = -1;
  self->memory = -1;
  self->locked = FALSE;
  for (guint i = span->first; i < end; i++)
    {
      StkProcess *process = process_at (span, i);

      if (process->cpu_percent >= 0)
        self->cpu_percent = MAX (self->cpu_percent, 0) + process->cpu_percent;
      if (process->memory >= 0)
        self->memory = MAX (self->memory, 0) + process->memory;
      self->age = MAX (self->age, process->age);
      self->locked = self->locked || locks->func (process, locks->user_data);
    }
  self->busy = self->cpu_percent >= (self->busy ? IDLE_FROM_PERCENT : BUSY_FROM_PERCENT);
}

/* Returns whether it has begun or ceased to be expandable. A rank stays so while its workers come
 * and go. */
static gboolean
update_item (StkJobItem *self, const Span *span, const Locks *locks)
{
  g_autoptr (GArray) children = list_children (span);
  gboolean was_expandable = self->children != NULL;

  g_clear_pointer (&self->job, stk_job_unref);
  self->job = stk_job_ref (span->job);
  self->process = span->process;
  self->typical = process_at (span, span->first);
  add_up (self, span, locks);

  if (span->job->processes->len == 1)
    g_clear_object (&self->children);
  else if (!was_expandable && children->len > 0)
    self->children = g_list_store_new (STK_TYPE_JOB_ITEM);
  if (self->children != NULL)
    update_store (self->children, children, locks);
  g_signal_emit (self, changed_signal, 0);
  return was_expandable != (self->children != NULL);
}

static void
update_store (GListStore *store, GArray *spans, const Locks *locks)
{
  g_autoptr (GHashTable) unseen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);
  GHashTableIter iter;
  gpointer key;
  Span *span;

  for (guint i = 0; i < spans->len; i++)
    {
      span = &g_array_index (spans, Span, i);
      g_hash_table_insert (unseen, dup_key (span), span);
    }

  for (guint i = g_list_model_get_n_items (G_LIST_MODEL (store)); i-- > 0;)
    {
      g_autoptr (StkJobItem) item = g_list_model_get_item (G_LIST_MODEL (store), i);

      span = g_hash_table_lookup (unseen, item->key);
      if (span == NULL)
        {
          g_list_store_remove (store, i);
          continue;
        }
      g_hash_table_remove (unseen, item->key);
      item->position = span - (Span *) spans->data;
      /* GtkTreeListModel asks only once whether a row can expand. */
      if (update_item (item, span, locks))
        g_list_model_items_changed (G_LIST_MODEL (store), i, 1, 1);
    }

  g_hash_table_iter_init (&iter, unseen);
  while (g_hash_table_iter_next (&iter, &key, (gpointer *) &span))
    {
      StkJobItem *item = g_object_new (STK_TYPE_JOB_ITEM, NULL);

      item->key = g_strdup (key);
      item->position = span - (Span *) spans->data;
      update_item (item, span, locks);
      g_ptr_array_add (added, item);
    }
  if (added->len > 0)
    g_list_store_splice (store, g_list_model_get_n_items (G_LIST_MODEL (store)), 0, added->pdata,
                         added->len);
}

void
stk_job_items_update (GListStore *store, GPtrArray *jobs, StkLockedFunc locked, gpointer user_data)
{
  g_return_if_fail (jobs != NULL);

  g_autoptr (GArray) spans = g_array_sized_new (FALSE, FALSE, sizeof (Span), jobs->len);

  for (guint i = 0; i < jobs->len; i++)
    {
      StkJob *job = g_ptr_array_index (jobs, i);
      Span span = { job, NULL, 0, job->processes->len };

      if (span.end == 1)
        span.process = process_at (&span, 0);
      g_array_append_val (spans, span);
    }
  update_store (store, spans, &(Locks){ locked, user_data });
}

static char *
dup_searched_text (StkJobItem *self)
{
  const StkProcess *process = self->typical;
  g_autofree char *command = stk_process_dup_command_line (process);
  g_autofree char *label = self->process != NULL ? stk_process_dup_label (process) : NULL;
  g_autofree char *pid = g_strdup_printf ("%d", process->pid);
  const char *parts[] = {
    command,       label != NULL ? label : self->job->name,
    process->user, label != NULL ? pid : stk_job_get_kind_label (self->job),
    process->host, process->container,
  };
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *valid = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL)
      g_string_append_printf (text, "%s\n", parts[i]);
  valid = g_utf8_make_valid (text->str, -1);
  return g_utf8_casefold (valid, -1);
}

gboolean
stk_job_item_matches (StkJobItem *self, const char *const *words)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (self), FALSE);

  g_autofree char *text = dup_searched_text (self);

  for (guint i = 0; words[i] != NULL; i++)
    if (strstr (text, words[i]) == NULL)
      return FALSE;
  return TRUE;
}

gboolean
stk_job_item_holds_match (StkJobItem *self, const char *const *words)
{
  g_return_val_if_fail (STK_IS_JOB_ITEM (self), FALSE);

  GListModel *children = G_LIST_MODEL (self->children);

  for (guint i = 0; children != NULL && i < g_list_model_get_n_items (children); i++)
    {
      g_autoptr (StkJobItem) child = g_list_model_get_item (children, i);

      if (stk_job_item_matches (child, words) || stk_job_item_holds_match (child, words))
        return TRUE;
    }
  return FALSE;
}

static void
stk_job_item_finalize (GObject *object)
{
  StkJobItem *self = STK_JOB_ITEM (object);

  g_free (self->key);
  g_clear_pointer (&self->job, stk_job_unref);
  g_clear_object (&self->children);

  G_OBJECT_CLASS (stk_job_item_parent_class)->finalize (object);
}

static void
stk_job_item_class_init (StkJobItemClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = stk_job_item_finalize;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
stk_job_item_init (StkJobItem *self)
{
}
