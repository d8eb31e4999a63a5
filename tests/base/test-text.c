#include "base/text.h"

static void
assert_appends (void (*append) (GString *, const char *), const char *text, const char *expected)
{
  g_autoptr (GString) out = g_string_new (NULL);

  append (out, text);
  g_assert_cmpstr (out->str, ==, expected);
}

static void
test_printable (void)
{
  g_autofree char *text = stk_text_printable ("größe\n\x1b[2J\xff\xc2\x9b");

  g_assert_cmpstr (text, ==, "größe\\n\\x1b[2J\uFFFD\\x9b");
}

static void
test_xml (void)
{
  assert_appends (stk_text_append_xml, "<a b=\"&'\">\n\x01",
                  "&lt;a b=&quot;&amp;&apos;&quot;&gt;\n\\x01");
}

static void
test_markdown (void)
{
  assert_appends (stk_text_append_markdown, "read_shard", "read_shard");
  assert_appends (stk_text_append_markdown, "__x__|<b>[a](b)\n",
                  "\\_\\_x\\_\\_\\|\\<b\\>\\[a\\](b)\\\\n");
}

static void
test_csv (void)
{
  assert_appends (stk_text_append_csv, "a,\"b\"", "\"a,\"\"b\"\"\"");
  assert_appends (stk_text_append_csv, "=1+1", "\"'=1+1\"");
}

static void
test_width (void)
{
  g_assert_cmpuint (stk_text_width ("rank"), ==, 4);
  g_assert_cmpuint (stk_text_width ("自身时间"), ==, 8);
  g_assert_cmpuint (stk_text_width ("cafe\u0301"), ==, 4);
}

static void
test_ranges (void)
{
  static const int ranks[] = { 7, 0, 4, 1, 2, 2, 5, 6, 9 };
  g_autofree char *text = stk_text_ranges (ranks, G_N_ELEMENTS (ranks));
  g_autofree char *empty = stk_text_ranges (NULL, 0);

  g_assert_cmpstr (text, ==, "0-2, 4-7, 9");
  g_assert_cmpstr (empty, ==, "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/printable", test_printable);
  g_test_add_func ("/text/xml", test_xml);
  g_test_add_func ("/text/markdown", test_markdown);
  g_test_add_func ("/text/csv", test_csv);
  g_test_add_func ("/text/width", test_width);
  g_test_add_func ("/text/ranges", test_ranges);
  return g_test_run ();
}
