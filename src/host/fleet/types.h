/* The types that the public and the private headers of hosts and sources both need. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  STK_HOST_CONNECTING,
  STK_HOST_READY,
  STK_HOST_FAILED,
} StkHostState;

#define STK_TYPE_HOST (stk_host_get_type ())
G_DECLARE_FINAL_TYPE (StkHost, stk_host, STK, HOST, GObject)

#define STK_TYPE_SOURCE (stk_source_get_type ())
G_DECLARE_FINAL_TYPE (StkSource, stk_source, STK, SOURCE, GObject)
