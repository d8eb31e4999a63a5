#include "config.h"

#include "analysis/summary/first-page.h"

#include "analysis/summary/picture/of-steps.h"
#include "analysis/summary/picture/of-time.h"
#include "analysis/summary/picture/of-waits.h"
#include "model/profile/table.h"

#include <glib/gi18n.h>

#define MOST_COSTS 3
#define LINES_AROUND 4
#define MOST_LINES_WITH_CALL 6

/* The figures that say what a finding costs, the most telling first. */
static const char *const costs[] = {
  "time_to_gain",
  "seconds",
  "seconds_to_limit",
  "megabytes_per_second",
  "busy_workers",
  "tasks",
  "share",
  "round_trips_per_second",
  "waiting",
  "threads",
};

/* The rules that look for a fault, as opposed to those that describe a job or its samples. */
static const StkRule *const checks[] = {
  &stk_rule_hang,         &stk_rule_deadlock,  &stk_rule_stuck,         &stk_rule_straggler,
  &stk_rule_loader_stall, &stk_rule_saturated, &stk_rule_cpu_starved,   &stk_rule_gil,
  &stk_rule_gc,           &stk_rule_compiling, &stk_rule_memory_growth, &stk_rule_blocking,
};

static const char *
get_label (const StkVerdict *verdict)
{
  if (verdict->state == STK_VERDICT_INCONCLUSIVE)
    return _ ("Inconclusive");
  if (verdict->state == STK_VERDICT_NO_PROBLEM)
    /* Translators: heads a result without a fault, in which one thing takes most of the time. */
    return verdict->finding != NULL ? _ ("Main Cost") : _ ("No Problem Found");
  return stk_finding_get_label (verdict->finding);
}

static gboolean
offer (StkFirstPage *self, StkPicture *picture)
{
  if (picture->rows->len > 0)
    self->picture = picture;
  else
    stk_picture_free (picture);
  return self->picture != NULL;
}

static gboolean
offer_for_rule (StkFirstPage *self, const StkAnalysis *analysis)
{
  const StkFinding *finding = self->finding;
  const StkRule *rule = finding->rule;

  if (offer (self, stk_picture_of_chain (finding)))
    return TRUE;
  if (rule->means_standstill || rule == &stk_rule_saturated)
    return offer (self, stk_picture_of_places (analysis, finding));
  if (rule == &stk_rule_memory_growth)
    return offer (self, stk_picture_of_memory (analysis, finding));
  if (rule == &stk_rule_straggler || rule == &stk_rule_loader_stall)
    return offer (self, stk_picture_of_steps (analysis, finding));
  if (rule == &stk_rule_gil || rule == &stk_rule_gc || rule == &stk_rule_cpu_starved)
    return offer (self, stk_picture_of_threads (analysis, finding));
  return FALSE;
}

static void
choose_picture (StkFirstPage *self, const StkAnalysis *analysis)
{
  const StkProfile *profile = analysis->capture->profile;

  if (self->finding != NULL && offer_for_rule (self, analysis))
    return;
  if (profile->total == 0 || stk_profile_is_dump (profile))
    offer (self, stk_picture_of_places (analysis, self->finding));
  else
    offer (self, stk_picture_of_functions (analysis, self->finding));
}

/* A full stop within a name or within parentheses ends nothing. */
static const char *
find_end_of_sentence (const char *text)
{
  gboolean in_code = FALSE;
  int depth = 0;

  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      in_code ^= *text == '`';
      depth += (*text == '(' || g_str_has_prefix (text, "“"))
               - (*text == ')' || g_str_has_prefix (text, "”"));
      if (!in_code && depth <= 0
          && (g_str_has_prefix (text, ". ") || g_str_has_prefix (text, "。")))
        return g_utf8_next_char (text);
    }
  return text;
}

static void
split_summary (StkFirstPage *self, const char *summary)
{
  const char *end = find_end_of_sentence (summary);
  GString *rest = g_string_new (end);
  gboolean has_chain = self->picture != NULL && self->picture->kind == STK_PICTURE_CHAIN;

  for (guint i = 0; has_chain && i < self->picture->rows->len; i++)
    g_string_replace (rest, stk_picture_row (self->picture, i)->detail, "", 1);
  self->headline = g_strndup (summary, end - summary);
  self->explanation = g_string_free (rest, FALSE);
  g_strstrip (self->explanation);
}

static void
choose_costs (StkFirstPage *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (costs); i++)
    for (guint j = 0; j < self->finding->figures->len && self->costs->len < MOST_COSTS; j++)
      {
        StkFigure *figure = &g_array_index (self->finding->figures, StkFigure, j);

        if (g_str_equal (figure->name, costs[i]))
          g_ptr_array_add (self->costs, figure);
      }
}

