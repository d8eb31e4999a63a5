#include "export/json/parts.h"

#include "base/text.h"
#include "export/selection.h"
#include "model/info-json.h"
#include "model/outcome.h"
#include "model/process-order.h"

/* More threads are listed than functions, since even a parked one may be the one that matters. */
#define THREADS_PER_ROW 4

static void
add_kernel_times (StkJsonWriter *self, const StkThreadClock *info)
{
  if (info == NULL)
    return;
  stk_json_add_amount (self->builder, "cpu_seconds", info->cpu_seconds);
  stk_json_add_amount (self->builder, "runqueue_seconds", info->runqueue_seconds);
}

void
stk_json_add_thread (StkJsonWriter *self, guint32 id)
{
  g_return_if_fail (self != NULL);

  const StkThread *thread = stk_profile_thread (self->profile, id);
  const StkRecordedProcess *process = stk_capture_process (self->report->capture, thread->process);

  stk_json_add_count (self->builder, "tid", thread->tid);
  stk_json_add_string (self->builder, "name", *thread->name != '\0' ? thread->name : NULL);
  stk_json_add_amount (self->builder, "total", thread->total);
  stk_json_add_boolean (self->builder, "parked",
                        self->report->analysis->thread_classes[id] == STK_THREAD_PARKED);
  add_kernel_times (self, stk_recorded_process_find_clock (process, thread->tid));
}

static void
add_threads (StkJsonWriter *self, const StkRecordedProcess *process)
{
  g_autoptr (GArray)
      threads = stk_select_thread_rows (self->report, &self->options->query, process);
  guint most = self->options->all_processes ? G_MAXUINT : self->detail.rows * THREADS_PER_ROW;

  stk_json_add_count (self->builder, "thread_count", threads->len);
  stk_json_begin_array (self->builder, "threads");
  for (guint i = 0; i < MIN (threads->len, most); i++)
    {
      const StkThreadRow *row = &g_array_index (threads, StkThreadRow, i);

      json_builder_begin_object (self->builder);
      if (row->id != STK_NONE)
        stk_json_add_thread (self, row->id);
      else
        {
          stk_json_add_count (self->builder, "tid", row->clock->tid);
          stk_json_add_string (self->builder, "name", row->clock->name);
          stk_json_add_amount (self->builder, "total", 0);
          add_kernel_times (self, row->clock);
        }
      json_builder_end_object (self->builder);
    }
  json_builder_end_array (self->builder);
}

static void
add_categories (StkJsonWriter *self, const double *weights, double whole)
{
  stk_json_begin_object (self->builder, "categories");
  for (StkCategory category = 0; category < STK_N_CATEGORIES; category++)
    stk_json_add_share (self, stk_category_to_string (category), weights[category], whole);
  json_builder_end_object (self->builder);
}

static void
add_details (StkJsonWriter *self, const StkRecordedProcess *process)
{
  const StkProcessSummary *summary = &self->report->analysis->processes[process->index];
  g_autoptr (GArray) threads = stk_select_focus (self->report, &self->options->query, process);
  StkQuery query = self->options->query;
  g_autoptr (StkTable) table = NULL;

  query.threads = threads;
  table = stk_table_functions (self->profile, &query);
  stk_json_add_string (self->builder, "label", stk_report_get_label (self->report, process));
  stk_json_add_count (self->builder, "group", summary->group);
  if (process->source == NULL || process->seconds >= 0)
    stk_recorded_process_add_members (self->builder, process);
  stk_json_add_amount (self->builder, "cpu_seconds",
                       stk_recorded_process_get_cpu_seconds (process));
  stk_json_add_amount (self->builder, "step_seconds",
                       stk_analysis_get_step_seconds (self->report->analysis, process));
  add_threads (self, process);
  stk_json_add_amount (self->builder, "working_total", table->total);
  add_categories (self, summary->categories, summary->working);
  stk_json_add_rows (self, "functions", table, stk_table_count_with_self (table, self->detail.rows),
                     1);
}

static void
add_gpu_use (StkJsonWriter *self, StkGpuUse gpu)
{
  if (gpu.whole <= 0)
    return;
  stk_json_begin_object (self->builder, "gpu");
  stk_json_add_amount (self->builder, "kernel_seconds", gpu.busy);
  stk_json_add_share (self, "idle_share", gpu.whole - gpu.busy, gpu.whole);
  json_builder_end_object (self->builder);
}

