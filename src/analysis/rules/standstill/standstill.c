#include "analysis/rules/standstill/standstill.h"

#include "analysis/rules/waits.h"

/* A stop counts if it fills this part of the recording, lasts this long, and is this many
 * times longer than any earlier stay in the same place. */
#define LEAST_PART 0.25
#define LEAST_SECONDS 1.0
#define TIMES_LONGER 4

/* The share of its time that a thread which stands still spends at one frame. A loop that polls
 * without a waiting frame is seen on its other lines now and then; a real wait is not. */
#define POLLING_SHARE 0.995
#define WAITING_SHARE 0.9999
/* With less than this at its last frame, it moved for a good part of the recording. */
#define EARLY_SHARE 0.85
/* A thread that uses this much of a core spins or computes. */
#define BUSY_CORES 0.5

/* A place's score orders it by sureness, then size, then kind. */
#define SCORE_IF_SURE 1e9
#define SCORE_OF_MEMBER 100.0

static void
free_place (gpointer data)
{
  g_ptr_array_unref (((StkPlace *) data)->members);
  g_free (data);
}

/* The weight of the last stay in `spans`, and of the longest earlier one in that place. */
static double
weigh_last_stay (const StkActivity *activity, const GArray *spans, double *longest_before)
{
  guint32 wait_frame = stk_activity_wait_frame (
      activity, g_array_index (spans, StkSpan, spans->len - 1).node);
  double stay = 0;

  *longest_before = 0;
  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (stk_activity_wait_frame (activity, span->node) == wait_frame)
        stay += span->weight;
      else
        {
          *longest_before = MAX (*longest_before, stay);
          stay = 0;
        }
    }
  return stay;
}

/* The stack of the thread's last stay, if that was out of the ordinary. */
static guint32
find_last_stop (const StkActivity *activity, const StkThreadActivity *thread)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  guint32 last = spans->len > 0 ? g_array_index (spans, StkSpan, spans->len - 1).node : STK_ROOT;
  double seconds = thread->process->recorded->seconds;
  double stay, longest_before;

  /* The end of a finished run is not a standstill. */
  if (thread->process->recorded->source != NULL || last == STK_ROOT)
    return STK_NONE;
  stay = weigh_last_stay (activity, spans, &longest_before);
  if (stay < LEAST_PART * thread->total || stay < TIMES_LONGER * longest_before
      || (seconds > 0 && stay / thread->total * seconds < LEAST_SECONDS))
    return STK_NONE;
  return last;
}

/* With very short steps, every sample is in the barrier. Only the wake-ups show that it is passed.
 */
static gboolean
was_woken (const StkActivity *activity, const StkThreadActivity *thread)
{
  StkStackClass stack_class = activity->classes[thread->usual];

  return stack_class.context == STK_MEANING_COLLECTIVE && stack_class.wait == STK_MEANING_QUEUE
         && !stack_class.own && stk_was_woken (activity, thread);
}

/* A tracer counts calls. One that was made again has returned, and torch.profiler writes only
 * those that have. */
static gboolean
has_returned (const StkActivity *activity, const StkThreadActivity *thread)
{
  guint32 least = stk_stack_class_meets_peers (activity->classes[thread->usual]) ? 1 : 2;

  for (guint i = 0; i < thread->stacks->len; i++)
    if (stk_activity_stack (thread, i).node == thread->usual)
      return stk_activity_stack (thread, i).calls >= least;
  return FALSE;
}

guint32
stk_standstill_find_stack (const StkActivity *activity, const StkProcessActivity *process)
{
  const StkThreadActivity *lead = process->lead;

  if (has_returned (activity, lead))
    return STK_NONE;
  if (stk_stall_is_long_sleep (&lead->stall))
    return lead->stall.stack.node;

  if (lead->steady >= (lead->waiting == 0 ? POLLING_SHARE : WAITING_SHARE) * lead->total)
    return was_woken (activity, lead) ? STK_NONE : lead->usual;
  return find_last_stop (activity, lead);
}

