#include "analysis/episodes/scene.h"

#include "analysis/rules/waits.h"

/* A thread stands in a function that holds this much of the time. */
#define MOST_OF_THE_TIME 0.7
#define BETTER_PART 0.9
#define NEARLY_ALL 0.99
#define FEWEST_FUNCTIONS 3
#define FEWEST_CHANGES 6
/* The wake that led into a wait is counted up to this late, and the counters come this late. */
#define CLOCK_LAG 1.1
/* A call may have begun this long before its first sample. */
#define START_LAG 0.2

static double
get_overlap (const StkSpan *span, double start, double end)
{
  return MIN (span->end, end) - MAX (span->start, start);
}

static gboolean
is_in_function (const StkActivity *activity, guint32 node, guint32 function)
{
  while (node != STK_ROOT && stk_activity_function (activity, node) != function)
    node = stk_profile_parent (activity->profile, node);
  return node != STK_ROOT;
}

static double
get_share (const StkActivity *activity, const StkTally *nodes, guint32 function)
{
  double seconds = 0;

  for (guint32 i = 0; i < nodes->n_items; i++)
    seconds += is_in_function (activity, nodes->items[i].key, function) ? nodes->items[i].weight
                                                                        : 0;
  return seconds / nodes->total;
}

static guint32
get_outer_own_frame (const StkActivity *activity, guint32 node)
{
  guint32 parent = stk_profile_parent (activity->profile, node);

  return activity->classes[parent].own_frame != STK_NONE ? stk_activity_own_frame (activity, parent)
                                                         : STK_NONE;
}

static void
find_place (const StkActivity *activity, const StkTally *nodes, StkStand *stand)
{
  guint32 innermost = stk_activity_own_frame (activity, stand->stack.node);

  stand->frame = stk_activity_frame (activity, innermost);
  for (guint32 node = innermost; node != STK_NONE && !stand->stands;
       node = get_outer_own_frame (activity, node))
    if (get_share (activity, nodes, stk_activity_function (activity, node)) >= MOST_OF_THE_TIME)
      {
        stand->frame = stk_activity_frame (activity, node);
        stand->stands = TRUE;
      }
}

static gboolean
was_woken (const StkActivity *activity, const StkThreadActivity *thread, double start, double end)
{
  const StkCounters *counters = thread->process->recorded->counters;
  gint64 tid = stk_profile_thread (activity->profile, thread->id)->tid;
  guint runs = 0;

  for (guint i = 0; counters != NULL && i < counters->wakes->len; i++)
    {
      const StkWakes *wakes = &g_array_index (counters->wakes, StkWakes, i);

      if (wakes->tid == tid && wakes->time > MIN (start + CLOCK_LAG, (start + end) / 2)
          && wakes->time < end - activity->profile->interval)
        runs += MIN (wakes->runs, FEWEST_CHANGES);
    }
  return runs >= 2;
}

StkStand
stk_stand_find (const StkActivity *activity, StkThreadActivity *thread, double start, double end)
{
  g_autoptr (StkTally) nodes = stk_tally_new ();
  g_autoptr (StkTally) functions = stk_tally_new ();
  g_autoptr (StkTally) statuses = stk_tally_new ();
  const GArray *spans;
  guint32 previous = STK_NONE;
  guint n_changes = 0;
  double blocked = 0;
  StkStand stand = { thread };

  g_return_val_if_fail (activity != NULL && thread != NULL, (StkStand){ 0 });

  spans = stk_activity_spans (activity, thread);
  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      double seconds = get_overlap (span, start, end);

      if (seconds <= 0 || span->node == STK_ROOT)
        continue;
      stk_tally_add (nodes, span->node, seconds);
      stk_tally_add (functions, stk_activity_function (activity, span->node), seconds);
      if (stk_state_is_blocked (stk_profile_status (activity->profile, span->status)->state))
        blocked += seconds;
      n_changes += stk_activity_function (activity, span->node) != previous;
      previous = stk_activity_function (activity, span->node);
    }
  if (nodes->total == 0)
    return (StkStand){ 0 };

  stand.stack.node = stk_tally_top (nodes).key;
  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (span->node == stand.stack.node && get_overlap (span, start, end) > 0)
        stk_tally_add (statuses, span->status, get_overlap (span, start, end));
    }
  stand.stack.status = stk_tally_top (statuses).key;
  stand.stack_class = stk_activity_classify (activity, thread, stand.stack);
  find_place (activity, nodes, &stand);
  stand.asleep = blocked >= MOST_OF_THE_TIME * nodes->total
                 && !was_woken (activity, thread, start, end);
  stand.frozen = stand.asleep
                 || (blocked == 0 && stk_tally_top (nodes).weight >= NEARLY_ALL * nodes->total);
  stand.cycles = n_changes >= FEWEST_CHANGES
                 && stk_tally_top (functions).weight < BETTER_PART * functions->total;
  stand.varied = stand.cycles && functions->n_items >= FEWEST_FUNCTIONS;
  return stand;
}

