#include "config.h"

#include "formats/input/feed.h"

#include "formats/limits.h"

#include <glib/gi18n.h>
#include <string.h>

#define CHUNK_SIZE (128 * 1024)
#define PROGRESS_STEP (1024 * 1024)

/* After this much output, the packing ratio so far predicts the size of the whole. */
#define PREDICT_AFTER (256 * 1024 * 1024)

/* The outermost feed is the caller's. Each reads from `inner` through a converter, and the
 * innermost from the stream. */
struct StkFeed
{
  StkFeed *inner;
  GConverter *converter;

  GInputStream *stream;
  guint64 size;
  const char *name;
  const StkReadOptions *options;
  GCancellable *cancellable;

  char *buffer;
  gsize chunk_size, capacity, start, end;
  guint64 produced;
  gboolean ended;
  GError *error;
};

static void
refuse_size (StkFeed *self)
{
  g_autofree char *limit = g_format_size (STK_MAX_SIZE);

  /* Translators: a file name, then a size such as "8.0 GB". */
  g_set_error (&self->error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_TOO_LARGE,
               _ ("%s: The content is larger than the limit of %s. Record a shorter time."),
               self->name, limit);
  self->ended = TRUE;
}

static gboolean
has_prefix (StkFeed *self, const char *prefix)
{
  gsize length;

  return g_str_has_prefix (stk_feed_peek (self, strlen (prefix), &length), prefix);
}

static gsize
read_stream (StkFeed *self, char *out)
{
  const StkReadOptions *options = self->options;
  gssize count;

  count = g_input_stream_read (self->stream, out, self->chunk_size, self->cancellable,
                               &self->error);
  if (count <= 0)
    {
      g_prefix_error (&self->error, "%s: ", self->name);
      self->ended = TRUE;
      return 0;
    }

  if (options->progress != NULL
      && (self->produced + count) / PROGRESS_STEP != self->produced / PROGRESS_STEP)
    options->progress (self->size > 0 ? MIN (1, (double) self->produced / self->size) : -1,
                       options->progress_data);
  return count;
}

static void
fail_conversion (StkFeed *self, gboolean cut_off)
{
  gulong offset = stk_feed_tell (self->inner);

  if (self->inner->error != NULL)
    self->error = g_error_copy (self->inner->error);
  else
    self->error = g_error_new (STK_FORMAT_ERROR, STK_FORMAT_ERROR_DAMAGED,
                               /* Translators: a file name, then a position in it. */
                               cut_off ? _ ("%s, byte %lu: The file is cut off.")
                               : G_IS_ZLIB_DECOMPRESSOR (self->converter)
                                   ? _ ("%s, byte %lu: The compressed data is damaged.")
                                   : _ ("%s, byte %lu: The text is not valid UTF-16."),
                               self->name, offset);
  self->ended = TRUE;
}

/* GConverterInputStream would stop silently after the first of several joined gzip files. */
static gsize
convert (StkFeed *self, char *out)
{
  g_autoptr (GError) error = NULL;
  gsize available, used = 0, written = 0;
  const char *in = stk_feed_peek (self->inner, 16, &available);
  GConverterResult result;

  result = g_converter_convert (self->converter, in, available, out, self->chunk_size,
                                available == 0 ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS,
                                &used, &written, &error);
  if (result == G_CONVERTER_ERROR)
    {
      fail_conversion (self, g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT));
      return 0;
    }

  stk_feed_consume (self->inner, used);
  if (result == G_CONVERTER_FINISHED)
    {
      g_converter_reset (self->converter);
      self->ended = !has_prefix (self->inner, "\x1f\x8b");
    }
  return written;
}

static gboolean
is_too_large (const StkFeed *self)
{
  if (self->produced > STK_MAX_SIZE)
    return TRUE;
  return self->inner != NULL && self->produced > PREDICT_AFTER
         && (double) self->produced * self->inner->size
                > 1.1 * STK_MAX_SIZE * stk_feed_tell (self->inner);
}

static void
fill (StkFeed *self)
{
  gsize unread = self->end - self->start;
  gsize count;

  if (self->start > 0)
    memmove (self->buffer, self->buffer + self->start, unread);
  self->start = 0;
  self->end = unread;
  if (unread + self->chunk_size >= self->capacity)
    {
      self->capacity = unread + unread / 2 + 2 * self->chunk_size;
      self->buffer = g_realloc (self->buffer, self->capacity);
    }

  count = self->inner != NULL ? convert (self, self->buffer + unread)
                              : read_stream (self, self->buffer + unread);
  self->end += count;
  self->produced += count;
  self->buffer[self->end] = '\0';

  if (self->error == NULL && is_too_large (self))
    refuse_size (self);
  if (self->error == NULL && g_cancellable_set_error_if_cancelled (self->cancellable, &self->error))
    self->ended = TRUE;
}

char *
stk_feed_peek (StkFeed *self, gsize wanted, gsize *length)
{
  while (self->end - self->start < wanted && !self->ended)
    fill (self);
  *length = self->end - self->start;
  return self->buffer + self->start;
}

void
stk_feed_consume (StkFeed *self, gsize length)
{
  g_assert (length <= self->end - self->start);
  self->start += length;
}

static StkFeed *
wrap (StkFeed *inner, gpointer converter)
{
  StkFeed *self = g_new0 (StkFeed, 1);

  self->inner = inner;
  self->converter = converter;
  self->chunk_size = CHUNK_SIZE;
  self->name = inner->name;
  self->cancellable = inner->cancellable;
  self->buffer = g_strdup ("");
  return self;
}

StkFeed *
stk_feed_new (GInputStream *stream, guint64 size, const char *name, const StkReadOptions *options,
              GCancellable *cancellable)
{
  StkFeed *self = g_new0 (StkFeed, 1);

  self->stream = g_object_ref (stream);
  self->size = size;
  self->chunk_size = size > 0 ? CLAMP (size, 1024, CHUNK_SIZE) : CHUNK_SIZE;
  self->name = name;
  self->options = options;
  self->cancellable = cancellable;
  self->buffer = g_strdup ("");
  if (size > STK_MAX_SIZE)
    refuse_size (self);

  if (has_prefix (self, "\x1f\x8b"))
    self = wrap (self, g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  if (has_prefix (self, "\xff\xfe") || has_prefix (self, "\xfe\xff"))
    self = wrap (self, g_charset_converter_new ("UTF-8", "UTF-16", NULL));
  if (has_prefix (self, "\xef\xbb\xbf"))
    stk_feed_consume (self, 3);
  return self;
}

void
stk_feed_free (StkFeed *self)
{
  g_clear_pointer (&self->inner, stk_feed_free);
  g_clear_object (&self->converter);
  g_clear_object (&self->stream);
  g_clear_error (&self->error);
  g_free (self->buffer);
  g_free (self);
}

guint64
stk_feed_tell (const StkFeed *self)
{
  return self->produced - (self->end - self->start);
}

double
stk_feed_get_fraction (const StkFeed *self)
{
  if (self->inner != NULL)
    return stk_feed_get_fraction (self->inner);
  return self->size > 0 ? (double) stk_feed_tell (self) / self->size : 0;
}

gboolean
stk_feed_is_converted (const StkFeed *self)
{
  return self->inner != NULL;
}

const GError *
stk_feed_get_error (const StkFeed *self)
{
  if (self->error == NULL && self->inner != NULL)
    return stk_feed_get_error (self->inner);
  return self->error;
}
