/* A table whose rows are numbers that its owner gives a meaning. The list under it has one item for
 * each position, whatever is shown there, so new figures keep the scroll position and the focus.
 *
 * Signals, each with the row (guint): "row-selected" by the user, "row-activated", "row-toggled".
 */
#pragma once

#include "ui/explorer/tables/cell.h"

#include <adwaita.h>

typedef struct
{
  const char *title; /* marked with N_() */
  int digits;        /* its least width */
  gboolean numeric;  /* else it takes a share of the spare width */
} StkColumn;

typedef struct
{
  const StkColumn *columns;
  guint n_columns;
  void (*fill) (gpointer owner, guint32 row, guint column, StkCellContent *content);

  /* Smallest first. NULL keeps the owner's order. */
  int (*compare) (gpointer owner, guint32 a, guint32 b, guint column);
} StkSheetKind;

#define STK_TYPE_SHEET (stk_sheet_get_type ())
G_DECLARE_FINAL_TYPE (StkSheet, stk_sheet, STK, SHEET, AdwBin)

/* `label` is for screen readers. */
StkSheet *stk_sheet_new (const StkSheetKind *kind, gpointer owner, const char *label);

/* Takes `rows` (guint32) over. `selected` may be STK_NONE. */
void stk_sheet_set_rows (StkSheet *self, GArray *rows, guint32 selected);

/* Both select the row; the second also scrolls to it. */
void stk_sheet_mark (StkSheet *self, guint32 row);
void stk_sheet_select (StkSheet *self, guint32 row);
guint32 stk_sheet_get_selected (StkSheet *self);

/* Numbers start with the largest, as after a first click on their heading. */
void stk_sheet_sort_by (StkSheet *self, guint column);
GtkColumnViewColumn *stk_sheet_get_column (StkSheet *self, guint column);
GtkAdjustment *stk_sheet_get_hadjustment (StkSheet *self);

/* What it says while it has no rows. */
void stk_sheet_set_placeholder (StkSheet *self, const char *text);
