#include "config.h"

#include "ui/jobs/page.h"

#include "ui/jobs/details.h"
#include "ui/jobs/fleet-summary.h"
#include "ui/jobs/list.h"
#include "ui/jobs/selection-bar.h"
#include "ui/opening/recent.h"
#include "ui/settings.h"

#define REFRESH_SECONDS 2

struct _StkJobsPage
{
  AdwBin parent_instance;

  AdwWindowTitle *title;
  GtkMenuButton *open;
  GtkWidget *lock;
  GtkWidget *unlock;
  GtkSearchBar *search_bar;
  GtkWidget *search;
  GtkWidget *banner;
  GtkLabel *banner_label;
  GtkWidget *sampler_banner;
  GtkLabel *sampler_label;
  StkJobsStatus *status;
  GtkWidget *content;
  StkJobList *list;
  StkJobDetails *details;
  StkSelectionBar *bar;

  StkFleet *fleet;
  StkJobModel *model; /* the list's */
  StkJobsState state;
  gboolean listed;
  guint timer;
};

G_DEFINE_FINAL_TYPE (StkJobsPage, stk_jobs_page, ADW_TYPE_BIN)

StkTargets *
stk_jobs_page_dup_targets (StkJobsPage *self)
{
  g_return_val_if_fail (STK_IS_JOBS_PAGE (self), NULL);

  g_autoptr (GPtrArray) items = stk_job_model_list_selected (self->model);
  StkTargets *targets = stk_targets_new ();

  for (guint i = 0; i < items->len; i++)
    {
      StkJobItem *item = g_ptr_array_index (items, i);

      stk_targets_add (targets, item->job, item->process);
    }
  return targets;
}

static void
show_selection (StkJobsPage *self)
{
  g_autoptr (GPtrArray) items = stk_job_model_list_selected (self->model);
  g_autoptr (StkTargets) targets = stk_jobs_page_dup_targets (self);

  stk_job_details_show (self->details, items->len > 0 ? g_ptr_array_index (items, 0) : NULL);
  stk_selection_bar_set_count (self->bar, targets->processes->len);
}

static void
fit (StkJobsPage *self)
{
  int width = gdk_surface_get_width (
      gtk_native_get_surface (gtk_widget_get_native (GTK_WIDGET (self))));

  stk_job_list_fit (self->list, width, stk_fleet_summary_has_other_hosts (self->fleet));
}

