#include "export/json/json.h"

#include "analysis/summary/stack-groups.h"
#include "base/locale.h"
#include "export/json/parts.h"
#include "export/selection.h"
#include "model/info-json.h"

#include <string.h>

/* Under 100 KB for 8 ranks and under 1 MB for 1,024. */
#define SMALL_JOB 8
#define SMALL_JOB_BYTES 96000
#define BYTES_PER_FURTHER_RANK 870

#define MAX_PROBLEMS 20

static const StkDetail details[] = {
  { .processes = 48, .rows = 12, .stacks = 10, .frames = 40 },
  { .processes = 48, .rows = 5, .stacks = 8, .frames = 24 },
  { .processes = 12, .rows = 5, .stacks = 5, .frames = 16 },
  { .processes = 4, .rows = 3, .stacks = 3, .frames = 8, .tight = TRUE },
};

static const char *const explanations[][2] = {
  { "purpose", "A profile of Python processes, made by Stakeout. Read `verdict` first; `findings` "
               "names the cause. What is not known is null." },
  { "unit", "The unit of every `total`, `self` and `weight`: samples, or seconds. A sample is one "
            "look at one thread; a process's `rate` says how many are taken each second." },
  { "total", "The weight of all threads, also of those that only waited. A share is a weight "
             "divided by the `total` beside it. `caveats` says whether it is wall or CPU time." },
  { "findings", "Most important first. Severity `problem` means that something is wrong, `info` "
                "that it is worth knowing. `pids`, `ids` and `ranks` are the processes at fault, "
                "not those that wait for them. Shares in `evidence` run from 0 to 1." },
  { "not_checked", "Kinds of finding that could not be looked for, because the input lacks the "
                   "evidence. Their absence from `findings` means nothing." },
  { "functions", "The top functions by `self` (in the function itself) and by `total` (with all it "
                 "calls), over all threads. `qualname` adds the class, where known. "
                 "`line` is the busiest line." },
  { "stacks", "The heaviest call stacks of the working threads, outermost frame first. "
              "`working_total` is the weight of those threads. A thread is `parked`, not working, "
              "when it only waited for work." },
  { "processes", "Every process. `status` is `ok`, or names what went wrong. In a large job only "
                 "those at fault, outliers and one of each group have details. Their `functions` "
                 "and `categories` cover their working threads. `cpu_seconds` is from the kernel, "
                 "and `runqueue_seconds` is time spent ready to run without a free core." },
  { "groups", "Processes that do the same work. `categories` are the mean shares of time of the "
              "members that are not `outliers`." },
  { "dump", "Where the threads were at one moment, the end of a recording. Identical stacks are "
            "merged, innermost frame last, and `odd` ones differ from their peers." },
  { "recording",
    "When, where and how it was recorded. `clock_offset` is the seconds by which a "
    "host's clock was ahead. Values in commands that may be secret are masked as ***." },
  { "problems",
    "Input that was damaged or left out. With `partial`, the figures lack some of it." },
};

static void
add_explanations (JsonBuilder *builder)
{
  stk_json_begin_object (builder, "about");
  for (guint i = 0; i < G_N_ELEMENTS (explanations); i++)
    stk_json_add_string (builder, explanations[i][0], explanations[i][1]);
  json_builder_end_object (builder);
}

static void
add_culprits (StkJsonWriter *self, const StkFinding *finding)
{
  stk_json_begin_array (self->builder, "pids");
  for (guint i = 0; i < finding->processes->len; i++)
    {
      guint32 index = g_array_index (finding->processes, guint32, i);
      int pid = stk_capture_process (self->report->capture, index)->info->pid;

      if (pid >= 0)
        json_builder_add_int_value (self->builder, pid);
    }
  json_builder_end_array (self->builder);
  stk_json_add_ids (self, "ids", finding->processes, G_MAXUINT);
  stk_json_begin_array (self->builder, "ranks");
  for (guint i = 0; i < finding->ranks->len; i++)
    json_builder_add_int_value (self->builder, g_array_index (finding->ranks, int, i));
  json_builder_end_array (self->builder);
}

