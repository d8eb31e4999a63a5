/* What each column shows for an item, and how it sorts. */
#pragma once

#include "ui/jobs/item.h"

#include <gtk/gtk.h>

typedef struct
{
  const char *id;
  const char *title; /* untranslated */
  int width;
  gboolean numeric;
  char *(*format) (StkJobItem *item);
  double (*value) (StkJobItem *item); /* NULL to sort by the text */
} StkJobColumn;

/* In the order on screen. The first is the name. */
extern const StkJobColumn stk_job_columns[];
#define STK_N_JOB_COLUMNS 9

GtkColumnViewColumn *stk_job_column_new (const StkJobColumn *column);

/* The widget in the name column that shows `row`, if it is near the visible part. */
GtkWidget *stk_job_row_get_cell (GtkTreeListRow *row);
