/* The rules, and what they share. */
#pragma once

#include "findings/finding.h"
#include "findings/naming.h"
#include "findings/survey.h"

/* A rule looks at one set of peers and adds what it finds. */
typedef void StkRule (StkSurvey *survey, const StkPeers *peers, GPtrArray *findings);

StkRule stk_rule_hang;
StkRule stk_rule_deadlock;
StkRule stk_rule_loader_stall;
StkRule stk_rule_straggler;
StkRule stk_rule_gil;
StkRule stk_rule_coverage;
StkRule stk_rule_blocking;
StkRule stk_rule_hot;
StkRule stk_rule_idle;

/* Adds an empty finding to `findings`, which owns it. */
StkFinding *stk_finding_add (GPtrArray *findings, StkFindingKind kind, StkSeverity severity);
void stk_finding_free (gpointer finding);

/* `processes` holds StkSurveyProcess. */
void stk_finding_blame (StkFinding *self, const GPtrArray *processes);
void stk_finding_show (StkFinding *self, const StkSurvey *survey, const StkSurveyThread *thread);
void stk_finding_show_leads (StkFinding *self, const StkSurvey *survey, const GPtrArray *processes);

/* Names the function and line of the frame with this id. */
void stk_finding_locate (StkFinding *self, const StkSurvey *survey, guint32 frame);

/* Each appends a sentence. */
void stk_finding_say (StkFinding *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void stk_finding_advise (StkFinding *self, const char *advice);

void stk_finding_measure (StkFinding *self, const char *name, const char *label, StkFigureKind kind,
                          double value);
void stk_finding_note (StkFinding *self, const char *name, const char *label, const char *text);

/* Says so if the processes at fault are all of one host's, in a job that has several. */
void stk_finding_check_host (StkFinding *self, const StkSurvey *survey);

char *stk_name_processes (const StkSurvey *survey, const GPtrArray *processes,
                          StkNamePosition position);
char *stk_name_frame_id (const StkSurvey *survey, guint32 frame);

/* From weights by frame id: the heaviest function's heaviest frame, with the function's weight. */
StkTallyItem stk_top_function (const StkSurvey *survey, const StkTally *frames);

/* How likely a stack is to be a wait for peers. */
typedef enum
{
  STK_PEER_WAIT_NO,
  STK_PEER_WAIT_SLEEP,    /* it may poll for them */
  STK_PEER_WAIT_POSSIBLE, /* the user's own line: a spinning MPI call, or nothing is known */
  STK_PEER_WAIT_BLOCKED,
  STK_PEER_WAIT_SOCKET,
  STK_PEER_WAIT_HANDOVER,
  STK_PEER_WAIT_COLLECTIVE,
} StkPeerWait;

StkPeerWait stk_rate_peer_wait (StkReading reading);

/* Whether the kernel saw the thread wake up during the recording. */
gboolean stk_was_woken (const StkSurvey *survey, const StkSurveyThread *thread);

/* Whether sampling noise cannot explain that a share seen in `samples` is `difference` away from
 * `usual`, when the most extreme of `n_peers` was picked. */
gboolean stk_exceeds_noise (double usual, double difference, double samples, guint n_peers);

/* The value that the share `quantile` of the others lie below. */
double stk_quantile (const double *values, guint n, double quantile);
