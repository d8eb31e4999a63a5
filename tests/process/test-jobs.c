#include "listing.h"
#include "process/command.h"

#define TORCH(rank) "RANK=" #rank " LOCAL_RANK=" #rank " WORLD_SIZE=2 MASTER_ADDR=n1 MASTER_PORT=1"

#define assert_jobs(listing, expected)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *described = listing_describe_jobs (listing);                                  \
    g_assert_cmpstr (described, ==, expected);                                                     \
  }                                                                                                \
  G_STMT_END

static void
move_to (StkProcess *process, const char *host)
{
  g_free (process->host);
  process->host = g_strdup (host);
}

static StkProcess *
retitle (StkProcess *process, const char *title)
{
  g_strfreev (process->command);
  process->command = g_strsplit (title, "\n", -1);
  return process;
}

static GPtrArray *
new_torchrun (void)
{
  GPtrArray *all = listing_new ();

  listing_add (all, 10, 1, "python3 /usr/bin/torchrun train.py", NULL);
  listing_fork (all, 14, listing_add (all, 11, 10, "python3 -u train.py", TORCH (1)));
  listing_fork (all, 13, listing_add (all, 12, 10, "python3 -u train.py", TORCH (0)));
  listing_add (all, 15, 12, "python3 -c 'from multiprocessing.resource_tracker import main'",
               TORCH (0));
  return all;
}

static void
test_ranks_with_workers (void)
{
  g_autoptr (GPtrArray) all = new_torchrun ();

  assert_jobs (all,
               "torchrun train.py: 12=rank0 .13=worker .15=helper 11=rank1 .14=worker 10=launcher");
}

static void
assert_pids (GPtrArray *owned, const char *expected)
{
  g_autoptr (GPtrArray) processes = owned;
  g_autoptr (GString) pids = g_string_new (NULL);

  for (guint i = 0; i < processes->len; i++)
    g_string_append_printf (pids, "%s%d", i > 0 ? " " : "",
                            ((StkProcess *) processes->pdata[i])->pid);
  g_assert_cmpstr (pids->str, ==, expected);
}

static void
test_targets (void)
{
  g_autoptr (GPtrArray) all = new_torchrun ();
  g_autoptr (GPtrArray) jobs = stk_jobs_group (all);
  const StkJob *job = jobs->pdata[0];

  assert_pids (stk_job_list_targets (job, NULL), "12 13 11 14");
  assert_pids (stk_job_list_targets (job, job->processes->pdata[0]), "12 13");
  assert_pids (stk_job_list_targets (job, all->pdata[0]), "10");
}

static void
test_id_outlasts_a_rank (void)
{
  g_autoptr (GPtrArray) all = new_torchrun ();
  g_autoptr (GPtrArray) before = stk_jobs_group (all);
  g_autoptr (GPtrArray) after = NULL;

  g_ptr_array_set_size (all, 3);
  after = stk_jobs_group (all);
  g_assert_cmpstr (((StkJob *) before->pdata[0])->id, ==, ((StkJob *) after->pdata[0])->id);
}

static void
test_unreadable_ranks (void)
{
  g_autoptr (GPtrArray) all = new_torchrun ();

  for (guint i = 0; i < all->len; i++)
    {
      StkProcess *process = all->pdata[i];

      g_clear_pointer (&process->exe, g_free);
      g_clear_pointer (&process->environment, g_strfreev);
    }
  retitle (all->pdata[2], "a title of its own");
  assert_jobs (
      all,
      "torchrun train.py: 10=launcher .11=worker ..14=worker .12=worker ..13=worker ..15=helper");
}

static void
test_siblings_without_launcher (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 20, 5, "python3 train.py", TORCH (0));
  listing_add (all, 21, 6, "python3 train.py", TORCH (1));
  assert_jobs (all, "torchrun train.py: 20=rank0 21=rank1");
}