static guint32
get_function (const StkScene *self, const StkStand *stand)
{
  return stk_profile_frame (self->activity->profile, stand->frame).function;
}

/* Visits */

static void
add_visits (const StkScene *self, const StkThreadActivity *thread, const guint8 *within,
            StkVisits *visits)
{
  const GArray *spans = stk_activity_spans (self->activity, thread);
  const StkSpan *all = (const StkSpan *) spans->data;

  for (guint first = 0, end; first < spans->len; first = MAX (end, first + 1))
    {
      StkSpan visit;

      for (end = first; end < spans->len && within[all[end].node]; end++)
        continue;
      if (end == first)
        continue;
      visit = (StkSpan){ all[first].start, all[end - 1].end };
      visits->n_others += thread != self->stand.thread
                          || get_overlap (&visit, self->start, self->end) <= 0;
      /* A function that holds the whole loop has been there all along. */
      if (visit.start < self->start - CLOCK_LAG || visit.end <= self->start)
        visits->n_before++;
      if (visit.end <= self->start)
        visits->longest_before = MAX (visits->longest_before, visit.end - visit.start);
    }
}

static StkVisits
count_visits (const StkScene *self, guint32 function)
{
  const StkProfile *profile = self->activity->profile;
  g_autofree guint8 *within = g_new0 (guint8, profile->trie.n_nodes);
  StkVisits visits = { 0 };

  for (guint32 node = STK_ROOT + 1; node < profile->trie.n_nodes; node++)
    within[node] = within[stk_profile_parent (profile, node)]
                   || stk_activity_function (self->activity, node) == function;
  for (guint32 id = 0; id < profile->threads->len; id++)
    add_visits (self, &self->activity->threads[id], within, &visits);
  return visits;
}

/* A helper that the steps call too says less than the new function that called it. */
static void
prefer_new_caller (StkScene *self)
{
  const StkActivity *activity = self->activity;
  gboolean is_outer = FALSE;

  self->visits = count_visits (self, get_function (self, &self->stand));
  for (guint32 node = stk_activity_own_frame (activity, self->stand.stack.node);
       node != STK_NONE && self->visits.n_before > 0; node = get_outer_own_frame (activity, node))
    {
      StkVisits visits = is_outer ? count_visits (self, stk_activity_function (activity, node))
                                  : self->visits;

      is_outer |= stk_activity_frame (activity, node) == self->stand.frame;
      if (visits.n_before > 0)
        continue;
      self->stand.frame = stk_activity_frame (activity, node);
      self->visits = visits;
    }
}

/* Peers */

static const StkPeers *
find_peers (const StkActivity *activity, const StkProcessActivity *process)
{
  for (guint i = 0; i < activity->peers->len; i++)
    if (g_ptr_array_find (((StkPeers *) activity->peers->pdata[i])->members, process, NULL))
      return activity->peers->pdata[i];
  return NULL;
}

/* The first is that of the thread which is known to have stood still. */
static GArray *
find_stands (const StkScene *self, const StkPeers *peers)
{
  GArray *stands = g_array_new (FALSE, FALSE, sizeof (StkStand));

  g_array_append_val (stands, self->stand);
  for (guint i = 0; peers != NULL && i < peers->members->len; i++)
    {
      const StkProcessActivity *peer = peers->members->pdata[i];
      StkStand stand = peer != self->stand.thread->process && peer->lead != NULL
                           ? stk_stand_find (self->activity, peer->lead, self->start, self->end)
                           : (StkStand){ 0 };

      if (stand.thread != NULL)
        g_array_append_val (stands, stand);
    }
  return stands;
}

static gboolean
is_in_collective (const StkScene *self, const StkStand *stand)
{
  return stk_stack_class_meets_peers (stand->stack_class)
         && stk_activity_status (self->activity, stand->stack)->state != STK_STATE_STOPPED;
}

