#include "analysis/summary/analyse.h"
#include "analysis/summary/stack-groups.h"
#include "support/random-profile.h"

#define ALL_REDUCE "main;all_reduce@torch/distributed/distributed_c10d.py"

static StkRecordedProcess *
add_rank (StkCapture *capture, int rank, const char *lines)
{
  StkProcess *info = stk_process_new (NULL, 100 + rank);
  StkRecordedProcess *process;

  info->role = STK_ROLE_RANK;
  info->rank = rank;
  process = stk_capture_add_process (capture, stk_recorded_process_new (info), NULL);
  if (lines != NULL)
    {
      g_autoptr (StkProfile) profile = stk_test_profile (lines);

      stk_capture_add_profile (capture, process, profile, NULL);
    }
  return process;
}

static void
test_overview (void)
{
  g_autoptr (StkCapture) capture = stk_capture_new (STK_UNIT_SAMPLES);
  g_autoptr (StkAnalysis) analysis = NULL;
  const StkPeerGroup *ranks;
  const GArray *columns;

  for (int rank = 0; rank < 1024; rank++)
    add_rank (capture, rank,
              rank == 700 ? "main;step 400\nmain;slow 600" : "main;step 400\n" ALL_REDUCE " 600");
  analysis = stk_analyse (capture);

  g_assert_cmpuint (analysis->groups->len, ==, 1);
  ranks = g_ptr_array_index (analysis->groups, 0);
  g_assert_cmpstr (ranks->label, ==, "Ranks 0-1023");
  g_assert_cmpuint (ranks->outliers->len, ==, 1);
  g_assert_cmpuint (g_array_index (ranks->outliers, guint32, 0), ==, 700);
  g_assert_cmpfloat_with_epsilon (ranks->categories[STK_CATEGORY_COMMUNICATION], 0.6, 1e-9);

  columns = analysis->heat_map.functions;
  g_assert_cmpstr (
      stk_profile_function (capture->profile, g_array_index (columns, guint32, 0))->name, ==,
      "slow");
  g_assert_cmpfloat_with_epsilon (analysis->heat_map.shares[(gsize) 700 * columns->len], 0.6, 1e-6);
  g_assert_cmpfloat (analysis->heat_map.shares[0], ==, 0);
}

static void
test_parked_threads (void)
{
  g_autoptr (StkCapture) capture = stk_capture_new (STK_UNIT_SAMPLES);
  StkRecordedProcess *process = add_rank (capture, 0, "main;join@threading.py 500");
  static const char *const others[] = {
    "run@threading.py;_worker@concurrent/futures/thread.py 500",
    "run@threading.py;beat 500",
    "run@threading.py;parse 200\nrun@threading.py;store 300",
  };
  g_autoptr (StkAnalysis) analysis = NULL;
  g_autoptr (GArray) working = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    {
      g_autoptr (StkProfile) profile = stk_test_profile (others[i]);

      stk_capture_add_profile (capture, process, profile, NULL);
    }
  analysis = stk_analyse (capture);
  working = stk_analysis_working_threads (analysis, process);
  g_assert_cmpuint (working->len, ==, 1);
  g_assert_cmpuint (g_array_index (working, guint32, 0), ==, 3);
}

/* As scope-profiler writes them: seconds, regions without files, and a rank for each process. */
static void
test_traced_ranks (void)
{
  g_autoptr (StkCapture) capture = stk_capture_new (STK_UNIT_SECONDS);
  g_autoptr (StkAnalysis) analysis = NULL;
  const StkFinding *finding;

  for (int rank = 0; rank < 3; rank++)
    add_rank (capture, rank,
              rank == 1 ? "step;solve 9\nstep;MPI_Barrier 1" : "step;solve 5\nstep;MPI_Barrier 5");
  analysis = stk_analyse (capture);
  finding = g_ptr_array_index (analysis->findings, 0);
  g_assert_cmpstr (finding->rule->name, ==, "straggler");
  g_assert_cmpstr (finding->function, ==, "solve");
  g_assert_cmpint (g_array_index (finding->ranks, int, 0), ==, 1);
}

