/* Small files with one oddity each. In them, ' stands for ". */
#include "describe.h"
#include "formats/dump.h"
#include "formats/limits.h"
#include "formats/read.h"
#include "model/profile/table.h"

#include <string.h>

#define FRAMES "'shared':{'frames':[{'name':'a'},{'name':'b'}]}"
#define X(name, ts, dur) "{'ph':'X','pid':1,'tid':2,'name':'" name "','ts':" #ts ",'dur':" #dur "}"
#define EDGE(phase, name, ts) "{'ph':'" phase "','pid':1,'tid':2,'name':'" name "','ts':" #ts "}"
#define BOX(title, y, x, width)                                                                    \
  "<g><title>" title "</title><rect y='" #y "' x='" #x "' width='" #width "'/></g>"

typedef struct
{
  const char *name;
  const char *text;
  const char *stacks;  /* NULL if it is refused */
  const char *message; /* in the error, the damage or the first warning; NULL if there is none */
  const char *spans;   /* of the first thread; NULL to leave unchecked */
} Case;

static const Case cases[] = {
  { "collapsed/labels",
    "f (a b.py:1);g() (C:/x (86)/y.dll);m.py(3): h;py::i:/j.py_[j];k (not a file) 2\n 1\n",
    "-1/-1 | 1\n-1/-1 |f (a b.py:1);g() (C:/x (86)/y.dll);h (m.py:3);i (j.py);k (not a file) 2" },
  { "collapsed/command-with-semicolon-and-newline",
    "process 1:'sh';process 2:'python -c a; b\nc';thread (2);f 1\n"
    "process 1:'sh';process 2:'python -c a; b\nc';thread (2): Named;f 1\n",
    "2/2 Named|f 2" },
  { "collapsed/status-lines", "py-spy> Sampling\n\na;b 1\npy-spy> Samples: 1 Errors: 0\n",
    "-1/-1 |a;b 1" },
  { "collapsed/title", "My profile\na;b 1\n", "-1/-1 |a;b 1", "line 1: The text above" },
  { "collapsed/title-with-number", "Slow job, run 3\na;b 1\n", "-1/-1 |a;b 1",
    "line 1: The text above" },
  { "collapsed/root-with-blank", "my app 3\nmy app;b 1\n", "-1/-1 |my app 3\n-1/-1 |my app;b 1" },
  { "collapsed/bad-lines", "a;b 1\na;c -2\na 4\na;b", "-1/-1 |a 4\n-1/-1 |a;b 1",
    "line 2: This line does not end in a count. 2 damaged entries" },
  { "austin/full-mode", "P1;T0:2;C:\\a.py:f:3;:GC: 500000,0,64\nP1;T0:2;a.py::4 250000,1,0\n",
    "1/2 |(unnamed) (a.py:4) 0.25\n1/2 |f (C:\\a.py:3);GC 0.5", NULL,
    "0-0.5 GC\n0.5-0.75 (unnamed) (a.py:4)" },
  { "austin/memory", "# austin: 3.7.0\n# mode: memory\nP1;T0:2;a.py:f:3 64\n", NULL,
    "memory, not time" },
  { "austin/binary", "MOJ\x03\x01", NULL, "mojo2austin" },
  { "speedscope/missing-frame",
    "{" FRAMES ",'profiles':[{'name':'T','unit':'none','samples':[[0, 1],[0,7]],'weights':[2,3]}]}",
    "-1/-1 T|a;b 2", "Entry 2 of “T” names a frame that is not listed" },
  { "speedscope/cut-off-before-frames",
    "{'profiles':[{'endValue':1,'samples':[[0,1]],'weights':[1]},{'sa", NULL,
    "byte 64: The file is cut off." },
  { "speedscope/cut-off-after-frames",
    "{" FRAMES ",'profiles':[{'samples':[[0,1]],'weights':[1]},{'samples':[[0", "-1/-1 |a;b 1",
    "cut off. The figures cover only the part before that." },
  { "speedscope/two-documents", "{" FRAMES ",'profiles':[{'samples':[[0]],'weights':[1]}]}\n{}",
    "-1/-1 |a 1", "More data follows" },
  { "speedscope/fenced", "```\n{" FRAMES ",'profiles':[{'samples':[[0]],'weights':[1]}]}\n```\n",
    "-1/-1 |a 1", "The text above" },
  { "firefox/stack-as-text",
    "{'meta':{'preprocessedProfileVersion':49},'threads':[{'samples':{'stack':['0']}}]}", NULL,
    "no valid stack" },
  { "speedscope/no-samples", "{" FRAMES ",'profiles':[]}", "" },
  { "trace/callees-first", "[" X ("b", 1e6, 1e6) "," X ("a", 0, 4e6) "," X ("c", 3e6, 1e6) "]",
    "1/2 |a 2\n1/2 |a;b 1\n1/2 |a;c 1", NULL, "0-1 a\n1-2 b\n2-3 a\n3-4 c" },
  { "trace/nanoseconds-since-1970",
    "[" X ("a", 1790857026000000.001, 0.004) "," X ("b", 1790857026000000.002, 0.001) "]",
    "1/2 |a 3e-09\n1/2 |a;b 1e-09" },
  { "trace/callee-outlasts-caller", "[" X ("a", 0, 4e6) "," X ("b", 1e6, 4e6) "]",
    "1/2 |a 1\n1/2 |a;b 3", "1 call overlapped" },
  { "trace/sibling-starts-early", "[" X ("a", 0, 1000000.001) "," X ("b", 1e6, 2e6) "]",
    "1/2 |a 1\n1/2 |b 2" },
  { "trace/edges-out-of-order",
    "[" EDGE ("E", "b", 3e6) "," EDGE ("B", "a", 0) "," EDGE ("B", "b", 1e6) "," EDGE ("E", "a",
                                                                                       1e6) "]",
    "1/2 |a 1\n1/2 |b 2" },
  { "trace/never-ends", "[" EDGE ("B", "a", 0) "," X ("b", 1e6, 1e6) "]", "1/2 |a 1\n1/2 |a;b 1",
    "1 call lacks its beginning or its end" },
  { "trace/open-array", "[" X ("a", 0, 1e6) ",\n", "1/2 |a 1" },
  { "trace/cut-off", "[" X ("a", 0, 1e6) ",{'ph':'X','na", "1/2 |a 1", "cut off" },
  { "trace/not-json", "{'traceEvents':[" X ("a", 0, 1e6) ",NaN]}", "1/2 |a 1",
    "byte 72: This is not valid JSON" },
  { "trace/no-samples", "[]\n", "" },
  { "perf/without-call-graph",
    "   my app 7/8 5.000000: 500000000 cpu-clock: 2a f+0x3 (/bin/x)\n"
    "   my app 7/8 9.000000: 500000000 cpu-clock: 2b [unknown] ([unknown])\n",
    "7/8 my app|[unknown] 1\n7/8 my app|f (x) 1", NULL, "0-0.5 f (x)\n4-4.5 [unknown]" },
  { "perf/cut-off", "p 8 5.000000: cycles:\n\t2a f (/x)\n\np 8 6.000000: cycles:\n\t2a g (/",
    "-1/8 p|f (x) 1", "line 5: The file is cut off." },
  { "svg/control-character",
    "<svg>" BOX ("all (2 samples, 100%)", 0, 0, 2)
        BOX ("a\x01 (2 samples, 100%)", 16, 0, 2) "</svg>",
    "-1/-1 |a\x01 2" },
  { "svg/function-called-all",
    "<svg>" BOX ("all (1 ms, 50%)", 0, 0, 1) BOX ("all (2 ms, 100%)", 16, 0, 2) "</svg>",
    "-1/-1 | 0.001\n-1/-1 |all 0.001" },
  { "svg/cut-off", "<svg>" BOX ("a (2 samples, 100%)", 16, 0, 2) "<g><tit", NULL, "cut off" },
  { "svg/no-samples", "<svg><text>ERROR: No valid input provided to flamegraph</text></svg>", "" },
  { "callgrind/cycle",
    "events: s\nfn=main\n1 1\ncfn=a\ncalls=1 1\n1 6\nfn=a\n1 2\ncfn=b\ncalls=2 1\n1 8\n"
    "fn=b\n1 4\ncfn=a\ncalls=1 1\n1 3\n",
    "-1/-1 |main 1\n-1/-1 |main;a 2\n-1/-1 |main;a;b 4" },
  { "scope/newer-version", "{'format':'scope-profiler-profile','format_version':9}", NULL,
    "version 9" },
  { "other/empty", "", NULL, "empty" },
  { "other/log", "Started job 12\nLoading data\nDone\n", NULL, "not a profile" },
  { "other/json", "{'format':'stakeout-report','threads':[{'frames':[]}]}", NULL, "not a profile" },
  { "other/picture", "<svg><title>Logo</title><rect/></svg>", NULL, "not a profile" },
};

