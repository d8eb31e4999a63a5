#include "listing.h"
#include "process/runtime.h"

#define VENV "home = /usr/bin\n"
#define UV "home = /usr/bin\nuv = 0.9\n"

typedef struct
{
  const char *command;
  const char *program;
  const char *exe;
  const char *packages;
  const char *pyvenv_cfg; /* of /env */
  StkRuntime runtime;
  const char *prefix;
} Case;

#define SYSTEM "/usr/bin/python3.11"
#define PACKAGES "/env/lib/python3.11/site-packages"

static const Case cases[] = {
  { "python", "/env/bin/python", SYSTEM, NULL, VENV, STK_RUNTIME_VIRTUALENV, "/env" },
  { "python", "/env/bin/python", SYSTEM, NULL, UV, STK_RUNTIME_UV, "/env" },
  { "python", "/env/bin/python", "/conda/bin/python3.12", NULL, VENV, STK_RUNTIME_VIRTUALENV,
    "/env" },
  { "python", "/conda/bin/python", "/conda/bin/python3.12", NULL, VENV, STK_RUNTIME_CONDA,
    "/conda" },
  { "python3", "/usr/bin/python3", SYSTEM, PACKAGES, VENV, STK_RUNTIME_SYSTEM, "/usr" },
  { "'gunicorn: master'", NULL, SYSTEM, PACKAGES, VENV, STK_RUNTIME_VIRTUALENV, "/env" },
  { "env/bin/python", NULL, SYSTEM, NULL, VENV, STK_RUNTIME_UNKNOWN, NULL },
  { "python", NULL, "/h/.pyenv/versions/3.13.0/bin/python3.13", NULL, VENV, STK_RUNTIME_PYENV,
    "/h/.pyenv/versions/3.13.0" },
  { "/usr/bin/python3", NULL, NULL, NULL, VENV, STK_RUNTIME_SYSTEM, "/usr" },
  { "python3", NULL, NULL, NULL, VENV, STK_RUNTIME_UNKNOWN, NULL },
};

static void
test_detect (void)
{
  g_autoptr (GPtrArray) listing = listing_new ();

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      StkProcess *process = listing_add (listing, 10, 1, cases[i].command, "VIRTUAL_ENV=/env");

      g_free (process->exe);
      process->exe = g_strdup (cases[i].exe);
      process->program = g_strdup (cases[i].program);
      process->package_dirs = g_strdupv ((char *[]){ (char *) cases[i].packages, NULL });
      stk_process_add_prefix (process, "/env", cases[i].pyvenv_cfg, FALSE);
      stk_process_add_prefix (process, "/conda", NULL, TRUE);
      stk_runtime_detect (process);
      g_assert_cmpstr (stk_runtime_to_string (process->runtime), ==,
                       stk_runtime_to_string (cases[i].runtime));
      g_assert_cmpstr (process->runtime_prefix, ==, cases[i].prefix);
    }
}

static void
test_version (void)
{
  g_autoptr (GPtrArray) listing = listing_new ();
  g_autofree char *known = stk_process_dup_python_version (
      listing_add (listing, 10, 1, "python3.13t", NULL));

  g_assert_cmpstr (known, ==, "3.13");
  g_assert_null (stk_process_dup_python_version (listing_add (listing, 11, 1, "python3", NULL)));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/runtime/detect", test_detect);
  g_test_add_func ("/runtime/version", test_version);
  return g_test_run ();
}
