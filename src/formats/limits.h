/* Input past these is refused. docs/formats.md states them. */
#pragma once

#include "model/profile/profile.h"

/* Of a file, before and after unpacking. */
#define STK_MAX_SIZE G_GUINT64_CONSTANT (8000000000)

/* Of a file that cannot be streamed: pstats and HDF5. */
#define STK_MAX_LOADED_SIZE 400000000u

/* Of a line, a JSON string or an XML element. */
#define STK_MAX_ITEM_SIZE 64000000u

/* Of JSON, XML and marshal containers. */
#define STK_MAX_NESTING 256u

#define STK_MAX_STACK_DEPTH 100000u

/* Of a function, file, thread or process. */
#define STK_MAX_NAME_SIZE 1000000u

/* Of the memory for the files that are opened together, which leaves room for the program itself
 * within 2 GB. It is counted and not measured, so that a file opens on every machine or on none. */
#define STK_MAX_MEMORY G_GUINT64_CONSTANT (1400000000)

/* The bytes that are counted for each thing. They cover arrays that double, the copy that sorting
 * makes, and what the analysis adds later. */
#define STK_COST_NUMBER 20 /* in a column of a table */
#define STK_COST_TEXT 64   /* a string that a reader keeps, beside its letters */
#define STK_COST_EVENT 64  /* a timed call or sample */
#define STK_COST_CALL 200  /* a caller and its callee */
#define STK_COST_BOX 1200  /* of an SVG; more than it takes, since XML is slow to parse */
#define STK_COST_SPAN 64
#define STK_COST_STACK 100 /* of one thread */
#define STK_COST_NODE 160
#define STK_COST_FRAME 100
#define STK_COST_FUNCTION 500
#define STK_COST_THREAD 1000
#define STK_COST_PROCESS 4000
#define STK_COST_LETTER 12     /* of a distinct name */
#define STK_COST_DUMP_ITEM 240 /* a frame or a variable */

guint64 stk_limits_count_memory (const StkProfile *profile);
