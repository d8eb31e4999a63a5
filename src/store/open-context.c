#include "store/open-context.h"

#include "model/own-code.h"
#include "store/layout.h"
#include "store/notes.h"

static char *
name_folder (const StkCapture *capture, GFile *folder)
{
  g_autofree char *name = g_file_get_basename (folder);
  g_autofree char *valid = g_filename_display_name (name != NULL ? name : "");

  if (capture->recording->name != NULL)
    return g_strdup (capture->recording->name);
  return stk_layout_dup_target (valid);
}

StkReport *
stk_open_context_finish (StkOpenContext *self, StkCapture *capture, const char *title,
                         GFile *folder, GArray *sources)
{
  g_return_val_if_fail (self != NULL && capture != NULL, NULL);

  g_autofree char *folder_title = folder != NULL ? name_folder (capture, folder) : NULL;
  g_auto (StkNotes) notes = folder != NULL ? stk_notes_read (folder) : (StkNotes){ 0 };
  StkReport *report = stk_report_new_bare (capture, notes.title != NULL ? notes.title
                                                    : folder != NULL    ? folder_title
                                                                        : title);

  report->note = g_steal_pointer (&notes.note);
  g_set_object (&report->folder, folder);
  if (sources != NULL)
    {
      g_array_unref (report->sources);
      report->sources = sources;
    }
  if (self->problems.sentences != NULL)
    g_ptr_array_extend_and_steal (report->problems, g_steal_pointer (&self->problems.sentences));
  report->partial = self->problems.partial;
  stk_capture_find_own_code (capture);
  if (!(self->flags & STK_OPEN_NO_ANALYSIS))
    stk_report_analyse (report);
  return report;
}
