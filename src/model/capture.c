#include "model/capture.h"

static StkRecordedProcess *
append_process (StkCapture *self, StkRecordedProcess *process)
{
  process->index = self->processes->len;
  g_ptr_array_add (self->processes, process);
  return process;
}

/* Gives new processes of the profile a process, and the threads from `first_thread` to theirs. */
static void
catch_up (StkCapture *self, guint32 first_thread)
{
  while (self->processes->len < self->profile->processes->len)
    {
      const StkProfileProcess *process = stk_profile_process (self->profile, self->processes->len);
      StkProcess *info = stk_process_new (process->host, process->pid);

      info->rank = process->rank;
      info->role = process->rank >= 0 ? STK_ROLE_RANK : STK_ROLE_UNKNOWN;
      append_process (self, stk_recorded_process_new (info));
    }
  for (guint32 id = first_thread; id < self->profile->threads->len; id++)
    {
      const StkThread *thread = stk_profile_thread (self->profile, id);
      StkRecordedProcess *recorded = stk_capture_process (self, thread->process);

      g_array_append_val (recorded->threads, id);
      recorded->total += thread->total;
    }
}

StkCapture *
stk_capture_new_for_profile (StkProfile *profile)
{
  StkCapture *self = g_atomic_rc_box_new0 (StkCapture);

  self->recording = stk_recording_info_new ();
  self->profile = profile;
  self->processes = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_recorded_process_free);
  catch_up (self, 0);
  return self;
}

StkCapture *
stk_capture_new (StkUnit unit)
{
  return stk_capture_new_for_profile (stk_profile_new (unit));
}

StkCapture *
stk_capture_new_for_recording (StkRecordingInfo *recording)
{
  StkCapture *self;

  g_return_val_if_fail (recording != NULL, NULL);

  self = stk_capture_new (STK_UNIT_SAMPLES);
  stk_recording_info_free (self->recording);
  self->recording = recording;
  return self;
}

static void
clear_capture (gpointer data)
{
  StkCapture *self = data;

  stk_recording_info_free (self->recording);
  stk_profile_unref (self->profile);
  g_ptr_array_unref (self->processes);
}

StkCapture *
stk_capture_ref (StkCapture *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

void
stk_capture_unref (StkCapture *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_capture);
}

StkRecordedProcess *
stk_capture_add_process (StkCapture *self, StkRecordedProcess *process, const char *label)
{
  g_return_val_if_fail (self != NULL && process != NULL, NULL);

  stk_profile_add_process (self->profile, process->info->host, process->info->pid,
                           process->info->rank, label);
  return append_process (self, process);
}

void
stk_capture_add_profile (StkCapture *self, StkRecordedProcess *process, const StkProfile *profile,
                         const StkMerge *how)
{
  g_return_if_fail (self != NULL);

  StkMerge into_process = how != NULL ? *how : (StkMerge) STK_MERGE_INIT;
  guint32 first_thread = self->profile->threads->len;

  into_process.process = process->index;
  stk_profile_merge (self->profile, profile, &into_process);
  catch_up (self, first_thread);

  /* Joined threads have grown too. */
  process->total = 0;
  for (guint i = 0; i < process->threads->len; i++)
    process->total +=
        stk_profile_thread (self->profile, g_array_index (process->threads, guint32, i))->total;
}

void
stk_capture_add_processes_of (StkCapture *self, const StkProfile *profile, const StkMerge *how)
{
  g_return_if_fail (self != NULL);

  StkMerge as_they_are = how != NULL ? *how : (StkMerge) STK_MERGE_INIT;
  guint32 first_thread = self->profile->threads->len;

  as_they_are.process = STK_NONE;
  stk_profile_merge (self->profile, profile, &as_they_are);
  catch_up (self, first_thread);
}

StkMode
stk_capture_get_mode (const StkCapture *self)
{
  g_return_val_if_fail (self != NULL, 0);

  StkMode mode = self->recording->mode;

  for (guint32 i = 0; mode == STK_MODE_UNKNOWN && i < self->processes->len; i++)
    mode = stk_capture_process (self, i)->mode;
  return mode;
}

gboolean
stk_capture_modes_agree (const StkCapture *self, const StkCapture *other)
{
  StkMode first, second;

  g_return_val_if_fail (self != NULL && other != NULL, FALSE);

  first = stk_capture_get_mode (self);
  second = stk_capture_get_mode (other);
  return first == second || first == STK_MODE_UNKNOWN || second == STK_MODE_UNKNOWN;
}

void
stk_capture_rebuild_profile (StkCapture *self, const StkMerge *how)
{
  g_autoptr (StkProfile) old = NULL;

  g_return_if_fail (self != NULL && how != NULL);

  old = self->profile;
  self->profile = stk_profile_new (old->unit);
  stk_profile_merge (self->profile, old, how);
}
