/* How a rule writes a finding. */
#pragma once

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding.h"

/* Adds an empty finding to `findings`, which owns it. */
StkFinding *stk_finding_add (GPtrArray *findings, const StkRule *rule, StkSeverity severity);
void stk_finding_free (gpointer finding);

/* `processes` holds StkProcessActivity. */
void stk_finding_blame (StkFinding *self, const GPtrArray *processes);
/* Shows these StkThreadActivity, and blames their processes. */
void stk_finding_blame_threads (StkFinding *self, const StkActivity *activity,
                                const GPtrArray *threads);
void stk_finding_show (StkFinding *self, const StkActivity *activity,
                       const StkThreadActivity *thread);
void stk_finding_show_leads (StkFinding *self, const StkActivity *activity,
                             const GPtrArray *processes);

/* Names the function and line of the frame with this id. */
void stk_finding_locate (StkFinding *self, const StkActivity *activity, guint32 frame);
void stk_finding_locate_dump_frame (StkFinding *self, const StkDumpFrame *frame);

/* Each appends a sentence. */
void stk_finding_say (StkFinding *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void stk_finding_advise (StkFinding *self, const char *advice);

void stk_finding_measure (StkFinding *self, const char *name, const char *label, StkFigureKind kind,
                          double value);
void stk_finding_note (StkFinding *self, const char *name, const char *label, const char *text);

/* Says so if the processes at fault are all of one host's, in a job that has several. */
void stk_finding_check_host (StkFinding *self, const StkActivity *activity);
