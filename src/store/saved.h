/* Lists report folders without opening them. */
#pragma once

#include "analysis/summary/verdict.h"
#include "store/notes.h"

typedef struct
{
  GFile *folder;
  char *job;
  GDateTime *started;
  StkNotes notes;
  StkVerdictState state;
  char *verdict; /* from its report.json, so in English and as it was saved; may be NULL */
} StkSavedReport;

/* StkSavedReport, each once and the newest first. Each GFile of `places` is a report folder, or
 * holds some. Whatever else it is, is passed over. Blocks. */
GPtrArray *stk_saved_reports_list (const GPtrArray *places);
