/* The evidence is written first. The pictures and the two reports are then made from the folder, as
 * opening it would, so that they never differ from what it shows later. */
#include "config.h"

#include "store/writer.h"

#include "base/locale.h"
#include "base/parallel.h"
#include "export/export.h"
#include "export/json/json.h"
#include "formats/dump.h"
#include "formats/write.h"
#include "model/extract.h"
#include "store/destination.h"
#include "store/facts.h"
#include "store/folder.h"
#include "store/layout.h"
#include "store/masking.h"
#include "store/open-context.h"
#include "store/svg.h"

#include <errno.h>
#include <string.h>

/* A quarter of the time of zlib's default, for files that are a little larger. */
#define COMPRESSION_LEVEL 3

typedef struct
{
  const StkCapture *capture;
  StkDestination destination;
  gboolean several_hosts;
  gboolean keep_arguments;
  gboolean keep_locals;
} Writer;

static void
put_text (Writer *writer, const char *path, char *text)
{
  stk_destination_put (&writer->destination, path, text, strlen (text));
  g_free (text);
}

static char *
locate (Writer *writer, StkPart part, const StkProcess *info)
{
  return stk_layout_path (part, writer->several_hosts ? info->host : NULL, info->pid);
}

static void
put_bytes (Writer *writer, StkPart part, const StkProcess *info, GBytes *bytes)
{
  g_autofree char *path = locate (writer, part, info);

  stk_destination_put (&writer->destination, path, g_bytes_get_data (bytes, NULL),
                       g_bytes_get_size (bytes));
}

static void
put_facts (Writer *writer, const StkRecordedProcess *process)
{
  g_autofree char *path = locate (writer, STK_PART_FACTS, process->info);

  put_text (writer, path, stk_facts_dup_process (writer->capture, process));
}

static GBytes *
compress (GBytes *bytes)
{
  g_autoptr (GZlibCompressor)
      gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, COMPRESSION_LEVEL);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GOutputStream) stream = g_converter_output_stream_new (memory, G_CONVERTER (gzip));

  g_output_stream_write_all (stream, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL,
                             NULL, NULL);
  g_output_stream_close (stream, NULL, NULL);
  return g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
}

static void
put_record (Writer *writer, const StkProcess *info, gboolean is_svg, GBytes *record)
{
  g_autoptr (GBytes) masked = stk_mask_record (record, writer->keep_arguments);
  g_autoptr (GBytes) packed = is_svg ? NULL : compress (masked);

  if (packed != NULL)
    put_bytes (writer, STK_PART_RECORD, info, packed);
  else
    put_bytes (writer, STK_PART_SVG, info, masked);
}

static void
put_dump (Writer *writer, StkPart part, const StkProcess *info, const StkDump *dump)
{
  g_autoptr (GBytes) bytes = dump != NULL ? stk_dump_write (dump, writer->keep_locals) : NULL;

  if (bytes != NULL)
    put_bytes (writer, part, info, bytes);
}

/* py-spy's own bytes are kept unless they hold locals that have to go. */
static void
put_raw_dump (Writer *writer, StkPart part, const StkProcess *info, GBytes *bytes)
{
  static const char local_value[] = "\"repr\"";
  g_autoptr (StkDump) dump = NULL;

  if (writer->keep_locals
      || !memmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), local_value,
                  strlen (local_value)))
    {
      put_bytes (writer, part, info, bytes);
      return;
    }
  dump = stk_dump_read (bytes, "", NULL);
  put_dump (writer, part, info, dump);
}

static void
put_trace (Writer *writer, const StkProcess *info, GBytes *chunks)
{
  g_autofree char *path = locate (writer, STK_PART_TRACE, info);
  g_autoptr (GString) file = g_string_new (STK_TRACE_MAGIC);

  g_string_append_len (file, g_bytes_get_data (chunks, NULL), (gssize) g_bytes_get_size (chunks));
  stk_destination_put (&writer->destination, path, file->str, file->len);
}

static void
put_artefact (Writer *writer, const StkProcess *info, const StkArtefact *artefact)
{
  if (artefact->kind == STK_ARTEFACT_TRACE)
    put_trace (writer, info, artefact->bytes);
  else if (artefact->kind == STK_ARTEFACT_DUMP)
    put_raw_dump (writer, STK_PART_DUMP, info, artefact->bytes);
  else if (artefact->kind == STK_ARTEFACT_START_DUMP)
    put_raw_dump (writer, STK_PART_START_DUMP, info, artefact->bytes);
  else
    put_record (writer, info, artefact->kind == STK_ARTEFACT_SVG, artefact->bytes);
}

