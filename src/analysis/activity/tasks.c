#include "analysis/activity/tasks.h"

#include "base/order.h"

/* The queue of a server under steady load varies by less. */
#define FEWEST_DRAINED 25
#define LEAST_DRAINED_SHARE 0.1

static StkMeaning
get_meaning (const StkDumpFrame *frame)
{
  return stk_function_meaning (&(StkFunction){ .name = frame->name, .file = frame->file });
}

/* Its frames are innermost first. */
static StkTaskPlace
locate (const StkDumpTasks *tasks)
{
  StkTaskPlace place = { &g_array_index (tasks->frames, StkDumpFrame, 0), .sample = tasks,
                         .acquires = tasks->acquiring };
  const StkDumpFrame *inner = NULL;

  for (guint i = 0; i < tasks->frames->len && !place.own; i++)
    {
      const StkDumpFrame *frame = &g_array_index (tasks->frames, StkDumpFrame, i);
      StkMeaning meaning = get_meaning (frame);

      place.own = !stk_dump_frame_is_library (frame);
      /* One that is opening a new connection has had its turn. */
      place.needs_connection |= !place.own && !place.external && meaning == STK_MEANING_CONNECTION;
      place.acquires |= place.needs_connection || (!place.own && meaning == STK_MEANING_ACQUIRE);
      place.requests |= !place.own && meaning == STK_MEANING_REQUEST;
      place.sleeps |= !place.own && meaning == STK_MEANING_SLEEP;
      place.external |= !place.own
                        && (meaning == STK_MEANING_NETWORK || meaning == STK_MEANING_SUBPROCESS);
      if (place.own)
        {
          place.frame = frame;
          place.callee = inner;
        }
      inner = frame;
    }
  return place;
}

static gboolean
is_same_function (const StkDumpFrame *a, const StkDumpFrame *b)
{
  return g_str_equal (a->name, b->name) && g_str_equal (a->file, b->file);
}

static gboolean
is_same_line (const StkDumpFrame *a, const StkDumpFrame *b)
{
  return a->line == b->line && is_same_function (a, b);
}

static StkTaskPlace *
find_place (GArray *places, const StkTaskPlace *like)
{
  for (guint i = 0; i < places->len; i++)
    {
      StkTaskPlace *place = &g_array_index (places, StkTaskPlace, i);

      if (place->acquires == like->acquires && is_same_line (place->frame, like->frame))
        return place;
    }
  return NULL;
}

static gboolean
shares_most_names (const StkDumpTasks *before, const StkDumpTasks *after)
{
  guint n_shared = 0;

  for (guint i = 0; i < before->names->len; i++)
    n_shared += g_ptr_array_find_with_equal_func (after->names, before->names->pdata[i],
                                                  g_str_equal, NULL);
  /* Only the first few are named, and newcomers can push those out. */
  return n_shared > 0 && (n_shared == before->names->len || after->count > after->names->len);
}

static void
add_tasks_at_end (GArray *places, const StkDumpTasks *tasks)
{
  StkTaskPlace here;
  StkTaskPlace *place;

  if (tasks->frames->len == 0)
    return;
  here = locate (tasks);
  if (find_place (places, &here) == NULL)
    g_array_append_val (places, here);
  place = find_place (places, &here);
  place->count += tasks->count;
  place->n_ready += tasks->ready ? tasks->count : 0;
}

static void
add_tasks_at_start (GArray *places, const StkDumpTasks *tasks)
{
  StkTaskPlace here = tasks->frames->len > 0 ? locate (tasks) : (StkTaskPlace){ 0 };
  StkTaskPlace *place = here.frame != NULL ? find_place (places, &here) : NULL;

  if (place == NULL)
    return;
  place->count_before += tasks->count;
  place->same_ones |= shares_most_names (tasks, place->sample);
}

static int
most_first (gconstpointer a, gconstpointer b)
{
  return stk_compare_numbers (((const StkTaskPlace *) b)->count, ((const StkTaskPlace *) a)->count);
}

GArray *
stk_task_places_find (const StkProcessActivity *process)
{
  const StkDump *end = process->recorded->dump, *start = process->recorded->start_dump;
  GArray *places = g_array_new (FALSE, FALSE, sizeof (StkTaskPlace));

  for (guint i = 0; end != NULL && i < end->tasks->len; i++)
    add_tasks_at_end (places, &g_array_index (end->tasks, StkDumpTasks, i));
  for (guint i = 0; start != NULL && i < start->tasks->len; i++)
    add_tasks_at_start (places, &g_array_index (start->tasks, StkDumpTasks, i));
  g_array_sort (places, most_first);
  return places;
}

