#include "analysis/episodes/losses.h"

#include "analysis/episodes/scene.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

/* When one rank dies the others follow, so the first is chosen from all that end within this. */
#define SETTLE_SECONDS 3
/* A launcher gives the others this long before it kills them. */
#define AFTERMATH_SECONDS 35
/* Ends that are this close may have been noticed in either order. */
#define TOGETHER_SECONDS 1
#define NEAR_THE_LIMIT 0.9
#define CLEAR_OF_THE_LIMIT 0.8

struct StkLosses
{
  StkAlarmBook *book;
  const StkPast *past;
  const StkIncidents *incidents;
  double history;

  gboolean has_cause;
  StkExitNote cause;
  StkExitNote of_command; /* its status is 0 unless it has failed */
  double first_noted;
  double aftermath_until;

  gboolean is_near_limit;
  double near_since;
  guint memory_serial; /* of the report on that; or 0 */
};

StkLosses *
stk_losses_new (StkAlarmBook *book, const StkPast *past, const StkIncidents *incidents,
                double history)
{
  StkLosses *self;

  g_return_val_if_fail (book != NULL && past != NULL && incidents != NULL, NULL);

  self = g_new (StkLosses, 1);
  *self = (StkLosses){ book, past, incidents, history, .aftermath_until = -INFINITY };
  return self;
}

void
stk_losses_free (StkLosses *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->cause.process, stk_process_unref);
  g_free (self);
}

static gboolean
is_essential (const StkExitNote *note)
{
  return note->process == NULL || note->process->role == STK_ROLE_RANK
         || (note->chosen && note->process->role != STK_ROLE_WORKER);
}

/* Python that ends by itself first leaves the user's code. */
static gboolean
ended_abruptly (const StkLosses *self, const StkExitNote *note)
{
  g_autoptr (StkCapture) capture = stk_past_read (self->past, note->time - SETTLE_SECONDS);
  g_autoptr (StkActivity) activity = stk_activity_new (capture);
  g_autofree char *id = stk_process_dup_id (note->process);
  const StkProcessActivity *process = stk_activity_find_process (activity, id);
  const GArray *spans = process != NULL && process->lead != NULL
                            ? stk_activity_spans (activity, process->lead)
                            : NULL;

  return spans != NULL && spans->len > 0
         && activity->classes[g_array_index (spans, StkSpan, spans->len - 1).node].own_frame
                != STK_NONE;
}

/* How surely an end is a fault and not what followed from one; 0 if it is none. */
static int
rate_exit (const StkExitNote *note)
{
  int status = note->wait_status;

  if (note->lost || status < 0)
    return note->lost || is_essential (note) ? 1 : 0;
  if (WIFEXITED (status))
    return WEXITSTATUS (status) != 0
                   && (is_essential (note) || note->process->role == STK_ROLE_WORKER)
               ? 3
               : 0;
  if (WTERMSIG (status) == SIGINT)
    return 0;
  /* This is how a parent dismisses its workers. */
  if (WTERMSIG (status) == SIGTERM || WTERMSIG (status) == SIGHUP || WTERMSIG (status) == SIGPIPE)
    return is_essential (note) ? 2 : 0;
  return 4;
}

static gboolean
is_better_cause (const StkExitNote *note, const StkExitNote *other)
{
  /* A launcher ends after its ranks, and only repeats what happened to them. */
  if ((note->process == NULL) != (other->process == NULL))
    return other->process == NULL && note->wait_status >= 0;
  return note->time < other->time + TOGETHER_SECONDS && rate_exit (note) > rate_exit (other);
}

void
stk_losses_note_exit (StkLosses *self, const StkExitNote *note)
{
  g_return_if_fail (self != NULL && note != NULL);

  /* A command that succeeded has the last word on ranks whose own ends are unknown. */
  if (note->process == NULL && note->wait_status == 0 && self->cause.wait_status < 0)
    self->has_cause = FALSE;
  if (note->process == NULL && rate_exit (note) > 0)
    self->of_command = *note;
  if (rate_exit (note) == 0 || note->time < self->aftermath_until
      || (self->has_cause && !is_better_cause (note, &self->cause)))
    return;
  if (!self->has_cause)
    self->first_noted = note->time;
  g_clear_pointer (&self->cause.process, stk_process_unref);
  self->cause = *note;
  self->has_cause = TRUE;
  if (note->process != NULL)
    stk_process_ref (note->process);
}

