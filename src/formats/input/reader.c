#include "config.h"

#include "formats/input/reader.h"

#include "base/text.h"
#include "formats/limits.h"

#include <glib/gi18n.h>
#include <string.h>

static void
clear_dumps (gpointer data)
{
  StkProcessDumps *dumps = data;

  g_clear_pointer (&dumps->latest, stk_dump_free);
  g_clear_pointer (&dumps->earlier, stk_dump_free);
}

StkReader *
stk_reader_new (GInputStream *stream, guint64 size, const char *name, const StkReadOptions *options,
                GCancellable *cancellable)
{
  StkReader *self = g_new0 (StkReader, 1);

  if (options != NULL)
    self->options = *options;
  self->name = stk_text_printable (name);
  self->cancellable = cancellable;
  self->feed = stk_feed_new (stream, size, self->name, &self->options, cancellable);
  self->profile = stk_profile_new (STK_UNIT_SAMPLES);
  self->dumps = g_array_new (FALSE, FALSE, sizeof (StkProcessDumps));
  g_array_set_clear_func (self->dumps, clear_dumps);
  self->warnings = g_strv_builder_new ();
  return self;
}

void
stk_reader_free (StkReader *self)
{
  stk_feed_free (self->feed);
  stk_profile_unref (self->profile);
  g_array_unref (self->dumps);
  g_strv_builder_unref (self->warnings);
  g_clear_pointer (&self->lanes, g_hash_table_unref);
  g_clear_error (&self->error);
  g_free (self->left_out);
  g_free (self->first_skipped);
  g_free (self->name);
  g_free (self);
}

void
stk_reader_start_over (StkReader *self)
{
  stk_profile_unref (self->profile);
  self->profile = stk_profile_new (STK_UNIT_SAMPLES);
  g_strv_builder_unref (self->warnings);
  self->warnings = g_strv_builder_new ();
  g_clear_pointer (&self->lanes, g_hash_table_unref);
  g_clear_pointer (&self->first_skipped, g_free);
  self->n_skipped = self->reserved = self->line = 0;
}

static char
find_line_end (StkReader *self)
{
  gsize length;
  const char *head = stk_feed_peek (self->feed, 65536, &length);

  return memchr (head, '\n', length) == NULL && memchr (head, '\r', length) != NULL ? '\r' : '\n';
}

char *
stk_reader_line (StkReader *self, gsize *length)
{
  gsize searched = 0, available;
  char *text, *end;

  if (self->error != NULL || !stk_reader_check_memory (self))
    return NULL;
  if (self->line_end == '\0')
    self->line_end = find_line_end (self);

  do
    {
      text = stk_feed_peek (self->feed, searched + 1, &available);
      end = memchr (text + searched, self->line_end, available - searched);
      if (available == searched)
        break;
      searched = available;
    }
  while (end == NULL && searched <= STK_MAX_ITEM_SIZE);

  /* What is left when the input fails is only part of a line. */
  if (end == NULL && (available == 0 || stk_feed_get_error (self->feed) != NULL))
    return NULL;
  self->line++;
  if (end == NULL && !stk_reader_check_item_size (self, available))
    return NULL;

  stk_feed_consume (self->feed, end != NULL ? (gsize) (end - text) + 1 : available);
  self->is_unended = end == NULL && g_ascii_isdigit (text[available - 1]);
  if (end == NULL)
    end = text + available;
  while (end > text && g_ascii_isspace (end[-1]))
    end--;
  *end = '\0';

  /* A crash can leave a run of zeros in a file, which would pass for a blank line. */
  if (end > text && *text == '\0')
    {
      stk_reader_skip (self, _ ("This line holds zero bytes in place of text."));
      end = text;
    }
  if (length != NULL)
    *length = end - text;
  return text;
}

const char *
stk_reader_load (StkReader *self, gsize *length)
{
  const char *data = stk_feed_peek (self->feed, STK_MAX_LOADED_SIZE + 1, length);
  g_autofree char *limit = NULL;

  /* The feed's buffer grows by half. */
  if (*length <= STK_MAX_LOADED_SIZE)
    return stk_reader_reserve (self, *length + *length / 2) ? data : NULL;

  limit = g_format_size (STK_MAX_LOADED_SIZE);
  stk_reader_stop (self, STK_FORMAT_ERROR_TOO_LARGE,
                   _ ("A file of this format may be at most %s. Record a shorter time."), limit);
  return NULL;
}

