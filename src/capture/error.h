/* Each message is translated, names the processes, and says what to do next. */
#pragma once

#include <glib.h>

#define STK_CAPTURE_ERROR (stk_capture_error_quark ())

typedef enum
{
  STK_CAPTURE_ERROR_NO_TARGET,
  STK_CAPTURE_ERROR_NOT_PERMITTED, /* no process could be read, and unlocking may help */
  STK_CAPTURE_ERROR_NOTHING_READ,  /* the same, for any other reason */
  STK_CAPTURE_ERROR_NOT_STARTED,   /* a command, or the demo */
} StkCaptureError;

GQuark stk_capture_error_quark (void);
