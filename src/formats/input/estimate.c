#include "formats/input/estimate.h"

#include "formats/input/thread-keys.h"

#include <math.h>

/* The number of paths can be exponential. A function that has a place already gets a further one
 * only for this part of the whole, and only while the budget of looked-at calls lasts. */
#define MIN_PART 2e-5
#define BUDGET 2000000

/* Less than this of a function's time, not explained by its callers, is rounding. */
#define MIN_UNEXPLAINED 1e-3

typedef struct
{
  double called; /* the time that other functions spent in calls to it */
  double placed; /* the sum of its visits' shares */
  gboolean has_callers;
  gboolean seen;
  gboolean on_stack;
} Flow;

/* One place of a function in the tree. */
typedef struct
{
  guint32 function;
  guint32 node;
  double share; /* of all of the function's activity */
  double calls;
  guint next_call;
} Visit;

typedef struct
{
  const StkCallGraph *graph;
  Flow *flows;
  GArray *stack;  /* Visit */
  GArray *visits; /* Visit, when left */
  double min_time;
  gint64 budget;
} Estimate;

static double
get_time (const Estimate *self, guint32 function)
{
  return MAX (stk_call_graph_function (self->graph, function)->cost.total,
              self->flows[function].called);
}

static void
enter (Estimate *self, guint32 parent, guint32 function, double share, double calls)
{
  const StkCallGraph *graph = self->graph;
  Visit visit = {
    .function = function,
    .node = stk_profile_add_node (graph->reader->profile, parent,
                                  stk_call_graph_function (graph, function)->frame),
    .share = MAX (share, 1e-30),
    .calls = calls,
    .next_call = graph->first_call[function],
  };

  self->flows[function].seen = self->flows[function].on_stack = TRUE;
  self->flows[function].placed += visit.share;
  g_array_append_val (self->stack, visit);
}

static void
follow (Estimate *self, Visit caller, const StkGraphCall *call)
{
  const Flow *flow = &self->flows[call->callee];
  double time = caller.share * call->cost.total;

  self->budget--;
  if (flow->on_stack || (flow->seen && (time < self->min_time || time <= 0 || self->budget < 0)))
    return;
  if (stk_reader_check_depth (self->graph->reader, self->stack->len + 1))
    enter (self, caller.node, call->callee, time > 0 ? time / get_time (self, call->callee) : 0,
           caller.share * call->cost.calls);
}

static void
walk (Estimate *self, guint32 root, double share)
{
  const StkCallGraph *graph = self->graph;

  enter (self, STK_ROOT, root, share, share * stk_call_graph_function (graph, root)->cost.calls);
  while (self->stack->len > 0)
    {
      Visit *visit = &g_array_index (self->stack, Visit, self->stack->len - 1);

      if (visit->next_call < graph->first_call[visit->function + 1])
        {
          const StkGraphCall *call = stk_call_graph_call (graph, visit->next_call++);

          follow (self, *visit, call);
        }
      else
        {
          self->flows[visit->function].on_stack = FALSE;
          g_array_append_vals (self->visits, visit, 1);
          g_array_set_size (self->stack, self->stack->len - 1);
        }
    }
}

static void
walk_from_roots (Estimate *self)
{
  const StkCallGraph *graph = self->graph;

  for (guint32 i = 0; i < graph->functions->len; i++)
    {
      double time = get_time (self, i), unexplained = time - self->flows[i].called;

      if (stk_call_graph_function (graph, i)->frame == STK_NONE)
        continue;
      if (!self->flows[i].has_callers)
        walk (self, i, 1);
      else if (unexplained > MIN_UNEXPLAINED * time && unexplained > self->min_time)
        walk (self, i, unexplained / time);
    }

  /* What remains are cycles that nothing enters. */
  for (guint32 i = 0; i < graph->functions->len; i++)
    if (!self->flows[i].seen && stk_call_graph_function (graph, i)->frame != STK_NONE)
      walk (self, i, 1);
}

void
stk_estimate_stacks (const StkCallGraph *graph)
{
  guint32 thread = stk_reader_only_thread (graph->reader);
  g_autofree Flow *flows = g_new0 (Flow, graph->functions->len);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_autoptr (GArray) visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  Estimate self = { graph, flows, stack, visits, .budget = BUDGET };

  for (guint32 i = 0; i < graph->functions->len; i++)
    self.min_time += MIN_PART * stk_call_graph_function (graph, i)->cost.self;
  for (guint i = 0; i < graph->calls->len; i++)
    {
      const StkGraphCall *call = stk_call_graph_call (graph, i);

      if (call->caller != call->callee)
        {
          flows[call->callee].called += call->cost.total;
          flows[call->callee].has_callers = TRUE;
        }
    }

  walk_from_roots (&self);

  /* Shares that were lost to recursion or left out are spread over the places that remain. */
  for (guint i = 0; i < visits->len; i++)
    {
      Visit visit = g_array_index (visits, Visit, i);

      stk_profile_add_weight (graph->reader->profile, thread, visit.node,
                              stk_call_graph_function (graph, visit.function)->cost.self
                                  * (visit.share / flows[visit.function].placed),
                              fmin (round (visit.calls), G_MAXUINT32));
    }
  graph->reader->profile->caveats |= STK_CAVEAT_ESTIMATED_STACKS;
}
