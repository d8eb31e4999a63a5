#include "process/kin.h"

#include "process/command.h"

static const char *const rank_launchers[] = {
  "torchrun",   "torch.distributed.run",      "torch.distributed.launch",
  "deepspeed",  "deepspeed.launcher.launch",  "accelerate",
  "horovodrun", "accelerate.commands.launch", NULL,
};

/* The children of these programs belong neither to them nor to one another. */
static const char *const supervisors[] = {
  "supervisord", "circusd",     "honcho",           "pytest",     "py.test", "unittest", "tox",
  "nox",         "jupyter-lab", "jupyter-notebook", "jupyterhub", "ipython", "ipython3", "xonsh",
  "terminator",  "guake",       "spyder",           "conda",      "pipenv",  "poetry",   "hatch",
  "pdm",         NULL,
};

const char *const *
stk_kin_get_command (const StkKin *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return (const char *const *) self->process->command;
}

gboolean
stk_kin_is_forked (const StkKin *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return (self->process->flags & STK_PROCESS_FORKED) != 0;
}

gboolean
stk_kin_is_rank_launcher (const StkKin *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_strv_contains (rank_launchers, self->process->name);
}

gboolean
stk_kin_follows_ancestor (const StkKin *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  const StkProcess *process = self->process;
  const StkProcess *ancestor = self->ancestor != NULL ? self->ancestor->process : NULL;

  if (ancestor == NULL)
    return FALSE;
  if (ancestor->pid == process->ppid
      && (stk_kin_is_forked (self) || stk_command_is_spawned (stk_kin_get_command (self))
          || stk_command_is_helper (stk_kin_get_command (self))
          || stk_command_is_part_of_server (stk_kin_get_command (self))))
    return TRUE;
  if (stk_kin_is_rank_launcher (self->ancestor))
    return TRUE;
  if (g_strv_contains (supervisors, ancestor->name))
    return FALSE;
  if (self->rank.kind != NULL && stk_rank_equal (&self->rank, &self->ancestor->rank))
    return TRUE;
  if (g_str_equal (process->name, ancestor->name) && !g_str_has_prefix (process->name, "python"))
    return TRUE;
  return process->pgrp == ancestor->pgrp && g_strcmp0 (process->cwd, ancestor->cwd) == 0
         && g_strcmp0 (process->runtime_prefix, ancestor->runtime_prefix) == 0;
}
