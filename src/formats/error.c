#include "formats/error.h"

G_DEFINE_QUARK (stk_format_error, stk_format_error)
