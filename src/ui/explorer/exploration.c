#include "ui/explorer/exploration.h"

#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/worker.h"

/* With more processes than this, the sidebar starts with like ones merged. */
#define MANY_PROCESSES 16

struct _StkExploration
{
  GSimpleActionGroup parent_instance;
  StkViewState state;
  StkWorker *worker;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (StkExploration, stk_exploration, G_TYPE_SIMPLE_ACTION_GROUP)

static const struct
{
  const char *name;
  gsize offset;
  StkChanges changes;
} options[] = {
  { "python-only", offsetof (StkViewState, query.python_only), STK_CHANGED_QUERY },
  { "hide-libraries", offsetof (StkViewState, query.hide_libraries), STK_CHANGED_QUERY },
  { "by-line", offsetof (StkViewState, query.by_line), STK_CHANGED_QUERY },
  { "inverted", offsetof (StkViewState, query.inverted), STK_CHANGED_QUERY },
  { "fold-recursion", offsetof (StkViewState, query.fold_recursion), STK_CHANGED_QUERY },
  { "fold-launchers", offsetof (StkViewState, query.fold_launchers), STK_CHANGED_QUERY },
  { "root-at-bottom", offsetof (StkViewState, root_at_bottom), STK_CHANGED_STYLE },
  { "merge-like", offsetof (StkViewState, merge_like), STK_CHANGED_STYLE },
};

static const char *const colourings[] = {
  [STK_COLOUR_BY_PACKAGE] = "package",
  [STK_COLOUR_BY_CATEGORY] = "category",
  [STK_COLOUR_BY_STATE] = "state",
};

typedef struct
{
  StkReport *report;
  StkQuery *query;
  StkTree *tree;
  StkTable *table;
  StkColouring colouring;
  StkTints *tints;
} Job;

/* In an inverted tree, own time belongs to the first row. */
static void
credit_leaves (StkTree *tree)
{
  for (guint32 i = 1; i < tree->n_nodes; i++)
    tree->nodes[i].self = tree->nodes[i].depth == 1 ? tree->nodes[i].total : 0;
}

static void
job_run (gpointer data)
{
  Job *job = data;
  StkProfile *profile = job->report->capture->profile;

  job->tree = stk_tree_new (profile, job->query);
  if (job->query->inverted)
    credit_leaves (job->tree);
  job->table = stk_table_functions (profile, job->query);
  job->tints = stk_tints_new (job->report->analysis, job->tree, job->query, job->colouring);
}

static void
job_finish (gpointer data, gpointer owner)
{
  Job *job = data;
  StkExploration *self = owner;

  g_clear_pointer (&self->state.tree, stk_tree_unref);
  g_clear_pointer (&self->state.table, stk_table_free);
  self->state.tree = g_steal_pointer (&job->tree);
  self->state.table = g_steal_pointer (&job->table);
  stk_tints_set (&self->state.tints, job->tints);
  self->state.busy = FALSE;
  g_signal_emit (self, changed_signal, 0, STK_CHANGED_DATA);
}

static void
job_free (gpointer data)
{
  Job *job = data;

  stk_report_unref (job->report);
  stk_query_free (job->query);
  g_clear_pointer (&job->tree, stk_tree_unref);
  g_clear_pointer (&job->table, stk_table_free);
  g_clear_pointer (&job->tints, stk_tints_unref);
  g_free (job);
}

static void
requery (StkExploration *self)
{
  StkViewState *state = &self->state;
  Job *job = g_new0 (Job, 1);

  /* A new array, since a worker may still be reading the old one. */
  g_clear_pointer (&state->query.threads, g_array_unref);
  state->query.threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 i = 0; i < state->profile->threads->len; i++)
    if (state->enabled[i]
        && stk_view_state_has_process (state, stk_profile_thread (state->profile, i)->process))
      g_array_append_val (state->query.threads, i);

  job->report = stk_report_ref (state->report);
  job->query = stk_query_copy (&state->query);
  job->colouring = state->colouring;
  state->busy = TRUE;
  stk_worker_submit (self->worker, job);
}

static void
announce (StkExploration *self, StkChanges changes)
{
  if (changes & STK_CHANGED_QUERY)
    requery (self);
  g_signal_emit (self, changed_signal, 0, changes);
}

static void
option_changed_cb (StkExploration *self, const char *name, GVariant *value)
{
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    if (g_str_equal (name, options[i].name))
      {
        G_STRUCT_MEMBER (gboolean, &self->state, options[i].offset) = g_variant_get_boolean (value);
        announce (self, options[i].changes);
      }
  for (StkColouring i = 0; g_str_equal (name, "colouring") && i < G_N_ELEMENTS (colourings); i++)
    if (g_str_equal (g_variant_get_string (value, NULL), colourings[i]))
      {
        self->state.colouring = i;
        announce (self, STK_CHANGED_STYLE | STK_CHANGED_QUERY);
      }
}

