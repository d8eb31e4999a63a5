#include "host/wire/info.h"

#include "host/wire/proc-text.h"

#include <math.h>
#include <string.h>

#define MAX_UNIT (1 << 30)

void
stk_host_info_init (StkHostInfo *self)
{
  g_return_if_fail (self != NULL);

  *self =
      (StkHostInfo){ .clock_offset = NAN, .ticks = 1, .page_size = 1, .uid = -1, .yama_scope = -1 };
}

static void
clear_program (StkProgramInfo *self)
{
  g_free (self->path);
  g_free (self->version);
  g_free (self->failure);
  g_free (self->untrusted);
}

void
stk_host_info_clear (StkHostInfo *self)
{
  g_return_if_fail (self != NULL);

  g_free (self->hostname);
  g_free (self->machine);
  g_free (self->user);
  g_free (self->agent);
  for (StkProgram i = 0; i < STK_N_PROGRAMS; i++)
    clear_program (&self->programs[i]);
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

/* From a line such as "py-spy 0.4.2". */
static char *
dup_version (const char *output)
{
  const char *space = output != NULL ? strchr (output, ' ') : NULL;

  if (space == NULL || !g_ascii_isdigit (space[1]))
    return NULL;
  return g_strndup (space + 1, strspn (space + 1, G_CSET_DIGITS G_CSET_a_2_z ".-+"));
}

/* The fields that describe one program, as a message of their own. */
static StkMessage
find_program (const StkMessage *reply, StkProgram program)
{
  StkMessage part = { 0 };
  StkField field = { 0 };

  while (stk_message_next (reply, &field))
    if (field.tag != STK_TAG_SAMPLER)
      part.size = part.body != NULL ? (gsize) (field.bytes + field.size - part.body) : 0;
    else if (part.body != NULL)
      break;
    else if (field.size == 8 && stk_wire_get (field.bytes, 8) == program)
      part.body = field.bytes + field.size;
  return part;
}

static gboolean
update_program (StkProgramInfo *self, StkMessage part)
{
  g_autofree char *output = stk_message_dup_text (&part, STK_TAG_SAMPLER_VERSION);
  gboolean broken = stk_message_find (&part, STK_TAG_SAMPLER_BROKEN, NULL);
  gboolean changed = FALSE;

  changed |= take_text (&self->path, stk_message_dup_text (&part, STK_TAG_SAMPLER_PATH));
  changed |= take_text (&self->version, dup_version (output));
  changed |= take_text (&self->failure, broken ? g_strdup (output ? output : "") : NULL);
  changed |= take_text (&self->untrusted, stk_message_dup_text (&part, STK_TAG_UNTRUSTED));
  changed |= set_int (&self->root_only, stk_message_find (&part, STK_TAG_ROOT_ONLY, NULL));
  return changed;
}

gboolean
stk_host_info_update (StkHostInfo *self, const StkMessage *reply)
{
  g_autofree char *status = NULL;
  g_autofree char *yama = NULL;
  gint64 ticks;
  gint64 page_size;
  gboolean changed = FALSE;

  g_return_val_if_fail (self != NULL && reply != NULL, FALSE);

  status = stk_message_dup_text (reply, STK_TAG_OWN_STATUS);
  yama = stk_message_dup_text (reply, STK_TAG_YAMA);
  ticks = stk_message_get_number (reply, STK_TAG_TICKS);
  page_size = stk_message_get_number (reply, STK_TAG_PAGE_SIZE);
  for (StkProgram i = 0; i < STK_N_PROGRAMS; i++)
    changed |= update_program (&self->programs[i], find_program (reply, i));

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
