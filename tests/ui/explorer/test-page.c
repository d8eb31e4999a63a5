#include "analysis/summary/categories.h"
#include "model/profile/flame.h"
#include "stage.h"
#include "support/random-profile.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/compare-page.h"
#include "ui/explorer/export.h"
#include "ui/explorer/flame/flame-graph.h"
#include "ui/explorer/report-page.h"
#include "ui/explorer/result/thumbnail.h"
#include "ui/explorer/tables/sheet.h"
#include "ui/explorer/timeline/timeline.h"
#include "ui/explorer/views.h"

#include <glib/gstdio.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static const char *const views[] = { "flame",    "functions", "tree", "timeline",
                                     "overview", "compare",   "svg" };
static const char *const options[] = { "view.python-only",    "view.hide-libraries",
                                       "view.by-line",        "view.inverted",
                                       "view.fold-recursion", "view.root-at-bottom",
                                       "view.fold-launchers", "view.merge-like" };

static StkReport *
report_of (StkProfile *profile, const char *title)
{
  g_autoptr (StkCapture) capture = stk_capture_new_for_profile (profile);

  return stk_report_new (capture, title);
}

static GtkWidget *
show_page (StkReport *report)
{
  GtkWidget *page = stk_report_page_new (report);

  stage_show (page, 1200, 760);
  gtk_widget_activate_action (page, "page.show", "s", "flame");
  return page;
}

static void
act (GtkWidget *page, const char *action)
{
  g_assert_true (gtk_widget_activate_action (page, action, NULL));
}

static void
show_view (GtkWidget *page, const char *name)
{
  gtk_widget_activate_action (page, "page.show", "s", name);
}

static void
colour_by (GtkWidget *page, const char *name)
{
  g_assert_true (gtk_widget_activate_action (page, "view.colouring", "s", name));
}

static void
wait_for_frame (GtkWidget *page)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (page);
  gint64 frame = gdk_frame_clock_get_frame_counter (clock);

  gtk_widget_queue_draw (page);
  stage_wait (gdk_frame_clock_get_frame_counter (clock) > frame);
}

static void
test_options (void)
{
  g_autoptr (StkReport) report = report_of (
      stk_test_profile (
          "main;fib@app.py:2;fib@app.py:3 60\nmain;loads@/usr/lib/python3.11/json/decoder.py:9 40"),
      "options");
  GtkWidget *page = show_page (report);

  show_view (page, "tree");
  stage_expect ("|main|0.0%|100.0%|0|100|fib|0.0%|60.0%|0|60|fib|60.0%|60.0%|60|60|1|loads|40.0%|");
  act (page, "view.fold-recursion");
  stage_expect ("|main|0.0%|100.0%|0|100|fib|60.0%|60.0%|60|60|1|loads|");
  act (page, "view.hide-libraries");
  stage_expect ("|main|40.0%|100.0%|40|100|fib|60.0%|");
  act (page, "view.inverted");
  stage_expect ("|Calls|fib|60.0%|60.0%|60|60|1|main|40.0%|40.0%|40|40|");
  show_view (page, "functions");
  stage_expect ("|fib|60.0%|60.0%|60|60|1|app.py:");
  stage_close ();
}

static void
test_timeline_range (void)
{
  StkProfile *profile = stk_profile_new (STK_UNIT_SECONDS);
  guint32 thread = stk_profile_add_thread (
      profile, stk_profile_add_process (profile, NULL, 1, -1, "run"), 1, "main");

  for (guint i = 0; i < 2; i++)
    {
      guint32 frame = stk_profile_add_frame (
          profile, stk_profile_add_function (profile, i ? "late" : "early", "app.py", FALSE), 0);

      stk_profile_add_span (profile, thread, stk_profile_add_node (profile, STK_ROOT, frame),
                            i ? 1.5 : 0, i ? 20 : 1.5, i ? 18.5 : 1.5);
    }

  g_autoptr (StkReport) report = report_of (profile, "timeline");
  GtkWidget *page = show_page (report);

  show_view (page, "timeline");
  stage_wait ((stage_key (stage_find (STK_TYPE_TIMELINE), GDK_KEY_Left),
               stage_shows ("from 0.00 s to 1.00 s")));
  stage_key (stage_find (STK_TYPE_TIMELINE), GDK_KEY_Right);
  show_view (page, "flame");
  stage_expect ("|early|50.0%|late|50.0%|");
  act (page, "page.clear-range");
  stage_expect ("|late|92.5%|early|7.5%|");
  stage_close ();
}

