#include "capture/error.h"

G_DEFINE_QUARK (stk_capture_error, stk_capture_error)
