/* One cell of a sheet. It draws itself, which keeps a table of thousands of cells quick. */
#pragma once

#include "ui/explorer/common/painter.h"

typedef enum
{
  STK_EXPANDER_NONE, /* not part of a tree */
  STK_EXPANDER_LEAF,
  STK_EXPANDER_CLOSED,
  STK_EXPANDER_OPEN,
} StkExpander;

/* Strings are owned, and may hold any text. */
typedef struct
{
  char *text;
  char *detail;                /* dimmed, after the text; may be NULL */
  double bar;                  /* from 0 to 1, drawn behind the text */
  guint32 colour;              /* of the bar, or else of a swatch before the text; 0 for none */
  double states[STK_N_STATES]; /* weights, drawn as a stripe under the text */
  gboolean dim;
  guint depth;
  StkExpander expander;
} StkCellContent;

#define STK_TYPE_CELL (stk_cell_get_type ())
G_DECLARE_FINAL_TYPE (StkCell, stk_cell, STK, CELL, GtkWidget)

/* It is at least `digits` wide. Emits "toggled" when its expander is clicked. */
GtkWidget *stk_cell_new (int digits, gboolean numeric);

/* Takes the strings over. */
void stk_cell_set_content (StkCell *self, const StkCellContent *content);
const char *stk_cell_get_text (StkCell *self);
