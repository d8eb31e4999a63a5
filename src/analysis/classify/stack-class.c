#include "analysis/classify/stack-class.h"

static gboolean
is_dependence (StkMeaning meaning)
{
  return meaning == STK_MEANING_PUT || meaning == STK_MEANING_JOIN || meaning == STK_MEANING_RESULT;
}

static gboolean
is_handover (StkMeaning meaning)
{
  return meaning == STK_MEANING_QUEUE || meaning == STK_MEANING_POLL || is_dependence (meaning);
}

/* In an unbroken run of waiting frames, the outermost knows the reason: a database driver reads a
 * socket, a queue waits for a condition. Any other frame breaks the run. */
static StkMeaning
find_wait (StkStackClass caller, StkMeaning meaning, gboolean own)
{
  /* Whatever a result comes through, the wait for it is no wait for work. */
  if (caller.in_result && !own && (meaning == STK_MEANING_LISTEN || meaning == STK_MEANING_QUEUE))
    return STK_MEANING_RESULT;
  if (meaning == STK_MEANING_WORKER || meaning == STK_MEANING_POOL
      || meaning == STK_MEANING_BACKGROUND || meaning == STK_MEANING_LISTEN)
    return STK_MEANING_IDLE;
  if (caller.in_debugger && !own)
    return STK_MEANING_BLOCKED;
  if (caller.in_background && !own)
    return meaning == STK_MEANING_PUT ? meaning : caller.wait;
  if (meaning < STK_MEANING_IDLE)
    return STK_MEANING_NONE;
  if (caller.in_acquire && !own && (meaning == STK_MEANING_QUEUE || meaning == STK_MEANING_SLEEP))
    return STK_MEANING_LOCK;
  if (caller.leaf == STK_MEANING_LOADER
      || (caller.leaf == STK_MEANING_ITERATOR && is_handover (meaning) && meaning != STK_MEANING_PUT
          && !caller.in_worker))
    return STK_MEANING_LOADER;
  if (own || caller.wait == STK_MEANING_NONE || caller.wait == STK_MEANING_POLL
      || (caller.wait == STK_MEANING_IDLE && meaning == STK_MEANING_PUT))
    return meaning;
  return caller.wait;
}

static StkMeaning
find_context (StkStackClass caller, StkMeaning meaning, gboolean own)
{
  switch (meaning)
    {
    case STK_MEANING_SYNC:
    case STK_MEANING_DEVICE:
      return caller.context == STK_MEANING_COLLECTIVE || caller.context == STK_MEANING_COMPILE
                 ? caller.context
                 : meaning;
    case STK_MEANING_COLLECTIVE:
    case STK_MEANING_COMPILE:
    case STK_MEANING_LOADER:
    case STK_MEANING_FETCH:
      return meaning;
    case STK_MEANING_IMPORT:
      return caller.context == STK_MEANING_COMPILE ? caller.context : meaning;
    case STK_MEANING_WORKER:
      return STK_MEANING_LOADER;
    default:
      /* The user's own code below a SYNC frame, such as a backward hook, is work and not a wait. */
      return own && caller.context == STK_MEANING_SYNC ? STK_MEANING_NONE : caller.context;
    }
}

StkStackClass
stk_stack_class_step (StkStackClass caller, guint32 node, const StkFunction *function,
                      StkMeaning meaning)
{
  StkStackClass stack_class = caller;
  gboolean outside_libraries = !function->library && !function->native;
  gboolean is_string = outside_libraries && g_str_equal (function->file, "<string>");
  /* Below a file of the user's, a string is code that a library wrote, as for a dataclass. */
  gboolean own = outside_libraries && !(is_string && caller.in_own_file);

  if (meaning == STK_MEANING_START || meaning == STK_MEANING_THREAD)
    return (StkStackClass){ .own_frame = STK_NONE,
                            .leaf = meaning,
                            .in_thread = meaning == STK_MEANING_THREAD };
  if (function->native && (meaning == STK_MEANING_NONE || meaning == STK_MEANING_EXCHANGE))
    return caller;

  stack_class.leaf = meaning;
  stack_class.context = find_context (caller, meaning, own);
  stack_class.wait = find_wait (caller, meaning, own);
  /* A trace may have only a label for the wait for a batch, and no frames below it. */
  if (function->native && meaning == STK_MEANING_LOADER)
    stack_class.wait = STK_MEANING_LOADER;
  stack_class.own = own;
  stack_class.in_own_file |= own && !is_string;
  stack_class.in_task |= meaning == STK_MEANING_LOOP || function->coroutine;
  stack_class.in_pipeline |= meaning == STK_MEANING_PIPELINE;
  stack_class.in_request = meaning == STK_MEANING_REQUEST || (caller.in_request && !own);
  stack_class.in_connection_pool = meaning == STK_MEANING_CONNECTION
                                   || (caller.in_connection_pool && !own);
  stack_class.in_acquire = meaning == STK_MEANING_ACQUIRE || meaning == STK_MEANING_CONNECTION
                           || (meaning == STK_MEANING_LOCK && !own) || (caller.in_acquire && !own);
  stack_class.in_result = meaning == STK_MEANING_RESULT || (caller.in_result && !own);
  stack_class.in_debugger = meaning == STK_MEANING_DEBUGGER || (caller.in_debugger && !own);
  stack_class.in_worker |= meaning == STK_MEANING_WORKER;
  stack_class.in_pool = meaning == STK_MEANING_POOL || meaning == STK_MEANING_BACKGROUND
                        || meaning == STK_MEANING_WORKER || (caller.in_pool && !own);
  stack_class.in_background = meaning == STK_MEANING_BACKGROUND || meaning == STK_MEANING_LISTEN
                              || (caller.in_background && !own);
  if (own)
    stack_class.own_frame = node;
  return stack_class;
}

