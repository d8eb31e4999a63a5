#include "analysis/rules/peers/peer-waits.h"

#include "analysis/rules/waits.h"
#include "base/order.h"
#include "base/statistics.h"

/* Less than this of a process's time says nothing about a place. */
#define LEAST_SHARE 0.05
/* A kind of wait stands for a place if it has this much of the time there. */
#define KIND_SHARE 0.25
/* The share of its time that a straggler spends where the others wait: at most the first if that is
 * a meeting place, and more than the second if it is work. */
#define BRIEF_SHARE 0.06
#define WORK_SHARE 0.12
/* Places whose spreads are this close cannot be told apart by them. */
#define LIKE_SPREAD 0.75
/* A place with less of the widest spread is not where the time went. */
#define LEAST_SPREAD 0.3

/* A place where most peers spend more time than one of them. */
typedef struct
{
  guint32 frame;
  double spread;
  StkPeerWait kind;
  double least;  /* the share of the one that is there least */
  guint n_above; /* the peers that are there much more; with half, either half could be waiting */
} Candidate;

static const StkProcessActivity *
get_member (const StkPeerWaits *self, guint index)
{
  return g_ptr_array_index (self->members, index);
}

static guint32
get_place (const StkActivity *activity, guint32 node)
{
  return stk_activity_frame (activity, stk_activity_wait_frame (activity, node));
}

gboolean
stk_peer_waits_contain (const StkPeerWaits *self, const StkThreadActivity *thread, StkStack stack)
{
  StkStackClass stack_class = stk_activity_classify (self->activity, thread, stack);

  /* The stages of a pipeline meet between their passes, not in them. */
  if (stk_stack_class_meets_peers (stack_class))
    return !self->of_stages || stack_class.context != STK_MEANING_SYNC;
  /* A barrier also waits for its own lock, in frames that any other wait could have. */
  if (stack_class.computes
      || (self->kind == STK_PEER_WAIT_COLLECTIVE
          && self->activity->classes[stack.node].wait == STK_MEANING_NONE))
    return FALSE;
  return stk_tally_get (self->places, get_place (self->activity, stack.node)) > 0;
}

gboolean
stk_peer_waits_are_in (const StkPeerWaits *self, guint32 frame)
{
  const StkFrame *frames = (const StkFrame *) self->activity->profile->frames->data;

  for (guint32 i = 0; self->kind != STK_PEER_WAIT_COLLECTIVE && i < self->places->n_items; i++)
    if (frames[self->places->items[i].key].function == frames[frame].function)
      return TRUE;
  return FALSE;
}

static double
measure_member (const StkPeerWaits *self, const StkProcessActivity *process)
{
  const StkThreadActivity *lead = process->lead;
  double waiting = 0;

  for (guint i = 0; lead != NULL && i < lead->stacks->len; i++)
    if (stk_peer_waits_contain (self, lead, stk_activity_stack (lead, i)))
      waiting += stk_activity_stack (lead, i).weight;

  /* Where only running threads were sampled, what is missing was waiting. */
  if (!process->sees_waits)
    return 1 - ((lead != NULL ? lead->total : 0) - waiting) / process->ticks;
  return waiting / lead->total;
}

/* A coordinator that all others talk to waits for them on other lines than they wait for it. That
 * it is never on their line does not make it slow. */
static gboolean
is_hub (const StkPeerWaits *self, guint index, double usual)
{
  const StkThreadActivity *lead = get_member (self, index)->lead;
  StkPeerWait like_peers = index == 0 ? MIN (self->kind, STK_PEER_WAIT_SOCKET)
                                      : STK_PEER_WAIT_HANDOVER;
  double waiting = 0;

  if (self->kind == STK_PEER_WAIT_COLLECTIVE || g_array_index (self->shares, double, index) > 0)
    return FALSE;
  for (guint i = 0; i < lead->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (lead, i);

      if (stk_rate_peer_wait (stk_activity_classify (self->activity, lead, stack)) >= like_peers)
        waiting += stack.weight;
    }
  return waiting >= usual / 2 * lead->total;
}

static void
measure_members (StkPeerWaits *self)
{
  double usual;

  for (guint i = 0; i < self->members->len; i++)
    {
      double share = measure_member (self, get_member (self, i));

      g_array_append_val (self->shares, share);
    }
  usual = stk_quantile ((const double *) self->shares->data, self->shares->len, 0.5);
  for (guint i = self->members->len; i-- > 0;)
    if (is_hub (self, i, usual))
      {
        g_ptr_array_remove_index (self->members, i);
        g_array_remove_index (self->shares, i);
      }
}

