/* The evidence is written first. The pictures and the two reports are then made from the folder, as
 * opening it would, so that they never differ from what it shows later. */
#include "config.h"

#include "report/writer.h"

#include "base/locale.h"
#include "formats/dump.h"
#include "formats/write.h"
#include "report/destination.h"
#include "report/export.h"
#include "report/extract.h"
#include "report/facts-json.h"
#include "report/files.h"
#include "report/json.h"
#include "report/layout.h"
#include "report/masking.h"
#include "report/parallel.h"
#include "report/reading.h"

#include <errno.h>
#include <string.h>

/* A quarter of the time of zlib's default, for files that are a little larger. */
#define COMPRESSION_LEVEL 3

typedef struct
{
  const StkDraft *draft;
  StkDestination destination;
  gboolean several_hosts;
  gboolean keep_arguments;
} Writer;

static void
put_text (Writer *writer, const char *path, char *text)
{
  stk_destination_put (&writer->destination, path, text, strlen (text));
  g_free (text);
}

static char *
locate (Writer *writer, StkPart part, const StkFacts *facts)
{
  return stk_layout_path (part, writer->several_hosts ? facts->host : NULL, facts->pid);
}

static void
put_bytes (Writer *writer, StkPart part, const StkFacts *facts, GBytes *bytes)
{
  g_autofree char *path = locate (writer, part, facts);

  stk_destination_put (&writer->destination, path, g_bytes_get_data (bytes, NULL),
                       g_bytes_get_size (bytes));
}

static void
put_facts (Writer *writer, const StkFacts *facts)
{
  g_autofree char *path = locate (writer, STK_PART_FACTS, facts);
  g_autoptr (StkFacts) masked = stk_facts_copy (facts);

  stk_mask_facts (masked, writer->keep_arguments);
  put_text (writer, path, stk_facts_to_json (masked));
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
put_record (Writer *writer, const StkFacts *facts, GBytes *record)
{
  g_autoptr (GBytes) masked = stk_mask_record (record, writer->keep_arguments);
  g_autoptr (GBytes) packed = stk_files_is_svg (masked) ? NULL : compress (masked);

  if (packed != NULL)
    put_bytes (writer, STK_PART_RECORD, facts, packed);
  else
    put_bytes (writer, STK_PART_SVG, facts, masked);
}

static void
put_dump (Writer *writer, StkPart part, const StkFacts *facts, const StkDump *dump)
{
  g_autoptr (GBytes) bytes = dump != NULL ? stk_dump_write (dump, writer->draft->keep_locals)
                                          : NULL;

  if (bytes != NULL)
    put_bytes (writer, part, facts, bytes);
}

static gboolean
has_content (GBytes *bytes)
{
  return bytes != NULL && g_bytes_get_size (bytes) > 0;
}

/* py-spy's own bytes are kept unless they hold locals that have to go. */
static void
put_raw_dump (Writer *writer, StkPart part, const StkFacts *facts, GBytes *bytes)
{
  static const char local_value[] = "\"repr\"";
  g_autoptr (StkDump) dump = NULL;

  if (!has_content (bytes))
    return;
  if (writer->draft->keep_locals
      || !memmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), local_value,
                  strlen (local_value)))
    {
      put_bytes (writer, part, facts, bytes);
      return;
    }
  dump = stk_dump_read (bytes, "", NULL);
  put_dump (writer, part, facts, dump);
}

static void
put_process (gpointer item, gpointer data)
{
  const StkDraftProcess *process = item;

  if (has_content (process->record))
    put_record (data, process->facts, process->record);
  put_raw_dump (data, STK_PART_START_DUMP, process->facts, process->start_dump);
  put_raw_dump (data, STK_PART_DUMP, process->facts, process->dump);
  put_facts (data, process->facts);
}