static void
show_state (StkJobsPage *self)
{
  g_autofree char *detail = NULL;
  g_autofree char *counts = stk_fleet_summary_dup_counts (self->fleet);
  g_autofree char *problem = stk_fleet_summary_dup_host_problem (self->fleet);
  g_autofree char *no_sampler = stk_fleet_summary_dup_sampler_problem (self->fleet);
  StkJobsState state = stk_fleet_summary_get_state (self->fleet, &detail);
  g_autoptr (StkTargets) unlockable = stk_fleet_summary_dup_unlockable (self->fleet);
  gboolean unlocked = stk_fleet_get_unlocked (self->fleet);

  if (state == STK_JOBS_EMPTY && !self->listed)
    state = STK_JOBS_LOADING;
  if (state == STK_JOBS_LISTED && stk_job_model_get_row (self->model, 0) == NULL)
    state = STK_JOBS_NOT_FOUND;

  adw_window_title_set_subtitle (self->title, counts);
  gtk_widget_set_visible (self->lock, unlocked);
  gtk_widget_set_visible (self->unlock, !unlocked && unlockable->processes->len > 0);
  gtk_widget_set_visible (self->banner, problem != NULL);
  gtk_label_set_label (self->banner_label, problem != NULL ? problem : "");
  gtk_widget_set_visible (self->sampler_banner, no_sampler != NULL);
  gtk_label_set_label (self->sampler_label, no_sampler != NULL ? no_sampler : "");
  stk_jobs_status_show (self->status, state, detail);
  gtk_widget_set_visible (self->content, state == STK_JOBS_LISTED);

  if (state == self->state)
    return;
  self->state = state;
  if (gtk_search_bar_get_search_mode (self->search_bar))
    return;
  if (state == STK_JOBS_LISTED)
    stk_job_list_select (self->list, 0, FALSE);
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static gboolean
is_locked (StkProcess *process, gpointer fleet)
{
  return stk_fleet_summary_get_permission (fleet, process) != STK_PERMISSION_ALLOWED;
}

static void
update (StkJobsPage *self)
{
  stk_job_list_update (self->list, stk_fleet_get_jobs (self->fleet), is_locked, self->fleet);
  show_state (self);
  show_selection (self);
}

static void
jobs_changed_cb (StkJobsPage *self)
{
  self->listed = TRUE;
  update (self);
}

static gboolean
refresh_cb (gpointer user_data)
{
  StkJobsPage *self = user_data;
  GdkSurface *surface = gtk_native_get_surface (gtk_widget_get_native (user_data));

  if (!(gdk_toplevel_get_state (GDK_TOPLEVEL (surface)) & GDK_TOPLEVEL_STATE_MINIMIZED))
    stk_fleet_refresh_async (self->fleet, NULL, NULL, NULL);
  return G_SOURCE_CONTINUE;
}

void
stk_jobs_page_reveal (StkJobsPage *self, const StkJob *job)
{
  GtkTreeListRow *row;

  g_return_if_fail (STK_IS_JOBS_PAGE (self));
  g_return_if_fail (job != NULL);

  gtk_search_bar_set_search_mode (self->search_bar, FALSE);
  for (guint i = 0; (row = stk_job_model_get_row (self->model, i)) != NULL; i++)
    if (g_str_equal (stk_job_row_get_item (row)->job->id, job->id))
      {
        gtk_tree_list_row_set_expanded (row, TRUE);
        stk_job_list_select (self->list, i, gtk_widget_get_mapped (GTK_WIDGET (self)));
        return;
      }
}

void
stk_jobs_page_search (StkJobsPage *self, const char *text)
{
  g_return_if_fail (STK_IS_JOBS_PAGE (self));

  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_editable_set_text (GTK_EDITABLE (self->search), text);
}

static void
search_changed_cb (StkJobsPage *self)
{
  guint first = stk_job_model_search (self->model,
                                      gtk_editable_get_text (GTK_EDITABLE (self->search)));

  show_state (self);
  stk_job_list_select (self->list, first, FALSE);
}

static void
focus_list (StkJobsPage *self)
{
  if (self->state != STK_JOBS_NOT_FOUND)
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
stop_search_cb (StkJobsPage *self)
{
  gtk_search_bar_set_search_mode (self->search_bar, FALSE);
  focus_list (self);
}

static gboolean
search_key_cb (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  gtk_search_bar_set_search_mode (STK_JOBS_PAGE (widget)->search_bar, TRUE);
  return gtk_widget_grab_focus (STK_JOBS_PAGE (widget)->search);
}

static gboolean
escape_key_cb (GtkWidget *widget, GVariant *arguments, gpointer user_data)
{
  stop_search_cb (STK_JOBS_PAGE (widget));
  return TRUE;
}

static void
sort_cb (GtkWidget *widget, const char *action, GVariant *id)
{
  stk_job_list_sort (STK_JOBS_PAGE (widget)->list, g_variant_get_string (id, NULL));
}

static void
fill_open_menu (GtkMenuButton *button, gpointer user_data)
{
  g_autoptr (GMenuModel) menu = stk_open_menu_new ("win");

  gtk_menu_button_set_menu_model (button, menu);
}

static gboolean
stk_jobs_page_grab_focus (GtkWidget *widget)
{
  StkJobsPage *self = STK_JOBS_PAGE (widget);

  return gtk_widget_grab_focus (self->state == STK_JOBS_LISTED ? GTK_WIDGET (self->list)
                                                               : GTK_WIDGET (self->status))
         || gtk_widget_grab_focus (GTK_WIDGET (self->open));
}

static void
stk_jobs_page_realize (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (stk_jobs_page_parent_class)->realize (widget);

  g_signal_connect_object (gtk_native_get_surface (gtk_widget_get_native (widget)), "notify::width",
                           G_CALLBACK (fit), widget, G_CONNECT_SWAPPED);
  g_signal_connect_object (stk_fleet_get_sources (STK_JOBS_PAGE (widget)->fleet), "items-changed",
                           G_CALLBACK (fit), widget, G_CONNECT_SWAPPED);
}

static void
stk_jobs_page_map (GtkWidget *widget)
{
  StkJobsPage *self = STK_JOBS_PAGE (widget);

  GTK_WIDGET_CLASS (stk_jobs_page_parent_class)->map (widget);

  fit (self);
  self->timer = g_timeout_add_seconds (REFRESH_SECONDS, refresh_cb, self);
  refresh_cb (self);
}

static void
stk_jobs_page_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&STK_JOBS_PAGE (widget)->timer, g_source_remove);

  GTK_WIDGET_CLASS (stk_jobs_page_parent_class)->unmap (widget);
}

