/* The main thread's CPU time to lay out and snapshot one frame of the flame graph after a zoom, a
 * search or a resize, with 10,000 nodes and with a million. */
#include "base/order.h"
#include "stage.h"
#include "ui/explorer/common/figures.h"
#include "ui/explorer/flame/flame-view.h"

#include <stdio.h>
#include <time.h>

#define N_FUNCTIONS 3000
#define MIN_DEPTH 10
#define MAX_DEPTH 80
#define N_FRAMES 101
#define WIDTH 1200
#define HEIGHT 760
#define BUDGET_MS 8
#define MAX_RATIO 2

typedef enum
{
  ZOOM,
  SEARCH,
  RESIZE,
  N_WORKS,
} Work;

/* As in the profile generator: stacks branch off earlier ones, and have Zipf weights. */
static StkTree *
make_tree (guint n_nodes)
{
  g_autoptr (StkProfile) profile = stk_profile_new (STK_UNIT_SAMPLES);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GArray) leaves = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint32)), 1);
  guint32 thread = stk_profile_add_thread (
      profile, stk_profile_add_process (profile, NULL, 1, -1, NULL), 1, "");

  for (guint i = 0; i < N_FUNCTIONS; i++)
    {
      g_autofree char *name = g_strdup_printf ("load_batch_%u", i);
      g_autofree char *file = g_strdup_printf ("/env/site-packages/lib%u/module_%u.py", i % 7,
                                               i % 90);

      stk_profile_add_frame (profile, stk_profile_add_function (profile, name, file, FALSE), 0);
    }
  while (profile->trie.n_nodes < n_nodes)
    {
      guint32 node = g_array_index (leaves, guint32, g_rand_int_range (random, 0, leaves->len));
      int depth = 0, wanted = g_rand_int_range (random, MIN_DEPTH, MAX_DEPTH);

      for (int cut = g_rand_int_range (random, 1, 30); cut > 0 && node != STK_ROOT; cut--)
        node = stk_profile_parent (profile, node);
      for (guint32 i = node; i != STK_ROOT; i = stk_profile_parent (profile, i))
        depth++;
      for (; depth < wanted; depth++)
        node = stk_profile_add_node (profile, node, g_rand_int_range (random, 0, N_FUNCTIONS));
      stk_profile_add_weight (profile, thread, node, 1e6 / leaves->len, 0);
      g_array_append_val (leaves, node);
    }
  return stk_tree_new (profile, NULL);
}

static double
cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static int
compare_times (const void *a, const void *b)
{
  return stk_compare_numbers (*(const double *) a, *(const double *) b);
}

static void
apply (GtkWidget *view, StkTree *tree, Work work, GRand *random, guint8 *matches)
{
  StkFlameGraph *graph = stk_flame_view_get_graph (STK_FLAME_VIEW (view));
  guint32 clicked = stk_tree_node_at (tree, g_rand_int_range (random, 0, MIN_DEPTH),
                                      g_rand_double (random) * tree->nodes[STK_ROOT].total);
  int width = work == RESIZE ? WIDTH - g_rand_int_range (random, 0, 200) : WIDTH, least;

  stk_flame_graph_zoom (graph, work == ZOOM && clicked != STK_NONE ? clicked : STK_ROOT);
  stk_flame_graph_set_matches (graph, matches);
  gtk_widget_measure (view, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
  gtk_widget_allocate (view, width, HEIGHT, -1, NULL);

  GtkSnapshot *snapshot = gtk_snapshot_new ();

  GTK_WIDGET_GET_CLASS (graph)->snapshot (GTK_WIDGET (graph), snapshot);
  gsk_render_node_unref (gtk_snapshot_free_to_node (snapshot));
}

/* Sorted times. A search finds its matches in a thread, so that is not part of a frame. */
static void
measure (GtkWidget *view, StkTree *tree, Work work, double times[N_FRAMES])
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  stk_flame_view_set_tree (STK_FLAME_VIEW (view), NULL);
  stk_flame_view_set_tree (STK_FLAME_VIEW (view), tree);
  for (guint i = 0; i < N_FRAMES; i++)
    {
      g_autofree char *text = g_strdup_printf ("_%u", i);
      guint8 *matches = work == SEARCH ? stk_profile_search (tree->profile, text) : NULL;
      double start = cpu_ms ();

      apply (view, tree, work, random, matches);
      times[i] = cpu_ms () - start;
    }
  qsort (times, N_FRAMES, sizeof (double), compare_times);
}

int
main (int argc, char **argv)
{
  static const char *const names[N_WORKS] = { "zoom", "search", "resize" };
  g_autoptr (StkTree) small = make_tree (10000);
  g_autoptr (StkTree) large = make_tree (1000000);
  gboolean met = TRUE;

  stage_init (&argc, &argv);

  GtkWidget *view = stk_flame_view_new ();

  stage_show (view, WIDTH, HEIGHT);
  for (Work work = 0; work < N_WORKS; work++)
    {
      double few[N_FRAMES], many[N_FRAMES];

      measure (view, small, work, few);
      measure (view, large, work, many);

      double ratio = many[N_FRAMES / 2] / few[N_FRAMES / 2];

      printf (
          "flame graph %s: %.2fx the cost of 10,000 nodes (target %dx); a million nodes take %.2f ms, and %.2f ms at the 95th percentile (target %d ms)\n",
          names[work], ratio, MAX_RATIO, many[N_FRAMES / 2], many[N_FRAMES * 95 / 100], BUDGET_MS);
      met &= ratio <= MAX_RATIO && many[N_FRAMES / 2] <= BUDGET_MS;
    }
  stage_close ();
  return met ? 0 : 1;
}
