#include "config.h"

#include "ui/explorer/flame/flame-view.h"

#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/common/worker.h"

#include <glib/gi18n.h>

#define MAX_CRUMBS 3

struct _StkFlameView
{
  AdwBin parent_instance;
  StkFlameGraph *graph;
  GtkStack *stack;
  GtkBox *crumbs;
  GtkLabel *matched;
  GtkLabel *status;
  StkLegend *legend;
  GMenu *menu;

  GArray *history; /* guint32 zoomed nodes */
  guint position;
  char *search;
  StkWorker *searcher;
};

G_DEFINE_FINAL_TYPE (StkFlameView, stk_flame_view, ADW_TYPE_BIN)

typedef struct
{
  StkTree *tree;
  char *text;
  guint8 *matches;
  double share;
} Search;

static const StkFlamePicture *
picture_of (StkFlameView *self)
{
  return stk_flame_graph_get_picture (self->graph);
}

static void
search_run (gpointer job)
{
  Search *search = job;

  search->matches = stk_profile_search (search->tree->profile, search->text);
  search->share = stk_share (stk_tree_matched_weight (search->tree, STK_ROOT, search->matches),
                             search->tree->nodes[STK_ROOT].total);
}

static void
search_finish (gpointer job, gpointer owner)
{
  Search *search = job;
  StkFlameView *self = owner;
  g_autofree char *share = stk_format_share (search->share);
  /* Translators: a percentage of all samples. */
  g_autofree char *text = g_strdup_printf (_ ("Matches: %s"), share);

  gtk_label_set_text (self->matched, search->share > 0 ? text : _ ("No matches"));
  stk_flame_graph_set_matches (self->graph, g_steal_pointer (&search->matches));
}

static void
search_free (gpointer job)
{
  Search *search = job;

  stk_tree_unref (search->tree);
  g_free (search->text);
  g_free (search->matches);
  g_free (search);
}

static void
update_search (StkFlameView *self)
{
  StkTree *tree = picture_of (self)->tree;
  Search *search = NULL;

  if (tree != NULL && self->search != NULL && *self->search != '\0')
    {
      search = g_new0 (Search, 1);
      search->tree = stk_tree_ref (tree);
      search->text = g_strdup (self->search);
    }
  else
    {
      gtk_label_set_text (self->matched, "");
      stk_flame_graph_set_matches (self->graph, NULL);
    }
  stk_worker_submit (self->searcher, search);
}

/* The buttons stay, so that the one with the focus keeps it. */
static GtkWidget *
set_crumb (GtkWidget *crumb, const char *name, guint32 node)
{
  GtkLabel *label = GTK_LABEL (gtk_button_get_child (GTK_BUTTON (crumb)));

  gtk_widget_set_visible (crumb, node != STK_NONE);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (crumb), "u", node);
  stk_line_set_text (label, name);
  stk_widget_set_label (crumb, gtk_label_get_text (label));
  return gtk_widget_get_prev_sibling (crumb);
}

static void
update_crumbs (StkFlameView *self)
{
  const StkFlamePicture *picture = picture_of (self);
  GtkWidget *crumb = gtk_widget_get_last_child (GTK_WIDGET (self->crumbs));
  guint32 node = stk_flame_graph_get_zoom (self->graph);

  for (guint i = 0; i < MAX_CRUMBS; i++)
    if (node == STK_ROOT)
      crumb = set_crumb (crumb, "", STK_NONE);
    else
      {
        crumb = set_crumb (crumb, stk_flame_picture_get_name (picture, node), node);
        node = picture->tree->nodes[node].parent;
      }
  crumb = set_crumb (crumb, "…", node == STK_ROOT ? STK_NONE : node);
  set_crumb (crumb, stk_flame_picture_get_name (picture, STK_ROOT), STK_ROOT);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "flame.back", self->position > 0);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "flame.forward",
                                 self->position + 1 < self->history->len);
}

static void
zoomed_cb (StkFlameView *self)
{
  guint32 node = stk_flame_graph_get_zoom (self->graph);

  if (node != g_array_index (self->history, guint32, self->position))
    {
      g_array_set_size (self->history, ++self->position);
      g_array_append_val (self->history, node);
    }
  update_crumbs (self);
}

static void
pointed_cb (StkFlameView *self)
{
  const StkFlamePicture *picture = picture_of (self);
  g_autofree char *text = picture->tree == NULL
                              ? NULL
                              : stk_flame_picture_describe (
                                  picture, stk_flame_graph_get_pointed (self->graph));

  gtk_label_set_text (self->status, text ? text : "");
}

static void
travel_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkFlameView *self = STK_FLAME_VIEW (widget);

  self->position += g_str_equal (name, "flame.back") ? -1 : 1;
  stk_flame_graph_zoom (self->graph, g_array_index (self->history, guint32, self->position));
  update_crumbs (self);
}

static void
zoom_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkFlameView *self = STK_FLAME_VIEW (widget);
  const StkTree *tree = picture_of (self)->tree;
  guint32 node = g_variant_get_uint32 (parameter);

  if (tree == NULL || node >= tree->n_nodes)
    return;
  gtk_widget_grab_focus (GTK_WIDGET (self->graph));
  stk_flame_graph_zoom (self->graph, node);
}

static void
copy_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkFlameView *self = STK_FLAME_VIEW (widget);

  if (picture_of (self)->tree == NULL)
    return;

  g_autofree char *stack = stk_flame_picture_dup_stack (picture_of (self),
                                                        stk_flame_graph_get_cursor (self->graph));

  gdk_clipboard_set_text (gtk_widget_get_clipboard (widget), stack);
  stk_widget_toast (self, _ ("Stack copied"));
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (STK_FLAME_VIEW (widget)->graph));
}

