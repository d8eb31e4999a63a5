/* What was found, and how far it can be trusted. */
#include "analysis/summary/failures.h"
#include "analysis/summary/stack-groups.h"
#include "analysis/summary/verdict.h"
#include "export/text/sections.h"
#include "model/info-json.h"
#include "process/secrets/secrets.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_LISTED 12
#define MAX_THREADS_PER_STACK 8
#define MAX_DUMP_FRAMES 60

static void
note_omitted (StkPage *self, guint count, guint shown)
{
  if (count > shown)
    stk_document_item (&self->doc, ngettext ("And %u more.", "And %u more.", count - shown),
                       count - shown);
}

static void
add_exit_status (StkPage *self)
{
  const StkRecordingInfo *recording = self->report->capture->recording;

  if (recording->command == NULL)
    return;
  if (recording->still_running)
    stk_document_paragraph (&self->doc, _ ("The command was still running when sampling ended."));
  else if (recording->exit_signal > 0)
    stk_document_paragraph (&self->doc, _ ("The command was ended by signal %d (%s)."),
                            recording->exit_signal, g_strsignal (recording->exit_signal));
  else if (recording->exit_status >= 0)
    stk_document_paragraph (&self->doc, _ ("The command ended with exit status %d."),
                            recording->exit_status);
}

static void
add_failures (StkPage *self)
{
  g_autoptr (GPtrArray) failures = stk_failures_list (self->report);

  if (failures->len > 0)
    stk_document_heading (&self->doc, 2, _ ("Processes that were not recorded in full"));
  for (guint i = 0; i < MIN (failures->len, MAX_LISTED); i++)
    stk_document_item (&self->doc, "%s", (char *) g_ptr_array_index (failures, i));
  note_omitted (self, failures->len, MAX_LISTED);
}

static void
add_finding (StkPage *self, const StkFinding *finding)
{
  gboolean is_problem = finding->severity == STK_SEVERITY_PROBLEM;

  /* Translators: the placeholder is a heading such as "Straggler" */
  stk_document_heading (&self->doc, 2, is_problem ? _ ("Problem: %s") : _ ("Worth knowing: %s"),
                        stk_finding_get_label (finding));
  stk_document_paragraph (&self->doc, "%s", finding->summary);
  if (finding->advice != NULL && *finding->advice != '\0')
    stk_document_paragraph (&self->doc, _ ("What to try: %s"), finding->advice);
}

static gboolean
has_only_dumps (const StkPage *self)
{
  return self->profile->total == 0 || stk_profile_is_dump (self->profile);
}

void
stk_section_answer (StkPage *self)
{
  g_return_if_fail (self != NULL);

  StkVerdict verdict = self->report->verdict;

  stk_document_heading (&self->doc, 1, "%s", self->report->title);
  if (self->report->note != NULL)
    stk_document_paragraph (&self->doc, "%s", self->report->note);
  if (verdict.finding == NULL)
    stk_document_paragraph (&self->doc, "%s", verdict.summary);
  else
    add_finding (self, verdict.finding);
  if (verdict.finding != NULL && verdict.missing != NULL)
    stk_document_paragraph (&self->doc, "%s", verdict.missing);
  stk_section_after_verdict (self);
}

void
stk_section_range (StkPage *self)
{
  g_return_if_fail (self != NULL);

  const StkQuery *query = &self->options->query;

  if (query->from < query->to)
    stk_document_paragraph (
        &self->doc, _ ("Functions, stacks and graphs cover only the time from %.2f s to %.2f s."),
        query->from - self->profile->start, query->to - self->profile->start);
}

void
stk_section_after_verdict (StkPage *self)
{
  g_return_if_fail (self != NULL);

  const GPtrArray *findings = self->report->analysis->findings;
  g_autoptr (StkStackGroups) dump = NULL;

  if (has_only_dumps (self))
    dump = stk_stack_groups_new (self->report->capture);

  for (guint i = self->report->verdict.finding != NULL ? 1 : 0; i < findings->len; i++)
    add_finding (self, g_ptr_array_index (findings, i));
  if (dump != NULL && dump->summary != NULL)
    stk_document_paragraph (&self->doc, "%s", dump->summary);
  add_exit_status (self);
  add_failures (self);
}

