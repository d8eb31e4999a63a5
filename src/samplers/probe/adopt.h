/* Makes traces the evidence of a capture. */
#pragma once

#include "model/capture.h"
#include "samplers/probe/trace.h"

/* Gives `process` the trace's samples, clocks, counters and dumps, on the time axis of the
 * capture's recording. `trace` loses its counters and dumps. */
void stk_capture_adopt_trace (StkCapture *capture, StkRecordedProcess *process, StkTrace *trace);
