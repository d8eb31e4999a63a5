/* Replays the fuzzers' seeds and past findings, which lie in a folder for each parser. */
#include "fuzz.h"

#include "formats/read.h"

static GPtrArray *
load_inputs (const char *parser)
{
  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, "formats", "inputs", parser, NULL);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autoptr (GFile) file = g_file_new_build_filename (folder, name, NULL);

      g_ptr_array_add (inputs, g_file_load_bytes (file, NULL, NULL, NULL));
    }
  g_assert_cmpuint (inputs->len, >, 0);
  return inputs;
}

static void
test_parser (gconstpointer parser)
{
  g_autoptr (GPtrArray) inputs = load_inputs (parser);

  for (guint i = 0; i < inputs->len; i++)
    {
      gsize size;
      const guint8 *data = g_bytes_get_data (inputs->pdata[i], &size);

      stk_test_fuzz ("any", data, size);
      for (gsize length = 0; length <= size; length++)
        stk_test_fuzz (parser, data, length);
    }
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) parsers = stk_test_list_parsers ();

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; parsers[i] != NULL; i++)
    {
      g_autofree char *path = g_strconcat ("/replay/", parsers[i], NULL);

      g_test_add_data_func (path, parsers[i], test_parser);
    }
  return g_test_run ();
}
