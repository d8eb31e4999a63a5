/* A thread stays in a stack for as long as that is the outer part of its own. A stay in a stack
 * that the job knows well is measured against the earlier stays there. One in any other stack is
 * measured against the pace at which the thread had been moving. Waiting for work ends all stays.
 */
#include "analysis/episodes/thread-follower.h"

#include <math.h>

#define LEAST_SECONDS 1.0
#define TIMES_PACE 8
#define ENOUGH_MOVES 12
#define ENOUGH_REPEATS 3
#define ENOUGH_TURNS 8
#define ENOUGH_IDLE_WAKES 100
/* Of the moves that the pace stands for. */
#define PACE_MEMORY 20

/* Wakes are counted twice a second, and now and then a count is left for the next. */
#define ROUND 0.5
#define LONGEST_ROUND 1.1
#define LEAST_SLEEP 1.5
/* Over a longer gap in the samples, there is no telling what the thread did. */
#define LONGEST_GAP 1.0

typedef struct
{
  guint32 node;
  guint32 came_from;
  double entered;
  double pace;  /* what to expect of a stack without a past; 0 if there is no telling */
  guint moves;  /* the thread's, when it entered */
  gboolean cut; /* its beginning was not seen */
  gboolean holds_pause;
  double unseen; /* seconds without samples, in which it may have left and come back */
  StkPause *pause;
} Stay;

struct StkThreadFollower
{
  StkFollowedProcess *process;
  StkFollowedJob *job;
  gint64 tid;
  double first_seen;
  double now;
  GArray *stays; /* outermost first */

  guint32 leaf;
  StkState state;
  gboolean rests;
  gboolean idles;
  gboolean has_idled;
  gboolean follows;

  guint moves;
  double last_move;
  double pace; /* seconds from one move to the next */

  double blocked_since; /* NAN unless it is blocked and does not rest */
  double asleep_since;
  double last_wakes;
  double wake_rate;
  StkPause *sleep;

  double still_since;
  double still_limit;
  StkPause *still;
};

static StkHabit *
get_habit (const StkThreadFollower *self, guint32 node)
{
  return stk_habits_get (self->job->habits, node);
}

static Stay *
get_stay (const StkThreadFollower *self, guint depth)
{
  return &g_array_index (self->stays, Stay, depth);
}

static gboolean
is_habitual (const StkHabit *habit)
{
  return habit->stays.count >= STK_ENOUGH_STAYS && habit->repeats >= ENOUGH_REPEATS;
}

static gboolean
is_new (const StkHabit *habit)
{
  return habit->stays.count == 0 && habit->stays.excused == 0;
}

static gboolean
serves_in (const StkThreadFollower *self, const StkHabit *habit)
{
  return self->has_idled || habit->stack_class.in_task;
}

static StkPause *
open_pause (StkThreadFollower *self, StkPauseKind kind, guint32 node, double start)
{
  const StkHabit *habit = get_habit (self, node);

  return stk_pause_new ((StkPause){
      .kind = kind,
      .process = g_strdup (self->process->id),
      .tid = self->tid,
      .start = start,
      .end = self->now,
      .watched = start - self->first_seen,
      .serves = serves_in (self, get_habit (self, self->leaf)),
      .follows = self->follows,
      .has_baseline = self->job->n_turns >= ENOUGH_TURNS
                      || self->job->n_idle_wakes >= ENOUGH_IDLE_WAKES,
      .is_new = is_new (habit),
      .is_habitual = kind == STK_PAUSE_SLEEP || is_habitual (habit),
      .node = node,
      .generation = self->job->generation,
  });
}

static void
close_pause (StkThreadFollower *self, StkPause **member, StkPauseState state, double end)
{
  StkPause *pause = g_steal_pointer (member);

  if (pause == NULL)
    return;
  pause->state = state;
  pause->end = end;
  if (state == STK_PAUSE_ENDED)
    g_ptr_array_add (self->process->ended, pause);
  else
    stk_pause_unref (pause);
}

/* Stays */

