#include "host/wire/run.h"

#include "host/wire/proc-text.h"

#include <sys/wait.h>

#define MAX_THREADS 100000
#define MAX_WCHAN 128
#define NANOSECONDS 1e9

static void
clear_thread (gpointer data)
{
  StkKernelThread *thread = data;

  g_free (thread->name);
  g_free (thread->wchan);
}

static GArray *
new_threads (void)
{
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (StkKernelThread));

  g_array_set_clear_func (threads, clear_thread);
  return threads;
}

StkRunResult *
stk_run_result_new (void)
{
  StkRunResult *self = g_new0 (StkRunResult, 1);

  self->target_status = -1;
  self->out = g_strdup ("");
  self->err = g_strdup ("");
  self->data = g_bytes_new_static ("", 0);
  self->before = new_threads ();
  self->after = new_threads ();
  return self;
}

void
stk_run_result_free (StkRunResult *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->out);
  g_free (self->err);
  g_bytes_unref (self->data);
  g_array_unref (self->before);
  g_array_unref (self->after);
  g_free (self);
}

/* The scheduler counts in nanoseconds, but some kernels leave its figures out, or at zero. */
static void
read_schedstat (StkKernelThread *thread, const char *text)
{
  char *rest;
  guint64 running = g_ascii_strtoull (text != NULL ? text : "", &rest, 10);

  if (running == 0)
    return;
  thread->cpu_seconds = (double) running / NANOSECONDS;
  thread->runqueue_seconds = (double) g_ascii_strtoull (rest, NULL, 10) / NANOSECONDS;
}

gboolean
stk_run_result_add_thread (StkRunResult *self, const StkMessage *reply, gint64 ticks_per_second)
{
  GArray *threads;
  g_autofree char *stat_text = NULL;
  g_autofree char *status = NULL;
  g_autofree char *schedstat = NULL;
  g_autofree char *wchan = NULL;
  StkKernelThread thread;
  StkStat stat;

  g_return_val_if_fail (self != NULL && reply != NULL, FALSE);

  threads = stk_message_find (reply, STK_TAG_AFTER, NULL) ? self->after : self->before;
  stat_text = stk_message_dup_text (reply, STK_TAG_STAT);
  status = stk_message_dup_text (reply, STK_TAG_STATUS);
  schedstat = stk_message_dup_text (reply, STK_TAG_SCHEDSTAT);
  wchan = stk_message_dup_text (reply, STK_TAG_WCHAN);
  /* The thread may have ended while it was read. */
  if (!stk_stat_parse (&stat, stat_text))
    return TRUE;
  thread = (StkKernelThread){
    .tid = stat.fields[STK_STAT_PID],
    .namespace_tid = stk_status_get_namespace_pid (status),
    .name = g_strdup (stat.name),
    .state = stat.state,
    .wchan = wchan != NULL && wchan[0] != '\0' && wchan[0] != '0' ? g_strndup (wchan, MAX_WCHAN)
                                                                  : NULL,
    .cpu_seconds = stk_stat_get_cpu_seconds (&stat, ticks_per_second),
    .runqueue_seconds = -1,
    .voluntary_switches = stk_status_get_number (status, "voluntary_ctxt_switches"),
    .involuntary_switches = stk_status_get_number (status, "nonvoluntary_ctxt_switches"),
  };
  read_schedstat (&thread, schedstat);
  g_array_append_val (threads, thread);
  return threads->len <= MAX_THREADS;
}

static void
read_output (char **member, const StkMessage *reply, StkTag tag)
{
  StkField field;

  if (stk_message_find (reply, tag, &field))
    {
      g_free (*member);
      *member = stk_field_dup_text (&field);
    }
}

void
stk_run_result_set_end (StkRunResult *self, const StkMessage *reply)
{
  int status;
  gint64 sampled;

  g_return_if_fail (self != NULL && reply != NULL);

  status = (int) (stk_message_get_number (reply, STK_TAG_WAIT_STATUS) & 0xffff);
  sampled = stk_message_get_number (reply, STK_TAG_SAMPLED);
  self->exit_status = WIFEXITED (status) ? WEXITSTATUS (status) : -1;
  self->signal = WIFEXITED (status) ? 0 : WTERMSIG (status);
  self->timed_out = stk_message_find (reply, STK_TAG_KILLED, NULL);
  self->target_exited = stk_message_find (reply, STK_TAG_TARGET_EXITED, NULL);
  if (stk_message_find (reply, STK_TAG_TARGET_STATUS, NULL))
    self->target_status = (int) (stk_message_get_number (reply, STK_TAG_TARGET_STATUS) & 0xffff);
  self->seconds = (double) MAX (sampled, 0) / G_USEC_PER_SEC;
  read_output (&self->out, reply, STK_TAG_STDOUT);
  read_output (&self->err, reply, STK_TAG_STDERR);
}
