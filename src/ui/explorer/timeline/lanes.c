#include "config.h"

#include "ui/explorer/timeline/lanes.h"

#include "analysis/summary/categories.h"
#include "analysis/summary/like-processes.h"
#include "base/order.h"
#include "model/profile/flame.h"
#include "ui/explorer/common/figures.h"

#include <glib/gi18n.h>
#include <math.h>

/* Lanes start open while that takes no more rows than this for each, or in all. */
#define SHALLOW_DEPTH 6
#define ROOMY_ROWS 40

/* The narrowest box, in pixels. */
#define STEP 2

static StkProfile *
profile_of (const StkLanes *self)
{
  return self->report->capture->profile;
}

static StkLane *
lane_at (const StkLanes *self, guint index)
{
  return &g_array_index (self->lanes, StkLane, index);
}

/* The row above its first level. */
static guint
get_base_row (const StkLane *lane)
{
  return lane->first_row + (lane->has_states ? 1 : 0);
}

static guint
count_lane_rows (const StkLane *lane)
{
  return (lane->has_states ? 2 : 1) + (lane->open ? MAX (lane->depth, 1) : 1);
}

static void
count_rows (StkLanes *self)
{
  self->n_rows = 0;
  for (guint i = 0; i < self->lanes->len; i++)
    {
      lane_at (self, i)->first_row = self->n_rows;
      self->n_rows += count_lane_rows (lane_at (self, i));
    }
}

StkLanes *
stk_lanes_new (const StkViewState *state)
{
  g_return_val_if_fail (state != NULL, NULL);

  StkLanes self = { stk_report_ref (state->report), stk_query_copy (&state->query),
                    state->merge_like, g_array_new (FALSE, FALSE, sizeof (StkLane)) };

  return g_memdup2 (&self, sizeof self);
}

static int
compare_lanes (gconstpointer a, gconstpointer b)
{
  return stk_compare_numbers (((const StkLane *) a)->thread->process,
                              ((const StkLane *) b)->thread->process);
}

/* For each process, how many its lanes stand for. Of like ones, the first chosen stands for all
 * that are chosen. */
static guint *
count_represented (const StkLanes *self)
{
  guint *counts = g_new0 (guint, self->report->capture->processes->len);
  g_autoptr (GPtrArray)
      rows = self->merge_like ? stk_like_processes_list (self->report->analysis, 1) : NULL;

  for (guint i = 0; i < self->query->threads->len; i++)
    counts[stk_profile_thread (profile_of (self), g_array_index (self->query->threads, guint32, i))
               ->process] = 1;
  for (guint i = 0; rows != NULL && i < rows->len; i++)
    {
      const GArray *members = g_ptr_array_index (rows, i);
      guint *first = NULL;

      for (guint j = 0; j < members->len; j++)
        {
          guint *count = &counts[g_array_index (members, guint32, j)];

          if (first == NULL)
            first = *count > 0 ? count : NULL;
          else
            {
              *first += *count;
              *count = 0;
            }
        }
    }
  return counts;
}

void
stk_lanes_measure (StkLanes *self)
{
  g_return_if_fail (self != NULL);

  const StkProfile *profile = profile_of (self);
  g_autofree guint *represented = count_represented (self);
  guint all_rows = 0;

  self->kept = g_new0 (guint32, profile->trie.n_nodes);
  self->depths = g_new0 (guint32, profile->trie.n_nodes);
  for (guint32 i = 1; i < profile->trie.n_nodes; i++)
    {
      gboolean kept = stk_query_keeps (
          self->query, stk_profile_function (profile, stk_profile_leaf (profile, i).function));

      self->kept[i] = kept ? i : self->kept[stk_profile_parent (profile, i)];
      self->depths[i] = self->depths[stk_profile_parent (profile, i)] + (kept ? 1 : 0);
    }
  for (guint i = 0; i < self->query->threads->len; i++)
    {
      guint32 id = g_array_index (self->query->threads, guint32, i);
      StkLane lane = { stk_profile_thread (profile, id), id };

      if (represented[lane.thread->process] == 0)
        continue;
      lane.n_alike = represented[lane.thread->process] - 1;
      for (guint j = 0; j < lane.thread->stacks->len; j++)
        {
          StkStack stack = g_array_index (lane.thread->stacks, StkStack, j);

          lane.depth = MAX (lane.depth, self->depths[stack.node]);
          lane.has_states |= stk_profile_status (profile, stack.status)->state != STK_STATE_UNKNOWN;
        }
      all_rows += lane.depth + 1;
      if (lane.thread->spans->len > 0)
        g_array_append_val (self->lanes, lane);
    }
  g_array_sort (self->lanes, compare_lanes);
  for (guint i = 0; i < self->lanes->len; i++)
    lane_at (self, i)->open = self->lanes->len == 1 || all_rows <= ROOMY_ROWS
                              || lane_at (self, i)->depth <= SHALLOW_DEPTH;
  count_rows (self);
}

