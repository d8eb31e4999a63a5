#include "analysis/episodes/incidents.h"

#include "analysis/episodes/pause-finder.h"
#include "analysis/episodes/scene.h"
#include "analysis/rules/rules.h"

#include <math.h>

/* Pauses that overlap and begin this close together have one cause. */
#define TOGETHER_SECONDS 5
/* For the pauses of the other processes to come in, and to show the recovery. */
#define SETTLE_SECONDS 1.5
/* A stall that ends this soon after it became a problem is saved once, with its end. */
#define GRACE_SECONDS 3
/* How much of the past a stretch is compared with. */
#define LEAD_UP_SECONDS 30
/* A loop's pause is routine if it comes again this soon, and is about as long. */
#define PROBATION_SECONDS 60
#define ALIKE_WITHIN 2
/* More than a few lines of a log. */
#define CHECKPOINT_BYTES 16e3
#define PROGRESS_BYTES 1e6
#define RULES_PAUSE_SECONDS 2

typedef enum
{
  PHASE_NEW,
  PHASE_WORKING, /* it has lasted long, but the job was seen to get on with something */
  PHASE_KNOWN,   /* it goes on, and is no worse yet than a like one that was saved */
  PHASE_SAVED,   /* it goes on */
  PHASE_HELD,    /* it is over, and may turn out to be routine */
  PHASE_ROUTINE,
  PHASE_DONE,
} Phase;

typedef struct
{
  Phase phase;
  GPtrArray *pauses;
  StkPause *anchor;   /* the one that tells its times */
  gboolean confirmed; /* by the rules */
  char *likeness;
  StkEpisode episode;
  guint serial;
  double due;
} Incident;

struct StkIncidents
{
  StkAlarmBook *book;
  const StkPast *past;
  double stall;
  double history;
  StkPauseFinder *finder;
  GPtrArray *incidents;
  gboolean rules_are_due;
  double rules_ran;
  double covered_until;
};

static void
incident_free (gpointer data)
{
  Incident *self = data;

  g_ptr_array_unref (self->pauses);
  g_free (self->likeness);
  stk_episode_clear (&self->episode);
  g_free (self);
}

StkIncidents *
stk_incidents_new (StkAlarmBook *book, const StkPast *past, double stall, double history)
{
  StkIncidents *self;

  g_return_val_if_fail (book != NULL && past != NULL, NULL);

  self = g_new (StkIncidents, 1);
  *self = (StkIncidents){ book,
                          past,
                          stall,
                          history,
                          stk_pause_finder_new (stall),
                          g_ptr_array_new_with_free_func (incident_free),
                          .rules_ran = -INFINITY,
                          .covered_until = -INFINITY };
  return self;
}

void
stk_incidents_free (StkIncidents *self)
{
  g_return_if_fail (self != NULL);

  stk_pause_finder_free (self->finder);
  g_ptr_array_unref (self->incidents);
  g_free (self);
}

/* Joining pauses */

static gboolean
belongs_to (const StkPause *pause, const Incident *incident)
{
  const StkPause *anchor = incident->anchor;

  if (incident->phase == PHASE_WORKING)
    return FALSE;
  return pause->start < anchor->end + (anchor->state == STK_PAUSE_OPEN ? SETTLE_SECONDS : 0)
         && anchor->start < pause->end
         && (pause->follows || fabs (pause->start - anchor->start) < TOGETHER_SECONDS);
}

static gboolean
tells_more (const StkPause *pause, const StkPause *other)
{
  if (pause->follows != other->follows)
    return other->follows;
  if (pause->kind != other->kind)
    return pause->kind < other->kind;
  /* A stay in a usual call may have begun some steps before the thread stopped in an inner one. */
  if (pause->tid == other->tid && pause->state == other->state && other->is_habitual)
    return pause->start > other->start && pause->end >= other->end - SETTLE_SECONDS;
  return stk_pause_get_length (pause) > stk_pause_get_length (other);
}

