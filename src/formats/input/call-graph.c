#include "formats/input/call-graph.h"

#include "base/order.h"
#include "formats/input/thread-keys.h"
#include "formats/limits.h"

StkCallGraph *
stk_call_graph_new (StkReader *reader)
{
  StkCallGraph *self = g_new0 (StkCallGraph, 1);

  self->reader = reader;
  self->functions = g_array_new (FALSE, FALSE, sizeof (StkGraphFunction));
  self->calls = g_array_new (FALSE, FALSE, sizeof (StkGraphCall));
  return self;
}

void
stk_call_graph_free (StkCallGraph *self)
{
  g_array_unref (self->functions);
  g_array_unref (self->calls);
  g_free (self->first_call);
  g_free (self);
}

static double
keep_sane (double amount)
{
  return amount > 0 && amount < 1e30 ? amount : 0;
}

static void
add_cost (StkCost *sum, StkCost cost)
{
  sum->calls += MIN (cost.calls, G_MAXINT64 - sum->calls);
  sum->self += keep_sane (cost.self);
  sum->total += keep_sane (cost.total);
}

static guint32
find_function (StkCallGraph *self, guint32 frame)
{
  guint32 index = stk_profile_frame (self->reader->profile, frame).function;

  while (self->functions->len <= index)
    g_array_append_vals (self->functions, &(StkGraphFunction){ .frame = STK_NONE }, 1);
  if (stk_call_graph_function (self, index)->frame == STK_NONE)
    stk_call_graph_function (self, index)->frame = frame;
  return index;
}

void
stk_call_graph_add_function (StkCallGraph *self, guint32 frame, StkCost cost)
{
  add_cost (&stk_call_graph_function (self, find_function (self, frame))->cost, cost);
}

void
stk_call_graph_add_call (StkCallGraph *self, guint32 caller, guint32 callee, StkCost cost)
{
  StkGraphCall call = { .caller = find_function (self, caller) };

  call.callee = find_function (self, callee);
  add_cost (&call.cost, cost);
  if (stk_reader_reserve (self->reader, STK_COST_CALL))
    g_array_append_val (self->calls, call);
}

static int
compare_calls (gconstpointer data_a, gconstpointer data_b)
{
  const StkGraphCall *a = data_a, *b = data_b;

  if (a->caller != b->caller)
    return a->caller < b->caller ? -1 : 1;
  return stk_compare_numbers (a->callee, b->callee);
}

void
stk_call_graph_sort (StkCallGraph *self)
{
  guint count = 0;

  g_array_sort (self->calls, compare_calls);
  self->first_call = g_new0 (guint, self->functions->len + 1);
  for (guint i = 0; i < self->calls->len; i++)
    {
      StkGraphCall *call = stk_call_graph_call (self, i);

      if (count > 0 && compare_calls (stk_call_graph_call (self, count - 1), call) == 0)
        add_cost (&stk_call_graph_call (self, count - 1)->cost, call->cost);
      else
        {
          self->first_call[call->caller + 1]++;
          *stk_call_graph_call (self, count++) = *call;
        }
    }
  g_array_set_size (self->calls, count);

  for (guint32 i = 0; i < self->functions->len; i++)
    self->first_call[i + 1] += self->first_call[i];
}

/* Tarjan's search for groups of functions that all reach each other, without recursion. */
typedef struct
{
  guint32 order; /* of discovery, from 1 */
  guint32 low;
  guint32 cycle; /* the group's first function; STK_NONE while the group is open */
  guint32 parent;
  guint next_call;
} Visit;

static void
close_cycle (Visit *visits, GArray *open, guint32 function)
{
  guint32 member;

  do
    {
      member = g_array_index (open, guint32, open->len - 1);
      g_array_set_size (open, open->len - 1);
      visits[member].cycle = function;
    }
  while (member != function);
}

static void
find_cycles (const StkCallGraph *self, Visit *visits, guint32 start, guint32 *n_visited)
{
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint32));

  visits[start].parent = STK_NONE;
  for (guint32 function = start; function != STK_NONE;)
    {
      Visit *visit = &visits[function];

      if (visit->order == 0)
        {
          ++*n_visited;
          *visit = (Visit){ *n_visited, *n_visited, STK_NONE, visit->parent,
                            self->first_call[function] };
          g_array_append_val (open, function);
        }

      if (visit->next_call < self->first_call[function + 1])
        {
          guint32 callee = stk_call_graph_call (self, visit->next_call++)->callee;

          if (visits[callee].order == 0)
            {
              visits[callee].parent = function;
              function = callee;
            }
          else if (visits[callee].cycle == STK_NONE)
            visit->low = MIN (visit->low, visits[callee].order);
          continue;
        }

      if (visit->low == visit->order)
        close_cycle (visits, open, function);
      function = visit->parent;
      if (function != STK_NONE)
        visits[function].low = MIN (visits[function].low, visit->low);
    }
}

void
stk_call_graph_derive_totals (StkCallGraph *self)
{
  guint32 n_functions = self->functions->len, n_visited = 0;
  g_autofree Visit *visits = g_new0 (Visit, n_functions);
  g_autofree double *cycle_costs = g_new0 (double, n_functions);

  for (guint32 i = 0; i < n_functions; i++)
    {
      StkCost *cost = &stk_call_graph_function (self, i)->cost;

      if (visits[i].order == 0)
        find_cycles (self, visits, i, &n_visited);
      cost->total = cost->self;
      cycle_costs[visits[i].cycle] += cost->self;
    }

  for (guint i = 0; i < self->calls->len; i++)
    {
      const StkGraphCall *call = stk_call_graph_call (self, i);

      if (call->caller != call->callee)
        stk_call_graph_function (self, call->caller)->cost.total += call->cost.total;
      if (visits[call->caller].cycle != visits[call->callee].cycle)
        cycle_costs[visits[call->caller].cycle] += call->cost.total;
    }

  /* Calls within a cycle count its cost again at every turn. */
  for (guint32 i = 0; i < n_functions; i++)
    {
      StkCost *cost = &stk_call_graph_function (self, i)->cost;

      cost->total = MIN (cost->total, cycle_costs[visits[i].cycle]);
    }
}

static void
state (StkProfile *profile, guint32 thread, guint32 caller, guint32 callee, StkCost cost)
{
  StkStatedCall call = { caller, callee, cost.calls, cost.self, cost.total, thread };

  g_array_append_val (profile->stated, call);
}

void
stk_call_graph_state_figures (const StkCallGraph *self)
{
  StkProfile *profile = self->reader->profile;
  guint32 thread = stk_reader_only_thread (self->reader);

  for (guint32 i = 0; i < self->functions->len; i++)
    if (stk_call_graph_function (self, i)->frame != STK_NONE)
      state (profile, thread, STK_NONE, i, stk_call_graph_function (self, i)->cost);
  for (guint i = 0; i < self->calls->len; i++)
    {
      const StkGraphCall *call = stk_call_graph_call (self, i);

      state (profile, thread, call->caller, call->callee, call->cost);
    }
}
