#include "samplers/py-spy/rate.h"

static StkDump *
new_dump (guint n_threads, guint depth)
{
  StkDump *dump = stk_dump_new (1);

  for (guint i = 0; i < n_threads; i++)
    {
      StkDumpThread *thread = stk_dump_add_thread (dump, i, NULL);

      for (guint j = 0; j < depth; j++)
        stk_dump_add_frame (thread, "f", "a.py", NULL, 1, FALSE);
    }
  return dump;
}

static int
choose (StkRecordOptions options, guint n_threads)
{
  g_autoptr (StkDump) dump = new_dump (n_threads, 35);

  return stk_py_spy_choose_rate (&options, (StkLoad[]){ { "a", NULL }, { "a", dump } }, 2);
}

static void
test_one_process (void)
{
  g_assert_cmpint (choose ((StkRecordOptions){ .mode = STK_MODE_WALL }, 1), ==, 100);
  g_assert_cmpint (choose ((StkRecordOptions){ .mode = STK_MODE_WALL }, 10), ==, 50);
  g_assert_cmpint (choose ((StkRecordOptions){ .mode = STK_MODE_WALL }, 50), ==, 10);
  g_assert_cmpint (choose ((StkRecordOptions){ .mode = STK_MODE_WALL }, 5000), ==, 1);
  g_assert_cmpint (choose ((StkRecordOptions){ .mode = STK_MODE_GIL }, 50), ==, 100);
  g_assert_cmpint (choose ((StkRecordOptions){ .blocking = TRUE }, 10), ==, 25);
  g_assert_cmpint (choose ((StkRecordOptions){ .rate = 300 }, 50), ==, 300);
}

static void
test_processes_share_their_host (void)
{
  g_autoptr (StkDump) dump = new_dump (4, 35);
  StkRecordOptions options = STK_RECORD_OPTIONS_INIT;
  StkLoad loads[8];

  for (guint i = 0; i < G_N_ELEMENTS (loads); i++)
    loads[i] = (StkLoad){ "a", dump };
  g_assert_cmpint (stk_py_spy_choose_rate (&options, loads, G_N_ELEMENTS (loads)), ==, 50);
  for (guint i = 0; i < G_N_ELEMENTS (loads); i += 2)
    loads[i].host = "b";
  g_assert_cmpint (stk_py_spy_choose_rate (&options, loads, G_N_ELEMENTS (loads)), ==, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rate/one-process", test_one_process);
  g_test_add_func ("/rate/processes-share-their-host", test_processes_share_their_host);
  return g_test_run ();
}
