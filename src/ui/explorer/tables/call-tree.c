#include "config.h"

#include "base/order.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/tables/weights.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

/* A new tree opens along its heaviest calls, down to this share. */
#define OPEN_SHARE 0.1

#define STK_TYPE_CALL_TREE (stk_call_tree_get_type ())
G_DECLARE_FINAL_TYPE (StkCallTree, stk_call_tree, STK, CALL_TREE, AdwBin)

struct _StkCallTree
{
  AdwBin parent_instance;
  StkExploration *exploration;
  const StkViewState *state;
  StkSheet *sheet;
  StkTree *tree;
  StkTints *tints; /* may be NULL */
  guint8 *open;    /* for each node */
  guint8 *wanted;  /* for each node during a search: the flags below */
};

G_DEFINE_FINAL_TYPE (StkCallTree, stk_call_tree, ADW_TYPE_BIN)

enum
{
  ABOVE_MATCH = 1,
  IN_MATCH = 2,
};

static void
fill (gpointer owner, guint32 index, guint column, StkCellContent *content)
{
  StkCallTree *self = owner;
  const StkTreeNode *node = &self->tree->nodes[index];
  StkRow row = { node->frame.function, node->frame.line, node->self, node->total, node->calls };

  stk_weights_fill (self->tree->profile, &row, self->tree->nodes[STK_ROOT].total, column, content);
  if (column != STK_COLUMN_FUNCTION)
    return;
  content->detail = stk_format_place (
      stk_profile_function (self->tree->profile, row.function)->file, row.line);
  if (self->tints != NULL)
    content->colour = stk_tints_get_node_colour (self->tints, index, stk_palette_is_dark ());
  content->depth = node->depth - 1;
  content->dim = self->wanted != NULL && !(self->wanted[index] & IN_MATCH);
  content->expander = node->n_children == 0 ? STK_EXPANDER_LEAF
                      : self->open[index]   ? STK_EXPANDER_OPEN
                                            : STK_EXPANDER_CLOSED;
}

static int
lightest_first (gconstpointer first, gconstpointer second, gpointer data)
{
  const StkTreeNode *nodes = data;
  guint32 a = *(const guint32 *) first, b = *(const guint32 *) second;

  return nodes[a].total != nodes[b].total ? stk_compare_numbers (nodes[a].total, nodes[b].total)
                                          : stk_compare_numbers (b, a);
}

static void
push_callees (StkCallTree *self, GArray *pending, const StkTreeNode *node)
{
  g_autoptr (GArray) callees = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 child = node->first_child; child - node->first_child < node->n_children; child++)
    if (self->wanted == NULL || self->wanted[child])
      g_array_append_val (callees, child);
  g_array_sort_with_data (callees, lightest_first, self->tree->nodes);
  g_array_append_vals (pending, callees->data, callees->len);
}

static void
show_rows (StkCallTree *self, guint32 selected)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint32));

  push_callees (self, pending, &self->tree->nodes[STK_ROOT]);
  while (pending->len > 0)
    {
      guint32 node = g_array_index (pending, guint32, pending->len - 1);

      g_array_set_size (pending, pending->len - 1);
      g_array_append_val (rows, node);
      if (self->open[node])
        push_callees (self, pending, &self->tree->nodes[node]);
    }
  stk_sheet_set_rows (self->sheet, rows, selected);
}

static void
open_callers (StkCallTree *self, guint32 node)
{
  while ((node = self->tree->nodes[node].parent) != STK_NONE)
    self->open[node] = TRUE;
}

static void
apply_search (StkCallTree *self)
{
  const StkTreeNode *nodes = self->tree->nodes;
  guint32 heaviest = STK_ROOT;

  g_clear_pointer (&self->wanted, g_free);
  stk_sheet_set_placeholder (
      self->sheet, *self->state->search ? _ ("No function matches the search") : _ ("No samples"));
  if (*self->state->search == '\0')
    return;

  g_autofree guint8 *matches = stk_profile_search (self->tree->profile, self->state->search);

  self->wanted = g_new0 (guint8, self->tree->n_nodes);
  for (guint32 i = 1; i < self->tree->n_nodes; i++)
    if (matches[nodes[i].frame.function] || self->wanted[nodes[i].parent])
      {
        self->wanted[i] = IN_MATCH;
        if (heaviest == STK_ROOT || nodes[i].total > nodes[heaviest].total)
          heaviest = i;
      }
  for (guint32 i = self->tree->n_nodes - 1; i > STK_ROOT; i--)
    if (self->wanted[i])
      self->wanted[nodes[i].parent] |= ABOVE_MATCH;
  open_callers (self, heaviest);
}