static void
test_two_runs (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 20, 5, "python3 a.py", NULL);
  listing_add (all, 21, 5, "python3 a.py", NULL);
  listing_add (all, 30, 6, "python3 b.py", "PMI_RANK=0 PMI_SIZE=2");
  listing_add (all, 31, 7, "python3 b.py", "PMI_RANK=1 PMI_SIZE=2");
  listing_add (all, 32, 7, "python3 b.py", "PMI_RANK=0 PMI_SIZE=2");
  listing_add (all, 33, 6, "python3 b.py", "PMI_RANK=1 PMI_SIZE=2");
  assert_jobs (all, "mpi b.py: 30=rank0 33=rank1\n"
                    "mpi b.py: 32=rank0 31=rank1\n"
                    "process a.py: 20=main\n"
                    "process a.py: 21=main");
}

static void
test_across_hosts (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 10, 1, "python3 -m torch.distributed.run train.py", NULL);
  listing_add (all, 11, 10, "python3 train.py", TORCH (1));
  move_to (listing_add (all, 10, 1, "python3 -m torch.distributed.run train.py", NULL), "b");
  move_to (listing_add (all, 11, 10, "python3 train.py", TORCH (0)), "b");
  assert_jobs (all, "torchrun train.py: 11=rank0 11=rank1 10=launcher 10=launcher");
}

static void
test_slurm (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

#define STEP "SLURM_JOB_ID=7 SLURM_NTASKS=2 SLURM_STEP_ID="
  listing_add (all, 10, 1, "python3 a.py", STEP "0 SLURM_PROCID=0");
  listing_add (all, 11, 1, "python3 a.py", STEP "0 SLURM_PROCID=1");
  listing_add (all, 20, 2, "python3 /usr/bin/torchrun b.py", STEP "1 SLURM_PROCID=0");
  listing_add (all, 21, 20, "python3 b.py", STEP "1 SLURM_PROCID=0 " TORCH (0));
  listing_add (all, 22, 20, "python3 b.py", STEP "1 SLURM_PROCID=0 " TORCH (1));
  listing_add (all, 30, 3, "python3 batch.py", "SLURM_JOB_ID=7 SLURM_PROCID=0");
  assert_jobs (all, "slurm a.py: 10=rank0 11=rank1\n"
                    "torchrun b.py: 21=rank0 22=rank1 20=launcher\n"
                    "process batch.py: 30=main");
}

static void
test_nested_launchers (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 9, 1, "python3 /usr/bin/deepspeed train.py", "RANK=0");
  listing_add (all, 10, 9, "python3 -m deepspeed.launcher.launch train.py", "RANK=0");
  listing_add (all, 11, 10, "sh run.sh", TORCH (0));
  listing_add (all, 12, 11, "python3 train.py", TORCH (0));
  assert_jobs (all, "torchrun train.py: 12=rank0 10=launcher 9=launcher");
}

#define LIGHTNING(node, local, size)                                                               \
  "MASTER_ADDR=n1 MASTER_PORT=1 NODE_RANK=" #node " LOCAL_RANK=" #local " WORLD_SIZE=" #size
#define SPAWNED "python3 -c 'from multiprocessing.spawn import spawn_main'"

static void
test_lightning (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_fork (all, 13, listing_add (all, 10, 1, "python3 train.py", "PATH=/bin"));
  listing_fork (all, 14, listing_add (all, 11, 10, "python3 /srv/train.py", LIGHTNING (0, 1, 3)));
  listing_add (all, 12, 10, "python3 /srv/train.py", LIGHTNING (0, 2, 3));
  listing_add (all, 15, 10, SPAWNED, LIGHTNING (0, 0, 3));
  listing_add (all, 16, 12, SPAWNED, LIGHTNING (0, 2, 3));
  listing_add (all, 17, 10, "python3 -m wandb service", LIGHTNING (0, 0, 3));
  assert_jobs (all, "torchrun train.py: 10=rank0 .13=worker .15=worker .17=worker 11=rank1 "
                    ".14=worker 12=rank2 .16=worker");
}