/* Returns the usual share of time in collectives, and how far the shares lie apart. */
static double
weigh_collectives (StkPeerWaits *self, double *spread)
{
  g_autofree double *shares = g_new0 (double, self->members->len);
  double all = 0, in_backward = 0;

  for (guint i = 0; i < self->members->len; i++)
    {
      const StkThreadActivity *lead = get_member (self, i)->lead;

      for (guint j = 0; lead != NULL && j < lead->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (lead, j);
          StkStackClass stack_class = stk_activity_classify (self->activity, lead, stack);

          if (stk_stack_class_meets_peers (stack_class))
            shares[i] += stack.weight / lead->total;
          if (stack_class.context == STK_MEANING_COLLECTIVE)
            stk_tally_add (self->places, get_place (self->activity, stack.node), 1);
          self->of_stages |= stack_class.in_pipeline;
          if (stack_class.context == STK_MEANING_SYNC && !lead->traced)
            in_backward += stack.weight / lead->total;
        }
      all += shares[i];
    }
  self->may_be_computing = 2 * in_backward > all;
  *spread = stk_quantile (shares, self->members->len, 1)
            - stk_quantile (shares, self->members->len, 0);
  return stk_quantile (shares, self->members->len, 0.5);
}

/* Adds each place's share to `shares`, and to `kinds` by place and kind. */
static StkTally *
weigh_places (const StkActivity *activity, const StkThreadActivity *lead, StkTally **kinds)
{
  StkTally *shares = stk_tally_new ();

  for (guint i = 0; i < lead->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (lead, i);
      StkStackClass stack_class = stk_activity_classify (activity, lead, stack);
      guint32 place = get_place (activity, stack.node);

      /* Without a trace, any line of a trainer's could be one that waits for the GPU. */
      stack_class.native |= !lead->traced && lead->in_step > 0;
      stk_tally_add (shares, place, stack.weight / lead->total);
      stk_tally_add (kinds[stk_rate_peer_wait (stack_class)], place, stack.weight / lead->total);
    }
  return shares;
}

/* Some peers' waits go unrecognised, so the surest kind with a fair part of the time wins. */
static StkPeerWait
find_kind (StkTally *const *kinds, guint32 place, double total)
{
  if (stk_tally_get (kinds[STK_PEER_WAIT_SLEEP], place) >= KIND_SHARE * total)
    return STK_PEER_WAIT_SLEEP;
  for (StkPeerWait kind = STK_PEER_WAIT_HANDOVER; kind > STK_PEER_WAIT_NO; kind--)
    if (stk_tally_get (kinds[kind], place) >= KIND_SHARE * total)
      return kind;
  return STK_PEER_WAIT_NO;
}

static GArray *
find_candidates (const StkPeerWaits *self)
{
  guint n = self->members->len;
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  g_autoptr (GPtrArray) kinds = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_tally_free);
  g_autoptr (GPtrArray) tallies = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_tally_free);
  g_autoptr (StkTally) all = stk_tally_new ();
  g_autofree double *shares = g_new (double, n);

  for (StkPeerWait kind = STK_PEER_WAIT_NO; kind <= STK_PEER_WAIT_COLLECTIVE; kind++)
    g_ptr_array_add (kinds, stk_tally_new ());
  for (guint i = 0; i < n; i++)
    {
      StkTally *places = weigh_places (self->activity, get_member (self, i)->lead,
                                       (StkTally **) kinds->pdata);

      g_ptr_array_add (tallies, places);
      for (guint32 j = 0; j < places->n_items; j++)
        stk_tally_add (all, places->items[j].key, places->items[j].weight);
    }

  for (guint32 j = 0; j < all->n_items; j++)
    {
      Candidate candidate = { .frame = all->items[j].key };

      if (all->items[j].weight < LEAST_SHARE * n / 2)
        continue;
      for (guint i = 0; i < n; i++)
        shares[i] = stk_tally_get (g_ptr_array_index (tallies, i), candidate.frame);
      candidate.least = stk_quantile (shares, n, 0);
      candidate.spread = stk_quantile (shares, n, 0.5) - candidate.least;
      for (guint i = 0; i < n; i++)
        candidate.n_above += shares[i] > candidate.least + candidate.spread / 2;
      candidate.kind = find_kind ((StkTally **) kinds->pdata, candidate.frame,
                                  all->items[j].weight);
      if (candidate.spread >= LEAST_SHARE && candidate.kind != STK_PEER_WAIT_NO)
        g_array_append_val (candidates, candidate);
    }
  return candidates;
}

