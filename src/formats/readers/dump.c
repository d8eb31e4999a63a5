/* A py-spy dump, as itself or as a profile with one sample for each thread. */
#include "config.h"

#include "formats/readers/dump.h"

#include "formats/dump.h"
#include "formats/input/thread-keys.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>

gboolean
stk_is_dump (StkHead head)
{
  return stk_is_dump_json (head) || stk_is_dump_text (head);
}

static GPtrArray *
read_dumps (StkReader *reader)
{
  GPtrArray *dumps = g_ptr_array_new_with_free_func ((GDestroyNotify) stk_dump_free);
  StkHead head = stk_head_peek (reader, 65536);

  if (stk_is_dump_text (head))
    stk_read_dump_text (reader, dumps);
  else if (stk_head_json_opener (head) == '[')
    stk_read_dump_json (reader, dumps);
  else if (head.length == 0)
    stk_reader_stop (reader, STK_FORMAT_ERROR_EMPTY, _ ("The file is empty."));
  else
    stk_reader_stop (reader, STK_FORMAT_ERROR_NOT_A_PROFILE, _ ("This is not a py-spy dump."));
  return dumps;
}

StkDump *
stk_dump_read (GBytes *bytes, const char *name, GError **error)
{
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (StkReader) reader = NULL;
  g_autoptr (GPtrArray) dumps = NULL;

  g_return_val_if_fail (bytes != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  stream = g_memory_input_stream_new_from_bytes (bytes);
  reader = stk_reader_new (stream, g_bytes_get_size (bytes), name, NULL, NULL);
  dumps = read_dumps (reader);
  if (!stk_reader_finish (reader, NULL, error))
    return NULL;
  return dumps->len > 0 ? g_ptr_array_steal_index (dumps, 0) : stk_dump_new (-1);
}

static void
add_sample (StkProfile *profile, guint32 process, const StkDumpThread *thread)
{
  guint32 node = stk_dump_thread_add_to_profile (thread, profile);

  stk_profile_add_weight (
      profile,
      stk_profile_add_thread (profile, process, thread->tid, thread->name ? thread->name : ""),
      node, 1, 0);
}

void
stk_read_dump (StkReader *reader)
{
  g_autoptr (GPtrArray) dumps = read_dumps (reader);

  for (guint i = 0; i < dumps->len; i++)
    {
      const StkDump *dump = g_ptr_array_index (dumps, i);
      guint32 process = stk_reader_find_process (reader, dump->pid, NULL);

      for (guint j = 0; j < dump->threads->len; j++)
        add_sample (reader->profile, process, &g_array_index (dump->threads, StkDumpThread, j));
    }
}
