/* The text of `perf script`: a header for each sample, then its frames from the leaf up.
 *
 *   python 17273/17273 [002] 619.119373:   10101010 cpu-clock:u:
 *             2a42aa _PyEval_EvalFrameDefault+0x3a (/usr/bin/python3.12)
 */
#include "config.h"

#include "formats/input/frames.h"
#include "formats/input/labels.h"
#include "formats/input/samples.h"
#include "formats/input/thread-keys.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>
#include <string.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdef"

typedef struct
{
  const char *command;
  gint64 pid, tid;
  double time;
  double period; /* 0 when not given */
  const char *event;
  const char *rest;
} Header;

typedef struct
{
  StkReader *reader;
  StkLabels *labels;
  GArray *samples;
  GArray *frames; /* guint32, of the current sample */
  gboolean in_sample;
  StkSample sample;
  char *first_event;
  gboolean in_other_event;
} Script;

/* The word " 619.119373:" is the one sure thing in a header. */
static char *
find_time (char *line)
{
  for (char *dot = strchr (line, '.'); dot != NULL; dot = strchr (dot + 1, '.'))
    {
      gsize decimals = strspn (dot + 1, DIGITS);
      char *start = dot;

      while (start > line && g_ascii_isdigit (start[-1]))
        start--;
      if (start < dot && start > line && start[-1] == ' ' && decimals >= 3
          && dot[decimals + 1] == ':')
        return start;
    }
  return NULL;
}

/* Cuts the last word off `text` if it is made of `characters`. */
static const char *
cut_word (char *text, const char *characters)
{
  char *space = strrchr (g_strchomp (text), ' ');

  if (space == NULL || space[1 + strspn (space + 1, characters)] != '\0')
    return NULL;
  *space = '\0';
  return space + 1;
}

static gboolean
parse_header (char *line, Header *header)
{
  char *time = *line != '\t' ? find_time (line) : NULL;
  const char *ids;
  char *p;

  if (time == NULL)
    return FALSE;

  *header = (Header){ .pid = -1, .tid = -1, .time = g_ascii_strtod (time, &p), .event = "" };
  time[-1] = '\0';
  if (g_str_has_suffix (g_strchomp (line), "]"))
    cut_word (line, "[]-" DIGITS);
  if ((ids = cut_word (line, "/-" DIGITS)) != NULL)
    {
      const char *slash = strchr (ids, '/');

      header->pid = slash != NULL ? stk_labels_parse_id (ids) : -1;
      header->tid = stk_labels_parse_id (slash != NULL ? slash + 1 : ids);
    }
  header->command = g_strstrip (line);

  p += 1 + strspn (p + 1, BLANKS);
  header->rest = p;
  if (g_ascii_isdigit (*p) && p[strspn (p, DIGITS)] == ' ')
    {
      header->period = g_ascii_strtod (p, &p);
      p += strspn (p, BLANKS);
    }
  if (*p != '\0' && p[strcspn (p, BLANKS) - 1] == ':')
    {
      header->event = p;
      p += strcspn (p, BLANKS);
      p[-1] = '\0';
      header->rest = p;
    }
  return TRUE;
}

/* What follows the address, or NULL. */
static const char *
skip_address (const char *line)
{
  const char *address = line + strspn (line, BLANKS);
  const char *end = address + strspn (address, HEX_DIGITS);

  return end > address && (*end == ' ' || *end == '\0') ? end + strspn (end, BLANKS) : NULL;
}

gboolean
stk_is_perf_script (StkHead head)
{
  g_auto (GStrv) lines = stk_head_lines (head);

  for (guint i = 0; lines[i] != NULL; i++)
    {
      const char *next = lines[i + 1];
      Header header;

      if (parse_header (lines[i], &header)
          && ((next != NULL && g_ascii_isspace (*next) && skip_address (next) != NULL)
              || (skip_address (header.rest) != NULL && g_str_has_suffix (header.rest, ")"))))
        return TRUE;
    }
  return FALSE;
}

/* "symbol+0x3a (library)" */
static StkLabel
parse_frame (StkLabels *labels, StkProfile *profile, char *text)
{
  const char *library = stk_frames_cut_parentheses (text);
  char *offset = g_strrstr (text, "+0x");

  if (offset != NULL && offset[3 + strspn (offset + 3, HEX_DIGITS)] == '\0')
    *offset = '\0';
  if (g_strcmp0 (library, "[unknown]") == 0 || g_strcmp0 (library, "inlined") == 0)
    library = NULL;
  return (StkLabel){ STK_LABEL_FRAME,
                     stk_frames_add_symbol (profile, *text != '\0' ? text : "[unknown]", library) };
}

