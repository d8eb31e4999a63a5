#include "model/profile/steps.h"

#include "base/order.h"
#include "base/statistics.h"

#include <math.h>

/* A pass is timed by seeing the thread both on the line and off it, so each of the two needs this
 * much of the time. */
#define LEAST_SHARE 0.06
#define MOST_LINES 32
#define FEWEST_STEPS 4

/* A stay that lasts a single tick suggests that shorter ones fell between the ticks. If no more
 * than this share of the stays are like that, every pass was seen. */
#define MOST_SINGLE_TICKS 0.12

/* Otherwise the steps count only if they are more regular than chance would make them:
 * REGULAR_SHARE of them lie within REGULAR_WITHIN of the median, which is at least SHORTEST_TICKS
 * long. */
#define REGULAR_SHARE 0.7
#define REGULAR_WITHIN 0.2
#define SHORTEST_TICKS 4.5
/* Ticks are jittered, so one tick can be this long. */
#define LONGEST_TICK 1.5
/* No more passes than this are taken to be missed in a row. */
#define MOST_MISSED 2

/* A loop that waits this much for work does not run as fast as it can. */
#define SERVING_IDLE_SHARE 0.05

typedef struct
{
  guint32 node;
  guint depth;
  double weight;
  guint32 callee;
  double callee_weight;
} Line;

/* A line as the spans go by. */
typedef struct
{
  GArray *steps; /* double */
  double entered;
  double changed;
  guint n_stays; /* on the line or off it */
  guint n_single_ticks;
} Tracker;

static guint
get_depth (const StkProfile *profile, guint32 node)
{
  guint depth = 0;

  for (; node != STK_ROOT; node = stk_profile_parent (profile, node))
    depth++;
  return depth;
}

static Line *
get_line (GArray *lines, GHashTable *positions, guint32 node, guint depth)
{
  guint position = GPOINTER_TO_UINT (g_hash_table_lookup (positions, GUINT_TO_POINTER (node)));

  if (position == 0)
    {
      g_array_append_vals (lines, &(Line){ node, depth, .callee = STK_NONE }, 1);
      g_hash_table_insert (positions, GUINT_TO_POINTER (node),
                           GUINT_TO_POINTER (position = lines->len));
    }
  return &g_array_index (lines, Line, position - 1);
}

static int
outermost_first (gconstpointer a, gconstpointer b)
{
  const Line *x = a, *y = b;

  return x->depth != y->depth ? stk_compare_numbers (x->depth, y->depth)
                              : stk_compare_numbers (y->weight, x->weight);
}

static GArray *
choose_lines (const StkProfile *profile, const StkThread *thread)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Line));
  g_autoptr (GHashTable) positions = g_hash_table_new (NULL, NULL);
  GArray *chosen = g_array_new (FALSE, FALSE, sizeof (Line));

  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = g_array_index (thread->stacks, StkStack, i);
      guint depth = get_depth (profile, stack.node);

      for (guint32 node = stack.node; node != STK_ROOT; node = stk_profile_parent (profile, node))
        get_line (all, positions, node, depth--)->weight += stack.weight;
    }
  for (guint i = 0; i < all->len; i++)
    {
      Line line = g_array_index (all, Line, i);
      Line *caller = line.depth > 1
                         ? get_line (all, positions, stk_profile_parent (profile, line.node), 0)
                         : NULL;

      if (caller != NULL && line.weight > caller->callee_weight)
        {
          caller->callee = stk_profile_leaf (profile, line.node).function;
          caller->callee_weight = line.weight;
        }
    }
  for (guint i = 0; i < all->len; i++)
    {
      Line line = g_array_index (all, Line, i);
      const Line *caller = line.depth > 1 ? get_line (all, positions,
                                                      stk_profile_parent (profile, line.node), 0)
                                          : NULL;

      /* A line that holds nearly all of its caller's time is entered when that is. */
      if (line.weight >= LEAST_SHARE * thread->total
          && line.weight <= (1 - LEAST_SHARE) * (caller != NULL ? caller->weight : thread->total))
        g_array_append_val (chosen, line);
    }
  g_array_sort (chosen, outermost_first);
  return g_array_set_size (chosen, MIN (chosen->len, MOST_LINES));
}

/* One bit for each of the lines that the stack is on. */
static guint32
find_lines_of (const StkProfile *profile, const GArray *lines, GHashTable *known, guint32 leaf)
{
  gpointer value;
  guint32 bits = 0;
  guint depth, next = lines->len;

  if (g_hash_table_lookup_extended (known, GUINT_TO_POINTER (leaf), NULL, &value))
    return GPOINTER_TO_UINT (value);
  depth = get_depth (profile, leaf);
  for (guint32 node = leaf; node != STK_ROOT; node = stk_profile_parent (profile, node), depth--)
    for (; next > 0 && g_array_index (lines, Line, next - 1).depth >= depth; next--)
      bits |= (guint32) (g_array_index (lines, Line, next - 1).node == node) << (next - 1);
  g_hash_table_insert (known, GUINT_TO_POINTER (leaf), GUINT_TO_POINTER (bits));
  return bits;
}

static void
note_change (Tracker *self, double time, gboolean enters, double tick)
{
  self->n_stays += !isnan (self->changed);
  self->n_single_ticks += time - self->changed < LONGEST_TICK * tick;
  self->changed = time;
  if (enters && !isnan (self->entered))
    g_array_append_vals (self->steps, &(double){ time - self->entered }, 1);
  if (enters)
    self->entered = time;
}

