/* Each message is translated, names the processes, and says what to do next. */
#pragma once

#include "model/capture.h"

#define STK_RECORD_ERROR (stk_record_error_quark ())

typedef enum
{
  STK_RECORD_ERROR_NO_TARGET,
  STK_RECORD_ERROR_NOT_PERMITTED, /* no process could be read, and unlocking may help */
  STK_RECORD_ERROR_NOTHING_READ,  /* the same, for any other reason */
  STK_RECORD_ERROR_NOT_STARTED,   /* a command, or the demo */
} StkRecordError;

GQuark stk_record_error_quark (void);

/* FALSE with NOT_PERMITTED or NOTHING_READ when not one process was read. */
gboolean stk_record_check_any_read (const StkCapture *capture, GError **error);