static StkProfile *
read_text (const char *text, const StkReadOptions *options, StkReadNotes *notes, GError **error)
{
  char *copy = g_strdelimit (g_strdup (text), "'", '"');
  g_autoptr (GBytes) bytes = g_bytes_new_take (copy, strlen (copy));

  return stk_read_bytes (bytes, "input", options, notes, NULL, error);
}

static void
test_case (gconstpointer data)
{
  const Case *expected = data;
  g_auto (StkReadNotes) notes = { 0 };
  g_autoptr (GError) error = NULL;
  g_autoptr (StkProfile) profile = read_text (expected->text, NULL, &notes, &error);
  g_autoptr (StkProfile) strict = read_text (expected->text, NULL, NULL, NULL);
  g_autofree char *stacks = profile != NULL ? stk_test_describe_stacks (profile) : NULL;
  const char *message = error != NULL            ? error->message
                        : notes.damage != NULL   ? notes.damage
                        : notes.warnings != NULL ? notes.warnings[0]
                                                 : NULL;

  if (message == NULL || expected->message == NULL || strstr (message, expected->message) == NULL)
    g_assert_cmpstr (message, ==, expected->message);
  g_assert_true (message == NULL || g_str_has_prefix (message, "input"));
  g_assert_cmpstr (stacks, ==, expected->stacks);
  g_assert_cmpint (strict != NULL, ==, profile != NULL && notes.damage == NULL);

  if (expected->spans != NULL)
    {
      g_autofree char *spans = stk_test_describe_spans (profile, 0);

      g_assert_cmpstr (spans, ==, expected->spans);
    }
}