static void
stk_jobs_page_dispose (GObject *object)
{
  g_clear_object (&STK_JOBS_PAGE (object)->fleet);

  G_OBJECT_CLASS (stk_jobs_page_parent_class)->dispose (object);
}

static void
stk_jobs_page_class_init (StkJobsPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = stk_jobs_page_dispose;
  widget_class->grab_focus = stk_jobs_page_grab_focus;
  widget_class->realize = stk_jobs_page_realize;
  widget_class->map = stk_jobs_page_map;
  widget_class->unmap = stk_jobs_page_unmap;

  g_type_ensure (STK_TYPE_JOB_DETAILS);
  g_type_ensure (STK_TYPE_JOB_LIST);
  g_type_ensure (STK_TYPE_JOBS_STATUS);
  g_type_ensure (STK_TYPE_SELECTION_BAR);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/io/github/stakeout/Stakeout/jobs/page.ui");
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, title);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, open);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, lock);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, unlock);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, search_bar);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, search);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, banner);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, banner_label);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, sampler_banner);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, sampler_label);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, status);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, content);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, list);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, details);
  gtk_widget_class_bind_template_child (widget_class, StkJobsPage, bar);
  gtk_widget_class_bind_template_callback (widget_class, search_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, stop_search_cb);
  gtk_widget_class_bind_template_callback (widget_class, focus_list);

  gtk_widget_class_install_action (widget_class, "jobs.sort", "s", sort_cb);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_slash, 0, search_key_cb, NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_f, GDK_CONTROL_MASK, search_key_cb, NULL);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Escape, 0, escape_key_cb, NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_r, 0, "win.refresh", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_F5, 0, "win.refresh", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_d, 0, "win.dump", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_t, 0, "win.live", NULL);
}

static void
stk_jobs_page_init (StkJobsPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->model = stk_job_list_get_model (self->list);
  gtk_search_bar_connect_entry (self->search_bar, GTK_EDITABLE (self->search));
  gtk_menu_button_set_create_popup_func (self->open, fill_open_menu, NULL, NULL);
  g_settings_bind (stk_settings (), "show-details", self->details, "visible",
                   G_SETTINGS_BIND_DEFAULT);
  g_signal_connect_object (stk_job_model_get_rows (self->model), "selection-changed",
                           G_CALLBACK (show_selection), self, G_CONNECT_SWAPPED);
}

GtkWidget *
stk_jobs_page_new (StkFleet *fleet)
{
  StkJobsPage *self = g_object_new (STK_TYPE_JOBS_PAGE, NULL);

  g_return_val_if_fail (STK_IS_FLEET (fleet), NULL);

  self->fleet = g_object_ref (fleet);
  g_signal_connect_object (fleet, "jobs-changed", G_CALLBACK (jobs_changed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (fleet, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
