#include "report/secrets.h"

#include <string.h>

static void
assert_command (const char *before, const char *after)
{
  g_auto (GStrv) command = g_strsplit (before, "|", -1);
  g_auto (GStrv) masked = stk_secrets_mask_command ((const char *const *) command);
  g_autofree char *joined = g_strjoinv ("|", masked);

  g_assert_cmpstr (joined, ==, after != NULL ? after : before);
}

static void
test_masked (void)
{
  assert_command ("app.py|--password|two words|data.csv", "app.py|--password|***|data.csv");
  assert_command ("--hf-token=a b&c|--lr=0.1", "--hf-token=***|--lr=0.1");
  assert_command ("env|AWS_SECRET_ACCESS_KEY=x/y|python", "env|AWS_SECRET_ACCESS_KEY=***|python");
  assert_command ("--apiKey|-x1|-db.pass|x", "--apiKey|***|-db.pass|***");
  assert_command ("+logger.api_key=abc", "+logger.api_key=***");
  assert_command ("--db|postgres://ada:p@ss@db/app", "--db|postgres://ada:***@db/app");
  assert_command ("redis://:pw@cache", "redis://:***@cache");
  assert_command ("https://s3/x?a=1&Signature=abc&b=2", "https://s3/x?a=1&Signature=***&b=2");
  assert_command ("-H|Authorization: Bearer abc.def.ghi", "-H|Authorization: Bearer ***");
  assert_command ("-c|connect(password='a b', port=1)", "-c|connect(password='***', port=1)");
  assert_command ("--config|{\"secret\": \"x\", \"n\": 1}",
                  "--config|{\"secret\": \"***\", \"n\": 1}");
  assert_command ("sh|-c|run --token abc --fast", "sh|-c|run --token *** --fast");
  assert_command ("/bin/sh|-c|run \"--api-key=ab&cd\" -v", "/bin/sh|-c|run --api-key=*** -v");
  assert_command ("/bin/sh|-c|TOKEN=a run Bearer abc.def.ghi",
                  "/bin/sh|-c|TOKEN=*** run Bearer ***");
  assert_command ("/bin/sh|-c|run --password 'a$ -b' -v", "/bin/sh|-c|run --password *** -v");
  assert_command ("login|hf_0123456789abcdefABCDEF", "login|***");
  assert_command ("caf\xe9|--token|\xff", "caf\xe9|--token|***");
}

static void
test_kept (void)
{
  assert_command ("train.py|--max-tokens|512|--tokenizer|gpt2|--max_new_tokens=9", NULL);
  assert_command ("--token-file|/run/token|--bypass|cache|--monkey=1|--author|ada", NULL);
  assert_command ("/bin/sh|-c|run 'a b' >log", NULL);
  assert_command ("--use-auth-token|--fast", NULL);
  assert_command ("http://ada@host:8080/a|ssh://git@host/r.git|app:create_app()", NULL);
  assert_command ("-m|sklearn|task-scheduler-for-the-long-queue|token|list", NULL);
}

static void
assert_record (const char *before, const char *after)
{
  g_autoptr (GBytes) record = g_bytes_new_static (before, strlen (before));
  g_autoptr (GBytes) masked = stk_secrets_mask_record (record);
  g_autofree char *text = g_strndup (g_bytes_get_data (masked, NULL), g_bytes_get_size (masked));

  g_assert_cmpstr (text, ==, after != NULL ? after : before);
}

static void
test_json_record (void)
{
  assert_record (
      "[{\"name\":\"process 7:\\\"py a.py --token x \\\\y -v\\\"\"},{\"name\":\"key=1\"}]",
      "[{\"name\":\"process 7:\\\"py a.py --token *** -v\\\"\"},{\"name\":\"key=1\"}]");
  assert_record ("{\"name\":\"process 7:\\\"py --secret=x\\\"\"}",
                 "{\"name\":\"process 7:\\\"py --secret=***\\\"\"}");
  assert_record ("{\"name\":\"process 7:\\\"py \\u00e9.py\\\"\"}", NULL);
}

static void
test_svg_record (void)
{
  assert_record ("<svg><text id=\"title\" x=\"5\">py-spy record -- a --token x</text>"
                 "<g><title>process 7:&quot;a --token x&quot; (9 samples, 5%)</title><rect/>"
                 "<text x=\"1\">process 7:&quot;a --token x..</text></g></svg>",
                 "<svg><text id=\"title\" x=\"5\">py-spy record -- a --token ***</text>"
                 "<g><title>process 7:&#34;a --token ***&#34; (9 samples, 5%)</title><rect/>"
                 "<text x=\"1\"></text></g></svg>");
  assert_record ("<svg><g><title>get_token (auth.py:3) (9 samples, 5%)</title><rect/>"
                 "<text>get_token</text></g></svg>",
                 NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/secrets/masked", test_masked);
  g_test_add_func ("/secrets/kept", test_kept);
  g_test_add_func ("/secrets/json-record", test_json_record);
  g_test_add_func ("/secrets/svg-record", test_svg_record);
  return g_test_run ();
}
