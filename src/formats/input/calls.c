#include "config.h"

#include "formats/input/calls.h"

#include "formats/input/frames.h"
#include "formats/limits.h"

#include <glib/gi18n.h>

/* Writers round their times, so an overlap of up to this many nanoseconds is not worth a word. */
#define ROUNDING 1000

/* How far below the innermost call an end looks for the call of its name. */
#define MAX_SEARCH 16

typedef struct
{
  gint64 start, end;
  guint32 frame;
} Call;

typedef struct
{
  gint64 time;
  guint32 frame;
  gboolean begins;
} Edge;

struct StkCalls
{
  StkReader *reader;
  GArray *calls; /* Call */
  GArray *edges; /* Edge */
  gint64 first, last;
};

typedef struct
{
  guint32 node;
  gint64 end;
} OpenCall;

typedef struct
{
  StkReader *reader;
  StkNesting *nesting;
  guint32 thread;
  GArray *open; /* OpenCall, from the outermost */
  gint64 now;
} Sweep;

StkCalls *
stk_calls_new (StkReader *reader)
{
  StkCalls *self = g_new0 (StkCalls, 1);

  self->reader = reader;
  self->calls = g_array_new (FALSE, FALSE, sizeof (Call));
  self->edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  self->first = G_MAXINT64;
  self->last = G_MININT64;
  return self;
}

void
stk_calls_free (StkCalls *self)
{
  g_clear_pointer (&self->calls, g_array_unref);
  g_clear_pointer (&self->edges, g_array_unref);
  g_free (self);
}

static gboolean
accept_times (StkCalls *self, gint64 start, gint64 end)
{
  if (start < -STK_MAX_TIME || end > STK_MAX_TIME || end < start)
    {
      stk_reader_skip (self->reader, _ ("An event has no valid time or duration."));
      return FALSE;
    }
  self->first = MIN (self->first, start);
  self->last = MAX (self->last, end);
  return stk_reader_reserve (self->reader, STK_COST_EVENT);
}

void
stk_calls_add (StkCalls *self, guint32 frame, gint64 start, gint64 end)
{
  if (accept_times (self, start, end))
    g_array_append_vals (self->calls, &(Call){ start, end, frame }, 1);
}

void
stk_calls_begin (StkCalls *self, guint32 frame, gint64 time)
{
  if (accept_times (self, time, time))
    g_array_append_vals (self->edges, &(Edge){ time, frame, TRUE }, 1);
}

void
stk_calls_end (StkCalls *self, guint32 frame, gint64 time)
{
  if (accept_times (self, time, time))
    g_array_append_vals (self->edges, &(Edge){ time, frame, FALSE }, 1);
}

gint64
stk_calls_get_start (const StkCalls *self)
{
  return self->first;
}

static int
compare_edges (gconstpointer data_a, gconstpointer data_b)
{
  const Edge *a = data_a, *b = data_b;

  return (a->time > b->time) - (a->time < b->time);
}

/* Callers come before their callees. */
static int
compare_calls (gconstpointer data_a, gconstpointer data_b)
{
  const Call *a = data_a, *b = data_b;

  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  return (a->end < b->end) - (a->end > b->end);
}

/* The position in `open` of the call that an end belongs to. */
static guint
find_ending_call (const StkCalls *self, const GArray *open, guint32 frame)
{
  for (guint i = open->len; i > 0 && open->len - i < MAX_SEARCH; i--)
    if (g_array_index (self->calls, Call, g_array_index (open, guint, i - 1)).frame == frame)
      return i - 1;
  return open->len - 1;
}

static void
pair_edges (StkCalls *self, StkNesting *nesting)
{
  g_autoptr (GArray) edges = g_steal_pointer (&self->edges);
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint));

  g_array_sort (edges, compare_edges);
  for (guint i = 0; i < edges->len; i++)
    {
      Edge edge = g_array_index (edges, Edge, i);

      if (edge.begins)
        {
          g_array_append_val (open, self->calls->len);
          g_array_append_vals (self->calls, &(Call){ edge.time, self->last, edge.frame }, 1);
        }
      else if (open->len == 0)
        nesting->n_unmatched++;
      else
        {
          guint position = find_ending_call (self, open, edge.frame);

          g_array_index (self->calls, Call, g_array_index (open, guint, position)).end = edge.time;
          g_array_remove_index (open, position);
        }
    }
  nesting->n_unmatched += open->len;
}

