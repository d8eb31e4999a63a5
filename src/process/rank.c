#include "process/rank.h"

#include "base/text.h"

#include <string.h>

/* Beyond any job, and small enough to compute with. */
#define MAX_NUMBER (1 << 24)

enum
{
  RANK,
  LOCAL_RANK,
  SIZE,
  FIRST_OF_JOB,
  N_VARIABLES = FIRST_OF_JOB + 3,
};

static const struct
{
  const char *kind;
  const char *variables[N_VARIABLES];
} launchers[STK_N_RANK_SOURCES] = {
  [STK_RANK_OF_TORCH] = { "torchrun",
                          { "RANK", "LOCAL_RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT",
                            "TORCHELASTIC_RUN_ID" } },
  [STK_RANK_OF_HOROVOD] = { "horovod",
                            { "HOROVOD_RANK", "HOROVOD_LOCAL_RANK", "HOROVOD_SIZE",
                              "HOROVOD_GLOO_RENDEZVOUS_ADDR", "HOROVOD_GLOO_RENDEZVOUS_PORT" } },
  [STK_RANK_OF_OPEN_MPI] = { "mpi",
                             { "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_RANK",
                               "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE" } },
  [STK_RANK_OF_MPICH] = { "mpi",
                          { "PMI_RANK", "MPI_LOCALRANKID", "PMI_SIZE", "SLURM_JOB_ID",
                            "SLURM_STEP_ID" } },
  [STK_RANK_OF_SLURM] = { "slurm",
                          { "SLURM_PROCID", "SLURM_LOCALID", "SLURM_NTASKS", "SLURM_JOB_ID",
                            "SLURM_STEP_ID" } },
  [STK_RANK_OF_NODE] = { "torchrun",
                         { "NODE_RANK", "LOCAL_RANK", "WORLD_SIZE", "MASTER_ADDR",
                           "MASTER_PORT" } },
  [STK_RANK_OF_POD] = { "kubernetes", { "JOB_COMPLETION_INDEX" } },
};

static int
read_number (const StkProcess *process, const char *name)
{
  const char *text = name != NULL ? stk_process_getenv (process, name) : NULL;
  guint64 number;

  return text != NULL && g_ascii_string_to_unsigned (text, 10, 0, MAX_NUMBER, &number, NULL)
             ? (int) number
             : -1;
}

static char *
dup_job (const StkProcess *process, const char *const *variables)
{
  GString *job = g_string_new (NULL);

  for (guint i = FIRST_OF_JOB; i < N_VARIABLES && variables[i] != NULL; i++)
    {
      const char *value = stk_process_getenv (process, variables[i]);

      if (value != NULL)
        g_string_append_printf (job, "%s\n", value);
    }
  return g_string_free (job, job->len == 0);
}

/* Slurm also numbers a batch script and an interactive shell, and so all that they start. */
static gboolean
is_slurm_task (const StkProcess *process)
{
  return read_number (process, "SLURM_STEP_ID") >= 0 && read_number (process, "SLURM_NTASKS") != 1;
}

/* The pods of an indexed Job have the host names JOB-0, JOB-1 and so on. */
static char *
dup_job_of_pod (const StkProcess *process, int index)
{
  const char *host = stk_process_getenv (process, "HOSTNAME");
  g_autofree char *ending = g_strdup_printf ("-%d", index);

  return host != NULL && g_str_has_suffix (host, ending)
             ? g_strndup (host, strlen (host) - strlen (ending))
             : NULL;
}

StkRank
stk_rank_read (const StkProcess *process, StkRankSource source)
{
  const char *const *variables;
  int rank;

  g_return_val_if_fail (source < STK_N_RANK_SOURCES, STK_NO_RANK);

  variables = launchers[source].variables;
  rank = read_number (process, variables[RANK]);
  if (rank < 0 || (source == STK_RANK_OF_SLURM && !is_slurm_task (process)))
    return STK_NO_RANK;
  return (StkRank){
    .kind = launchers[source].kind,
    .rank = rank,
    .local_rank = read_number (process, variables[LOCAL_RANK]),
    .world_size = read_number (process, variables[SIZE]),
    .job = source == STK_RANK_OF_POD ? dup_job_of_pod (process, rank)
                                     : dup_job (process, variables),
  };
}

void
stk_rank_set (StkRank *self, const StkRank *other)
{
  char *job;

  g_return_if_fail (self != NULL && other != NULL);

  job = g_strdup (other->job);
  g_free (self->job);
  *self = *other;
  self->job = job;
}

void
stk_rank_clear (StkRank *self)
{
  g_return_if_fail (self != NULL);

  stk_rank_set (self, &STK_NO_RANK);
}

gboolean
stk_rank_equal (const StkRank *a, const StkRank *b)
{
  g_return_val_if_fail (a != NULL, FALSE);
  g_return_val_if_fail (b != NULL, FALSE);

  return g_strcmp0 (a->kind, b->kind) == 0 && a->rank == b->rank && a->local_rank == b->local_rank
         && a->world_size == b->world_size && g_strcmp0 (a->job, b->job) == 0;
}

static gboolean
is_rank_variable (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (launchers); i++)
    for (guint j = 0; j < N_VARIABLES; j++)
      if (g_strcmp0 (launchers[i].variables[j], name) == 0)
        return TRUE;
  return g_str_has_prefix (name, "RAY_") || g_str_equal (name, "GROUP_RANK");
}

GStrv
stk_process_dup_rank_variables (const StkProcess *self)
{
  g_autoptr (GStrvBuilder) found = g_strv_builder_new ();

  g_return_val_if_fail (self != NULL, NULL);

  for (char **entry = self->environment; entry != NULL && *entry != NULL; entry++)
    {
      g_autofree char *name = g_strndup (*entry, strcspn (*entry, "="));
      g_autofree char *printable = stk_text_printable (*entry);

      if (is_rank_variable (name))
        g_strv_builder_add (found, printable);
    }
  return g_strv_builder_end (found);
}
