#include "config.h"

#include "ui/explorer/common/legend.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/timeline/timeline.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

#define STK_TYPE_TIMELINE_PANE (stk_timeline_pane_get_type ())
G_DECLARE_FINAL_TYPE (StkTimelinePane, stk_timeline_pane, STK, TIMELINE_PANE, AdwBin)

struct _StkTimelinePane
{
  AdwBin parent_instance;
  GtkLabel *episode;
  GtkScrolledWindow *scroller;
  GtkLabel *clock;
  StkLegend *states;
  StkLegend *legend;
  StkTimeline *timeline;
  const StkViewState *state;
};

G_DEFINE_FINAL_TYPE (StkTimelinePane, stk_timeline_pane, ADW_TYPE_BIN)

static void
update (gpointer view, StkChanges changes)
{
  StkTimelinePane *self = view;

  if (changes & STK_CHANGED_STYLE)
    stk_legend_set_kind (self->legend, self->state->colouring == STK_COLOUR_BY_CATEGORY
                                           ? STK_LEGEND_CATEGORIES
                                           : STK_LEGEND_PACKAGES);
}

static char *
describe_clock (const StkViewState *state)
{
  GDateTime *started = state->report->capture->recording->started;
  g_autoptr (GDateTime) first = NULL;
  g_autofree char *time = NULL;

  if (state->profile->caveats & STK_CAVEAT_APPROXIMATE_TIME)
    return g_strdup (_ ("Times are approximate: these samples have no timestamps."));
  first = started != NULL ? g_date_time_add_seconds (started, state->profile->start) : NULL;
  if (first == NULL)
    return g_strdup ("");
  time = g_date_time_format (first, "%X");
  /* Translators: %s is a time of day. */
  return g_strdup_printf (_ ("The axis starts at %s."), time);
}

/* A watch's report opens here, so this is where its verdict is read first. */
static void
show_episode (StkTimelinePane *self, const StkReport *report)
{
  if (stk_episode_has_lead_up (&report->capture->recording->episode))
    stk_prose_set_text (self->episode, report->verdict.summary);
}

static void
zoom_action (GtkWidget *widget, const char *name, GVariant *parameter)
{
  StkTimeline *timeline = STK_TIMELINE_PANE (widget)->timeline;

  if (g_str_equal (name, "timeline.fit"))
    stk_timeline_fit (timeline);
  else
    stk_timeline_zoom_by (timeline, g_str_equal (name, "timeline.zoom-in") ? 2 : 0.5);
}

static gboolean
grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (STK_TIMELINE_PANE (widget)->timeline));
}

static void
stk_timeline_pane_class_init (StkTimelinePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->grab_focus = grab_focus;
  g_type_ensure (STK_TYPE_LEGEND);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               STK_EXPLORER_RESOURCE ("timeline/timeline-pane.ui"));
  gtk_widget_class_bind_template_child (widget_class, StkTimelinePane, episode);
  gtk_widget_class_bind_template_child (widget_class, StkTimelinePane, scroller);
  gtk_widget_class_bind_template_child (widget_class, StkTimelinePane, clock);
  gtk_widget_class_bind_template_child (widget_class, StkTimelinePane, states);
  gtk_widget_class_bind_template_child (widget_class, StkTimelinePane, legend);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-in", NULL, zoom_action);
  gtk_widget_class_install_action (widget_class, "timeline.zoom-out", NULL, zoom_action);
  gtk_widget_class_install_action (widget_class, "timeline.fit", NULL, zoom_action);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_plus, 0, "timeline.zoom-in", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_minus, 0, "timeline.zoom-out", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_0, 0, "timeline.fit", NULL);
}

static void
stk_timeline_pane_init (StkTimelinePane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  stk_scroller_run_left_to_right (self->scroller);
}

GtkWidget *
stk_timeline_pane_new (StkExploration *exploration)
{
  StkTimelinePane *self = g_object_new (STK_TYPE_TIMELINE_PANE, NULL);
  g_autofree char *clock = NULL;

  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  self->state = stk_exploration_get_state (exploration);
  self->timeline = stk_timeline_new (exploration);
  gtk_scrolled_window_set_child (self->scroller, GTK_WIDGET (self->timeline));
  clock = describe_clock (self->state);
  gtk_label_set_text (self->clock, clock);
  show_episode (self, self->state->report);
  stk_legend_set_states (self->states, self->state->profile);
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
