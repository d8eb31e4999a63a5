#include "analysis/activity/dump-samples.h"

/* `earlier` maps thread ids to the threads that another dump of the process has added. */
static void
add_dump (StkProfile *profile, guint32 process, const StkDump *dump, GHashTable *earlier)
{
  for (guint i = 0; dump != NULL && i < dump->threads->len; i++)
    {
      const StkDumpThread *thread = &g_array_index (dump->threads, StkDumpThread, i);
      gpointer id;

      if (thread->tid < 0 || !g_hash_table_lookup_extended (earlier, &thread->tid, NULL, &id))
        id = GUINT_TO_POINTER (
            stk_profile_add_thread (profile, process, thread->tid, thread->name));
      g_hash_table_insert (earlier, (gpointer) &thread->tid, id);
      stk_profile_thread (profile, GPOINTER_TO_UINT (id))->flags = thread->flags;
      stk_profile_add_stack (profile, GPOINTER_TO_UINT (id),
                             (StkStack){ stk_dump_thread_add_to_profile (thread, profile), 0, 1,
                                         stk_profile_add_status (profile, &thread->status) });
    }
}

StkCapture *
stk_snapshots_new (const StkCapture *capture)
{
  StkProfile *profile = stk_profile_new (STK_UNIT_SAMPLES);

  for (guint32 i = 0; i < capture->processes->len; i++)
    {
      const StkRecordedProcess *process = stk_capture_process (capture, i);
      g_autoptr (GHashTable) earlier = g_hash_table_new (g_int64_hash, g_int64_equal);

      stk_profile_add_process (profile, NULL, -1, -1, NULL);
      add_dump (profile, i, process->dump, earlier);
      add_dump (profile, i, process->start_dump, earlier);
    }
  return stk_capture_new_for_profile (profile);
}
