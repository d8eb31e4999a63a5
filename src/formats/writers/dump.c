#include "formats/dump.h"

#include "base/json.h"

#include <string.h>

static void
add_locals (JsonBuilder *builder, const GArray *locals)
{
  stk_json_begin_array (builder, "locals");
  for (guint i = 0; i < locals->len; i++)
    {
      const StkDumpLocal *local = &g_array_index (locals, StkDumpLocal, i);

      json_builder_begin_object (builder);
      stk_json_add_string (builder, "name", local->name);
      stk_json_add_boolean (builder, "arg", local->is_argument);
      stk_json_add_string (builder, "repr", local->value);
      json_builder_end_object (builder);
    }
  json_builder_end_array (builder);
}

static void
add_frame (JsonBuilder *builder, const StkDumpFrame *frame, gboolean with_locals)
{
  json_builder_begin_object (builder);
  stk_json_add_string (builder, "name", stk_dump_frame_get_label (frame));
  stk_json_add_string (builder, "filename", frame->file);
  stk_json_add_string (builder, "module", frame->native ? frame->file : NULL);
  stk_json_add_string (builder, "short_filename", frame->short_file);
  stk_json_add_count (builder, "line", frame->line);
  if (with_locals && frame->locals != NULL)
    add_locals (builder, frame->locals);
  else
    stk_json_add_string (builder, "locals", NULL);
  json_builder_end_object (builder);
}

static void
add_thread (JsonBuilder *builder, int pid, const StkDumpThread *thread, gboolean with_locals)
{
  json_builder_begin_object (builder);
  stk_json_add_count (builder, "pid", pid);
  stk_json_add_string (builder, "thread_name", thread->name);
  stk_json_add_count (builder, "os_thread_id", thread->tid);
  stk_json_add_boolean (builder, "active", thread->active);
  stk_json_add_boolean (builder, "owns_gil", thread->owns_gil);
  stk_json_begin_array (builder, "frames");
  for (guint i = 0; i < thread->frames->len; i++)
    add_frame (builder, &g_array_index (thread->frames, StkDumpFrame, i), with_locals);
  json_builder_end_array (builder);
  json_builder_end_object (builder);
}

GBytes *
stk_dump_write (const StkDump *dump, gboolean with_locals)
{
  g_autoptr (JsonBuilder) builder = json_builder_new ();
  char *text;

  g_return_val_if_fail (dump != NULL, NULL);

  json_builder_begin_array (builder);
  for (guint i = 0; i < dump->threads->len; i++)
    add_thread (builder, dump->pid, &g_array_index (dump->threads, StkDumpThread, i), with_locals);
  json_builder_end_array (builder);

  text = stk_json_to_text (builder);
  return g_bytes_new_take (text, strlen (text));
}
