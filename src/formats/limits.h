/* Input past these is refused. docs/formats.md states them. */
#pragma once

#include <glib.h>

/* Of a file, before and after unpacking. */
#define STK_MAX_SIZE G_GUINT64_CONSTANT (8000000000)

/* Of a file that cannot be streamed: pstats and HDF5. */
#define STK_MAX_LOADED_SIZE 2000000000u

/* Of a line, a JSON string or an XML element. */
#define STK_MAX_ITEM_SIZE 64000000u

/* Of JSON, XML and marshal containers. */
#define STK_MAX_NESTING 256u

#define STK_MAX_STACK_DEPTH 100000u

/* Of one column of a table in JSON or HDF5. */
#define STK_MAX_ROWS 100000000u
