#include "formats/input/thread-keys.h"

#include <string.h>

typedef struct
{
  guint32 process; /* STK_NONE in the key of a process */
  gint64 id;
  const char *name; /* "" unless the id is -1 */
  guint32 index;
  char storage[];
} Lane;

static guint
hash_lane (gconstpointer data)
{
  const Lane *lane = data;

  return g_int64_hash (&lane->id) + 7919 * lane->process + g_str_hash (lane->name);
}

static gboolean
lanes_equal (gconstpointer data_a, gconstpointer data_b)
{
  const Lane *a = data_a, *b = data_b;

  return a->process == b->process && a->id == b->id && g_str_equal (a->name, b->name);
}

/* A new lane's index is STK_NONE. */
static Lane *
find_lane (StkReader *reader, guint32 process, gint64 id, const char *name)
{
  Lane key = { process, id, id < 0 && name != NULL ? name : "", STK_NONE };
  Lane *lane;

  if (reader->lanes == NULL)
    reader->lanes = g_hash_table_new_full (hash_lane, lanes_equal, g_free, NULL);

  lane = g_hash_table_lookup (reader->lanes, &key);
  if (lane == NULL)
    {
      gsize size = strlen (key.name) + 1;

      lane = g_malloc (sizeof (Lane) + size);
      *lane = key;
      lane->name = memcpy (lane->storage, key.name, size);
      g_hash_table_add (reader->lanes, lane);
    }
  return lane;
}

static void
rename_lane (StkProfile *profile, const char **current, const char *name)
{
  if (name != NULL && *name != '\0' && g_strcmp0 (*current, name) != 0)
    *current = stk_profile_intern (profile, name);
}

guint32
stk_reader_find_process (StkReader *reader, gint64 pid, const char *name)
{
  StkProfile *profile = reader->profile;
  Lane *lane = find_lane (reader, STK_NONE, pid, name);

  if (lane->index == STK_NONE)
    lane->index = stk_profile_add_process (profile, NULL, pid >= 0 && pid <= G_MAXINT ? pid : -1,
                                           -1, NULL);
  rename_lane (profile, &stk_profile_process (profile, lane->index)->label, name);
  return lane->index;
}

guint32
stk_reader_find_thread (StkReader *reader, guint32 process, gint64 tid, const char *name)
{
  StkProfile *profile = reader->profile;
  Lane *lane = find_lane (reader, process, tid, name);

  if (lane->index == STK_NONE)
    lane->index = stk_profile_add_thread (profile, process, MAX (tid, -1), "");
  rename_lane (profile, &stk_profile_thread (profile, lane->index)->name, name);
  return lane->index;
}

guint32
stk_reader_only_thread (StkReader *reader)
{
  return stk_reader_find_thread (reader, stk_reader_find_process (reader, -1, NULL), -1, NULL);
}
