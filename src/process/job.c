#include "process/job.h"

#include <glib/gi18n.h>

StkJob *
stk_job_ref (StkJob *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_rc_box_acquire (self);
}

static void
clear_job (gpointer data)
{
  StkJob *self = data;

  g_free (self->id);
  g_free (self->name);
  g_ptr_array_unref (self->processes);
}

void
stk_job_unref (StkJob *self)
{
  g_return_if_fail (self != NULL);

  g_rc_box_release_full (self, clear_job);
}

static const StkProcess *
process_at (const StkJob *self, guint index)
{
  return g_ptr_array_index (self->processes, index);
}

/* The range of `top` and all under it: everything for NULL, and empty if `top` is not in the
 * job. */
static void
find_subtree (const StkJob *self, const StkProcess *top, guint *start, guint *end)
{
  *start = 0;
  *end = self->processes->len;
  if (top == NULL)
    return;
  if (!g_ptr_array_find_with_equal_func (self->processes, top, stk_process_equal, start))
    {
      *start = *end;
      return;
    }
  for (*end = *start + 1; *end < self->processes->len; ++*end)
    if (process_at (self, *end)->depth <= process_at (self, *start)->depth)
      return;
}

GPtrArray *
stk_job_list_targets (const StkJob *self, const StkProcess *process)
{
  GPtrArray *targets = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_process_unref);
  guint start, end;

  g_return_val_if_fail (self != NULL, NULL);

  find_subtree (self, process, &start, &end);
  for (guint i = start; i < end; i++)
    if (process_at (self, i)->role != STK_ROLE_LAUNCHER
        && process_at (self, i)->role != STK_ROLE_HELPER)
      g_ptr_array_add (targets, stk_process_ref (self->processes->pdata[i]));
  if (targets->len == 0)
    for (guint i = start; i < end; i++)
      g_ptr_array_add (targets, stk_process_ref (self->processes->pdata[i]));
  return targets;
}

/* Other launchers set RANK too, so this looks at a variable that only torchrun sets. */
static gboolean
is_run_by_torchrun (const StkJob *self)
{
  return stk_process_getenv (process_at (self, 0), "TORCHELASTIC_RUN_ID") != NULL;
}

const char *
stk_job_get_kind_label (const StkJob *self)
{
  static const char *const labels[][2] = {
    { "mpi", "MPI" },
    { "slurm", "Slurm" },
    { "horovod", "Horovod" },
    { "ray", "Ray" },
    { "vllm", "vLLM" },
    { "sglang", "SGLang" },
    { "kubernetes", "Kubernetes" },
    { "uwsgi", "uWSGI" },
    { "celery", "Celery" },
    { "group", N_ ("Related processes") },
    { "process", N_ ("Process") },
  };

  g_return_val_if_fail (self != NULL, NULL);

  if (g_str_equal (self->kind, "torchrun") && !is_run_by_torchrun (self))
    return _ ("Distributed job");
  for (guint i = 0; i < G_N_ELEMENTS (labels); i++)
    if (g_str_equal (self->kind, labels[i][0]))
      return gettext (labels[i][1]);
  return self->kind;
}
