/* The libFuzzer target of the trace reader, and of the rules that then trust what it read. */
#include "analysis/summary/analyse.h"
#include "samplers/probe/adopt.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) chunks = g_bytes_new_static (data, size);
  g_autoptr (StkCapture) capture = stk_capture_new (STK_UNIT_SAMPLES);

  g_strfreev (stk_trace_read_variables (chunks));
  for (int rank = 0; rank < 2; rank++)
    {
      g_autoptr (StkTrace) trace = stk_trace_read (chunks, 100 + rank, STK_MODE_WALL);
      StkRecordedProcess *process = stk_recorded_process_new (stk_process_new (NULL, 100 + rank));

      process->mode = STK_MODE_WALL;
      process->info->role = STK_ROLE_RANK;
      process->info->rank = rank;
      stk_capture_adopt_trace (capture, stk_capture_add_process (capture, process, NULL), trace);
    }
  stk_analysis_free (stk_analyse (capture));
  return 0;
}