static Incident *
add_pause (StkIncidents *self, StkPause *pause)
{
  Incident *incident = NULL;

  for (guint i = 0; i < self->incidents->len && incident == NULL; i++)
    if (belongs_to (pause, self->incidents->pdata[i]))
      incident = self->incidents->pdata[i];
  if (incident == NULL)
    {
      incident = g_new (Incident, 1);
      *incident = (Incident){ .pauses = g_ptr_array_new_with_free_func (stk_pause_unref),
                              .anchor = pause,
                              .episode = STK_EPISODE_INIT };
      g_ptr_array_add (self->incidents, incident);
    }
  if (!g_ptr_array_find (incident->pauses, pause, NULL))
    g_ptr_array_add (incident->pauses, stk_pause_ref (pause));
  if (incident->phase == PHASE_NEW && tells_more (pause, incident->anchor))
    incident->anchor = pause;
  return incident;
}

/* The rules */

static StkPause *
find_still (const StkActivity *activity, const StkFinding *finding, const GPtrArray *stills)
{
  StkPause *victim = NULL;

  for (guint i = 0; i < stills->len; i++)
    {
      StkPause *still = stills->pdata[i];

      for (guint j = 0; j < finding->threads->len; j++)
        {
          const StkThread *thread = stk_profile_thread (
              activity->profile, g_array_index (finding->threads, guint32, j));

          if (thread->tid == still->tid
              && stk_activity_find_process (activity, still->process)
                     == &activity->processes[thread->process])
            return still;
        }
      victim = still->follows ? still : victim;
    }
  /* The rank at fault may have left, or may keep moving. */
  return finding->rule == &stk_rule_hang ? victim : NULL;
}

static void
ask_rules (StkIncidents *self, const GPtrArray *stills, double now)
{
  g_autoptr (StkCapture) capture = stk_past_read (self->past, now - self->stall - LEAD_UP_SECONDS);
  g_autoptr (StkActivity) activity = stk_activity_new (capture);
  g_autoptr (GArray) not_checked = g_array_new (FALSE, FALSE, sizeof (StkNotChecked));
  g_autoptr (GPtrArray) findings = stk_rules_run (activity, not_checked);

  self->rules_are_due = FALSE;
  self->rules_ran = now;
  for (guint i = 0; i < findings->len; i++)
    {
      const StkFinding *finding = findings->pdata[i];
      StkPause *still = finding->rule->means_standstill && finding->severity == STK_SEVERITY_PROBLEM
                            ? find_still (activity, finding, stills)
                            : NULL;

      if (still != NULL)
        add_pause (self, still)->confirmed = TRUE;
    }
}

/* Judging */

typedef struct
{
  StkCapture *capture;
  StkActivity *activity;
  StkScene *scene; /* NULL if the history no longer shows it */
} Evidence;

static void
evidence_clear (Evidence *self)
{
  g_clear_pointer (&self->scene, stk_scene_free);
  stk_activity_free (self->activity);
  stk_capture_unref (self->capture);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Evidence, evidence_clear)

/* The user's functions in its stack. Which of them a report names depends on what came before. */
static char *
dup_likeness (const StkScene *scene)
{
  const StkActivity *activity = scene->activity;
  GString *text = g_string_new (NULL);

  for (guint32 node = stk_activity_own_frame (activity, scene->stand.stack.node); node != STK_NONE;
       node = stk_activity_own_caller (activity, node))
    {
      const StkFunction *function = stk_profile_function (activity->profile,
                                                          stk_activity_function (activity, node));

      g_string_append_printf (text, "%s %s\n", stk_function_get_label (function), function->file);
    }
  return g_string_free (text, FALSE);
}