static void
finalize (GObject *object)
{
  StkExploration *self = STK_EXPLORATION (object);

  stk_worker_free (self->worker);
  stk_report_unref (self->state.report);
  gtk_bitset_unref (self->state.processes);
  g_array_unref (self->state.query.threads);
  g_clear_pointer (&self->state.tree, stk_tree_unref);
  g_clear_pointer (&self->state.table, stk_table_free);
  g_clear_pointer (&self->state.tints, stk_tints_unref);
  g_free (self->state.enabled);
  g_free (self->state.search);
  G_OBJECT_CLASS (stk_exploration_parent_class)->finalize (object);
}

static void
stk_exploration_class_init (StkExplorationClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  changed_signal = g_signal_new ("changed", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
stk_exploration_init (StkExploration *self)
{
  static const StkJobKind kind = { job_run, job_finish, job_free };

  self->worker = stk_worker_new (&kind, self);
  self->state.processes = gtk_bitset_new_empty ();
  self->state.search = g_strdup ("");
  self->state.selected.function = STK_NONE;
}

gboolean
stk_profile_starts_on_python (const StkProfile *profile)
{
  static const char *const system_formats[] = { "perf-script", "perf-data",      "firefox",
                                                "collapsed",   "flamegraph-svg", NULL };

  g_return_val_if_fail (profile != NULL, FALSE);

  return (profile->format == NULL || g_strv_contains (system_formats, profile->format))
         && stk_profile_is_mixed (profile);
}

/* What a watch saved is about one stretch of its recording. */
static void
reset_range (StkViewState *state)
{
  const StkRecordingInfo *recording = state->report->capture->recording;
  gboolean has_episode = stk_episode_has_lead_up (&recording->episode)
                         && stk_profile_has_order (state->profile)
                         && MAX (recording->episode_start, state->profile->start)
                                < MIN (recording->episode_end, state->profile->end);

  state->query.from = has_episode ? MAX (recording->episode_start, state->profile->start) : 0;
  state->query.to = has_episode ? MIN (recording->episode_end, state->profile->end) : 0;
}

StkExploration *
stk_exploration_new (StkReport *report)
{
  StkExploration *self = g_object_new (STK_TYPE_EXPLORATION, NULL);
  StkViewState *state = &self->state;
  g_autoptr (GSimpleAction) colouring = g_simple_action_new_stateful (
      "colouring", G_VARIANT_TYPE_STRING, g_variant_new_string (colourings[state->colouring]));

  g_return_val_if_fail (report != NULL, NULL);

  state->report = stk_report_ref (report);
  state->profile = report->capture->profile;
  state->enabled = g_new0 (guint8, state->profile->threads->len);
  state->query.python_only = stk_profile_starts_on_python (state->profile);
  state->query.fold_launchers = TRUE;
  reset_range (state);
  state->merge_like = report->capture->processes->len > MANY_PROCESSES;
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (colouring));
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    {
      gboolean on = G_STRUCT_MEMBER (gboolean, state, options[i].offset);
      g_autoptr (GSimpleAction)
          action = g_simple_action_new_stateful (options[i].name, NULL, g_variant_new_boolean (on));

      g_simple_action_set_enabled (action, !g_str_equal (options[i].name, "python-only")
                                               || stk_profile_is_mixed (state->profile));
      g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
    }
  g_signal_connect (self, "action-state-changed", G_CALLBACK (option_changed_cb), NULL);
  stk_exploration_reset_threads (self, FALSE);
  return self;
}

const StkViewState *
stk_exploration_get_state (StkExploration *self)
{
  g_return_val_if_fail (STK_IS_EXPLORATION (self), NULL);

  return &self->state;
}

typedef struct
{
  StkUpdateFunc update;
  StkChanges missed;
} Attachment;

static void
deliver (GtkWidget *view, StkChanges changes)
{
  Attachment *attachment = g_object_get_data (G_OBJECT (view), "stk-attachment");

  changes |= attachment->missed;
  attachment->missed = gtk_widget_get_mapped (view) ? 0 : changes;
  if (attachment->missed != changes)
    attachment->update (view, changes);
}

static void
map_cb (GtkWidget *view)
{
  deliver (view, 0);
}

void
stk_exploration_attach (StkExploration *self, gpointer view, StkUpdateFunc update)
{
  Attachment attachment = { update, ~0u };

  g_return_if_fail (STK_IS_EXPLORATION (self));

  g_object_set_data_full (view, "stk-exploration", g_object_ref (self), g_object_unref);
  g_object_set_data_full (view, "stk-attachment", g_memdup2 (&attachment, sizeof attachment),
                          g_free);
  g_signal_connect_object (self, "changed", G_CALLBACK (deliver), view, G_CONNECT_SWAPPED);
  g_signal_connect_after (view, "map", G_CALLBACK (map_cb), NULL);
}

gboolean
stk_view_state_has_process (const StkViewState *state, guint32 process)
{
  g_return_val_if_fail (state != NULL, FALSE);

  return gtk_bitset_is_empty (state->processes) || gtk_bitset_contains (state->processes, process);
}

gboolean
stk_view_state_is_parked (const StkViewState *state, guint32 thread)
{
  g_return_val_if_fail (state != NULL, FALSE);

  return state->report->analysis->thread_classes[thread] == STK_THREAD_PARKED;
}

void
stk_exploration_choose_processes (StkExploration *self, const GtkBitset *processes)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));

  if (processes != NULL && gtk_bitset_equals (processes, self->state.processes))
    return;
  gtk_bitset_remove_all (self->state.processes);
  if (processes != NULL)
    gtk_bitset_union (self->state.processes, processes);
  announce (self, STK_CHANGED_PROCESSES | STK_CHANGED_QUERY);
}

