/* A comparison of two reports, or of some processes of one with its others. Read-only and shared.
 */
#pragma once

#include "analysis/summary/report.h"
#include "export/document.h"
#include "model/compare/speed.h"

typedef struct
{
  StkReport *report;
  StkQuery *query;
} StkDiffSide;

typedef struct
{
  StkDiffSide before, after;
  gboolean of_peers; /* both sides are of one recording, and `speed` says nothing */
  StkSpeed speed;
  StkDiff *diff;
  StkTree *tree;      /* of the later side */
  StkChange *changes; /* for each of its nodes */
} StkReportDiff;

/* These copy the sides, and block. Without `same_work` functions are compared by their shares. */
StkReportDiff *stk_report_diff_new (StkDiffSide before, StkDiffSide after, gboolean same_work);
StkReportDiff *stk_report_diff_new_of_peers (StkDiffSide others, StkDiffSide chosen,
                                             const StkDiffClock *clock);

StkReportDiff *stk_report_diff_ref (StkReportDiff *self);
void stk_report_diff_unref (StkReportDiff *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkReportDiff, stk_report_diff_unref)

/* "From “old” to “new”", "Rank 2 against the others" */
char *stk_report_diff_dup_heading (const StkReportDiff *self);

/* Adds the heading, and the sentences on speed. */
void stk_report_diff_add_answer (const StkReportDiff *self, StkDocument *doc);

/* Adds the table of the largest changes. */
void stk_report_diff_add_changes (const StkReportDiff *self, StkDocument *doc);

/* Both, as Markdown: "Copy Summary". */
char *stk_report_diff_to_summary (const StkReportDiff *self);
