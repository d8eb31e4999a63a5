#include "analysis/episodes/slow-ranks.h"

#include "analysis/episodes/scene.h"
#include "analysis/rules/peers/peer-waits.h"
#include "analysis/rules/rules.h"
#include "base/statistics.h"

#define SHORTEST_WINDOW 10
#define LASTING_WINDOWS 3
/* Between two windows, once the job has been watched for some minutes. */
#define LONGEST_REST 50
/* The share of their time that the other ranks lose. Long steps have to lose more, since a regular
 * checkpoint looks like one. */
#define LEAST_LOSS 0.2
#define LEAST_LOSS_IN_LONG_STEPS 0.35
/* A wait that is longer than this and than a step is a pause. */
#define SHORTEST_PAUSE 1

struct StkSlowRanks
{
  StkAlarmBook *book;
  const StkPast *past;
  StkSlowdown *slowdown;
  double longest_window;
  double window;
  double begins;  /* the next window */
  char *suspects; /* their ids; or NULL */
  guint n_windows;
  double since;
  gboolean told;
};

/* What one window shows. */
typedef struct
{
  char *suspects;
  char *first; /* of those */
  double loss;
  double loss_in_pauses;
  gboolean has_steps;
} Survey;

static void
survey_clear (Survey *self)
{
  g_free (self->suspects);
  g_free (self->first);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Survey, survey_clear)

StkSlowRanks *
stk_slow_ranks_new (StkAlarmBook *book, const StkPast *past, StkSlowdown *slowdown, double history)
{
  StkSlowRanks *self;

  g_return_val_if_fail (book != NULL && past != NULL && slowdown != NULL, NULL);

  self = g_new (StkSlowRanks, 1);
  *self = (StkSlowRanks){ book, past, slowdown, history / (LASTING_WINDOWS + 1), SHORTEST_WINDOW };
  return self;
}

void
stk_slow_ranks_free (StkSlowRanks *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->suspects);
  g_free (self);
}

static gboolean
blames (const StkFinding *finding, const StkActivity *activity, const StkProcessActivity *process)
{
  for (guint i = 0; i < finding->processes->len; i++)
    if (&activity->processes[g_array_index (finding->processes, guint32, i)] == process)
      return TRUE;
  return FALSE;
}

/* The share of its time in which it stood for longer than `limit`, as while another rank saves a
 * checkpoint or evaluates. */
static double
measure_pauses (const StkPeerWaits *waits, const StkProcessActivity *process, double limit)
{
  const GArray *spans = stk_activity_spans (waits->activity, process->lead);
  const StkSpan *all = (const StkSpan *) spans->data;
  double seconds = 0;

  for (guint first = 0, end; first < spans->len; first = end)
    {
      double length;

      for (end = first + 1; end < spans->len && all[end].node == all[first].node; end++)
        continue;
      length = all[end - 1].end - all[first].start;
      if (length > limit
          && stk_stand_find (waits->activity, process->lead, all[first].start, all[end - 1].end)
                 .frozen)
        seconds += length;
    }
  return seconds / process->recorded->seconds;
}

static Survey
weigh_finding (const StkPeerWaits *waits, const StkFinding *finding)
{
  g_autoptr (GString) suspects = g_string_new (NULL);
  g_autoptr (GArray) of_others = g_array_new (FALSE, FALSE, sizeof (double));
  const StkProcessActivity *slow = NULL, *other = NULL;
  const StkSteps *steps;
  double slow_wait = 0;

  for (guint i = 0; i < waits->members->len; i++)
    {
      const StkProcessActivity *rank = waits->members->pdata[i];
      double wait = g_array_index (waits->shares, double, i);
      g_autofree char *id = stk_process_dup_id (rank->recorded->info);

      if (rank->lead == NULL)
        continue;
      if (!blames (finding, waits->activity, rank))
        {
          other = rank;
          g_array_append_val (of_others, wait);
          continue;
        }
      slow = slow != NULL ? slow : rank;
      slow_wait = MAX (slow_wait, wait);
      g_string_append_printf (suspects, "slow %s\n", id);
    }
  if (slow == NULL || other == NULL)
    return (Survey){ 0 };

  steps = other->loop != NULL ? stk_loop_get_steps (other->loop) : NULL;
  return (Survey){
    .suspects = g_strdup (suspects->str),
    .first = stk_process_dup_id (slow->recorded->info),
    .loss = stk_quantile ((const double *) of_others->data, of_others->len, 0.5) - slow_wait,
    .loss_in_pauses = measure_pauses (waits, other,
                                      MAX (SHORTEST_PAUSE, steps != NULL ? 1.5 * steps->usual : 0)),
    .has_steps = steps != NULL,
  };
}

