#include "model/profile/profile.h"

static guint32 *
map_functions (StkProfile *self, const StkProfile *other, const StkMerge *how)
{
  guint32 *functions = g_new (guint32, other->functions->len);

  for (guint32 i = 0; i < other->functions->len; i++)
    {
      StkFunction function = *stk_profile_function (other, i);

      if (how->unqualify != NULL && how->unqualify[i])
        function.qualname = NULL;
      if (how->drop_first_line != NULL && how->drop_first_line[i])
        function.first_line = 0;
      functions[i] = stk_profile_copy_function (self, &function);
    }
  return functions;
}

static guint32 *
map_nodes (StkProfile *self, const StkProfile *other, const guint32 *functions)
{
  g_autofree guint32 *frames = g_new (guint32, other->frames->len);
  guint32 *nodes = g_new (guint32, other->trie.n_nodes);

  for (guint32 i = 0; i < other->frames->len; i++)
    {
      StkFrame frame = stk_profile_frame (other, i);

      frames[i] = stk_profile_add_frame (self, functions[frame.function], frame.line);
    }
  nodes[STK_ROOT] = STK_ROOT;
  for (guint32 i = 1; i < other->trie.n_nodes; i++)
    {
      StkTrieNode node = other->trie.nodes[i];

      nodes[i] = stk_profile_add_node (self, nodes[node.parent], frames[node.key]);
    }
  return nodes;
}

static guint32 *
map_statuses (StkProfile *self, const StkProfile *other)
{
  guint32 *statuses = g_new (guint32, other->statuses->len);

  for (guint32 i = 0; i < other->statuses->len; i++)
    statuses[i] = stk_profile_add_status (self, stk_profile_status (other, i));
  return statuses;
}

static guint32
find_or_add_thread (StkProfile *self, guint32 process, const StkThread *like, gboolean join)
{
  for (guint32 i = 0; join && i < self->threads->len; i++)
    {
      const StkThread *thread = stk_profile_thread (self, i);

      if (thread->process == process && thread->tid == like->tid
          && g_str_equal (thread->name, like->name))
        return i;
    }
  return stk_profile_add_thread (self, process, like->tid, like->name);
}

static void
merge_thread (StkProfile *self, guint32 thread, const StkThread *source, const guint32 *nodes,
              const guint32 *statuses, const StkMerge *how)
{
  stk_profile_thread (self, thread)->flags = source->flags;
  for (guint i = 0; i < source->stacks->len; i++)
    {
      StkStack stack = g_array_index (source->stacks, StkStack, i);

      stack.node = nodes[stack.node];
      stack.status = statuses[stack.status];
      stack.weight *= how->weight_scale;
      stk_profile_add_stack (self, thread, stack);
    }
  for (guint i = 0; !how->drop_order && i < source->spans->len; i++)
    {
      StkSpan span = g_array_index (source->spans, StkSpan, i);

      span.start = span.start * how->time_scale + how->time_offset;
      span.end = span.end * how->time_scale + how->time_offset;
      span.weight *= how->weight_scale;
      span.node = nodes[span.node];
      span.status = statuses[span.status];
      stk_profile_place_span (self, thread, span);
    }
}

static void
merge_stated (StkProfile *self, const StkProfile *other, const guint32 *functions,
              const guint32 *threads, const StkMerge *how)
{
  for (guint i = 0; i < other->stated->len; i++)
    {
      StkStatedCall call = g_array_index (other->stated, StkStatedCall, i);

      if (call.thread >= other->threads->len || threads[call.thread] == STK_NONE)
        continue;
      call.caller = call.caller != STK_NONE ? functions[call.caller] : STK_NONE;
      call.callee = functions[call.callee];
      call.self *= how->weight_scale;
      call.total *= how->weight_scale;
      call.thread = threads[call.thread];
      g_array_append_val (self->stated, call);
    }
  for (guint i = 0; i < other->stated_lines->len; i++)
    {
      StkStatedLine line = g_array_index (other->stated_lines, StkStatedLine, i);

      line.function = functions[line.function];
      line.total *= how->weight_scale;
      g_array_append_val (self->stated_lines, line);
    }
}

static void
merge_properties (StkProfile *self, const StkProfile *other)
{
  gboolean is_first = self->threads->len == 0;

  self->caveats |= other->caveats;
  if (is_first || g_strcmp0 (self->format, other->format) != 0)
    self->format = is_first ? other->format : NULL;
  if (self->interval == 0)
    self->interval = other->interval;
}

void
stk_profile_merge (StkProfile *self, const StkProfile *other, const StkMerge *how)
{
  g_return_if_fail (self != NULL);

  static const StkMerge plain = STK_MERGE_INIT;
  g_autofree guint32 *functions = map_functions (self, other, how != NULL ? how : &(StkMerge){ 0 });
  g_autofree guint32 *nodes = map_nodes (self, other, functions);
  g_autofree guint32 *statuses = map_statuses (self, other);
  g_autofree guint32 *threads = g_new (guint32, other->threads->len);
  guint32 first_process = self->processes->len;

  if (how == NULL)
    how = &plain;
  merge_properties (self, other);

  for (guint32 i = 0; how->process == STK_NONE && i < other->processes->len; i++)
    {
      const StkProfileProcess *process = stk_profile_process (other, i);
      StkProfileProcess *copy = stk_profile_process (
          self, stk_profile_add_process (self, process->host, process->pid, process->rank,
                                         process->label));

      copy->step_seconds = process->step_seconds;
      copy->gpu = process->gpu;
    }

  for (guint32 i = 0; i < other->threads->len; i++)
    threads[i] = STK_NONE;
  for (guint k = 0; k < (how->threads != NULL ? how->threads : other->threads)->len; k++)
    {
      guint32 i = how->threads != NULL ? g_array_index (how->threads, guint32, k) : k;
      const StkThread *source = stk_profile_thread (other, i);
      guint32 process = how->process != STK_NONE ? how->process : first_process + source->process;

      threads[i] = find_or_add_thread (self, process, source, how->join_threads);
      merge_thread (self, threads[i], source, nodes, statuses, how);
    }
  merge_stated (self, other, functions, threads, how);
}