static void
add_frame (Script *script, const char *text)
{
  StkLabel label = stk_labels_find (script->labels, text, strlen (text));

  if (stk_reader_check_depth (script->reader, script->frames->len + 1))
    g_array_append_val (script->frames, label.index);
}

static void
end_sample (Script *script)
{
  if (!script->in_sample)
    return;

  script->sample.node = STK_ROOT;
  for (guint i = script->frames->len; i > 0; i--)
    script->sample.node = stk_profile_add_node (script->reader->profile, script->sample.node,
                                                g_array_index (script->frames, guint32, i - 1));
  stk_samples_add (script->samples, script->reader, script->sample);
  script->in_sample = FALSE;
}

/* A processor with two kinds of cores counts "cpu_core/cycles/P" and "cpu_atom/cycles/P". */
static const char *
skip_core_kind (const char *event)
{
  return g_str_has_prefix (event, "cpu_") && strchr (event, '/') != NULL ? strchr (event, '/')
                                                                         : event;
}

/* Samples of different events, such as cycles and page faults, do not add up. */
static gboolean
accept_event (Script *script, const Header *header)
{
  if (script->first_event == NULL)
    {
      script->first_event = g_strdup (header->event);
      if (g_str_has_prefix (header->event, "cpu-clock")
          || g_str_has_prefix (header->event, "task-clock"))
        script->reader->profile->interval = MIN (header->period / 1e9, 1e9);
    }
  if (g_str_equal (skip_core_kind (script->first_event), skip_core_kind (header->event)))
    return TRUE;
  stk_reader_leave_out (
      script->reader,
      _ ("Only the samples of the event “%s” are read, not those of “%s”. Record one event at a time."),
      script->first_event, header->event);
  return FALSE;
}

static void
begin_sample (Script *script, const Header *header)
{
  StkReader *reader = script->reader;
  gboolean is_main = header->pid >= 0 && header->pid == header->tid;
  guint32 process = stk_reader_find_process (reader, header->pid, is_main ? header->command : NULL);
  const char *frame = skip_address (header->rest);

  script->in_sample = TRUE;
  script->sample = (StkSample){
    .thread = stk_reader_find_thread (reader, process, header->tid, header->command),
    .time = header->time,
    .weight = 1,
  };

  /* Recorded without -g, the only frame is on this line. */
  g_array_set_size (script->frames, 0);
  if (frame != NULL)
    add_frame (script, frame);
}

static void
read_line (Script *script, char *line)
{
  const char *frame = g_ascii_isspace (*line) ? skip_address (line) : NULL;
  Header header;

  if (*line == '#' || *line == '\0')
    return;

  if (parse_header (line, &header))
    {
      end_sample (script);
      script->in_other_event = !accept_event (script, &header);
      if (!script->in_other_event)
        begin_sample (script, &header);
    }
  else if (frame != NULL && script->in_other_event)
    return;
  else if (frame != NULL && script->in_sample)
    add_frame (script, frame);
  else if (script->first_event == NULL)
    stk_reader_warn_title (script->reader);
  else
    stk_reader_skip (script->reader, _ ("This line is neither a sample nor a frame."));
}

void
stk_read_perf_script (StkReader *reader)
{
  g_autoptr (StkLabels) labels = stk_labels_new (reader, parse_frame);
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (StkSample));
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  Script script = { reader, labels, samples, frames };
  gboolean names_libraries = FALSE, ends_whole = TRUE;
  char *line;

  while ((line = stk_reader_line (reader, NULL)) != NULL)
    {
      gboolean has_library = g_str_has_suffix (line, ")");

      names_libraries |= has_library;
      ends_whole = has_library || *line == '\0' || *line == '#';
      read_line (&script, line);
    }

  if (names_libraries && !ends_whole)
    stk_reader_stop_cut_off (reader);
  if (reader->error == NULL && stk_feed_get_error (reader->feed) == NULL)
    end_sample (&script);
  stk_samples_place (samples, reader);
  g_free (script.first_event);
}