void
stk_exploration_choose_process (StkExploration *self, guint32 process)
{
  g_autoptr (GtkBitset) one = gtk_bitset_new_range (process, 1);

  g_return_if_fail (STK_IS_EXPLORATION (self));

  stk_exploration_choose_processes (self, one);
}

void
stk_exploration_enable_threads (StkExploration *self, const GArray *threads, gboolean enabled)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));
  g_return_if_fail (threads != NULL);

  for (guint i = 0; i < threads->len; i++)
    self->state.enabled[g_array_index (threads, guint32, i)] = enabled;
  announce (self, STK_CHANGED_QUERY);
}

void
stk_exploration_isolate_threads (StkExploration *self, const GArray *threads, gboolean choose)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));
  g_return_if_fail (threads != NULL);

  StkViewState *state = &self->state;
  g_autoptr (GtkBitset) owners = gtk_bitset_new_empty ();

  for (guint i = 0; i < threads->len; i++)
    gtk_bitset_add (
        owners, stk_profile_thread (state->profile, g_array_index (threads, guint32, i))->process);
  if (choose)
    stk_exploration_choose_processes (self, owners);
  for (guint32 i = 0; i < state->profile->threads->len; i++)
    if (stk_view_state_has_process (state, stk_profile_thread (state->profile, i)->process))
      state->enabled[i] = FALSE;
  stk_exploration_enable_threads (self, threads, TRUE);
}

void
stk_exploration_reset_threads (StkExploration *self, gboolean with_parked)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));

  for (guint32 i = 0; i < self->state.profile->threads->len; i++)
    self->state.enabled[i] = with_parked || !stk_view_state_is_parked (&self->state, i);
  announce (self, STK_CHANGED_QUERY);
}

void
stk_exploration_set_range (StkExploration *self, double from, double to)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));

  self->state.query.from = MIN (from, to);
  self->state.query.to = MAX (from, to);
  announce (self, STK_CHANGED_QUERY);
}

void
stk_exploration_set_search (StkExploration *self, const char *text)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));

  if (g_str_equal (text, self->state.search))
    return;
  g_free (self->state.search);
  self->state.search = g_strdup (text);
  announce (self, STK_CHANGED_SEARCH);
}

void
stk_exploration_select (StkExploration *self, guint32 function, guint32 line)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));

  self->state.selected = (StkFrame){ function, line };
  announce (self, STK_CHANGED_SELECTION);
}

/* Turns off each option that would hide the function. */
static void
uncover (StkExploration *self, const StkFunction *function)
{
  if (function->library && self->state.query.hide_libraries)
    g_action_group_activate_action (G_ACTION_GROUP (self), "hide-libraries", NULL);
  if (function->native && self->state.query.python_only)
    g_action_group_activate_action (G_ACTION_GROUP (self), "python-only", NULL);
}

void
stk_exploration_show_function (StkExploration *self, guint32 function)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));

  reset_range (&self->state);
  stk_exploration_choose_processes (self, NULL);
  stk_exploration_reset_threads (self, FALSE);
  uncover (self, stk_profile_function (self->state.profile, function));
  stk_exploration_select (self, function, 0);
}

void
stk_exploration_unfold_selected (StkExploration *self)
{
  g_return_if_fail (STK_IS_EXPLORATION (self));

  const StkViewState *state = &self->state;

  if (state->busy || !state->query.fold_launchers
      || stk_tree_find_widest (state->tree, state->selected.function) != STK_NONE)
    return;
  for (guint i = 0; i < state->table->rows->len; i++)
    if (g_array_index (state->table->rows, StkRow, i).function == state->selected.function)
      g_action_group_activate_action (G_ACTION_GROUP (self), "fold-launchers", NULL);
}

void
stk_exploration_show_finding (StkExploration *self, const StkFinding *finding)
{
  g_autoptr (GtkBitset) at_fault = gtk_bitset_new_empty ();

  g_return_if_fail (STK_IS_EXPLORATION (self));
  g_return_if_fail (finding != NULL);

  for (guint i = 0; i < finding->processes->len; i++)
    gtk_bitset_add (at_fault, g_array_index (finding->processes, guint32, i));
  reset_range (&self->state);
  stk_exploration_reset_threads (self, FALSE);
  if (finding->threads->len > 0)
    stk_exploration_isolate_threads (self, finding->threads, TRUE);
  else
    stk_exploration_choose_processes (self, at_fault);
  if (finding->function_id != STK_NONE)
    uncover (self, stk_profile_function (self->state.profile, finding->function_id));
  stk_exploration_select (self, finding->function_id, finding->line);
}
