/* What all views of one report share: the filter, the search, the selected function, and the tree
 * and table that follow from the filter. Those two are made off the main thread.
 *
 * It is an action group with the view options. Signal: "changed" (StkChanges). */
#pragma once

#include "analysis/summary/report.h"
#include "model/profile/table.h"
#include "model/profile/tree.h"
#include "ui/explorer/common/tints.h"

#include <gtk/gtk.h>

typedef enum
{
  STK_CHANGED_PROCESSES = 1 << 0,
  STK_CHANGED_QUERY = 1 << 1,
  STK_CHANGED_DATA = 1 << 2, /* the tree and the table have caught up with the query */
  STK_CHANGED_SEARCH = 1 << 3,
  STK_CHANGED_SELECTION = 1 << 4,
  STK_CHANGED_STYLE = 1 << 5,
} StkChanges;

typedef struct
{
  StkReport *report;
  StkProfile *profile;
  GtkBitset *processes; /* the chosen processes; none stands for all */
  guint8 *enabled;      /* for each thread: whether it counts when its process is chosen */
  StkQuery query;
  char *search;      /* never NULL */
  StkFrame selected; /* its function may be STK_NONE */
  gboolean root_at_bottom;
  gboolean merge_like; /* the sidebar and the timeline show like processes as one */
  StkColouring colouring;

  gboolean busy;
  StkTree *tree; /* both NULL at first */
  StkTable *table;
  StkTints *tints; /* of the tree; NULL when it is coloured by package */
} StkViewState;

#define STK_TYPE_EXPLORATION (stk_exploration_get_type ())
G_DECLARE_FINAL_TYPE (StkExploration, stk_exploration, STK, EXPLORATION, GSimpleActionGroup)

/* Whether its native frames are mostly the interpreter itself, as in the files of perf. */
gboolean stk_profile_starts_on_python (const StkProfile *profile);

/* Starts on the working threads of all processes, and on a watch's episode. */
StkExploration *stk_exploration_new (StkReport *report);

const StkViewState *stk_exploration_get_state (StkExploration *self);

/* Calls `update` with what has changed, but only while `view` is on screen; the first time with
 * everything. The exploration then lives as long as the view. */
typedef void (*StkUpdateFunc) (gpointer view, StkChanges changes);
void stk_exploration_attach (StkExploration *self, gpointer view, StkUpdateFunc update);

gboolean stk_view_state_has_process (const StkViewState *state, guint32 process);
gboolean stk_view_state_is_parked (const StkViewState *state, guint32 thread);

/* NULL chooses all. */
void stk_exploration_choose_processes (StkExploration *self, const GtkBitset *processes);
void stk_exploration_choose_process (StkExploration *self, guint32 process);

/* `threads` holds guint32 ids. */
void stk_exploration_enable_threads (StkExploration *self, const GArray *threads, gboolean enabled);

/* Turns off the other threads of the chosen processes, after choosing theirs if `choose` is set. */
void stk_exploration_isolate_threads (StkExploration *self, const GArray *threads, gboolean choose);
void stk_exploration_reset_threads (StkExploration *self, gboolean with_parked);

/* Equal times stand for the whole recording. */
void stk_exploration_set_range (StkExploration *self, double from, double to);
void stk_exploration_set_search (StkExploration *self, const char *text);
void stk_exploration_select (StkExploration *self, guint32 function, guint32 line);

/* Sets the filter and the selection so that they show what the finding says. */
void stk_exploration_show_finding (StkExploration *self, const StkFinding *finding);

/* Selects a function of the whole report, and undoes each choice that may hide it. */
void stk_exploration_show_function (StkExploration *self, guint32 function);

/* Shows the launcher frames if the selected function is only among them. */
void stk_exploration_unfold_selected (StkExploration *self);