/* 1 if the peer that is there least only passes through, as at a meeting place; -1 if it works
 * there. */
static int
rate_brevity (const Candidate *candidate)
{
  if (candidate->least > WORK_SHARE)
    return -1;
  return candidate->least > 0 && candidate->least < BRIEF_SHARE;
}

/* Positive if `a` is more likely the wait than `b`, and 0 if nothing tells. */
static int
compare_candidates (const Candidate *a, const Candidate *b)
{
  int by_kind = (int) a->kind - (int) b->kind;
  int by_brevity = rate_brevity (a) - rate_brevity (b);
  gboolean unsure = MAX (a->kind, b->kind) <= STK_PEER_WAIT_SOCKET
                    && MIN (a->kind, b->kind) >= STK_PEER_WAIT_POSSIBLE;

  if (MIN (a->spread, b->spread) < LIKE_SPREAD * MAX (a->spread, b->spread))
    return by_kind != 0 ? by_kind : stk_compare_numbers (a->spread, b->spread);
  if (unsure && by_kind * by_brevity < 0)
    return 0;
  return by_kind != 0 ? by_kind : by_brevity;
}

/* Finds the line on which peers wait when no frame says so. The others spend much more time there
 * than a straggler does, while all spend about the same on shared work. */
static gboolean
choose_places (StkPeerWaits *self)
{
  g_autoptr (GArray) candidates = find_candidates (self);
  const Candidate *best = NULL;
  double widest = 0;

  for (guint i = 0; i < candidates->len; i++)
    widest = MAX (widest, g_array_index (candidates, Candidate, i).spread);
  for (guint i = 0; i < candidates->len; i++)
    {
      const Candidate *each = &g_array_index (candidates, Candidate, i);

      if (each->spread >= LEAST_SPREAD * widest
          && (best == NULL || compare_candidates (each, best) > 0))
        best = each;
    }
  if (best == NULL)
    return FALSE;

  self->kind = best->kind;
  for (guint i = 0; i < candidates->len; i++)
    {
      const Candidate *each = &g_array_index (candidates, Candidate, i);

      if (each == best || (each->kind == best->kind && best->kind >= STK_PEER_WAIT_SOCKET))
        stk_tally_add (self->places, each->frame, 1);
      else if (compare_candidates (each, best) == 0 && self->members->len == 2 * each->n_above)
        return FALSE;
    }
  return TRUE;
}

StkPeerWaits *
stk_peer_waits_new (const StkActivity *activity, GPtrArray *members, StkRole role)
{
  g_autoptr (StkPeerWaits) self = g_new0 (StkPeerWaits, 1);
  gboolean sees_waits = TRUE, waits_elsewhere, uses_collectives;
  double in_collectives, spread;

  self->activity = activity;
  self->members = g_ptr_array_ref (members);
  self->places = stk_tally_new ();
  self->shares = g_array_new (FALSE, FALSE, sizeof (double));
  for (guint i = 0; i < members->len; i++)
    sees_waits &= get_member (self, i)->sees_waits;

  in_collectives = weigh_collectives (self, &spread);
  /* With a GPU, the backward pass takes all ranks alike, and they wait where they next need a
   * value. */
  waits_elsewhere = sees_waits && self->may_be_computing && spread < LEAST_SHARE
                    && choose_places (self);
  uses_collectives = sees_waits ? in_collectives >= LEAST_SHARE
                                      || (role == STK_ROLE_RANK && spread >= 2 * LEAST_SHARE)
                                : in_collectives > 0 || role == STK_ROLE_RANK;
  if (!waits_elsewhere && uses_collectives)
    self->kind = STK_PEER_WAIT_COLLECTIVE;
  else if (!waits_elsewhere && (!sees_waits || !choose_places (self)))
    return NULL;

  measure_members (self);
  return g_steal_pointer (&self);
}

void
stk_peer_waits_free (StkPeerWaits *self)
{
  stk_tally_free (self->places);
  g_array_unref (self->shares);
  g_ptr_array_unref (self->members);
  g_free (self);
}
