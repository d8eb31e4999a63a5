#include "stage.h"
#include "support/random-profile.h"
#include "ui/explorer/flame/flame-view.h"
#include "ui/explorer/svg/svg-frames.h"
#include "ui/explorer/tables/function-table.h"

#define STACKS "main;load;parse 30\nmain;load 10\nmain;train;step 50\nmain;train;parse 10"

static void
set_stacks (GtkWidget *view, const char *stacks)
{
  g_autoptr (StkProfile) profile = stk_test_profile (stacks);
  g_autoptr (StkTree) tree = stk_tree_new (profile, NULL);

  stk_flame_view_set_tree (STK_FLAME_VIEW (view), tree);
}

static StkFlameGraph *
show_flame (const char *stacks, GtkWidget **view)
{
  *view = stk_flame_view_new ();
  set_stacks (*view, stacks);
  stage_show (*view, 800, 400);
  return stk_flame_view_get_graph (STK_FLAME_VIEW (*view));
}

static void
click_frame (StkFlameGraph *graph, double across, int depth)
{
  GtkWidget *widget = GTK_WIDGET (graph);
  double y = (depth + 0.5) * stk_flame_graph_get_row_height (graph);

  stage_click (graph, across * gtk_widget_get_width (widget),
               stk_flame_graph_get_root_at_bottom (graph) ? gtk_widget_get_height (widget) - y : y);
}

static void
test_zoom (void)
{
  GtkWidget *view;
  StkFlameGraph *graph = show_flame (STACKS, &view);

  click_frame (graph, 0.2, 2);
  stage_expect ("|all|main|load|load (app.py) · 40.0% in total (40 samples), 10.0% own|");
  click_frame (graph, 0.7, 3);
  stage_expect ("|all|main|load|parse|parse (app.py) · 30.0% in total");
  gtk_widget_activate_action (view, "flame.back", NULL);
  gtk_widget_activate_action (view, "flame.back", NULL);
  g_assert_cmpuint (stk_flame_graph_get_zoom (graph), ==, STK_ROOT);
  gtk_widget_activate_action (view, "flame.forward", NULL);
  stage_expect ("|all|main|load|parse (app.py)");

  stk_flame_graph_zoom (graph, STK_ROOT);
  stk_flame_graph_set_root_at_bottom (graph, TRUE);
  click_frame (graph, 0.9, 3);
  stage_expect ("|all|main|train|step|step (app.py) · 50.0%");
  stage_close ();
}

static void
test_keyboard (void)
{
  GtkWidget *view;
  StkFlameGraph *graph = show_flame (STACKS, &view);

  stage_key (graph, GDK_KEY_Up);
  stage_key (graph, GDK_KEY_Left);
  stage_key (graph, GDK_KEY_Down);
  stage_key (graph, GDK_KEY_Down);
  stage_expect ("|train (app.py) · 60.0%");
  stage_key (graph, GDK_KEY_Return);
  stage_key (graph, GDK_KEY_Down);
  stage_key (graph, GDK_KEY_Left);
  /* The `parse` under `load` is next in this row, but outside the zoom. */
  stage_key (graph, GDK_KEY_Left);
  stage_expect ("|all|main|train|parse (app.py) · 10.0%");
  stage_key (graph, GDK_KEY_BackSpace);
  stage_key (graph, GDK_KEY_Left);
  stage_expect ("|all|main|parse (app.py) · 30.0%");
  stage_key (graph, GDK_KEY_Home);
  stage_expect ("|all|all · 100.0% in total (100 samples)");
  stage_close ();
}

static void
test_search_and_new_tree (void)
{
  GtkWidget *view;
  StkFlameGraph *graph = show_flame (STACKS, &view);

  stk_flame_view_set_search (STK_FLAME_VIEW (view), "PARSE");
  stage_expect ("|Matches: 40.0%|");
  click_frame (graph, 0.9, 2);
  set_stacks (view, "boot 20\nmain;train;parse 5\nmain;train 75");
  stage_expect ("|all|main|train|Matches: 5.0%|train (app.py) · 80.0%");
  stk_flame_view_set_search (STK_FLAME_VIEW (view), "absent");
  stage_expect ("|No matches|");
  set_stacks (view, "main 0");
  stage_expect ("|No Samples|");
  stk_flame_view_set_tree (STK_FLAME_VIEW (view), NULL);
  stage_key (graph, GDK_KEY_Down);
  click_frame (graph, 0.5, 0);
  stage_close ();
}

static void
test_deep_stack (void)
{
  g_autoptr (GString) stack = g_string_new (NULL);
  GtkWidget *view;

  for (guint i = 0; i < 10000; i++)
    g_string_append (stack, "recurse;");

  StkFlameGraph *graph = show_flame (g_string_append (stack, "<b>leaf&\x1b 3")->str, &view);

  stk_flame_graph_select_function (graph, 1);
  stage_expect ("|<b>leaf&\\x1b (app.py) · 100.0%");
  stage_click (graph, 10, gtk_widget_get_height (GTK_WIDGET (graph)) - 5);
  stage_expect ("|all|…|recurse|recurse|<b>leaf&\\x1b|");
  stage_close ();
}