void
stk_reader_forget_place (StkReader *self)
{
  self->line = 0;
  self->byte = 0;
}

static char *
place_message (const StkReader *self, const char *message)
{
  g_autofree char *text = stk_text_printable (message);

  if (self->byte > 0)
    /* Translators: a file name, a position in it, and a sentence on what is wrong there. */
    return g_strdup_printf (_ ("%s, byte %lu: %s"), self->name, (gulong) self->byte, text);
  if (self->line > 0)
    /* Translators: a file name, a line number, and a sentence on what is wrong there. */
    return g_strdup_printf (_ ("%s, line %lu: %s"), self->name, (gulong) self->line, text);
  return g_strdup_printf ("%s: %s", self->name, text);
}

void
stk_reader_stop (StkReader *self, StkFormatError code, const char *format, ...)
{
  g_autofree char *cause = NULL;
  g_autofree char *message = NULL;
  va_list arguments;

  if (self->error != NULL)
    return;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  message = place_message (self, cause);
  self->error = g_error_new_literal (STK_FORMAT_ERROR, code, message);
}

void
stk_reader_skip (StkReader *self, const char *cause)
{
  if (self->n_skipped++ == 0)
    self->first_skipped = place_message (self, cause);
}

gboolean
stk_reader_has_skipped (const StkReader *self)
{
  return self->n_skipped > 0;
}

void
stk_reader_leave_out (StkReader *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  if (self->left_out != NULL)
    return;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  self->left_out = place_message (self, text);
}

void
stk_reader_warn (StkReader *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  message = place_message (self, text);
  g_strv_builder_add (self->warnings, message);
}

void
stk_reader_stop_cut_off (StkReader *self)
{
  stk_reader_stop (self, STK_FORMAT_ERROR_DAMAGED, _ ("The file is cut off."));
}

void
stk_reader_stop_missing (StkReader *self, const char *list)
{
  stk_reader_stop (self, STK_FORMAT_ERROR_DAMAGED, _ ("The list “%s” is missing."), list);
}

void
stk_reader_warn_title (StkReader *self)
{
  if (!self->has_title)
    stk_reader_warn (self, _ ("The text above the data was ignored."));
  self->has_title = TRUE;
}

void
stk_reader_warn_if_unended (StkReader *self)
{
  if (self->is_unended && self->n_skipped == 0)
    stk_reader_warn (self, _ ("The last line has no line break. If the file was cut off there, "
                              "its figure is too small and the lines after it are missing."));
}

gboolean
stk_reader_check_depth (StkReader *self, gsize n_frames)
{
  if (n_frames <= STK_MAX_STACK_DEPTH)
    return stk_reader_check_memory (self);
  stk_reader_stop (self, STK_FORMAT_ERROR_TOO_LARGE,
                   _ ("The number of frames in a stack is over the limit of %u."),
                   STK_MAX_STACK_DEPTH);
  return FALSE;
}

gboolean
stk_reader_check_nesting (StkReader *self, gsize level)
{
  if (level <= STK_MAX_NESTING)
    return TRUE;
  stk_reader_stop (self, STK_FORMAT_ERROR_TOO_LARGE, _ ("The nesting is over the limit of %u."),
                   STK_MAX_NESTING);
  return FALSE;
}

/* This outweighs earlier damage, after which the usable part would be shown. */
static void
forget_damage (StkReader *self)
{
  if (self->error != NULL && self->error->code == STK_FORMAT_ERROR_DAMAGED)
    g_clear_error (&self->error);
}

void
stk_reader_stop_too_large (StkReader *self)
{
  g_autofree char *limit = g_format_size (STK_MAX_MEMORY);

  forget_damage (self);
  stk_reader_stop (self, STK_FORMAT_ERROR_TOO_LARGE,
                   self->options.memory_held > STK_MAX_MEMORY / 10
                       ? _ ("With the files before it, it does not fit in the limit of %s of "
                            "memory. Open fewer files at a time.")
                       : _ ("It holds more events, stacks or names than fit in the limit of %s of "
                            "memory. Record a shorter time."),
                   limit);
}

