#include "config.h"

#include "analysis/rules/standstill/chain.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* A longer chain is no easier to act on. */
#define MOST_LINKS 6

char *
stk_name_wait_place (const StkActivity *activity, guint32 node)
{
  guint32 own_frame = activity->classes[node].own_frame;
  g_autofree char *own = stk_name_own_place (activity, node);
  g_autofree char *library = NULL;

  if (own_frame == STK_NONE || own_frame == node)
    return g_steal_pointer (&own);
  while (stk_profile_parent (activity->profile, node) != own_frame)
    node = stk_profile_parent (activity->profile, node);
  library = stk_name_frame_id (activity, stk_activity_frame (activity, node));
  /* Translators: two functions, each with its file and line. The first calls the second. */
  return g_strdup_printf (_ ("%s, inside %s"), own, library);
}

/* Translators: in these sentences the first %s is a thread or process, the second is a function
 * with its file and line, and the third is another thread or process. */
static const char *
get_link_format (const StkWaiter *waiter)
{
  switch (waiter->awaits)
    {
    case STK_AWAITS_HOLDER:
      return _ ("%s waits in %s for a lock that %s holds.");
    case STK_AWAITS_READER:
      return _ ("%s waits in %s for %s to read from a full pipe or queue.");
    case STK_AWAITS_WRITER:
      return _ ("%s waits in %s for %s to send something through a pipe or socket.");
    default:
      return _ ("%s waits in %s for %s to end.");
    }
}

static char *
describe_root (const StkWaiter *waiter, const char *who, const char *where)
{
  g_autofree char *what = waiter->status != NULL ? stk_wait_describe (&waiter->status->wait) : NULL;

  if (waiter->awaits == STK_AWAITS_NOTHING)
    /* Translators: a thread or process, then a function with its file and line. */
    return g_strdup_printf (_ ("%s is busy in %s."), who, where);
  if (waiter->status->state == STK_STATE_STOPPED)
    return g_strdup_printf (_ ("%s is stopped in %s."), who, where);
  if (waiter->stack_class.wait == STK_MEANING_SLEEP)
    return g_strdup_printf (_ ("%s sleeps in %s."), who, where);
  if (what != NULL && waiter->status->wait.kind != STK_WAIT_LOCK)
    /* Translators: the same, then an address, a path or a process. */
    return g_strdup_printf (_ ("%s waits in %s on %s."), who, where, what);
  if (waiter->stack_class.in_connection_pool)
    return g_strdup_printf (_ ("%s waits in %s for a free connection from a pool."), who, where);
  if (waiter->stack_class.wait == STK_MEANING_LOCK)
    return g_strdup_printf (_ ("%s waits in %s for a lock."), who, where);
  if (waiter->stack_class.wait == STK_MEANING_PUT)
    return g_strdup_printf (_ ("%s waits in %s for room in a full queue."), who, where);
  if (waiter->stack_class.wait == STK_MEANING_RESULT)
    return g_strdup_printf (_ ("%s waits in %s for a result."), who, where);
  return g_strdup_printf (C_ ("one thread", "%s waits in %s."), who, where);
}

static StkChainLink
describe_link (const StkActivity *activity, const StkWaiter *waiter)
{
  const StkThreadActivity *thread = waiter->thread;
  guint32 node = stk_waiter_get_node (waiter);
  g_autofree char *place = stk_name_wait_place (activity, node);
  g_autofree char *next = waiter->next != NULL
                              ? stk_name_thread (activity, waiter->next->thread, STK_NAME_WITHIN)
                              : NULL;
  StkChainLink link = { stk_name_thread (activity, thread, STK_NAME_OPENING),
                        stk_name_own_place (activity, node) };

  if (next == NULL)
    link.sentence = describe_root (waiter, link.who, place);
  else if (waiter->next == waiter && waiter->awaits == STK_AWAITS_HOLDER)
    link.sentence = g_strdup_printf (_ ("%s waits in %s for a lock that it holds itself."),
                                     link.who, place);
  else if (waiter->awaits == STK_AWAITS_EXIT)
    /* Translators: a process, then one of its threads. */
    link.sentence = g_strdup_printf (_ ("%s has finished, but cannot exit before %s ends."),
                                     link.who, next);
  else
    link.sentence = g_strdup_printf (get_link_format (waiter), link.who, place, next);
  return link;
}

void
stk_finding_tell_chain (StkFinding *finding, const StkActivity *activity, const StkWaiter *first)
{
  const StkWaiter *waiter = first;

  g_return_if_fail (finding != NULL && first != NULL);

  finding->chain_is_cycle = first->in_cycle;
  do
    {
      StkChainLink link = describe_link (activity, waiter);

      stk_finding_say (finding, "%s", link.sentence);
      g_array_append_val (finding->chain, link);
      waiter = waiter->next;
    }
  while (waiter != NULL && waiter != first && finding->chain->len < MOST_LINKS);
}
