#include "findings/survey.h"

#include "findings/snapshots.h"

#define FEWEST_SAMPLES 20
/* A trace has no sampling noise, but no two runs are the same either. */
#define SAMPLES_OF_A_TRACE 10000

/* Without --threads, py-spy puts all threads in one, where parked ones would drown the rest. */
static gboolean
mixes_threads (const StkSurvey *self, const StkThread *thread)
{
  gboolean seen[2] = { FALSE, FALSE };

  for (guint i = 0; thread->tid < 0 && i < thread->stacks->len; i++)
    seen[self->readings[g_array_index (thread->stacks, StkStack, i).node].in_thread] = TRUE;
  return seen[0] && seen[1];
}

static gboolean
keeps_stack (const StkSurvey *self, const StkStack *stack, gboolean mixed)
{
  StkReading reading = self->readings[stack->node];

  return stack->node != STK_ROOT && stack->weight > 0
         && !(mixed && reading.in_thread && stk_reading_rests (reading));
}

static GArray *
select_stacks (const StkSurvey *self, const StkThread *thread)
{
  gboolean mixed = mixes_threads (self, thread);
  GArray *kept;
  guint n_kept = 0;

  for (guint i = 0; i < thread->stacks->len; i++)
    n_kept += keeps_stack (self, &g_array_index (thread->stacks, StkStack, i), mixed);
  if (n_kept == thread->stacks->len)
    return g_array_ref (thread->stacks);

  kept = g_array_sized_new (FALSE, FALSE, sizeof (StkStack), n_kept);
  for (guint i = 0; i < thread->stacks->len; i++)
    if (keeps_stack (self, &g_array_index (thread->stacks, StkStack, i), mixed))
      g_array_append_val (kept, g_array_index (thread->stacks, StkStack, i));
  return kept;
}

static void
weigh_thread (const StkSurvey *self, StkSurveyThread *thread)
{
  double heaviest = 0;
  guint32 usual_spot;

  thread->usual = STK_NONE;
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_survey_stack (thread, i);
      StkReading reading = self->readings[stack.node];

      thread->total += stack.weight;
      if (!stk_reading_looks_busy (reading))
        thread->waiting += stack.weight;
      if (stk_reading_meets_peers (reading) || reading.wait == STK_MEANING_LOADER)
        thread->meeting += stack.weight;
      if (stk_reading_rests (reading))
        thread->resting += stack.weight;
      if (stack.weight > heaviest)
        {
          heaviest = stack.weight;
          thread->usual = stack.node;
        }
    }
  if (thread->usual == STK_NONE)
    return;

  usual_spot = stk_survey_spot (self, thread->usual);
  for (guint i = 0; i < thread->stacks->len; i++)
    if (stk_survey_spot (self, stk_survey_stack (thread, i).node) == usual_spot)
      thread->steady += stk_survey_stack (thread, i).weight;
}

static gboolean
is_main_thread (const StkSubject *subject, gint64 tid, const char *name)
{
  return (tid > 0 && tid == subject->facts->pid) || g_strcmp0 (name, "MainThread") == 0;
}

static void
add_threads (StkSurvey *self, StkSurveyProcess *process, const GArray *ids)
{
  process->threads = g_ptr_array_new ();
  for (guint i = 0; i < ids->len; i++)
    {
      guint32 id = g_array_index (ids, guint32, i);
      const StkThread *sampled = stk_profile_thread (self->profile, id);
      StkSurveyThread *thread = &self->threads[id];

      thread->id = id;
      thread->process = process;
      thread->stacks = select_stacks (self, sampled);
      thread->main = is_main_thread (process->subject, sampled->tid, sampled->name);
      if (sampled->tid >= 0)
        thread->facts = stk_facts_find_thread (process->subject->facts, sampled->tid);
      /* Before Python 3.11, py-spy learns the kernel's thread ids only by pausing the process. */
      if (thread->facts == NULL && thread->main)
        thread->facts = stk_facts_find_thread (process->subject->facts,
                                               process->subject->facts->pid);
      weigh_thread (self, thread);
      if (thread->total > 0)
        g_ptr_array_add (process->threads, thread);
      process->ticks = MAX (process->ticks, thread->total);
    }
}

static StkMode
get_mode (const StkSurvey *self, const StkSurveyProcess *process)
{
  StkMode mode = process->subject->facts->mode;

  if (self->of_dumps)
    return STK_MODE_WALL;
  return mode != STK_MODE_UNKNOWN ? mode : self->evidence->recording->mode;
}

static double
count_samples (const StkProfile *profile, const StkSurveyProcess *process)
{
  double interval = process->subject->interval > 0 ? process->subject->interval : profile->interval;

  if (profile->unit == STK_UNIT_SAMPLES)
    return process->ticks;
  if (interval > 0)
    return process->ticks / interval;
  return process->ticks > 0 ? SAMPLES_OF_A_TRACE : 0;
}

/* For files that do not say. With idle samples, processes have about equally many, and some thread
 * hardly does anything but wait. */
