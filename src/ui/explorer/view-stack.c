#include "config.h"

#include "ui/explorer/view-stack.h"

#include "ui/compat.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/views.h"
#include "ui/stacks/dump-view.h"

#include <glib/gi18n.h>

/* In less room than this, the sidebar folds away. */
#define COMFORTABLE_WIDTH 500

static gboolean
has_samples (const StkCapture *capture)
{
  return capture->profile->total > 0;
}

static gboolean
has_order (const StkCapture *capture)
{
  return has_samples (capture) && stk_profile_has_order (capture->profile);
}

static gboolean
has_dumps (const StkCapture *capture)
{
  for (guint32 i = 0; i < capture->processes->len; i++)
    if (stk_capture_process (capture, i)->dump != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
always (const StkCapture *capture)
{
  return TRUE;
}

static void
update_stacks (gpointer view, StkChanges changes)
{
  StkExploration *exploration = g_object_get_data (view, "stk-exploration");
  const StkViewState *state = stk_exploration_get_state (exploration);

  if (changes & STK_CHANGED_SEARCH)
    stk_dump_view_set_search (view, state->search);
  if (changes & STK_CHANGED_PROCESSES)
    stk_dump_view_set_processes (view, state->processes);
}

static void
frame_activated_cb (StkExploration *exploration, const StkDumpFrame *frame)
{
  const StkProfile *profile = stk_exploration_get_state (exploration)->profile;
  guint32 found = stk_profile_find_named (profile, stk_dump_frame_get_label (frame), frame->file,
                                          frame->first_line);

  stk_exploration_select (exploration, found, frame->line);
}

static GtkWidget *
stacks_new (StkExploration *exploration)
{
  GtkWidget *view = stk_dump_view_new (stk_exploration_get_state (exploration)->report);

  stk_follow (view, "frame-activated", frame_activated_cb, exploration);
  stk_exploration_attach (exploration, view, update_stacks);
  return view;
}

typedef struct
{
  const char *name;
  const char *section; /* the title of its tab, which the views next to it may share */
  const char *title;
  gboolean (*applies) (const StkCapture *capture);
  GtkWidget *(*create) (StkExploration *exploration);
} View;

static const View views[] = {
  { "answer", N_ ("Answer"), N_ ("Answer"), always, stk_answer_pane_new },
  { "flame", N_ ("Flame Graph"), N_ ("Graph"), has_samples, stk_flame_pane_new },
  { "tree", N_ ("Flame Graph"), N_ ("Call Tree"), has_samples, stk_call_tree_new },
  { "svg", N_ ("Flame Graph"), N_ ("SVG"), has_samples, stk_svg_pane_new },
  { "functions", N_ ("Functions"), N_ ("Table"), has_samples, stk_functions_pane_new },
  { "source", N_ ("Functions"), N_ ("Source"), has_samples, stk_source_pane_new },
  { "timeline", N_ ("Threads"), N_ ("Timeline"), has_order, stk_timeline_pane_new },
  { "overview", N_ ("Threads"), N_ ("Overview"), has_samples, stk_overview_new },
  { "stacks", N_ ("Threads"), N_ ("Stacks"), has_dumps, stacks_new },
  { "compare", N_ ("Compare"), N_ ("Compare"), has_samples, stk_compare_pane_new },
};

static void
measure_holder (GtkWidget *holder, GtkOrientation orientation, int for_size, int *minimum,
                int *natural, int *minimum_baseline, int *natural_baseline)
{
  GtkWidget *view = adw_bin_get_child (ADW_BIN (holder));

  if (view != NULL)
    gtk_widget_measure (view, orientation, -1, minimum, NULL, NULL, NULL);
  *natural = MAX (*minimum, orientation == GTK_ORIENTATION_HORIZONTAL
                                ? stk_scale_with_text (COMFORTABLE_WIDTH)
                                : 0);
}

static void
allocate_holder (GtkWidget *holder, int width, int height, int baseline)
{
  GtkWidget *view = adw_bin_get_child (ADW_BIN (holder));

  if (view != NULL)
    gtk_widget_allocate (view, width, height, baseline, NULL);
}

static GtkWidget *
get_visible_view (GtkStack *stack)
{
  return adw_bin_get_child (ADW_BIN (gtk_stack_get_visible_child (stack)));
}

static void
visible_child_cb (GtkStack *stack, GParamSpec *spec, StkExploration *exploration)
{
  GtkWidget *holder = gtk_stack_get_visible_child (stack);

  if (holder == NULL || gtk_widget_in_destruction (GTK_WIDGET (stack))
      || get_visible_view (stack) != NULL)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (views); i++)
    if (g_str_equal (views[i].name, gtk_stack_get_visible_child_name (stack)))
      adw_bin_set_child (ADW_BIN (holder), views[i].create (exploration));
}

void
stk_view_stack_fill (GtkStack *stack, StkViewTabs *tabs, StkExploration *exploration)
{
  const StkCapture *capture = stk_exploration_get_state (exploration)->report->capture;

  for (guint i = 0; i < G_N_ELEMENTS (views); i++)
    if (views[i].applies (capture))
      {
        GtkWidget *holder = g_object_new (ADW_TYPE_BIN, "accessible-role",
                                          GTK_ACCESSIBLE_ROLE_GROUP, NULL);

        gtk_widget_set_layout_manager (
            holder, gtk_custom_layout_new (NULL, measure_holder, allocate_holder));
        stk_widget_set_label (holder, _ (views[i].title));
        gtk_stack_add_named (stack, holder, views[i].name);
        stk_view_tabs_add (tabs, views[i].name, _ (views[i].section), _ (views[i].title));
      }
  stk_view_tabs_follow (tabs, stack);
  g_signal_connect_object (stack, "notify::visible-child", G_CALLBACK (visible_child_cb),
                           exploration, 0);
  visible_child_cb (stack, NULL, exploration);
}

GtkWidget *
stk_view_stack_show (GtkStack *stack, const char *name)
{
  GtkWidget *holder = gtk_stack_get_child_by_name (stack, name);

  if (holder == NULL)
    return NULL;

  /* A row takes the focus after its double click, when its view may be hidden already. */
  gtk_widget_set_can_focus (gtk_stack_get_visible_child (stack), FALSE);
  gtk_widget_set_can_focus (holder, TRUE);
  gtk_stack_set_visible_child (stack, holder);
  return get_visible_view (stack);
}

gboolean
stk_view_stack_focus (GtkStack *stack)
{
  GtkWidget *view = get_visible_view (stack);

  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (view));

  if (gtk_widget_grab_focus (view) || (focus != NULL && gtk_widget_is_ancestor (focus, view))
      || gtk_widget_child_focus (view, GTK_DIR_TAB_FORWARD))
    return TRUE;

  /* The page's keys work only while the focus is somewhere in it. */
  gtk_widget_set_focusable (GTK_WIDGET (stack), TRUE);
  return gtk_widget_grab_focus (GTK_WIDGET (stack));
}
