#include "config.h"

#include "base/order.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/common/split.h"
#include "ui/explorer/common/widgets.h"
#include "ui/explorer/overview/heat-view.h"
#include "ui/explorer/tables/sheet.h"
#include "ui/explorer/views.h"

#include <glib/gi18n.h>

#define STK_TYPE_OVERVIEW (stk_overview_get_type ())
G_DECLARE_FINAL_TYPE (StkOverview, stk_overview, STK, OVERVIEW, AdwBin)

struct _StkOverview
{
  AdwBin parent_instance;
  StkExploration *exploration;
  const StkViewState *state;
  StkSheet *sheet;
};

G_DEFINE_FINAL_TYPE (StkOverview, stk_overview, ADW_TYPE_BIN)

enum
{
  PROCESS,
  THREAD,
  SHARE,
  TIME,
  CPU,
  N_COLUMNS,
};

static const StkColumn columns[N_COLUMNS] = {
  { N_ ("Process"), 8 },    { N_ ("Thread"), 10 },        { N_ ("Share"), 6, TRUE },
  { N_ ("Time"), 8, TRUE }, { N_ ("CPU Time"), 8, TRUE },
};

static const StkRecordedProcess *
process_of (StkOverview *self, const StkThread *thread)
{
  return stk_capture_process (self->state->report->capture, thread->process);
}

/* Negative when unknown. */
static double
get_cpu_seconds (StkOverview *self, const StkThread *thread)
{
  const StkThreadClock *info = stk_recorded_process_find_clock (process_of (self, thread),
                                                                thread->tid);

  return info != NULL ? info->cpu_seconds : -1;
}

static void
fill (gpointer owner, guint32 row, guint column, StkCellContent *content)
{
  StkOverview *self = owner;
  const StkProfile *profile = self->state->profile;
  const StkThread *thread = stk_profile_thread (profile, row);
  const StkRecordedProcess *process = process_of (self, thread);

  content->dim = stk_view_state_is_parked (self->state, row);
  switch (column)
    {
    case PROCESS:
      content->text = g_strdup (stk_report_get_label (self->state->report, process));
      if (process->source != NULL && strstr (content->text, process->source) == NULL)
        content->detail = g_strdup (process->source);
      break;
    case THREAD:
      content->text = stk_format_thread (thread);
      content->detail = content->dim ? g_strdup (_ ("parked")) : NULL;
      break;
    case SHARE:
      content->bar = stk_share (thread->total, profile->total);
      content->text = stk_format_share (content->bar);
      break;
    case TIME:
      content->text = stk_format_time (profile, thread->total);
      break;
    default:
      content->text = get_cpu_seconds (self, thread) < 0
                          ? NULL
                          : stk_format_seconds (get_cpu_seconds (self, thread));
    }
}

static int
compare (gpointer owner, guint32 first, guint32 second, guint column)
{
  StkOverview *self = owner;
  const StkThread *a = stk_profile_thread (self->state->profile, first),
                  *b = stk_profile_thread (self->state->profile, second);

  if (column == PROCESS)
    return stk_compare_numbers (a->process, b->process);
  if (column == THREAD)
    return strcmp (a->name, b->name);
  if (column == CPU)
    return stk_compare_numbers (get_cpu_seconds (self, a), get_cpu_seconds (self, b));
  return stk_compare_numbers (a->total, b->total);
}

static void
update (gpointer view, StkChanges changes)
{
  StkOverview *self = view;
  const StkProfile *profile = self->state->profile;
  gboolean has_cpu = FALSE;

  if (!(changes & STK_CHANGED_PROCESSES))
    return;

  GArray *rows = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < profile->threads->len; i++)
    if (stk_view_state_has_process (self->state, stk_profile_thread (profile, i)->process))
      {
        g_array_append_val (rows, i);
        has_cpu |= get_cpu_seconds (self, stk_profile_thread (profile, i)) >= 0;
      }
  gtk_column_view_column_set_visible (stk_sheet_get_column (self->sheet, CPU), has_cpu);
  stk_sheet_set_rows (self->sheet, rows, STK_NONE);
}

static void
row_activated_cb (StkOverview *self, guint32 thread)
{
  g_autoptr (GArray)
      threads = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint32)), &thread, 1);

  stk_exploration_isolate_threads (self->exploration, threads, TRUE);
  gtk_widget_activate_action (GTK_WIDGET (self), "page.show", "s", "flame");
}

static void
stk_overview_class_init (StkOverviewClass *klass)
{
}

static void
stk_overview_init (StkOverview *self)
{
  static const StkSheetKind kind = { columns, N_COLUMNS, fill, compare };

  self->sheet = stk_sheet_new (&kind, self, _ ("Threads"));
  stk_sheet_set_placeholder (self->sheet, _ ("No samples"));
  stk_follow (self->sheet, "row-activated", row_activated_cb, self);
}

GtkWidget *
stk_overview_new (StkExploration *exploration)
{
  g_return_val_if_fail (STK_IS_EXPLORATION (exploration), NULL);

  StkOverview *self = g_object_new (STK_TYPE_OVERVIEW, NULL);
  GtkWidget *map = stk_scroller_new (stk_heat_view_new (exploration));

  self->exploration = exploration;
  self->state = stk_exploration_get_state (exploration);
  if (!stk_weights_are_timed (self->state->profile))
    gtk_column_view_column_set_title (stk_sheet_get_column (self->sheet, TIME), _ ("Samples"));
  stk_sheet_sort_by (self->sheet, PROCESS);
  stk_scroller_run_left_to_right (GTK_SCROLLED_WINDOW (map));
  adw_bin_set_child (
      ADW_BIN (self),
      stk_split_new (stk_section_new (_ ("Share of Each Process’s Working Time"), map),
                     GTK_WIDGET (self->sheet), 1300, 0.4));
  stk_exploration_attach (exploration, self, update);
  return GTK_WIDGET (self);
}
