/* Numbers distinct pieces of text from 0, without needing a NUL after them. Readers look up every
 * label of a file here, and with GHashTable opening collapsed stacks takes a quarter longer. */
#pragma once

#include <glib.h>

typedef struct StkTextTable StkTextTable;

StkTextTable *stk_text_table_new (void);
void stk_text_table_free (StkTextTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTextTable, stk_text_table_free)

/* G_MAXUINT32 for a text that was not added. */
guint32 stk_text_table_find (const StkTextTable *self, const char *text, gsize length);

/* Finds or adds. A new text gets the next number. */
guint32 stk_text_table_add (StkTextTable *self, const char *text, gsize length);