static gboolean
is_too_long (const StkThreadFollower *self, const Stay *stay)
{
  const StkHabit *habit = get_habit (self, stay->node);
  double length = self->now - stay->entered - stay->unseen;

  if (length < LEAST_SECONDS || stay->cut || stay->holds_pause || habit->calls_rest
      || habit->stack_class.in_worker || length < stk_durations_get_limit (&habit->stays))
    return FALSE;
  return is_habitual (habit) || (stay->pace > 0 && length >= TIMES_PACE * stay->pace);
}

/* Whether it is only a part of a new call that is not much longer. */
static gboolean
is_part_of_new_call (const StkThreadFollower *self, guint depth)
{
  double length = self->now - get_stay (self, depth)->entered;

  for (guint i = 0; i < depth; i++)
    {
      const Stay *outer = get_stay (self, i);

      if (is_new (get_habit (self, outer->node)) && self->now - outer->entered < 4 * length
          && is_too_long (self, outer))
        return TRUE;
    }
  return FALSE;
}

static void
judge_stay (StkThreadFollower *self, guint depth)
{
  Stay *stay = get_stay (self, depth);

  if (stay->pause != NULL)
    stay->pause->end = self->now;
  if (stay->pause != NULL || !is_too_long (self, stay) || is_part_of_new_call (self, depth))
    return;
  stay->pause = open_pause (self, STK_PAUSE_STAY, stay->node, stay->entered);
  stay->pause->came_from = stay->came_from;
  get_habit (self, stay->node)->had_pause = TRUE;
  g_ptr_array_add (self->job->pauses, stk_pause_ref (stay->pause));
  for (guint i = 0; i < depth; i++)
    get_stay (self, i)->holds_pause = TRUE;
}

static void
leave_stays (StkThreadFollower *self, guint depth)
{
  for (guint i = self->stays->len; i-- > depth;)
    {
      Stay *stay = get_stay (self, i);
      StkDurations *stays = &get_habit (self, stay->node)->stays;
      double length = self->now - stay->entered - stay->unseen;

      judge_stay (self, i);
      if (stay->pause != NULL)
        close_pause (self, &stay->pause, stay->pause->serves ? STK_PAUSE_RESUMED : STK_PAUSE_ENDED,
                     self->now);
      else if (!stay->holds_pause && !stay->cut)
        stk_durations_add (stays, length);
    }
  g_array_set_size (self->stays, depth);
}

static double
find_pace (const StkThreadFollower *self, const StkHabit *habit, const Stay *caller)
{
  const StkHabit *outer = caller != NULL ? get_habit (self, caller->node) : NULL;

  /* The outermost new call stands for all that it calls, until that shows a pace of its own. */
  if (caller != NULL && caller->pace > 0 && is_new (outer) && !outer->calls_rest
      && self->moves - caller->moves < ENOUGH_MOVES)
    return 0;
  if (serves_in (self, habit))
    return LEAST_SECONDS / TIMES_PACE;
  if (self->moves >= ENOUGH_MOVES)
    return self->pace;
  return outer != NULL && is_habitual (outer) && !outer->calls_rest ? outer->stays.mean : 0;
}

static void
enter_stay (StkThreadFollower *self, guint32 node, guint32 came_from, gboolean cut)
{
  StkHabit *habit = get_habit (self, node);
  const Stay *caller = self->stays->len > 0 ? get_stay (self, self->stays->len - 1) : NULL;
  Stay stay = { node,        came_from, self->now, cut ? 0 : find_pace (self, habit, caller),
                self->moves, cut };

  if (habit->visitor == 0)
    habit->first_seen = self->now;
  habit->repeats += habit->visitor == self->process->serial && habit->repeats < G_MAXUINT;
  habit->visitor = self->process->serial;
  g_array_append_val (self->stays, stay);
}

