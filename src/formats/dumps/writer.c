#include "config.h"

#include "formats/dumps/writer.h"

#include "formats/dumps/json.h"
#include "formats/input/frames.h"
#include "formats/input/labels.h"
#include "formats/limits.h"

#include <glib/gi18n.h>
#include <string.h>

/* The bytes of memory for each byte of a dump in JSON, as text and then as frames. */
#define JSON_COST 4

/* More frames than these below a module are its callers, in a stack that was shortened. */
#define MAX_REMARK_LINES 3

/* The thread that is being read. */
typedef struct
{
  StkDump *holder; /* NULL between threads */
  StkDumpThread *thread;
  char *id;
  StkDumpStyle style;
  gsize indent;     /* of its frames */
  guint spacing;    /* the blank lines after its heading, which a mail may have after every line */
  guint n_blanks;   /* since its last line */
  guint64 n_others; /* at its last line */
  gboolean in_locals, in_arguments;
} OpenThread;

struct StkLogWriter
{
  StkReader *reader;
  StkDumpSeries *series;
  OpenThread open;
  gint64 doubtful_pid; /* of a line that may as well be a message: "Process 12: done" */
  gboolean awaits_version;
  GString *json;
  int json_depth;
  gsize cost;
};

StkLogWriter *
stk_log_writer_new (StkReader *reader, GArray *found, const char *name)
{
  StkLogWriter *self = g_new (StkLogWriter, 1);

  *self = (StkLogWriter){ reader, stk_dump_series_new (found, name, reader->byte),
                          .doubtful_pid = -1, .json = g_string_new (NULL),
                          .cost = STK_COST_THREAD + 2 * strlen (name) };
  stk_reader_reserve (reader, self->cost);
  return self;
}

void
stk_log_writer_free (StkLogWriter *self)
{
  stk_log_writer_flush (self);
  stk_reader_release (self->reader, self->cost);
  stk_dump_series_free (self->series);
  g_string_free (self->json, TRUE);
  g_free (self);
}

static void
reverse_frames (GArray *frames)
{
  StkDumpFrame *items = (StkDumpFrame *) frames->data;

  for (guint i = 0; i < frames->len / 2; i++)
    {
      StkDumpFrame outer = items[i];

      items[i] = items[frames->len - 1 - i];
      items[frames->len - 1 - i] = outer;
    }
}

/* Markdown writes "_" as "\_". Paths from Windows have other backslashes too. */
static void
unescape_files (GArray *frames)
{
  StkDumpFrame *items = (StkDumpFrame *) frames->data;

  for (guint i = 0; i < frames->len; i++)
    for (const char *p = items[i].file; (p = strchr (p, '\\')) != NULL; p++)
      if (p[1] != '_')
        return;
  for (guint i = 0; i < frames->len; i++)
    {
      g_autofree char *escaped = items[i].file;

      items[i].file = g_strcompress (escaped);
    }
}

static gboolean
starts_thread (const StkDumpFrame *frame)
{
  return g_str_equal (frame->name, "<module>") || g_str_equal (frame->name, "_run_module_as_main")
         || (g_str_equal (frame->name, "_bootstrap")
             && g_str_has_suffix (frame->file, "threading.py"));
}

/* A remark right under a dump may look like frames. Code that imports or runs a module is known by
 * its files, or leads on to the start of its thread. */
static void
drop_remark (StkLogWriter *self, GArray *frames)
{
  const StkDumpFrame *items = (const StkDumpFrame *) frames->data;
  guint end = frames->len;

  for (; end > 0 && !starts_thread (&items[end - 1]); end--)
    if (items[end - 1].line == 0 || items[end - 1].native || *items[end - 1].file == '<')
      return;
  if (end == 0 || end == frames->len || frames->len - end > MAX_REMARK_LINES)
    return;
  stk_reader_warn (self->reader,
                   _ ("The text from “%s (%s:%u)” on stands below the outermost frame of a thread, "
                      "so it was taken for a remark and left out."),
                   stk_dump_frame_get_label (&items[end]), items[end].file, items[end].line);
  g_array_set_size (frames, end);
}

static void
finish_thread (StkLogWriter *self)
{
  OpenThread open = self->open;
  g_autoptr (StkDump) holder = open.holder;
  g_autofree char *id = open.id;

  self->open = (OpenThread){ 0 };
  if (holder == NULL)
    return;

  /* gdb also lists the threads that never run Python, and a heading alone may be a quotation. */
  if (open.thread->frames->len == 0
      && (open.style != STK_STYLE_PLAIN || open.thread->state_is_unknown))
    return;
  unescape_files (open.thread->frames);
  if (open.style == STK_STYLE_TRACEBACK || open.style == STK_STYLE_PYSTACK)
    reverse_frames (open.thread->frames);
  else
    drop_remark (self, open.thread->frames);
  if (stk_reader_reserve (self->reader, STK_COST_THREAD))
    stk_dump_series_take (self->series, holder, id,
                          open.style == STK_STYLE_PLAIN ? STK_THREAD_IS_PLAIN : 0);
}

