/* Why a file could not be read or written. Messages name the file, the place and the cause.
 * Failures to open or read, and cancellation, stay in G_IO_ERROR. */
#pragma once

#include <glib.h>

#define STK_FORMAT_ERROR (stk_format_error_quark ())

typedef enum
{
  STK_FORMAT_ERROR_NOT_A_PROFILE, /* some other kind of file: pass over it in a folder */
  STK_FORMAT_ERROR_DAMAGED,       /* a known format, cut off or broken */
  STK_FORMAT_ERROR_TOO_LARGE,     /* past one of the limits in formats/limits.h */
  STK_FORMAT_ERROR_UNSUPPORTED,   /* a known format that this build or machine cannot read */
  STK_FORMAT_ERROR_EMPTY,         /* no bytes at all, as py-spy's `raw` output without samples */
} StkFormatError;

GQuark stk_format_error_quark (void);
