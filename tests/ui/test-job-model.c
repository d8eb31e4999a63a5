#include "ui/jobs/describe.h"
#include "ui/jobs/model.h"

static gboolean
never_locked (StkProcess *process, gpointer user_data)
{
  return FALSE;
}

/* Each line is "PID PPID SCRIPT CPU RANK", with -1 for no rank. */
static void
list (StkJobModel *model, const char *text)
{
  g_autoptr (GPtrArray) all = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
  g_autoptr (GPtrArray) jobs = NULL;
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      g_auto (GStrv) fields = g_strsplit (lines[i], " ", -1);
      g_autofree char *variables = g_strconcat ("WORLD_SIZE=2 MASTER_PORT=1 RANK=", fields[4],
                                                NULL);
      StkProcess *process = stk_process_new ("here", (int) g_ascii_strtoll (fields[0], NULL, 10));

      process->ppid = (int) g_ascii_strtoll (fields[1], NULL, 10);
      process->start_time = process->pid;
      process->cpu_percent = g_ascii_strtod (fields[3], NULL);
      process->user = g_strdup ("ada");
      process->exe = g_strdup ("/usr/bin/python3");
      g_strfreev (process->command);
      process->command = g_strdupv ((char *[]){ "python3", fields[2], NULL });
      if (fields[4][0] != '-')
        process->environment = g_strsplit (variables, " ", -1);
      g_ptr_array_add (all, process);
    }
  jobs = stk_jobs_group (all);
  stk_job_model_update (model, jobs, never_locked, NULL);
}

/* The names from the top down, with a star before each selected one. */
static void
assert_rows (StkJobModel *model, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  GtkTreeListRow *row;

  for (guint i = 0; (row = stk_job_model_get_row (model, i)) != NULL; i++)
    {
      g_autofree char *name = stk_job_item_dup_name (stk_job_row_get_item (row));
      gboolean selected = gtk_selection_model_is_selected (stk_job_model_get_rows (model), i);

      g_string_append_printf (text, "%s%s%s", i > 0 ? ", " : "", selected ? "*" : "", name);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
select_row (StkJobModel *model, guint position)
{
  gtk_selection_model_select_item (stk_job_model_get_rows (model), position, FALSE);
}

#define RANKS "21 1 train.py 0 1\n22 1 train.py 0 0"

static void
set_up (StkJobModel **model, gconstpointer data)
{
  g_autoptr (GtkSorter) unsorted = GTK_SORTER (gtk_custom_sorter_new (NULL, NULL, NULL));

  *model = stk_job_model_new (unsorted);
  list (*model, "10 1 api.py 0 -1\n11 1 web.py 0 -1\n" RANKS);
}

static void
tear_down (StkJobModel **model, gconstpointer data)
{
  stk_job_model_free (*model);
}

static void
test_order (StkJobModel **model, gconstpointer data)
{
  assert_rows (*model, "train.py, api.py, web.py");
  list (*model, "10 1 api.py 0 -1\n11 1 web.py 50 -1\n" RANKS);
  assert_rows (*model, "web.py, train.py, api.py");
  list (*model, "10 1 api.py 5 -1\n11 1 web.py 3 -1\n" RANKS);
  assert_rows (*model, "web.py, train.py, api.py");
  list (*model, "10 1 api.py 0 -1\n11 1 web.py 0 -1\n" RANKS);
  assert_rows (*model, "train.py, api.py, web.py");
}

static void
test_refresh_keeps_state (StkJobModel **model, gconstpointer data)
{
  gtk_tree_list_row_set_expanded (stk_job_model_get_row (*model, 0), TRUE);
  select_row (*model, 2);
  select_row (*model, 4);
  assert_rows (*model, "train.py, Rank 0, *Rank 1, api.py, *web.py");
  list (*model, "9 1 new.py 0 -1\n11 1 web.py 50 -1\n" RANKS);
  assert_rows (*model, "*web.py, train.py, Rank 0, *Rank 1, new.py");
}

static void
test_first_worker (StkJobModel **model, gconstpointer data)
{
  gtk_tree_list_row_set_expanded (stk_job_model_get_row (*model, 0), TRUE);
  select_row (*model, 1);
  g_assert_false (gtk_tree_list_row_is_expandable (stk_job_model_get_row (*model, 1)));
  list (*model, RANKS "\n30 22 train.py 0 0");
  gtk_tree_list_row_set_expanded (stk_job_model_get_row (*model, 1), TRUE);
  assert_rows (*model, "train.py, *Rank 0, train.py, Rank 1");
}

static void
test_last_child (StkJobModel **model, gconstpointer data)
{
  list (*model, "10 1 api.py 0 -1\n12 10 api.py 0 -1");
  select_row (*model, 0);
  g_assert_true (gtk_tree_list_row_is_expandable (stk_job_model_get_row (*model, 0)));
  list (*model, "10 1 api.py 0 -1");
  g_assert_false (gtk_tree_list_row_is_expandable (stk_job_model_get_row (*model, 0)));
  assert_rows (*model, "*api.py");
}

static void
count_cb (GListModel *rows, guint position, guint removed, guint added, guint *count)
{
  (*count)++;
}

static void
test_quiet_refresh (StkJobModel **model, gconstpointer data)
{
  guint count = 0;

  g_signal_connect (stk_job_model_get_rows (*model), "items-changed", G_CALLBACK (count_cb),
                    &count);
  list (*model, "10 1 api.py 2 -1\n11 1 web.py 0 -1\n" RANKS);
  g_assert_cmpuint (count, ==, 0);
  g_signal_handlers_disconnect_by_data (stk_job_model_get_rows (*model), &count);
}

static void
test_search (StkJobModel **model, gconstpointer data)
{
  g_assert_cmpuint (stk_job_model_search (*model, "WEB ada"), ==, 0);
  assert_rows (*model, "web.py");
  g_assert_cmpuint (stk_job_model_search (*model, "21"), ==, 1);
  assert_rows (*model, "train.py, Rank 1");
  list (*model, "210 1 api.py 0 -1\n11 1 web.py 0 -1\n" RANKS);
  assert_rows (*model, "train.py, Rank 1, api.py");
  g_assert_cmpuint (stk_job_model_search (*model, "nothing"), ==, GTK_INVALID_LIST_POSITION);
  assert_rows (*model, "");
  stk_job_model_search (*model, "");
  assert_rows (*model, "train.py, Rank 0, Rank 1, api.py, web.py");
}

int
main (int argc, char **argv)
{
  gtk_test_init (&argc, &argv, NULL);
  g_test_add ("/jobs/order", StkJobModel *, NULL, set_up, test_order, tear_down);
  g_test_add ("/jobs/refresh", StkJobModel *, NULL, set_up, test_refresh_keeps_state, tear_down);
  g_test_add ("/jobs/first-worker", StkJobModel *, NULL, set_up, test_first_worker, tear_down);
  g_test_add ("/jobs/last-child", StkJobModel *, NULL, set_up, test_last_child, tear_down);
  g_test_add ("/jobs/quiet-refresh", StkJobModel *, NULL, set_up, test_quiet_refresh, tear_down);
  g_test_add ("/jobs/search", StkJobModel *, NULL, set_up, test_search, tear_down);
  return g_test_run ();
}
