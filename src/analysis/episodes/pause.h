/* A stretch in which a thread did not go on as it usually does. It is only a suspicion. */
#pragma once

#include "analysis/episodes/habits.h"

typedef enum
{
  STK_PAUSE_STAY,  /* in one call, with all that this calls */
  STK_PAUSE_SLEEP, /* among short waits on one line; its times are good to half a second */
  STK_PAUSE_STILL, /* on one line for long, whether or not that is unusual */
} StkPauseKind;

typedef enum
{
  STK_PAUSE_OPEN,
  STK_PAUSE_ENDED,     /* but the thread has not gone back to its usual work yet */
  STK_PAUSE_RESUMED,   /* it has */
  STK_PAUSE_MOVED_ON,  /* it went on to something else, or it had been working after all */
  STK_PAUSE_CUT_SHORT, /* the thread ended in it, or was no longer sampled */
} StkPauseState;

typedef struct
{
  StkPauseKind kind;
  StkPauseState state;
  char *process; /* its id */
  gint64 tid;
  double start;
  double end;     /* so far, while it is open */
  double watched; /* seconds for which the thread was seen before it */

  gboolean serves;       /* the thread takes requests, or runs an event loop */
  gboolean follows;      /* it waits for peers, a loader, the GIL or a lock's holder */
  gboolean has_baseline; /* enough requests were seen before it */
  gboolean is_new;       /* its stack was never seen before */
  gboolean is_habitual;  /* or often */

  /*< private >*/
  guint32 node;
  guint32 came_from;
  guint generation;
} StkPause;

/* Takes `fields.process` over. */
StkPause *stk_pause_new (StkPause fields);
StkPause *stk_pause_ref (StkPause *self);
void stk_pause_unref (gpointer self);

static inline double
stk_pause_get_length (const StkPause *self)
{
  return self->end - self->start;
}
