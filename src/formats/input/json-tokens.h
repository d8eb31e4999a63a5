/* The tokens of a JSON document, a few at a time. */
#pragma once

#include "formats/input/decimal.h"
#include "formats/input/reader.h"

typedef enum
{
  STK_TOKEN_END,
  STK_TOKEN_NULL,
  STK_TOKEN_BOOLEAN,
  STK_TOKEN_NUMBER,
  STK_TOKEN_STRING,
  STK_TOKEN_KEY,
  STK_TOKEN_OBJECT,
  STK_TOKEN_OBJECT_END,
  STK_TOKEN_ARRAY,
  STK_TOKEN_ARRAY_END,
} StkToken;

typedef struct
{
  StkToken type;
  guint32 end; /* in the piece */
  union
  {
    StkDecimal number;
    gsize text; /* in `texts` */
    gboolean boolean;
  };
} StkQueuedToken;

/* May change the feed's next `length` bytes, and more, before they are parsed. */
typedef void (*StkJsonMender) (gsize length, gpointer data);

typedef struct
{
  StkReader *reader;
  gboolean allow_open_end;
  StkJsonMender mend;
  gpointer mend_data;

  /* Those of one piece of input. A piece often ends right after a "[". */
  StkQueuedToken *tokens;
  guint n_tokens;
  GString *texts;
  guint64 piece_start;
  guint64 invalid_at; /* reported once the tokens before it are taken; else 0 */

  /*< private >*/
  struct yajl_handle_t *parser;
  guint capacity;
  guint depth;
  gboolean complete;
} StkTokens;

void stk_tokens_init (StkTokens *self, StkReader *reader);
void stk_tokens_clear (StkTokens *self);

/* Parses on from the feed's place as if `opening` had come before it. */
void stk_tokens_restart (StkTokens *self, const char *opening);

/* Replaces the tokens with the next ones. There are none after the end, or after an error. */
void stk_tokens_refill (StkTokens *self);