static void
test_compare (void)
{
  g_autoptr (StkReport) before = report_of (
      stk_test_profile ("main;slow@app.py:1 200\nmain;same 300\nmain;gone 500"), "old");
  g_autoptr (StkReport)
      after = report_of (stk_test_profile ("main;slow@app.py:9 1390\nmain;same 610"), "new");

  stage_show (stk_compare_page_new (before, after), 1200, 760);
  stage_expect ("|From “old” to “new”|Speed was not compared");
  stage_expect (
      "|gone|−50.0 pt|50.0%|0.0%|−50.0 pt|Changed|slow|+49.5 pt|20.0%|69.5%|+49.5 pt|Changed|same|+0.5 pt|30.0%|30.5%|+0.5 pt|Within noise|");
  for (guint i = 0; i < 2; i++)
    stage_key (stage_find (STK_TYPE_FLAME_GRAPH), GDK_KEY_Down);
  stage_expect ("|slow (app.py) · From 20.0% to 69.5% (+49.5 pt)|");
  stage_close ();
}

static StkReport *
trace_of (const char *stacks, guint n_processes)
{
  g_autoptr (StkProfile) one = stk_test_profile (stacks);
  StkProfile *all = stk_profile_new (STK_UNIT_SECONDS);

  for (guint i = 0; i < n_processes; i++)
    stk_profile_merge (all, one, NULL);
  return report_of (all, stacks);
}

static void
test_compare_speed (void)
{
  g_autoptr (StkReport) before = trace_of ("work 2", 1);
  g_autoptr (StkReport) after = trace_of ("work 3", 1);

  stage_show (stk_compare_page_new (before, after), 1200, 760);
  stage_expect ("|The same work takes 50.0% longer: 3.000 s, up from 2.000 s.|");
  stage_expect ("|work|+1.00 s|");
  stage_close ();
}

static void
test_a_traced_process_is_compared_with_the_mean_of_the_others (void)
{
  g_autoptr (StkReport) report = trace_of ("work 2", 4);
  g_autoptr (StkExploration) exploration = stk_exploration_new (report);

  stk_exploration_choose_process (exploration, 1);
  stage_show (stk_compare_pane_new (exploration), 1200, 760);
  stage_expect ("|No differences|");
  stage_close ();
}

static void
test_category_is_named (void)
{
  g_autoptr (StkReport) report = report_of (stk_test_profile ("main;work 60"), "categories");
  GtkWidget *page = show_page (report);

  stage_expect ("|work|100.0%|");
  colour_by (page, "category");
  stage_wait ((stage_key (stage_find (STK_TYPE_FLAME_GRAPH), GDK_KEY_Down),
               stage_shows (" own · Own code|")));
  stage_close ();
}

static void
test_colours_agree (void)
{
  g_autoptr (StkReport) report = report_of (stk_test_profile ("main;work 60"), "colours");
  guint32 by_package = stk_flame_colour (stk_profile_function (report->capture->profile, 1), FALSE);
  guint32 by_category = stk_palette_category (STK_CATEGORY_OWN, FALSE);
  GtkWidget *page = show_page (report);

  for (guint i = 0; i < 3; i++)
    {
      show_view (page, views[i]);
      stage_wait (stage_paints (STK_TYPE_SHEET, by_package)
                  && stage_paints (STK_TYPE_THUMBNAIL, by_package));
      colour_by (page, "category");
      stage_wait (stage_paints (STK_TYPE_SHEET, by_category)
                  && !stage_paints (STK_TYPE_SHEET, by_package));
      stage_wait (stage_paints (STK_TYPE_THUMBNAIL, by_category)
                  && !stage_paints (STK_TYPE_THUMBNAIL, by_package));
      colour_by (page, "package");
    }
  stage_close ();
}