void
stk_section_figures (StkPage *self)
{
  g_return_if_fail (self != NULL);

  const GPtrArray *findings = self->report->analysis->findings;
  gboolean has_heading = FALSE;

  for (guint i = 0; i < findings->len; i++)
    {
      const StkFinding *finding = g_ptr_array_index (findings, i);

      if (finding->figures->len == 0)
        continue;
      if (!has_heading)
        stk_document_heading (&self->doc, 2, _ ("Evidence"));
      has_heading = TRUE;
      stk_document_column (&self->doc, stk_finding_get_label (finding));
      stk_document_column (&self->doc, _ ("Value"));
      for (guint j = 0; j < finding->figures->len; j++)
        {
          const StkFigure *figure = &g_array_index (finding->figures, StkFigure, j);
          g_autofree char *text = stk_figure_format (figure);
          g_autoptr (GString) value = g_string_new (text);

          /* A cell is never set as code. */
          if (self->doc.style == STK_STYLE_HTML)
            g_string_replace (value, "`", "", 0);
          stk_document_cell (&self->doc, "%s", figure->label);
          stk_document_cell (&self->doc, "%s", value->str);
        }
      stk_document_end_table (&self->doc);
    }
}

static void
add_stack_group (StkPage *self, const StkStackGroup *group)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  stk_document_heading (&self->doc, 3, "%s", group->title);
  for (guint i = 0; i < MIN (group->frames->len, MAX_DUMP_FRAMES); i++)
    g_ptr_array_add (lines,
                     stk_dump_frame_describe (&g_array_index (group->frames, StkDumpFrame, i)));
  if (group->frames->len > MAX_DUMP_FRAMES)
    g_ptr_array_add (lines, g_strdup ("…"));
  stk_document_code (&self->doc, lines);
  for (guint i = 0; i < MIN (group->members->len, MAX_THREADS_PER_STACK); i++)
    {
      g_autofree char *text = stk_stack_member_describe (
          &g_array_index (group->members, StkStackMember, i));

      stk_document_item (&self->doc, "%s", text);
    }
  note_omitted (self, group->members->len, MAX_THREADS_PER_STACK);
}

/* The last dump is worth showing only if the job stood still, or if there is nothing else. */
static gboolean
is_standing_still (const StkPage *self)
{
  const GPtrArray *findings = self->report->analysis->findings;

  for (guint i = 0; i < findings->len; i++)
    if (((StkFinding *) g_ptr_array_index (findings, i))->rule->means_standstill)
      return TRUE;
  return has_only_dumps (self);
}

void
stk_section_dump (StkPage *self, guint n_stacks)
{
  g_autoptr (StkStackGroups) dump = NULL;

  g_return_if_fail (self != NULL);

  if (!is_standing_still (self))
    return;
  dump = stk_stack_groups_new (self->report->capture);
  if (dump->summary == NULL)
    return;
  stk_document_heading (&self->doc, 2, _ ("Where the threads are"));
  stk_document_paragraph (&self->doc,
                          _ ("Identical stacks are merged, and the odd ones come first. "
                             "The innermost call is at the top."));
  for (guint i = 0; i < MIN (dump->groups->len, n_stacks); i++)
    add_stack_group (self, g_ptr_array_index (dump->groups, i));
  if (dump->groups->len > n_stacks)
    stk_document_paragraph (&self->doc,
                            ngettext ("%u more stack is not shown.",
                                      "%u more stacks are not shown.",
                                      dump->groups->len - n_stacks),
                            dump->groups->len - n_stacks);
}

