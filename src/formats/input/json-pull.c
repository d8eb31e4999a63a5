#include "config.h"

#include "formats/input/json-pull.h"

#include "formats/input/preamble.h"
#include "formats/limits.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"

struct StkPull
{
  StkReader *reader;
  StkTokens queue;
  guint next;
};

StkPull *
stk_pull_new (StkReader *reader)
{
  StkPull *self = g_new0 (StkPull, 1);

  self->reader = reader;
  stk_tokens_init (&self->queue, reader);
  stk_preamble_skip (reader, "{[");
  return self;
}

void
stk_pull_free (StkPull *self)
{
  stk_tokens_clear (&self->queue);
  g_free (self);
}

void
stk_pull_allow_open_end (StkPull *self)
{
  self->queue.allow_open_end = TRUE;
}

void
stk_pull_set_mender (StkPull *self, StkJsonMender mend, gpointer data)
{
  self->queue.mend = mend;
  self->queue.mend_data = data;
}

gboolean
stk_pull_is_invalid (const StkPull *self)
{
  return self->queue.invalid_at > 0
         && g_error_matches (self->reader->error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_DAMAGED);
}

gboolean
stk_pull_resume (StkPull *self, const char *opening)
{
  const gsize look_ahead = 65536;
  gsize length;
  const char *text = stk_feed_peek (self->reader->feed, look_ahead, &length);

  /* The mistake may have been the brace that closes the object. */
  for (const char *p = text; p != NULL; p = strchr (p, '}'))
    {
      const char *comma, *brace;

      p += *p == '}';
      comma = p + strspn (p, BLANKS);
      brace = *comma == ',' ? comma + 1 + strspn (comma + 1, BLANKS) : comma;
      if (brace > comma && *brace == '{')
        {
          stk_feed_consume (self->reader->feed, brace - text);
          stk_tokens_restart (&self->queue, opening);
          self->next = 0;
          g_clear_error (&self->reader->error);
          return TRUE;
        }
    }
  return FALSE;
}

StkToken
stk_pull_peek (StkPull *self)
{
  if (self->next == self->queue.n_tokens)
    {
      stk_tokens_refill (&self->queue);
      self->next = 0;
    }
  if (self->queue.n_tokens == 0 || self->reader->error != NULL)
    return STK_TOKEN_END;
  return self->queue.tokens[self->next].type;
}

/* Call only when stk_pull_peek() has seen a token. */
static const StkQueuedToken *
take (StkPull *self)
{
  const StkQueuedToken *token = &self->queue.tokens[self->next++];

  self->reader->byte = self->queue.piece_start + token->end;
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

static const StkQueuedToken *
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

  reader->byte = stk_feed_tell (reader->feed) + 1;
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
  const StkQueuedToken *key;

  if (stk_pull_peek (self) == STK_TOKEN_OBJECT)
    take (self);
  key = take_value (self, STK_TOKEN_KEY);
  return key != NULL ? self->queue.texts->str + key->text : NULL;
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
  const StkQueuedToken *token = take_value (self, STK_TOKEN_STRING);

  return token != NULL ? self->queue.texts->str + token->text : NULL;
}

void
stk_pull_copy (StkPull *self, char **text)
{
  g_free (*text);
  *text = g_strdup (stk_pull_string (self));
  stk_reader_reserve (self->reader, STK_COST_TEXT + (*text != NULL ? 2 * strlen (*text) : 0));
}

gboolean
stk_pull_boolean (StkPull *self)
{
  const StkQueuedToken *token = take_value (self, STK_TOKEN_BOOLEAN);

  return token != NULL && token->boolean;
}

double
stk_pull_double (StkPull *self, double fallback)
{
  const StkQueuedToken *token = take_value (self, STK_TOKEN_NUMBER);

  return token != NULL ? stk_decimal_to_double (token->number) : fallback;
}

gint64
stk_pull_scaled (StkPull *self, int decimals, gint64 fallback)
{
  const StkQueuedToken *token = take_value (self, STK_TOKEN_NUMBER);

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
    while (stk_pull_more (self) && stk_reader_reserve (self->reader, STK_COST_NUMBER))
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
    while (stk_pull_more (self) && stk_reader_reserve (self->reader, STK_COST_NUMBER))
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
    while (stk_pull_more (self))
      {
        char *text = NULL;

        stk_pull_copy (self, &text);
        g_ptr_array_add (strings, text);
      }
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
  StkFeed *feed = self->reader->feed;

  if (self->next < self->queue.n_tokens || self->queue.invalid_at > 0
      || self->reader->byte != stk_feed_tell (feed))
    return NULL;
  return stk_feed_peek (feed, 1, length);
}
