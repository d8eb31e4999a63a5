/* Writes a report folder. */
#pragma once

#include "profile/evidence.h"
#include "report/error.h"

/* What py-spy handed over for one process. The draft owns all of it; any bytes may be NULL. */
typedef struct
{
  StkFacts *facts;
  GBytes *record;     /* speedscope JSON or SVG, told apart by content */
  GBytes *start_dump; /* `dump --json` */
  GBytes *dump;
} StkDraftProcess;

/* A recording that is not on disk yet. Fill it in one thread; writing only reads it, so after a
 * failure it can be written somewhere else.
 *
 * A record made with --subprocesses goes to the command's first process. Its samples are shared
 * out by pid, and a pid in it that was not added here becomes a process too. */
typedef struct
{
  StkRecordingFacts *recording;
  GPtrArray *processes;  /* StkDraftProcess */
  StkEvidence *evidence; /* instead of the two above, after stk_draft_new_for_evidence() */
  gboolean keep_locals;  /* else the values of locals are left out of saved dumps */
} StkDraft;

/* These take the facts over. Secrets in command lines are masked on writing. */
StkDraft *stk_draft_new (StkRecordingFacts *recording);
StkDraftProcess *stk_draft_add_process (StkDraft *self, StkFacts *facts);

/* For samples and dumps that are already read, such as those of the live view. Holds a reference,
 * so nothing may change the evidence any more. */
StkDraft *stk_draft_new_for_evidence (StkEvidence *evidence);

StkDraft *stk_draft_ref (StkDraft *self);
void stk_draft_unref (StkDraft *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkDraft, stk_draft_unref)

/* Makes py-spy-report-<name>-<timestamp> in `parent`, and `parent` if need be, and returns its
 * absolute path. Blocks. After a failure nothing is left behind. */
char *stk_draft_write (const StkDraft *self, const char *parent, GError **error);

/* Whether a report of `n_processes` is likely to fit into `parent`, which it makes if need be. Call
 * it before recording. Blocks. */
gboolean stk_report_check_destination (const char *parent, guint n_processes, GError **error);