gboolean
stk_standstill_is_at_prompt (const StkActivity *activity, const StkProcessActivity *process)
{
  guint32 node = stk_standstill_find_stack (activity, process);

  return node != STK_NONE && activity->classes[node].in_debugger;
}

gboolean
stk_standstill_is_stopped (const StkActivity *activity, const StkProcessActivity *process)
{
  const StkThreadActivity *lead = process->lead;

  if (stk_standstill_is_at_prompt (activity, process))
    return TRUE;
  if (lead->traced)
    return lead->stall.stack.node != STK_NONE
           && stk_activity_status (activity, lead->stall.stack)->state == STK_STATE_STOPPED;
  return lead->clock != NULL && g_strcmp0 (lead->clock->state, "T") == 0;
}

const StkProcessActivity *
stk_standstill_find_loader_worker (const StkActivity *activity, const StkProcessActivity *process)
{
  guint32 node = stk_standstill_find_stack (activity, process);

  if (node == STK_NONE || activity->classes[node].context != STK_MEANING_LOADER)
    return NULL;
  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkProcessActivity *worker = &activity->processes[i];

      if (!worker->usable || worker->lead == NULL || worker->recorded->exited
          || !stk_activity_is_child (worker, process))
        continue;
      node = stk_standstill_find_stack (activity, worker);
      if (node != STK_NONE && activity->classes[node].in_worker
          && activity->classes[node].own_frame != STK_NONE)
        return worker;
    }
  return NULL;
}

/* The stack with the status that it had last. */
static StkStack
find_stop (const StkActivity *activity, const StkThreadActivity *lead, guint32 node)
{
  const GArray *spans = stk_activity_spans (activity, lead);

  return (StkStack){ node, .status = node == lead->usual || spans->len == 0
                                         ? lead->usual_status
                                         : g_array_index (spans, StkSpan, spans->len - 1).status };
}

/* A socket blocks while it waits, so a send or receive that spins for good is MPI's. */
static StkPeerWait
rate_stop (const StkActivity *activity, StkStack stop, StkStackClass stack_class)
{
  const char *call = stk_activity_status (activity, stop)->call;

  if (stack_class.native && stack_class.leaf == STK_MEANING_EXCHANGE && call != NULL
      && (g_ascii_strncasecmp (call, "send", 4) == 0 || g_str_equal (call, "recv")))
    return STK_PEER_WAIT_COLLECTIVE;
  return stk_rate_peer_wait (stack_class);
}

static void
add_to_place (StkStandstill *self, StkProcessActivity *process, guint32 node, GHashTable *by_frame)
{
  guint32 frame = stk_activity_frame (self->activity,
                                      stk_activity_wait_frame (self->activity, node));
  StkStack stop = find_stop (self->activity, process->lead, node);
  StkStackClass stack_class = stk_activity_classify (self->activity, process->lead, stop);
  StkPlace *place = g_hash_table_lookup (by_frame, GUINT_TO_POINTER (frame));

  if (place == NULL)
    {
      place = g_new (StkPlace, 1);
      *place = (StkPlace){ frame, node, stack_class, rate_stop (self->activity, stop, stack_class),
                           g_ptr_array_new () };
      g_ptr_array_add (self->places, place);
      g_hash_table_insert (by_frame, GUINT_TO_POINTER (frame), place);
    }
  g_ptr_array_add (place->members, process);
  self->late |= stk_activity_wait_frame (self->activity, node)
                    != stk_activity_wait_frame (self->activity, process->lead->usual)
                || process->lead->steady < EARLY_SHARE * process->lead->total;
}

/* MPI's finalizer runs after Python has shut down, and waits there for the other ranks. */
static gboolean
has_left_python (const StkProcessActivity *process)
{
  return process->lead == NULL
         && (process->recorded->outcome == STK_OUTCOME_NOT_PYTHON || process->recorded->total > 0);
}