static void
change_stays (StkThreadFollower *self, guint32 leaf, gboolean cut)
{
  const StkProfile *stacks = self->job->habits->stacks;
  guint32 path[STK_TRACE_MAX_DEPTH];
  guint depth = 0, shared = 0;
  guint32 came_from;

  for (guint32 node = leaf; node != STK_ROOT && depth < G_N_ELEMENTS (path);
       node = stk_profile_parent (stacks, node))
    path[depth++] = node;
  while (shared < MIN (depth, self->stays->len)
         && get_stay (self, shared)->node == path[depth - 1 - shared])
    shared++;
  came_from = shared < self->stays->len ? get_stay (self, shared)->node : STK_NONE;
  leave_stays (self, shared);
  for (guint i = shared; i < depth; i++)
    enter_stay (self, path[depth - 1 - i], came_from, cut);
}

/* Moves */

static gboolean
is_old (const StkThreadFollower *self, guint32 node, double time)
{
  const StkHabit *habit = get_habit (self, node);

  return habit->repeats >= ENOUGH_REPEATS && habit->first_seen < time;
}

static gboolean
resumes (const StkThreadFollower *self, const StkPause *pause)
{
  for (guint i = self->stays->len; i-- > 0 && get_stay (self, i)->entered >= pause->end;)
    if (get_stay (self, i)->node == pause->came_from
        || is_old (self, get_stay (self, i)->node, pause->start))
      return TRUE;
  return FALSE;
}

/* Work that the job has done before ends the doubt about a pause that is over. It also shows that
 * an outer call which is seldom entered, such as one for each epoch, is no pause. */
static void
note_usual_work (StkThreadFollower *self)
{
  GPtrArray *ended = self->process->ended;

  for (guint i = ended->len; i-- > 0;)
    if (resumes (self, ended->pdata[i]))
      {
        ((StkPause *) ended->pdata[i])->state = STK_PAUSE_RESUMED;
        g_ptr_array_remove_index_fast (ended, i);
      }
  for (guint i = 0; i + 1 < self->stays->len; i++)
    {
      Stay *stay = get_stay (self, i);

      if (stay->pace > 0 && stay->pause == NULL && !get_habit (self, stay->node)->had_pause
          && is_new (get_habit (self, stay->node)) && is_old (self, self->leaf, stay->entered))
        stay->pace = 0;
    }
}

static void
add_moves (StkThreadFollower *self, double time, guint count)
{
  double interval = MAX (time - self->last_move, 0) / count;

  self->moves = MIN (self->moves, G_MAXINT) + MIN (count, ENOUGH_MOVES / 2);
  self->pace += (interval - self->pace) / MIN (self->moves, PACE_MEMORY);
  self->pace = MAX (self->pace, G_MINDOUBLE);
  self->last_move = time;
}

/* Sleeps */

static gboolean
judge_sleep (StkThreadFollower *self, double time)
{
  const StkHabit *habit = get_habit (self, self->leaf);

  if (self->sleep == NULL && habit->sleeps.count >= STK_ENOUGH_STAYS
      && !habit->stack_class.in_worker
      && time - self->asleep_since >= MAX (LEAST_SLEEP, stk_durations_get_limit (&habit->sleeps)))
    {
      self->sleep = open_pause (self, STK_PAUSE_SLEEP, self->leaf, self->asleep_since);
      g_ptr_array_add (self->job->pauses, stk_pause_ref (self->sleep));
    }
  if (self->sleep != NULL)
    self->sleep->end = time;
  return self->sleep != NULL;
}

static void
end_sleep (StkThreadFollower *self, double time)
{
  double length = MAX (time - self->asleep_since, 0);

  /* The wakes of the last round have not been counted yet. */
  if (length <= LONGEST_ROUND && self->wake_rate > 0)
    length = MIN (length, 1 / self->wake_rate);
  if (judge_sleep (self, time))
    close_pause (self, &self->sleep, STK_PAUSE_RESUMED, time);
  else
    stk_durations_add (&get_habit (self, self->leaf)->sleeps, length);
}