static void
add_process (StkJsonWriter *self, const StkRecordedProcess *process, gboolean in_detail,
             double total)
{
  const StkProcess *info = process->info;
  StkOutcome outcome = process->outcome;
  g_autofree char *id = stk_recorded_process_dup_id (process);
  g_autofree char *error = in_detail || outcome == STK_OUTCOME_OK
                               ? stk_recorded_process_dup_message (process)
                               : g_strdup (stk_outcome_get_label (outcome));

  json_builder_begin_object (self->builder);
  stk_json_add_string (self->builder, "id", id);
  stk_json_add_string (self->builder, "host", info->host);
  stk_json_add_count (self->builder, "pid", info->pid);
  stk_json_add_count (self->builder, "rank", info->rank);
  stk_json_add_string (self->builder, "status", stk_outcome_to_string (outcome));
  stk_json_add_string (self->builder, "error", error);
  stk_json_add_amount (self->builder, "total", total);
  stk_json_add_string (self->builder, "svg", process->svg);
  if (process->source != NULL)
    stk_json_add_string (self->builder, "source", process->source);
  add_gpu_use (self, stk_profile_process (self->profile, process->index)->gpu);
  if (in_detail)
    add_details (self, process);
  json_builder_end_object (self->builder);
}

static void
add_group (StkJsonWriter *self, const StkPeerGroup *group)
{
  g_autoptr (GArray) ranks = g_array_new (FALSE, FALSE, sizeof (int));
  g_autofree char *ranges = NULL;

  for (guint i = 0; i < group->members->len; i++)
    {
      guint32 index = g_array_index (group->members, guint32, i);
      int rank = stk_capture_process (self->report->capture, index)->info->rank;

      if (rank >= 0)
        g_array_append_val (ranks, rank);
    }
  ranges = ranks->len > 0 ? stk_text_ranges ((int *) ranks->data, ranks->len) : NULL;

  json_builder_begin_object (self->builder);
  stk_json_add_string (self->builder, "label", group->label);
  stk_json_add_string (self->builder, "role", stk_role_to_string (group->role));
  stk_json_add_count (self->builder, "size", group->members->len);
  stk_json_add_string (self->builder, "ranks", ranges);
  stk_json_add_ids (self, "outliers", group->outliers, self->detail.processes);
  add_categories (self, group->categories, 1);
  json_builder_end_object (self->builder);
}

static void
add_file (StkJsonWriter *self, const StkReportSource *source, gboolean in_detail)
{
  g_autoptr (GArray) threads = stk_select_threads_of (self->report, &self->options->query,
                                                      source->first_process, source->n_processes);
  StkQuery query = self->options->query;

  json_builder_begin_object (self->builder);
  stk_json_add_string (self->builder, "name", source->name);
  stk_json_add_string (self->builder, "format", source->format);
  stk_json_add_string (self->builder, "unit", stk_unit_to_string (source->unit));
  stk_json_add_amount (self->builder, "total",
                       stk_threads_get_weight (self->profile, threads) / source->scale);
  stk_json_add_count (self->builder, "thread_count", threads->len);
  if (in_detail)
    {
      g_autoptr (StkTable) table = NULL;

      query.threads = threads;
      table = stk_table_functions (self->profile, &query);
      stk_json_add_rows (self, "functions", table,
                         stk_table_count_with_self (table, self->detail.rows), 1 / source->scale);
    }
  json_builder_end_object (self->builder);
}

void
stk_json_add_processes (StkJsonWriter *self)
{
  g_return_if_fail (self != NULL);

  const StkReport *report = self->report;
  g_autoptr (GArray) detailed = stk_select_processes (report, self->detail.processes);
  g_autoptr (GArray) threads = stk_query_select_threads (&self->options->query, self->profile);
  g_autofree double *totals = g_new0 (double, report->capture->processes->len);
  guint next = 0;

  stk_json_begin_array (self->builder, "files");
  for (guint i = 0; i < report->sources->len; i++)
    add_file (self, &g_array_index (report->sources, StkReportSource, i),
              report->sources->len > 1 && i < self->detail.processes);
  json_builder_end_array (self->builder);

  stk_json_begin_array (self->builder, "groups");
  for (guint i = 0; i < report->analysis->groups->len; i++)
    add_group (self, g_ptr_array_index (report->analysis->groups, i));
  json_builder_end_array (self->builder);

  for (guint i = 0; i < threads->len; i++)
    {
      const StkThread *thread = stk_profile_thread (self->profile,
                                                    g_array_index (threads, guint32, i));

      totals[thread->process] += thread->total;
    }
  stk_json_begin_array (self->builder, "processes");
  for (guint32 i = 0; i < report->capture->processes->len; i++)
    {
      gboolean in_detail = next < detailed->len && g_array_index (detailed, guint32, next) == i;

      next += in_detail;
      add_process (self, stk_capture_process (report->capture, i), in_detail, totals[i]);
    }
  json_builder_end_array (self->builder);
}
