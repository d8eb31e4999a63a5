#include "../support/random-profile.h"
#include "describe.h"
#include "formats/dump.h"
#include "formats/read.h"
#include "formats/write.h"

#include <librsvg/rsvg.h>
#include <string.h>

static GBytes *
write_bytes (StkProfile *profile, StkOutput output, const StkQuery *query)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (GError) error = NULL;

  stk_write_profile (stream, output, profile, query, NULL, NULL, &error);
  g_assert_no_error (error);
  g_output_stream_close (stream, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
}

static char *
take_text (GBytes *bytes)
{
  g_autoptr (GBytes) owned = bytes;

  return g_strndup (g_bytes_get_data (owned, NULL), g_bytes_get_size (owned));
}

static StkProfile *
rewrite (StkProfile *profile, StkOutput output, const StkQuery *query)
{
  g_autoptr (GBytes) bytes = write_bytes (profile, output, query);
  g_autoptr (GError) error = NULL;
  StkProfile *again = stk_read_bytes (bytes, "written", NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  return again;
}

static void
assert_same_stacks (const StkProfile *a, const StkProfile *b)
{
  g_autofree char *text_a = stk_test_describe_stacks (a);
  g_autofree char *text_b = stk_test_describe_stacks (b);

  g_assert_cmpstr (text_a, ==, text_b);
  g_assert_cmpint (a->unit, ==, b->unit);
}

static void
test_round_trip (gconstpointer data)
{
  StkOutput output = GPOINTER_TO_INT (data);

  for (guint32 seed = 0; seed < 40; seed++)
    {
      g_autoptr (StkProfile) samples = stk_test_random_profile (seed);
      g_autoptr (StkProfile)
          profile = stk_profile_new (seed % 2 ? STK_UNIT_SECONDS : STK_UNIT_SAMPLES);
      g_autoptr (StkProfile) again = NULL;
      StkMerge how = STK_MERGE_INIT;

      how.weight_scale = seed % 2 ? 1 / 64.0 : 1;
      stk_profile_merge (profile, samples, &how);
      /* As with py-spy, these two name a process only if there are several. */
      if (profile->processes->len == 1 && output != STK_OUTPUT_SPEEDSCOPE)
        stk_profile_process (profile, 0)->pid = -1;

      again = rewrite (profile, output, NULL);
      assert_same_stacks (profile, again);
    }
}

static void
test_speedscope_keeps_order (void)
{
  g_autoptr (StkProfile) profile = stk_test_random_profile (7);
  g_autoptr (StkProfile) unordered = stk_test_profile ("a;b 2\na 1");
  g_autoptr (StkProfile) unordered_again = rewrite (unordered, STK_OUTPUT_SPEEDSCOPE, NULL);
  g_autoptr (StkProfile) again = NULL;

  profile->interval = 1 / 128.0;
  again = rewrite (profile, STK_OUTPUT_SPEEDSCOPE, NULL);
  for (guint32 i = 0; i < profile->threads->len; i++)
    {
      g_autofree char *before = stk_test_describe_spans (profile, i);
      g_autofree char *after = stk_test_describe_spans (again, i);

      g_assert_cmpstr (before, ==, after);
    }
  g_assert_false (stk_profile_has_order (unordered_again));
}

static void
test_query (gconstpointer output)
{
  g_autoptr (StkProfile)
      profile = stk_test_profile ("a@x.py:1;c@libc.so;b@x.py:2 2\na@x.py:1;c@libc.so 3");
  g_autoptr (StkProfile) expected = stk_test_profile ("a@x.py:1;b@x.py:2 2\na@x.py:1 3");
  g_autoptr (StkProfile) again = rewrite (profile, GPOINTER_TO_INT (output),
                                          &(StkQuery){ .python_only = TRUE, .by_line = TRUE });

  assert_same_stacks (expected, again);
}

static StkProfile *
make_odd_profile (const char *name)
{
  StkProfile *profile = stk_profile_new (STK_UNIT_SAMPLES);
  guint32 function = stk_profile_add_function (profile, name, "a (b);c.py", FALSE);
  guint32 node = stk_profile_add_node (profile, STK_ROOT,
                                       stk_profile_add_frame (profile, function, 3));

  stk_profile_add_thread (profile, stk_profile_add_process (profile, NULL, -1, -1, NULL), 5, name);
  stk_profile_add_weight (profile, 0, node, 1234, 0);
  return profile;
}

static void
test_odd_names (void)
{
  g_autoptr (StkProfile) markup = make_odd_profile ("<script>]]>&\"' ;\n日本");
  g_autoptr (StkProfile) controls = make_odd_profile ("a\x1b\x01\x1f;\n");
  g_autoptr (StkProfile) from_svg = rewrite (markup, STK_OUTPUT_SVG, NULL);
  g_autoptr (StkProfile) from_json = rewrite (controls, STK_OUTPUT_SPEEDSCOPE, NULL);
  g_autofree char *collapsed = take_text (write_bytes (controls, STK_OUTPUT_COLLAPSED, NULL));

  assert_same_stacks (markup, from_svg);
  assert_same_stacks (controls, from_json);
  g_assert_cmpstr (collapsed, ==,
                   "thread (5): a\\x1b\\x01\\x1f\\x3b\\n;"
                   "a\\x1b\\x01\\x1f\\x3b\\n (a (b)\\x3bc.py:3) 1234\n");

  for (int i = 0; i < 2; i++)
    {
      g_autofree char *svg = take_text (write_bytes (i ? markup : controls, STK_OUTPUT_SVG, NULL));
      RsvgHandle *handle = rsvg_handle_new_from_data ((guint8 *) svg, strlen (svg), NULL);

      g_assert_nonnull (handle);
      g_object_unref (handle);
    }
}

static void
test_svg_dialect (void)
{
  g_autoptr (StkProfile)
      profile = stk_test_profile ("main@app.py:2;work@app.py:7 1200\nmain@app.py:2 4800");
  g_autofree char *svg = take_text (stk_svg_from_profile (profile, NULL, NULL));

  g_assert_nonnull (
      strstr (svg, "<title>all (6,000 samples, 100%)</title><rect x=\"0.0000%\" y=\"52\""));
  g_assert_nonnull (strstr (svg, "<title>work (app.py:7) (1,200 samples, 20.00%)</title>"));
  g_assert_nonnull (strstr (svg, "fg:w=\"1200\""));
  g_assert_nonnull (strstr (svg, "total_samples=\"6000\""));
  g_assert_nonnull (strstr (svg, "<script>"));
}

static void
test_svg_options (void)
{
  g_autoptr (StkProfile)
      profile = stk_test_profile ("a;rather_long_name;deep 1\na;rather_long_name 3\na;c 4\nz 9");
  g_autoptr (StkTree) tree = stk_tree_new (profile, NULL);
  g_autofree guint32 *colours = g_new0 (guint32, tree->n_nodes);
  StkSvgOptions options = {
    .width = 200, .still = TRUE, .focus = 1, .max_rows = 3, .colours = colours
  };
  g_autofree char *zoomed = NULL;
  g_autoptr (GBytes) upwards = stk_svg_from_tree (tree, &(StkSvgOptions){ .root_at_bottom = TRUE });
  g_autoptr (StkProfile) again = stk_read_bytes (upwards, "upwards", NULL, NULL, NULL, NULL);

  colours[1] = 0x123456;
  zoomed = take_text (stk_svg_from_tree (tree, &options));
  g_assert_nonnull (strstr (zoomed, "width=\"100.0000%\" height=\"15\" fill=\"#123456\""));
  g_assert_nonnull (strstr (zoomed, ">rather_lon…</text>"));
  g_assert_null (strstr (zoomed, "<title>z "));
  g_assert_null (strstr (zoomed, "<title>deep "));
  g_assert_null (strstr (zoomed, "<script"));
  assert_same_stacks (profile, again);
}

static void
test_no_samples (gconstpointer output)
{
  g_autoptr (StkProfile) profile = stk_profile_new (STK_UNIT_SAMPLES);
  g_autoptr (StkProfile) again = rewrite (profile, GPOINTER_TO_INT (output), NULL);

  g_assert_cmpfloat (again->total, ==, 0);
}

static void
test_pictures (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile ("a;b 1");
  g_autoptr (GBytes) png = write_bytes (profile, STK_OUTPUT_PNG, NULL);
  g_autofree char *pdf = take_text (write_bytes (profile, STK_OUTPUT_PDF, NULL));
  const guint8 *header = g_bytes_get_data (png, NULL);

  g_assert_cmpmem (header, 4, "\x89PNG", 4);
  g_assert_cmpuint (header[18] << 8 | header[19], ==, STK_SVG_DEFAULT_WIDTH);
  g_assert_true (g_str_has_prefix (pdf, "%PDF-"));
}

static void
test_csv (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile ("=a@x.py:1;b@x.py:2 3\n=a@x.py:1 1");
  g_autofree char *csv = take_text (write_bytes (profile, STK_OUTPUT_CSV, NULL));

  g_assert_cmpstr (csv, ==,
                   "function,file,line,self,total,unit,self_percent,total_percent,calls\n"
                   "\"b\",\"x.py\",2,3,3,samples,75.00,75.00,1\n"
                   "\"'=a\",\"x.py\",1,1,4,samples,25.00,100.00,1\n");
}

static void
test_full_disk (void)
{
  g_autoptr (StkProfile) profile = stk_test_profile ("a;b 1");

  for (StkOutput output = STK_OUTPUT_SVG; output <= STK_OUTPUT_CSV; output++)
    {
      char room[4];
      g_autoptr (GOutputStream) stream = g_memory_output_stream_new (room, sizeof room, NULL, NULL);
      g_autoptr (GError) error = NULL;

      g_assert_false (stk_write_profile (stream, output, profile, NULL, NULL, NULL, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
    }
}

static void
test_dump (void)
{
  static const char text[] = "Process 7: python a.py\n"
                             "Python v3.11.2 (/usr/bin/python3)\n\n"
                             "Thread 8 (active+gil): \"we \"ird\"\n"
                             "    sleep (libc.so.6)\n"
                             "    f (a.py:3)\n"
                             "        Arguments:\n"
                             "            token: \"secret\"\n"
                             "    run (b.py:9)\n"
                             "Thread 0x7F (idle)\n";
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, strlen (text));
  g_autoptr (StkDump) dump = stk_dump_read (bytes, "text", NULL);
  g_autoptr (GBytes) json = stk_dump_write (dump, TRUE);
  g_autofree char *without_locals = take_text (stk_dump_write (dump, FALSE));
  g_autoptr (StkDump) again = stk_dump_read (json, "json", NULL);
  const StkDumpThread *threads = (StkDumpThread *) again->threads->data;
  const StkDumpFrame *frames = (StkDumpFrame *) threads[0].frames->data;

  g_assert_cmpint (again->pid, ==, 7);
  g_assert_cmpuint (again->threads->len, ==, 2);
  g_assert_true (threads[0].tid == 8 && threads[0].active && threads[0].owns_gil);
  g_assert_true (threads[1].tid == -1 && !threads[1].active && threads[1].name == NULL);
  g_assert_cmpstr (threads[0].name, ==, "we \"ird");
  g_assert_cmpuint (threads[0].frames->len, ==, 3);
  g_assert_true (frames[0].native && !frames[1].native && frames[2].line == 9);
  g_assert_cmpstr (g_array_index (frames[1].locals, StkDumpLocal, 0).value, ==, "\"secret\"");
  g_assert_null (strstr (without_locals, "secret"));
}

static void
add_for_output (const char *path, StkOutput output, GTestDataFunc test)
{
  g_autofree char *full = g_strdup_printf ("%s/%s", path, stk_output_suffix (output) + 1);

  g_test_add_data_func (full, GINT_TO_POINTER (output), test);
}

int
main (int argc, char **argv)
{
  static const StkOutput readable[] = { STK_OUTPUT_SVG, STK_OUTPUT_SPEEDSCOPE,
                                        STK_OUTPUT_COLLAPSED };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (readable); i++)
    {
      add_for_output ("/write/round-trip", readable[i], test_round_trip);
      add_for_output ("/write/query", readable[i], test_query);
    }
  add_for_output ("/write/no-samples", STK_OUTPUT_SVG, test_no_samples);
  add_for_output ("/write/no-samples", STK_OUTPUT_SPEEDSCOPE, test_no_samples);
  g_test_add_func ("/write/speedscope-keeps-order", test_speedscope_keeps_order);
  g_test_add_func ("/write/odd-names", test_odd_names);
  g_test_add_func ("/write/svg-dialect", test_svg_dialect);
  g_test_add_func ("/write/svg-options", test_svg_options);
  g_test_add_func ("/write/pictures", test_pictures);
  g_test_add_func ("/write/csv", test_csv);
  g_test_add_func ("/write/full-disk", test_full_disk);
  g_test_add_func ("/write/dump", test_dump);
  return g_test_run ();
}