gboolean
stk_reader_check_memory (StkReader *self)
{
  if (self->profile->longest_text > STK_MAX_NAME_SIZE)
    {
      g_autofree char *limit = g_format_size (STK_MAX_NAME_SIZE);

      forget_damage (self);
      stk_reader_stop (self, STK_FORMAT_ERROR_TOO_LARGE,
                       _ ("A name is longer than the limit of %s."), limit);
    }
  else if (self->options.memory_held + self->reserved + stk_limits_count_memory (self->profile)
           > STK_MAX_MEMORY)
    stk_reader_stop_too_large (self);
  return self->error == NULL || self->error->code != STK_FORMAT_ERROR_TOO_LARGE;
}

gboolean
stk_reader_reserve (StkReader *self, guint64 size)
{
  self->reserved += size;
  return stk_reader_check_memory (self);
}

void
stk_reader_give_up_order_if_crowded (StkReader *self)
{
  if (self->options.skip_order || self->reserved <= STK_MAX_MEMORY / 4)
    return;
  self->options.skip_order = TRUE;
  stk_reader_warn (self, _ ("There are too many events for a timeline. All figures are complete."));
}

void
stk_reader_predict_events (StkReader *self, guint64 n_events)
{
  const double margin = 2;
  double part = stk_feed_get_fraction (self->feed);

  if (part > 0 && n_events / part > margin * STK_MAX_MEMORY / STK_COST_EVENT)
    stk_reader_stop_too_large (self);
}

void
stk_reader_release (StkReader *self, guint64 size)
{
  self->reserved -= MIN (size, self->reserved);
}

gboolean
stk_reader_check_item_size (StkReader *self, guint64 size)
{
  g_autofree char *limit = NULL;

  if (size <= STK_MAX_ITEM_SIZE)
    return TRUE;
  limit = g_format_size (STK_MAX_ITEM_SIZE);
  stk_reader_stop (self, STK_FORMAT_ERROR_TOO_LARGE,
                   _ ("A line or value is longer than the limit of %s."), limit);
  return FALSE;
}

/* When the input fails, what the format makes of that is only a symptom. */
static const GError *
find_error (const StkReader *self)
{
  const GError *input = stk_feed_get_error (self->feed);

  if (input == NULL || g_error_matches (self->error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_TOO_LARGE))
    return self->error;
  return input;
}

static char *
describe_usable_part (const StkReader *self, const GError *stop)
{
  g_autoptr (GString) text = g_string_new (self->left_out);

  if (self->n_skipped > 0)
    {
      g_string_append_printf (text, "%s%s ", text->len > 0 ? " " : "", self->first_skipped);
      g_string_append_printf (text,
                              ngettext ("%lu damaged entry is left out of the figures.",
                                        "%lu damaged entries are left out of the figures.",
                                        self->n_skipped),
                              self->n_skipped);
    }
  if (stop != NULL)
    g_string_append_printf (text, "%s%s %s", text->len > 0 ? " " : "", stop->message,
                            _ ("The figures cover only the part before that."));
  return g_strdup (text->str);
}

gboolean
stk_reader_finish (StkReader *self, StkReadNotes *notes, GError **error)
{
  const GError *stop = find_error (self);
  gboolean damaged = stop != NULL || self->n_skipped > 0;

  if (stop != NULL && !g_error_matches (stop, STK_FORMAT_ERROR, STK_FORMAT_ERROR_DAMAGED))
    {
      g_propagate_error (error, g_error_copy (stop));
      return FALSE;
    }
  if (damaged && (notes == NULL || self->profile->total <= 0))
    {
      g_set_error (error, STK_FORMAT_ERROR, STK_FORMAT_ERROR_DAMAGED, "%s %s",
                   stop != NULL ? stop->message : self->first_skipped,
                   _ ("Copy or record it again."));
      return FALSE;
    }

  if (notes != NULL)
    {
      stk_read_notes_clear (notes);
      notes->damage = damaged || self->left_out != NULL ? describe_usable_part (self, stop) : NULL;
      /* About half of what is counted for a profile is for reading and analysing it. */
      notes->memory = stk_limits_count_memory (self->profile) / 2
                      + (self->dumps->len > 0 ? self->reserved : 0);
      notes->dumps = self->dumps->len > 0 ? g_array_ref (self->dumps) : NULL;
      notes->warnings = g_strv_builder_end (self->warnings);
      if (notes->warnings[0] == NULL)
        g_clear_pointer (&notes->warnings, g_strfreev);
    }
  return TRUE;
}
