#include "agent/agent.h"

#define COMMON_FLAGS (STK_RUN_BLOCKING | STK_RUN_NATIVE)
#define RECORD_FLAGS                                                                               \
  (COMMON_FLAGS | STK_RUN_IDLE | STK_RUN_GIL | STK_RUN_SVG | STK_RUN_SUBPROCESSES                  \
   | STK_RUN_CLOCKS_ONLY | STK_RUN_SEGMENTS)
#define DUMP_FLAGS (COMMON_FLAGS | STK_RUN_LOCALS)

_Static_assert(STK_N_RUN_VALUES * 8 <= STK_MAX_REQUEST, "a run must fit in a request");

bool
request_parse_header (Request *request, const uint8_t *header)
{
  *request = (Request){
    .size = stk_wire_get (header, 4),
    .type = header[4],
    .id = stk_wire_get (header + 5, 4),
  };

  switch (request->type)
    {
    case STK_REQUEST_HELLO:
    case STK_REQUEST_PING:
    case STK_REQUEST_STOP:
      return request->size == 0;
    case STK_REQUEST_LIST:
      return request->size == 8;
    case STK_REQUEST_RECORD:
    case STK_REQUEST_DUMP:
      return request->size == STK_N_RUN_VALUES * 8;
    default:
      return false;
    }
}

static bool
within (uint64_t value, uint64_t least, uint64_t most)
{
  return value >= least && value <= most;
}

bool
request_parse_body (Request *request, const uint8_t *body)
{
  const uint64_t *values = request->values;
  bool record = request->type == STK_REQUEST_RECORD;
  uint64_t allowed_flags = record ? RECORD_FLAGS : DUMP_FLAGS;

  for (size_t i = 0; i < request->size / 8; i++)
    request->values[i] = stk_wire_get (body + 8 * i, 8);
  if (!record && request->type != STK_REQUEST_DUMP)
    return true;

  return within (values[STK_VALUE_PID], 1, STK_MAX_PID)
         && values[STK_VALUE_PROGRAM] < STK_N_PROGRAMS
         && (values[STK_VALUE_FLAGS] & ~allowed_flags) == 0
         && (values[STK_VALUE_FLAGS] & COMMON_FLAGS) != STK_RUN_NATIVE
         && within (values[STK_VALUE_RATE], record ? 1 : 0, record ? STK_MAX_RATE : 0)
         && within (values[STK_VALUE_DURATION_MS], 0, record ? STK_MAX_DURATION_MS : 0)
         && within (values[STK_VALUE_PATIENCE_MS], 1, STK_MAX_PATIENCE_MS);
}
