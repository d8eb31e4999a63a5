/* The lanes of a timeline: one for each thread, with its stacks over time. An open lane shows every
 * level of calls, and a closed one only the innermost. */
#pragma once

#include "ui/explorer/common/painter.h"
#include "ui/explorer/exploration.h"

typedef struct
{
  const StkThread *thread;
  guint32 id;
  guint n_alike; /* the other processes that its own stands for */
  guint depth;   /* of its deepest stack */
  gboolean open;
  guint first_row;     /* its heading, followed by its levels */
  gboolean has_states; /* then a row of them lies between the two */
} StkLane;

typedef struct
{
  StkReport *report;
  StkQuery *query;
  gboolean merge_like;
  GArray *lanes; /* StkLane */
  guint n_rows;

  /* For each node of the profile: the innermost frame that the query keeps, and how many it keeps.
   */
  guint32 *kept;
  guint32 *depths;
} StkLanes;

/* Call stk_lanes_measure() next, which blocks. */
StkLanes *stk_lanes_new (const StkViewState *state);
void stk_lanes_measure (StkLanes *self);
void stk_lanes_free (StkLanes *self);

void stk_lanes_toggle (StkLanes *self, StkLane *lane);

/* Whether `state` would give the same lanes. */
gboolean stk_lanes_fit (const StkLanes *self, const StkViewState *state);

/* These give NULL, or STK_ROOT, where there is none. `row` counts from the top of all lanes. */
StkLane *stk_lanes_find (const StkLanes *self, guint row);
guint32 stk_lanes_find_node (const StkLanes *self, guint row, double time);

/* NULL unless `row` is one of states, and the thread was sampled then. */
const StkStatus *stk_lanes_find_status (const StkLanes *self, guint row, double time);

/* When the thread entered and left that node or status, around `time`. */
void stk_lanes_find_extent (const StkLanes *self, guint row, double time, double *start,
                            double *end);

/* "Rank 2 · MainThread" */
char *stk_lanes_dup_name (const StkLanes *self, const StkLane *lane);

typedef struct
{
  const StkPainter *painter;
  double start; /* the time at the left edge */
  double scale; /* pixels in a second */
  double top;   /* of row 0 */
  int width, row_height;
  guint first_row, last_row;
  StkColouring colouring;
  StkFills *fills;
  const guint8 *matches; /* may be NULL */
  guint32 selected;
} StkLanesView;

void stk_lanes_draw (const StkLanes *self, const StkLanesView *view);