/* srun numbers the nodes. The last rank of the second has ended. */
static void
test_lightning_on_two_nodes (void)
{
  g_autoptr (GPtrArray) all = listing_new ();
  StkProcess *second;

#define NODE(n) "SLURM_JOB_ID=7 SLURM_NTASKS=2 SLURM_STEP_ID=0 SLURM_PROCID=" #n " "
  listing_add (all, 10, 1, "python3 -m app", NODE (0));
  listing_add (all, 11, 10, "python3 -m app.__main__", NODE (0) LIGHTNING (0, 1, 6));
  listing_add (all, 12, 10, "python3 -m app.__main__", NODE (0) LIGHTNING (0, 2, 6));
  move_to (second = listing_add (all, 20, 1, "python3 -m app", NODE (1)), "b");
  move_to (listing_add (all, 21, 20, "python3 -m app.__main__", NODE (1) LIGHTNING (1, 1, 6)), "b");
  listing_fork (all, 22, second);
  assert_jobs (all, "torchrun app: 10=rank0 11=rank1 12=rank2 20=rank3 .22=worker 21=rank4");
}

static void
test_parent_of_all_local_ranks_is_no_rank (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 10, 1, "python3 start.py train.py", "PATH=/bin");
  listing_add (all, 11, 10, "python3 train.py", LIGHTNING (0, 0, 2))->pgrp = 10;
  listing_add (all, 12, 10, "python3 train.py", LIGHTNING (0, 1, 2))->pgrp = 10;
  assert_jobs (all, "torchrun train.py: 11=rank0 12=rank1 10=launcher");
}

static void
test_loaders_of_a_rank_that_numbered_itself (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 10, 1, "python3 train.py", NULL);
  listing_add (all, 11, 10, SPAWNED, NULL);
  listing_add (all, 12, 11, SPAWNED, TORCH (1));
  listing_add (all, 13, 11, SPAWNED, TORCH (1));
  assert_jobs (all, "multiprocessing train.py: 10=main .11=worker ..12=worker ..13=worker");
}

static void
test_inherited_rank (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

#define MPI(rank) " OMPI_COMM_WORLD_SIZE=3 PMIX_NAMESPACE=9 OMPI_COMM_WORLD_RANK=" #rank
  listing_add (all, 10, 5, "python3 a.py", "RANK=0 WORLD_SIZE=2" MPI (0));
  listing_fork (all, 12, listing_add (all, 11, 5, "python3 a.py", "RANK=0 WORLD_SIZE=2" MPI (1)));
  move_to (listing_add (all, 13, 5, "python3 a.py", "RANK=1 WORLD_SIZE=2" MPI (2)), "b");
  assert_jobs (all, "mpi a.py: 10=rank0 11=rank1 .12=worker 13=rank2");
}

/* Lists `count` processes from `first` on, and tells `known` what that shows. */
static void
list_part (GPtrArray *all, guint first, guint count, GPtrArray *known)
{
  g_autoptr (GPtrArray) part = g_ptr_array_new ();

  for (guint i = first; i < first + count; i++)
    g_ptr_array_add (part, all->pdata[i]);
  g_ptr_array_unref (stk_jobs_group (part));
  for (guint i = first; i < first + count; i++)
    if (i < known->len)
      stk_process_update_role (known->pdata[i], all->pdata[i]);
    else
      g_ptr_array_add (known, stk_process_copy (all->pdata[i]));
}

static void
test_roles_are_those_of_the_whole_job (void)
{
  g_autoptr (GPtrArray) all = listing_new ();
  g_autoptr (GPtrArray) known = listing_new ();

  listing_add (all, 10, 5, "python3 a.py", "RANK=2 WORLD_SIZE=3" MPI (0));
  listing_fork (all, 12, listing_add (all, 11, 5, "python3 a.py", "RANK=2 WORLD_SIZE=3" MPI (1)));
  list_part (all, 0, 1, known);
  list_part (all, 0, 3, known);
  for (guint survivor = 0; survivor < 3; survivor++)
    list_part (all, survivor, 1, known);

  g_assert_cmpint (((StkProcess *) known->pdata[0])->rank, ==, 0);
  g_assert_cmpint (((StkProcess *) known->pdata[1])->rank, ==, 1);
  g_assert_cmpint (((StkProcess *) known->pdata[2])->role, ==, STK_ROLE_WORKER);
}

