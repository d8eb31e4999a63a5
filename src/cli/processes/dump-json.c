#include "cli/processes/dump-json.h"

#include "base/json.h"
#include "base/locale.h"
#include "export/json/json.h"
#include "model/outcome.h"

static void
add_identity (JsonBuilder *json, const StkProcess *info)
{
  g_autofree char *id = stk_process_dup_id (info);

  stk_json_add_string (json, "id", id);
  stk_json_add_count (json, "pid", info->pid);
  stk_json_add_count (json, "rank", info->rank);
}

static void
add_locals (JsonBuilder *json, const StkDumpThread *thread)
{
  stk_json_begin_array (json, "locals");
  for (guint i = 0; i < thread->frames->len; i++)
    {
      const StkDumpFrame *frame = &g_array_index (thread->frames, StkDumpFrame, i);

      for (guint j = 0; frame->locals != NULL && j < frame->locals->len; j++)
        {
          const StkDumpLocal *local = &g_array_index (frame->locals, StkDumpLocal, j);

          json_builder_begin_object (json);
          stk_json_add_count (json, "frame", i);
          stk_json_add_string (json, "name", local->name);
          stk_json_add_string (json, "value", local->value);
          json_builder_end_object (json);
        }
    }
  json_builder_end_array (json);
}

static void
add_wait (JsonBuilder *json, const StkWait *wait)
{
  if (wait->kind == STK_WAIT_UNKNOWN)
    {
      stk_json_add_string (json, "waits_for", NULL);
      return;
    }
  stk_json_begin_object (json, "waits_for");
  stk_json_add_string (json, "kind", stk_wait_kind_to_string (wait->kind));
  stk_json_add_string (json, "target", wait->target);
  stk_json_begin_array (json, "pids");
  for (guint i = 0; i < stk_wait_count_pids (wait); i++)
    json_builder_add_int_value (json, wait->pids[i]);
  json_builder_end_array (json);
  stk_json_add_string (json, "peer", wait->peer);
  stk_json_add_count (json, "tid", wait->holder != 0 ? wait->holder : -1);
  json_builder_end_object (json);
}

static void
add_member (JsonBuilder *json, const StkStackMember *member)
{
  json_builder_begin_object (json);
  add_identity (json, member->process->info);
  stk_json_add_count (json, "tid", member->thread->tid);
  stk_json_add_string (json, "name", member->thread->name);
  stk_json_add_boolean (json, "active", member->thread->active);
  stk_json_add_boolean (json, "owns_gil", member->thread->owns_gil);
  stk_json_add_string (json, "state",
                       stk_state_to_string (stk_dump_thread_get_state (member->thread)));
  stk_json_add_string (json, "call", member->thread->status.call);
  add_wait (json, &member->thread->status.wait);
  add_locals (json, member->thread);
  json_builder_end_object (json);
}

static void
add_frame (JsonBuilder *json, const StkDumpFrame *frame)
{
  json_builder_begin_object (json);
  stk_json_add_string (json, "name", frame->name);
  stk_json_add_string (json, "qualname", frame->qualname);
  stk_json_add_string (json, "file", frame->file);
  stk_json_add_count (json, "line", frame->line);
  stk_json_add_boolean (json, "native", frame->native);
  json_builder_end_object (json);
}

static void
add_frames (JsonBuilder *json, const GArray *frames)
{
  stk_json_begin_array (json, "frames");
  for (guint i = 0; i < frames->len; i++)
    add_frame (json, &g_array_index (frames, StkDumpFrame, i));
  json_builder_end_array (json);
}

/* Members are ordered by process, so equal numbers are neighbours. */
static void
add_numbers (JsonBuilder *json, const char *name, const GArray *members, glong offset)
{
  int last = -1;

  stk_json_begin_array (json, name);
  for (guint i = 0; i < members->len; i++)
    {
      StkProcess *info = g_array_index (members, StkStackMember, i).process->info;
      int number = G_STRUCT_MEMBER (int, info, offset);

      if (number >= 0 && number != last)
        json_builder_add_int_value (json, number);
      last = number;
    }
  json_builder_end_array (json);
}

static void
add_group (JsonBuilder *json, const StkStackGroup *group)
{
  const GArray *frames = group->frames;

  json_builder_begin_object (json);
  stk_json_add_string (json, "title", group->title);
  stk_json_add_string (
      json, "function",
      frames->len > 0 ? g_array_index (frames, StkDumpFrame, group->title_frame).name : NULL);
  add_numbers (json, "pids", group->members, G_STRUCT_OFFSET (StkProcess, pid));
  add_numbers (json, "ranks", group->members, G_STRUCT_OFFSET (StkProcess, rank));
  stk_json_add_boolean (json, "odd", group->odd);
  stk_json_add_boolean (json, "parked", group->parked);
  stk_json_begin_array (json, "threads");
  for (guint i = 0; i < group->members->len; i++)
    add_member (json, &g_array_index (group->members, StkStackMember, i));
  json_builder_end_array (json);
  add_frames (json, frames);
  json_builder_end_object (json);
}

static void
add_tasks (JsonBuilder *json, const StkCapture *capture, const StkTaskGroup *group)
{
  json_builder_begin_object (json);
  stk_json_add_string (json, "kind", group->kind == STK_TASK_GREENLET ? "greenlet" : "task");
  stk_json_add_count (json, "count", group->count);
  stk_json_begin_array (json, "pids");
  for (guint i = 0; i < group->processes->len; i++)
    json_builder_add_int_value (
        json,
        stk_capture_process (capture, g_array_index (group->processes, guint32, i))->info->pid);
  json_builder_end_array (json);
  stk_json_begin_array (json, "names");
  for (guint i = 0; i < group->names->len; i++)
    json_builder_add_string_value (json, group->names->pdata[i]);
  json_builder_end_array (json);
  add_frames (json, group->frames);
  json_builder_end_object (json);
}

static void
add_process (JsonBuilder *json, const StkRecordedProcess *process)
{
  const StkProcess *info = process->info;
  g_autofree char *message = stk_recorded_process_dup_message (process);

  json_builder_begin_object (json);
  add_identity (json, info);
  stk_json_add_string (json, "host", info->host);
  stk_json_add_string (json, "sampler", process->sampler);
  stk_json_add_string (json, "status", stk_outcome_to_string (process->outcome));
  stk_json_add_string (json, "error", message);
  json_builder_end_object (json);
}

char *
stk_dump_json (StkCapture *capture, const char *folder)
{
  g_return_val_if_fail (capture != NULL, NULL);

  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (StkStackGroups) groups = stk_stack_groups_new (capture);
  g_autoptr (StkReport) report = stk_report_new (capture, "");
  g_autoptr (JsonBuilder) json = json_builder_new ();

  json_builder_begin_object (json);
  stk_json_add_string (json, "summary", groups->summary);
  stk_report_add_conclusions (report, json);
  stk_json_begin_array (json, "groups");
  for (guint i = 0; i < groups->groups->len; i++)
    add_group (json, groups->groups->pdata[i]);
  json_builder_end_array (json);
  stk_json_begin_array (json, "tasks");
  for (guint i = 0; i < groups->tasks->len; i++)
    add_tasks (json, capture, groups->tasks->pdata[i]);
  json_builder_end_array (json);
  stk_json_begin_array (json, "processes");
  for (guint i = 0; i < capture->processes->len; i++)
    add_process (json, stk_capture_process (capture, i));
  json_builder_end_array (json);
  stk_json_add_string (json, "folder", folder);
  json_builder_end_object (json);
  return stk_json_to_text (json);
}