static void
test_options (void)
{
  const char *text = "{" FRAMES
                     ",'profiles':[{'name':'Process 3 Thread 4 \\'T\\'','unit':'seconds',"
                     "'samples':[[0],[0,1],[0,1]],'weights':[0.25,0.25,0.25]}]}";
  g_autoptr (StkProfile)
      counted = read_text (text, &(StkReadOptions){ .count_samples = TRUE }, NULL, NULL);
  g_autoptr (StkProfile)
      timed = read_text (text, &(StkReadOptions){ .skip_order = TRUE }, NULL, NULL);
  g_autofree char *stacks = stk_test_describe_stacks (counted);
  g_autofree char *spans = stk_test_describe_spans (counted, 0);

  g_assert_cmpstr (stacks, ==, "3/4 T|a 1\n3/4 T|a;b 2");
  g_assert_cmpstr (spans, ==, "0-0.25 a\n0.25-0.75 b");
  g_assert_true (counted->unit == STK_UNIT_SAMPLES && counted->interval == 0.25);
  g_assert_true (timed->unit == STK_UNIT_SECONDS && timed->total == 0.75);
  g_assert_false (stk_profile_has_order (timed));
}

static void
test_line_timings (void)
{
  g_autoptr (StkProfile) profile = read_text (
      "{'format':'scope-profiler-profile','format_version':1,'regions':[],'line_profile':{'0':[{"
      "'filename':'a.py','function':'f','line_numbers':[3],'hits':[2],'times':[8],'unit':0.25}]}}",
      NULL, NULL, NULL);
  g_autoptr (StkTable) table = stk_table_lines (profile, NULL, "a.py");
  const StkRow *row = &g_array_index (table->rows, StkRow, 0);

  g_assert_cmpuint (table->rows->len, ==, 1);
  g_assert_true (row->line == 3 && row->calls == 2 && row->total == 2);
}

