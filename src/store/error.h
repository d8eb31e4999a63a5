#pragma once

#include <glib.h>

#define STK_REPORT_ERROR (stk_report_error_quark ())

typedef enum
{
  STK_REPORT_ERROR_EMPTY,       /* nothing in the input can be shown */
  STK_REPORT_ERROR_TOO_NEW,     /* written in a later version of the format */
  STK_REPORT_ERROR_UNREADABLE,  /* missing, forbidden, or a link out of its folder */
  STK_REPORT_ERROR_DESTINATION, /* missing, read-only or full: another folder may work */
} StkReportError;

GQuark stk_report_error_quark (void);
