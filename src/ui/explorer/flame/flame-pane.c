#include "config.h"

#include "ui/explorer/common/split.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/flame/flame-view.h"
#include "ui/explorer/result/guide.h"
#include "ui/explorer/tables/function-table.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

#define STK_TYPE_FLAME_PANE (stk_flame_pane_get_type ())
G_DECLARE_FINAL_TYPE (StkFlamePane, stk_flame_pane, STK, FLAME_PANE, AdwBin)

struct _StkFlamePane
{
  AdwBin parent_instance;
  const StkViewState *state;
  StkFlameView *flame;
  StkFunctionTable *hottest;
};

G_DEFINE_FINAL_TYPE (StkFlamePane, stk_flame_pane, ADW_TYPE_BIN)

/* Orca moves to whatever a list selects, and then says nothing more about the graph. */
static void
announce_focus (GtkWidget *graph)
{
  if (!gtk_widget_is_focus (graph))
    return;
  gtk_root_set_focus (gtk_widget_get_root (graph), NULL);
  gtk_widget_grab_focus (graph);
}

static void
update (gpointer view, StkChanges changes)
{
  StkFlamePane *self = view;
  const StkViewState *state = self->state;
  StkFlameGraph *graph = stk_flame_view_get_graph (self->flame);

  if (changes & STK_CHANGED_STYLE)
    stk_flame_graph_set_root_at_bottom (graph, state->root_at_bottom);
  if (changes & STK_CHANGED_DATA)
    {
      stk_flame_view_set_tree (self->flame, state->tree);
      stk_flame_graph_set_tints (graph, state->tints);
      stk_flame_view_set_legend (self->flame, (StkLegendKind) state->colouring);
      stk_function_table_set_tints (self->hottest, state->tints);
      stk_function_table_set_table (self->hottest, state->profile, state->table);
    }
  if (changes & STK_CHANGED_SEARCH)
    {
      stk_flame_view_set_search (self->flame, state->search);
      stk_function_table_set_search (self->hottest, state->search);
    }
  if (changes & (STK_CHANGED_DATA | STK_CHANGED_SELECTION) && !state->busy)
    {
      stk_flame_graph_select_function (graph, state->selected.function);
      stk_function_table_select (self->hottest, state->selected.function);
      announce_focus (GTK_WIDGET (graph));
    }
}

static void
stk_flame_pane_class_init (StkFlamePaneClass *klass)
{
  GTK_WIDGET_CLASS (klass)->grab_focus = stk_widget_focus_first_child;
}

static void
stk_flame_pane_init (StkFlamePane *self)
{
  self->flame = STK_FLAME_VIEW (stk_flame_view_new ());
  self->hottest = STK_FUNCTION_TABLE (
      stk_function_table_new_compact (_ ("Hottest Functions"), FALSE));
  stk_flame_view_add_links (self->flame);
  stk_follow (self->hottest, "function-activated", stk_widget_show_source, self);
}

GtkWidget *
stk_flame_pane_new (StkExploration *exploration)
{
  StkFlamePane *self = g_object_new (STK_TYPE_FLAME_PANE, NULL);
  GtkWidget *aside = stk_section_new (_ ("Hottest Functions"), GTK_WIDGET (self->hottest));

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->state = stk_exploration_get_state (exploration);
  gtk_box_append (GTK_BOX (aside), stk_guide_new (self->state->report));
  adw_bin_set_child (ADW_BIN (self), stk_split_new (GTK_WIDGET (self->flame), aside, 560, 0.3));
  stk_follow (stk_flame_view_get_graph (self->flame), "frame-picked", stk_exploration_select,
              exploration);
  stk_follow (self->hottest, "function-selected", stk_exploration_select, exploration);
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
