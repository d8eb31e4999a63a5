/* The rows on screen: jobs as a tree, searched, sorted and selectable. */
#pragma once

#include "ui/jobs/item.h"

#include <gtk/gtk.h>

typedef struct StkJobModel StkJobModel;

/* Where `columns` sees no difference, jobs and busy processes come first. */
StkJobModel *stk_job_model_new (GtkSorter *columns);
void stk_job_model_free (StkJobModel *self);

/* Of GtkTreeListRow, each with an StkJobItem. */
GtkSelectionModel *stk_job_model_get_rows (StkJobModel *self);

/* Keeps the selection and the expansion of whatever is still there. */
void stk_job_model_update (StkJobModel *self, GPtrArray *jobs, StkLockedFunc locked,
                           gpointer user_data);

/* Also expands rows to show what is found under them. Returns the position of the first match, or
 * GTK_INVALID_LIST_POSITION. */
guint stk_job_model_search (StkJobModel *self, const char *text);

/* Borrowed; NULL past the end. */
GtkTreeListRow *stk_job_model_get_row (StkJobModel *self, guint position);
StkJobItem *stk_job_row_get_item (GtkTreeListRow *row);

/* StkJobItem, from the top down. */
GPtrArray *stk_job_model_list_selected (StkJobModel *self);
