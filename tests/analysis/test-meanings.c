#include "analysis/classify/meaning-table.h"
#include "analysis/classify/stack-class.h"
#include "support/random-profile.h"

static void
test_lookup (void)
{
  g_autoptr (StkMeaningTable) table = stk_meaning_table_new ();

  g_assert_true (stk_meaning_table_add (table,
                                        "\uFEFF# mine\r\n\r\n"
                                        "none    rpc/client.py     close\r\n"
                                        "network\trpc/*,stub.py    c* send # why\r\n"
                                        "disk    store*/io.py      read\r\n"
                                        "sleep   *                 nap call",
                                        "test", NULL));
  g_assert_cmpint (stk_meaning_table_lookup (table, "call", "/srv/rpc/client.py"), ==,
                   STK_MEANING_NETWORK);
  g_assert_cmpint (stk_meaning_table_lookup (table, "Stub.send", "stub.py"), ==,
                   STK_MEANING_NETWORK);
  g_assert_cmpint (stk_meaning_table_lookup (table, "close", "rpc/client.py"), ==,
                   STK_MEANING_NONE);
  g_assert_cmpint (stk_meaning_table_lookup (table, "send", "grpc/client.py"), ==,
                   STK_MEANING_NONE);
  g_assert_cmpint (stk_meaning_table_lookup (table, "why", "stub.py"), ==, STK_MEANING_NONE);
  g_assert_cmpint (stk_meaning_table_lookup (table, "nap", ""), ==, STK_MEANING_SLEEP);
  g_assert_cmpint (stk_meaning_table_lookup (table, "read", "/srv/store2/io.py"), ==,
                   STK_MEANING_DISK);
}

static void
test_bad_line (void)
{
  g_autoptr (StkMeaningTable) table = stk_meaning_table_new ();
  g_autoptr (GError) error = NULL;

  g_assert_false (
      stk_meaning_table_add (table, "\nnetwrk a.py f\n\xff\ndisk a.py g", "mine.txt", &error));
  g_assert_error (error, STK_MEANINGS_ERROR, STK_MEANINGS_ERROR_BAD_LINE);
  g_assert_true (g_str_has_prefix (error->message, "mine.txt, line 2: "));
  g_assert_cmpint (stk_meaning_table_lookup (table, "g", "a.py"), ==, STK_MEANING_DISK);
}

#define LOADER "main;_try_get_data@torch/utils/data/dataloader.py;get@multiprocessing/queues.py;"

static void
test_stacks (void)
{
  static const struct
  {
    const char *stack;
    StkMeaning wait;
    StkCategory category;
  } cases[] = {
    { "main;work", STK_MEANING_NONE, STK_CATEGORY_OWN },
    { "main;dumps@json/__init__.py", STK_MEANING_NONE, STK_CATEGORY_LIBRARIES },
    { "main;readinto@socket.py", STK_MEANING_NETWORK, STK_CATEGORY_WAITING },
    { "main;_read_bytes@pymysql/connections.py;readinto@socket.py", STK_MEANING_DATABASE,
      STK_CATEGORY_WAITING },
    { "main;_communicate@subprocess.py;select@selectors.py", STK_MEANING_SUBPROCESS,
      STK_CATEGORY_WAITING },
    { "_run_once@asyncio/base_events.py;select@selectors.py", STK_MEANING_IDLE,
      STK_CATEGORY_WAITING },
    { "_run_once@asyncio/base_events.py;_run@asyncio/events.py;handle", STK_MEANING_NONE,
      STK_CATEGORY_OWN },
    { LOADER "select@selectors.py", STK_MEANING_LOADER, STK_CATEGORY_DATA },
    { LOADER "detach@multiprocessing/resource_sharer.py;_recv@multiprocessing/connection.py",
      STK_MEANING_QUEUE, STK_CATEGORY_DATA },
    { "main;__next__;get@queue.py;wait@threading.py", STK_MEANING_LOADER, STK_CATEGORY_DATA },
    { "main;__next__", STK_MEANING_NONE, STK_CATEGORY_OWN },
    { "main;backward@torch/_tensor.py", STK_MEANING_NONE, STK_CATEGORY_COMMUNICATION },
    { "main;backward@torch/_tensor.py;my_hook", STK_MEANING_NONE, STK_CATEGORY_OWN },
    { "main;import_module@importlib/__init__.py;<module>", STK_MEANING_NONE, STK_CATEGORY_IMPORTS },
    { "__iter__@torch/utils/data/dataloader.py;run@multiprocessing/process.py;work",
      STK_MEANING_NONE, STK_CATEGORY_OWN },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *line = g_strconcat (cases[i].stack, " 1", NULL);
      g_autoptr (StkProfile) profile = stk_test_profile (line);
      g_autofree StkStackClass *classes = stk_stack_classes_new (profile);
      StkStackClass stack_class = classes[profile->trie.n_nodes - 1];

      g_test_message ("%s", line);
      g_assert_cmpint (stack_class.wait, ==, cases[i].wait);
      g_assert_cmpint (stk_stack_class_category (stack_class), ==, cases[i].category);
    }
}

int
main (int argc, char **argv)
{
  /* Away from the user's own table. */
  g_setenv ("XDG_CONFIG_HOME", "/nonexistent", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/meanings/lookup", test_lookup);
  g_test_add_func ("/meanings/bad-line", test_bad_line);
  g_test_add_func ("/meanings/stacks", test_stacks);
  return g_test_run ();
}
