/* The facts of real launchers and runtimes, with the file facts that they lack. */
#include "base/json.h"
#include "listing.h"

#include <string.h>

#define FACTS "/srv/demo/facts"
#define CONDA "/opt/conda/envs/ml"

typedef struct
{
  const char *name;
  const char *runtime; /* of its Python processes, as "kind prefix" */
  const char *jobs;
} Case;

static const Case cases[] = {
  { "celery", "system /usr", "celery celery: 19682=main .19684=worker .19685=worker" },
  { "conda", "conda " CONDA, "process nap.py: 19596=main" },
  { "env-shebang", "virtualenv " FACTS "/venv", "process envtool: 19577=main" },
  { "gunicorn-plain", "system /usr",
    "gunicorn gunicorn: 19664=launcher .19665=worker .19666=worker" },
  { "gunicorn-title", "system /usr",
    "gunicorn gunicorn: 19670=launcher .19671=worker .19672=worker" },
  { "gunicorn-title-noenv", "system /usr",
    "gunicorn gunicorn: 19676=launcher .19677=worker .19678=worker" },
  { "mpich", "system /usr", "mpi nap.py: 19711=rank0 19712=rank1" },
  { "openmpi", "system /usr", "mpi nap.py: 19704=rank0 19705=rank1" },
  { "pool-fork", "system /usr",
    "multiprocessing pools.py: 19631=main .19632=worker .19633=worker" },
  { "pool-forkserver", "system /usr",
    "multiprocessing pools.py: 19651=main .19654=worker .19655=worker .19652=helper .19653=helper" },
  { "pool-spawn", "system /usr",
    "multiprocessing pools.py: 19640=main .19642=worker .19643=worker .19641=helper" },
  { "pyenv-shim", "pyenv /srv/demo/.pyenv/versions/3.13.0", "process nap.py: 19598=main" },
  { "system", "system /usr", NULL },
  { "torch-spawn", "system /usr",
    "multiprocessing selfspawn.py: 19717=main .19719=worker .19720=worker .19718=helper" },
  { "torchrun-c10d", "conda " CONDA, "torchrun nap.py: 19738=rank0 19734=launcher" },
  { "torchrun-two-jobs", "conda " CONDA,
    "torchrun train.py: 19743=rank0 .19753=worker 19744=rank1 .19751=worker 19741=launcher\n"
    "torchrun train.py: 19791=rank0 .19799=worker 19792=rank1 .19800=worker 19789=launcher" },
  { "uv-run", "uv " FACTS "/uvproj/.venv", "process nap.py: 19591=main" },
  { "uv-venv", "uv " FACTS "/uvproj/.venv", NULL },
  { "uwsgi", "system /usr", "uwsgi uwsgi-core: 19694=launcher .19695=worker .19696=worker" },
  { "venv-absolute", "virtualenv " FACTS "/venv", NULL },
  { "venv-activated", "virtualenv " FACTS "/venv", NULL },
  { "venv-activated-but-system", "system /usr", NULL },
  { "venv-copies", "virtualenv " FACTS "/venv-copies", NULL },
  { "venv-on-conda", "virtualenv " FACTS "/venv-on-conda", NULL },
  { "venv-relative-chdir", "unknown (null)", NULL },
  { "venv-script", "virtualenv " FACTS "/venv", "process my-tool: 19575=main" },
};

static char *
read_sample (const char *name, const char *suffix)
{
  g_autofree char *path = g_strconcat (g_getenv ("STAKEOUT_SHARED"), "/samples/processes/", name,
                                       suffix, NULL);
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
add_file_info (StkProcess *process)
{
  static const char *const venvs[][2] = {
    { FACTS "/venv", "venv" },
    { FACTS "/venv-copies", "venv-copies" },
    { FACTS "/venv-on-conda", "venv-on-conda" },
    { FACTS "/uvproj/.venv", "uv" },
  };
  const char *first = process->command[0];
  const char *path = stk_process_getenv (process, "PATH");

  if (first[0] == '/')
    process->program = g_strdup (first);
  else if (g_str_has_prefix (first, "python"))
    process->program = g_strdup_printf ("%.*s/%s", (int) strcspn (path, ":"), path, first);

  stk_process_add_prefix (process, CONDA, NULL, TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (venvs); i++)
    {
      g_autofree char *text = read_sample (venvs[i][1], ".pyvenv.cfg");

      stk_process_add_prefix (process, venvs[i][0], text, FALSE);
    }
}

static StkProcess *
read_process (JsonObject *info)
{
  StkProcess *process = stk_process_new ("a", (int) stk_json_get_int (info, "pid", -1));
  JsonObject *environment = stk_json_get_object (info, "environ");
  g_autoptr (GList) names = json_object_get_members (environment);
  g_auto (GStrv) libpython = stk_json_dup_strv (info, "maps_libpython");

  process->ppid = (int) stk_json_get_int (info, "ppid", -1);
  process->pgrp = (int) stk_json_get_int (info, "pgrp", -1);
  process->flags = stk_json_get_int (info, "flags", 0);
  process->start_time = stk_json_get_int (info, "starttime", -1);
  g_strfreev (process->command);
  process->command = stk_json_dup_strv (info, "cmdline");
  process->exe = g_strdup (stk_json_get_string (info, "exe"));
  process->cwd = g_strdup (stk_json_get_string (info, "cwd"));
  process->libpython = g_strdup (libpython[0]);
  process->package_dirs = stk_json_dup_strv (info, "maps_package_dirs");
  for (GList *name = names; name != NULL; name = name->next)
    process->environment = g_environ_setenv (process->environment, name->data,
                                             stk_json_get_string (environment, name->data), TRUE);
  add_file_info (process);
  return process;
}

static void
read_listing (GPtrArray *listing, const char *name)
{
  g_autofree char *text = read_sample (name, ".json");
  g_autoptr (JsonNode) root = json_from_string (text, NULL);
  JsonArray *processes = stk_json_as_array (root);

  for (guint i = 0; i < json_array_get_length (processes); i++)
    g_ptr_array_add (listing, read_process (json_array_get_object_element (processes, i)));
}

static void
test_case (gconstpointer data)
{
  const Case *sample = data;
  g_autoptr (GPtrArray) listing = listing_new ();
  g_autofree char *jobs = NULL;

  read_listing (listing, sample->name);
  jobs = listing_describe_jobs (listing);
  if (sample->jobs != NULL)
    g_assert_cmpstr (jobs, ==, sample->jobs);
  else
    g_assert_true (g_regex_match_simple ("^process nap.py: \\d+=main$", jobs, 0, 0));

  for (guint i = 0; i < listing->len; i++)
    {
      const StkProcess *process = listing->pdata[i];
      g_autofree char *runtime = g_strdup_printf (
          "%s %s", stk_runtime_to_string (process->runtime),
          process->runtime_prefix != NULL ? process->runtime_prefix : "(null)");

      if (process->role != STK_ROLE_UNKNOWN)
        g_assert_cmpstr (runtime, ==, sample->runtime);
    }
}

static void
test_all_at_once (void)
{
  g_autoptr (GPtrArray) listing = listing_new ();
  g_autoptr (GPtrArray) jobs = NULL;

  listing_add (listing, 19562, 1, "python3 collect.py", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    read_listing (listing, cases[i].name);
  jobs = stk_jobs_group (listing);
  g_assert_cmpuint (jobs->len, ==, G_N_ELEMENTS (cases) + 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/samples/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  g_test_add_func ("/samples/all-at-once", test_all_at_once);
  return g_test_run ();
}