static void
blame (Incident *incident, const StkScene *scene)
{
  const StkProfile *profile = scene->activity->profile;
  StkEpisode *episode = &incident->episode;

  stk_episode_clear (episode);
  episode->process = stk_process_dup_id (scene->stand.thread->process->recorded->info);
  episode->tid = stk_profile_thread (profile, scene->stand.thread->id)->tid;
  g_free (incident->likeness);
  incident->likeness = dup_likeness (scene);
  for (guint i = 0; i < incident->pauses->len; i++)
    {
      StkPause *pause = incident->pauses->pdata[i];

      if (pause->tid == episode->tid && g_str_equal (pause->process, episode->process)
          && pause->state == incident->anchor->state && incident->anchor->tid != episode->tid)
        incident->anchor = pause;
    }
}

/* It looks at the incident from `since` on. */
static Evidence
examine (const StkIncidents *self, Incident *incident, double since)
{
  const StkPause *anchor = incident->anchor;
  Evidence evidence = { stk_past_read (self->past, since - LEAD_UP_SECONDS) };

  evidence.activity = stk_activity_new (evidence.capture);
  evidence.scene = stk_scene_new (evidence.activity, since, anchor->end, anchor->process,
                                  anchor->tid);
  if (evidence.scene != NULL)
    blame (incident, evidence.scene);
  return evidence;
}

/* Samples do not show where one request ends and the next begins, so a burst of short ones looks
 * like a long one. But its thread is woken, and its functions are seen at other times too. */
static gboolean
is_slow_request (const StkScene *scene, const StkPause *anchor)
{
  const StkStand *stand = &scene->stand;
  StkState state = stk_activity_status (scene->activity, stand->stack)->state;

  if (stand->asleep && stand->stack_class.in_task)
    return TRUE;
  return anchor->has_baseline && stand->stands
         && (stand->asleep || state == STK_STATE_GC || scene->visits.n_others == 0);
}

static gboolean
stands_still (const Incident *incident, const StkScene *scene)
{
  if (stk_scene_get_excess (scene, STK_COUNTER_READ)
          + stk_scene_get_excess (scene, STK_COUNTER_WRITTEN)
      > PROGRESS_BYTES)
    return FALSE;
  if (incident->confirmed)
    return TRUE;
  if (stk_scene_is_in_background (scene))
    return FALSE;
  if (incident->anchor->serves)
    return is_slow_request (scene, incident->anchor);
  if (incident->anchor->is_habitual && incident->anchor->kind == STK_PAUSE_STAY)
    return !stk_scene_keeps_stepping (scene);
  return scene->stand.frozen
         || (scene->waiters->len > 0 && scene->waiting.frozen && !scene->stand.varied);
}

static gboolean
is_routine (const Incident *incident, const StkScene *scene)
{
  const StkPause *anchor = incident->anchor;
  /* An evaluation may spend nearly all its time in short waits for the device or the data. */
  gboolean takes_steps = scene->stand.varied
                         || (!scene->stand.asleep
                             && stk_activity_status (scene->activity, scene->stand.stack)->state
                                    == STK_STATE_WAITING);

  if (stk_scene_is_in_background (scene))
    return TRUE;
  if (anchor->serves)
    return !is_slow_request (scene, anchor);
  if (anchor->is_new && stk_scene_get_excess (scene, STK_COUNTER_WRITTEN) > CHECKPOINT_BYTES)
    return TRUE;
  if (anchor->is_habitual)
    return stk_scene_keeps_stepping (scene);
  return (takes_steps && stk_scene_runs_known_code (scene))
         || (incident->phase == PHASE_WORKING
             && stk_pause_get_length (anchor) > MIN (anchor->watched, LEAD_UP_SECONDS));
}

static void
raise_alarm (StkIncidents *self, Incident *incident)
{
  const StkPause *anchor = incident->anchor;

  incident->episode.ongoing = anchor->state == STK_PAUSE_OPEN;
  incident->episode.trigger = incident->confirmed && incident->episode.ongoing
                                  ? STK_TRIGGER_STANDSTILL
                                  : STK_TRIGGER_STALL;
  incident->serial = stk_alarm_book_raise (self->book, incident->likeness, &incident->episode,
                                           anchor->start, anchor->end);
  incident->phase = incident->episode.ongoing ? PHASE_SAVED : PHASE_DONE;
}