static OpenCall *
get_innermost (const Sweep *sweep)
{
  return sweep->open->len > 0 ? &g_array_index (sweep->open, OpenCall, sweep->open->len - 1) : NULL;
}

/* Gives the time until `time` to the innermost call. */
static void
advance (Sweep *sweep, gint64 time)
{
  StkProfile *profile = sweep->reader->profile;
  const StkNesting *nesting = sweep->nesting;
  const OpenCall *call = get_innermost (sweep);

  if (time <= sweep->now)
    return;

  if (call != NULL)
    {
      double weight = (time - sweep->now) / nesting->per_unit;
      guint32 node = call->node;

      if (node == STK_ROOT)
        node = stk_profile_add_node (profile, node,
                                     stk_frames_add_symbol (profile, STK_UNTRACED_NAME, NULL));
      if (sweep->reader->options.skip_order)
        stk_profile_add_weight (profile, sweep->thread, node, weight, 0);
      else
        stk_profile_add_span (profile, sweep->thread, node,
                              (sweep->now - nesting->origin) / nesting->per_unit,
                              (time - nesting->origin) / nesting->per_unit, weight);
    }
  sweep->now = time;
}

static void
leave (Sweep *sweep)
{
  advance (sweep, get_innermost (sweep)->end);
  g_array_set_size (sweep->open, sweep->open->len - 1);
}

/* A call that only partly overlaps an open one goes to the side where most of it lies. */
static gboolean
lies_inside (Sweep *sweep, const Call *call, const OpenCall *open)
{
  gint64 inside = open->end - call->start, outside = call->end - open->end;

  if (MIN (inside, outside) > ROUNDING)
    sweep->nesting->n_overlapping++;
  return inside >= outside;
}

static void
enter (Sweep *sweep, const Call *call)
{
  StkProfile *profile = sweep->reader->profile;
  const OpenCall *caller;
  OpenCall entered;

  while ((caller = get_innermost (sweep)) != NULL && !lies_inside (sweep, call, caller))
    leave (sweep);
  advance (sweep, call->start);

  entered.node = caller != NULL ? caller->node : STK_ROOT;
  if (call->frame != STK_NONE)
    entered.node = stk_profile_add_node (profile, entered.node, call->frame);
  entered.end = caller != NULL ? MIN (call->end, caller->end) : call->end;
  g_array_append_val (sweep->open, entered);
  if (sweep->nesting->counted && call->frame != STK_NONE)
    stk_profile_add_weight (profile, sweep->thread, entered.node, 0, 1);
}

void
stk_calls_nest (StkCalls *self, guint32 thread, StkNesting *nesting)
{
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (OpenCall));
  Sweep sweep = { self->reader, nesting, thread, open, self->first };

  if (g_cancellable_is_cancelled (self->reader->cancellable)
      || !stk_reader_check_memory (self->reader))
    return;

  stk_reader_give_up_order_if_crowded (self->reader);
  pair_edges (self, nesting);
  g_array_sort (self->calls, compare_calls);
  for (guint i = 0; i < self->calls->len && stk_reader_check_depth (self->reader, open->len); i++)
    enter (&sweep, &g_array_index (self->calls, Call, i));
  while (open->len > 0)
    leave (&sweep);
  g_clear_pointer (&self->calls, g_array_unref);
}

void
stk_nesting_warn (const StkNesting *self, StkReader *reader)
{
  if (self->n_unmatched > 0)
    stk_reader_warn (reader,
                     ngettext ("%lu call lacks its beginning or its end. Open calls were closed "
                               "at the last event of their thread.",
                               "%lu calls lack their beginning or their end. Open calls were "
                               "closed at the last event of their thread.",
                               self->n_unmatched),
                     self->n_unmatched);
  if (self->n_overlapping > 0)
    stk_reader_warn (reader,
                     ngettext ("%lu call overlapped another and was shortened to fit.",
                               "%lu calls overlapped others and were shortened to fit.",
                               self->n_overlapping),
                     self->n_overlapping);
}