static void
test_one_job_in_each_task (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  for (int task = 0; task < 2; task++)
    {
      const char *node = task == 0 ? NODE (0) : NODE (1);
      int pid = 10 * (task + 1);

      listing_add (all, pid, 1, "python3 /usr/bin/torchrun a.py", node);
      for (int rank = 0; rank < 2; rank++)
        {
          g_autofree char *variables = g_strconcat (node, rank == 0 ? TORCH (0) : TORCH (1), NULL);

          listing_add (all, pid + 1 + rank, pid, "python3 a.py", variables);
        }
    }
  assert_jobs (all, "torchrun a.py: 11=rank0 12=rank1 10=launcher\n"
                    "torchrun a.py: 21=rank0 22=rank1 20=launcher");
}

static StkProcess *
add_titled (GPtrArray *all, int pid, int ppid, const char *title)
{
  return retitle (listing_add (all, pid, ppid, "python3", NULL), title);
}

static void
test_vllm (void)
{
  g_autoptr (GPtrArray) all = listing_new ();
  g_autoptr (GPtrArray) jobs = NULL;

  listing_add (all, 10, 1, "python3 /usr/bin/vllm serve", NODE (0));
  add_titled (all, 11, 10, "VLLM::EngineCore_DP0");
  add_titled (all, 12, 10, "VLLM::EngineCore_DP1");
  add_titled (all, 13, 12, "VLLM::Worker_DP1_TP1_EP3");
  add_titled (all, 14, 12, "VLLM::Worker_DP1_TP0_EP2");
  add_titled (all, 15, 11, "VLLM::Worker_DP0_TP0_EP0");
  listing_fork (all, 17, add_titled (all, 16, 11, "VLLM::Worker_DP0_TP1_EP1"));
  assert_jobs (
      all,
      "vllm vllm: 15=rank0 16=rank1 .17=worker 14=rank2 13=rank3 10=main .11=worker .12=worker");
  jobs = stk_jobs_group (all);
  assert_pids (stk_job_list_targets (jobs->pdata[0], NULL), "15 16 17 14 13 10 11 12");

  g_ptr_array_set_size (all, 3);
  assert_jobs (all, "vllm vllm: 11=rank0 12=rank1 10=main");
  g_ptr_array_set_size (all, 2);
  assert_jobs (all, "slurm vllm: 10=rank0 .11=worker");
}

static void
test_sglang (void)
{
  static const char *const cases[][3] = {
    { "TP0", "TP1", "11=rank0 12=rank1" },
    { "DP1_TP0", "DP0_TP0", "12=rank0 11=rank1" },
    { "DP0_TP0_EP0", "DP1_TP1_EP1", "11=rank0 12=rank1" },
    { "PP1_MOE_DP0_TP0", "PP1_MOE_DP1_TP1", "11=rank2 12=rank3" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GPtrArray) all = listing_new ();
      g_autofree char *one = g_strconcat ("sglang::scheduler_", cases[i][0], NULL);
      g_autofree char *other = g_strconcat ("sglang::scheduler_", cases[i][1], NULL);
      g_autofree char *expected = g_strdup_printf (
          "sglang sglang.launch_server: %s 10=main .13=worker", cases[i][2]);

      listing_add (all, 10, 1, "python3 -m sglang.launch_server", NULL);
      add_titled (all, 11, 10, one);
      add_titled (all, 12, 10, other);
      add_titled (all, 13, 10, "sglang::detokenizer");
      assert_jobs (all, expected);
    }
}