static char *
repeat (const char *before, const char *text, guint count, const char *after)
{
  GString *out = g_string_new (before);

  while (count-- > 0)
    g_string_append (out, text);
  return g_string_free (g_string_append (out, after), FALSE);
}

static void
test_limits (void)
{
  g_autofree char *filler = g_strnfill (100000, 'x');
  char *texts[] = {
    repeat ("", "a;", STK_MAX_STACK_DEPTH, "a 1\n"),
    repeat ("{" FRAMES ",'profiles':[{'samples':[[", "0,", STK_MAX_STACK_DEPTH, "0]]}]}"),
    repeat ("[", EDGE ("B", "a", 0) ",", STK_MAX_STACK_DEPTH + 2, ""),
    repeat ("{'traceEvents':", "[", STK_MAX_NESTING, ""),
    repeat ("<svg onload='init()'>", "<g>", STK_MAX_NESTING, ""),
    repeat ("{)\x03", ")\x01", STK_MAX_NESTING, ""),
    repeat ("a;b 1\n", filler, STK_MAX_ITEM_SIZE / 100000 + 2, ""),
  };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autofree char *text = texts[i];
      g_auto (StkReadNotes) notes = { 0 };
      g_autoptr (GError) error = NULL;

      g_assert_null (read_text (text, NULL, &notes, &error));
      g_assert_error (error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_TOO_LARGE);
    }
}

static void
cancel_cb (double fraction, gpointer cancellable)
{
  g_assert_cmpfloat_with_epsilon (fraction, 0.25, 0.05);
  g_cancellable_cancel (cancellable);
}

static void
test_progress_and_cancel (void)
{
  char *text = repeat ("", "a;b;c 1\n", 512 * 1024, "");
  g_autoptr (GBytes) bytes = g_bytes_new_take (text, strlen (text));
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  StkReadOptions options = { .progress = cancel_cb, .progress_data = cancellable };
  g_auto (StkReadNotes) notes = { 0 };
  g_autoptr (GError) error = NULL;

  g_assert_null (stk_read_bytes (bytes, "input", &options, &notes, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

#define LIKE_A_RECORD "{\"msg\": \"f (a.py:3)\", \"shape\": (8, 512)}"

static void
test_variable_like_a_record (void)
{
  const char *text = "Thread 5 (idle)\n    f (a.py:3)\n        Locals:\n"
                     "            x: " LIKE_A_RECORD "\n";
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, strlen (text));
  g_autoptr (StkDump) dump = stk_dump_read (bytes, "input", NULL);
  const GArray *frames = g_array_index (dump->threads, StkDumpThread, 0).frames;
  const GArray *locals = g_array_index (frames, StkDumpFrame, 0).locals;

  g_assert_cmpuint (frames->len, ==, 1);
  g_assert_cmpstr (g_array_index (locals, StkDumpLocal, 0).value, ==, LIKE_A_RECORD);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/read/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/read/options", test_options);
  g_test_add_func ("/read/line-timings", test_line_timings);
  g_test_add_func ("/read/variable-like-a-record", test_variable_like_a_record);
  g_test_add_func ("/read/limits", test_limits);
  g_test_add_func ("/read/progress-and-cancel", test_progress_and_cancel);
  return g_test_run ();
}
