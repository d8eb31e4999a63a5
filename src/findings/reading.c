#include "findings/reading.h"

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
find_wait (StkReading caller, StkMeaning meaning, gboolean own)
{
  if (meaning == STK_MEANING_WORKER || meaning == STK_MEANING_POOL
      || meaning == STK_MEANING_BACKGROUND || meaning == STK_MEANING_LISTEN)
    return STK_MEANING_IDLE;
  if (caller.in_background && !own)
    return meaning == STK_MEANING_PUT ? meaning : caller.wait;
  if (meaning < STK_MEANING_IDLE)
    return STK_MEANING_NONE;
  if (caller.leaf == STK_MEANING_LOADER
      || (caller.leaf == STK_MEANING_ITERATOR && is_handover (meaning) && !caller.in_worker))
    return STK_MEANING_LOADER;
  if (own || caller.wait == STK_MEANING_NONE || caller.wait == STK_MEANING_POLL
      || (caller.wait == STK_MEANING_IDLE && meaning == STK_MEANING_PUT))
    return meaning;
  return caller.wait;
}

static StkMeaning
find_context (StkReading caller, StkMeaning meaning, gboolean own)
{
  switch (meaning)
    {
    case STK_MEANING_COLLECTIVE:
    case STK_MEANING_SYNC:
    case STK_MEANING_LOADER:
    case STK_MEANING_FETCH:
    case STK_MEANING_IMPORT:
      return meaning;
    case STK_MEANING_WORKER:
      return STK_MEANING_LOADER;
    default:
      /* A hook that the backward pass calls is work again. */
      return own && caller.context == STK_MEANING_SYNC ? STK_MEANING_NONE : caller.context;
    }
}

StkReading
stk_reading_step (StkReading caller, guint32 node, const StkFunction *function, StkMeaning meaning)
{
  StkReading reading = caller;
  gboolean own = !function->library && !function->native;

  if (meaning == STK_MEANING_START || meaning == STK_MEANING_THREAD)
    return (StkReading){ .site = STK_NONE,
                         .leaf = meaning,
                         .in_thread = meaning == STK_MEANING_THREAD };
  if (function->native && (meaning == STK_MEANING_NONE || meaning == STK_MEANING_EXCHANGE))
    return caller;

  reading.leaf = meaning;
  reading.context = find_context (caller, meaning, own);
  reading.wait = find_wait (caller, meaning, own);
  reading.own = own;
  reading.in_task |= meaning == STK_MEANING_LOOP;
  reading.in_worker |= meaning == STK_MEANING_WORKER;
  reading.in_pool = meaning == STK_MEANING_POOL || meaning == STK_MEANING_BACKGROUND
                    || meaning == STK_MEANING_WORKER || (caller.in_pool && !own);
  reading.in_background = meaning == STK_MEANING_BACKGROUND || meaning == STK_MEANING_LISTEN
                          || (caller.in_background && !own);
  if (own)
    reading.site = node;
  return reading;
}

StkReading *
stk_readings_new (const StkProfile *profile)
{
  g_autofree guint8 *meanings = g_new (guint8, profile->functions->len);
  StkReading *readings = g_new (StkReading, profile->trie.n_nodes);

  for (guint32 id = 0; id < profile->functions->len; id++)
    meanings[id] = stk_function_meaning (stk_profile_function (profile, id));

  readings[STK_ROOT] = STK_READING_INIT;
  for (guint32 node = STK_ROOT + 1; node < profile->trie.n_nodes; node++)
    {
      guint32 id = stk_profile_leaf (profile, node).function;

      readings[node] = stk_reading_step (readings[stk_profile_parent (profile, node)], node,
                                         stk_profile_function (profile, id), meanings[id]);
    }
  return readings;
}

StkCategory
stk_reading_category (StkReading reading)
{
  if (stk_reading_meets_peers (reading))
    return STK_CATEGORY_COMMUNICATION;
  if (reading.wait == STK_MEANING_IDLE)
    return STK_CATEGORY_WAITING;
  if (reading.wait == STK_MEANING_LOADER || reading.context == STK_MEANING_LOADER
      || reading.context == STK_MEANING_FETCH)
    return STK_CATEGORY_DATA;
  if (reading.context == STK_MEANING_IMPORT)
    return STK_CATEGORY_IMPORTS;
  if (reading.wait != STK_MEANING_NONE)
    return STK_CATEGORY_WAITING;
  return reading.own ? STK_CATEGORY_OWN : STK_CATEGORY_LIBRARIES;
}

gboolean
stk_reading_depends_on_others (StkReading reading)
{
  return !stk_reading_meets_peers (reading) && is_dependence (reading.wait);
}

gboolean
stk_reading_rests (StkReading reading)
{
  /* A task that blocks holds up its event loop, whatever it waits for. */
  return !stk_reading_meets_peers (reading)
         && (reading.wait == STK_MEANING_IDLE || (is_handover (reading.wait) && !reading.in_task));
}

/* The outermost frame of the context that `node` is in. */
static guint32
find_context_start (const StkReading *readings, const StkProfile *profile, guint32 node)
{
  while (readings[stk_profile_parent (profile, node)].context == readings[node].context)
    node = stk_profile_parent (profile, node);
  return node;
}

static gboolean
is_native (const StkProfile *profile, guint32 node)
{
  return stk_profile_function (profile, stk_profile_leaf (profile, node).function)->native;
}

guint32
stk_readings_find_spot (const StkReading *readings, const StkProfile *profile, guint32 node)
{
  guint32 spot = node;

  if (stk_reading_meets_peers (readings[node]))
    {
      guint32 start = find_context_start (readings, profile, node);
      guint32 site = readings[stk_profile_parent (profile, start)].site;

      return site != STK_NONE ? site : start;
    }
  while (spot != STK_ROOT && !(readings[spot].own && readings[spot].site == spot)
         && (readings[spot].wait != STK_MEANING_NONE || is_native (profile, spot)))
    spot = stk_profile_parent (profile, spot);
  return spot != STK_ROOT ? spot : node;
}

guint32
stk_readings_find_headline (const StkReading *readings, const StkProfile *profile, guint32 node)
{
  StkReading reading = readings[node];

  if (stk_reading_meets_peers (reading) || reading.context == STK_MEANING_LOADER)
    {
      guint32 start = find_context_start (readings, profile, node);
      const char *name =
          stk_profile_function (profile, stk_profile_leaf (profile, start).function)->name;
      gboolean is_private = name[0] == '_' && name[1] != '_';

      if (reading.site == STK_NONE
          || (!is_private && (reading.site <= start || stk_reading_meets_peers (reading))))
        return start;
    }
  return reading.site != STK_NONE ? reading.site : stk_readings_find_spot (readings, profile, node);
}
