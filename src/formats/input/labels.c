#include "formats/input/labels.h"

#include "formats/input/frames.h"
#include "formats/input/text-table.h"
#include "formats/input/thread-keys.h"
#include "formats/limits.h"

#include <string.h>

typedef struct
{
  gint64 id;
  const char *name;
} Mark;

struct StkLabels
{
  StkReader *reader;
  StkLabelParser parser;
  StkTextTable *texts;
  GArray *labels; /* StkLabel for each text */
  GArray *marks;  /* Mark; the first stands for none */
  gboolean has_trampolines;
  gboolean has_tids;
};

StkLabels *
stk_labels_new (StkReader *reader, StkLabelParser parser)
{
  StkLabels *self = g_new0 (StkLabels, 1);

  self->reader = reader;
  self->parser = parser;
  self->texts = stk_text_table_new ();
  self->labels = g_array_new (FALSE, FALSE, sizeof (StkLabel));
  self->marks = g_array_new (FALSE, FALSE, sizeof (Mark));
  stk_labels_add_mark (self, STK_LABEL_PROCESS, -1, NULL);
  return self;
}

void
stk_labels_free (StkLabels *self)
{
  stk_text_table_free (self->texts);
  g_array_unref (self->labels);
  g_array_unref (self->marks);
  g_free (self);
}

StkLabel
stk_labels_add_mark (StkLabels *self, StkLabelKind kind, gint64 id, const char *name)
{
  Mark mark = { id, stk_profile_intern (self->reader->profile, name) };

  g_array_append_val (self->marks, mark);
  return (StkLabel){ kind, self->marks->len - 1 };
}

gint64
stk_labels_parse_id (const char *text)
{
  guint64 id;

  if (!g_ascii_isdigit (*text))
    return -1;
  id = g_ascii_strtoull (text, NULL, g_str_has_prefix (text, "0x") ? 16 : 10);
  return id <= G_MAXINT64 ? (gint64) id : -1;
}

/* What follows `prefix` and an id, or NULL. */
static char *
skip_mark_start (char *text, const char *prefix, gint64 *id)
{
  if (!g_str_has_prefix (text, prefix))
    return NULL;
  text += strlen (prefix);
  if (*text != '?' && !g_ascii_isdigit (*text))
    return NULL;
  *id = stk_labels_parse_id (text);
  return text + strspn (text, "?x0123456789abcdefABCDEF");
}

/* stackcollapse-perf ends kernel, inlined and JIT frames with "_[k]", "_[i]" and "_[j]". */
static void
cut_annotation (char *text)
{
  gsize length = strlen (text);

  if (length > 4 && g_str_has_prefix (text + length - 4, "_[") && text[length - 1] == ']')
    text[length - 4] = '\0';
}

/* `file:name:line`. Without a sign of Python 3.15's sampler, the file has to look like one. */
static guint32
add_colon_label (const StkLabels *self, StkProfile *profile, const char *text)
{
  g_autofree char *file = g_strdup (text);
  char *last = strrchr (file, ':'), *name;

  if (last == NULL
      || (last[1 + strspn (last + 1, "-0123456789")] != '\0' && !g_str_equal (last, ":None")))
    return STK_NONE;
  *last = '\0';
  name = strrchr (file, ':');
  if (name == NULL || name == file || name[-1] == ':')
    return STK_NONE;
  *name++ = '\0';
  if (!self->has_tids && !g_str_has_suffix (file, ".py") && *file != '<')
    return STK_NONE;
  return stk_frames_add (profile, name, file, stk_frames_line (stk_labels_parse_id (last + 1)));
}

StkLabel
stk_labels_parse_common (StkLabels *self, StkProfile *profile, char *text)
{
  gint64 id;
  guint32 frame;
  char *rest;

  /* process 12:"command" */
  rest = skip_mark_start (text, "process ", &id);
  if (rest != NULL && g_str_has_prefix (rest, ":\""))
    {
      if (g_str_has_suffix (rest + 2, "\""))
        rest[strlen (rest) - 1] = '\0';
      return stk_labels_add_mark (self, STK_LABEL_PROCESS, id, rest + 2);
    }

  /* thread (12): name */
  rest = skip_mark_start (text, "thread (", &id);
  if (rest != NULL && (g_str_equal (rest, ")") || g_str_has_prefix (rest, "):")))
    return stk_labels_add_mark (self, STK_LABEL_THREAD, id,
                                g_str_has_prefix (rest, "): ") ? rest + 3 : NULL);

  /* tid:12 */
  rest = skip_mark_start (text, "tid:", &id);
  if (rest != NULL && *rest == '\0')
    {
      self->has_tids = TRUE;
      return stk_labels_add_mark (self, STK_LABEL_THREAD, id, NULL);
    }
  if (self->has_tids && (g_str_equal (text, "<native>") || g_str_equal (text, "<GC>")))
    return (StkLabel){ STK_LABEL_FRAME, stk_frames_add_symbol (profile, text, NULL) };
  frame = add_colon_label (self, profile, text);
  if (frame != STK_NONE)
    return (StkLabel){ STK_LABEL_FRAME, frame };

  self->has_trampolines |= g_str_has_prefix (text, "py::");
  cut_annotation (text);
  return (StkLabel){ STK_LABEL_FRAME, stk_frames_add_label (profile, text, TRUE) };
}

StkLabel
stk_labels_find (StkLabels *self, const char *text, gsize length)
{
  guint32 index = stk_text_table_add (self->texts, text, length);

  if (index == self->labels->len)
    {
      g_autofree char *copy = g_strndup (text, length);
      StkLabel label = self->parser (self, self->reader->profile, copy);

      stk_reader_reserve (self->reader, STK_COST_TEXT + length);
      g_array_append_val (self->labels, label);
    }
  return g_array_index (self->labels, StkLabel, index);
}

void
stk_labels_finish (StkLabels *self)
{
  StkProfile *profile = self->reader->profile;

  for (guint32 i = 0; self->has_trampolines && i < profile->functions->len; i++)
    {
      StkFunction *function = stk_profile_function (profile, i);

      if (*function->file == '\0')
        function->native = function->library = TRUE;
    }
}

guint32
stk_labels_get_process (StkLabels *self, StkPath path)
{
  Mark mark = g_array_index (self->marks, Mark, path.process);

  return stk_reader_find_process (self->reader, mark.id, mark.name);
}

guint32
stk_labels_get_thread (StkLabels *self, StkPath path)
{
  Mark mark = g_array_index (self->marks, Mark, path.thread);

  return stk_reader_find_thread (self->reader, stk_labels_get_process (self, path), mark.id,
                                 mark.name);
}