void
stk_lanes_free (StkLanes *self)
{
  g_return_if_fail (self != NULL);

  stk_report_unref (self->report);
  stk_query_free (self->query);
  g_array_unref (self->lanes);
  g_free (self->kept);
  g_free (self->depths);
  g_free (self);
}

gboolean
stk_lanes_fit (const StkLanes *self, const StkViewState *state)
{
  g_return_val_if_fail (self != NULL && state != NULL, FALSE);

  const StkQuery *query = &state->query;
  const GArray *a = self->query->threads, *b = query->threads;

  return state->merge_like == self->merge_like && query->python_only == self->query->python_only
         && query->hide_libraries == self->query->hide_libraries && a->len == b->len
         && (a->len == 0 || memcmp (a->data, b->data, a->len * sizeof (guint32)) == 0);
}

void
stk_lanes_toggle (StkLanes *self, StkLane *lane)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (lane != NULL);

  lane->open = !lane->open;
  count_rows (self);
}

StkLane *
stk_lanes_find (const StkLanes *self, guint row)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->lanes->len; i++)
    if (row - lane_at (self, i)->first_row < count_lane_rows (lane_at (self, i)))
      return lane_at (self, i);
  return NULL;
}

/* With the frames that the query drops. */
static StkStack
stack_at (const StkLanes *self, const StkLane *lane, double time)
{
  const GArray *spans = lane->thread->spans;
  guint index = stk_spans_find (spans, time);

  if (index == spans->len || g_array_index (spans, StkSpan, index).start > time)
    return (StkStack){ STK_ROOT };
  return stk_span_get_stack (&g_array_index (spans, StkSpan, index));
}

static guint32
caller_of (const StkLanes *self, guint32 node)
{
  return self->kept[stk_profile_parent (profile_of (self), node)];
}

/* The frame of `stack` that a lane shows at `level`, which counts from 1. */
static guint32
frame_at (const StkLanes *self, const StkLane *lane, guint32 stack, guint level)
{
  while (lane->open && self->depths[stack] > level)
    stack = caller_of (self, stack);
  return level == 0 || (lane->open && self->depths[stack] < level) ? STK_ROOT : stack;
}

guint32
stk_lanes_find_node (const StkLanes *self, guint row, double time)
{
  g_return_val_if_fail (self != NULL, STK_ROOT);

  const StkLane *lane = stk_lanes_find (self, row);

  if (lane == NULL || row <= get_base_row (lane))
    return STK_ROOT;
  return frame_at (self, lane, self->kept[stack_at (self, lane, time).node],
                   row - get_base_row (lane));
}

const StkStatus *
stk_lanes_find_status (const StkLanes *self, guint row, double time)
{
  g_return_val_if_fail (self != NULL, NULL);

  const StkLane *lane = stk_lanes_find (self, row);
  const StkStatus *status;

  if (lane == NULL || !lane->has_states || row != get_base_row (lane))
    return NULL;
  status = stk_profile_status (profile_of (self), stack_at (self, lane, time).status);
  return status->state != STK_STATE_UNKNOWN ? status : NULL;
}