/* Ranks that meet without a known collective wait where most of them are blocked. */
static guint32
find_meeting_place (const StkScene *self, const GArray *stands)
{
  g_autoptr (StkTally) functions = stk_tally_new ();

  for (guint i = 0; i < stands->len; i++)
    {
      const StkStand *stand = &g_array_index (stands, StkStand, i);
      StkPeerWait kind = stk_rate_peer_wait (stand->stack_class);

      if (is_in_collective (self, stand))
        return STK_NONE;
      if (stand->asleep && kind >= STK_PEER_WAIT_BLOCKED)
        stk_tally_add (functions, get_function (self, stand), 1 + kind / 100.0);
    }
  return stk_tally_top (functions).key;
}

static void
sort_peers (StkScene *self)
{
  const StkPeers *peers = find_peers (self->activity, self->stand.thread->process);
  g_autoptr (GArray) stands = find_stands (self, peers);
  gboolean meet = peers != NULL && peers->role == STK_ROLE_RANK;
  guint32 meeting_place = meet ? find_meeting_place (self, stands) : STK_NONE;
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (StkStand));

  for (guint i = 0; i < stands->len; i++)
    {
      const StkStand *stand = &g_array_index (stands, StkStand, i);

      if (!is_in_collective (self, stand) && get_function (self, stand) != meeting_place)
        g_array_append_vals (others, stand, 1);
      else if (meet)
        {
          g_ptr_array_add (self->waiters, stand->thread->process);
          self->waiting = *stand;
        }
    }
  /* If all of them wait, it is for the network, a device, or a rank that is not watched. */
  if (others->len == 0)
    g_ptr_array_set_size (self->waiters, 0);
  else if (meet)
    self->stand = g_array_index (others, StkStand, 0);

  for (guint i = 0; i < stands->len; i++)
    {
      const StkStand *stand = &g_array_index (stands, StkStand, i);

      if (stand->thread == self->stand.thread
          || (stand->stands && get_function (self, stand) == get_function (self, &self->stand)
              && stand->asleep == self->stand.asleep
              && (meet || stand->stack.node == self->stand.stack.node)
              && !g_ptr_array_find (self->waiters, stand->thread->process, NULL)))
        g_ptr_array_add (self->culprits, stand->thread->process);
    }
}

static void
find_worker (StkScene *self)
{
  for (guint32 i = 0; i < self->activity->n_processes && self->worker.thread == NULL; i++)
    {
      const StkProcessActivity *process = &self->activity->processes[i];
      StkStand stand;

      if (!stk_activity_is_child (process, self->stand.thread->process) || process->lead == NULL)
        continue;
      stand = stk_stand_find (self->activity, process->lead, self->start, self->end);
      if (stand.stands && stand.stack_class.own_frame != STK_NONE
          && !stk_stack_class_rests (stand.stack_class))
        self->worker = stand;
    }
}

StkProcessActivity *
stk_activity_find_process (const StkActivity *activity, const char *id)
{
  g_return_val_if_fail (activity != NULL, NULL);

  for (guint32 i = 0; id != NULL && i < activity->n_processes; i++)
    {
      g_autofree char *own = stk_process_dup_id (activity->processes[i].recorded->info);

      if (g_strcmp0 (own, id) == 0)
        return &activity->processes[i];
    }
  return NULL;
}

StkScene *
stk_scene_new (const StkActivity *activity, double start, double end, const char *id, gint64 tid)
{
  const StkProcessActivity *process = stk_activity_find_process (activity, id);
  StkStand stand = { 0 };
  StkScene *self;

  for (guint i = 0; process != NULL && i < process->threads->len; i++)
    {
      StkThreadActivity *thread = process->threads->pdata[i];

      if (stk_profile_thread (activity->profile, thread->id)->tid == tid)
        stand = stk_stand_find (activity, thread, start, end);
    }
  if (stand.thread == NULL)
    return NULL;

  self = g_new (StkScene, 1);
  *self = (StkScene){
    activity, start, end, stand, .culprits = g_ptr_array_new (), .waiters = g_ptr_array_new ()
  };
  sort_peers (self);
  prefer_new_caller (self);
  if (self->stand.stack_class.wait == STK_MEANING_LOADER)
    find_worker (self);
  return self;
}

void
stk_scene_free (StkScene *self)
{
  g_return_if_fail (self != NULL);

  g_ptr_array_unref (self->culprits);
  g_ptr_array_unref (self->waiters);
  g_free (self);
}

