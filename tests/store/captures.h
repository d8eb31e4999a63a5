/* What the tests of writing share. */
#pragma once

#include "analysis/summary/report.h"
#include "store/writer.h"

#define STK_TEST_TIMESTAMP "1700000000"

/* g_test_run(), with a temporary folder for the reports. */
int stk_test_run_in_folder (void);

/* Where a test's reports go. It does not exist at first. */
const char *stk_test_reports_folder (void);

StkCapture *stk_test_capture (const char *name);

StkRecordedProcess *stk_test_add_process (StkCapture *capture, int pid);
void stk_test_add_artefact (StkRecordedProcess *process, StkArtefactKind kind, const char *text);

/* A rank with a record of three samples, and both dumps, which hold a local variable. */
StkRecordedProcess *stk_test_add_rank (StkCapture *capture, const char *host, int pid, int rank);

GBytes *stk_test_bytes (const char *text);

/* These fail the test if they cannot do it. */
char *stk_test_write (const StkCapture *capture);
StkReport *stk_test_open (const char *folder);
char *stk_test_read (const char *folder, const char *path);
