/* yajl pushes tokens, so each piece of input is parsed into a queue that the caller then drains. */
#include "config.h"

#include "formats/input/json-pull.h"

#include "formats/input/decimal.h"
#include "formats/input/preamble.h"
#include "formats/limits.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

/* Small enough for the queue to stay in the processor's cache. */
#define PIECE_SIZE 8192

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
} Token;

struct StkPull
{
  StkReader *reader;
  yajl_handle parser;
  gboolean allow_open_end;

  Token *tokens;
  guint n_tokens, capacity, next;
  GString *texts;
  guint64 piece_start;

  guint depth;
  gboolean complete;
  guint64 invalid_at; /* reported once the tokens before it are taken */
};

static Token *
push (StkPull *self, StkToken type)
{
  Token *token;

  if (self->n_tokens == self->capacity)
    {
      self->capacity = MAX (256, 2 * self->capacity);
      self->tokens = g_renew (Token, self->tokens, self->capacity);
    }
  token = &self->tokens[self->n_tokens++];
  token->type = type;
  token->end = yajl_get_bytes_consumed (self->parser);
  return token;
}

static int
push_text (StkPull *self, StkToken type, const guchar *text, size_t length)
{
  push (self, type)->text = self->texts->len;
  g_string_append_len (self->texts, (const char *) text, length);
  g_string_append_c (self->texts, '\0');
  return TRUE;
}

static int
push_opening (StkPull *self, StkToken type)
{
  push (self, type);
  return ++self->depth <= STK_MAX_NESTING;
}

static int
push_closing (StkPull *self, StkToken type)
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

StkPull *
stk_pull_new (StkReader *reader)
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
  StkPull *self = g_new0 (StkPull, 1);

  self->reader = reader;
  self->texts = g_string_new (NULL);
  self->parser = yajl_alloc (&callbacks, NULL, self);
  yajl_config (self->parser, yajl_dont_validate_strings, 1);
  stk_preamble_skip (reader, "{[");
  return self;
}

void
stk_pull_free (StkPull *self)
{
  yajl_free (self->parser);
  g_string_free (self->texts, TRUE);
  g_free (self->tokens);
  g_free (self);
}

void
stk_pull_allow_open_end (StkPull *self)
{
  self->allow_open_end = TRUE;
}

/* Returns the number of bytes parsed. `pending` bytes have given no token so far. */
static gsize
parse_piece (StkPull *self, gsize pending)
{
  StkSource *source = self->reader->source;
  gsize length;
  const char *piece = stk_source_peek (source, pending + 1, &length);
  const char *bracket;

  /* yajl scans an unfinished token anew with each piece, so those pieces double in size. The
   * others end after a "[", for stk_pull_peek_raw(). */
  length = MIN (length, pending + PIECE_SIZE);
  if (pending == 0 && (bracket = memchr (piece, '[', length)) != NULL)
    length = bracket + 1 - piece;

  self->piece_start = stk_source_tell (source);
  if (yajl_parse (self->parser, (const guchar *) piece, length) != yajl_status_ok)
    {
      length = MIN (length, yajl_get_bytes_consumed (self->parser));
      if (self->allow_open_end && self->depth == 1 && length > 0 && piece[length - 1] == ']')
        self->complete = TRUE;
      if (!self->complete)
        self->invalid_at = self->piece_start + MAX (length, 1);
    }
  stk_source_consume (source, length);
  return length;
}

static void
refill (StkPull *self)
{
  StkReader *reader = self->reader;
  gsize pending = 0;

  self->n_tokens = self->next = 0;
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
          reader->byte = stk_source_tell (reader->source);
          stk_reader_stop_cut_off (reader);
        }
    }
}

StkToken
stk_pull_peek (StkPull *self)
{
  if (self->next == self->n_tokens)
    refill (self);
  if (self->n_tokens == 0 || self->reader->error != NULL)
    return STK_TOKEN_END;
  return self->tokens[self->next].type;
}

/* Call only when stk_pull_peek() has seen a token. */
static const Token *
take (StkPull *self)
{
  const Token *token = &self->tokens[self->next++];

  self->reader->byte = self->piece_start + token->end;
  return token;
}

void
stk_pull_skip (StkPull *self)
{
  int depth = 0;

  do
    {
      StkToken type = stk_pull_peek (self);

      if (type == STK_TOKEN_END)
        return;
      take (self);
      depth += type == STK_TOKEN_OBJECT || type == STK_TOKEN_ARRAY;
      depth -= type == STK_TOKEN_OBJECT_END || type == STK_TOKEN_ARRAY_END;
    }
  while (depth > 0);
}

