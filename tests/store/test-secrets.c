#include "process/command.h"
#include "process/secrets/arguments.h"
#include "process/secrets/secrets.h"
#include "store/masking.h"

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
assert_arguments (const char *before, const char *after)
{
  g_auto (GStrv) command = g_strsplit (before, "¦", -1);
  g_auto (GStrv) masked = stk_arguments_mask_command ((const char *const *) command);
  g_auto (GStrv) again = stk_arguments_mask_command ((const char *const *) masked);
  g_autofree char *joined = g_strjoinv ("¦", masked);

  g_assert_cmpstr (joined, ==, after != NULL ? after : before);
  g_assert_cmpstrv (again, masked);
}

static void
test_harmless_arguments (void)
{
  assert_arguments ("/opt/my env/bin/python¦-uB¦-X¦importtime¦my job.py¦-vv¦-n4¦-", NULL);
  assert_arguments ("python3¦-m¦torch.distributed.run¦--nproc-per-node=8¦src/train.py", NULL);
  assert_arguments ("a¦--lr¦3e-4¦--steps¦1000000¦--port¦29501¦--ids¦0,1¦--dataDir¦/data/set_2",
                    NULL);
  assert_arguments ("a¦--config¦configs/large.yaml¦--amp¦True¦model.layers=12¦--on¦cuda:0¦", NULL);
  assert_arguments ("/env/bin/python¦/env/bin/gunicorn¦-b¦0.0.0.0:8000¦shop.wsgi:application",
                    NULL);
  assert_arguments ("env¦OMP_NUM_THREADS=1¦python¦-m¦http.server", NULL);
  assert_arguments ("python¦-c¦from multiprocessing.spawn import spawn_main; "
                    "spawn_main(tracker_fd=5, pipe_handle=7)¦--multiprocessing-fork",
                    NULL);
  assert_arguments ("/bin/sh¦-c¦cd /srv && python 'a.py' --n 2 >out.log 2>&1; python b.py", NULL);
  assert_arguments ("ray::Trainer.step", NULL);
}

static void
test_other_arguments (void)
{
  assert_arguments ("python¦a.py¦-p¦abc¦-pabc¦--with=abc¦abc¦X=abc",
                    "python¦a.py¦-p¦***¦-p***¦--with=***¦***¦X=***");
  assert_arguments ("a¦-p¦4711¦--pin¦12¦--account¦48151623¦-password¦1¦--key=true",
                    "a¦-p¦***¦--pin¦***¦--account¦***¦-p***¦***¦--key=***");
  assert_arguments (
      "a¦ada:pw¦c2VjcmV0==¦-p¦ab=cd¦/K7MDENG/bPxRfiCY¦--aB3xK9mQ2vL8nR4tY7wZ1cD5fG6hJ0",
      "a¦***¦***¦-p¦***¦***¦***");
  assert_arguments ("a¦https://hooks.test/T0/abc¦amqp://tok@mq:5672¦db://ada:12/3@db¦x://a:pw",
                    "a¦https://hooks.test/***¦amqp://***@mq:5672¦***¦***");
  assert_arguments ("python¦-uc¦login('abc')¦abc", "python¦-uc¦***¦***");
  assert_arguments ("python¦-clogin('abc')", "python¦-c***");
  assert_arguments ("a¦--language¦python¦abc", "a¦--language¦python¦***");
  assert_arguments ("python¦-¦abc", "python¦-¦***");
  assert_arguments ("bash¦-lc¦P=abc run -p 'a; b' $(x; y) | python -c \"a; b\" # c; d",
                    "bash¦-lc¦P=*** run -p *** *** | python -c *** ***");
  assert_arguments ("sh¦-c¦login <<END\nabc\nEND", "sh¦-c¦login ***");
  assert_arguments ("sh¦-c¦login 'open; abc", "sh¦-c¦login ***");
  assert_arguments ("shop: worker 3 -p abc¦¦", "shop: worker 3 -p ***¦¦");
  assert_arguments ("caf\xe9¦\xff", "caf\xe9¦***");
}

static void
test_names_from_a_title (void)
{
  StkProcess *info = stk_process_new (NULL, 1);
  g_autoptr (StkRecordedProcess) process = stk_recorded_process_new (info);
  StkThreadClock *thread = stk_recorded_process_add_clock (process, 1);

  info->command = g_strsplit ("up -p abc https://hooks.test/xyz", "|", -1);
  info->name = stk_command_dup_name ((const char *const *) info->command);
  thread->name = g_strdup ("up -p abc https");
  stk_mask_process (process, FALSE);
  g_assert_null (strstr (info->name, "xyz"));
  g_assert_cmpstr (thread->name, ==, "up -p *** https");
}

static void
assert_record (const char *before, gboolean keep_arguments, const char *after)
{
  g_autoptr (GBytes) record = g_bytes_new_static (before, strlen (before));
  g_autoptr (GBytes) masked = stk_mask_record (record, keep_arguments);
  g_autofree char *text = g_strndup (g_bytes_get_data (masked, NULL), g_bytes_get_size (masked));

  g_assert_cmpstr (text, ==, after != NULL ? after : before);
}

static void
test_json_record (void)
{
  assert_record (
      "[{\"name\":\"process 7:\\\"py a.py --token x \\\\y -v\\\"\"},{\"name\":\"key=1\"}]", TRUE,
      "[{\"name\":\"process 7:\\\"py a.py --token *** -v\\\"\"},{\"name\":\"key=1\"}]");
  assert_record ("{\"name\":\"process 7:\\\"py --secret=x\\\"\"}", FALSE,
                 "{\"name\":\"process 7:\\\"py --secret=***\\\"\"}");
  assert_record ("{\"name\":\"process 7:\\\"py \\u00e9.py\\\"\"}", FALSE, NULL);
}

static void
test_svg_record (void)
{
  assert_record ("<svg><text id=\"title\" x=\"5\">py-spy record -- a --token x</text>"
                 "<g><title>process 7:&quot;a --token x&quot; (9 samples, 5%)</title><rect/>"
                 "<text x=\"1\">process 7:&quot;a --token x..</text></g></svg>",
                 TRUE,
                 "<svg><text id=\"title\" x=\"5\">py-spy record -- a --token ***</text>"
                 "<g><title>process 7:&quot;a --token ***&quot; (9 samples, 5%)</title><rect/>"
                 "<text x=\"1\"></text></g></svg>");
  assert_record ("<svg><g><title>get_token (auth.py:3) (9 samples, 5%)</title><rect/>"
                 "<text>get_token</text></g></svg>",
                 FALSE, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/secrets/masked", test_masked);
  g_test_add_func ("/secrets/kept", test_kept);
  g_test_add_func ("/secrets/harmless-arguments", test_harmless_arguments);
  g_test_add_func ("/secrets/other-arguments", test_other_arguments);
  g_test_add_func ("/secrets/names-from-a-title", test_names_from_a_title);
  g_test_add_func ("/secrets/json-record", test_json_record);
  g_test_add_func ("/secrets/svg-record", test_svg_record);
  return g_test_run ();
}
