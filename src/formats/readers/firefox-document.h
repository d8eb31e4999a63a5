/* The tables of a Firefox Profiler file, each a set of parallel columns. */
#pragma once

#include "formats/input/reader.h"

typedef enum
{
  STK_SAMPLE_STACK,
  STK_SAMPLE_TIME,
  STK_SAMPLE_TIME_DELTA,
  STK_SAMPLE_WEIGHT,
  STK_STACK_FRAME,
  STK_STACK_PREFIX,
  STK_STACK_PREFIX_OFFSET,
  STK_FRAME_FUNC,
  STK_FRAME_ADDRESS,
  STK_FRAME_LIB,
  STK_FRAME_FLAGS,
  STK_FRAME_LINE,
  STK_FUNC_SOURCE,
  STK_SOURCE_FILE,
  STK_FUNC_NAME,
  STK_FUNC_FILE,
  STK_FUNC_RESOURCE,
  STK_RESOURCE_LIB,
  STK_N_COLUMNS,
} StkFirefoxColumn;

/* A thread, or what newer versions share between threads. */
typedef struct
{
  GArray *columns[STK_N_COLUMNS]; /* double, NAN for null; NULL when absent */
  GPtrArray *strings;             /* NULL when absent */
  char *name, *process_name, *weight_type;
  gint64 pid, tid;
} StkFirefoxTables;

typedef struct
{
  char *debug_name;
  char *path;
} StkFirefoxLibrary;

typedef struct
{
  double interval;   /* milliseconds */
  GArray *libraries; /* StkFirefoxLibrary */
  GArray *threads;   /* StkFirefoxTables */
  StkFirefoxTables shared;
} StkFirefox;

StkFirefox *stk_firefox_parse (StkReader *reader);
void stk_firefox_free (StkFirefox *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkFirefox, stk_firefox_free)
