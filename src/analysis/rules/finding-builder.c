#include "config.h"

#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

#include "base/text.h"

static void
clear_figure (gpointer data)
{
  g_free (((StkFigure *) data)->text);
}

static void
clear_link (gpointer data)
{
  StkChainLink *link = data;

  g_free (link->who);
  g_free (link->where);
  g_free (link->sentence);
}

StkFinding *
stk_finding_add (GPtrArray *findings, const StkRule *rule, StkSeverity severity)
{
  StkFinding *self = g_new0 (StkFinding, 1);

  self->rule = rule;
  self->importance = rule->importance;
  self->chain = g_array_new (FALSE, FALSE, sizeof (StkChainLink));
  g_array_set_clear_func (self->chain, clear_link);
  self->severity = severity;
  self->processes = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->ranks = g_array_new (FALSE, FALSE, sizeof (int));
  self->function_id = STK_NONE;
  self->threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->figures = g_array_new (FALSE, FALSE, sizeof (StkFigure));
  g_array_set_clear_func (self->figures, clear_figure);
  g_ptr_array_add (findings, self);
  return self;
}

void
stk_finding_free (gpointer finding)
{
  StkFinding *self = finding;

  g_array_unref (self->processes);
  g_array_unref (self->ranks);
  g_array_unref (self->threads);
  g_array_unref (self->figures);
  g_array_unref (self->chain);
  g_free (self->function);
  g_free (self->file);
  g_free (self->summary);
  g_free (self->advice);
  g_free (self);
}

void
stk_finding_blame (StkFinding *self, const GPtrArray *processes)
{
  for (guint i = 0; i < processes->len; i++)
    {
      const StkRecordedProcess *process =
          ((const StkProcessActivity *) processes->pdata[i])->recorded;

      g_array_append_val (self->processes, process->index);
      if (process->info->rank >= 0)
        g_array_append_val (self->ranks, process->info->rank);
    }
}

void
stk_finding_blame_threads (StkFinding *self, const StkActivity *activity, const GPtrArray *threads)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();

  for (guint i = 0; i < threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (threads, i);

      stk_finding_show (self, activity, thread);
      if (g_hash_table_add (seen, thread->process))
        g_ptr_array_add (processes, thread->process);
    }
  stk_finding_blame (self, processes);
}

void
stk_finding_show (StkFinding *self, const StkActivity *activity, const StkThreadActivity *thread)
{
  if (thread != NULL && !activity->of_dumps)
    g_array_append_val (self->threads, thread->id);
}

void
stk_finding_show_leads (StkFinding *self, const StkActivity *activity, const GPtrArray *processes)
{
  for (guint i = 0; i < processes->len; i++)
    stk_finding_show (self, activity, ((const StkProcessActivity *) processes->pdata[i])->lead);
}

void
stk_finding_locate (StkFinding *self, const StkActivity *activity, guint32 frame)
{
  StkFrame place = stk_profile_frame (activity->profile, frame);
  const StkFunction *function = stk_profile_function (activity->profile, place.function);

  g_free (self->function);
  g_free (self->file);
  self->function = g_strdup (function->name);
  self->file = *function->file != '\0' ? g_strdup (function->file) : NULL;
  self->line = place.line;
  self->function_id = activity->of_dumps ? STK_NONE : place.function;
}

static void
append_sentence (char **paragraph, const char *sentence)
{
  g_autofree char *before = *paragraph;

  *paragraph = before != NULL ? g_strjoin (" ", before, sentence, NULL) : g_strdup (sentence);
}

void
stk_finding_locate_dump_frame (StkFinding *self, const StkDumpFrame *frame)
{
  g_return_if_fail (self != NULL && self->function == NULL && frame != NULL);

  self->function = g_strdup (frame->name);
  self->file = g_strdup (frame->file);
  self->line = frame->line;
}

void
stk_finding_say (StkFinding *self, const char *format, ...)
{
  g_autofree char *sentence = NULL;
  va_list arguments;

  va_start (arguments, format);
  sentence = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  append_sentence (&self->summary, sentence);
}

void
stk_finding_advise (StkFinding *self, const char *advice)
{
  append_sentence (&self->advice, advice);
}

void
stk_finding_measure (StkFinding *self, const char *name, const char *label, StkFigureKind kind,
                     double value)
{
  StkFigure figure = { name, label, kind, value, NULL };

  g_array_append_val (self->figures, figure);
}

void
stk_finding_note (StkFinding *self, const char *name, const char *label, const char *text)
{
  StkFigure figure = { name, label, STK_FIGURE_TEXT, 0, stk_text_printable (text) };

  g_array_append_val (self->figures, figure);
}

void
stk_finding_check_host (StkFinding *self, const StkActivity *activity)
{
  const char *host = stk_find_shared_host (activity->capture, self->processes);
  g_autofree char *shown = stk_text_printable (host);

  if (host == NULL)
    return;
  stk_finding_note (self, "host", _ ("Host"), host);
  if (self->processes->len < 2)
    return;
  stk_finding_say (self, _ ("They share the host %s."), shown);
  stk_finding_advise (
      self, _ ("Check that host for other load, throttling, and a slow disk or network link."));
}
