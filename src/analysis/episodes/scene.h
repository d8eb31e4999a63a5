/* What a job did during a stretch of time: who held it up, where, and who waited. */
#pragma once

#include "analysis/activity/activity.h"

/* Where one thread spent the stretch. */
typedef struct
{
  StkThreadActivity *thread; /* NULL if it has no sample there */
  StkStack stack;            /* the one that it had longest */
  StkStackClass stack_class;
  guint32 frame;   /* the id of the frame that names the place best */
  gboolean stands; /* it was in that function for most of the time */
  gboolean asleep; /* in one call that blocked */
  gboolean frozen; /* or it never left one line */
  gboolean cycles; /* it went back and forth between functions */
  gboolean varied; /* and those were several */
} StkStand;

/* The calls of a function outside the stretch, by any thread. */
typedef struct
{
  guint n_before;
  guint n_others; /* those before it, after it, and meanwhile in other threads */
  double longest_before;
} StkVisits;

typedef struct
{
  const StkActivity *activity;
  double start, end;
  StkStand stand; /* of the thread at fault */
  StkVisits visits;
  GPtrArray *culprits; /* StkProcessActivity: its process, and the peers in the same function */
  GPtrArray *waiters;  /* the peers that waited for them */
  StkStand waiting;    /* of one of those */
  StkStand worker;     /* of the loader's worker that it waited for, if any */
} StkScene;

/* `process` and `tid` name a thread that stood still, perhaps as a victim. NULL if the activity
 * does not show it. */
StkScene *stk_scene_new (const StkActivity *activity, double start, double end, const char *process,
                         gint64 tid);
void stk_scene_free (StkScene *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkScene, stk_scene_free)

/* Whether it mostly ran functions that it had run before, as an evaluation does. */
gboolean stk_scene_runs_known_code (const StkScene *self);

/* Whether it is many steps that look like one, since samples missed the brief rest of each. */
gboolean stk_scene_keeps_stepping (const StkScene *self);

/* Whether it is a helper thread, and the loop of its process went on without it, or had handed it
 * a long call. */
gboolean stk_scene_is_in_background (const StkScene *self);

/* How much more of the counter its process used than at its earlier rate. */
double stk_scene_get_excess (const StkScene *self, StkCounter counter);

StkStand stk_stand_find (const StkActivity *activity, StkThreadActivity *thread, double start,
                         double end);

/* By its id; NULL if there is none. */
StkProcessActivity *stk_activity_find_process (const StkActivity *activity, const char *id);
