/* All that is known about a set of processes: what findings, reports and views work from. */
#pragma once

#include "model/profile/profile.h"
#include "model/recorded-process.h"

typedef struct
{
  StkRecordingInfo *recording; /* never NULL */
  StkProfile *profile;         /* all processes together; empty when there are only dumps */
  GPtrArray *processes;        /* StkRecordedProcess, in the order in which they were added */
} StkCapture;

/* Built by one thread, then read-only and shared. */
StkCapture *stk_capture_new (StkUnit unit);

/* Takes `recording` over, and counts in samples. */
StkCapture *stk_capture_new_for_recording (StkRecordingInfo *recording);
/* Takes the profile over, with one process for each of its processes. */
StkCapture *stk_capture_new_for_profile (StkProfile *profile);
StkCapture *stk_capture_ref (StkCapture *self);
void stk_capture_unref (StkCapture *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkCapture, stk_capture_unref)

/* Takes `process` over. `label` names it for people, and may be NULL. */
StkRecordedProcess *stk_capture_add_process (StkCapture *self, StkRecordedProcess *process,
                                             const char *label);

/* Merges `profile` into the process. `how` may be NULL; its `process` is ignored. */
void stk_capture_add_profile (StkCapture *self, StkRecordedProcess *process,
                              const StkProfile *profile, const StkMerge *how);

/* Gives each process of `profile` a new process. */
void stk_capture_add_processes_of (StkCapture *self, const StkProfile *profile,
                                   const StkMerge *how);

/* The recording's mode, else that of the first process that knows its own. */
StkMode stk_capture_get_mode (const StkCapture *self);

/* FALSE if they are known to count different things, such as wall time and CPU time. */
gboolean stk_capture_modes_agree (const StkCapture *self, const StkCapture *other);

static inline StkRecordedProcess *
stk_capture_process (const StkCapture *self, guint32 index)
{
  return g_ptr_array_index (self->processes, index);
}

/* Replaces its profile with a copy that is made as `how` says. Processes and threads keep their
 * ids. */
void stk_capture_rebuild_profile (StkCapture *self, const StkMerge *how);
