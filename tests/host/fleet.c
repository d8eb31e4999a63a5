/* What a window does with a fleet. test_elevate.py runs this as bob, whom polkit allows, beside a
 * process of root's; test_slurm.py runs the last test. */

#include "host/fleet/fleet.h"
#include "host/fleet/host-private.h"
#include "host/transport/slurm.h"
#include "samplers/run.h"
#include "samplers/samplers.h"

#include <signal.h>
#include <string.h>

#define WAIT_UNTIL(condition)                                                                      \
  while (!(condition))                                                                             \
  g_main_context_iteration (NULL, TRUE)

static void
store (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static void
refresh (StkFleet *fleet, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  stk_fleet_refresh_async (fleet, NULL, store, &result);
  WAIT_UNTIL (result != NULL);
  g_assert_cmpint (stk_fleet_refresh_finish (fleet, result, error), ==, error == NULL);
}

static void
unlock (StkFleet *fleet)
{
  g_autoptr (GAsyncResult) result = NULL;

  stk_fleet_unlock_async (fleet, NULL, NULL, store, &result);
  WAIT_UNTIL (result != NULL);
  g_assert_true (stk_fleet_unlock_finish (fleet, result, NULL));
}

static StkFleet *
open_fleet (const char *sampler_path)
{
  StkFleet *fleet = stk_fleet_new (sampler_path, STK_PROMPT_WINDOW);

  stk_fleet_add (fleet, STK_SOURCE_LOCAL, NULL);
  refresh (fleet, NULL);
  return fleet;
}

static StkProcess *
dup_target (StkFleet *fleet)
{
  gint64 pid = g_ascii_strtoll (g_getenv ("STAKEOUT_TEST_TARGET"), NULL, 10);
  GPtrArray *jobs = stk_fleet_get_jobs (fleet);

  for (guint i = 0; i < jobs->len; i++)
    {
      GPtrArray *processes = ((StkJob *) jobs->pdata[i])->processes;

      for (guint j = 0; j < processes->len; j++)
        if (((StkProcess *) processes->pdata[j])->pid == pid)
          return stk_process_ref (processes->pdata[j]);
    }
  g_assert_not_reached ();
}

/* The pids of this program's agents, in one string. */
static char *
dup_children (void)
{
  char *children = NULL;

  g_assert_true (g_file_get_contents ("/proc/thread-self/children", &children, NULL, NULL));
  return g_strstrip (children);
}

static void
wait_for_agents (guint count)
{
  for (;;)
    {
      g_autofree char *children = dup_children ();
      g_auto (GStrv) pids = g_strsplit (children, " ", -1);

      if (g_strv_length (pids) == count)
        return;
      g_main_context_iteration (NULL, FALSE);
      g_usleep (1000);
    }
}

typedef struct
{
  GAsyncResult *result; /* first, for store() */
  gboolean started;
} Recording;

static void
on_started (gpointer recording)
{
  ((Recording *) recording)->started = TRUE;
}

static void
start_recording (StkHost *host, StkProcess *target, GCancellable *stop, Recording *recording)
{
  stk_host_run_async (host, target, &(StkRunOptions){ .flags = STK_RUN_IDLE, .rate = 100 },
                      on_started, stop, store, recording);
  WAIT_UNTIL (recording->started);
}

static StkRunResult *
finish_recording (StkHost *host, Recording *recording, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  WAIT_UNTIL (recording->result != NULL);
  result = recording->result;
  return stk_host_run_finish (host, result, error);
}

static void
test_lock_lets_a_run_finish (void)
{
  g_autoptr (StkFleet) fleet = open_fleet (NULL);
  g_autoptr (StkProcess) target = dup_target (fleet);
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (StkRunResult) run = NULL;
  StkHost *host = stk_fleet_get_local (fleet);
  Recording recording = { 0 };

  g_assert_cmpint (stk_host_get_permission (host, target), ==, STK_PERMISSION_OTHER_USER);
  unlock (fleet);
  g_assert_cmpint (stk_host_get_permission (host, target), ==, STK_PERMISSION_ALLOWED);

  start_recording (host, target, stop, &recording);
  stk_fleet_lock (fleet);
  g_assert_false (stk_fleet_get_unlocked (fleet));
  g_assert_cmpint (stk_host_get_permission (host, target), ==, STK_PERMISSION_OTHER_USER);

  g_cancellable_cancel (stop);
  run = finish_recording (host, &recording, NULL);
  g_assert_true (run->as_root);
  g_assert_cmpuint (run->after->len, ==, 1);
  wait_for_agents (1);
}

static void
test_idle_lock (void)
{
  g_autoptr (StkFleet) fleet = open_fleet (NULL);

  stk_host_set_idle_seconds (stk_fleet_get_local (fleet), 1);
  unlock (fleet);
  while (stk_fleet_get_unlocked (fleet))
    refresh (fleet, NULL);
  wait_for_agents (1);
}

static void
test_release_fails_its_runs (void)
{
  StkFleet *fleet = open_fleet (NULL);
  g_autoptr (StkProcess) target = dup_target (fleet);
  g_autoptr (StkHost) host = g_object_ref (stk_fleet_get_local (fleet));
  g_autoptr (GError) error = NULL;
  Recording recording = { 0 };

  unlock (fleet);
  start_recording (host, target, NULL, &recording);
  g_object_unref (fleet);
  g_assert_null (finish_recording (host, &recording, &error));
  g_assert_error (error, STK_HOST_ERROR, STK_HOST_ERROR_LOST);
  wait_for_agents (0);
}

static void
test_refresh_restarts_a_dead_agent (void)
{
  g_autoptr (StkFleet) fleet = open_fleet (NULL);
  g_autofree char *agent = NULL;

  wait_for_agents (1);
  agent = dup_children ();
  kill ((pid_t) g_ascii_strtoll (agent, NULL, 10), SIGKILL);
  WAIT_UNTIL (stk_host_get_state (stk_fleet_get_local (fleet)) == STK_HOST_FAILED);
  refresh (fleet, NULL);
  stk_process_unref (dup_target (fleet));
}

static void
test_choosing_another_py_spy (void)
{
  g_autoptr (StkFleet) fleet = open_fleet ("/nowhere/py-spy");
  g_autoptr (GError) error = NULL;
  StkHost *host = stk_fleet_get_local (fleet);

  g_assert_false (stk_host_check_program (host, STK_PROGRAM_EXTERNAL, &error));
  g_assert_error (error, STK_HOST_ERROR, STK_HOST_ERROR_PROGRAM_MISSING);
  g_assert_nonnull (strstr (error->message, "/nowhere/py-spy"));

  stk_fleet_set_sampler_path (fleet, "");
  refresh (fleet, NULL);
  g_assert_true (stk_host_check_program (host, STK_PROGRAM_EXTERNAL, NULL));
  g_assert_nonnull (stk_host_get_info (host)->programs[STK_PROGRAM_EXTERNAL].version);
  wait_for_agents (1);
}

static void
test_refusal_as_root_is_remembered (void)
{
  g_autoptr (StkFleet) fleet = NULL;
  g_autoptr (StkProcess) target = NULL;
  g_autoptr (GAsyncResult) dump = NULL;
  StkHost *host;

  fleet = open_fleet (g_getenv ("STAKEOUT_TEST_REFUSING_PY_SPY"));
  target = dup_target (fleet);
  host = stk_fleet_get_local (fleet);
  unlock (fleet);
  stk_sampler_dump_async (stk_samplers_get (STK_PROGRAM_EXTERNAL), fleet, target, 0, NULL, store,
                          &dump);
  WAIT_UNTIL (dump != NULL);
  stk_sampler_run_free (stk_sampler_run_finish (dump));
  stk_fleet_lock (fleet);
  g_assert_cmpint (stk_host_get_permission (host, target), ==, STK_PERMISSION_REFUSED_AS_ROOT);
}

static void
test_slurm_jobs (void)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GPtrArray) jobs = NULL;
  const StkSlurmJob *job;

  stk_slurm_list_jobs_async (NULL, NULL, store, &result);
  WAIT_UNTIL (result != NULL);
  jobs = stk_slurm_list_jobs_finish (result, NULL);
  g_assert_cmpuint (jobs->len, ==, 1);
  job = jobs->pdata[0];
  g_assert_cmpstr (job->name, ==, g_getenv ("STAKEOUT_TEST_JOB"));
  g_assert_cmpstr (job->nodes, ==, g_getenv ("STAKEOUT_TEST_NODES"));
  g_assert_true (stk_source_check_address (job->address, NULL));
}

int
main (int argc, char **argv)
{
  int status;

  g_test_init (&argc, &argv, NULL);
  alarm (300);
  if (g_getenv ("STAKEOUT_TEST_JOB") != NULL)
    g_test_add_func ("/slurm/jobs", test_slurm_jobs);
  else
    {
      g_test_add_func ("/fleet/lock-lets-a-run-finish", test_lock_lets_a_run_finish);
      g_test_add_func ("/fleet/idle-lock", test_idle_lock);
      g_test_add_func ("/fleet/release-fails-its-runs", test_release_fails_its_runs);
      g_test_add_func ("/fleet/refresh-restarts-a-dead-agent", test_refresh_restarts_a_dead_agent);
      g_test_add_func ("/fleet/choosing-another-py-spy", test_choosing_another_py_spy);
      g_test_add_func ("/fleet/refusal-as-root-is-remembered", test_refusal_as_root_is_remembered);
    }
  status = g_test_run ();
  wait_for_agents (0);
  return status;
}