static void
finish_json (StkLogWriter *self)
{
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (StkReader) document = NULL;

  /* Other JSON has a "pid" too. */
  if (strstr (self->json->str, "\"owns_gil\"") != NULL && self->reader->error == NULL)
    {
      stream = g_memory_input_stream_new_from_data (self->json->str, self->json->len, NULL);
      document = stk_reader_new (stream, self->json->len, "", NULL, NULL);
      stk_read_dump_json (document, self->series);
      if (document->error != NULL)
        stk_reader_skip (self->reader, _ ("The dump in JSON above this is cut off or damaged."));
    }
  else
    stk_reader_release (self->reader, JSON_COST * self->json->len);
  g_string_truncate (self->json, 0);
}

void
stk_log_writer_flush (StkLogWriter *self)
{
  finish_thread (self);
  finish_json (self);
  self->doubtful_pid = -1;
}

gboolean
stk_log_writer_has_dump (const StkLogWriter *self)
{
  return stk_dump_series_is_open (self->series);
}

static void
begin_dump (StkLogWriter *self, gint64 pid)
{
  stk_log_writer_flush (self);
  stk_dump_series_begin (self->series, pid <= G_MAXINT ? pid : -1);
}

static gboolean
take_process (StkLogWriter *self, const StkDumpLine *line)
{
  self->doubtful_pid = stk_labels_parse_id (line->id);
  if (line->name == NULL || strstr (line->name, "python") == NULL)
    return FALSE;
  begin_dump (self, self->doubtful_pid);
  self->awaits_version = TRUE;
  return TRUE;
}

static void
take_thread (StkLogWriter *self, const StkDumpLine *line, guint64 n_others)
{
  const char *state = line->state != NULL ? line->state : "";
  gboolean has_gil = strstr (state, "Has the GIL") != NULL || strstr (state, "has GIL") != NULL;
  StkDumpThread *thread;

  finish_thread (self);
  if (line->style == STK_STYLE_PLAIN && self->doubtful_pid >= 0 && self->doubtful_pid == line->tid)
    begin_dump (self, self->doubtful_pid);
  self->awaits_version = FALSE;
  self->doubtful_pid = -1;

  self->open = (OpenThread){ stk_dump_new (-1), .id = g_strdup (line->id), .style = line->style,
                             .n_others = n_others };
  self->open.thread = thread = stk_dump_add_thread (self->open.holder, line->tid, line->name);
  thread->active = has_gil || g_str_has_prefix (state, "active");
  thread->owns_gil = has_gil || g_str_has_suffix (state, "gil");
  thread->state_is_unknown = !has_gil && (line->style != STK_STYLE_PLAIN || *state == '\0');
}

/* Other lines may come between two frames, but a blank line and then prose end the stack. */
static gboolean
continues_thread (StkLogWriter *self, guint64 n_others)
{
  OpenThread *open = &self->open;

  if (open->holder == NULL)
    return FALSE;
  if (open->thread->frames->len == 0)
    open->spacing = open->n_blanks;
  else if (open->n_blanks > open->spacing * (1 + n_others - open->n_others)
           && n_others > open->n_others)
    {
      finish_thread (self);
      return FALSE;
    }
  open->n_blanks = 0;
  open->n_others = n_others;
  return TRUE;
}

/* Native frames have no line, and so hardly differ from prose: "Environment (python3.12)". */
static gboolean
is_afterword (const OpenThread *open, const StkDumpLine *line)
{
  const GArray *frames = open->thread->frames;
  gboolean is_word = g_ascii_isupper (*line->name) && strpbrk (line->name, "_:") == NULL;

  return line->number <= 0 && (is_word || open->n_blanks > open->spacing)
         && g_str_equal (g_array_index (frames, StkDumpFrame, frames->len - 1).name, "<module>");
}

static gboolean
fits_thread (const OpenThread *open, const StkDumpLine *line)
{
  if (open->holder == NULL)
    return FALSE;
  if (line->style != open->style)
    return open->style == STK_STYLE_GDB && line->style == STK_STYLE_TRACEBACK;
  return open->style != STK_STYLE_PLAIN || open->thread->frames->len == 0
         || (stk_dump_line_get_indent (line) == open->indent && !is_afterword (open, line));
}

