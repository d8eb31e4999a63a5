#include "store/saved.h"

#include "model/info-json.h"
#include "store/files.h"
#include "store/layout.h"
#include "store/masking.h"

static void
saved_report_free (gpointer data)
{
  StkSavedReport *self = data;

  g_object_unref (self->folder);
  g_free (self->job);
  g_date_time_unref (self->started);
  stk_notes_clear (&self->notes);
  g_free (self->verdict);
  g_free (self);
}

static void
read_verdict (StkSavedReport *self)
{
  g_autoptr (JsonNode) document = stk_files_load_object (self->folder, "report.json");
  JsonObject *verdict = stk_json_get_object (stk_json_as_object (document), "verdict");

  self->verdict = g_strdup (stk_json_get_string (verdict, "summary"));
  self->state = STK_VERDICT_INCONCLUSIVE;
  for (StkVerdictState state = 0; state < STK_VERDICT_INCONCLUSIVE; state++)
    if (g_strcmp0 (stk_json_get_string (verdict, "state"), stk_verdict_state_to_string (state))
        == 0)
      self->state = state;
}

/* FALSE if it is no report folder. */
static gboolean
add_folder (GPtrArray *found, GHashTable *seen, GFile *folder)
{
  g_autoptr (JsonNode) facts = stk_files_load_object (folder, STK_RECORDING_FILE);
  g_autoptr (GPtrArray) no_processes = g_ptr_array_new ();
  g_autoptr (StkRecordingInfo) recording = NULL;
  StkSavedReport *report;

  if (facts == NULL)
    return FALSE;
  recording = stk_recording_info_from_json (stk_json_as_object (facts));
  if (recording->name == NULL || recording->started == NULL
      || !g_hash_table_add (seen, g_object_ref (folder)))
    return TRUE;
  stk_mask_recording (recording, no_processes);
  report = g_new0 (StkSavedReport, 1);
  report->folder = g_object_ref (folder);
  report->job = g_strdup (recording->name);
  report->started = g_date_time_ref (recording->started);
  report->notes = stk_notes_read (folder);
  read_verdict (report);
  g_ptr_array_add (found, report);
  return TRUE;
}

static void
add_children (GPtrArray *found, GHashTable *seen, GFile *parent)
{
  g_autoptr (GPtrArray) infos = stk_files_list (parent, parent, NULL, NULL);

  for (guint i = 0; infos != NULL && i < infos->len; i++)
    {
      g_autoptr (GFile) child = g_file_get_child (parent, g_file_info_get_name (infos->pdata[i]));

      if (g_file_info_get_file_type (infos->pdata[i]) == G_FILE_TYPE_DIRECTORY)
        add_folder (found, seen, child);
    }
}

static int
newest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare ((*(StkSavedReport *const *) b)->started,
                              (*(StkSavedReport *const *) a)->started);
}

GPtrArray *
stk_saved_reports_list (const GPtrArray *places)
{
  g_return_val_if_fail (places != NULL, NULL);

  GPtrArray *found = g_ptr_array_new_with_free_func (saved_report_free);
  g_autoptr (GHashTable)
      seen = g_hash_table_new_full (g_file_hash, (GEqualFunc) g_file_equal, g_object_unref, NULL);

  for (guint i = 0; i < places->len; i++)
    if (!add_folder (found, seen, places->pdata[i]))
      add_children (found, seen, places->pdata[i]);
  g_ptr_array_sort (found, newest_first);
  return found;
}
