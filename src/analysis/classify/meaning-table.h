/* The lines of a meanings file, indexed for lookup. */
#pragma once

#include "analysis/classify/vocabulary.h"

#define STK_MEANINGS_ERROR (stk_meanings_error_quark ())
GQuark stk_meanings_error_quark (void);

typedef enum
{
  STK_MEANINGS_ERROR_BAD_LINE,
} StkMeaningsError;

typedef struct StkMeaningTable StkMeaningTable;

StkMeaningTable *stk_meaning_table_new (void);
void stk_meaning_table_free (StkMeaningTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkMeaningTable, stk_meaning_table_free)

/* Earlier lines win. Every good line is added; `error` names the first bad one in `source`. */
gboolean stk_meaning_table_add (StkMeaningTable *self, const char *text, const char *source,
                                GError **error);

StkMeaning stk_meaning_table_lookup (const StkMeaningTable *self, const char *name,
                                     const char *file);
