/* Feeds any bytes to one parser, and checks that what comes out is sound. */
#pragma once

#include <glib.h>

/* "any" recognises the format first, then writes the profile
 * in each text format and reads that back. */
GStrv stk_test_list_parsers (void);

void stk_test_fuzz (const char *parser, const guint8 *data, gsize size);
