#include "process/role.h"

static const char *const names[] = { NULL, "main", "launcher", "rank", "worker", "helper" };

const char *
stk_role_to_string (StkRole role)
{
  return names[role];
}

StkRole
stk_role_from_string (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_strcmp0 (name, names[i]) == 0)
      return i;
  return STK_ROLE_UNKNOWN;
}
