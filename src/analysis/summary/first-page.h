/* What the window and the HTML report show first. Text is as in a finding. */
#pragma once

#include "analysis/source/excerpt.h"
#include "analysis/summary/picture/picture.h"
#include "analysis/summary/report.h"

typedef struct
{
  const StkFinding *finding; /* the verdict's; may be NULL */
  const char *label;         /* "Straggler", "Inconclusive" */
  char *headline;            /* the verdict's first sentence */
  char *explanation;         /* its others, without those that the picture holds; may be "" */
  GPtrArray *costs;          /* the finding's few StkFigure that say how much it matters */
  StkPicture *picture;       /* may be NULL */
  const char *excerpt_title;
  StkExcerpt *excerpt; /* may be NULL */
  StkExcerpt *call;    /* the line of the user's own that mostly leads there; may be NULL */
  GPtrArray *checks;   /* sentences on what was looked for, and what could not be */
} StkFirstPage;

/* It points into `report`. Blocks, since it reads the source. */
StkFirstPage *stk_first_page_new (const StkReport *report);
void stk_first_page_free (StkFirstPage *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkFirstPage, stk_first_page_free)
