#include "host/error.h"

GQuark
stk_host_error_quark (void)
{
  return g_quark_from_static_string ("stk-host-error");
}