static void
follow_spans (const StkProfile *profile, const StkThread *thread, const GArray *lines,
              Tracker *trackers)
{
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  guint32 before = 0;

  for (guint i = 0; i < thread->spans->len; i++)
    {
      const StkSpan *span = &g_array_index (thread->spans, StkSpan, i);
      guint32 now;

      if (i > 0 && (stk_profile_status (profile, span->status)->flags & STK_SAMPLE_TORN))
        continue;
      now = find_lines_of (profile, lines, known, span->node);
      for (guint j = 0; i > 0 && now != before && j < lines->len; j++)
        if ((now ^ before) >> j & 1)
          note_change (&trackers[j], span->start, (now >> j & 1) != 0, profile->interval);
      before = now;
    }
}

static gboolean
is_near (double step, double usual, double tick)
{
  return fabs (step - usual) <= MAX (REGULAR_WITHIN * usual, LONGEST_TICK * tick);
}

/* A gap of two or three steps hides passes that were missed. Any other length is one step with a
 * pause. */
static double
count_passes (const GArray *gaps, double usual, double tick)
{
  double count = 0;

  for (guint i = 0; i < gaps->len; i++)
    {
      double gap = g_array_index (gaps, double, i), n = round (gap / usual);

      count += n > 1 && n <= 1 + MOST_MISSED && is_near (gap - (n - 1) * usual, usual, tick) ? n
                                                                                             : 1;
    }
  return count;
}

static gboolean
time_steps (const Tracker *tracker, double tick, StkSteps *result)
{
  const double *steps = (const double *) tracker->steps->data;
  guint n = tracker->steps->len, n_regular = 0;
  double median, sum = 0, regular_sum = 0, squares = 0;
  gboolean all_seen = tracker->n_single_ticks <= MOST_SINGLE_TICKS * tracker->n_stays;

  if (n < FEWEST_STEPS)
    return FALSE;
  median = stk_quantile (steps, n, 0.5);
  for (guint i = 0; i < n; i++)
    {
      gboolean regular = is_near (steps[i], median, tick);

      n_regular += regular;
      regular_sum += regular ? steps[i] : 0;
      sum += steps[i];
      squares += steps[i] * steps[i];
      result->longest = MAX (result->longest, steps[i]);
    }
  if (!all_seen && (n_regular < REGULAR_SHARE * n || median < SHORTEST_TICKS * tick))
    return FALSE;

  result->n_steps = n;
  result->usual = n_regular >= REGULAR_SHARE * n ? regular_sum / n_regular : sum / n;
  result->mean = sum / (all_seen ? n : count_passes (tracker->steps, result->usual, tick));
  result->error = sqrt (MAX (squares / n - sum * sum / n / n, 0) / (n - 1));
  return TRUE;
}

static gboolean
has_own_frame (const StkProfile *profile, guint32 node)
{
  for (; node != STK_ROOT; node = stk_profile_parent (profile, node))
    if (!stk_profile_function (profile, stk_profile_leaf (profile, node).function)->library)
      return TRUE;
  return FALSE;
}

static void
weigh_waits (StkLoop *self, const StkProfile *profile, const StkThread *thread)
{
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = g_array_index (thread->stacks, StkStack, i);
      const StkStatus *status = stk_profile_status (profile, stack.status);

      if (status->state == STK_STATE_QUEUED)
        self->queued += stack.weight / thread->total;
      if (status->state == STK_STATE_WAITING
          && ((status->wait.flags & STK_WAIT_LISTENING) || !has_own_frame (profile, stack.node)))
        self->idle += stack.weight / thread->total;
    }
}

StkLoop *
stk_loop_find (const StkProfile *profile, guint32 id)
{
  Tracker trackers[MOST_LINES];
  g_autoptr (GArray) lines = NULL;
  const StkThread *thread;
  StkLoop *self;

  g_return_val_if_fail (profile != NULL && id < profile->threads->len, NULL);

  thread = stk_profile_thread (profile, id);
  self = g_new0 (StkLoop, 1);
  self->lines = g_array_new (FALSE, FALSE, sizeof (StkSteps));
  /* Only a trace has true times. */
  if (thread->spans->len < 2 * FEWEST_STEPS
      || g_array_index (thread->spans, StkSpan, 0).status == 0)
    return self;

  self->seconds = g_array_index (thread->spans, StkSpan, thread->spans->len - 1).end
                  - g_array_index (thread->spans, StkSpan, 0).start;
  weigh_waits (self, profile, thread);
  lines = choose_lines (profile, thread);
  for (guint i = 0; i < lines->len; i++)
    trackers[i] = (Tracker){ g_array_new (FALSE, FALSE, sizeof (double)), NAN, NAN };
  follow_spans (profile, thread, lines, trackers);
  for (guint i = 0; i < lines->len; i++)
    {
      const Line *line = &g_array_index (lines, Line, i);
      StkSteps steps = { line->node, line->callee, line->depth, line->weight / thread->total };

      if (time_steps (&trackers[i], profile->interval, &steps))
        g_array_append_val (self->lines, steps);
      g_array_unref (trackers[i].steps);
    }
  return self;
}

void
stk_loop_free (StkLoop *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->lines);
  g_free (self);
}

/* The outermost line that is passed most often, since others may be passed only every so many
 * steps. */
const StkSteps *
stk_loop_get_steps (const StkLoop *self)
{
  const StkSteps *best = NULL;

  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->lines->len; i++)
    {
      const StkSteps *steps = &g_array_index (self->lines, StkSteps, i);

      if (best == NULL
          || (steps->depth == best->depth && steps->usual < best->usual * (1 - REGULAR_WITHIN)))
        best = steps;
    }
  return best;
}

gboolean
stk_loop_serves (const StkLoop *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->idle >= SERVING_IDLE_SHARE;
}