static gboolean
looks_like_wall_time (const StkSurvey *self, double most_ticks)
{
  guint32 n_full = 0;

  if (self->profile->unit == STK_UNIT_SECONDS && self->profile->interval <= 0)
    return TRUE;
  for (guint32 i = 0; i < self->n_processes; i++)
    n_full += self->processes[i].ticks >= 0.9 * most_ticks;
  for (guint32 i = 0; i < self->profile->threads->len; i++)
    if (self->threads[i].resting > 0.8 * most_ticks)
      return TRUE;
  return 2 * n_full > self->n_processes;
}

static void
judge_samples (StkSurvey *self, StkSurveyProcess *process, double most_ticks)
{
  const StkFacts *facts = process->subject->facts;
  gboolean recorded = process->ticks > 0 || (facts->samples == 0 && facts->errors >= 0)
                      || g_strcmp0 (facts->outcome, "ok") == 0;
  double good = count_samples (self->profile, process);

  /* A running thread's samples are a part of the ticks. */
  if (!process->sees_waits && recorded)
    {
      gboolean known = facts->seconds > 0 && facts->rate > 0;
      double per_second = self->profile->unit == STK_UNIT_SAMPLES ? facts->rate : 1;

      process->ticks = MAX (process->ticks, known ? facts->seconds * per_second : most_ticks);
      good = count_samples (self->profile, process) - (double) MAX (facts->errors, 0);
    }
  /* An imported dump is also a profile of one sample. */
  if (!self->of_dumps && process->subject->dump != NULL && process->subject->source != NULL
      && process->ticks <= 1)
    return;
  process->samples = count_samples (self->profile, process);
  process->poor_coverage = !self->of_dumps && facts->errors > 0 && (double) facts->errors > good;
  process->usable = self->of_dumps ? process->ticks > 0
                                   : process->samples >= FEWEST_SAMPLES && !process->poor_coverage;
}

static StkSurvey *
survey (const StkEvidence *evidence, StkEvidence *snapshots)
{
  const StkEvidence *stacks = snapshots != NULL ? snapshots : evidence;
  StkSurvey *self = g_new0 (StkSurvey, 1);
  double most_ticks = 0;
  gboolean wall_time;

  self->evidence = evidence;
  self->snapshots = snapshots;
  self->of_dumps = snapshots != NULL;
  self->profile = stacks->profile;
  self->readings = stk_readings_new (self->profile);
  self->threads = g_new0 (StkSurveyThread, self->profile->threads->len);
  self->n_processes = evidence->subjects->len;
  self->processes = g_new0 (StkSurveyProcess, self->n_processes);

  for (guint32 i = 0; i < self->n_processes; i++)
    {
      self->processes[i].subject = stk_evidence_subject (evidence, i);
      add_threads (self, &self->processes[i], stk_evidence_subject (stacks, i)->threads);
      most_ticks = MAX (most_ticks, self->processes[i].ticks);
    }

  wall_time = looks_like_wall_time (self, most_ticks);
  for (guint32 i = 0; i < self->n_processes; i++)
    {
      StkSurveyProcess *process = &self->processes[i];
      StkMode mode = get_mode (self, process);

      process->sees_waits = mode == STK_MODE_WALL || (mode == STK_MODE_UNKNOWN && wall_time);
      judge_samples (self, process, most_ticks);
      stk_survey_find_blocked (self, process);
      stk_survey_find_working (self, process);
    }
  self->peers = stk_survey_find_peers (self);
  return self;
}

StkSurvey *
stk_survey_new (const StkEvidence *evidence)
{
  return survey (evidence, NULL);
}

StkSurvey *
stk_survey_new_for_dumps (const StkEvidence *evidence)
{
  return survey (evidence, stk_snapshots_new (evidence));
}

void
stk_survey_free (StkSurvey *self)
{
  for (guint32 i = 0; i < self->profile->threads->len; i++)
    g_clear_pointer (&self->threads[i].stacks, g_array_unref);
  for (guint32 i = 0; i < self->n_processes; i++)
    g_ptr_array_unref (self->processes[i].threads);
  g_ptr_array_unref (self->peers);
  g_free (self->processes);
  g_free (self->threads);
  g_free (self->readings);
  g_clear_pointer (&self->snapshots, stk_evidence_unref);
  g_free (self);
}

guint32
stk_survey_spot (const StkSurvey *self, guint32 node)
{
  return stk_readings_find_spot (self->readings, self->profile, node);
}

guint32
stk_survey_headline (const StkSurvey *self, guint32 node)
{
  return stk_readings_find_headline (self->readings, self->profile, node);
}

/* A comprehension, a generator expression or a lambda. */
static gboolean
is_anonymous (const StkSurvey *self, guint32 node)
{
  const char *name = stk_profile_function (self->profile, stk_survey_function (self, node))->name;

  return name[0] == '<' && !g_str_equal (name, "<module>");
}

guint32
stk_survey_site (const StkSurvey *self, guint32 node)
{
  guint32 site = self->readings[node].site;

  if (site == STK_NONE)
    return stk_survey_spot (self, node);
  while (is_anonymous (self, site)
         && self->readings[stk_profile_parent (self->profile, site)].site != STK_NONE)
    site = self->readings[stk_profile_parent (self->profile, site)].site;
  return site;
}
