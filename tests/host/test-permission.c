#include "host/fleet/permission.h"

#define NO_YAMA (-1)

/* `expected` is for a kernel without Yama, then for scopes 0 to 3. */
static void
check (StkAccess access, const StkPermission expected[5])
{
  for (access.yama_scope = NO_YAMA; access.yama_scope <= 3; access.yama_scope++)
    g_assert_cmpint (stk_permission_decide (&access), ==, expected[access.yama_scope + 1]);
}

#define CHECK(access, none, zero, one, two)                                                        \
  check (access,                                                                                   \
         (StkPermission[]){ STK_PERMISSION_##none, STK_PERMISSION_##zero, STK_PERMISSION_##one,    \
                            STK_PERMISSION_##two, STK_PERMISSION_YAMA_NEVER })

static void
test_own_process (void)
{
  StkAccess access = { .could_be = TRUE, .same_user = TRUE, .readable = TRUE };

  CHECK (access, ALLOWED, ALLOWED, YAMA_ANCESTORS, YAMA_ADMIN);
  access.yama_exception = TRUE;
  CHECK (access, ALLOWED, ALLOWED, ALLOWED, YAMA_ADMIN);
  access.readable = FALSE;
  CHECK (access, PROTECTED, PROTECTED, PROTECTED, PROTECTED);
}

static void
test_other_user (void)
{
  StkAccess access = { .could_be = TRUE };

  CHECK (access, OTHER_USER, OTHER_USER, OTHER_USER, OTHER_USER);
  access.capable = TRUE;
  CHECK (access, ALLOWED, ALLOWED, ALLOWED, ALLOWED);
  access.refused_as_root = TRUE;
  CHECK (access, REFUSED_AS_ROOT, REFUSED_AS_ROOT, REFUSED_AS_ROOT, REFUSED_AS_ROOT);
}

static void
test_container (void)
{
  StkAccess access = { 0 };

  CHECK (access, NO_CAPABILITY, NO_CAPABILITY, NO_CAPABILITY, NO_CAPABILITY);
  access.same_user = access.readable = TRUE;
  CHECK (access, ALLOWED, ALLOWED, NO_CAPABILITY, NO_CAPABILITY);
}

static void
test_remedies (void)
{
  static const struct
  {
    gboolean unlock;
    gboolean sysctl;
  } helps[STK_PERMISSION_YAMA_NEVER + 1] = {
    [STK_PERMISSION_YAMA_ANCESTORS] = { TRUE, TRUE },
    [STK_PERMISSION_YAMA_ADMIN] = { TRUE, TRUE },
    [STK_PERMISSION_PROTECTED] = { TRUE, FALSE },
    [STK_PERMISSION_OTHER_USER] = { TRUE, FALSE },
  };

  for (StkPermission each = STK_PERMISSION_ALLOWED; each <= STK_PERMISSION_YAMA_NEVER; each++)
    {
      g_assert_cmpint (stk_permission_unlock_helps (each), ==, helps[each].unlock);
      g_assert_cmpint (stk_permission_sysctl_helps (each), ==, helps[each].sysctl);
      g_assert_cmpint (stk_permission_explain (each) == NULL, ==, each == STK_PERMISSION_ALLOWED);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/permission/own-process", test_own_process);
  g_test_add_func ("/permission/other-user", test_other_user);
  g_test_add_func ("/permission/container", test_container);
  g_test_add_func ("/permission/remedies", test_remedies);
  return g_test_run ();
}