static gboolean
take_frame (StkLogWriter *self, const StkDumpLine *line, guint64 n_others)
{
  OpenThread *open = &self->open;
  const char *name = line->name != NULL ? line->name : "(unnamed)";
  const char *file = line->file != NULL ? line->file : "";

  if (!fits_thread (open, line) || !continues_thread (self, n_others))
    return FALSE;
  open->indent = stk_dump_line_get_indent (line);
  open->in_locals = FALSE;
  if (stk_reader_check_depth (self->reader, open->thread->frames->len + 1)
      && stk_reader_reserve (self->reader, STK_COST_DUMP_ITEM + strlen (name) + strlen (file)))
    stk_dump_add_frame (open->thread, name, file, NULL, stk_frames_line (line->number),
                        line->is_native);
  return TRUE;
}

/* A value may go on over several lines. Only its first line is kept. */
static gboolean
take_locals (StkLogWriter *self, const StkDumpLine *line, guint64 n_others)
{
  OpenThread *open = &self->open;
  GArray *frames = open->holder != NULL ? open->thread->frames : NULL;
  const char *value = line->value != NULL ? line->value : "";

  if (frames == NULL || frames->len == 0 || (line->kind == STK_LINE_LOCAL && !open->in_locals))
    return FALSE;
  open->in_locals = TRUE;
  open->n_blanks = 0;
  open->n_others = n_others;
  if (line->kind == STK_LINE_LOCALS)
    open->in_arguments = g_str_equal (line->name, "Arguments");
  else if (stk_reader_reserve (self->reader,
                               STK_COST_DUMP_ITEM + strlen (line->name) + strlen (value)))
    stk_dump_add_local (&g_array_index (frames, StkDumpFrame, frames->len - 1), line->name, value,
                        open->in_arguments);
  return TRUE;
}

static void
append_json (StkLogWriter *self, const char *text)
{
  stk_reader_reserve (self->reader, JSON_COST * strlen (text));
  g_string_append (self->json, text);
}

/* py-spy puts each member on a line of its own, and "pid" comes first. */
static gboolean
take_json (StkLogWriter *self, const StkDumpLine *line)
{
  const char *text = line->value;

  if (*text == '[' && line->kind == STK_LINE_JSON_START)
    {
      finish_json (self);
      self->json_depth = 0;
    }
  else if (self->json->len > 0)
    self->json_depth += (g_str_has_suffix (text, "{") || g_str_has_suffix (text, "["))
                        - (*text == '}' || *text == ']');
  else if (line->kind == STK_LINE_JSON_START)
    {
      append_json (self, "[{");
      self->json_depth = 2;
    }
  else
    return FALSE;

  append_json (self, text);
  if (self->json_depth == 0)
    finish_json (self);
  return TRUE;
}

gboolean
stk_log_writer_take (StkLogWriter *self, const StkDumpLine *line, guint64 n_others)
{
  const OpenThread *open = &self->open;

  switch (line->kind)
    {
    case STK_LINE_NEW_DUMP:
      begin_dump (self, -1);
      return TRUE;
    case STK_LINE_PROCESS:
      return take_process (self, line);
    case STK_LINE_VERSION:
      if (self->doubtful_pid >= 0 && !self->awaits_version)
        begin_dump (self, self->doubtful_pid);
      self->awaits_version = FALSE;
      return TRUE;
    case STK_LINE_STACK:
      if (open->holder == NULL || open->style != STK_STYLE_GDB || open->thread->frames->len > 0)
        take_thread (self, line, n_others);
      return TRUE;
    case STK_LINE_THREAD:
      take_thread (self, line, n_others);
      return TRUE;
    case STK_LINE_FRAME:
      return take_frame (self, line, n_others);
    case STK_LINE_LOCALS:
    case STK_LINE_LOCAL:
      return take_locals (self, line, n_others);
    case STK_LINE_EXCEPTION:
      /* Only these two styles could mistake the frames of an exception for their own. */
      if (open->style == STK_STYLE_TRACEBACK || open->style == STK_STYLE_GDB)
        finish_thread (self);
      return FALSE;
    case STK_LINE_FENCE:
      if (open->holder != NULL && open->thread->frames->len > 0)
        finish_thread (self);
      return FALSE;
    case STK_LINE_JSON_START:
    case STK_LINE_JSON:
      return take_json (self, line);
    default:
      g_return_val_if_reached (FALSE);
    }
}

void
stk_log_writer_take_blank (StkLogWriter *self)
{
  self->open.n_blanks++;
}