void
stk_section_problems (StkPage *self)
{
  g_return_if_fail (self != NULL);

  const GPtrArray *problems = self->report->problems;

  if (problems->len > 0)
    stk_document_heading (&self->doc, 2, _ ("Trouble with the input"));
  for (guint i = 0; i < MIN (problems->len, MAX_LISTED); i++)
    stk_document_item (&self->doc, "%s", (char *) g_ptr_array_index (problems, i));
  note_omitted (self, problems->len, MAX_LISTED);
}

void
stk_section_caveats (StkPage *self)
{
  g_return_if_fail (self != NULL);

  g_auto (GStrv) caveats = stk_report_dup_caveats (self->report);

  if (caveats[0] != NULL)
    stk_document_heading (&self->doc, 2, _ ("Keep in mind"));
  for (guint i = 0; caveats[i] != NULL; i++)
    stk_document_item (&self->doc, "%s", caveats[i]);
}

static void
add_fact (StkPage *self, const char *name, char *value)
{
  if (value != NULL && *value != '\0')
    {
      stk_document_cell (&self->doc, "%s", name);
      stk_document_cell (&self->doc, "%s", value);
    }
  g_free (value);
}

/* As the options of `stakeout-cli record` that would repeat it. */
static char *
describe_options (const StkRecordingInfo *recording)
{
  GString *out = g_string_new (NULL);

  if (recording->duration > 0)
    g_string_append_printf (out, "--duration %g ", recording->duration);
  if (recording->rate > 0)
    g_string_append_printf (out, "--rate %d ", recording->rate);
  if (recording->mode != STK_MODE_UNKNOWN)
    g_string_append_printf (out, "--mode %s ", stk_mode_to_string (recording->mode));
  g_string_append (out, recording->svg_record ? "--format svg " : "");
  g_string_append (out, recording->native ? "--native " : "");
  g_string_append (out, recording->elevated ? "--elevate " : "");
  g_string_append (out, recording->blocking ? "--blocking" : "--nonblocking");
  return g_string_free (out, FALSE);
}

static void
add_hosts (StkPage *self, const GArray *hosts)
{
  guint n_shown = 0;

  stk_document_column (&self->doc, _ ("Host"));
  stk_document_column (&self->doc, "py-spy");
  stk_document_number_column (&self->doc, _ ("Clock ahead by"));
  for (; n_shown < MIN (hosts->len, MAX_LISTED); n_shown++)
    {
      const StkRecordedHost *host = &g_array_index (hosts, StkRecordedHost, n_shown);

      stk_page_text_cell (self, host->name);
      stk_page_text_cell (self, host->sampler_version);
      if (hosts->len > 1 && isfinite (host->clock_offset))
        stk_document_cell (&self->doc, "%+.3f s", host->clock_offset);
      else
        stk_page_text_cell (self, NULL);
    }
  stk_document_end_table (&self->doc);
  note_omitted (self, hosts->len, n_shown);
}

void
stk_section_recording (StkPage *self)
{
  g_return_if_fail (self != NULL);

  const StkRecordingInfo *recording = self->report->capture->recording;
  g_auto (GStrv) command = stk_secrets_mask_command ((const char *const *) recording->command);

  if (recording->kind == NULL)
    return;
  stk_document_heading (&self->doc, 2, _ ("Recording"));
  stk_document_column (&self->doc, _ ("Fact"));
  stk_document_column (&self->doc, _ ("Value"));
  add_fact (self, _ ("Started"), stk_format_timestamp (recording->started));
  add_fact (self, _ ("Ended"), stk_format_timestamp (recording->ended));
  add_fact (self, _ ("Kind"), g_strdup (recording->kind));
  add_fact (self, _ ("Job"), g_strdup (recording->job_kind));
  add_fact (self, _ ("Command"), command != NULL ? g_strjoinv (" ", command) : NULL);
  add_fact (self, _ ("Options"), describe_options (recording));
  add_fact (self, "Stakeout", g_strdup (recording->stakeout_version));
  stk_document_end_table (&self->doc);
  add_hosts (self, recording->hosts);
}