static void
put_subject (gpointer item, gpointer data)
{
  const StkSubject *subject = item;
  Writer *writer = data;
  g_autoptr (StkProfile)
      profile = stk_subject_extract_profile (writer->draft->evidence, subject, TRUE);
  g_autoptr (GOutputStream) memory = g_memory_output_stream_new_resizable ();
  g_autoptr (GBytes) record = NULL;

  if (subject->total > 0)
    {
      if (!stk_write_profile (memory, STK_OUTPUT_SPEEDSCOPE, profile, NULL, NULL, NULL, NULL))
        stk_destination_fail (&writer->destination, ENOMEM);
      g_output_stream_close (memory, NULL, NULL);
      record = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (memory));
      put_record (writer, subject->facts, record);
    }
  put_dump (writer, STK_PART_START_DUMP, subject->facts, subject->start_dump);
  put_dump (writer, STK_PART_DUMP, subject->facts, subject->dump);
  put_facts (writer, subject->facts);
}

typedef struct
{
  Writer *writer;
  const StkReport *report;
} Drawing;

static void
draw_subject (gpointer item, gpointer data)
{
  StkSubject *subject = item;
  const Drawing *drawing = data;
  g_autoptr (GBytes) svg = NULL;

  if (subject->svg != NULL || subject->total == 0)
    return;
  svg = stk_report_load_svg (drawing->report, subject, NULL, NULL);
  put_bytes (drawing->writer, STK_PART_SVG, subject->facts, svg);
  subject->svg = locate (drawing->writer, STK_PART_SVG, subject->facts);
}

static void
put_derived_files (Writer *writer)
{
  G_GNUC_UNUSED g_autoptr (StkPlainLocale) plain = stk_plain_locale_enter ();
  g_autoptr (GFile) folder = g_file_new_for_path (writer->destination.path);
  StkReading reading = { .flags = STK_OPEN_NO_ORDER };
  g_autoptr (StkEvidence) evidence = stk_read_folder (&reading, folder);
  g_autoptr (StkReport)
      report = stk_report_new_for_reading (&reading, evidence, NULL, folder, NULL);
  Drawing drawing = { writer, report };

  stk_problems_clear (&reading.problems);
  stk_run_parallel (evidence->subjects->pdata, evidence->subjects->len, draw_subject, &drawing);
  put_text (writer, "report.md", stk_report_to_markdown (report));
  put_text (writer, "report.json", stk_report_to_json (report, NULL));
}

static const StkFacts *
get_facts (const StkDraft *draft, guint index)
{
  if (draft->evidence != NULL)
    return stk_evidence_subject (draft->evidence, index)->facts;
  return ((StkDraftProcess *) g_ptr_array_index (draft->processes, index))->facts;
}

char *
stk_draft_write (const StkDraft *self, const char *parent, GError **error)
{
  StkRecordingFacts recording = *(self->evidence != NULL ? self->evidence->recording
                                                         : self->recording);
  GPtrArray *items = self->evidence != NULL ? self->evidence->subjects : self->processes;
  g_autoptr (GPtrArray) processes = g_ptr_array_new ();
  Writer writer = { .draft = self,
                    .several_hosts = recording.hosts->len > 1,
                    .keep_arguments = recording.save_arguments };

  for (guint i = 1; i < items->len; i++)
    writer.several_hosts |= g_strcmp0 (get_facts (self, i)->host, get_facts (self, 0)->host) != 0;
  recording.stakeout_version = STK_VERSION;

  /* The draft stays as it is, so what gets masked is copied. */
  for (guint i = 0; i < items->len; i++)
    g_ptr_array_add (processes, (gpointer) get_facts (self, i));
  recording.name = g_strdup (recording.name);
  recording.command = g_strdupv (recording.command);
  stk_mask_recording (&recording, processes);

  stk_destination_begin (&writer.destination, parent, recording.name,
                         recording.started != NULL ? g_date_time_to_unix (recording.started)
                                                   : g_get_real_time () / G_USEC_PER_SEC);
  put_text (&writer, STK_RECORDING_FILE, stk_recording_facts_to_json (&recording));
  g_free (recording.name);
  g_strfreev (recording.command);
  stk_run_parallel (items->pdata, items->len, self->evidence != NULL ? put_subject : put_process,
                    &writer);
  if (!stk_destination_has_failed (&writer.destination))
    put_derived_files (&writer);
  return stk_destination_commit (&writer.destination, parent, error);
}
