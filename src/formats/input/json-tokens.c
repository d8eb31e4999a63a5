/* yajl pushes tokens, so each piece of input is parsed into a queue that the caller then drains. */
#include "config.h"

#include "formats/input/json-tokens.h"

#include "formats/limits.h"

#include <glib/gi18n.h>
#include <string.h>
#include <yajl/yajl_parse.h>

/* Small enough for the queue to stay in the processor's cache. */
#define PIECE_SIZE 8192

static StkQueuedToken *
push (StkTokens *self, StkToken type)
{
  StkQueuedToken *token;

  if (self->n_tokens == self->capacity)
    {
      self->capacity = MAX (256, 2 * self->capacity);
      self->tokens = g_renew (StkQueuedToken, self->tokens, self->capacity);
    }
  token = &self->tokens[self->n_tokens++];
  token->type = type;
  token->end = yajl_get_bytes_consumed (self->parser);
  return token;
}

static int
push_text (StkTokens *self, StkToken type, const guchar *text, size_t length)
{
  push (self, type)->text = self->texts->len;
  g_string_append_len (self->texts, (const char *) text, length);
  g_string_append_c (self->texts, '\0');
  return TRUE;
}

static int
push_opening (StkTokens *self, StkToken type)
{
  push (self, type);
  return ++self->depth <= STK_MAX_NESTING;
}

static int
push_closing (StkTokens *self, StkToken type)
{
  push (self, type);
  self->complete = --self->depth == 0;
  return !self->complete;
}

static int
null_cb (void *self)
{
  push (self, STK_TOKEN_NULL);
  return TRUE;
}

static int
boolean_cb (void *self, int value)
{
  push (self, STK_TOKEN_BOOLEAN)->boolean = value;
  return TRUE;
}

static int
number_cb (void *self, const char *text, size_t length)
{
  push (self, STK_TOKEN_NUMBER)->number = stk_decimal_parse (text, text + length);
  return TRUE;
}

static int
string_cb (void *self, const guchar *text, size_t length)
{
  return push_text (self, STK_TOKEN_STRING, text, length);
}

static int
key_cb (void *self, const guchar *text, size_t length)
{
  return push_text (self, STK_TOKEN_KEY, text, length);
}

static int
object_cb (void *self)
{
  return push_opening (self, STK_TOKEN_OBJECT);
}

static int
object_end_cb (void *self)
{
  return push_closing (self, STK_TOKEN_OBJECT_END);
}

static int
array_cb (void *self)
{
  return push_opening (self, STK_TOKEN_ARRAY);
}

static int
array_end_cb (void *self)
{
  return push_closing (self, STK_TOKEN_ARRAY_END);
}

static void
start_parser (StkTokens *self)
{
  static const yajl_callbacks callbacks = {
    .yajl_null = null_cb,
    .yajl_boolean = boolean_cb,
    .yajl_number = number_cb,
    .yajl_string = string_cb,
    .yajl_start_map = object_cb,
    .yajl_map_key = key_cb,
    .yajl_end_map = object_end_cb,
    .yajl_start_array = array_cb,
    .yajl_end_array = array_end_cb,
  };

  self->parser = yajl_alloc (&callbacks, NULL, self);
  yajl_config (self->parser, yajl_dont_validate_strings, 1);
}

void
stk_tokens_init (StkTokens *self, StkReader *reader)
{
  *self = (StkTokens){ reader, .texts = g_string_new (NULL) };
  start_parser (self);
}

void
stk_tokens_restart (StkTokens *self, const char *opening)
{
  yajl_free (self->parser);
  start_parser (self);
  self->depth = 0;
  self->invalid_at = 0;
  yajl_parse (self->parser, (const guchar *) opening, strlen (opening));
  self->n_tokens = 0;
}

void
stk_tokens_clear (StkTokens *self)
{
  yajl_free (self->parser);
  g_string_free (self->texts, TRUE);
  g_free (self->tokens);
}

/* Returns the number of bytes parsed. `pending` bytes have given no token so far. */
static gsize
parse_piece (StkTokens *self, gsize pending)
{
  StkFeed *feed = self->reader->feed;
  gsize length;
  const char *piece, *bracket;

  if (self->mend != NULL)
    self->mend (pending + PIECE_SIZE, self->mend_data);
  piece = stk_feed_peek (feed, pending + 1, &length);

  /* yajl scans an unfinished token anew with each piece, so those pieces double in size. The
   * others end after a "[", for stk_pull_peek_raw(). */
  length = MIN (length, pending + PIECE_SIZE);
  if (pending == 0 && (bracket = memchr (piece, '[', length)) != NULL)
    length = bracket + 1 - piece;

  self->piece_start = stk_feed_tell (feed);
  if (yajl_parse (self->parser, (const guchar *) piece, length) != yajl_status_ok)
    {
      length = MIN (length, yajl_get_bytes_consumed (self->parser));
      if (self->allow_open_end && self->depth == 1 && length > 0 && piece[length - 1] == ']')
        self->complete = TRUE;
      if (!self->complete)
        self->invalid_at = self->piece_start + MAX (length, 1);
    }
  stk_feed_consume (feed, length);
  return length;
}

void
stk_tokens_refill (StkTokens *self)
{
  StkReader *reader = self->reader;
  gsize pending = 0;

  stk_reader_check_memory (reader);
  self->n_tokens = 0;
  g_string_truncate (self->texts, 0);

  while (self->n_tokens == 0 && !self->complete && reader->error == NULL)
    {
      gsize parsed;

      if (self->invalid_at > 0)
        {
          reader->byte = self->invalid_at;
          if (stk_reader_check_nesting (reader, self->depth))
            stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED, _ ("This is not valid JSON."));
        }
      else if ((parsed = parse_piece (self, pending)) > 0 || self->invalid_at > 0)
        {
          pending += parsed;
          if (self->n_tokens == 0)
            stk_reader_check_item_size (reader, pending);
        }
      else if (self->allow_open_end && self->depth == 1)
        self->complete = TRUE;
      else
        {
          reader->byte = stk_feed_tell (reader->feed);
          stk_reader_stop_cut_off (reader);
        }
    }
}