static void
test_indexed_pods (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

#define POD(job, index) "HOSTNAME=" job "-" #index " JOB_COMPLETION_INDEX=" #index
  listing_fork (all, 11, listing_add (all, 10, 1, "python3 fit.py", POD ("one", 0)));
  move_to (listing_add (all, 20, 1, "python3 fit.py", POD ("two", 1)), "b");
  move_to (listing_add (all, 30, 1, "python3 fit.py", POD ("one", 1)), "c");
  move_to (listing_add (all, 31, 1, "python3 watch.py", POD ("one", 1)), "c");
  assert_jobs (all, "kubernetes fit.py: 10=rank0 .11=worker 30=rank1\n"
                    "process fit.py: 20=main\n"
                    "process watch.py: 31=main");
}

static void
test_pod_that_starts_ranks_is_no_rank (void)
{
  g_autoptr (GPtrArray) all = listing_new ();
  StkProcess *rank;

  listing_add (all, 10, 1, "python3 start.py", POD ("one", 0));
  listing_add (all, 11, 10, "python3 fit.py", POD ("one", 0) " " TORCH (0))->pgrp = 10;
  move_to (listing_add (all, 20, 1, "python3 start.py", POD ("one", 1)), "b");
  move_to (rank = listing_add (all, 21, 20, "python3 fit.py", POD ("one", 1) " " TORCH (1)), "b");
  rank->pgrp = 20;
  assert_jobs (all, "torchrun fit.py: 11=rank0 21=rank1 10=launcher 20=launcher");
}

static void
test_ray (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 5, 1, "raylet", NULL);
  retitle (listing_add (all, 10, 5, "python3", "RAY_JOB_ID=01"), "ray::Trainer.fit");
  retitle (listing_add (all, 11, 5, "python3", "RAY_JOB_ID=01"), "ray::IDLE");
  retitle (listing_add (all, 12, 5, "python3", "RAY_JOB_ID=02"), "ray::Actor");
  assert_jobs (all, "ray Ray: 10=worker 11=helper\nray Ray: 12=worker");
}

static void
test_servers (void)
{
  g_autoptr (GPtrArray) all = listing_new ();
  StkProcess *uwsgi = listing_add (all, 20, 1, "uwsgi-core --master", NULL);

  uwsgi->libpython = g_strdup ("/usr/lib/libpython3.11.so");
  listing_fork (all, 21, uwsgi)->libpython = g_strdup (uwsgi->libpython);
  listing_fork (all, 11,
                retitle (listing_add (all, 10, 1, "python3", NULL), "gunicorn: master [a]"));
  listing_fork (all, 31, listing_add (all, 30, 1, "python3 -m celery worker", NULL));
  listing_add (all, 40, 1, "vim python.txt", NULL);
  assert_jobs (all, "celery celery: 30=main .31=worker\n"
                    "gunicorn gunicorn: 10=launcher .11=worker\n"
                    "uwsgi uwsgi-core: 20=launcher .21=worker");
}

static void
test_started_programs (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_add (all, 10, 1, "python3 build.py", NULL);
  listing_add (all, 11, 10, "python3 step.py", NULL)->pgrp = 10;
  listing_add (all, 12, 10, "python3 daemon.py", NULL);
  listing_add (all, 20, 1, "python3 /usr/bin/supervisord", NULL);
  listing_add (all, 21, 20, "python3 service.py", NULL)->pgrp = 20;
  assert_jobs (all, "group build.py: 10=main .11=worker\n"
                    "process daemon.py: 12=main\n"
                    "process service.py: 21=main\n"
                    "process supervisord: 20=main");
}

static void
test_circle_of_parents (void)
{
  g_autoptr (GPtrArray) all = listing_new ();

  listing_fork (all, 11, listing_add (all, 10, 11, "python3 a.py", NULL));
  listing_add (all, 12, 12, "python3 b.py", "RANK=99999999999");
  assert_jobs (all, "process a.py: 10=main\nprocess a.py: 11=main\nprocess b.py: 12=main");
}

