#include "host/info.h"

#include "host/proc-text.h"

#include <math.h>
#include <string.h>

#define VERSION_PREFIX "py-spy "
#define MAX_UNIT (1 << 30)

void
stk_host_info_init (StkHostInfo *self)
{
  *self =
      (StkHostInfo){ .clock_offset = NAN, .ticks = 1, .page_size = 1, .uid = -1, .yama_scope = -1 };
}

void
stk_host_info_clear (StkHostInfo *self)
{
  g_free (self->hostname);
  g_free (self->machine);
  g_free (self->user);
  g_free (self->agent);
  g_free (self->py_spy);
  g_free (self->py_spy_version);
  g_free (self->py_spy_failure);
  g_free (self->untrusted);
  stk_host_info_init (self);
}

static gboolean
take_text (char **member, char *text)
{
  gboolean changed = g_strcmp0 (*member, text) != 0;

  g_free (changed ? *member : text);
  if (changed)
    *member = text;
  return changed;
}

static gboolean
set_int (int *member, int value)
{
  gboolean changed = *member != value;

  *member = value;
  return changed;
}

static char *
dup_machine (const StkMessage *reply)
{
  g_autofree char *boot = stk_message_dup_text (reply, STK_TAG_BOOT_ID);
  g_autofree char *namespace = stk_message_dup_text (reply, STK_TAG_PID_NAMESPACE);

  return boot != NULL && namespace != NULL ? g_strconcat (boot, namespace, NULL) : NULL;
}

static char *
dup_version (const char *output)
{
  if (output == NULL || !g_str_has_prefix (output, VERSION_PREFIX))
    return NULL;
  output += strlen (VERSION_PREFIX);
  if (!g_ascii_isdigit (*output))
    return NULL;
  return g_strndup (output, strspn (output, G_CSET_DIGITS G_CSET_a_2_z ".-+"));
}

static gboolean
update_py_spy (StkHostInfo *self, const StkMessage *reply)
{
  g_autofree char *output = stk_message_dup_text (reply, STK_TAG_PY_SPY_VERSION);
  gboolean broken = stk_message_find (reply, STK_TAG_PY_SPY_BROKEN, NULL);
  gboolean changed = FALSE;

  changed |= take_text (&self->py_spy, stk_message_dup_text (reply, STK_TAG_PY_SPY));
  changed |= take_text (&self->py_spy_version, dup_version (output));
  changed |= take_text (&self->py_spy_failure, broken ? g_strdup (output ? output : "") : NULL);
  changed |= take_text (&self->untrusted, stk_message_dup_text (reply, STK_TAG_UNTRUSTED));
  changed |= set_int (&self->root_only, stk_message_find (reply, STK_TAG_ROOT_ONLY, NULL));
  return changed;
}

gboolean
stk_host_info_update (StkHostInfo *self, const StkMessage *reply)
{
  g_autofree char *status = stk_message_dup_text (reply, STK_TAG_OWN_STATUS);
  g_autofree char *yama = stk_message_dup_text (reply, STK_TAG_YAMA);
  gint64 ticks = stk_message_get_number (reply, STK_TAG_TICKS);
  gint64 page_size = stk_message_get_number (reply, STK_TAG_PAGE_SIZE);
  gboolean changed = update_py_spy (self, reply);

  self->uptime = (double) stk_message_get_number (reply, STK_TAG_UPTIME) / G_USEC_PER_SEC;
  self->ticks = CLAMP (ticks, 1, MAX_UNIT);
  self->page_size = CLAMP (page_size, 1, MAX_UNIT);
  self->uid = stk_status_get_number (status, "Uid");

  changed |= take_text (&self->hostname, stk_message_dup_text (reply, STK_TAG_HOSTNAME));
  changed |= take_text (&self->machine, dup_machine (reply));
  changed |= take_text (&self->user, stk_message_dup_text (reply, STK_TAG_OWN_USER));
  changed |= take_text (&self->agent, stk_message_dup_text (reply, STK_TAG_OWN_PATH));
  changed |= set_int (&self->yama_scope, yama != NULL ? g_ascii_digit_value (yama[0]) : -1);
  changed |= set_int (&self->capable, stk_status_has_ptrace (status, "CapEff"));
  changed |= set_int (&self->could_be, stk_status_has_ptrace (status, "CapBnd"));
  return changed;
}
