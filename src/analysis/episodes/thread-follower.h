/* Follows one thread through time, adds to the job's habits, and notices where it breaks them. */
#pragma once

#include "analysis/episodes/pause.h"
#include "model/counters.h"

/* What the threads of a job share. */
typedef struct
{
  StkHabits *habits;
  guint generation; /* of the habits */
  double stall;
  guint n_turns;      /* times that a thread which serves was seen to begin work */
  guint n_idle_wakes; /* or was woken and went back to waiting unseen */
  GPtrArray *pauses;  /* StkPause: those that are new */
  GPtrArray *stills;  /* StkPause: those of `stall` seconds and more */
  gboolean still_is_news;
} StkFollowedJob;

typedef struct
{
  StkFollowedJob *job;
  char *id;
  guint serial;
  GPtrArray *ended; /* StkPause that may yet be resumed, by any of its threads */
} StkFollowedProcess;

typedef struct StkThreadFollower StkThreadFollower;

StkThreadFollower *stk_thread_follower_new (StkFollowedProcess *process, gint64 tid);
/* Its pauses are cut short. */
void stk_thread_follower_free (StkThreadFollower *self);

/* Up to when it has been followed. */
double stk_thread_follower_get_time (const StkThreadFollower *self);

/* Call these in the order of time. `span->node` is a node of the habits. */
void stk_thread_follower_take_span (StkThreadFollower *self, const StkSpan *span,
                                    const StkStatus *status, StkStatusClass status_class);
void stk_thread_follower_take_wakes (StkThreadFollower *self, const StkWakes *wakes);

/* Looks at the stays that have not ended. */
void stk_thread_follower_review (StkThreadFollower *self);

/* The thread has ended, while its process goes on. */
void stk_thread_follower_end (StkThreadFollower *self);
