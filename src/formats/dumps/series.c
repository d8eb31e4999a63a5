#include "formats/dumps/series.h"

struct StkDumpSeries
{
  GArray *found;
  char *writer;
  guint64 place;
  int stated_pid;

  /* Of the dump that is open. */
  StkDump *dump;
  GHashTable *ids;
  gboolean is_plain;
  gboolean has_main;
};

static void
clear_found (gpointer data)
{
  StkFoundDump *found = data;

  g_clear_pointer (&found->dump, stk_dump_free);
  g_free (found->writer);
  g_free (found->first_id);
}

GArray *
stk_found_dumps_new (void)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (StkFoundDump));

  g_array_set_clear_func (found, clear_found);
  return found;
}

StkDumpSeries *
stk_dump_series_new (GArray *found, const char *writer, guint64 place)
{
  StkDumpSeries *self = g_new (StkDumpSeries, 1);

  *self = (StkDumpSeries){ found, g_strdup (writer), place, .stated_pid = -1,
                           .ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  return self;
}

void
stk_dump_series_free (StkDumpSeries *self)
{
  g_hash_table_unref (self->ids);
  g_free (self->writer);
  g_free (self);
}

void
stk_dump_series_begin (StkDumpSeries *self, int pid)
{
  self->stated_pid = pid;
  self->dump = NULL;
  self->has_main = FALSE;
  g_hash_table_remove_all (self->ids);
}

gboolean
stk_dump_series_is_open (const StkDumpSeries *self)
{
  return self->dump != NULL;
}

/* Every other thread starts in the threading module, or in a function that it was given. */
static gboolean
runs_the_script (const StkDumpThread *thread)
{
  for (guint i = thread->frames->len; i-- > 0;)
    {
      const StkDumpFrame *frame = &g_array_index (thread->frames, StkDumpFrame, i);

      if (!frame->native)
        return g_str_equal (frame->name, "<module>")
               || g_str_equal (frame->name, "_run_module_as_main");
    }
  return FALSE;
}

static void
move_thread (StkDump *dump, StkDumpThread *from)
{
  StkDumpThread *to = stk_dump_add_thread (dump, -1, NULL);
  StkDumpThread empty = *to;

  *to = *from;
  *from = empty;
}

void
stk_dump_series_take (StkDumpSeries *self, StkDump *single, const char *id, StkThreadHints hints)
{
  StkDumpThread *thread = &g_array_index (single->threads, StkDumpThread, 0);
  gboolean is_plain = (hints & STK_THREAD_IS_PLAIN) != 0;
  gboolean is_main = g_strcmp0 (thread->name, "MainThread") == 0
                     || (self->stated_pid < 0 && runs_the_script (thread));
  gboolean is_repeated = (is_main && self->has_main)
                         || (id != NULL && g_hash_table_contains (self->ids, id));

  if (self->dump != NULL && !(hints & STK_THREAD_BELONGS_HERE)
      && (is_repeated || is_plain != self->is_plain))
    stk_dump_series_begin (self, -1);
  if (self->dump == NULL)
    {
      StkFoundDump found = { stk_dump_new (self->stated_pid), g_strdup (self->writer),
                             g_strdup (id), is_plain, self->place };

      g_array_append_val (self->found, found);
      self->dump = found.dump;
      self->is_plain = is_plain;
    }

  /* On Linux, the id of the main thread is that of the process. */
  if (is_main && self->dump->pid < 0 && thread->tid <= G_MAXINT)
    self->dump->pid = thread->tid;
  if (id != NULL)
    g_hash_table_add (self->ids, g_strdup (id));
  self->has_main |= is_main;
  move_thread (self->dump, thread);

  /* A dumper that does not start with the main thread ends with it. */
  if (is_main && !is_plain && self->dump->threads->len > 1)
    stk_dump_series_begin (self, -1);
}
