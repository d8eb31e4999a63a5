#include "store/svg.h"

#include "formats/svg.h"
#include "model/extract.h"
#include "store/files.h"
#include "store/masking.h"

/* NULL unless the file is plain SVG: it may have been gzipped or saved as UTF-16. */
static GBytes *
load_imported_svg (const StkReportSource *source, GCancellable *cancellable)
{
  g_autoptr (GFile) parent = source->file != NULL ? g_file_get_parent (source->file) : NULL;
  g_autofree char *name = parent != NULL ? g_file_get_basename (source->file) : NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (name == NULL || source->n_processes != 1 || g_strcmp0 (source->format, "flamegraph-svg") != 0)
    return NULL;
  bytes = stk_files_load (parent, name, cancellable, NULL);
  if (bytes == NULL || !stk_files_is_svg (bytes))
    return NULL;
  return g_steal_pointer (&bytes);
}

GBytes *
stk_report_load_svg (const StkReport *self, const StkRecordedProcess *process,
                     GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self != NULL && process != NULL, NULL);

  const StkReportSource *source = stk_report_get_source (self, process);
  g_autoptr (StkProfile) profile = NULL;
  StkSvgOptions options = { .title = stk_report_get_label (self, process) };
  GFile *folder = source != NULL ? source->file : self->folder;
  g_autoptr (GBytes) bytes = NULL;

  if (process->svg != NULL && folder != NULL)
    bytes = stk_files_load (folder, process->svg, cancellable, NULL);
  else if (source != NULL)
    bytes = load_imported_svg (source, cancellable);
  if (bytes != NULL)
    return stk_mask_record (bytes, self->capture->recording->save_arguments);
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  profile = stk_recorded_process_extract_profile (self->capture, process, FALSE);
  return stk_svg_from_profile (profile, NULL, &options);
}
