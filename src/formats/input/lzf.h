#pragma once

#include <glib.h>

/* Unpacks LZF. NULL if it is damaged or would take more than `limit` bytes. */
GByteArray *stk_lzf_unpack (const guint8 *data, gsize length, guint limit);
