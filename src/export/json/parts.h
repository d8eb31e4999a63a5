/* The members of report.json. Each function adds to the object that is open. */
#pragma once

#include "export/analyze-options.h"

/* How much is said about each thing, which shrinks until the document is small enough. */
typedef struct
{
  guint processes; /* described in full; the rest get one line */
  guint rows;      /* functions and threads of one process or file */
  guint stacks;
  guint frames; /* of one stack */
  gboolean tight;
} StkDetail;

typedef struct
{
  JsonBuilder *builder;
  const StkReport *report;
  const StkProfile *profile;
  const StkAnalyzeOptions *options;
  StkDetail detail;
} StkJsonWriter;

/* The first `n` rows, with their weights multiplied by `scale`. */
void stk_json_add_rows (StkJsonWriter *self, const char *name, const StkTable *table, guint n,
                        double scale);

/* StkCallPath, each with its innermost `max_frames`. */
void stk_json_add_paths (StkJsonWriter *self, const char *name, const GArray *paths,
                         guint max_frames);

/* Of the first `n` of these processes (guint32). */
void stk_json_add_ids (StkJsonWriter *self, const char *name, const GArray *processes, guint n);

void stk_json_add_share (StkJsonWriter *self, const char *name, double part, double whole);

/* The members that describe one thread of the profile. */
void stk_json_add_thread (StkJsonWriter *self, guint32 id);

/* "processes", "groups" and "files". */
void stk_json_add_processes (StkJsonWriter *self);

/* One member for each option such as --callers. */
void stk_json_add_answers (StkJsonWriter *self);