static void
add_finding (StkJsonWriter *self, const StkFinding *finding)
{
  JsonBuilder *builder = self->builder;

  json_builder_begin_object (builder);
  stk_json_add_string (builder, "kind", finding->rule->name);
  stk_json_add_string (builder, "severity", stk_severity_to_string (finding->severity));
  stk_json_add_string (builder, "summary", finding->summary);
  add_culprits (self, finding);
  stk_json_add_string (builder, "function", finding->function);
  stk_json_add_string (builder, "file", finding->file);
  stk_json_add_count (builder, "line", finding->line > 0 ? (gint64) finding->line : -1);
  stk_json_begin_object (builder, "evidence");
  for (guint i = 0; i < finding->figures->len; i++)
    {
      const StkFigure *figure = &g_array_index (finding->figures, StkFigure, i);

      if (figure->kind == STK_FIGURE_TEXT)
        stk_json_add_string (builder, figure->name, figure->text);
      else
        stk_json_add_share (self, figure->name, figure->value, 1);
    }
  json_builder_end_object (builder);
  stk_json_add_string (builder, "advice", finding->advice);
  json_builder_end_object (builder);
}

static void
add_conclusions (StkJsonWriter *self)
{
  const StkAnalysis *analysis = self->report->analysis;
  JsonBuilder *builder = self->builder;

  stk_json_begin_object (builder, "verdict");
  stk_json_add_string (builder, "state", stk_verdict_state_to_string (self->report->verdict.state));
  stk_json_add_string (builder, "summary", self->report->verdict.summary);
  json_builder_end_object (builder);

  stk_json_begin_array (builder, "findings");
  for (guint i = 0; i < analysis->findings->len; i++)
    add_finding (self, g_ptr_array_index (analysis->findings, i));
  json_builder_end_array (builder);

  stk_json_begin_array (builder, "not_checked");
  for (guint i = 0; i < analysis->not_checked->len; i++)
    {
      const StkNotChecked *skipped = &g_array_index (analysis->not_checked, StkNotChecked, i);

      json_builder_begin_object (builder);
      stk_json_add_string (builder, "kind", skipped->rule->name);
      stk_json_add_string (builder, "reason", skipped->reason);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
}

static void
add_stack_group (StkJsonWriter *self, const StkStackGroup *group)
{
  json_builder_begin_object (self->builder);
  stk_json_add_string (self->builder, "title", group->title);
  stk_json_add_count (self->builder, "threads", group->members->len);
  stk_json_add_boolean (self->builder, "odd", group->odd);
  stk_json_add_boolean (self->builder, "parked", group->parked);
  stk_json_begin_array (self->builder, "frames");
  for (guint i = MIN (group->frames->len, self->detail.frames); i > 0; i--)
    {
      g_autofree char *text = stk_dump_frame_describe (
          &g_array_index (group->frames, StkDumpFrame, i - 1));

      json_builder_add_string_value (self->builder, text);
    }
  json_builder_end_array (self->builder);
  json_builder_end_object (self->builder);
}

static void
add_dump (StkJsonWriter *self, const StkStackGroups *stacks)
{
  if (stacks->summary == NULL)
    return;
  stk_json_begin_object (self->builder, "dump");
  stk_json_add_string (self->builder, "summary", stacks->summary);
  stk_json_begin_array (self->builder, "stacks");
  for (guint i = 0; i < MIN (stacks->groups->len, self->detail.stacks); i++)
    add_stack_group (self, g_ptr_array_index (stacks->groups, i));
  json_builder_end_array (self->builder);
  json_builder_end_object (self->builder);
}

static void
add_limits (StkJsonWriter *self)
{
  const GPtrArray *problems = self->report->problems;
  g_auto (GStrv) caveats = stk_report_dup_caveats (self->report);

  stk_json_add_strv (self->builder, "caveats", (const char *const *) caveats);
  stk_json_add_boolean (self->builder, "partial", self->report->partial);
  stk_json_begin_array (self->builder, "problems");
  for (guint i = 0; i < MIN (problems->len, MAX_PROBLEMS); i++)
    json_builder_add_string_value (self->builder, g_ptr_array_index (problems, i));
  json_builder_end_array (self->builder);
  stk_json_add_count (self->builder, "problem_count", problems->len);
}

/* What stays the same at every level of detail, and takes long to work out. */
typedef struct
{
  StkTable *functions;
  GArray *stacks;
  double stacks_total;
  StkStackGroups *dump;
} Tables;

static char *
write_document (StkJsonWriter *self, const Tables *tables)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();

  self->builder = json_builder_begin_object (builder);
  stk_json_add_string (builder, "format", STK_REPORT_FORMAT);
  stk_json_add_count (builder, "version", STK_REPORT_VERSION);
  stk_json_add_string (builder, "title", self->report->title);
  add_explanations (builder);
  stk_json_add_string (builder, "unit", stk_unit_to_string (self->profile->unit));
  stk_json_add_amount (builder, "total", tables->functions->total);
  add_conclusions (self);
  add_limits (self);

  stk_json_add_rows (self, "functions", tables->functions, G_MAXUINT, 1);
  stk_json_add_amount (builder, "working_total", tables->stacks_total);
  if (!self->options->full && tables->stacks->len > self->detail.stacks)
    g_array_set_size (tables->stacks, self->detail.stacks);
  stk_json_add_paths (self, "stacks", tables->stacks,
                      self->options->full ? G_MAXUINT : self->detail.frames);
  stk_json_add_answers (self);
  add_dump (self, tables->dump);
  if (self->report->capture->recording->kind != NULL)
    {
      stk_json_begin_object (builder, "recording");
      stk_recording_info_add_members (builder, self->report->capture->recording);
      json_builder_end_object (builder);
    }
  stk_json_add_processes (self);
  json_builder_end_object (builder);
  return self->detail.tight ? stk_json_to_tight_text (builder) : stk_json_to_text (builder);
}