/* Whether a row of states shows them as one. */
static gboolean
look_alike (const StkLanes *self, guint32 first, guint32 second)
{
  const StkStatus *a = stk_profile_status (profile_of (self), first);
  const StkStatus *b = stk_profile_status (profile_of (self), second);

  return a->state == b->state
         && (a->state != STK_STATE_WAITING
             || (a->wait.kind == b->wait.kind && a->wait.target == b->wait.target));
}

static guint32
function_of (const StkLanes *self, guint32 node)
{
  return node == STK_ROOT ? STK_NONE : stk_profile_leaf (profile_of (self), node).function;
}

/* Whether `next` goes on with the call that `span` is in; at level 0, with its state. */
static gboolean
continues (const StkLanes *self, const StkLane *lane, guint level, const StkSpan *span,
           const StkSpan *next)
{
  guint32 a = frame_at (self, lane, self->kept[span->node], level);
  guint32 b = frame_at (self, lane, self->kept[next->node], level);

  return next->start - span->end <= 1e-9 * fabs (span->end)
         && (level == 0 ? look_alike (self, span->status, next->status)
                        : function_of (self, a) == function_of (self, b));
}

void
stk_lanes_find_extent (const StkLanes *self, guint row, double time, double *start, double *end)
{
  g_return_if_fail (self != NULL);

  const StkLane *lane = stk_lanes_find (self, row);
  const StkSpan *spans = &g_array_index (lane->thread->spans, StkSpan, 0);
  guint first = stk_spans_find (lane->thread->spans, time), last = first,
        level = row - get_base_row (lane);

  while (first > 0 && continues (self, lane, level, &spans[first - 1], &spans[first]))
    first--;
  while (last + 1 < lane->thread->spans->len
         && continues (self, lane, level, &spans[last], &spans[last + 1]))
    last++;
  *start = spans[first].start;
  *end = spans[last].end;
}

char *
stk_lanes_dup_name (const StkLanes *self, const StkLane *lane)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (lane != NULL, NULL);

  const StkCapture *capture = self->report->capture;
  g_autofree char *thread = stk_format_thread (lane->thread);
  const char *process = stk_report_get_label (self->report,
                                              stk_capture_process (capture, lane->thread->process));
  g_autofree char *name = NULL;

  if (capture->processes->len == 1)
    return g_steal_pointer (&thread);
  name = g_strjoin (" · ", process, *lane->thread->name || lane->thread->tid >= 0 ? thread : NULL,
                    NULL);
  if (lane->n_alike == 0)
    return g_steal_pointer (&name);
  /* Translators: %s names a process and its thread. */
  return g_strdup_printf (ngettext ("%s (%u like process is not shown)",
                                    "%s (%u like processes are not shown)", lane->n_alike),
                          name, lane->n_alike);
}

/* What a box shows. Neighbouring columns that show the same are one box. */
typedef struct
{
  guint32 function;
  guint32 fill;
} Content;

static Content
find_content (const StkLanes *self, const StkLane *lane, const StkLanesView *view, StkStack stack,
              guint32 node)
{
  const StkAnalysis *analysis = self->report->analysis;
  gboolean dark = view->painter->dark;
  Content content = { function_of (self, node) };

  if (node == STK_ROOT)
    return content;
  if (view->colouring == STK_COLOUR_BY_CATEGORY)
    content.fill = stk_palette_category (node == self->kept[stack.node]
                                             ? stk_categories_of_stack (analysis, lane->id, stack)
                                             : stk_categories_of_caller (analysis, node),
                                         dark);
  else
    content.fill = stk_fills_get (view->fills, content.function, dark);
  return content;
}

static graphene_rect_t
get_box (const StkLanesView *view, int left, int right, double top)
{
  return stk_rect (left, top, right - left > STEP ? right - left - 1 : STEP, view->row_height - 1);
}