static void
sort_processes (StkStandstill *self)
{
  g_autoptr (GHashTable) by_frame = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->peers->members->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (self->peers->members, i);

      /* Workers that come and go are no peers that went missing. */
      if (process->recorded->exited && process->recorded->joined
          && self->peers->role != STK_ROLE_RANK)
        continue;
      if (process->recorded->exited
          || (self->peers->role == STK_ROLE_RANK && has_left_python (process)))
        g_ptr_array_add (self->exited, process);
      else if (process->usable && process->sees_waits
               && stk_standstill_is_stopped (self->activity, process))
        g_ptr_array_add (self->stopped, process);
      else if (process->usable && process->sees_waits)
        {
          guint32 node = stk_standstill_find_stack (self->activity, process);

          if (node == STK_NONE)
            g_ptr_array_add (self->moving, process);
          else
            add_to_place (self, process, node, by_frame);
        }
    }
}

/* CUDA and MPI spin while they wait. Several ranks that never leave one line are all in such a
 * call, whatever its name. */
static gboolean
spins_for_peers (const StkStandstill *self, const StkPlace *place)
{
  return self->peers->role == STK_ROLE_RANK && place->kind == STK_PEER_WAIT_POSSIBLE
         && place->stack_class.native && place->members->len > 1;
}

static gboolean
surely_waits (const StkStandstill *self, const StkPlace *place)
{
  return place->kind == STK_PEER_WAIT_COLLECTIVE || spins_for_peers (self, place);
}

/* Sure waits first, then the larger group. Of two equal groups, the one in a backward pass or a
 * wait for a device is still training, so it is the one that waits. */
static double
score_place (const StkStandstill *self, const StkPlace *place)
{
  gboolean in_loop = place->stack_class.context == STK_MEANING_SYNC
                     || place->stack_class.context == STK_MEANING_DEVICE;

  /* A line that spins may be an MPI call just as a blocked one may be a socket. */
  StkPeerWait kind = place->kind == STK_PEER_WAIT_POSSIBLE ? STK_PEER_WAIT_BLOCKED : place->kind;

  if (kind == STK_PEER_WAIT_NO)
    return 0;
  return (surely_waits (self, place) ? SCORE_IF_SURE : 0) + SCORE_OF_MEMBER * place->members->len
         + 2 * kind + in_loop;
}

static const StkPlace *
choose_waiting (const StkStandstill *self)
{
  const StkPlace *best = NULL;
  double best_score = 0;

  for (guint i = 0; i < self->places->len; i++)
    {
      const StkPlace *place = g_ptr_array_index (self->places, i);
      double score = score_place (self, place);

      if (score > best_score)
        best = place;
      else if (score == best_score && place->kind != STK_PEER_WAIT_COLLECTIVE)
        best = NULL;
      best_score = MAX (best_score, score);
    }
  return best;
}

/* The first process may be a coordinator, which waits for the stuck one too but on another line. */
static gboolean
is_hub (const StkStandstill *self, const StkPlace *place, gboolean another_is_absent)
{
  const StkProcessActivity *process = g_ptr_array_index (place->members, 0);

  if (self->waiting->kind == STK_PEER_WAIT_COLLECTIVE || place->members->len > 1
      || process != g_ptr_array_index (self->peers->members, 0))
    return FALSE;
  if (another_is_absent)
    return place->kind >= MIN (self->waiting->kind, STK_PEER_WAIT_SOCKET);
  return place->kind >= STK_PEER_WAIT_SOCKET && place->kind == self->waiting->kind
         && place->stack_class.wait == self->waiting->stack_class.wait;
}

/* A rank whose main thread waits in the backward pass does its work on another. */
static guint32
find_helper_place (const StkActivity *activity, const StkProcessActivity *process)
{
  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      if (thread != process->lead && thread->steady == thread->total
          && thread->cores + thread->queued > BUSY_CORES)
        return stk_activity_frame (activity, stk_activity_wait_frame (activity, thread->usual));
    }
  return STK_NONE;
}

