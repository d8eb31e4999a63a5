/* Opens the report folder that is its argument, and selects stretches of its time. It prints the
 * main loop's longest stall while opening, and each view's time from a selection to its frame. */
#include "stage.h"
#include "store/open.h"
#include "ui/explorer/exploration.h"
#include "ui/explorer/report-page.h"
#include "ui/explorer/timeline/timeline.h"

#include <stdio.h>

#define N_STRETCHES 20

static gint64 awake_since;
static gint64 longest_stall;

static int
timed_poll (GPollFD *descriptors, guint n_descriptors, int timeout)
{
  int n_ready;

  if (awake_since != 0)
    longest_stall = MAX (longest_stall, g_get_monotonic_time () - awake_since);
  n_ready = g_poll (descriptors, n_descriptors, timeout);
  awake_since = g_get_monotonic_time ();
  return n_ready;
}

static void
wait_for_frame (GtkWidget *widget)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (widget);
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gtk_widget_queue_draw (widget);
  while (gdk_frame_clock_get_frame_counter (clock) == frame)
    g_main_context_iteration (NULL, TRUE);
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer holder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (StkReport) report = stk_report_open_finish (result, &error);

  g_assert_no_error (error);
  adw_bin_set_child (holder, stk_report_page_new (report));
}

static void
measure_opening (GtkWidget *holder, const char *path)
{
  g_autoptr (GFile) folder = g_file_new_for_path (path);

  g_main_context_set_poll_func (NULL, timed_poll);
  stk_report_open_async (&folder, 1, STK_OPEN_DEFAULT, NULL, NULL, opened_cb, holder);
  while (!stage_shows ("What Was Checked"))
    g_main_context_iteration (NULL, TRUE);
  wait_for_frame (holder);
  g_main_context_iteration (NULL, FALSE);
  printf ("stall %.1f\n", longest_stall / 1e3);
}

/* The stretches grow from a twentieth of the recording to all of it. */
static void
measure_stretches (GtkWidget *page, StkExploration *exploration, const char *view)
{
  const StkViewState *state = stk_exploration_get_state (exploration);
  double seconds = state->profile->end - state->profile->start;

  gtk_widget_activate_action (page, "page.show", "s", view);
  for (guint i = 0; i < N_STRETCHES; i++)
    wait_for_frame (page);
  printf ("%s", view);
  for (guint i = 1; i <= N_STRETCHES; i++)
    {
      gint64 start = g_get_monotonic_time ();

      stk_exploration_set_range (exploration, state->profile->end - seconds * i / N_STRETCHES,
                                 state->profile->end);
      while (state->busy)
        g_main_context_iteration (NULL, TRUE);
      wait_for_frame (page);
      printf (" %.1f", (g_get_monotonic_time () - start) / 1e3);
    }
  printf ("\n");
}

int
main (int argc, char **argv)
{
  GtkWidget *holder, *page;
  StkExploration *exploration;

  stage_init (&argc, &argv);
  holder = adw_bin_new ();
  /* As in the app, text has been on screen before a report opens. */
  adw_bin_set_child (ADW_BIN (holder),
                     g_object_new (ADW_TYPE_STATUS_PAGE, "title", "Opening", NULL));
  stage_show (holder, 1280, 800);
  wait_for_frame (holder);
  measure_opening (holder, argv[1]);

  page = adw_bin_get_child (ADW_BIN (holder));
  gtk_widget_activate_action (page, "page.show", "s", "timeline");
  stage_wait (stage_find (STK_TYPE_TIMELINE) != NULL);
  exploration = g_object_get_data (stage_find (STK_TYPE_TIMELINE), "stk-exploration");
  measure_stretches (page, exploration, "timeline");
  measure_stretches (page, exploration, "flame");
  stage_close ();
  return 0;
}
