#include "store/error.h"

G_DEFINE_QUARK (stk_report_error, stk_report_error)