static void
take_tree (StkCallTree *self)
{
  const StkTree *tree = self->state->tree;
  gboolean has_calls = FALSE;

  g_clear_pointer (&self->tree, stk_tree_unref);
  self->tree = stk_tree_ref (self->state->tree);
  stk_tints_set (&self->tints, self->state->tints);
  self->open = g_renew (guint8, self->open, tree->n_nodes);
  for (guint32 i = 0; i < tree->n_nodes; i++)
    {
      self->open[i] = FALSE;
      has_calls |= tree->nodes[i].calls > 0;
      if (i != STK_ROOT && !self->state->query.inverted
          && tree->nodes[i].total >= OPEN_SHARE * tree->nodes[STK_ROOT].total)
        self->open[tree->nodes[i].parent] = TRUE;
    }
  stk_weights_fit_columns (self->sheet, tree->profile, has_calls);
}

static void
update (gpointer view, StkChanges changes)
{
  StkCallTree *self = view;
  guint32 function = self->state->selected.function;
  guint32 selected = changes & STK_CHANGED_DATA ? STK_NONE : stk_sheet_get_selected (self->sheet);

  if (self->state->tree == NULL
      || !(changes & (STK_CHANGED_DATA | STK_CHANGED_SEARCH | STK_CHANGED_SELECTION)))
    return;
  if (changes & STK_CHANGED_DATA)
    take_tree (self);
  if (changes & (STK_CHANGED_DATA | STK_CHANGED_SEARCH))
    apply_search (self);
  if (selected == STK_NONE || self->tree->nodes[selected].frame.function != function)
    selected = stk_tree_find_widest (self->tree, function);
  if (selected != STK_NONE)
    open_callers (self, selected);
  show_rows (self, selected);
  stk_sheet_select (self->sheet, selected);
}

static void
select_node (StkCallTree *self, guint32 node)
{
  stk_sheet_select (self->sheet, node);
  stk_exploration_select (self->exploration, self->tree->nodes[node].frame.function,
                          self->tree->nodes[node].frame.line);
}

static void
toggle (StkCallTree *self, guint32 node)
{
  self->open[node] = !self->open[node];
  select_node (self, node);
}

static gboolean
key_pressed_cb (StkCallTree *self, guint key, guint code, GdkModifierType state)
{
  gboolean rtl = gtk_widget_get_direction (GTK_WIDGET (self)) == GTK_TEXT_DIR_RTL;
  gboolean opens = key == GDK_KEY_plus || key == (rtl ? GDK_KEY_Left : GDK_KEY_Right);
  gboolean closes = key == GDK_KEY_minus || key == (rtl ? GDK_KEY_Right : GDK_KEY_Left);
  guint32 node = stk_sheet_get_selected (self->sheet);

  if (node == STK_NONE || (!opens && !closes) || (state & GDK_ALT_MASK))
    return FALSE;
  if (self->open[node] == closes)
    toggle (self, node);
  return TRUE;
}

static void
finalize (GObject *object)
{
  StkCallTree *self = STK_CALL_TREE (object);

  g_clear_pointer (&self->tree, stk_tree_unref);
  g_clear_pointer (&self->tints, stk_tints_unref);
  g_free (self->open);
  g_free (self->wanted);
  G_OBJECT_CLASS (stk_call_tree_parent_class)->finalize (object);
}

static void
stk_call_tree_class_init (StkCallTreeClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = stk_widget_focus_first_child;
}

static void
stk_call_tree_init (StkCallTree *self)
{
  static const StkSheetKind kind = { stk_weight_columns, STK_COLUMN_FILE, fill };
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->sheet = stk_sheet_new (&kind, self, _ ("Call Tree"));
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->sheet));
  stk_follow (self->sheet, "row-selected", select_node, self);
  stk_follow (self->sheet, "row-activated", toggle, self);
  stk_follow (self->sheet, "row-toggled", toggle, self);

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  stk_listen (self, keys, "key-pressed", key_pressed_cb);
}

GtkWidget *
stk_call_tree_new (StkExploration *exploration)
{
  StkCallTree *self = g_object_new (STK_TYPE_CALL_TREE, NULL);

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->exploration = exploration;
  self->state = stk_exploration_get_state (exploration);
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