static gboolean
is_known (const StkIncidents *self, const Incident *incident)
{
  return stk_alarm_book_knows (self->book, incident->likeness,
                               stk_pause_get_length (incident->anchor));
}

static void
judge_open (StkIncidents *self, Incident *incident)
{
  const StkPause *anchor = incident->anchor;
  g_auto (Evidence)
      evidence = examine (self, incident, MAX (anchor->start, anchor->end - MAX (self->stall, 5)));

  if (evidence.scene == NULL || !stands_still (incident, evidence.scene))
    incident->phase = PHASE_WORKING;
  else if (is_known (self, incident))
    incident->phase = PHASE_KNOWN;
  else
    raise_alarm (self, incident);
}

static Incident *
find_held_twin (const StkIncidents *self, const Incident *incident)
{
  for (guint i = 0; i < self->incidents->len; i++)
    {
      Incident *other = self->incidents->pdata[i];
      double ratio = stk_pause_get_length (other->anchor) / stk_pause_get_length (incident->anchor);

      if (other->phase == PHASE_HELD
          && (other->anchor->node == incident->anchor->node
              || g_str_equal (other->likeness, incident->likeness))
          && MAX (ratio, 1 / ratio) <= ALIKE_WITHIN)
        return other;
    }
  return NULL;
}

/* A background thread's pause is no excuse for another thread that stalled meanwhile. Gives whether
 * there is one, which is then the anchor. */
static gboolean
set_background_aside (StkIncidents *self, Incident *incident)
{
  g_autoptr (GPtrArray) all = NULL;
  const StkPause *background = incident->anchor;
  StkPause *other = NULL;

  for (guint i = 0; i < incident->pauses->len; i++)
    {
      StkPause *pause = incident->pauses->pdata[i];

      if (pause->tid != background->tid && !pause->follows
          && (other == NULL || tells_more (pause, other)))
        other = pause;
    }
  if (other == NULL)
    return FALSE;

  all = g_steal_pointer (&incident->pauses);
  incident->pauses = g_ptr_array_new_with_free_func (stk_pause_unref);
  for (guint i = 0; i < all->len; i++)
    if (((StkPause *) all->pdata[i])->tid == background->tid)
      stk_pause_finder_excuse (self->finder, all->pdata[i]);
    else
      g_ptr_array_add (incident->pauses, stk_pause_ref (all->pdata[i]));
  incident->anchor = other;
  incident->phase = PHASE_NEW;
  return TRUE;
}

static void
judge_resumed (StkIncidents *self, Incident *incident)
{
  g_auto (Evidence) evidence = examine (self, incident, incident->anchor->start);
  const StkPause *anchor = incident->anchor;
  double probation = MIN (PROBATION_SECONDS, self->history / 3);
  Incident *twin;

  if (evidence.scene != NULL && stk_scene_is_in_background (evidence.scene)
      && set_background_aside (self, incident))
    return;
  if (evidence.scene == NULL
      || (!is_known (self, incident) && is_routine (incident, evidence.scene)))
    {
      incident->phase = PHASE_ROUTINE;
      if (evidence.scene != NULL && (twin = find_held_twin (self, incident)) != NULL)
        twin->phase = PHASE_ROUTINE;
    }
  else if (anchor->serves || stk_pause_get_length (anchor) >= self->stall
           || is_known (self, incident))
    raise_alarm (self, incident);
  else if ((twin = find_held_twin (self, incident)) != NULL)
    incident->phase = twin->phase = PHASE_ROUTINE;
  else
    {
      incident->phase = PHASE_HELD;
      /* One that had not come for longer than that will not come again within it. */
      incident->due = anchor->end + (anchor->watched > probation ? 0 : probation);
    }
}

