/* The members of report.json. Each function adds to the object that is open. */
#pragma once

#include "report/questions.h"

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
  const StkQuestions *questions;
  StkDetail detail;
} StkJsonWriter;

/* The first `n` rows, with their weights multiplied by `scale`. */
void stk_json_add_rows (StkJsonWriter *self, const char *name, const StkTable *table, guint n,
                        double scale);

/* StkChain, each with its innermost `max_frames`. */
void stk_json_add_chains (StkJsonWriter *self, const char *name, const GArray *chains,
                          guint max_frames);

/* Of the first `n` of these subjects (guint32). */
void stk_json_add_ids (StkJsonWriter *self, const char *name, const GArray *subjects, guint n);

void stk_json_add_share (StkJsonWriter *self, const char *name, double part, double whole);

/* The members that describe one thread of the profile. */
void stk_json_add_thread (StkJsonWriter *self, guint32 id);

/* "processes", "groups" and "files". */
void stk_json_add_processes (StkJsonWriter *self);

/* One member for each specific question. */
void stk_json_add_answers (StkJsonWriter *self);
