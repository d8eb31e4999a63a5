#include "config.h"

#include "ui/explorer/common/split.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"
#include "ui/explorer/tables/function-table.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

#define STK_TYPE_FUNCTIONS_PANE (stk_functions_pane_get_type ())
G_DECLARE_FINAL_TYPE (StkFunctionsPane, stk_functions_pane, STK, FUNCTIONS_PANE, AdwBin)

struct _StkFunctionsPane
{
  AdwBin parent_instance;
  const StkViewState *state;
  StkFunctionTable *functions;
  StkFunctionTable *callers;
  StkFunctionTable *callees;
  StkWorker *worker;
};

G_DEFINE_FINAL_TYPE (StkFunctionsPane, stk_functions_pane, ADW_TYPE_BIN)

typedef struct
{
  StkProfile *profile;
  StkQuery *query;
  guint32 function;
  StkTable *callers;
  StkTable *callees;
} Job;

static void
job_run (gpointer data)
{
  Job *job = data;

  if (job->function == STK_NONE)
    return;
  job->callers = stk_table_callers (job->profile, job->query, job->function);
  job->callees = stk_table_callees (job->profile, job->query, job->function);
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;
  StkFunctionsPane *self = owner;

  stk_function_table_set_table (self->callers, job->profile, job->callers);
  stk_function_table_set_table (self->callees, job->profile, job->callees);
  stk_function_table_set_placeholder (self->callers,
                                      job->callers ? _ ("Nothing calls it")
                                                   : _ ("Select a function to see what calls it"));
  stk_function_table_set_placeholder (self->callees,
                                      job->callees ? _ ("It calls nothing")
                                                   : _ ("Select a function to see what it calls"));
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_profile_unref (job->profile);
  stk_query_free (job->query);
  g_clear_pointer (&job->callers, stk_table_free);
  g_clear_pointer (&job->callees, stk_table_free);
  g_free (job);
}

static void
update (gpointer view, StkChanges changes)
{
  StkFunctionsPane *self = view;
  const StkViewState *state = self->state;

  if (changes & STK_CHANGED_DATA)
    {
      stk_function_table_set_tints (self->functions, state->tints);
      stk_function_table_set_tints (self->callers, state->tints);
      stk_function_table_set_tints (self->callees, state->tints);
      stk_function_table_set_table (self->functions, state->profile, state->table);
    }
  if (changes & STK_CHANGED_SEARCH)
    stk_function_table_set_search (self->functions, state->search);
  if (changes & (STK_CHANGED_DATA | STK_CHANGED_SELECTION))
    {
      Job job = { stk_profile_ref (state->profile), stk_query_copy (&state->query),
                  state->selected.function };

      stk_function_table_select (self->functions, state->selected.function);
      stk_worker_submit (self->worker, g_memdup2 (&job, sizeof job));
    }
}

static void
dispose (GObject *object)
{
  g_clear_pointer (&STK_FUNCTIONS_PANE (object)->worker, stk_worker_free);
  G_OBJECT_CLASS (stk_functions_pane_parent_class)->dispose (object);
}

static void
stk_functions_pane_class_init (StkFunctionsPaneClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = dispose;
  GTK_WIDGET_CLASS (klass)->grab_focus = stk_widget_focus_first_child;
}

static void
stk_functions_pane_init (StkFunctionsPane *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  self->worker = stk_worker_new (&kind, self);
  self->functions = STK_FUNCTION_TABLE (stk_function_table_new ());
  self->callers = STK_FUNCTION_TABLE (stk_function_table_new_compact (_ ("Callers"), TRUE));
  self->callees = STK_FUNCTION_TABLE (stk_function_table_new_compact (_ ("Callees"), TRUE));

  GtkWidget *aside = stk_split_new (stk_section_new (_ ("Callers"), GTK_WIDGET (self->callers)),
                                    stk_section_new (_ ("Callees"), GTK_WIDGET (self->callees)),
                                    480, 0.5);

  adw_bin_set_child (ADW_BIN (self),
                     stk_split_new (GTK_WIDGET (self->functions), aside, 1200, 0.3));
  stk_follow (self->functions, "function-activated", stk_widget_show_source, self);
}

GtkWidget *
stk_functions_pane_new (StkExploration *exploration)
{
  StkFunctionsPane *self = g_object_new (STK_TYPE_FUNCTIONS_PANE, NULL);

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->state = stk_exploration_get_state (exploration);
  stk_follow (self->functions, "function-selected", stk_exploration_select, exploration);
  stk_follow (self->callers, "function-activated", stk_exploration_select, exploration);
  stk_follow (self->callees, "function-activated", stk_exploration_select, exploration);
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
