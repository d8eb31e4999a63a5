/* What a process is within its job. */
#pragma once

#include <glib.h>

typedef enum
{
  STK_ROLE_UNKNOWN,
  STK_ROLE_MAIN,
  STK_ROLE_LAUNCHER,
  STK_ROLE_RANK,
  STK_ROLE_WORKER,
  STK_ROLE_HELPER,
} StkRole;

/* The names used in JSON. An unknown role is NULL. */
const char *stk_role_to_string (StkRole role);
StkRole stk_role_from_string (const char *name);
