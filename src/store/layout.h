/* The names of the files in a report folder. */
#pragma once

#include "model/recording-info.h"

#define STK_RECORDING_FILE "facts/recording.json"

/* Made first and removed last, so that a folder whose writer was killed can be told apart. */
#define STK_UNFINISHED_FILE "UNFINISHED"

typedef enum
{
  STK_PART_FACTS,
  STK_PART_RECORD,
  STK_PART_SVG,
  STK_PART_START_DUMP,
  STK_PART_DUMP,
  STK_PART_TRACE,
  STK_N_PARTS,
} StkPart;

/* "raw/pid-1234.svg", or "raw/node1/pid-1234.svg" unless `host` is NULL. */
char *stk_layout_path (StkPart part, const char *host, int pid);

/* What the file `name` in the folder "raw", "dump", "probe" or "facts" is. */
gboolean stk_layout_parse (const char *folder, const char *name, StkPart *part, int *pid);

/* The host that a subfolder is named after. */
char *stk_layout_dup_host (const char *subfolder);

/* "py-spy-report-<name>-<timestamp>". Later attempts put their number after the name. */
char *stk_layout_folder_name (const char *name, gint64 timestamp, guint attempt);

/* The <name> of such a folder; any other name as it is. */
char *stk_layout_dup_target (const char *folder_name);