static void
set_rows (GtkWidget *view, const char *stacks)
{
  g_autoptr (StkProfile) profile = stk_test_profile (stacks);
  g_autoptr (StkTable) table = stk_table_functions (profile, NULL);

  stk_function_table_set_table (STK_FUNCTION_TABLE (view), profile, table);
}

static void
test_table_keeps_its_order (void)
{
  GtkWidget *view = stk_function_table_new ();

  set_rows (view, STACKS);
  stage_show (view, 800, 300);
  stage_expect (
      "|step|50.0%|50.0%|50|50|1|app.py|parse|40.0%|40.0%|40|40|2|app.py|load|10.0%|40.0%|");

  GtkColumnView *columns = stage_find (GTK_TYPE_COLUMN_VIEW);
  g_autoptr (GtkColumnViewColumn)
      total = g_list_model_get_item (gtk_column_view_get_columns (columns), 2);

  /* As a first click on its heading does. */
  gtk_column_view_sort_by_column (columns, total, GTK_SORT_ASCENDING);
  stage_expect ("|File|main|0.0%|100.0%|0|100|app.py|train|");
  stk_function_table_select (STK_FUNCTION_TABLE (view), 1);
  set_rows (view, "other 1\nmain;load 3\nmain 4");
  stage_expect ("|File|main|50.0%|87.5%|4|7|1|app.py|load|");
  g_assert_true (gtk_selection_model_is_selected (gtk_column_view_get_model (columns), 1));
  stk_function_table_set_search (STK_FUNCTION_TABLE (view), "oth");
  stage_expect ("|File|other|12.5%|");
  stage_close ();
}

static void
test_table_keeps_its_place (void)
{
  g_autoptr (GString) stacks = g_string_new ("main 1");
  GtkWidget *view = stk_function_table_new ();

  for (guint i = 0; i < 500; i++)
    g_string_append_printf (stacks, "\nf%u %u", i, i + 2);
  set_rows (view, stacks->str);
  stage_show (view, 800, 300);
  stk_function_table_select (STK_FUNCTION_TABLE (view), 100);
  stage_expect ("|f99|");
  set_rows (view, g_string_append (stacks, "\nf99 0.25\nlate 1")->str);
  stage_expect ("|f99|");
  g_assert_false (stage_shows ("|f499|"));
  stage_close ();
}

static guint32
pixel_at (GdkTexture *texture, int x, int y)
{
  int width = gdk_texture_get_width (texture);
  g_autofree guint32 *pixels = g_new (guint32, width * gdk_texture_get_height (texture));

  gdk_texture_download (texture, (guchar *) pixels, width * 4);
  return pixels[y * width + x];
}

static void
test_svg (void)
{
  static const char text[] =
      "<svg><g><title>a\x1b &lt;b&gt; (3 samples, 75.00%)</title>"
      "<rect x='0%' y='68' width='75%' height='15' fill='rgb(255,0,0)'/></g>"
      "<g><title>all (4 samples, 100%)</title>"
      "<rect x='0%' y='52' width='100%' height='15' fill='rgb(0,0,255)'/></g></svg>";
  g_autoptr (GBytes) svg = g_bytes_new_static (text, strlen (text));
  g_autoptr (GBytes) empty = g_bytes_new_static ("<svg/>", 6);
  g_autoptr (GError) error = NULL;
  StkSvgFrames *frames = stk_svg_frames_read (svg, &error);
  g_autoptr (GdkTexture)
      texture = stk_svg_frames_draw (frames, &(StkSvgTile){ 0, 2, 400, 20, 2 }, "", &error);

  g_assert_no_error (error);
  g_assert_cmpstr (stk_svg_frames_find (frames, 1, 0.7)->title, ==,
                   "a\\x1b <b> (3 samples, 75.00%)");
  g_assert_null (stk_svg_frames_find (frames, 1, 0.8));
  g_assert_cmpint (gdk_texture_get_width (texture), ==, 800);
  g_assert_cmphex (pixel_at (texture, 590, 60) >> 16, >=, 0xfffe);
  g_assert_cmphex (pixel_at (texture, 610, 60), ==, 0);
  stk_svg_frames_unref (frames);
  g_assert_null (stk_svg_frames_read (empty, &error));
  g_assert_nonnull (error);
}

int
main (int argc, char **argv)
{
  stage_init (&argc, &argv);
  g_test_add_func ("/flame/zoom", test_zoom);
  g_test_add_func ("/flame/keyboard", test_keyboard);
  g_test_add_func ("/flame/search-and-new-tree", test_search_and_new_tree);
  g_test_add_func ("/flame/deep-stack", test_deep_stack);
  g_test_add_func ("/flame/svg", test_svg);
  g_test_add_func ("/table/keeps-its-order", test_table_keeps_its_order);
  g_test_add_func ("/table/keeps-its-place", test_table_keeps_its_place);
  return g_test_run ();
}
