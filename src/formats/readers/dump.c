/* Stack dumps, as themselves or as a profile with one sample for each thread. */
#include "config.h"

#include "formats/dump.h"

#include "formats/dumps/decoration.h"
#include "formats/dumps/job.h"
#include "formats/dumps/json.h"
#include "formats/dumps/line.h"
#include "formats/dumps/text.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>
#include <string.h>

gboolean
stk_is_dump_heading (const char *text)
{
  g_autoptr (GString) plain = NULL;
  g_autoptr (StkDumpLine) line = NULL;

  if (strstr (text, "hread") == NULL && strstr (text, "call first") == NULL)
    return FALSE;
  plain = g_string_new (text);
  stk_decoration_remove (plain);
  line = stk_dump_line_parse (g_strchomp (plain->str), 0);
  return line != NULL && (line->kind == STK_LINE_THREAD || line->kind == STK_LINE_STACK);
}

gboolean
stk_is_dump (StkHead head)
{
  g_auto (GStrv) lines = NULL;

  if (stk_is_dump_json (head))
    return TRUE;

  lines = stk_head_lines (head);
  for (guint i = 0; lines[i] != NULL; i++)
    if (stk_is_dump_heading (lines[i]))
      return TRUE;
  return FALSE;
}

static void
refuse (StkReader *reader)
{
  stk_reader_stop (
      reader, STK_FORMAT_ERROR_NOT_A_PROFILE,
      _ ("This is not a profile, and it holds no stack dump. Stakeout looked through all of it for "
         "the dumps of py-spy, faulthandler, pytest-timeout, PyStack and gdb’s py-bt; the "
         "traceback of an exception is not one. To take a dump, run “stakeout-cli dump”."));
}

void
stk_read_dump_from (StkReader *reader, const char *heading)
{
  g_autoptr (GArray) found = stk_found_dumps_new ();
  g_autoptr (StkDumpSeries) series = stk_dump_series_new (found, "", 0);

  if (heading == NULL && stk_is_dump_json (stk_head_peek (reader, 65536)))
    stk_read_dump_json (reader, series);
  stk_read_dump_text (reader, heading, found);
  if (found->len == 0 && !stk_reader_has_skipped (reader))
    refuse (reader);
  stk_dumps_make_job (reader, found);
}

void
stk_read_dump (StkReader *reader)
{
  stk_read_dump_from (reader, NULL);
}

StkDump *
stk_dump_read (GBytes *bytes, const char *name, GError **error)
{
  g_autoptr (GArray) found = stk_found_dumps_new ();
  g_autoptr (StkDumpSeries) series = stk_dump_series_new (found, "", 0);
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (StkReader) reader = NULL;

  g_return_val_if_fail (bytes != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  stream = g_memory_input_stream_new_from_bytes (bytes);
  reader = stk_reader_new (stream, g_bytes_get_size (bytes), name, NULL, NULL);
  if (stk_head_peek (reader, 1).length == 0)
    stk_reader_stop (reader, STK_FORMAT_ERROR_EMPTY, _ ("The file is empty."));
  else if (!stk_read_dump_json (reader, series))
    {
      stk_read_dump_text (reader, NULL, found);
      if (found->len == 0)
        stk_reader_stop (reader, STK_FORMAT_ERROR_NOT_A_PROFILE, _ ("This is not a py-spy dump."));
    }

  if (!stk_reader_finish (reader, NULL, error))
    return NULL;
  if (found->len == 0)
    return stk_dump_new (-1);
  return g_steal_pointer (&g_array_index (found, StkFoundDump, 0).dump);
}
