/* Stack groups as plain text. */
#include "config.h"

#include "analysis/summary/stack-groups.h"

#include <glib/gi18n.h>

#include "base/text.h"

static char *
describe_state (const StkDumpThread *thread)
{
  g_autofree char *state = stk_status_describe (&thread->status);
  g_autofree char *call = stk_text_printable (thread->status.call);

  if (thread->state_is_unknown)
    return g_strdup (_ ("state unknown"));
  if (state == NULL)
    state = g_strdup (thread->active ? _ ("running") : _ ("waiting"));
  if (*call != '\0')
    {
      g_autofree char *plain = state;

      /* Translators: a state such as "running", and the name of a function. */
      state = g_strdup_printf (C_ ("thread state", "%s, in %s()"), plain, call);
    }
  /* Translators: %s is a state such as "running". */
  return thread->owns_gil ? g_strdup_printf (_ ("%s, holds the GIL"), state)
                          : g_steal_pointer (&state);
}

static char *
name_thread (const StkDumpThread *thread)
{
  if (thread->name != NULL)
    return stk_text_printable (thread->name);
  return thread->tid >= 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, thread->tid) : g_strdup ("?");
}

char *
stk_stack_member_describe (const StkStackMember *member)
{
  g_return_val_if_fail (member != NULL, NULL);

  const StkProcess *info = member->process->info;
  StkProcess named = { .host = member->needs_host ? info->host : NULL, .pid = info->pid };
  g_autofree char *id = info->pid >= 0 ? stk_process_dup_id (&named) : g_strdup ("?");
  g_autofree char *process = stk_text_printable (id);
  g_autofree char *thread = name_thread (member->thread);
  g_autofree char *state = describe_state (member->thread);

  if (info->rank >= 0)
    /* Translators: the last %s is a state such as "running". */
    return g_strdup_printf (_ ("Rank %d, process %s, thread %s: %s"), info->rank, process, thread,
                            state);
  /* Translators: the last %s is a state such as "running". */
  return g_strdup_printf (_ ("Process %s, thread %s: %s"), process, thread, state);
}

static void
append_line (GString *out, int indent, const char *text)
{
  g_autofree char *printable = stk_text_printable (text);

  g_string_append_printf (out, "%*s%s\n", indent, "", printable);
}

static void
append_frames (GString *out, const GArray *frames)
{
  for (guint i = 0; i < frames->len; i++)
    {
      const StkDumpFrame *frame = &g_array_index (frames, StkDumpFrame, i);
      g_autofree char *line = stk_dump_frame_describe (frame);

      append_line (out, 4, line);
      for (guint j = 0; frame->locals != NULL && j < frame->locals->len; j++)
        {
          const StkDumpLocal *local = &g_array_index (frame->locals, StkDumpLocal, j);
          g_autofree char *text = g_strdup_printf ("%s = %s", local->name,
                                                   local->value != NULL ? local->value : "?");

          append_line (out, 8, text);
        }
    }
}

gboolean
stk_stack_group_has_details (const StkStackGroup *group)
{
  g_return_val_if_fail (group != NULL, FALSE);

  const GArray *frames = group->frames;

  for (guint i = 0; i < frames->len; i++)
    {
      const StkDumpFrame *frame = &g_array_index (frames, StkDumpFrame, i);

      if (frame->native || (frame->locals != NULL && frame->locals->len > 0))
        return TRUE;
    }
  return FALSE;
}

char *
stk_stack_group_to_text (const StkStackGroup *group)
{
  g_return_val_if_fail (group != NULL, NULL);

  GString *out = g_string_new (NULL);
  gboolean each = stk_stack_group_has_details (group);

  append_line (out, 0, group->title);
  for (guint i = 0; i < group->members->len; i++)
    {
      const StkStackMember *member = &g_array_index (group->members, StkStackMember, i);
      g_autofree char *description = stk_stack_member_describe (member);

      append_line (out, 2, description);
      if (each || i + 1 == group->members->len)
        append_frames (out, member->thread->frames);
    }
  return g_string_free (out, FALSE);
}

char *
stk_task_group_to_text (const StkTaskGroup *group)
{
  g_return_val_if_fail (group != NULL, NULL);

  GString *out = g_string_new (NULL);

  append_line (out, 0, group->title);
  append_frames (out, group->frames);
  return g_string_free (out, FALSE);
}

char *
stk_stack_groups_to_text (const StkStackGroups *self)
{
  GString *out = g_string_new (NULL);

  g_return_val_if_fail (self != NULL, NULL);

  append_line (out, 0, self->summary != NULL ? self->summary : _ ("There are no stacks."));
  for (guint i = 0; i < self->groups->len; i++)
    {
      g_autofree char *text = stk_stack_group_to_text (g_ptr_array_index (self->groups, i));

      g_string_append_printf (out, "\n%s", text);
    }
  for (guint i = 0; i < self->tasks->len; i++)
    {
      g_autofree char *text = stk_task_group_to_text (g_ptr_array_index (self->tasks, i));

      g_string_append_printf (out, "\n%s", text);
    }
  return g_string_free (out, FALSE);
}