/* For samples that exist only in the profile, as the live view's sums do. */
static void
put_samples (Writer *writer, const StkRecordedProcess *process)
{
  g_autoptr (StkProfile)
      profile = stk_recorded_process_extract_profile (writer->capture, process, TRUE);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GBytes) record = NULL;

  if (!stk_write_profile (memory, STK_OUTPUT_SPEEDSCOPE, profile, NULL, NULL, NULL, NULL))
    stk_destination_fail (&writer->destination, ENOMEM);
  g_output_stream_close (memory, NULL, NULL);
  record = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
  put_record (writer, process->info, FALSE, record);
}

static void
put_process (gpointer item, gpointer writer)
{
  const StkRecordedProcess *process = item;

  for (guint i = 0; i < process->artefacts->len; i++)
    put_artefact (writer, process->info, &g_array_index (process->artefacts, StkArtefact, i));
  if (process->artefacts->len == 0 && process->total > 0)
    put_samples (writer, process);
  /* Programs that know only py-spy's format find the probe's dump in that too. */
  if (process->artefacts->len == 1
      && g_array_index (process->artefacts, StkArtefact, 0).kind == STK_ARTEFACT_TRACE)
    put_dump (writer, STK_PART_DUMP, process->info, process->dump);
  put_facts (writer, process);
}

typedef struct
{
  Writer *writer;
  const StkReport *report;
} Drawing;

static void
draw_process (gpointer item, gpointer data)
{
  StkRecordedProcess *process = item;
  const Drawing *drawing = data;
  g_autoptr (GBytes) svg = NULL;

  if (process->svg != NULL || process->total == 0)
    return;
  svg = stk_report_load_svg (drawing->report, process, NULL, NULL);
  put_bytes (drawing->writer, STK_PART_SVG, process->info, svg);
  process->svg = locate (drawing->writer, STK_PART_SVG, process->info);
}

static void
put_derived_files (Writer *writer)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (GFile) folder = g_file_new_for_path (writer->destination.path);
  StkOpenContext context = { .flags = STK_OPEN_NO_ORDER };
  g_autoptr (StkCapture) capture = stk_read_folder (&context, folder);
  g_autoptr (StkReport) report = stk_open_context_finish (&context, capture, NULL, folder, NULL);
  Drawing drawing = { writer, report };

  stk_problems_clear (&context.problems);
  stk_run_parallel (capture->processes->pdata, capture->processes->len, draw_process, &drawing);
  put_text (writer, "report.md", stk_report_to_markdown (report));
  put_text (writer, "report.json", stk_report_to_json (report, NULL));
}

char *
stk_capture_write_spooled (const StkCapture *self, StkSpool *spool, const char *parent,
                           gboolean keep_locals, GError **error)
{
  g_autofree char *name = NULL;
  char *recording, *folder;
  Writer writer;

  g_return_val_if_fail (self != NULL && parent != NULL, NULL);

  writer = (Writer){ .capture = self,
                     .several_hosts = stk_capture_spans_hosts (self),
                     .keep_arguments = self->recording->save_arguments,
                     .keep_locals = keep_locals };
  recording = stk_facts_dup_recording (self, &name);
  if (spool == NULL || !stk_spool_close (spool, self, &writer.destination))
    {
      stk_destination_begin (&writer.destination, parent, name, stk_facts_get_timestamp (self));
      if (spool != NULL)
        stk_spool_copy (spool, self, &writer.destination);
    }
  put_text (&writer, STK_RECORDING_FILE, recording);

  stk_run_parallel (self->processes->pdata, self->processes->len, put_process, &writer);
  if (!stk_destination_has_failed (&writer.destination))
    put_derived_files (&writer);
  folder = stk_destination_commit (&writer.destination, parent, error);
  if (folder != NULL && spool != NULL)
    stk_spool_give_way (spool, folder);
  return folder;
}

char *
stk_capture_write (const StkCapture *self, const char *parent, gboolean keep_locals, GError **error)
{
  return stk_capture_write_spooled (self, NULL, parent, keep_locals, error);
}
