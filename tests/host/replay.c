/* Gives the fuzz target each file in inputs/, cut off at every length. */

#include "fuzz-protocol.h"

static void
test_inputs (void)
{
  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, "host", "inputs", NULL);
  g_autoptr (GDir) inputs = g_dir_open (folder, 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (inputs)) != NULL; count++)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *contents = NULL;
      gsize size;

      g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
      for (gsize length = 1; length <= size; length++)
        {
          g_autofree guint8 *part = g_memdup2 (contents, length);

          LLVMFuzzerTestOneInput (part, length);
        }
    }
  g_assert_cmpuint (count, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/protocol/inputs", test_inputs);
  return g_test_run ();
}