static void
draw_status (const StkLanesView *view, const StkStatus *status, graphene_rect_t box)
{
  g_autofree char *wait = status->state == STK_STATE_WAITING && box.size.width > 10 * STEP
                              ? stk_status_describe (status)
                              : NULL;

  if (status->state != STK_STATE_UNKNOWN)
    stk_painter_frame (view->painter, box,
                       stk_flame_state_colour (status->state, view->painter->dark), FALSE,
                       wait != NULL ? wait : stk_state_get_label (status->state));
}

static void
draw_states (const StkLanes *self, const StkLane *lane, const StkLanesView *view,
             const StkStack *stacks, int n_columns)
{
  double top = view->top + (double) get_base_row (lane) * view->row_height;

  for (int first = 0, i = 1; i <= n_columns; i++)
    if (i == n_columns || !look_alike (self, stacks[first].status, stacks[i].status))
      {
        draw_status (view, stk_profile_status (profile_of (self), stacks[first].status),
                     get_box (view, first * STEP, MIN (i * STEP, view->width), top));
        first = i;
      }
}

static void
draw_box (const StkLanes *self, const StkLanesView *view, Content content, int left, int right,
          double top)
{
  guint32 function = content.function;
  graphene_rect_t box = get_box (view, left, right, top);

  if (function == STK_NONE)
    return;

  stk_painter_frame (
      view->painter, box, content.fill, view->matches != NULL && !view->matches[function],
      stk_painter_fit_name (view->painter, stk_profile_function (profile_of (self), function),
                            box.size.width));
  if (function == view->selected)
    stk_painter_fill (view->painter, stk_rect (left, top + box.size.height - 3, box.size.width, 3),
                      view->painter->ink);
}

/* Looks at the middle of each column of pixels, so the cost does not grow with the recording.
 * Levels go from the innermost, so that each stack is walked once. */
static void
draw_levels (const StkLanes *self, const StkLane *lane, const StkLanesView *view)
{
  int n_columns = view->width / STEP + 1;
  g_autofree StkStack *stacks = g_new (StkStack, n_columns);
  g_autofree guint32 *frames = g_new (guint32, n_columns);
  guint last = MIN (lane->first_row + count_lane_rows (lane) - 1, view->last_row);

  for (int i = 0; i < n_columns; i++)
    {
      stacks[i] = stack_at (self, lane, view->start + (i + 0.5) * STEP / view->scale);
      frames[i] = self->kept[stacks[i].node];
    }
  if (lane->has_states)
    draw_states (self, lane, view, stacks, n_columns);
  for (guint row = last; row > get_base_row (lane) && row >= view->first_row; row--)
    {
      double top = view->top + (double) row * view->row_height;
      Content current = { STK_NONE };
      int left = 0;

      for (int i = 0; i < n_columns; i++)
        {
          guint32 node = frame_at (self, lane, frames[i], row - get_base_row (lane));
          Content content = find_content (self, lane, view, stacks[i], node);

          frames[i] = node != STK_ROOT ? node : frames[i];
          if (content.function == current.function && content.fill == current.fill)
            continue;
          draw_box (self, view, current, left, i * STEP, top);
          current = content;
          left = i * STEP;
        }
      draw_box (self, view, current, left, view->width, top);
    }
}

void
stk_lanes_draw (const StkLanes *self, const StkLanesView *view)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (view != NULL);

  const StkLane *lane = stk_lanes_find (self, view->first_row);

  for (;
       lane != NULL && lane < lane_at (self, self->lanes->len) && lane->first_row <= view->last_row;
       lane++)
    {
      g_autofree char *name = stk_lanes_dup_name (self, lane);
      double top = view->top + (double) lane->first_row * view->row_height;

      stk_painter_text (view->painter, stk_rect (0, top, view->row_height, view->row_height),
                        lane->open ? "▾" : "▸", 0.4, view->painter->dim_ink);
      stk_painter_text (
          view->painter,
          stk_rect (view->row_height, top, view->width - view->row_height, view->row_height), name,
          0, view->painter->ink);
      draw_levels (self, lane, view);
    }
}
