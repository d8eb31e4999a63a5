/* Says which processes and hosts could not be read. Those with one cause are named together. */
#pragma once

#include "analysis/summary/report.h"

/* For a recording or dump that has just been made: one translated line for each cause, naming every
 * process and host that gave nothing. NULL when there is none. */
char *stk_failures_describe (const StkCapture *capture);

/* For a report: one translated sentence for each cause, on the processes that were not recorded in
 * full. For its hosts, see stk_report_dup_lost_hosts(). */
GPtrArray *stk_failures_list (const StkReport *report);

/* Translated sentences on what a result lacks because only one of the two samplers could read its
 * processes, or because the probe could not read all their threads or tasks. NULL when nothing
 * does. */
char *stk_failures_describe_missing_samplers (const StkCapture *capture);