/* NULL if nothing is known to have failed. */
static const StkExitNote *
choose_note (const StkLosses *self)
{
  const StkExitNote *note = &self->cause;

  if (note->wait_status >= 0 || note->lost
      || (note->process != NULL && ended_abruptly (self, note)))
    return note;
  return self->of_command.wait_status != 0 ? &self->of_command : NULL;
}

static void
report_exit (StkLosses *self, const StkExitNote *note, double now, gboolean last)
{
  int status = note->wait_status;
  g_auto (StkEpisode) episode = STK_EPISODE_INIT;
  g_autofree char *likeness = g_strdup_printf ("exit %d %d", note->lost, status);
  double start = MAX (note->time - TOGETHER_SECONDS, 0);

  if (is_essential (note))
    self->aftermath_until = note->time + AFTERMATH_SECONDS;
  /* A job that is killed because it hangs has its report already. */
  if (stk_incidents_cover (self->incidents, note->time))
    return;

  episode.trigger = STK_TRIGGER_EXIT;
  episode.process = note->process != NULL ? stk_process_dup_id (note->process) : NULL;
  if (status >= 0 && WIFEXITED (status))
    episode.exit_status = WEXITSTATUS (status);
  else if (status >= 0)
    episode.exit_signal = WTERMSIG (status);
  if (self->memory_serial != 0 && self->near_since > now - self->history)
    stk_alarm_book_update (self->book, STK_ALARM_UPDATE, self->memory_serial, &episode,
                           MIN (self->near_since, start), note->time);
  else
    stk_alarm_book_raise (
        self->book,
        last && (is_essential (note) || self->of_command.wait_status != 0) ? NULL : likeness,
        &episode, start, note->time);
  self->memory_serial = 0;
}

/* The process with the most memory, in the control group that is nearest to its limit. */
static const StkRecordedProcess *
find_fullest (const StkCapture *capture, double *share, double *time)
{
  const StkRecordedProcess *fullest = NULL;
  guint64 most = 0;

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);
      const StkCounters *counters = process->counters;
      const StkCounterPoint *point;
      double own;

      if (counters == NULL || counters->memory_limit == 0 || counters->points->len == 0
          || process->exited)
        continue;
      point = stk_counters_point (counters, counters->points->len - 1);
      own = (double) point->values[STK_COUNTER_GROUP_MEMORY] / (double) counters->memory_limit;
      /* The processes of one group are read at different moments. */
      if (own >= NEAR_THE_LIMIT && point->values[STK_COUNTER_RESIDENT] > most)
        {
          fullest = process;
          most = point->values[STK_COUNTER_RESIDENT];
          *time = point->time;
        }
      *share = MAX (*share, own);
    }
  return fullest;
}

static void
look_at_memory (StkLosses *self, const StkCapture *news)
{
  g_auto (StkEpisode) episode = STK_EPISODE_INIT;
  double share = 0, time = 0;
  const StkRecordedProcess *fullest = find_fullest (news, &share, &time);

  if (share < CLEAR_OF_THE_LIMIT)
    {
      self->is_near_limit = FALSE;
      self->memory_serial = 0;
    }
  if (fullest == NULL || self->is_near_limit)
    return;
  episode.trigger = STK_TRIGGER_MEMORY;
  episode.ongoing = TRUE;
  episode.process = stk_process_dup_id (fullest->info);
  self->is_near_limit = TRUE;
  self->near_since = MAX (time - TOGETHER_SECONDS, 0);
  self->memory_serial = stk_alarm_book_raise (self->book, "memory", &episode, self->near_since,
                                              time);
}

void
stk_losses_look (StkLosses *self, const StkCapture *news, double now, gboolean last)
{
  g_return_if_fail (self != NULL && news != NULL);

  if (!self->has_cause)
    look_at_memory (self, news);
  else if (last || now >= self->first_noted + SETTLE_SECONDS)
    {
      const StkExitNote *note = choose_note (self);

      self->has_cause = FALSE;
      if (note != NULL)
        report_exit (self, note, now, last);
    }
}
