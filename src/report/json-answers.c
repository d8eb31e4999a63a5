#include "report/json-parts.h"

#include "report/categories.h"
#include "report/selection.h"
#include "report/subjects.h"

#include <math.h>

#define SHARE_PRECISION 1e4

void
stk_json_add_share (StkJsonWriter *self, const char *name, double part, double whole)
{
  stk_json_add_amount (self->builder, name,
                       whole > 0 ? round (part / whole * SHARE_PRECISION) / SHARE_PRECISION : 0);
}

void
stk_json_add_ids (StkJsonWriter *self, const char *name, const GArray *subjects, guint n)
{
  stk_json_begin_array (self->builder, name);
  for (guint i = 0; i < MIN (n, subjects->len); i++)
    {
      guint32 index = g_array_index (subjects, guint32, i);
      g_autofree char *id = stk_subject_dup_id (
          stk_evidence_subject (self->report->evidence, index));

      json_builder_add_string_value (self->builder, id);
    }
  json_builder_end_array (self->builder);
}

static void
add_row_members (StkJsonWriter *self, const StkRow *row, double scale)
{
  const StkFunction *function = stk_profile_function (self->profile, row->function);

  stk_json_add_string (self->builder, "name", function->name);
  stk_json_add_string (self->builder, "qualname", function->qualname);
  stk_json_add_string (self->builder, "file", *function->file != '\0' ? function->file : NULL);
  stk_json_add_count (self->builder, "line", row->line > 0 ? (gint64) row->line : -1);
  stk_json_add_amount (self->builder, "self", row->self * scale);
  stk_json_add_amount (self->builder, "total", row->total * scale);
  if (row->calls > 0)
    stk_json_add_amount (self->builder, "calls", row->calls);
}

void
stk_json_add_rows (StkJsonWriter *self, const char *name, const StkTable *table, guint n,
                   double scale)
{
  stk_json_begin_array (self->builder, name);
  for (guint i = 0; i < MIN (n, table->rows->len); i++)
    {
      json_builder_begin_object (self->builder);
      add_row_members (self, &g_array_index (table->rows, StkRow, i), scale);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

void
stk_json_add_chains (StkJsonWriter *self, const char *name, const GArray *chains, guint max_frames)
{
  stk_json_begin_array (self->builder, name);
  for (guint i = 0; i < chains->len; i++)
    {
      const StkChain *chain = &g_array_index (chains, StkChain, i);
      guint n_omitted = chain->frames->len - MIN (max_frames, chain->frames->len);

      json_builder_begin_object (self->builder);
      stk_json_add_amount (self->builder, "weight", chain->weight);
      if (n_omitted > 0)
        stk_json_add_count (self->builder, "outer_frames_omitted", n_omitted);
      stk_json_begin_array (self->builder, "frames");
      for (guint j = n_omitted; j < chain->frames->len; j++)
        {
          g_autofree char *text = stk_profile_format_frame (
              self->profile, g_array_index (chain->frames, StkFrame, j));

          json_builder_add_string_value (self->builder, text);
        }
      json_builder_end_array (self->builder);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

static void
add_threads (StkJsonWriter *self)
{
  const StkEvidence *evidence = self->report->evidence;
  g_autoptr (GArray) threads = stk_select_threads_of (self->report, &self->questions->query, 0,
                                                      evidence->subjects->len);

  stk_json_begin_array (self->builder, "threads");
  for (guint i = 0; i < threads->len; i++)
    {
      guint32 id = g_array_index (threads, guint32, i);
      const StkSubject *subject = stk_evidence_subject (
          evidence, stk_profile_thread (self->profile, id)->process);
      g_autofree char *process = stk_subject_dup_id (subject);

      json_builder_begin_object (self->builder);
      stk_json_add_string (self->builder, "process", process);
      stk_json_add_string (self->builder, "source", subject->source);
      stk_json_add_thread (self, id);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

static void
add_categories (StkJsonWriter *self)
{
  g_autoptr (GArray) rows = stk_answer_categories (self->profile, self->questions);

  stk_json_begin_array (self->builder, "categories");
  for (guint i = 0; i < rows->len; i++)
    {
      json_builder_begin_object (self->builder);
      stk_json_add_string (self->builder, "name", g_array_index (rows, StkCategoryRow, i).name);
      stk_json_add_amount (self->builder, "self", g_array_index (rows, StkCategoryRow, i).self);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

static void
add_call_graph (StkJsonWriter *self)
{
  const StkQuestions *questions = self->questions;
  const char *names[] = { questions->call_graph, NULL };
  g_autoptr (StkTable) named = stk_answer_named (self->profile, &questions->query, names);
  g_autoptr (GArray) above = stk_answer_callers (self->profile, questions, names[0]);
  g_autoptr (GArray) below = stk_answer_callees (self->profile, questions, names[0]);

  stk_json_begin_object (self->builder, "call_graph");
  stk_json_begin_array (self->builder, "functions");
  for (guint i = 0; i < named->rows->len; i++)
    {
      const StkRow *row = &g_array_index (named->rows, StkRow, i);
      g_autoptr (StkTable)
          callers = stk_table_callers (self->profile, &questions->query, row->function);
      g_autoptr (StkTable)
          callees = stk_table_callees (self->profile, &questions->query, row->function);

      json_builder_begin_object (self->builder);
      add_row_members (self, row, 1);
      stk_table_sort_by_total (callers);
      stk_table_sort_by_total (callees);
      stk_json_add_rows (self, "callers", callers, questions->top, 1);
      stk_json_add_rows (self, "callees", callees, questions->top, 1);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
  stk_json_add_chains (self, "caller_chains", above, G_MAXUINT);
  stk_json_add_chains (self, "callee_chains", below, G_MAXUINT);
  json_builder_end_object (self->builder);
}

static void
add_tree (StkJsonWriter *self)
{
  g_autoptr (StkTree)
      tree = stk_tree_new (self->report->evidence->profile, &self->questions->query);
  g_autoptr (GArray) outline = stk_answer_outline (tree, self->questions);

  stk_json_begin_array (self->builder, "tree");
  for (guint i = 0; i < outline->len; i++)
    {
      const StkTreeNode *node = &tree->nodes[g_array_index (outline, guint32, i)];
      StkRow row = { node->frame.function, 0, node->self, node->total, node->calls };

      json_builder_begin_object (self->builder);
      stk_json_add_count (self->builder, "depth", node->depth - 1);
      add_row_members (self, &row, 1);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

void
stk_json_add_answers (StkJsonWriter *self)
{
  const StkQuestions *questions = self->questions;

  if (questions->list_threads)
    add_threads (self);
  if (questions->categories != NULL)
    add_categories (self);
  if (questions->inclusive != NULL)
    {
      g_autoptr (StkTable) table = stk_answer_named (self->profile, &questions->query,
                                                     (const char *const *) questions->inclusive);

      stk_json_add_rows (self, "inclusive", table, G_MAXUINT, 1);
    }
  if (questions->callers != NULL)
    {
      g_autoptr (GArray) chains = stk_answer_callers (self->profile, questions, questions->callers);

      stk_json_add_chains (self, "callers", chains, G_MAXUINT);
    }
  if (questions->call_graph != NULL)
    add_call_graph (self);
  if (questions->lines != NULL)
    {
      g_autoptr (StkTable) table = stk_answer_lines (self->profile, questions);

      stk_json_add_rows (self, "lines", table, questions->top, 1);
    }
  if (questions->tree || stk_profile_holds_regions (self->profile))
    add_tree (self);
}
