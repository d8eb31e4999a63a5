/* A line of source with a few around it. Text is printable. */
#pragma once

#include "analysis/summary/report.h"

typedef struct
{
  char *place; /* "train.py:41" */
  guint32 line;
  guint32 first_line;
  GPtrArray *lines;   /* without their common indentation; empty if they cannot be shown */
  char *remark;       /* why not, or why they may not be the ones that ran; else NULL */
  gboolean is_python; /* by the name of its file */
} StkExcerpt;

/* Of a file that may not be the one that ran, it gives lines only while `line` still lies in a
 * function of that bare name. Blocks. */
StkExcerpt *stk_excerpt_new (const StkReport *report, const char *function, const char *file,
                             guint32 line, guint n_around);
void stk_excerpt_free (StkExcerpt *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkExcerpt, stk_excerpt_free)
