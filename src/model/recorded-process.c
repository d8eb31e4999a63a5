#include "model/recorded-process.h"

static void
clear_clock (gpointer data)
{
  StkThreadClock *clock = data;

  g_free (clock->name);
  g_free (clock->state);
  g_free (clock->wchan);
}

static void
clear_artefact (gpointer data)
{
  g_bytes_unref (((StkArtefact *) data)->bytes);
}

StkRecordedProcess *
stk_recorded_process_new (StkProcess *info)
{
  StkRecordedProcess *self;

  g_return_val_if_fail (info != NULL, NULL);

  self = g_new0 (StkRecordedProcess, 1);
  self->info = info;
  self->rate = -1;
  self->offset = self->seconds = -1;
  self->samples = self->errors = -1;
  self->clocks = g_array_new (FALSE, FALSE, sizeof (StkThreadClock));
  self->artefacts = g_array_new (FALSE, FALSE, sizeof (StkArtefact));
  self->threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_array_set_clear_func (self->clocks, clear_clock);
  g_array_set_clear_func (self->artefacts, clear_artefact);
  return self;
}

StkRecordedProcess *
stk_recorded_process_copy_facts (const StkRecordedProcess *self)
{
  StkRecordedProcess *copy;

  g_return_val_if_fail (self != NULL, NULL);

  copy = stk_recorded_process_new (stk_process_copy (self->info));
  copy->sampler = self->sampler;
  copy->mode = self->mode;
  copy->offset = self->offset;
  copy->seconds = self->seconds;
  copy->rate = self->rate;
  copy->samples = self->samples;
  copy->errors = self->errors;
  copy->exited = self->exited;
  copy->joined = self->joined;
  copy->other_outcome = self->other_outcome;
  stk_recorded_process_set_outcome (copy, self->outcome, self->detail);
  for (guint i = 0; i < self->clocks->len; i++)
    {
      StkThreadClock clock = g_array_index (self->clocks, StkThreadClock, i);

      clock.name = g_strdup (clock.name);
      clock.state = g_strdup (clock.state);
      clock.wchan = g_strdup (clock.wchan);
      g_array_append_val (copy->clocks, clock);
    }
  return copy;
}

void
stk_recorded_process_free (StkRecordedProcess *self)
{
  g_return_if_fail (self != NULL);

  stk_process_unref (self->info);
  g_free (self->detail);
  g_array_unref (self->clocks);
  g_array_unref (self->artefacts);
  g_array_unref (self->threads);
  g_clear_pointer (&self->counters, stk_counters_free);
  g_clear_pointer (&self->dump, stk_dump_free);
  g_clear_pointer (&self->start_dump, stk_dump_free);
  g_free (self->source);
  g_free (self->svg);
  g_free (self);
}

void
stk_recorded_process_set_outcome (StkRecordedProcess *self, StkOutcome outcome, const char *detail)
{
  g_return_if_fail (self != NULL);

  g_free (self->detail);
  self->outcome = outcome;
  self->detail = g_strdup (detail);
  self->exited |= outcome == STK_OUTCOME_EXITED;
}

void
stk_recorded_process_add_artefact (StkRecordedProcess *self, StkArtefactKind kind,
                                   const char *sampler, GBytes *bytes)
{
  g_return_if_fail (self != NULL && sampler != NULL && bytes != NULL);

  if (g_bytes_get_size (bytes) > 0)
    g_array_append_vals (self->artefacts, &(StkArtefact){ kind, sampler, g_bytes_ref (bytes) }, 1);
}

StkThreadClock *
stk_recorded_process_add_clock (StkRecordedProcess *self, gint64 tid)
{
  StkThreadClock clock = {
    .tid = tid,
    .namespace_tid = -1,
    .cpu_seconds = -1,
    .runqueue_seconds = -1,
    .voluntary_switches = -1,
    .involuntary_switches = -1,
  };

  g_return_val_if_fail (self != NULL, NULL);

  g_array_append_val (self->clocks, clock);
  return &g_array_index (self->clocks, StkThreadClock, self->clocks->len - 1);
}

const StkThreadClock *
stk_recorded_process_find_clock (const StkRecordedProcess *self, gint64 tid)
{
  const StkThreadClock *by_namespace = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; tid >= 0 && i < self->clocks->len; i++)
    {
      const StkThreadClock *clock = &g_array_index (self->clocks, StkThreadClock, i);

      if (clock->tid == tid)
        return clock;
      if (clock->namespace_tid == tid)
        by_namespace = clock;
    }
  return by_namespace;
}

double
stk_recorded_process_get_cpu_seconds (const StkRecordedProcess *self)
{
  double sum = -1;

  g_return_val_if_fail (self != NULL, -1);

  if (self->counters != NULL && self->counters->points->len > 1)
    return stk_counters_get_growth (self->counters, STK_COUNTER_CPU) / G_USEC_PER_SEC;
  for (guint i = 0; i < self->clocks->len; i++)
    {
      double seconds = g_array_index (self->clocks, StkThreadClock, i).cpu_seconds;

      if (seconds >= 0)
        sum = MAX (sum, 0) + seconds;
    }
  return sum;
}

char *
stk_recorded_process_dup_id (const StkRecordedProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->info->pid >= 0)
    return stk_process_dup_id (self->info);
  return g_strdup_printf ("%s#%u", self->source != NULL ? self->source : "", self->index);
}

char *
stk_recorded_process_dup_message (const StkRecordedProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->outcome != STK_OUTCOME_OK ? stk_outcome_dup_message (self->outcome, self->detail)
                                         : NULL;
}

static void
add_frames (GPtrArray *frames, GArray *stack)
{
  for (guint i = 0; i < stack->len; i++)
    g_ptr_array_add (frames, &g_array_index (stack, StkDumpFrame, i));
}

void
stk_recorded_process_add_dump_stacks (const StkRecordedProcess *self, GPtrArray *stacks)
{
  g_return_if_fail (self != NULL && stacks != NULL);

  const StkDump *dumps[] = { self->start_dump, self->dump };

  for (guint i = 0; i < G_N_ELEMENTS (dumps); i++)
    {
      for (guint j = 0; dumps[i] != NULL && j < dumps[i]->threads->len; j++)
        g_ptr_array_add (stacks, g_array_index (dumps[i]->threads, StkDumpThread, j).frames);
      for (guint j = 0; dumps[i] != NULL && j < dumps[i]->tasks->len; j++)
        g_ptr_array_add (stacks, g_array_index (dumps[i]->tasks, StkDumpTasks, j).frames);
    }
}

GPtrArray *
stk_recorded_process_list_dump_frames (const StkRecordedProcess *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GPtrArray) stacks = g_ptr_array_new ();
  GPtrArray *frames = g_ptr_array_new ();

  stk_recorded_process_add_dump_stacks (self, stacks);
  for (guint i = 0; i < stacks->len; i++)
    add_frames (frames, stacks->pdata[i]);
  return frames;
}
