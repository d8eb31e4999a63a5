#include "model/dump.h"

#include "model/profile/package.h"
#include "model/qualnames.h"

static char *
dup_valid (const char *text)
{
  return text != NULL ? g_utf8_make_valid (text, -1) : NULL;
}

static GArray *
new_owning_array (guint element_size, GDestroyNotify clear)
{
  GArray *array = g_array_new (FALSE, FALSE, element_size);

  g_array_set_clear_func (array, clear);
  return array;
}

static void
clear_local (gpointer data)
{
  StkDumpLocal *local = data;

  g_free (local->name);
  g_free (local->value);
}

static void
clear_frame (gpointer data)
{
  StkDumpFrame *frame = data;

  g_free (frame->name);
  g_free (frame->qualname);
  g_free (frame->file);
  g_free (frame->short_file);
  g_clear_pointer (&frame->locals, g_array_unref);
}

static void
clear_thread (gpointer data)
{
  StkDumpThread *thread = data;

  g_free (thread->name);
  g_array_unref (thread->frames);
}

static void
clear_tasks (gpointer data)
{
  StkDumpTasks *tasks = data;

  g_ptr_array_unref (tasks->names);
  g_array_unref (tasks->frames);
}

StkDump *
stk_dump_new (int pid)
{
  StkDump *self = g_new0 (StkDump, 1);

  self->pid = pid;
  self->threads = new_owning_array (sizeof (StkDumpThread), clear_thread);
  self->tasks = new_owning_array (sizeof (StkDumpTasks), clear_tasks);
  self->strings = g_string_chunk_new (256);
  return self;
}

void
stk_dump_free (StkDump *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->threads);
  g_array_unref (self->tasks);
  g_string_chunk_free (self->strings);
  g_free (self);
}

StkDumpThread *
stk_dump_add_thread (StkDump *self, gint64 tid, const char *name)
{
  StkDumpThread thread = {
    .tid = tid,
    .name = dup_valid (name),
    .frames = new_owning_array (sizeof (StkDumpFrame), clear_frame),
  };

  g_return_val_if_fail (self != NULL, NULL);

  g_array_append_val (self->threads, thread);
  return &g_array_index (self->threads, StkDumpThread, self->threads->len - 1);
}

StkDumpFrame *
stk_dump_add_frame (StkDumpThread *thread, const char *label, const char *file,
                    const char *short_file, guint32 line, gboolean native)
{
  StkDumpFrame frame = {
    .file = dup_valid (file != NULL ? file : ""),
    .short_file = dup_valid (short_file),
    .line = line,
    .native = native,
  };

  g_return_val_if_fail (thread != NULL, NULL);

  stk_dump_frame_set_label (&frame, label != NULL ? label : "");
  g_array_append_val (thread->frames, frame);
  return &g_array_index (thread->frames, StkDumpFrame, thread->frames->len - 1);
}

void
stk_dump_add_local (StkDumpFrame *frame, const char *name, const char *value, gboolean is_argument)
{
  StkDumpLocal local = { dup_valid (name != NULL ? name : ""), dup_valid (value), is_argument };

  g_return_if_fail (frame != NULL);

  if (frame->locals == NULL)
    frame->locals = new_owning_array (sizeof (StkDumpLocal), clear_local);
  g_array_append_val (frame->locals, local);
}

void
stk_dump_frame_set_label (StkDumpFrame *frame, const char *label)
{
  g_autofree char *valid = dup_valid (label);
  const char *name;

  g_return_if_fail (label != NULL);

  name = stk_qualname_find_name (valid, frame->file, frame->native);
  g_free (frame->name);
  g_free (frame->qualname);
  frame->name = g_strdup (name);
  frame->qualname = name != valid ? g_steal_pointer (&valid) : NULL;
}

const char *
stk_dump_frame_get_label (const StkDumpFrame *frame)
{
  g_return_val_if_fail (frame != NULL, NULL);

  return frame->qualname != NULL ? frame->qualname : frame->name;
}

const char *
stk_dump_frame_get_short_file (const StkDumpFrame *frame)
{
  g_return_val_if_fail (frame != NULL, NULL);

  return frame->short_file != NULL ? frame->short_file : stk_file_shorten (frame->file);
}

gboolean
stk_dump_frame_is_library (const StkDumpFrame *frame)
{
  g_return_val_if_fail (frame != NULL, FALSE);

  return frame->owner == STK_OWNER_BY_PATH ? stk_file_is_library (frame->file)
                                           : frame->owner == STK_OWNER_LIBRARY;
}

char *
stk_dump_frame_describe (const StkDumpFrame *frame)
{
  g_return_val_if_fail (frame != NULL, NULL);

  return stk_format_frame (stk_dump_frame_get_label (frame), stk_dump_frame_get_short_file (frame),
                           frame->line);
}

guint32
stk_dump_thread_add_to_profile (const StkDumpThread *thread, StkProfile *profile)
{
  return stk_dump_frames_add_to_profile (thread->frames, profile);
}

guint32
stk_dump_frames_add_to_profile (const GArray *frames, StkProfile *profile)
{
  guint32 node = STK_ROOT;

  g_return_val_if_fail (frames != NULL, STK_NONE);

  for (guint i = frames->len; i-- > 0;)
    {
      const StkDumpFrame *frame = &g_array_index (frames, StkDumpFrame, i);
      guint32 function = frame->native
                             ? stk_profile_add_function (profile, frame->name, frame->file, TRUE)
                             : stk_profile_add_python_function (profile, frame->name,
                                                                frame->qualname, frame->file,
                                                                frame->first_line);

      stk_profile_function (profile, function)->coroutine |= frame->coroutine;
      stk_function_set_owner (stk_profile_function (profile, function), frame->owner);
      node = stk_profile_add_node (profile, node,
                                   stk_profile_add_frame (profile, function, frame->line));
    }
  return node;
}

void
stk_dump_frames_add_stack (GArray *frames, const StkProfile *profile, guint32 node)
{
  g_return_if_fail (frames != NULL && profile != NULL);

  for (; node != STK_ROOT; node = stk_profile_parent (profile, node))
    {
      StkFrame leaf = stk_profile_leaf (profile, node);
      const StkFunction *function = stk_profile_function (profile, leaf.function);
      StkDumpFrame frame = {
        .name = g_strdup (function->name),
        .qualname = g_strdup (function->qualname),
        .file = g_strdup (function->file),
        .line = leaf.line,
        .first_line = function->first_line,
        .native = function->native,
        .coroutine = function->coroutine,
      };

      g_array_append_val (frames, frame);
    }
}

StkDumpTasks *
stk_dump_add_tasks (StkDump *self, StkTaskKind kind, guint count)
{
  StkDumpTasks tasks = {
    .kind = kind,
    .count = count,
    .names = g_ptr_array_new_with_free_func (g_free),
    .frames = new_owning_array (sizeof (StkDumpFrame), clear_frame),
  };

  g_array_append_val (self->tasks, tasks);
  return &g_array_index (self->tasks, StkDumpTasks, self->tasks->len - 1);
}

StkStatus
stk_dump_intern_status (StkDump *self, const StkStatus *status)
{
  return stk_status_intern (status, self->strings);
}

StkState
stk_dump_thread_get_state (const StkDumpThread *thread)
{
  /* Whether it had a core is known only for a stretch of time. */
  if (thread->status.state == STK_STATE_QUEUED)
    return STK_STATE_RUNNING;
  if (thread->status.state != STK_STATE_UNKNOWN)
    return thread->status.state;
  return thread->active ? STK_STATE_RUNNING : STK_STATE_WAITING;
}