static void
test_function_takes_its_main_category (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile (
      "copy@/site-packages/lib/copy.py:1 40\n"
      "all_reduce@/site-packages/torch/distributed/distributed_c10d.py:1;copy@/site-packages/lib/copy.py:1 30\n"
      "barrier@/site-packages/torch/distributed/distributed_c10d.py:2;copy@/site-packages/lib/copy.py:1 30");
  g_autoptr (StkReport) report = report_of (stk_profile_ref (profile), "copies");
  g_autoptr (StkTree) tree = stk_tree_new (profile, NULL);
  g_autoptr (GBytes) of_nodes = stk_categories_of_nodes (report->analysis, tree, &(StkQuery){ 0 });
  g_autoptr (GBytes) of_functions = stk_categories_of_functions (tree, of_nodes);

  g_assert_cmpstr (stk_profile_function (profile, 0)->name, ==, "copy");
  g_assert_cmpint (stk_categories_get (of_nodes, stk_tree_find_widest (tree, 0)), ==,
                   STK_CATEGORY_LIBRARIES);
  g_assert_cmpint (stk_categories_get (of_functions, 0), ==, STK_CATEGORY_COMMUNICATION);
}

/* `nap` looks like work, but its thread used no CPU time. */
static StkReport *
report_of_a_sleeper (void)
{
  StkProfile *profile = stk_test_profile ("main;nap 200");
  g_autoptr (StkCapture) capture = stk_capture_new_for_profile (profile);
  StkRecordedProcess *process = stk_capture_process (capture, 0);

  process->mode = STK_MODE_WALL;
  process->seconds = 2;
  stk_profile_thread (profile, 0)->tid = 7;
  stk_profile_place_span (profile, 0, (StkSpan){ .node = 2, .end = 2, .weight = 200 });
  stk_recorded_process_add_clock (process, 7)->cpu_seconds = 0;
  return stk_report_new (capture, "sleeper");
}

static void
test_a_wait_without_a_frame_is_waiting_in_every_view (void)
{
  g_autoptr (StkReport) report = report_of_a_sleeper ();
  guint32 waiting = stk_palette_category (STK_CATEGORY_WAITING, FALSE);
  GtkWidget *page = show_page (report);

  g_assert_cmpfloat (report->analysis->processes[0].categories[STK_CATEGORY_WAITING], ==, 200);
  for (gboolean inverted = FALSE; inverted <= TRUE; inverted++)
    {
      StkQuery query = { .inverted = inverted };
      g_autoptr (StkTree) tree = stk_tree_new (report->capture->profile, &query);
      g_autoptr (GBytes) categories = stk_categories_of_nodes (report->analysis, tree, &query);

      g_assert_cmpint (stk_categories_get (categories, inverted ? 1 : 2), ==, STK_CATEGORY_WAITING);
      g_assert_cmpint (stk_categories_get (categories, inverted ? 2 : 1), ==, STK_CATEGORY_OWN);
    }
  colour_by (page, "category");
  stage_wait (stage_paints (STK_TYPE_FLAME_GRAPH, waiting)
              && stage_paints (STK_TYPE_SHEET, waiting));
  show_view (page, "timeline");
  stage_wait (stage_paints (STK_TYPE_TIMELINE, waiting));
  stage_close ();
}