gboolean
stk_scene_runs_known_code (const StkScene *self)
{
  g_autoptr (StkTally) before = stk_tally_new ();
  const GArray *spans;
  double known = 0;

  g_return_val_if_fail (self != NULL, FALSE);

  spans = stk_activity_spans (self->activity, self->stand.thread);
  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (span->node == STK_ROOT)
        continue;
      if (span->end <= self->start)
        stk_tally_add (before, stk_activity_function (self->activity, span->node), 1);
      else if (stk_tally_get (before, stk_activity_function (self->activity, span->node)) > 0)
        known += MAX (get_overlap (span, self->start, self->end), 0);
    }
  return known >= (self->end - self->start) / 2;
}

/* The share of that time which the thread spent in the stack, or in any that it calls. */
static double
measure_stack (const StkScene *self, guint32 stack, double start, double end)
{
  const GArray *spans = stk_activity_spans (self->activity, self->stand.thread);
  double seconds = 0, within = 0;

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      double overlap = MAX (get_overlap (span, start, end), 0);
      guint32 node = span->node;

      while (overlap > 0 && node != STK_ROOT && node != stack)
        node = stk_profile_parent (self->activity->profile, node);
      seconds += overlap;
      within += node == stack ? overlap : 0;
    }
  return seconds > 0 ? within / seconds : 0;
}

/* Whether the call that holds the stretch took the better part of the time before it too. */
static gboolean
is_in_main_call (const StkScene *self)
{
  guint32 call = self->stand.stack.node;

  while (call != STK_ROOT && measure_stack (self, call, self->start, self->end) < BETTER_PART)
    call = stk_profile_parent (self->activity->profile, call);
  return measure_stack (self, call, -G_MAXDOUBLE, self->start) >= BETTER_PART;
}

gboolean
stk_scene_keeps_stepping (const StkScene *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (self->waiters->len > 0)
    return self->waiting.cycles;
  return self->stand.cycles
         && (self->stand.thread->process->recorded->info->role == STK_ROLE_RANK
             || is_in_main_call (self));
}

static gboolean
runs_event_loop (const StkActivity *activity, const StkThreadActivity *thread)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      guint32 node = stk_activity_stack (thread, i).node;

      if (activity->classes[node].in_task
          || stk_activity_is_in_call (activity, node, "run_forever"))
        return TRUE;
    }
  return FALSE;
}

/* Whether the thread was given a long call that is not among its usual ones. */
static gboolean
is_errand (const StkScene *self)
{
  guint32 outermost = self->stand.stack_class.own_frame;

  if (outermost == STK_NONE)
    return TRUE;
  while (get_outer_own_frame (self->activity, outermost) != STK_NONE)
    outermost = get_outer_own_frame (self->activity, outermost);
  return count_visits (self, stk_activity_function (self->activity, outermost)).n_others
         < FEWEST_CHANGES;
}

gboolean
stk_scene_is_in_background (const StkScene *self)
{
  const GPtrArray *threads;

  g_return_val_if_fail (self != NULL, FALSE);

  threads = self->stand.thread->process->threads;
  for (guint i = 0; i < threads->len; i++)
    {
      StkThreadActivity *thread = threads->pdata[i];
      StkStand stand;

      if (!thread->main || thread == self->stand.thread)
        continue;
      if (!self->stand.stack_class.in_task && runs_event_loop (self->activity, thread)
          && is_errand (self))
        return TRUE;
      if (!thread->working)
        continue;
      stand = stk_stand_find (self->activity, thread, self->start, self->end);
      return stand.thread != NULL && !stand.asleep && stand.stack_class.own_frame != STK_NONE
             && !stand.stack_class.in_task && !stk_stack_class_rests (stand.stack_class)
             && stk_activity_status (self->activity, stand.stack)->state != STK_STATE_GIL;
    }
  return FALSE;
}

double
stk_scene_get_excess (const StkScene *self, StkCounter counter)
{
  const StkCounters *counters;
  const StkCounterPoint *first, *before, *after;
  double rate = 0;

  g_return_val_if_fail (self != NULL && counter < STK_N_COUNTERS, 0);

  counters = self->stand.thread->process->recorded->counters;
  if (counters == NULL || counters->points->len == 0)
    return 0;
  first = before = after = stk_counters_point (counters, 0);
  for (guint i = 0; i < counters->points->len && after->time < self->end; i++)
    {
      after = stk_counters_point (counters, i);
      before = after->time <= self->start - START_LAG ? after : before;
    }
  if (before->time > first->time)
    rate = ((double) before->values[counter] - (double) first->values[counter])
           / (before->time - first->time);
  return (double) after->values[counter] - (double) before->values[counter]
         - rate * (after->time - before->time);
}