void
stk_thread_follower_take_wakes (StkThreadFollower *self, const StkWakes *wakes)
{
  double round, awake;

  g_return_if_fail (self != NULL && wakes != NULL && wakes->runs > 0);

  round = wakes->time - self->last_wakes <= LONGEST_ROUND ? wakes->time - self->last_wakes : ROUND;
  if (round <= 0)
    return;
  /* At its usual rate, it took this part of the round to be woken so often. */
  awake = self->wake_rate > 0 ? MIN (wakes->runs / self->wake_rate, round) : round;
  self->wake_rate += (wakes->runs / round - self->wake_rate) / (self->wake_rate > 0 ? 4 : 1);
  self->last_wakes = wakes->time;
  if (self->idles && self->job->n_idle_wakes < ENOUGH_IDLE_WAKES)
    self->job->n_idle_wakes += MIN (wakes->runs, ENOUGH_IDLE_WAKES / 4);
  if (isnan (self->blocked_since))
    return;

  if (wakes->time - self->asleep_since > LONGEST_ROUND + ROUND)
    {
      end_sleep (self, wakes->time - awake);
      self->asleep_since = wakes->time;
    }
  else
    self->asleep_since = MAX (self->asleep_since, wakes->time - round + awake);

  /* Those that came before it blocked are counted with a delay. */
  if (wakes->time - self->blocked_since > LONGEST_ROUND)
    {
      stk_durations_add (&get_habit (self, self->leaf)->sleeps, round / wakes->runs);
      get_habit (self, self->leaf)->repeats++;
      add_moves (self, wakes->time, wakes->runs);
    }
}

/* Spans */

static void
end_stillness (StkThreadFollower *self, StkPauseState state)
{
  StkHabit *habit = get_habit (self, self->leaf);

  habit->longest_still = (float) MAX (habit->longest_still, self->now - self->still_since);
  close_pause (self, &self->still, state, self->now);
  self->still_since = self->now;
  self->still_limit = 0;
}

static void
cut_short (StkThreadFollower *self)
{
  for (guint i = 0; i < self->stays->len; i++)
    close_pause (self, &get_stay (self, i)->pause, STK_PAUSE_CUT_SHORT, self->now);
  g_array_set_size (self->stays, 0);
  close_pause (self, &self->sleep, STK_PAUSE_CUT_SHORT, self->now);
  close_pause (self, &self->still, STK_PAUSE_CUT_SHORT, self->now);
  self->blocked_since = NAN;
  self->leaf = STK_ROOT;
}

static gboolean
is_rest (const StkThreadFollower *self, guint32 node, StkStackClass stack_class, StkState state)
{
  if (state == STK_STATE_STOPPED)
    return FALSE;
  /* A thread that has a place to wait for requests is within one when it waits anywhere else. */
  if (self->has_idled && stack_class.wait != STK_MEANING_IDLE && stack_class.own_frame != STK_NONE)
    return FALSE;
  return node == STK_ROOT || stk_stack_class_rests (stack_class);
}

static void
mark_rest (StkThreadFollower *self, guint32 node)
{
  for (; node != STK_ROOT && !get_habit (self, node)->calls_rest;
       node = stk_profile_parent (self->job->habits->stacks, node))
    get_habit (self, node)->calls_rest = TRUE;
}

static void
move_to (StkThreadFollower *self, guint32 node, gboolean rests, gboolean cut)
{
  if (self->idles && !rests && self->job->n_turns < ENOUGH_TURNS)
    self->job->n_turns++;
  if (rests)
    mark_rest (self, node);
  change_stays (self, rests ? STK_ROOT : node, cut);
  self->leaf = node;
  self->rests = rests;
  note_usual_work (self);
  /* Imports move fast, which says nothing about the steps that follow. */
  if (get_habit (self, node)->stack_class.context == STK_MEANING_IMPORT
      && self->moves < 100 * ENOUGH_MOVES)
    self->moves = 0;
  else if (get_habit (self, node)->repeats > 0 || rests)
    add_moves (self, self->now, 1);
}