/* `query` runs for a second, and then waits for the database for three. */
static StkReport *
report_with_states (void)
{
  StkProfile *profile = stk_profile_new (STK_UNIT_SECONDS);
  guint32 thread = stk_profile_add_thread (
      profile, stk_profile_add_process (profile, NULL, 1, -1, "run"), 1, "main");
  guint32 node = stk_profile_add_node (
      profile, STK_ROOT,
      stk_profile_add_frame (profile, stk_profile_add_function (profile, "query", "app.py", FALSE),
                             3));
  const StkStatus statuses[] = {
    { STK_STATE_RUNNING },
    { STK_STATE_WAITING, .wait = { STK_WAIT_SOCKET, .target = "127.0.0.1:5432" } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (statuses); i++)
    {
      StkSpan span = { i, 1 + 3 * i, 1 + 2 * i, node,
                       stk_profile_add_status (profile, &statuses[i]) };

      stk_profile_add_stack (profile, thread, stk_span_get_stack (&span));
      stk_profile_place_span (profile, thread, span);
    }
  return report_of (profile, "states");
}

static void
test_states (void)
{
  g_autoptr (StkReport) report = report_with_states ();
  guint32 running = stk_flame_state_colour (STK_STATE_RUNNING, FALSE);
  guint32 waiting = stk_flame_state_colour (STK_STATE_WAITING, FALSE);
  GtkWidget *page = show_page (report);

  stage_expect ("|query|100.0%|");
  g_assert_false (stage_paints (STK_TYPE_FLAME_GRAPH, waiting));
  colour_by (page, "state");
  stage_wait (stage_paints (STK_TYPE_FLAME_GRAPH, waiting)
              && stage_paints (STK_TYPE_FLAME_GRAPH, running));
  stage_key (stage_find (STK_TYPE_FLAME_GRAPH), GDK_KEY_Down);
  stage_expect (" own · Blocked 75%, Running 25%|");
  show_view (page, "functions");
  stage_expect ("|app.py:3|Blocked 75%, Running 25%|");
  show_view (page, "timeline");
  stage_wait (stage_paints (STK_TYPE_TIMELINE, waiting)
              && stage_paints (STK_TYPE_TIMELINE, running));
  stage_close ();
}

static void
test_an_episode_is_selected (void)
{
  g_autoptr (StkReport) report = report_with_states ();
  GtkWidget *page;

  report->capture->recording->episode.trigger = STK_TRIGGER_STALL;
  report->capture->recording->episode_start = 2;
  report->capture->recording->episode_end = 4;
  stage_show (page = stk_report_page_new (report), 1200, 760);
  stage_expect ("Drag to limit all views");
  show_view (page, "functions");
  stage_expect ("|app.py:3|Blocked 100%|");
  stage_expect ("from 2.00 s to 4.00 s");
  stage_close ();
}

static void
test_launchers_are_folded (void)
{
  g_autoptr (StkReport) report = report_of (
      stk_test_profile (
          "<module>@/env/bin/gunicorn:8;serve@/site-packages/gunicorn/app.py:2;view 60\n"
          "<module>@/env/bin/gunicorn:8;serve@/site-packages/gunicorn/app.py:3 40"),
      "launchers");
  GtkWidget *page = show_page (report);

  show_view (page, "tree");
  stage_expect ("|Calls|view|60.0%|60.0%|60|60|1|<module>|0.0%|40.0%|");
  act (page, "view.fold-launchers");
  stage_expect ("|Calls|<module>|0.0%|100.0%|");
  stage_close ();
}

static void
test_a_folded_launcher_leads_to_its_box (void)
{
  g_autoptr (StkReport) report = report_of (
      stk_test_profile ("serve@/site-packages/gunicorn/app.py:2;view 60"), "launchers");
  GtkWidget *page = show_page (report);

  stage_expect ("|view|100.0%|");
  g_assert_true (gtk_widget_activate_action (page, "page.show-function", "u", 0));
  stage_expect ("|view|100.0%|");
  stage_wait ((act (page, "page.show-selected"), stage_shows ("|serve (gunicorn/app.py) · ")));
  stage_close ();
}

static void
test_changes_are_searched_in_any_case (void)
{
  g_autoptr (StkReport) before = report_of (stk_test_profile ("Ärger 200\nother 800"), "old");
  g_autoptr (StkReport) after = report_of (stk_test_profile ("Ärger 800\nother 200"), "new");
  GtkWidget *page = stk_compare_page_new (before, after);

  stage_show (page, 1200, 760);
  stage_expect ("|other|−60.0 pt|");
  gtk_search_bar_set_search_mode (stage_find (GTK_TYPE_SEARCH_BAR), TRUE);
  stage_wait (stage_find (GTK_TYPE_SEARCH_ENTRY) != NULL);
  gtk_editable_set_text (stage_find (GTK_TYPE_SEARCH_ENTRY), "äRG");
  stage_wait (!stage_shows ("|other|−60.0 pt|"));
  stage_expect ("|Ärger|+60.0 pt|");
  stage_close ();
}

static char *
export_as (GtkWidget *view, StkReport *report, StkExportFormat format, const char *name)
{
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), name, NULL);
  g_autofree char *toast = g_strdup_printf ("Saved “%s”", name);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  char *contents;

  stk_export_view_to (view, (StkShown){ report }, format, file);
  stage_wait (g_strcmp0 (stage_get_toast (), toast) == 0);
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_unlink (path);
  return contents;
}