static void
test_any_profile (void)
{
  for (guint32 seed = 0; seed < 200; seed++)
    {
      g_autoptr (StkCapture) capture = stk_capture_new_for_profile (stk_test_random_profile (seed));
      g_autoptr (StkAnalysis) analysis = stk_analyse (capture);

      for (guint32 i = 0; i < capture->processes->len; i++)
        {
          const StkRecordedProcess *process = stk_capture_process (capture, i);
          g_autoptr (GArray) working = stk_analysis_working_threads (analysis, process);
          double sum = 0;

          for (StkCategory category = 0; category < STK_N_CATEGORIES; category++)
            sum += analysis->processes[i].categories[category];
          g_assert_cmpfloat_with_epsilon (sum, analysis->processes[i].working, 1e-6);
          g_assert_true (process->total == 0 || working->len > 0);
        }
      for (guint i = 0; i < analysis->findings->len; i++)
        {
          const StkFinding *finding = g_ptr_array_index (analysis->findings, i);

          g_assert_nonnull (finding->summary);
          g_assert_nonnull (finding->advice);
        }
    }
}

static StkCapture *
dump_job_with_stuck_rank (void)
{
  StkCapture *capture = stk_capture_new (STK_UNIT_SAMPLES);

  for (int rank = 7; rank >= 0; rank--)
    {
      StkDump *dump = add_rank (capture, rank, NULL)->dump = stk_dump_new (100 + rank);
      StkDumpThread *thread = stk_dump_add_thread (dump, 200 + rank, NULL);

      stk_dump_add_frame (thread, "wait", "/usr/lib/python3.11/threading.py", NULL, 320, FALSE);
      stk_dump_add_frame (thread, "run", "/usr/lib/python3.11/threading.py", NULL, 975, FALSE);

      thread = stk_dump_add_thread (dump, 100 + rank, "MainThread");
      thread->active = thread->owns_gil = rank == 3;
      if (rank == 3)
        stk_dump_add_local (stk_dump_add_frame (thread, "read_shard", "/srv/a.py", NULL, 9, FALSE),
                            "path", "\x1b[2J", TRUE);
      else
        stk_dump_add_frame (thread, "all_reduce", "torch/distributed/distributed_c10d.py", NULL, 5,
                            FALSE);
      stk_dump_add_frame (thread, "main", "/srv/a.py", NULL, rank == 3 ? 20 : 21, FALSE);
    }
  return capture;
}

static void
test_stack_groups (void)
{
  g_autoptr (StkCapture) capture = dump_job_with_stuck_rank ();
  g_autoptr (StkStackGroups) merged = stk_stack_groups_new (capture);
  StkStackGroup **groups = (StkStackGroup **) merged->groups->pdata;
  g_autofree char *text = stk_stack_groups_to_text (merged);

  g_assert_cmpuint (merged->groups->len, ==, 3);
  g_assert_true (groups[0]->odd && !groups[1]->odd && !groups[1]->parked && groups[2]->parked);
  g_assert_true (
      g_str_has_prefix (text, "Ranks 0-2, 4-7 are in `all_reduce`; rank 3 is in `read_shard`.\n"
                              "\n"
                              "Rank 3 in read_shard\n"
                              "  Rank 3, process 103, thread MainThread: running, holds the GIL\n"
                              "    read_shard (a.py:9)\n"
                              "        path = \\x1b[2J\n"
                              "    main (a.py:20)\n"));
}

static void
test_one_dump_only_hints_at_a_hang (void)
{
  g_autoptr (StkCapture) capture = dump_job_with_stuck_rank ();
  g_autoptr (StkAnalysis) analysis = stk_analyse (capture);
  const StkFinding *finding = g_ptr_array_index (analysis->findings, 0);

  g_assert_cmpstr (finding->rule->name, ==, "hang");
  g_assert_cmpint (finding->severity, ==, STK_SEVERITY_INFO);
  g_assert_cmpstr (finding->function, ==, "read_shard");
  g_assert_cmpuint (finding->function_id, ==, STK_NONE);
}

int
main (int argc, char **argv)
{
  /* Away from the user's own table. */
  g_setenv ("XDG_CONFIG_HOME", "/nonexistent", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/overview", test_overview);
  g_test_add_func ("/analysis/parked-threads", test_parked_threads);
  g_test_add_func ("/analysis/traced-ranks", test_traced_ranks);
  g_test_add_func ("/analysis/any-profile", test_any_profile);
  g_test_add_func ("/analysis/stack-groups", test_stack_groups);
  g_test_add_func ("/analysis/one-dump", test_one_dump_only_hints_at_a_hang);
  return g_test_run ();
}