static void
follow_saved (StkIncidents *self, Incident *incident, double now, gboolean last)
{
  const StkPause *anchor = incident->anchor;
  gboolean is_open = anchor->state == STK_PAUSE_OPEN;

  if (!last && (is_open || now < anchor->end + SETTLE_SECONDS))
    return;
  incident->phase = PHASE_DONE;
  incident->episode.ongoing = is_open || anchor->state == STK_PAUSE_CUT_SHORT;
  /* Otherwise the report would lose its beginning. */
  if (anchor->start < now - self->history + TOGETHER_SECONDS)
    return;
  /* The rules tell a hang by those who wait in it, and those are gone now. */
  stk_alarm_book_update (self->book,
                         anchor->state == STK_PAUSE_CUT_SHORT
                                 && incident->episode.trigger == STK_TRIGGER_STANDSTILL
                             ? STK_ALARM_END
                             : STK_ALARM_UPDATE,
                         incident->serial, &incident->episode, anchor->start, anchor->end);
  if (incident->episode.ongoing)
    self->covered_until = MAX (self->covered_until, anchor->end);
}

static void
advance (StkIncidents *self, Incident *incident, double now, gboolean last)
{
  const StkPause *anchor = incident->anchor;
  double length = stk_pause_get_length (anchor);

  if (incident->phase == PHASE_SAVED)
    follow_saved (self, incident, now, last);
  else if (incident->phase >= PHASE_HELD)
    return;
  else if (anchor->state == STK_PAUSE_OPEN)
    {
      if (incident->phase == PHASE_NEW && length >= self->stall + (last ? 0 : GRACE_SECONDS))
        judge_open (self, incident);
      else if (incident->phase == PHASE_KNOWN && !is_known (self, incident))
        raise_alarm (self, incident);
    }
  else if (anchor->state != STK_PAUSE_RESUMED || anchor->kind == STK_PAUSE_STILL)
    incident->phase = anchor->state == STK_PAUSE_ENDED ? incident->phase : PHASE_DONE;
  else if (last || now >= anchor->end + SETTLE_SECONDS)
    judge_resumed (self, incident);
}

static gboolean
has_open_twin (const StkIncidents *self, const Incident *held)
{
  for (guint i = 0; i < self->incidents->len; i++)
    {
      const Incident *other = self->incidents->pdata[i];

      if (other->phase == PHASE_NEW && other->anchor->node == held->anchor->node
          && other->anchor->start <= held->due)
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_over (const StkIncidents *self, const Incident *incident, double now)
{
  if (incident->phase == PHASE_WORKING)
    return incident->anchor->start < now - self->history;
  return incident->phase >= PHASE_ROUTINE && incident->anchor->end < now - 2 * TOGETHER_SECONDS;
}

void
stk_incidents_look (StkIncidents *self, const StkCapture *capture, double now, gboolean last)
{
  StkPauseNews news;

  g_return_if_fail (self != NULL && capture != NULL);

  news = stk_pause_finder_read (self->finder, capture);
  for (guint i = 0; i < news.pauses->len; i++)
    add_pause (self, news.pauses->pdata[i]);
  self->rules_are_due = news.stills->len > 0 && (self->rules_are_due || news.still_is_news);
  if (self->rules_are_due && now >= self->rules_ran + MAX (RULES_PAUSE_SECONDS, self->stall / 4))
    ask_rules (self, news.stills, now);

  for (guint i = 0; i < self->incidents->len; i++)
    advance (self, self->incidents->pdata[i], now, last);
  for (guint i = self->incidents->len; i-- > 0;)
    {
      Incident *incident = self->incidents->pdata[i];

      if (incident->phase == PHASE_HELD
          && (last || (now >= incident->due && !has_open_twin (self, incident))))
        raise_alarm (self, incident);
      for (guint j = 0; incident->phase == PHASE_ROUTINE && j < incident->pauses->len; j++)
        stk_pause_finder_excuse (self->finder, incident->pauses->pdata[j]);
      if (is_over (self, incident, now))
        g_ptr_array_remove_index (self->incidents, i);
    }
}

gboolean
stk_incidents_cover (const StkIncidents *self, double time)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return time <= self->covered_until + SETTLE_SECONDS;
}
