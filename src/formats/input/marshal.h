/* The part of Python's marshal format that pstats files use. Nothing in it is run. */
#pragma once

#include "formats/input/reader.h"

typedef enum
{
  STK_MARSHAL_NONE,
  STK_MARSHAL_NUMBER,
  STK_MARSHAL_TEXT,
  STK_MARSHAL_TUPLE,
  STK_MARSHAL_DICT,
} StkMarshalType;

typedef struct StkMarshalValue StkMarshalValue;

struct StkMarshalValue
{
  StkMarshalType type;
  guint n_items;
  union
  {
    double number;
    char *text;
    StkMarshalValue **items; /* a dictionary's keys and values take turns */
  };
};

/* All values of the file, of which the first holds the others. NULL if there is none. A container
 * that is cut off keeps the items before that. */
GPtrArray *stk_marshal_read (StkReader *reader);
