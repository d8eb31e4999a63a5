#include "report/json-parts.h"

#include "base/text.h"
#include "process/outcome.h"
#include "report/facts-json.h"
#include "report/selection.h"
#include "report/subjects.h"

/* Threads are few next to functions, and a parked one may be the one that matters. */
#define THREADS_PER_ROW 4

static void
add_kernel_times (StkJsonWriter *self, const StkThreadFacts *facts)
{
  if (facts == NULL)
    return;
  stk_json_add_amount (self->builder, "cpu_seconds", facts->cpu_seconds);
  stk_json_add_amount (self->builder, "runqueue_seconds", facts->runqueue_seconds);
}

void
stk_json_add_thread (StkJsonWriter *self, guint32 id)
{
  const StkThread *thread = stk_profile_thread (self->profile, id);
  const StkSubject *subject = stk_evidence_subject (self->report->evidence, thread->process);

  stk_json_add_count (self->builder, "tid", thread->tid);
  stk_json_add_string (self->builder, "name", *thread->name != '\0' ? thread->name : NULL);
  stk_json_add_amount (self->builder, "total", thread->total);
  stk_json_add_boolean (self->builder, "parked",
                        self->report->analysis->thread_classes[id] == STK_THREAD_PARKED);
  add_kernel_times (self, stk_facts_find_thread (subject->facts, thread->tid));
}

static void
add_threads (StkJsonWriter *self, const StkSubject *subject)
{
  g_autoptr (GArray)
      threads = stk_select_thread_rows (self->report, &self->questions->query, subject);
  guint most = self->questions->all_processes ? G_MAXUINT : self->detail.rows * THREADS_PER_ROW;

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
          stk_json_add_count (self->builder, "tid", row->facts->tid);
          stk_json_add_string (self->builder, "name", row->facts->name);
          stk_json_add_amount (self->builder, "total", 0);
          add_kernel_times (self, row->facts);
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
add_details (StkJsonWriter *self, const StkSubject *subject)
{
  const StkSubjectSummary *summary = &self->report->analysis->subjects[subject->index];
  g_autoptr (GArray) threads = stk_select_focus (self->report, &self->questions->query, subject);
  StkQuery query = self->questions->query;
  g_autoptr (StkTable) table = NULL;

  query.threads = threads;
  table = stk_table_functions (self->profile, &query);
  stk_json_add_string (self->builder, "label", stk_report_get_label (self->report, subject));
  stk_json_add_count (self->builder, "group", summary->group);
  if (subject->source == NULL || subject->facts->seconds >= 0)
    stk_facts_add_setting (self->builder, subject->facts);
  stk_json_add_amount (self->builder, "cpu_seconds", stk_subject_get_cpu_seconds (subject));
  add_threads (self, subject);
  stk_json_add_amount (self->builder, "working_total", table->total);
  add_categories (self, summary->categories, summary->working);
  stk_json_add_rows (self, "functions", table, stk_table_count_with_self (table, self->detail.rows),
                     1);
}

static void
add_process (StkJsonWriter *self, const StkSubject *subject, gboolean in_detail, double total)
{
  const StkFacts *facts = subject->facts;
  StkOutcome outcome = stk_outcome_from_string (facts->outcome);
  g_autofree char *id = stk_subject_dup_id (subject);
  g_autofree char *error = in_detail || outcome == STK_OUTCOME_OK
                               ? stk_report_dup_outcome (self->report, subject)
                               : g_strdup (stk_outcome_get_label (outcome));

  json_builder_begin_object (self->builder);
  stk_json_add_string (self->builder, "id", id);
  stk_json_add_string (self->builder, "host", facts->host);
  stk_json_add_count (self->builder, "pid", facts->pid);
  stk_json_add_count (self->builder, "rank", facts->rank);
  stk_json_add_string (self->builder, "status", stk_outcome_to_string (outcome));
  stk_json_add_string (self->builder, "error", error);
  stk_json_add_amount (self->builder, "total", total);
  stk_json_add_string (self->builder, "svg", subject->svg);
  if (subject->source != NULL)
    stk_json_add_string (self->builder, "source", subject->source);
  if (in_detail)
    add_details (self, subject);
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
      int rank = stk_evidence_subject (self->report->evidence, index)->facts->rank;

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
  g_autoptr (GArray) threads = stk_select_threads_of (self->report, &self->questions->query,
                                                      source->first_subject, source->n_subjects);
  StkQuery query = self->questions->query;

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
  const StkReport *report = self->report;
  g_autoptr (GArray) detailed = stk_select_subjects (report, self->detail.processes);
  g_autoptr (GArray) threads = stk_query_select_threads (&self->questions->query, self->profile);
  g_autofree double *totals = g_new0 (double, report->evidence->subjects->len);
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
  for (guint32 i = 0; i < report->evidence->subjects->len; i++)
    {
      gboolean in_detail = next < detailed->len && g_array_index (detailed, guint32, next) == i;

      next += in_detail;
      add_process (self, stk_evidence_subject (report->evidence, i), in_detail, totals[i]);
    }
  json_builder_end_array (self->builder);
}
