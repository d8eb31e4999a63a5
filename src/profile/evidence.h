/* All that is known about a set of processes: what findings, reports and views work from. */
#pragma once

#include "profile/dump.h"
#include "profile/facts.h"
#include "profile/profile.h"

/* One process. */
typedef struct
{
  guint32 index;       /* in `subjects`, and in the profile's processes */
  StkFacts *facts;     /* never NULL */
  GArray *threads;     /* guint32 ids of its threads in the profile; fits StkQuery */
  double total;        /* their weight; 0 when it was not sampled */
  double interval;     /* in a set that is summed as time, the seconds of one sample; may be 0 */
  StkDump *dump;       /* may be NULL; for a recording, from its end */
  StkDump *start_dump; /* may be NULL */
  char *source;        /* the file that it came from, for an imported profile; else NULL */
  char *svg;           /* its flame graph, relative to the report folder; may be NULL */
} StkSubject;

typedef struct
{
  StkRecordingFacts *recording; /* never NULL */
  StkProfile *profile;          /* all processes together; empty when there are only dumps */
  GPtrArray *subjects;          /* StkSubject, in the order in which they were added */
} StkEvidence;

/* Built by one thread, then read-only and shared. */
StkEvidence *stk_evidence_new (StkUnit unit);

/* Takes the profile over, with one subject for each of its processes. */
StkEvidence *stk_evidence_new_for_profile (StkProfile *profile);
StkEvidence *stk_evidence_ref (StkEvidence *self);
void stk_evidence_unref (StkEvidence *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkEvidence, stk_evidence_unref)

/* Takes `facts` over. `label` names the process for people. */
StkSubject *stk_evidence_add_subject (StkEvidence *self, StkFacts *facts, const char *label);

/* Merges `profile` into the subject. `how` may be NULL; its `process` is ignored. */
void stk_evidence_add_profile (StkEvidence *self, StkSubject *subject, const StkProfile *profile,
                               const StkMerge *how);

/* Gives each process of `profile` a new subject. */
void stk_evidence_add_processes (StkEvidence *self, const StkProfile *profile, const StkMerge *how);

/* The recording's mode, else that of the first subject that knows its own. */
StkMode stk_evidence_get_mode (const StkEvidence *self);

/* FALSE if they are known to count different things, such as wall time and CPU time. */
gboolean stk_evidence_modes_agree (const StkEvidence *self, const StkEvidence *other);

static inline StkSubject *
stk_evidence_subject (const StkEvidence *self, guint32 index)
{
  return g_ptr_array_index (self->subjects, index);
}
