#include "config.h"

#include "model/profile/status.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <string.h>

static const char *
intern (const char *text, GStringChunk *strings)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  return valid != NULL ? g_string_chunk_insert_const (strings, valid) : NULL;
}

StkStatus
stk_status_intern (const StkStatus *self, GStringChunk *strings)
{
  StkStatus copy = *self;

  copy.call = intern (self->call, strings);
  copy.syscall = intern (self->syscall, strings);
  copy.wait.target = intern (self->wait.target, strings);
  copy.wait.peer = intern (self->wait.peer, strings);
  return copy;
}

guint
stk_status_hash (gconstpointer self)
{
  const StkStatus *status = self;

  return (g_direct_hash (status->call) * 31 + g_direct_hash (status->wait.target)) * 31
         + (guint) status->wait.pids[0] * 7 + (guint) status->wait.holder * 11 + status->state;
}

gboolean
stk_status_equal (gconstpointer a, gconstpointer b)
{
  const StkStatus *x = a, *y = b;

  return x->state == y->state && x->flags == y->flags && x->call == y->call
         && x->syscall == y->syscall && x->wait.kind == y->wait.kind
         && x->wait.flags == y->wait.flags && x->wait.target == y->wait.target
         && x->wait.peer == y->wait.peer && x->wait.holder == y->wait.holder
         && memcmp (x->wait.pids, y->wait.pids, sizeof x->wait.pids) == 0;
}

guint
stk_wait_count_pids (const StkWait *self)
{
  guint count = 0;

  while (count < STK_TRACE_MAX_PEERS && self->pids[count] != 0)
    count++;
  return count;
}

const char *
stk_state_to_string (StkState state)
{
  static const char *const names[STK_N_STATES] = {
    [STK_STATE_RUNNING] = "running", [STK_STATE_QUEUED] = "queued",
    [STK_STATE_GIL] = "gil",         [STK_STATE_GC] = "gc",
    [STK_STATE_WAITING] = "waiting", [STK_STATE_STOPPED] = "stopped",
  };

  g_return_val_if_fail (state < STK_N_STATES, NULL);

  return names[state];
}

const char *
stk_wait_kind_to_string (StkWaitKind kind)
{
  static const char *const names[STK_N_WAIT_KINDS] = {
    [STK_WAIT_SOCKET] = "socket",       [STK_WAIT_PIPE] = "pipe", [STK_WAIT_FILE] = "file",
    [STK_WAIT_FILE_LOCK] = "file-lock", [STK_WAIT_LOCK] = "lock", [STK_WAIT_CHILD] = "child",
    [STK_WAIT_SLEEP] = "sleep",         [STK_WAIT_POLL] = "poll",
  };

  g_return_val_if_fail (kind < STK_N_WAIT_KINDS, NULL);

  return names[kind];
}

const char *
stk_state_get_label (StkState state)
{
  static const char *const labels[STK_N_STATES] = {
    [STK_STATE_UNKNOWN] = NC_ ("thread state", "Unknown"),
    [STK_STATE_RUNNING] = NC_ ("thread state", "Running"),
    [STK_STATE_QUEUED] = NC_ ("thread state", "Waiting for a core"),
    [STK_STATE_GIL] = NC_ ("thread state", "Waiting for the GIL"),
    [STK_STATE_GC] = NC_ ("thread state", "Collecting garbage"),
    [STK_STATE_WAITING] = NC_ ("thread state", "Blocked"),
    [STK_STATE_STOPPED] = NC_ ("thread state", "Stopped"),
  };

  g_return_val_if_fail (state < STK_N_STATES, NULL);

  return g_dpgettext2 (GETTEXT_PACKAGE, "thread state", labels[state]);
}

static char *
describe_other_end (const StkWait *self)
{
  if (self->holder != 0)
    return g_strdup_printf (self->flags & STK_WAIT_JOIN ? _ ("thread %d") : _ ("held by thread %d"),
                            self->holder);
  if (self->pids[0] == 0)
    return NULL;
  if (self->peer == NULL)
    return g_strdup_printf (_ ("pid %d"), self->pids[0]);
  /* Translators: a program's name and its process id. */
  return g_strdup_printf (_ ("%s, pid %d"), self->peer, self->pids[0]);
}

char *
stk_wait_describe (const StkWait *self)
{
  g_autofree char *other_end = describe_other_end (self);
  g_autofree char *both = NULL;

  /* An eventfd or the like is a library's inner business. */
  if (self->target == NULL || g_str_has_prefix (self->target, "anon_inode:"))
    return other_end != NULL ? stk_text_printable (other_end) : NULL;
  if (other_end == NULL)
    return stk_text_printable (self->target);
  /* Translators: an address or path, and who is at its other end. */
  both = g_strdup_printf (C_ ("what is waited on", "%s (%s)"), self->target, other_end);
  return stk_text_printable (both);
}

static char *
describe_waiting (const StkStatus *self)
{
  g_autofree char *what = stk_wait_describe (&self->wait);
  g_autofree char *syscall = NULL;

  if (what != NULL)
    /* Translators: a state of a thread. %s is an address, a path or a process. */
    return g_strdup_printf (_ ("waits on %s"), what);
  if (self->wait.kind == STK_WAIT_SLEEP)
    return g_strdup (_ ("sleeping"));
  if (self->syscall == NULL)
    return g_strdup (_ ("waiting"));
  syscall = stk_text_printable (self->syscall);
  /* Translators: a state of a thread. %s is a system call, such as "futex". */
  return g_strdup_printf (_ ("waiting in %s"), syscall);
}

char *
stk_status_describe (const StkStatus *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  switch (self->state)
    {
    case STK_STATE_RUNNING:
    case STK_STATE_QUEUED:
      return g_strdup (_ ("running"));
    case STK_STATE_GIL:
      return g_strdup (_ ("waiting for the GIL"));
    case STK_STATE_GC:
      return g_strdup (_ ("collecting garbage"));
    case STK_STATE_STOPPED:
      return g_strdup (_ ("stopped"));
    case STK_STATE_WAITING:
      return describe_waiting (self);
    default:
      return NULL;
    }
}