static void
test_export (void)
{
  static const struct
  {
    const char *view, *name;
    StkExportFormat format;
    const char *mark;
  } cases[] = {
    { "flame", "graph.svg", STK_EXPORT_SVG, "<title>train (app.py) (60 samples" },
    { "flame", "graph.png", STK_EXPORT_PNG, "PNG" },
    { "flame", "graph.pdf", STK_EXPORT_PDF, "%PDF" },
    { "flame", "report.html", STK_EXPORT_HTML, "load" },
    { "overview", "map.svg", STK_EXPORT_SVG, "<use" },
    { "overview", "map.png", STK_EXPORT_PNG, "PNG" },
    { "overview", "map.pdf", STK_EXPORT_PDF, "%PDF" },
  };
  g_autoptr (StkReport)
      report = report_of (stk_test_profile ("main;load 40\nmain;train 60"), "export");
  GtkWidget *page = show_page (report);

  stage_expect ("|train|60.0%|");
  stk_flame_graph_zoom (stage_find (STK_TYPE_FLAME_GRAPH), 3);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      show_view (page, cases[i].view);
      wait_for_frame (page);

      g_autofree char *contents = export_as (page, report, cases[i].format, cases[i].name);

      g_assert_nonnull (strstr (contents, cases[i].mark));
      if (i == 0)
        g_assert_null (strstr (contents, "<title>load"));
    }
  act (page, "page.copy-summary");
  stage_wait (g_strcmp0 (stage_get_toast (), "Summary copied") == 0);
  stage_close ();
}

/* Whatever is clicked, in whatever order, ends without a warning or a leaked widget. */
static void
test_random_use (gconstpointer direction)
{
  g_autoptr (StkReport)
      report = report_of (stk_test_random_profile (GPOINTER_TO_UINT (direction)), "random");
  g_autoptr (GRand) random = g_rand_new_with_seed (GPOINTER_TO_UINT (direction));

  gtk_widget_set_default_direction (GPOINTER_TO_UINT (direction));

  GtkWidget *page = show_page (report);
  stage_wait (stage_find (GTK_TYPE_LIST_VIEW) != NULL);

  GtkSelectionModel *processes = gtk_list_view_get_model (stage_find (GTK_TYPE_LIST_VIEW));

  for (guint i = 0; i < 2 * G_N_ELEMENTS (views); i++)
    {
      show_view (page, views[i % G_N_ELEMENTS (views)]);
      act (page, options[g_rand_int_range (random, 0, G_N_ELEMENTS (options))]);
      gtk_selection_model_select_item (
          processes, g_rand_int_range (random, 0, report->capture->processes->len), TRUE);
      wait_for_frame (page);
      wait_for_frame (page);
    }
  act (page, "view.inverted");
  stage_close ();
  gtk_widget_set_default_direction (GTK_TEXT_DIR_LTR);
}

