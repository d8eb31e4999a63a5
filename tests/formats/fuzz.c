#include "fuzz.h"

#include "formats/read.h"
#include "formats/readers/readers.h"
#include "formats/readers/samply-symbols.h"
#include "formats/write.h"
#include "model/profile/table.h"

#include <math.h>

static void
read_symbols (StkReader *reader)
{
  g_autoptr (StkSymbols) symbols = stk_symbols_read (reader);

  if (symbols != NULL)
    stk_symbols_look_up (symbols, "libc.so.6", 16);
}

static const struct
{
  const char *name;
  void (*read) (StkReader *reader);
} parsers[] = {
  { "any", NULL },
  { "austin", stk_read_austin },
  { "callgrind", stk_read_callgrind },
  { "chrome-trace", stk_read_chrome_trace },
  { "collapsed", stk_read_collapsed },
  { "dump", stk_read_dump },
  { "firefox", stk_read_firefox },
  { "perf-script", stk_read_perf_script },
  { "pstats", stk_read_pstats },
  { "samply-symbols", read_symbols },
  { "scope-json", stk_read_scope_json },
  { "speedscope", stk_read_speedscope },
  { "svg", stk_read_flame_svg },
};

GStrv
stk_test_list_parsers (void)
{
  GStrv names = g_new0 (char *, G_N_ELEMENTS (parsers) + 1);

  for (guint i = 0; i < G_N_ELEMENTS (parsers); i++)
    names[i] = g_strdup (parsers[i].name);
  return names;
}

static void
check_profile (const StkProfile *profile)
{
  g_autoptr (StkTable) table = stk_table_functions (profile, NULL);

  g_assert_true (isfinite (profile->total) && profile->total >= 0);
  g_assert_true (isfinite (profile->interval) && profile->interval >= 0);
  g_assert_cmpfloat (fabs (table->total - profile->total), <=, 1e-6 * profile->total);

  for (guint i = 0; i < profile->threads->len; i++)
    {
      const StkThread *thread = stk_profile_thread (profile, i);

      g_assert_cmpuint (thread->process, <, profile->processes->len);
      g_assert_true (g_utf8_validate (thread->name, -1, NULL));
      for (guint j = 0; j < thread->stacks->len; j++)
        g_assert_cmpuint (g_array_index (thread->stacks, StkStack, j).node, <,
                          profile->trie.n_nodes);
    }
}

static void
check_rewritten (StkProfile *profile, StkOutput output)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (StkProfile) again = NULL;
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (stk_write_profile (stream, output, profile, NULL, NULL, NULL, NULL));
  g_output_stream_close (stream, NULL, NULL);
  bytes = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (stream));
  again = stk_read_bytes (bytes, "rewritten", NULL, NULL, NULL, &error);

  /* Any names must survive in these two. Figures past what a reader accepts need not. */
  if ((output == STK_OUTPUT_SVG || output == STK_OUTPUT_SPEEDSCOPE) && profile->total < 1e9)
    g_assert_no_error (error);
}

static void
read_any (GBytes *bytes)
{
  static const StkOutput outputs[] = { STK_OUTPUT_SVG, STK_OUTPUT_SPEEDSCOPE, STK_OUTPUT_COLLAPSED,
                                       STK_OUTPUT_CSV, STK_OUTPUT_PPROF };
  const StkReadOptions options = { .self_contained = TRUE };
  g_auto (StkReadNotes) notes = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (StkProfile) profile = stk_read_bytes (bytes, "input", &options, &notes, NULL, &error);

  if (profile == NULL)
    {
      g_assert_true (g_str_has_prefix (error->message, "input"));
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
      return;
    }

  check_profile (profile);
  for (guint i = 0; i < G_N_ELEMENTS (outputs); i++)
    check_rewritten (profile, outputs[i]);
}

void
stk_test_fuzz (const char *parser, const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (StkReader) reader = NULL;
  guint i = 0;

  while (i < G_N_ELEMENTS (parsers) && g_strcmp0 (parsers[i].name, parser) != 0)
    i++;
  g_assert_cmpuint (i, <, G_N_ELEMENTS (parsers));

  if (parsers[i].read == NULL)
    {
      read_any (bytes);
      return;
    }

  stream = g_memory_input_stream_new_from_bytes (bytes);
  reader = stk_reader_new (stream, size, "input", NULL, NULL);
  parsers[i].read (reader);
  check_profile (reader->profile);
}
