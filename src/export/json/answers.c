#include "export/json/parts.h"

#include "export/function-groups.h"
#include "export/selection.h"
#include "model/process-order.h"

#include <math.h>

#define SHARE_PRECISION 1e4

void
stk_json_add_share (StkJsonWriter *self, const char *name, double part, double whole)
{
  g_return_if_fail (self != NULL);

  stk_json_add_amount (self->builder, name,
                       whole > 0 ? round (part / whole * SHARE_PRECISION) / SHARE_PRECISION : 0);
}

void
stk_json_add_ids (StkJsonWriter *self, const char *name, const GArray *processes, guint n)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (processes != NULL);

  stk_json_begin_array (self->builder, name);
  for (guint i = 0; i < MIN (n, processes->len); i++)
    {
      guint32 index = g_array_index (processes, guint32, i);
      g_autofree char *id = stk_recorded_process_dup_id (
          stk_capture_process (self->report->capture, index));

      json_builder_add_string_value (self->builder, id);
    }
  json_builder_end_array (self->builder);
}

static void
add_states (StkJsonWriter *self, const StkRow *row, double scale)
{
  if (!stk_profile_has_states (self->profile) || row->states[STK_STATE_UNKNOWN] > 0)
    {
      stk_json_add_string (self->builder, "states", NULL);
      return;
    }
  stk_json_begin_object (self->builder, "states");
  for (StkState state = STK_STATE_RUNNING; state <= STK_STATE_WAITING; state++)
    stk_json_add_amount (
        self->builder, stk_state_to_string (state),
        (row->states[state] + (state == STK_STATE_WAITING ? row->states[STK_STATE_STOPPED] : 0))
            * scale);
  json_builder_end_object (self->builder);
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
  add_states (self, row, scale);
  if (row->calls > 0)
    stk_json_add_amount (self->builder, "calls", row->calls);
}

void
stk_json_add_rows (StkJsonWriter *self, const char *name, const StkTable *table, guint n,
                   double scale)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (table != NULL);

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
stk_json_add_paths (StkJsonWriter *self, const char *name, const GArray *paths, guint max_frames)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (paths != NULL);

  stk_json_begin_array (self->builder, name);
  for (guint i = 0; i < paths->len; i++)
    {
      const StkCallPath *path = &g_array_index (paths, StkCallPath, i);
      guint n_omitted = path->frames->len - MIN (max_frames, path->frames->len);

      json_builder_begin_object (self->builder);
      stk_json_add_amount (self->builder, "weight", path->weight);
      if (n_omitted > 0)
        stk_json_add_count (self->builder, "outer_frames_omitted", n_omitted);
      stk_json_begin_array (self->builder, "frames");
      for (guint j = n_omitted; j < path->frames->len; j++)
        {
          g_autofree char *text = stk_profile_format_frame (
              self->profile, g_array_index (path->frames, StkFrame, j));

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
  const StkCapture *capture = self->report->capture;
  g_autoptr (GArray) threads = stk_select_threads_of (self->report, &self->options->query, 0,
                                                      capture->processes->len);

  stk_json_begin_array (self->builder, "threads");
  for (guint i = 0; i < threads->len; i++)
    {
      guint32 id = g_array_index (threads, guint32, i);
      const StkRecordedProcess *recorded = stk_capture_process (
          capture, stk_profile_thread (self->profile, id)->process);
      g_autofree char *process = stk_recorded_process_dup_id (recorded);

      json_builder_begin_object (self->builder);
      stk_json_add_string (self->builder, "process", process);
      stk_json_add_string (self->builder, "source", recorded->source);
      stk_json_add_thread (self, id);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

static void
add_categories (StkJsonWriter *self)
{
  g_autoptr (GArray) rows = stk_answer_function_groups (self->profile, self->options);

  stk_json_begin_array (self->builder, "categories");
  for (guint i = 0; i < rows->len; i++)
    {
      json_builder_begin_object (self->builder);
      stk_json_add_string (self->builder, "name",
                           g_array_index (rows, StkFunctionGroupRow, i).name);
      stk_json_add_amount (self->builder, "self",
                           g_array_index (rows, StkFunctionGroupRow, i).self);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

static void
add_call_graph (StkJsonWriter *self)
{
  const StkAnalyzeOptions *options = self->options;
  const char *names[] = { options->call_graph, NULL };
  g_autoptr (StkTable) named = stk_answer_named (self->profile, &options->query, names);
  g_autoptr (GArray) above = stk_answer_callers (self->profile, options, names[0]);
  g_autoptr (GArray) below = stk_answer_callees (self->profile, options, names[0]);

  stk_json_begin_object (self->builder, "call_graph");
  stk_json_begin_array (self->builder, "functions");
  for (guint i = 0; i < named->rows->len; i++)
    {
      const StkRow *row = &g_array_index (named->rows, StkRow, i);
      g_autoptr (StkTable)
          callers = stk_table_callers (self->profile, &options->query, row->function);
      g_autoptr (StkTable)
          callees = stk_table_callees (self->profile, &options->query, row->function);

      json_builder_begin_object (self->builder);
      add_row_members (self, row, 1);
      stk_table_sort_by_total (callers);
      stk_table_sort_by_total (callees);
      stk_json_add_rows (self, "callers", callers, options->top, 1);
      stk_json_add_rows (self, "callees", callees, options->top, 1);
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
  stk_json_add_paths (self, "caller_chains", above, G_MAXUINT);
  stk_json_add_paths (self, "callee_chains", below, G_MAXUINT);
  json_builder_end_object (self->builder);
}

static void
add_tree (StkJsonWriter *self)
{
  g_autoptr (StkTree) tree = stk_tree_new (self->report->capture->profile, &self->options->query);
  g_autoptr (GArray) outline = stk_answer_outline (tree, self->options);

  stk_json_begin_array (self->builder, "tree");
  for (guint i = 0; i < outline->len; i++)
    {
      const StkTreeNode *node = &tree->nodes[g_array_index (outline, guint32, i)];
      StkRow row = { node->frame.function, 0, node->self, node->total, node->calls };

      row.states[STK_STATE_UNKNOWN] = node->total;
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
  g_return_if_fail (self != NULL);

  const StkAnalyzeOptions *options = self->options;

  if (options->list_threads)
    add_threads (self);
  if (options->categories != NULL)
    add_categories (self);
  if (options->inclusive != NULL)
    {
      g_autoptr (StkTable) table = stk_answer_named (self->profile, &options->query,
                                                     (const char *const *) options->inclusive);

      stk_json_add_rows (self, "inclusive", table, G_MAXUINT, 1);
    }
  if (options->callers != NULL)
    {
      g_autoptr (GArray) paths = stk_answer_callers (self->profile, options, options->callers);

      stk_json_add_paths (self, "callers", paths, G_MAXUINT);
    }
  if (options->call_graph != NULL)
    add_call_graph (self);
  if (options->lines != NULL)
    {
      g_autoptr (StkTable) table = stk_answer_lines (self->profile, options);

      stk_json_add_rows (self, "lines", table, options->top, 1);
    }
  if (options->tree || stk_profile_holds_regions (self->profile))
    add_tree (self);
}