static gsize
find_size_limit (const StkReport *report, const StkAnalyzeOptions *options)
{
  guint n_ranks = 0;

  if (stk_analyze_options_are_specific (options) || options->all_processes
      || options->top > STK_DEFAULT_TOP)
    return G_MAXSIZE;
  for (guint32 i = 0; i < report->capture->processes->len; i++)
    n_ranks += stk_capture_process (report->capture, i)->info->role != STK_ROLE_WORKER;
  return SMALL_JOB_BYTES + (gsize) BYTES_PER_FURTHER_RANK * (MAX (n_ranks, SMALL_JOB) - SMALL_JOB);
}

char *
stk_report_to_json (const StkReport *self, const StkAnalyzeOptions *options)
{
  g_return_val_if_fail (self != NULL, NULL);

  static const StkAnalyzeOptions overview = STK_ANALYZE_OPTIONS_INIT;
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  StkJsonWriter writer = { NULL, self, self->capture->profile, options ? options : &overview };
  StkQuery focus = writer.options->query;
  g_autoptr (StkTable) functions = stk_table_functions (writer.profile, &focus);
  g_autoptr (StkStackGroups) dump = stk_stack_groups_new (self->capture);
  g_autoptr (GArray) threads = writer.options->full
                                   ? stk_query_select_threads (&focus, writer.profile)
                                   : stk_select_focus (self, &focus, NULL);
  gsize limit = find_size_limit (self, writer.options);
  g_autoptr (GArray) stacks = NULL;
  Tables tables;
  char *text = NULL;

  focus.threads = threads;
  stacks = stk_answer_stacks (writer.profile, &focus,
                              writer.options->full ? G_MAXUINT : details[0].stacks);
  stk_table_keep_top (functions, writer.options->top);
  tables = (Tables){ functions, stacks, stk_threads_get_weight (writer.profile, threads), dump };

  for (guint i = 0; i < G_N_ELEMENTS (details) && (text == NULL || strlen (text) > limit); i++)
    {
      writer.detail = details[i];
      if (writer.options->all_processes)
        writer.detail.processes = G_MAXINT;
      g_free (text);
      text = write_document (&writer, &tables);
    }
  return text;
}

void
stk_report_add_conclusions (const StkReport *report, JsonBuilder *builder)
{
  g_return_if_fail (report != NULL && report->analysis != NULL && JSON_IS_BUILDER (builder));

  add_conclusions (&(StkJsonWriter){ .report = report, .builder = builder });
}