static void
dispose (GObject *object)
{
  g_clear_pointer (&STK_FLAME_VIEW (object)->searcher, stk_worker_free);
  G_OBJECT_CLASS (stk_flame_view_parent_class)->dispose (object);
}

static void
finalize (GObject *object)
{
  StkFlameView *self = STK_FLAME_VIEW (object);

  g_array_unref (self->history);
  g_free (self->search);
  G_OBJECT_CLASS (stk_flame_view_parent_class)->finalize (object);
}

static void
stk_flame_view_class_init (StkFlameViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = dispose;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  widget_class->grab_focus = grab_focus;
  g_type_ensure (STK_TYPE_FLAME_GRAPH);
  g_type_ensure (STK_TYPE_LEGEND);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("flame/flame-view.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkFlameView, graph);
  gtk_widget_class_bind_template_child (widget_class, StkFlameView, stack);
  gtk_widget_class_bind_template_child (widget_class, StkFlameView, crumbs);
  gtk_widget_class_bind_template_child (widget_class, StkFlameView, matched);
  gtk_widget_class_bind_template_child (widget_class, StkFlameView, status);
  gtk_widget_class_bind_template_child (widget_class, StkFlameView, menu);
  gtk_widget_class_bind_template_child (widget_class, StkFlameView, legend);
  gtk_widget_class_install_action (widget_class, "flame.back", NULL, travel_action);
  gtk_widget_class_install_action (widget_class, "flame.forward", NULL, travel_action);
  gtk_widget_class_install_action (widget_class, "flame.zoom", "u", zoom_action);
  gtk_widget_class_install_action (widget_class, "flame.copy", NULL, copy_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_bracketleft, 0, "flame.back", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_bracketright, 0, "flame.forward",
                                       NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_c, GDK_CONTROL_MASK, "flame.copy",
                                       NULL);
}

static void
stk_flame_view_init (StkFlameView *self)
{
  static const StkJobKind search_kind = { search_run, search_finish, search_free };

  self->history = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint32)), 1);
  self->searcher = stk_worker_new (&search_kind, self);
  stk_explorer_load_style ();
  gtk_widget_init_template (GTK_WIDGET (self));
  for (guint i = 0; i < MAX_CRUMBS + 2; i++)
    gtk_box_append (self->crumbs, g_object_new (GTK_TYPE_BUTTON, "child", stk_line_new ("", NULL),
                                                "action-target", g_variant_new_uint32 (STK_ROOT),
                                                "action-name", "flame.zoom", NULL));
  stk_flame_graph_set_menu (self->graph, G_MENU_MODEL (self->menu));
  stk_follow (self->graph, "zoomed", zoomed_cb, self);
  stk_follow (self->graph, "pointed", pointed_cb, self);
  update_crumbs (self);
}

GtkWidget *
stk_flame_view_new (void)
{
  return g_object_new (STK_TYPE_FLAME_VIEW, NULL);
}

void
stk_flame_view_set_changes (StkFlameView *self, StkTree *tree, StkChange *changes,
                            StkDiffBasis basis)
{
  g_return_if_fail (STK_IS_FLAME_VIEW (self));

  const StkTree *old = picture_of (self)->tree;

  if (tree == NULL || old == NULL)
    {
      g_array_set_size (self->history, 1);
      self->position = 0;
    }
  for (guint i = 0; i < self->history->len; i++)
    {
      guint32 *node = &g_array_index (self->history, guint32, i);

      *node = tree != NULL && old != NULL ? stk_tree_follow (tree, old, *node) : STK_ROOT;
    }
  stk_flame_graph_set_tree (self->graph, tree, changes, basis);
  gtk_stack_set_visible_child_name (
      self->stack, tree != NULL && tree->nodes[STK_ROOT].total <= 0 ? "empty" : "graph");
  update_crumbs (self);
  update_search (self);
  pointed_cb (self);
}

void
stk_flame_view_set_tree (StkFlameView *self, StkTree *tree)
{
  g_return_if_fail (STK_IS_FLAME_VIEW (self));

  stk_flame_view_set_changes (self, tree, NULL, STK_DIFF_SHARES);
}

void
stk_flame_view_set_search (StkFlameView *self, const char *text)
{
  g_return_if_fail (STK_IS_FLAME_VIEW (self));

  g_free (self->search);
  self->search = g_strdup (text);
  update_search (self);
}

void
stk_flame_view_set_legend (StkFlameView *self, StkLegendKind kind)
{
  g_return_if_fail (STK_IS_FLAME_VIEW (self));

  if (kind == STK_LEGEND_STATES && picture_of (self)->tree != NULL)
    stk_legend_set_states (self->legend, picture_of (self)->tree->profile);
  else
    stk_legend_set_kind (self->legend, kind);
}

void
stk_flame_view_add_links (StkFlameView *self)
{
  g_return_if_fail (STK_IS_FLAME_VIEW (self));

  g_autoptr (GMenu) links = g_menu_new ();

  g_menu_append (links, _ ("Show _Source"), "page.show::source");
  g_menu_append (links, _ ("Show _Callers and Callees"), "page.show::functions");
  g_menu_prepend_section (self->menu, NULL, G_MENU_MODEL (links));
}

StkFlameGraph *
stk_flame_view_get_graph (StkFlameView *self)
{
  g_return_val_if_fail (STK_IS_FLAME_VIEW (self), NULL);

  return self->graph;
}