/* A short function seldom shows why it runs so often, or in the wrong place. Its caller does. */
static void
read_call (StkFirstPage *self, const StkReport *report, const StkFinding *finding)
{
  const StkProfile *profile = report->capture->profile;
  StkQuery query = { .threads = finding->threads->len > 0 ? finding->threads : NULL,
                     .python_only = TRUE,
                     .hide_libraries = TRUE };
  g_autoptr (StkTable) callers = stk_table_callers (profile, &query, finding->function_id);
  const StkFunction *function;
  const StkRow *row = NULL;

  for (guint i = 0; i < callers->rows->len; i++)
    if (row == NULL || g_array_index (callers->rows, StkRow, i).total > row->total)
      row = &g_array_index (callers->rows, StkRow, i);
  if (row == NULL || row->line == 0 || row->function == finding->function_id)
    return;
  function = stk_profile_function (profile, row->function);
  self->call = stk_excerpt_new (report, function->name, function->file, row->line, 1);
  if (self->call->lines->len == 0 || g_strcmp0 (self->call->remark, self->excerpt->remark) != 0)
    g_clear_pointer (&self->call, stk_excerpt_free);
  else
    g_clear_pointer (&self->call->remark, g_free);
}

static void
read_excerpt (StkFirstPage *self, const StkReport *report)
{
  const GPtrArray *findings = report->analysis->findings;
  const StkFinding *finding = findings->len > 0 ? findings->pdata[0] : NULL;

  if (finding == NULL || finding->file == NULL || finding->line == 0)
    return;
  /* Samples do not show what holds memory or objects, only what ran meanwhile. */
  self->excerpt_title = finding->severity == STK_SEVERITY_PROBLEM
                                && finding->rule != &stk_rule_memory_growth
                                && finding->rule != &stk_rule_gc
                            ? _ ("The Line at Fault")
                            : _ ("The Line to Look At");
  self->excerpt = stk_excerpt_new (report, finding->function, finding->file, finding->line,
                                   LINES_AROUND);
  if (finding->function_id != STK_NONE && self->excerpt->lines->len > 0
      && self->excerpt->lines->len <= MOST_LINES_WITH_CALL)
    read_call (self, report, finding);
}

/* NULL if it was checked. */
static const char *
find_reason (const StkAnalysis *analysis, const StkRule *rule)
{
  for (guint i = 0; i < analysis->not_checked->len; i++)
    if (g_array_index (analysis->not_checked, StkNotChecked, i).rule == rule)
      return g_array_index (analysis->not_checked, StkNotChecked, i).reason;
  return NULL;
}

static void
list_checks (StkFirstPage *self, const StkAnalysis *analysis)
{
  gboolean listed[G_N_ELEMENTS (checks)] = { FALSE };

  for (guint i = 0; i < G_N_ELEMENTS (checks); i++)
    {
      const char *reason = find_reason (analysis, checks[i]);
      g_autoptr (GString) names = g_string_new (NULL);

      if (listed[i])
        continue;
      for (guint j = i; j < G_N_ELEMENTS (checks); j++)
        if (g_strcmp0 (find_reason (analysis, checks[j]), reason) == 0)
          {
            g_string_append_printf (names, "%s%s", j > i ? ", " : "", _ (checks[j]->label));
            listed[j] = TRUE;
          }
      if (reason == NULL)
        /* Translators: %s is a list of kinds of finding, such as "Deadlock". */
        g_ptr_array_insert (self->checks, 0, g_strdup_printf (_ ("Looked for: %s."), names->str));
      else
        /* Translators: a list of kinds of finding, then a sentence that gives the reason. */
        g_ptr_array_add (self->checks,
                         g_strdup_printf (_ ("Not checked: %s. %s"), names->str, reason));
    }
}

StkFirstPage *
stk_first_page_new (const StkReport *report)
{
  StkFirstPage *self;

  g_return_val_if_fail (report != NULL && report->analysis != NULL, NULL);

  self = g_new0 (StkFirstPage, 1);
  self->finding = report->verdict.finding;
  self->label = get_label (&report->verdict);
  self->costs = g_ptr_array_new ();
  self->checks = g_ptr_array_new_with_free_func (g_free);
  choose_picture (self, report->analysis);
  split_summary (self, report->verdict.summary);
  if (self->finding != NULL)
    choose_costs (self);
  read_excerpt (self, report);
  list_checks (self, report->analysis);
  return self;
}

void
stk_first_page_free (StkFirstPage *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->headline);
  g_free (self->explanation);
  g_ptr_array_unref (self->costs);
  g_clear_pointer (&self->picture, stk_picture_free);
  g_clear_pointer (&self->excerpt, stk_excerpt_free);
  g_clear_pointer (&self->call, stk_excerpt_free);
  g_ptr_array_unref (self->checks);
  g_free (self);
}
