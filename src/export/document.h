/* Builds one text as plain text, Markdown or HTML. Whatever is passed in stays text. */
#pragma once

#include <glib.h>

typedef enum
{
  STK_STYLE_TEXT,
  STK_STYLE_MARKDOWN,
  STK_STYLE_HTML,
} StkStyle;

typedef struct
{
  StkStyle style;
  GString *out; /* markup may be added between blocks */

  /*< private >*/
  GPtrArray *cells; /* of the open table, row by row, the titles first */
  GByteArray *numeric;
  gboolean in_list;
} StkDocument;

void stk_document_init (StkDocument *self, StkStyle style);
char *stk_document_finish (StkDocument *self);

/* Level 1 is the title. */
void stk_document_heading (StkDocument *self, guint level, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* In these two, words between backticks are set as code. */
void stk_document_paragraph (StkDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void stk_document_item (StkDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

void stk_document_code (StkDocument *self, const GPtrArray *lines);

/* A table is its columns, then its cells row by row, then its end. Empty columns are left out. */
void stk_document_column (StkDocument *self, const char *title);
void stk_document_number_column (StkDocument *self, const char *title);
void stk_document_cell (StkDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void stk_document_end_table (StkDocument *self);