static gboolean
is_further_on (const StkDumpTasks *tasks, const StkDumpFrame *gate)
{
  for (guint i = 0; i < tasks->frames->len; i++)
    {
      const StkDumpFrame *frame = &g_array_index (tasks->frames, StkDumpFrame, i);

      if (frame->line > gate->line && is_same_function (frame, gate))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_past (const StkDumpTasks *tasks, const StkTaskPlace *place)
{
  const GArray *callers = place->sample->frames;
  StkTaskPlace here;

  if (is_further_on (tasks, place->frame))
    return TRUE;
  if (tasks->frames->len == 0 || (here = locate (tasks)).acquires)
    return FALSE;

  /* One call may both take a connection and use it, or a helper may take it for its caller. */
  for (guint i = 0; i < callers->len; i++)
    if (!stk_dump_frame_is_library (&g_array_index (callers, StkDumpFrame, i))
        && is_further_on (tasks, &g_array_index (callers, StkDumpFrame, i)))
      return TRUE;
  return is_same_line (here.frame, place->frame);
}

guint
stk_task_place_count_past (const StkTaskPlace *place, const StkDump *dump)
{
  guint count = 0;

  for (guint i = 0; dump != NULL && i < dump->tasks->len; i++)
    if (is_past (&g_array_index (dump->tasks, StkDumpTasks, i), place))
      count += g_array_index (dump->tasks, StkDumpTasks, i).count;
  return count;
}

gboolean
stk_queue_drains (guint before, guint after)
{
  return before >= after + MAX (FEWEST_DRAINED, LEAST_DRAINED_SHARE * before);
}

StkThreadActivity *
stk_find_loop_thread (const StkActivity *activity, const StkProcessActivity *process)
{
  StkThreadActivity *polling = NULL;

  for (guint i = 0; i < process->threads->len; i++)
    {
      StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        {
          StkStack stack = stk_activity_stack (thread, j);
          const char *syscall = stk_activity_status (activity, stack)->syscall;

          if (activity->classes[stack.node].in_task || thread->hosts_greenlets)
            return thread;
          if (polling == NULL && syscall != NULL && g_str_has_prefix (syscall, "epoll"))
            polling = thread;
        }
    }
  return polling;
}

gboolean
stk_loop_listens (const StkActivity *activity, const StkThreadActivity *thread)
{
  for (guint i = 0; thread != NULL && i < thread->stacks->len; i++)
    if (activity->status_classes[stk_activity_stack (thread, i).status].listens)
      return TRUE;
  return FALSE;
}

static gboolean
runs_coroutine (const StkActivity *activity, guint32 node, const StkDumpFrame *coroutine)
{
  for (; node != STK_ROOT; node = stk_profile_parent (activity->profile, node))
    {
      const StkFunction *function = stk_profile_function (activity->profile,
                                                          stk_activity_function (activity, node));

      if (g_str_equal (function->name, coroutine->name)
          && g_str_equal (function->file, coroutine->file))
        return TRUE;
    }
  return FALSE;
}

/* A dump lists the tasks that were suspended. If that is one, it may be the one that ran before. */
static gboolean
has_several_tasks (const StkActivity *activity, const StkThreadActivity *thread,
                   const StkDump *dump)
{
  const StkDumpTasks *tasks = dump->tasks->len > 0 ? &g_array_index (dump->tasks, StkDumpTasks, 0)
                                                   : NULL;

  if (tasks == NULL || tasks->frames->len == 0)
    return dump->tasks->len > 1;
  if (dump->tasks->len > 1 || tasks->count > 1)
    return TRUE;
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      guint32 node = stk_activity_stack (thread, i).node;
      guint32 own_frame = activity->classes[node].own_frame;

      if (own_frame != STK_NONE && activity->classes[own_frame].in_task
          && !runs_coroutine (activity, node,
                              &g_array_index (tasks->frames, StkDumpFrame, tasks->frames->len - 1)))
        return TRUE;
    }
  return FALSE;
}

gboolean
stk_loop_has_other_tasks (const StkActivity *activity, const StkThreadActivity *thread)
{
  const StkDump *dump = thread->process->recorded->dump;

  return !thread->traced || dump == NULL || thread->hosts_greenlets
         || stk_loop_listens (activity, thread) || has_several_tasks (activity, thread, dump);
}