void
stk_thread_follower_take_span (StkThreadFollower *self, const StkSpan *span,
                               const StkStatus *status, StkStatusClass status_class)
{
  StkStackClass stack_class;
  gboolean cut, rests, blocked, moves;

  g_return_if_fail (self != NULL && span != NULL && status != NULL);

  cut = span->start - self->now > LONGEST_GAP;
  if (cut)
    {
      cut_short (self);
      self->first_seen = MIN (self->first_seen, span->start);
      self->still_since = self->last_move = self->now = span->start;
    }
  for (guint i = 0; span->start > self->now && i < self->stays->len; i++)
    get_stay (self, i)->unseen += span->start - self->now;
  if (!cut && (status->flags & STK_SAMPLE_TORN))
    {
      self->now = span->end;
      return;
    }
  self->now = MAX (self->now, span->start);
  stack_class = stk_stack_class_add_status (get_habit (self, span->node)->stack_class,
                                            status_class);
  rests = is_rest (self, span->node, stack_class, status->state);
  blocked = stk_state_is_blocked (status->state) && !rests;
  moves = cut || span->node != self->leaf;

  if (!isnan (self->blocked_since) && (moves || !blocked))
    {
      end_sleep (self, self->now);
      self->blocked_since = NAN;
    }
  if (moves || (status->state == STK_STATE_STOPPED) != (self->state == STK_STATE_STOPPED))
    end_stillness (self, STK_PAUSE_RESUMED);
  if (moves || rests != self->rests)
    move_to (self, span->node, rests, cut);
  if (blocked && isnan (self->blocked_since))
    self->blocked_since = self->asleep_since = self->now;

  self->state = status->state;
  self->idles = rests && stack_class.wait == STK_MEANING_IDLE;
  self->has_idled |= self->idles;
  self->follows = stk_stack_class_meets_peers (stack_class) || status->wait.holder != 0
                  || stack_class.wait == STK_MEANING_LOADER || status->state == STK_STATE_GIL;
  self->now = span->end;
}

static void
judge_stillness (StkThreadFollower *self)
{
  double length = self->now - self->still_since;

  if (self->idles || self->leaf == STK_ROOT || length < self->job->stall)
    return;
  if (self->still == NULL)
    self->still = open_pause (self, STK_PAUSE_STILL, self->leaf, self->still_since);
  self->still->end = self->now;
  g_ptr_array_add (self->job->stills, stk_pause_ref (self->still));

  /* Some rules need more time than others, so it is news again each time that it has doubled. */
  if (length >= MAX (self->still_limit, 2 * get_habit (self, self->leaf)->longest_still))
    {
      self->job->still_is_news = TRUE;
      self->still_limit = 2 * length;
    }
}

void
stk_thread_follower_review (StkThreadFollower *self)
{
  g_return_if_fail (self != NULL);

  for (guint i = self->stays->len; i-- > 0;)
    judge_stay (self, i);
  /* The wakes of the last round may not have been counted yet. */
  if (!isnan (self->blocked_since))
    judge_sleep (self, self->now - ROUND);
  judge_stillness (self);
}

void
stk_thread_follower_end (StkThreadFollower *self)
{
  g_return_if_fail (self != NULL);

  leave_stays (self, 0);
}

double
stk_thread_follower_get_time (const StkThreadFollower *self)
{
  g_return_val_if_fail (self != NULL, -INFINITY);

  return self->now;
}

StkThreadFollower *
stk_thread_follower_new (StkFollowedProcess *process, gint64 tid)
{
  StkThreadFollower *self;

  g_return_val_if_fail (process != NULL, NULL);

  self = g_new (StkThreadFollower, 1);
  *self = (StkThreadFollower){
    .process = process,
    .job = process->job,
    .tid = tid,
    .first_seen = INFINITY,
    .now = -INFINITY,
    .stays = g_array_new (FALSE, FALSE, sizeof (Stay)),
    .blocked_since = NAN,
    .last_wakes = -INFINITY,
  };
  return self;
}

void
stk_thread_follower_free (StkThreadFollower *self)
{
  g_return_if_fail (self != NULL);

  cut_short (self);
  g_array_unref (self->stays);
  g_free (self);
}