static void
test_names (void)
{
  static const char *const cases[][2] = {
    { "/opt/bin/python3.13t -u -X dev -W error x/train.py -m no", "train.py" },
    { "python -um http.server", "http.server" },
    { "python -mjson.tool", "json.tool" },
    { "python3 -c pass", "python3 -c" },
    { "python3 -i", "python3" },
    { "python3 -m", "python3" },
    { "python /srv/app/__main__.py", "app" },
    { "python 'a\nb.py'", "a\\nb.py" },
    { "pythonic x.py", "pythonic" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (GStrv) command = NULL;
      g_autofree char *name = NULL;

      g_shell_parse_argv (cases[i][0], NULL, &command, NULL);
      name = stk_command_dup_name ((const char *const *) command);
      g_assert_cmpstr (name, ==, cases[i][1]);
    }
}

static void
test_typed_lines (void)
{
  static const char *const cases[][3] = {
    { "python3 'a b.py' -v", "python3", "a b.py" },
    { "python3 train.py; echo done", "/bin/sh", "train.py" },
    { "cd ~ && python3 a.py>out/log", "/bin/sh", "a.py" },
    { "SEED=1 torchrun x", "/bin/sh", "torchrun" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (GStrv) command = stk_command_parse (cases[i][0]);
      g_autofree char *name = stk_command_dup_name ((const char *const *) command);

      g_assert_cmpstr (command[0], ==, cases[i][1]);
      g_assert_cmpstr (name, ==, cases[i][2]);
    }
  g_assert_null (stk_command_parse ("python3 'open"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/jobs/ranks-with-workers", test_ranks_with_workers);
  g_test_add_func ("/jobs/targets", test_targets);
  g_test_add_func ("/jobs/id-outlasts-a-rank", test_id_outlasts_a_rank);
  g_test_add_func ("/jobs/unreadable-ranks", test_unreadable_ranks);
  g_test_add_func ("/jobs/siblings-without-launcher", test_siblings_without_launcher);
  g_test_add_func ("/jobs/two-runs", test_two_runs);
  g_test_add_func ("/jobs/across-hosts", test_across_hosts);
  g_test_add_func ("/jobs/slurm", test_slurm);
  g_test_add_func ("/jobs/nested-launchers", test_nested_launchers);
  g_test_add_func ("/jobs/lightning", test_lightning);
  g_test_add_func ("/jobs/lightning-on-two-nodes", test_lightning_on_two_nodes);
  g_test_add_func ("/jobs/parent-of-all-local-ranks-is-no-rank",
                   test_parent_of_all_local_ranks_is_no_rank);
  g_test_add_func ("/jobs/loaders-of-a-rank-that-numbered-itself",
                   test_loaders_of_a_rank_that_numbered_itself);
  g_test_add_func ("/jobs/inherited-rank", test_inherited_rank);
  g_test_add_func ("/jobs/roles-are-those-of-the-whole-job", test_roles_are_those_of_the_whole_job);
  g_test_add_func ("/jobs/one-job-in-each-task", test_one_job_in_each_task);
  g_test_add_func ("/jobs/vllm", test_vllm);
  g_test_add_func ("/jobs/sglang", test_sglang);
  g_test_add_func ("/jobs/indexed-pods", test_indexed_pods);
  g_test_add_func ("/jobs/pod-that-starts-ranks-is-no-rank", test_pod_that_starts_ranks_is_no_rank);
  g_test_add_func ("/jobs/ray", test_ray);
  g_test_add_func ("/jobs/servers", test_servers);
  g_test_add_func ("/jobs/started-programs", test_started_programs);
  g_test_add_func ("/jobs/circle-of-parents", test_circle_of_parents);
  g_test_add_func ("/jobs/names", test_names);
  g_test_add_func ("/jobs/typed-lines", test_typed_lines);
  return g_test_run ();
}