static Survey
take_survey (const StkSlowRanks *self)
{
  g_autoptr (StkCapture) capture = stk_past_read (self->past, self->begins);
  g_autoptr (StkActivity) activity = stk_activity_new (capture);
  const StkPeers *ranks = activity->peers->len > 0 ? activity->peers->pdata[0] : NULL;
  g_autoptr (GArray) not_checked = g_array_new (FALSE, FALSE, sizeof (StkNotChecked));
  g_autoptr (GPtrArray) members = NULL;
  g_autoptr (GPtrArray) findings = NULL;
  g_autoptr (StkPeerWaits) waits = NULL;
  const StkFinding *finding;

  if (ranks == NULL || ranks->role != STK_ROLE_RANK)
    return (Survey){ 0 };
  members = stk_peers_list_open (ranks);
  waits = members->len > 1 ? stk_peer_waits_new (activity, members, STK_ROLE_RANK) : NULL;
  if (waits == NULL)
    return (Survey){ 0 };
  findings = stk_rules_run (activity, not_checked);
  finding = findings->len > 0 ? findings->pdata[0] : NULL;
  if (finding == NULL || finding->severity != STK_SEVERITY_PROBLEM
      || finding->rule->means_standstill)
    return (Survey){ 0 };
  return weigh_finding (waits, finding);
}

static void
tell (StkSlowRanks *self, const Survey *survey, double now)
{
  StkEpisode episode = STK_EPISODE_INIT;

  /* A rank that has turned slow is a slowdown too, and that report has the time before. */
  if (stk_slowdown_is_in_doubt (self->slowdown))
    return;
  self->told = TRUE;
  if (!stk_slowdown_claim (self->slowdown))
    return;
  episode.trigger = STK_TRIGGER_STRAGGLER;
  episode.ongoing = TRUE;
  episode.process = survey->first;
  stk_alarm_book_raise (self->book, survey->suspects, &episode, self->since, now);
}

static void
judge_window (StkSlowRanks *self, double now)
{
  g_auto (Survey) survey = take_survey (self);
  double least = self->window > SHORTEST_WINDOW ? LEAST_LOSS_IN_LONG_STEPS : LEAST_LOSS;
  gboolean holds = survey.loss - survey.loss_in_pauses >= least;

  if (!holds || g_strcmp0 (survey.suspects, self->suspects) != 0)
    {
      g_free (self->suspects);
      self->suspects = holds ? g_strdup (survey.suspects) : NULL;
      self->n_windows = 0;
      self->since = self->begins;
      self->told = FALSE;
    }
  self->begins = now;
  if (holds && ++self->n_windows >= LASTING_WINDOWS && !self->told)
    tell (self, &survey, now);

  /* What looks like pauses may be steps that are too long for this window. */
  if (!holds && survey.loss >= LEAST_LOSS && !survey.has_steps
      && 2 * self->window <= self->longest_window)
    self->window *= 2;
  else if (!holds)
    {
      self->window = SHORTEST_WINDOW;
      self->begins += MIN (now / 4, LONGEST_REST);
    }
  else if (self->told)
    self->begins += LONGEST_REST;
}

void
stk_slow_ranks_look (StkSlowRanks *self, const StkCapture *news, double now)
{
  g_return_if_fail (self != NULL && news != NULL);

  if (news->processes->len < 2)
    self->begins = now;
  else if (now >= self->begins + self->window)
    judge_window (self, now);
}
