#include "formats/readers/trace-event.h"

#include "formats/input/frames.h"
#include "formats/input/labels.h"

#include <string.h>

#define DIGITS "0123456789"

static const glong texts[] = {
  G_STRUCT_OFFSET (StkTraceEvent, name), G_STRUCT_OFFSET (StkTraceEvent, category),
  G_STRUCT_OFFSET (StkTraceEvent, pid),  G_STRUCT_OFFSET (StkTraceEvent, tid),
  G_STRUCT_OFFSET (StkTraceEvent, file), G_STRUCT_OFFSET (StkTraceEvent, given_name),
};

static GString **
get_text (StkTraceEvent *self, guint index)
{
  return G_STRUCT_MEMBER_P (self, texts[index]);
}

StkTraceEvent *
stk_trace_event_new (void)
{
  StkTraceEvent *self = g_new0 (StkTraceEvent, 1);

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    *get_text (self, i) = g_string_new (NULL);
  return self;
}

void
stk_trace_event_free (StkTraceEvent *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_string_free (*get_text (self, i), TRUE);
  g_free (self);
}

static void
read_text (StkPull *pull, GString *text)
{
  const char *value = stk_pull_string (pull);

  g_string_assign (text, value != NULL ? value : "");
}

/* A number is kept as a NUL and its eight bytes, which is quicker than printing it. */
static void
read_id (StkPull *pull, GString *id)
{
  gint64 number;

  if (stk_pull_peek (pull) != STK_TOKEN_NUMBER)
    {
      read_text (pull, id);
      return;
    }
  number = stk_pull_integer (pull, -1);
  g_string_set_size (id, 1 + sizeof number);
  id->str[0] = '\0';
  memcpy (id->str + 1, &number, sizeof number);
}

gint64
stk_trace_id_number (const GString *id)
{
  gint64 number = -1;

  if (id->len > 0 && id->str[0] == '\0')
    memcpy (&number, id->str + 1, sizeof number);
  else if (id->str[strspn (id->str, DIGITS)] == '\0')
    number = stk_labels_parse_id (id->str);
  return MAX (number, -1);
}

/* Some exporters write times as strings, to keep all their digits. */
static gint64
read_time (StkPull *pull)
{
  const char *text;
  gsize n_whole, length;

  if (stk_pull_peek (pull) != STK_TOKEN_STRING)
    return stk_pull_scaled (pull, 3, STK_NO_TIME);

  text = stk_pull_string (pull);
  length = n_whole = strspn (text, DIGITS);
  if (text[length] == '.')
    length += 1 + strspn (text + length + 1, DIGITS);
  if (n_whole == 0 || text[length + strspn (text + length, " \t")] != '\0')
    return STK_NO_TIME;
  return stk_decimal_scale (stk_decimal_parse (text, text + length), 3, STK_NO_TIME);
}

static void
read_arguments (StkPull *pull, StkTraceEvent *event)
{
  const char *key;

  event->has_arguments = TRUE;
  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "filename"))
        read_text (pull, event->file);
      else if (g_str_equal (key, "line"))
        event->line = stk_frames_line (stk_pull_integer (pull, 0));
      else if (g_str_equal (key, "name") || g_str_equal (key, "labels"))
        read_text (pull, event->given_name);
      else
        stk_pull_skip (pull);
    }
}

void
stk_trace_event_read (StkTraceEvent *self, StkPull *pull)
{
  const char *key;

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_string_truncate (*get_text (self, i), 0);
  self->phase = '\0';
  self->start = self->duration = STK_NO_TIME;
  self->line = 0;
  self->has_arguments = FALSE;

  while ((key = stk_pull_key (pull)) != NULL)
    {
      if (g_str_equal (key, "ph"))
        {
          const char *phase = stk_pull_string (pull);

          self->phase = phase != NULL ? *phase : '\0';
        }
      else if (g_str_equal (key, "ts"))
        self->start = read_time (pull);
      else if (g_str_equal (key, "dur"))
        self->duration = read_time (pull);
      else if (g_str_equal (key, "pid"))
        read_id (pull, self->pid);
      else if (g_str_equal (key, "tid"))
        read_id (pull, self->tid);
      else if (g_str_equal (key, "name"))
        read_text (pull, self->name);
      else if (g_str_equal (key, "cat"))
        read_text (pull, self->category);
      else if (g_str_equal (key, "args"))
        read_arguments (pull, self);
      else
        stk_pull_skip (pull);
    }
}
