#include "ui/jobs/model.h"

struct StkJobModel
{
  GListStore *jobs;
  GtkTreeListModel *tree;
  GtkFilter *filter;
  GtkSorter *by_activity;
  GtkSelectionModel *rows;
  GStrv words; /* NULL without a search */
};

StkJobItem *
stk_job_row_get_item (GtkTreeListRow *row)
{
  /* The tree keeps its own reference. */
  g_autoptr (StkJobItem) item = gtk_tree_list_row_get_item (row);

  return item;
}

static GListModel *
get_children (gpointer object, gpointer user_data)
{
  StkJobItem *item = object;

  return item->children != NULL ? g_object_ref (G_LIST_MODEL (item->children)) : NULL;
}

static int
get_prominence (const StkJobItem *item)
{
  if (item->process != NULL && item->job->processes->len > 1)
    return 0;
  return 2 * item->busy + (item->process == NULL);
}

static int
compare_activity (gconstpointer first, gconstpointer second, gpointer user_data)
{
  const StkJobItem *a = first;
  const StkJobItem *b = second;
  int order = get_prominence (b) - get_prominence (a);

  return gtk_ordering_from_cmpfunc (order != 0 ? order : (int) a->position - (int) b->position);
}

static gboolean
is_found (gpointer object, gpointer user_data)
{
  const char *const *words = (const char *const *) ((StkJobModel *) user_data)->words;
  g_autoptr (GtkTreeListRow) row = g_object_ref (object);

  if (words == NULL || stk_job_item_holds_match (stk_job_row_get_item (row), words))
    return TRUE;
  while (row != NULL && !stk_job_item_matches (stk_job_row_get_item (row), words))
    {
      GtkTreeListRow *parent = gtk_tree_list_row_get_parent (row);

      g_object_unref (row);
      row = parent;
    }
  return row != NULL;
}

StkJobModel *
stk_job_model_new (GtkSorter *columns)
{
  StkJobModel *self = g_new0 (StkJobModel, 1);
  GtkMultiSorter *sorters = gtk_multi_sorter_new ();
  gpointer model;

  self->jobs = g_list_store_new (STK_TYPE_JOB_ITEM);
  self->tree = gtk_tree_list_model_new (G_LIST_MODEL (self->jobs), FALSE, FALSE, get_children, NULL,
                                        NULL);
  self->filter = GTK_FILTER (gtk_custom_filter_new (is_found, self, NULL));
  self->by_activity = GTK_SORTER (gtk_custom_sorter_new (compare_activity, NULL, NULL));
  gtk_multi_sorter_append (sorters, g_object_ref (columns));
  gtk_multi_sorter_append (sorters, self->by_activity);

  /* Filtering comes after the tree, so that a row hidden by a search stays expanded. */
  model = gtk_filter_list_model_new (G_LIST_MODEL (self->tree), self->filter);
  model = gtk_sort_list_model_new (
      model, GTK_SORTER (gtk_tree_list_row_sorter_new (GTK_SORTER (sorters))));
  self->rows = GTK_SELECTION_MODEL (gtk_multi_selection_new (model));
  return self;
}

void
stk_job_model_free (StkJobModel *self)
{
  g_return_if_fail (self != NULL);

  g_object_unref (self->rows);
  g_strfreev (self->words);
  g_free (self);
}

GtkSelectionModel *
stk_job_model_get_rows (StkJobModel *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->rows;
}

GtkTreeListRow *
stk_job_model_get_row (StkJobModel *self, guint position)
{
  g_return_val_if_fail (self != NULL, NULL);

  /* The sorting model keeps a reference to every row. */
  g_autoptr (GtkTreeListRow) row = g_list_model_get_item (G_LIST_MODEL (self->rows), position);

  return row;
}

GPtrArray *
stk_job_model_list_selected (StkJobModel *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GtkBitset) selection = gtk_selection_model_get_selection (self->rows);
  GPtrArray *items = g_ptr_array_new_with_free_func (g_object_unref);
  GtkBitsetIter iter;
  guint position;

  for (gboolean more = gtk_bitset_iter_init_first (&iter, selection, &position); more;
       more = gtk_bitset_iter_next (&iter, &position))
    {
      GtkTreeListRow *row = stk_job_model_get_row (self, position);
      StkJobItem *item = row != NULL ? stk_job_row_get_item (row) : NULL;

      if (item != NULL)
        g_ptr_array_add (items, g_object_ref (item));
    }
  return items;
}

/* A row that becomes expandable, or ceases to be, is replaced by a new one for the same item. */
static void
select_again (StkJobModel *self, GPtrArray *items)
{
  g_autoptr (GPtrArray) still = stk_job_model_list_selected (self);
  GtkTreeListRow *row;

  if (still->len == items->len)
    return;
  for (guint i = 0; (row = stk_job_model_get_row (self, i)) != NULL; i++)
    if (g_ptr_array_find (items, stk_job_row_get_item (row), NULL))
      gtk_selection_model_select_item (self->rows, i, FALSE);
}

void
stk_job_model_update (StkJobModel *self, GPtrArray *jobs, StkLockedFunc locked, gpointer user_data)
{
  g_return_if_fail (self != NULL);

  g_autoptr (GPtrArray) selected = stk_job_model_list_selected (self);

  stk_job_items_update (self->jobs, jobs, locked, user_data);
  if (self->words != NULL)
    gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  gtk_sorter_changed (self->by_activity, GTK_SORTER_CHANGE_DIFFERENT);
  select_again (self, selected);
}

static void
reveal_matches (StkJobModel *self)
{
  const char *const *words = (const char *const *) self->words;

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->tree)); i++)
    {
      g_autoptr (GtkTreeListRow) row = gtk_tree_list_model_get_row (self->tree, i);
      StkJobItem *item = stk_job_row_get_item (row);

      if (!stk_job_item_matches (item, words) && stk_job_item_holds_match (item, words))
        gtk_tree_list_row_set_expanded (row, TRUE);
    }
}

guint
stk_job_model_search (StkJobModel *self, const char *text)
{
  g_autofree char *folded = g_strstrip (g_utf8_casefold (text, -1));
  GtkTreeListRow *row;

  g_return_val_if_fail (self != NULL, 0);

  g_strfreev (self->words);
  self->words = folded[0] != '\0' ? g_strsplit (folded, " ", -1) : NULL;
  gtk_filter_changed (self->filter, GTK_FILTER_CHANGE_DIFFERENT);
  if (self->words == NULL)
    return GTK_INVALID_LIST_POSITION;

  reveal_matches (self);
  for (guint i = 0; (row = stk_job_model_get_row (self, i)) != NULL; i++)
    if (stk_job_item_matches (stk_job_row_get_item (row), (const char *const *) self->words))
      return i;
  return GTK_INVALID_LIST_POSITION;
}
