#include "config.h"

#include "host/fleet/permission.h"

#include <glib/gi18n.h>

static StkPermission
find_obstacle (const StkAccess *access)
{
  if (!access->same_user)
    return STK_PERMISSION_OTHER_USER;
  if (!access->readable)
    return STK_PERMISSION_PROTECTED;
  if (access->yama_scope == 2)
    return STK_PERMISSION_YAMA_ADMIN;
  if (access->yama_scope == 1 && !access->yama_exception)
    return STK_PERMISSION_YAMA_ANCESTORS;
  return STK_PERMISSION_ALLOWED;
}

StkPermission
stk_permission_decide (const StkAccess *access)
{
  StkPermission obstacle;

  g_return_val_if_fail (access != NULL, STK_PERMISSION_ALLOWED);

  obstacle = access->capable ? STK_PERMISSION_ALLOWED : find_obstacle (access);
  if (access->yama_scope >= 3)
    return STK_PERMISSION_YAMA_NEVER;
  if (obstacle != STK_PERMISSION_ALLOWED && !access->could_be)
    return STK_PERMISSION_NO_CAPABILITY;
  if (access->refused_as_root)
    return STK_PERMISSION_REFUSED_AS_ROOT;
  return obstacle;
}

gboolean
stk_permission_unlock_helps (StkPermission permission)
{
  return permission > STK_PERMISSION_ALLOWED && permission <= STK_PERMISSION_OTHER_USER;
}

gboolean
stk_permission_sysctl_helps (StkPermission permission)
{
  return permission == STK_PERMISSION_YAMA_ANCESTORS || permission == STK_PERMISSION_YAMA_ADMIN;
}

const char *
stk_permission_explain (StkPermission permission)
{
  switch (permission)
    {
    case STK_PERMISSION_YAMA_ANCESTORS:
      return _ ("This system lets a program read only the processes that it started itself "
                "(kernel.yama.ptrace_scope is 1).");
    case STK_PERMISSION_YAMA_ADMIN:
      return _ ("This system lets only administrators read a running process "
                "(kernel.yama.ptrace_scope is 2).");
    case STK_PERMISSION_PROTECTED:
      return _ ("The process has changed its privileges or protected its memory, so only an "
                "administrator may read it.");
    case STK_PERMISSION_OTHER_USER:
      return _ ("The process belongs to another user, so only an administrator may read it.");
    case STK_PERMISSION_REFUSED_AS_ROOT:
      return _ ("The system refused even root, so authenticating will not help. Look in the audit "
                "log for a denial by SELinux or AppArmor.");
    case STK_PERMISSION_NO_CAPABILITY:
      return _ (
          "Nobody here may read this process, not even root, because the container lacks "
          "CAP_SYS_PTRACE. Start it with “--cap-add SYS_PTRACE”, or record from the container’s host. For a pod, add SYS_PTRACE to its capabilities, or add “+debug” to the address to go through a debug container, which stays until the pod ends.");
    case STK_PERMISSION_YAMA_NEVER:
      return _ ("This system lets nobody read a running process, not even root "
                "(kernel.yama.ptrace_scope is 3). An administrator has to lower that setting and "
                "restart the machine.");
    case STK_PERMISSION_ALLOWED:
    default:
      return NULL;
    }
}

const char *
stk_permission_sysctl_warning (void)
{
  return _ ("This loosens the whole system: any program can then read the memory of every other "
            "program of the same user, including passwords and keys.");
}