static void
test_nothing_sampled (void)
{
  g_autoptr (StkReport) report = report_of (stk_profile_new (STK_UNIT_SAMPLES), "empty");

  show_page (report);
  stage_expect ("|Inconclusive|");
  g_assert_false (stage_shows ("Nothing looks wrong"));
  stage_close ();
}

/* GtkSourceView 5.6 loses a few bytes with each view, where no suppression can name it. So this
 * test comes last, after the check for lost memory, and checks only that its widgets are freed. */
static void
test_source (void)
{
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check ();
#endif

  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "work.py", NULL);
  g_autofree char *stacks = g_strdup_printf ("work@%s:402 30\nwork@%s:401 10", path, path);
  g_autofree char *blank = g_strnfill (400, '\n');
  g_autofree char *text = g_strconcat ("def worker(): def work():", blank,
                                       "cheap()\r\ncostly('\xff')\r\n", blank, NULL);
  GdkRectangle visible, cursor;
  int position;
  g_autoptr (StkReport) report = report_of (stk_test_profile (stacks), "source");
  GtkWidget *page = show_page (report);

  show_view (page, "source");
  stage_expect ("|Source Not Available|");
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  act (page, "view.by-line");
  stage_expect ("|The profile does not say where the program ran");
  stage_expect ("\nLine 402 in work: 75.0%\n");
  g_assert_false (stage_shows ("|Line 402: 75.0%|"));
  g_object_get (gtk_text_view_get_buffer (stage_find (GTK_TYPE_TEXT_VIEW)), "cursor-position",
                &position, NULL);
  g_assert_cmpint (position, ==, strstr (text, "def work()") - text);
  act (stage_find (g_type_from_name ("StkSourcePane")), "source.vouch");
  stage_expect ("|Line 402: 75.0%|");
  stage_wait (
      (gtk_text_view_get_visible_rect (stage_find (GTK_TYPE_TEXT_VIEW), &visible),
       gtk_text_view_get_cursor_locations (stage_find (GTK_TYPE_TEXT_VIEW), NULL, &cursor, NULL),
       visible.y > 0 && cursor.y > visible.y && cursor.y < visible.y + visible.height));
  wait_for_frame (page);
  stage_close ();
  g_unlink (path);
}

int
main (int argc, char **argv)
{
  stage_init (&argc, &argv);
  g_test_add_func ("/page/options", test_options);
  g_test_add_func ("/page/timeline-range", test_timeline_range);
  g_test_add_func ("/page/compare", test_compare);
  g_test_add_func ("/page/compare-speed", test_compare_speed);
  g_test_add_func ("/page/compare-traced-peers",
                   test_a_traced_process_is_compared_with_the_mean_of_the_others);
  g_test_add_func ("/page/category-is-named", test_category_is_named);
  g_test_add_func ("/page/colours-agree", test_colours_agree);
  g_test_add_func ("/page/main-category", test_function_takes_its_main_category);
  g_test_add_func ("/page/unseen-wait", test_a_wait_without_a_frame_is_waiting_in_every_view);
  g_test_add_func ("/page/changes-are-searched", test_changes_are_searched_in_any_case);
  g_test_add_func ("/page/states", test_states);
  g_test_add_func ("/page/episode", test_an_episode_is_selected);
  g_test_add_func ("/page/launchers", test_launchers_are_folded);
  g_test_add_func ("/page/folded-launcher", test_a_folded_launcher_leads_to_its_box);
  g_test_add_func ("/page/export", test_export);
  g_test_add_func ("/page/nothing-sampled", test_nothing_sampled);
  g_test_add_data_func ("/page/random-use", GUINT_TO_POINTER (GTK_TEXT_DIR_LTR), test_random_use);
  g_test_add_data_func ("/page/random-use-rtl", GUINT_TO_POINTER (GTK_TEXT_DIR_RTL),
                        test_random_use);
  g_test_add_func ("/page/source", test_source);
  return g_test_run ();
}