StkStackClass *
stk_stack_classes_new (const StkProfile *profile)
{
  g_return_val_if_fail (profile != NULL, NULL);

  g_autofree guint8 *meanings = g_new (guint8, profile->functions->len);
  StkStackClass *classes = g_new (StkStackClass, profile->trie.n_nodes);

  for (guint32 id = 0; id < profile->functions->len; id++)
    meanings[id] = stk_function_meaning (stk_profile_function (profile, id));

  classes[STK_ROOT] = STK_STACK_CLASS_INIT;
  for (guint32 node = STK_ROOT + 1; node < profile->trie.n_nodes; node++)
    {
      guint32 id = stk_profile_leaf (profile, node).function;

      classes[node] = stk_stack_class_step (classes[stk_profile_parent (profile, node)], node,
                                            stk_profile_function (profile, id), meanings[id]);
    }
  return classes;
}

StkCategory
stk_stack_class_category (StkStackClass stack_class)
{
  if (stk_stack_class_meets_peers (stack_class))
    return STK_CATEGORY_COMMUNICATION;
  if (stack_class.wait == STK_MEANING_IDLE)
    return STK_CATEGORY_WAITING;
  if (stack_class.wait == STK_MEANING_LOADER || stack_class.context == STK_MEANING_LOADER
      || stack_class.context == STK_MEANING_FETCH)
    return STK_CATEGORY_DATA;
  if (stack_class.context == STK_MEANING_IMPORT)
    return STK_CATEGORY_IMPORTS;
  if (stack_class.wait != STK_MEANING_NONE)
    return STK_CATEGORY_WAITING;
  return stack_class.own ? STK_CATEGORY_OWN : STK_CATEGORY_LIBRARIES;
}

gboolean
stk_stack_class_depends_on_others (StkStackClass stack_class)
{
  return !stk_stack_class_meets_peers (stack_class) && is_dependence (stack_class.wait);
}

gboolean
stk_stack_class_rests (StkStackClass stack_class)
{
  /* A wait inside an asyncio task is never rest, because it holds up the whole event loop. */
  return !stk_stack_class_meets_peers (stack_class)
         && (stack_class.wait == STK_MEANING_IDLE
             || (is_handover (stack_class.wait) && !stack_class.in_task));
}

/* The outermost frame of the context that `node` is in. */
static guint32
find_context_start (const StkStackClass *classes, const StkProfile *profile, guint32 node)
{
  while (classes[stk_profile_parent (profile, node)].context == classes[node].context)
    node = stk_profile_parent (profile, node);
  return node;
}

static gboolean
is_native (const StkProfile *profile, guint32 node)
{
  return stk_profile_function (profile, stk_profile_leaf (profile, node).function)->native;
}

guint32
stk_stack_classes_find_wait_frame (const StkStackClass *classes, const StkProfile *profile,
                                   guint32 node)
{
  /* Without a bound, a nest of N native events would cost N squared. */
  const guint max_steps = 512;
  guint32 wait_frame = node;
  guint n_steps = 0;

  if (stk_stack_class_meets_peers (classes[node]))
    {
      guint32 start = find_context_start (classes, profile, node);
      guint32 own_frame = stk_stack_classes_get_own_caller (classes, profile, start);

      return own_frame != STK_NONE ? own_frame : start;
    }
  while (wait_frame != STK_ROOT
         && !(classes[wait_frame].own && classes[wait_frame].own_frame == wait_frame)
         && (classes[wait_frame].wait != STK_MEANING_NONE || is_native (profile, wait_frame)))
    {
      guint32 caller = stk_profile_parent (profile, wait_frame);

      /* Where a thread begins says less than the library's loop that it runs. */
      if (classes[caller].leaf == STK_MEANING_THREAD)
        break;
      if (++n_steps > max_steps)
        return node;
      wait_frame = caller;
    }
  return wait_frame != STK_ROOT ? wait_frame : node;
}

guint32
stk_stack_classes_find_title_frame (const StkStackClass *classes, const StkProfile *profile,
                                    guint32 node)
{
  StkStackClass stack_class = classes[node];

  if (stk_stack_class_meets_peers (stack_class) || stack_class.context == STK_MEANING_LOADER)
    {
      guint32 start = find_context_start (classes, profile, node);
      const char *name =
          stk_profile_function (profile, stk_profile_leaf (profile, start).function)->name;
      gboolean is_private = name[0] == '_' && name[1] != '_';

      if (stack_class.own_frame == STK_NONE
          || (!is_private
              && (stack_class.own_frame <= start || stk_stack_class_meets_peers (stack_class))))
        return start;
    }
  return stack_class.own_frame != STK_NONE
             ? stack_class.own_frame
             : stk_stack_classes_find_wait_frame (classes, profile, node);
}