static const Token *
take_value (StkPull *self, StkToken type)
{
  if (stk_pull_peek (self) == type)
    return take (self);
  stk_pull_skip (self);
  return NULL;
}

void
stk_pull_finish (StkPull *self)
{
  StkReader *reader = self->reader;
  gboolean has_text = FALSE;
  const char *line;

  reader->byte = stk_source_tell (reader->source) + 1;
  while ((line = stk_reader_line (reader, NULL)) != NULL)
    {
      if (strpbrk (line, "{[") != NULL && !stk_preamble_is_noise (line))
        stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED,
                         _ ("More data follows the JSON document."));
      has_text |= !stk_preamble_is_noise (line);
    }
  if (has_text && reader->error == NULL)
    stk_reader_warn (reader, _ ("The text below the data was ignored."));
  stk_reader_forget_place (reader);
}

const char *
stk_pull_key (StkPull *self)
{
  const Token *key;

  if (stk_pull_peek (self) == STK_TOKEN_OBJECT)
    take (self);
  key = take_value (self, STK_TOKEN_KEY);
  return key != NULL ? self->texts->str + key->text : NULL;
}

gboolean
stk_pull_array (StkPull *self)
{
  return take_value (self, STK_TOKEN_ARRAY) != NULL;
}

gboolean
stk_pull_more (StkPull *self)
{
  StkToken type = stk_pull_peek (self);

  if (type == STK_TOKEN_ARRAY_END)
    take (self);
  return type != STK_TOKEN_ARRAY_END && type != STK_TOKEN_END;
}

const char *
stk_pull_string (StkPull *self)
{
  const Token *token = take_value (self, STK_TOKEN_STRING);

  return token != NULL ? self->texts->str + token->text : NULL;
}

void
stk_pull_copy (StkPull *self, char **text)
{
  g_free (*text);
  *text = g_strdup (stk_pull_string (self));
}

gboolean
stk_pull_boolean (StkPull *self)
{
  const Token *token = take_value (self, STK_TOKEN_BOOLEAN);

  return token != NULL && token->boolean;
}

double
stk_pull_double (StkPull *self, double fallback)
{
  const Token *token = take_value (self, STK_TOKEN_NUMBER);

  return token != NULL ? stk_decimal_to_double (token->number) : fallback;
}

gint64
stk_pull_scaled (StkPull *self, int decimals, gint64 fallback)
{
  const Token *token = take_value (self, STK_TOKEN_NUMBER);

  return token != NULL ? stk_decimal_scale (token->number, decimals, fallback) : fallback;
}

gint64
stk_pull_integer (StkPull *self, gint64 fallback)
{
  return stk_pull_scaled (self, 0, fallback);
}

void
stk_pull_doubles (StkPull *self, GArray *out)
{
  g_array_set_size (out, 0);
  if (stk_pull_array (self))
    while (stk_pull_more (self) && stk_reader_check_rows (self->reader, out->len + 1))
      {
        double value = stk_pull_double (self,
                                        stk_pull_peek (self) == STK_TOKEN_NULL ? NAN : -INFINITY);

        g_array_append_val (out, value);
      }
}

void
stk_pull_integers (StkPull *self, GArray *out, gint64 fallback)
{
  g_array_set_size (out, 0);
  if (stk_pull_array (self))
    while (stk_pull_more (self) && stk_reader_check_rows (self->reader, out->len + 1))
      {
        gint64 value = stk_pull_integer (self, fallback);

        g_array_append_val (out, value);
      }
}

GPtrArray *
stk_pull_strings (StkPull *self)
{
  GPtrArray *strings = g_ptr_array_new_with_free_func (g_free);

  if (stk_pull_array (self))
    while (stk_pull_more (self) && stk_reader_check_rows (self->reader, strings->len + 1))
      g_ptr_array_add (strings, g_strdup (stk_pull_string (self)));
  return strings;
}

double
stk_pull_member_double (StkPull *self, const char *name, double fallback)
{
  double value = fallback;
  const char *key;

  while ((key = stk_pull_key (self)) != NULL)
    {
      if (g_str_equal (key, name))
        value = stk_pull_double (self, fallback);
      else
        stk_pull_skip (self);
    }
  return value;
}

const char *
stk_pull_peek_raw (StkPull *self, gsize *length)
{
  StkSource *source = self->reader->source;

  if (self->next < self->n_tokens || self->invalid_at > 0
      || self->reader->byte != stk_source_tell (source))
    return NULL;
  return stk_source_peek (source, 1, length);
}
