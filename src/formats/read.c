#include "config.h"

#include "formats/read.h"

#include "formats/input/thread-keys.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>
#include <string.h>

typedef struct
{
  const char *name;
  gboolean (*recognise) (StkHead head);
  void (*read) (StkReader *reader);
} Format;

/* From the surest signs to the vaguest. */
static const Format formats[] = {
  { "scope-profiler", stk_is_scope_hdf5, stk_read_scope_hdf5 },
  { "perf-data", stk_is_perf_data, stk_read_perf_data },
  { "pstats", stk_is_pstats, stk_read_pstats },
  { "flamegraph-svg", stk_is_flame_svg, stk_read_flame_svg },
  { "scope-profiler", stk_is_scope_json, stk_read_scope_json },
  { "speedscope", stk_is_speedscope, stk_read_speedscope },
  { "firefox", stk_is_firefox, stk_read_firefox },
  { "chrome-trace", stk_is_chrome_trace, stk_read_chrome_trace },
  { "py-spy-dump", stk_is_dump, stk_read_dump },
  { "callgrind", stk_is_callgrind, stk_read_callgrind },
  { "austin", stk_is_austin, stk_read_austin },
  { "perf-script", stk_is_perf_script, stk_read_perf_script },
  { "collapsed", stk_is_collapsed, stk_read_collapsed },
};

static const Format *
find_format (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_strcmp0 (name, formats[i].name) == 0)
      return &formats[i];
  return NULL;
}

static const Format *
recognise (StkReader *reader)
{
  /* The second look is for a very long first line, or a telling member far down in JSON. */
  static const gsize head_sizes[] = { 64 * 1024, 16 * 1024 * 1024 };
  StkHead head = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (head_sizes) && !head.is_whole; i++)
    {
      head = stk_head_peek (reader, head_sizes[i]);
      for (guint j = 0; j < G_N_ELEMENTS (formats); j++)
        if (formats[j].recognise (head))
          return &formats[j];
    }
  return NULL;
}

/* Binary formats have zeros among their first bytes. A log that was rotated starts with a run. */
static gboolean
may_be_log (StkHead head)
{
  const gsize n_looked_at = MIN (head.length, 1024);
  gsize start = 0;

  while (start < n_looked_at && head.text[start] == '\0')
    start++;
  return head.length > 0 && memchr (head.text + start, '\0', n_looked_at - start) == NULL;
}

static const Format *
choose_format (StkReader *reader)
{
  const Format *format = find_format (reader->options.format);
  StkHead head;

  if (format == NULL)
    format = recognise (reader);
  if (format != NULL)
    return format;

  /* A dump may lie anywhere in a text. */
  head = stk_head_peek (reader, 1);
  if (may_be_log (head))
    return find_format ("py-spy-dump");

  if (head.length == 0)
    stk_reader_stop (reader, STK_FORMAT_ERROR_EMPTY,
                     _ ("The file is empty. The profiler may have taken no samples."));
  else
    stk_reader_stop (reader, STK_FORMAT_ERROR_NOT_A_PROFILE,
                     _ ("This is not a profile in a format that Stakeout reads: speedscope, flame "
                        "graph SVG, collapsed stacks, stack dumps, Chrome trace, Firefox Profiler, "
                        "perf, Austin, pstats, callgrind or scope-profiler."));
  return NULL;
}

static StkProfile *
read_profile (StkReader *reader, StkReadNotes *notes, GError **error)
{
  const Format *format = choose_format (reader);

  if (format != NULL)
    {
      reader->profile->format = format->name;
      format->read (reader);
      stk_reader_check_memory (reader);
    }
  if (g_cancellable_set_error_if_cancelled (reader->cancellable, error)
      || !stk_reader_finish (reader, notes, error))
    return NULL;

  if (reader->profile->processes->len == 0)
    stk_reader_find_process (reader, -1, NULL);
  return stk_profile_ref (reader->profile);
}

gboolean
stk_file_may_be_profile (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GFileInputStream) stream = NULL;
  g_autoptr (StkReader) reader = NULL;

  g_return_val_if_fail (G_IS_FILE (file), FALSE);

  stream = g_file_read (file, cancellable, NULL);
  if (stream == NULL)
    return TRUE;
  reader = stk_reader_new (G_INPUT_STREAM (stream), 0, "", NULL, cancellable);
  return recognise (reader) != NULL || stk_feed_get_error (reader->feed) != NULL;
}

static guint64
query_size (GFileInputStream *stream, GCancellable *cancellable)
{
  g_autoptr (GFileInfo) info = g_file_input_stream_query_info (
      stream, G_FILE_ATTRIBUTE_STANDARD_SIZE, cancellable, NULL);

  return info != NULL ? g_file_info_get_attribute_uint64 (info, G_FILE_ATTRIBUTE_STANDARD_SIZE) : 0;
}

StkProfile *
stk_read_file (GFile *file, const StkReadOptions *options, StkReadNotes *notes,
               GCancellable *cancellable, GError **error)
{
  g_autoptr (GFileInputStream) stream = NULL;
  g_autoptr (StkReader) reader = NULL;
  g_autofree char *name = NULL;

  g_return_val_if_fail (G_IS_FILE (file), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  stream = g_file_read (file, cancellable, error);
  if (stream == NULL)
    return NULL;

  name = g_file_get_parse_name (file);
  reader = stk_reader_new (G_INPUT_STREAM (stream), query_size (stream, cancellable), name, options,
                           cancellable);
  reader->file = file;
  return read_profile (reader, notes, error);
}

StkProfile *
stk_read_stream (GInputStream *stream, const char *name, const StkReadOptions *options,
                 StkReadNotes *notes, GCancellable *cancellable, GError **error)
{
  g_autoptr (StkReader) reader = NULL;

  g_return_val_if_fail (G_IS_INPUT_STREAM (stream), NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  reader = stk_reader_new (stream, 0, name, options, cancellable);
  return read_profile (reader, notes, error);
}

StkProfile *
stk_read_bytes (GBytes *bytes, const char *name, const StkReadOptions *options, StkReadNotes *notes,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (StkReader) reader = NULL;

  g_return_val_if_fail (bytes != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  stream = g_memory_input_stream_new_from_bytes (bytes);
  reader = stk_reader_new (stream, g_bytes_get_size (bytes), name, options, cancellable);
  return read_profile (reader, notes, error);
}