/* Where all stand at one place, those few whose other thread is elsewhere have gone astray. */
static void
split_by_helper_threads (StkStandstill *self)
{
  GPtrArray *members = self->waiting->members;
  g_autoptr (StkTally) places = stk_tally_new ();
  StkTallyItem usual;

  for (guint i = 0; i < members->len; i++)
    stk_tally_add (places, find_helper_place (self->activity, members->pdata[i]), 1);
  usual = stk_tally_top (places);
  for (guint i = members->len;
       usual.key != STK_NONE && 2 * usual.weight > places->total && i-- > 0;)
    if (find_helper_place (self->activity, members->pdata[i]) != usual.key)
      g_ptr_array_insert (self->absent, 0, g_ptr_array_steal_index (members, i));
}

static void
find_absent (StkStandstill *self)
{
  guint n_elsewhere = self->moving->len + self->exited->len + self->stopped->len;
  gboolean several = self->places->len + n_elsewhere > 2;

  for (guint i = 0; i < self->places->len; i++)
    n_elsewhere += self->places->pdata[i] != self->waiting
                   && !surely_waits (self, self->places->pdata[i]);
  g_ptr_array_extend (self->absent, self->stopped->len > 0 ? self->stopped : self->moving, NULL,
                      NULL);
  for (guint i = 0; i < self->places->len && self->stopped->len == 0; i++)
    {
      const StkPlace *place = g_ptr_array_index (self->places, i);

      /* With someone else to wait for, a collective on another line waits as well. */
      gboolean also_waits = surely_waits (self, place) && n_elsewhere > 0;

      if (place != self->waiting && !also_waits && !is_hub (self, place, several))
        g_ptr_array_extend (self->absent, place->members, NULL, NULL);
    }
  if (self->absent->len == 0 && self->exited->len == 0
      && self->waiting->kind == STK_PEER_WAIT_COLLECTIVE)
    split_by_helper_threads (self);
}

static GArray *
find_missing_ranks (const StkPeers *peers)
{
  GArray *missing = g_array_new (FALSE, FALSE, sizeof (int));
  int world_size = ((StkProcessActivity *) peers->members->pdata[0])->recorded->info->world_size;
  guint next = 0;

  if (peers->role != STK_ROLE_RANK || world_size > 2 * (int) peers->members->len)
    return missing;
  for (int rank = 0; rank < world_size; rank++)
    {
      gboolean found = FALSE;

      while (next < peers->members->len
             && ((StkProcessActivity *) peers->members->pdata[next])->recorded->info->rank <= rank)
        found = ((StkProcessActivity *) peers->members->pdata[next++])->recorded->info->rank
                == rank;
      if (!found)
        g_array_append_val (missing, rank);
    }
  return missing;
}

StkStandstill *
stk_standstill_new (const StkActivity *activity, const StkPeers *peers)
{
  StkStandstill *self = g_new (StkStandstill, 1);

  *self = (StkStandstill){
    .activity = activity,
    .peers = peers,
    .places = g_ptr_array_new_with_free_func (free_place),
    .moving = g_ptr_array_new (),
    .absent = g_ptr_array_new (),
    .stopped = g_ptr_array_new (),
    .exited = g_ptr_array_new (),
    .missing = find_missing_ranks (peers),
  };
  sort_processes (self);
  self->waiting = choose_waiting (self);
  if (self->waiting != NULL)
    find_absent (self);
  return self;
}

void
stk_standstill_free (StkStandstill *self)
{
  g_ptr_array_unref (self->places);
  g_ptr_array_unref (self->moving);
  g_ptr_array_unref (self->absent);
  g_ptr_array_unref (self->stopped);
  g_ptr_array_unref (self->exited);
  g_array_unref (self->missing);
  g_free (self);
}

double
stk_standstill_measure_late_stop (const StkStandstill *self)
{
  const StkThreadActivity *lead = ((StkProcessActivity *) self->waiting->members->pdata[0])->lead;
  const GArray *spans = stk_activity_spans (self->activity, lead);
  double longest_before, share;

  if (!self->late || spans->len == 0)
    return 0;
  share = lead->stall.seconds > 0
              ? lead->stall.seconds / lead->process->recorded->seconds
              : weigh_last_stay (self->activity, spans, &longest_before) / lead->total;
  return share < EARLY_SHARE ? share * lead->process->recorded->seconds : 0;
}
