#include "profile/facts.h"

#include "base/order.h"

#include <math.h>
#include <string.h>

static const char *const mode_names[] = { NULL, "wall", "cpu", "gil" };

const char *
stk_mode_to_string (StkMode mode)
{
  return mode_names[mode];
}

StkMode
stk_mode_from_string (const char *name)
{
  for (StkMode mode = STK_MODE_WALL; mode <= STK_MODE_GIL; mode++)
    if (g_strcmp0 (name, mode_names[mode]) == 0)
      return mode;
  return STK_MODE_UNKNOWN;
}

static void
clear_thread (gpointer data)
{
  StkThreadFacts *thread = data;

  g_free (thread->name);
  g_free (thread->state);
  g_free (thread->wchan);
}

StkFacts *
stk_facts_new (int pid)
{
  StkFacts *self = g_new0 (StkFacts, 1);

  self->pid = pid;
  self->ppid = self->rank = self->local_rank = self->world_size = self->rate = -1;
  self->age = self->offset = self->seconds = -1;
  self->samples = self->errors = -1;
  self->threads = g_array_new (FALSE, FALSE, sizeof (StkThreadFacts));
  g_array_set_clear_func (self->threads, clear_thread);
  return self;
}

StkFacts *
stk_facts_copy (const StkFacts *self)
{
  StkFacts *copy;

  g_return_val_if_fail (self != NULL, NULL);

  copy = g_memdup2 (self, sizeof *self);
  copy->host = g_strdup (self->host);
  copy->name = g_strdup (self->name);
  copy->user = g_strdup (self->user);
  copy->command = g_strdupv (self->command);
  copy->cwd = g_strdup (self->cwd);
  copy->container = g_strdup (self->container);
  copy->runtime_kind = g_strdup (self->runtime_kind);
  copy->runtime_prefix = g_strdup (self->runtime_prefix);
  copy->outcome = g_strdup (self->outcome);
  copy->detail = g_strdup (self->detail);
  copy->threads = g_array_copy (self->threads);
  g_array_set_clear_func (copy->threads, clear_thread);
  for (guint i = 0; i < copy->threads->len; i++)
    {
      StkThreadFacts *thread = &g_array_index (copy->threads, StkThreadFacts, i);

      thread->name = g_strdup (thread->name);
      thread->state = g_strdup (thread->state);
      thread->wchan = g_strdup (thread->wchan);
    }
  return copy;
}

void
stk_facts_free (StkFacts *self)
{
  g_free (self->host);
  g_free (self->name);
  g_free (self->user);
  g_strfreev (self->command);
  g_free (self->cwd);
  g_free (self->container);
  g_free (self->runtime_kind);
  g_free (self->runtime_prefix);
  g_free (self->outcome);
  g_free (self->detail);
  g_array_unref (self->threads);
  g_free (self);
}

StkThreadFacts *
stk_facts_add_thread (StkFacts *self, gint64 tid)
{
  StkThreadFacts thread = {
    .tid = tid,
    .namespace_tid = -1,
    .cpu_seconds = -1,
    .runqueue_seconds = -1,
    .voluntary_switches = -1,
    .involuntary_switches = -1,
  };

  g_array_append_val (self->threads, thread);
  return &g_array_index (self->threads, StkThreadFacts, self->threads->len - 1);
}

const StkThreadFacts *
stk_facts_find_thread (const StkFacts *self, gint64 tid)
{
  const StkThreadFacts *by_namespace = NULL;

  for (guint i = 0; tid >= 0 && i < self->threads->len; i++)
    {
      const StkThreadFacts *thread = &g_array_index (self->threads, StkThreadFacts, i);

      if (thread->tid == tid)
        return thread;
      if (thread->namespace_tid == tid)
        by_namespace = thread;
    }
  return by_namespace;
}

char *
stk_facts_dup_id (const StkFacts *self)
{
  if (self->host == NULL)
    return g_strdup_printf ("%d", self->pid);
  return g_strdup_printf ("%s/%d", self->host, self->pid);
}

static void
clear_host (gpointer data)
{
  StkHostFacts *host = data;

  g_free (host->name);
  g_free (host->py_spy_version);
  g_free (host->error);
}

StkRecordingFacts *
stk_recording_facts_new (void)
{
  StkRecordingFacts *self = g_new0 (StkRecordingFacts, 1);

  self->duration = -1;
  self->rate = self->exit_status = self->exit_signal = -1;
  self->hosts = g_array_new (FALSE, FALSE, sizeof (StkHostFacts));
  g_array_set_clear_func (self->hosts, clear_host);
  return self;
}

void
stk_recording_facts_free (StkRecordingFacts *self)
{
  g_free (self->kind);
  g_free (self->name);
  g_free (self->job_kind);
  g_clear_pointer (&self->started, g_date_time_unref);
  g_clear_pointer (&self->ended, g_date_time_unref);
  g_free (self->stakeout_version);
  g_array_unref (self->hosts);
  g_strfreev (self->command);
  g_free (self);
}

StkHostFacts *
stk_recording_facts_add_host (StkRecordingFacts *self, const char *name)
{
  StkHostFacts host = { .name = g_strdup (name), .clock_offset = NAN };

  g_array_append_val (self->hosts, host);
  return &g_array_index (self->hosts, StkHostFacts, self->hosts->len - 1);
}

int
stk_facts_compare (const StkFacts *a, const StkFacts *b)
{
  int by_host = strverscmp (a->host != NULL ? a->host : "", b->host != NULL ? b->host : "");

  /* As unsigned numbers, processes without a rank come last. */
  if (a->rank != b->rank)
    return (guint) a->rank < (guint) b->rank ? -1 : 1;
  return by_host != 0 ? by_host : stk_compare_numbers (a->pid, b->pid);
}
