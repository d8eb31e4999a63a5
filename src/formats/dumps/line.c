#include "formats/dumps/line.h"

#include "formats/input/frames.h"
#include "formats/input/labels.h"
#include "formats/input/line-regex.h"

#include <string.h>

/* Of a line's end, which is all that the patterns see. C++ names run to thousands of letters. */
#define MAX_MATCHED 8192

#define QUOTE "(?:\"|\342\200[\234\235])"
#define HEX "0x[[:xdigit:]]+"
#define PLACE "File:? " QUOTE "(?<file>.*?)" QUOTE ", line (?<number>-?\\d+|\\?+|None)"
#define GDB_THREAD "(?:Thread " HEX " \\(LWP|LWP|process) (?<tid>\\d+)"

typedef struct
{
  const char *clue; /* text that every match holds, to spare most lines the pattern */
  const char *pattern;
  StkLineKind kind;
  StkDumpStyle style;
  StkLineExpectation expectation;
} Form;

/* The first that matches counts. What stands before the match is the prefix. */
static const Form forms[] = {
  { "\"pid\": ", "(?<value>\"pid\": \\d+,)$", STK_LINE_JSON_START },
  { "", "(?<![^\\s:>|])(?<value>\"\\w+\": .*|[][{}],?)$", STK_LINE_JSON, 0, STK_EXPECT_JSON },

  /* PyStack writes zeros for a name that is not ASCII. */
  { "(Python) ", "\\(Python\\) " PLACE ", in(?: (?<name>.+))?$", STK_LINE_FRAME,
    STK_STYLE_PYSTACK },
  { "(C) ", "\\(C\\) " PLACE ", in (?<name>.+) \\((?<library>[^()]*)\\)$", STK_LINE_FRAME,
    STK_STYLE_PYSTACK },
  { ", line ", PLACE " in (?<name>.+)$", STK_LINE_FRAME, STK_STYLE_FAULTHANDLER },
  { ", line ", PLACE ", in (?<name>.+)$", STK_LINE_FRAME, STK_STYLE_TRACEBACK },
  { "for file ",
    "#\\d+ Frame " HEX ", for file (?<file>.+?), line (?<number>\\d+), in (?<name>\\S+)",
    STK_LINE_FRAME, STK_STYLE_GDB },

  { "Thread ",
    "Thread (?<id>" HEX "|(?<tid>\\d+)(?=.))(?: \\((?<state>(?:active|idle|gil)(?:\\+gil)?)\\))?"
    "(?:: " QUOTE "(?<name>.*)" QUOTE ")?$",
    STK_LINE_THREAD, STK_STYLE_PLAIN },
  { "call first",
    "(?:(?:Current t|T)hread (?<id>" HEX ")(?: \\[(?<name>.*)\\])?|Stack)"
    " \\(most recent call first\\):",
    STK_LINE_THREAD, STK_STYLE_FAULTHANDLER },
  { "for thread ",
    "Traceback for thread (?<id>(?<tid>\\d+))(?: \\((?<name>.*)\\))? +(?:\\[(?<state>.*)\\] )?"
    "\\(most recent call last\\):",
    STK_LINE_THREAD, STK_STYLE_PYSTACK },
  /* Python 3.15's `profiling.sampling dump`. */
  { "Stack dump",
    "Stack dump(?: for PID \\d+)?, thread (?<id>(?<tid>\\d+)) "
    "\\((?:(?<state>.*); )?most recent call last\\):",
    STK_LINE_THREAD, STK_STYLE_TRACEBACK },
  { "hread ",
    "(?:\\[Switching to t|\\[Current t|T)hread (?:is )?(?<id>[\\d.]+) \\(" GDB_THREAD
    "\\)?(?: \"(?<name>.*)\")?\\)[]:]$",
    STK_LINE_THREAD, STK_STYLE_GDB },
  /* pytest-timeout, and the signal handler that Airflow and many others have copied. */
  { " Stack of ", "[~+]+ Stack of (?:(?<name>.*) \\()?(?<id>\\d+)\\)? [~+]+$", STK_LINE_THREAD,
    STK_STYLE_TRACEBACK },
  { "# Thread", "# Thread(?:ID)?: (?:(?<name>.*?) ?\\()?(?<id>\\d+)\\)?$", STK_LINE_THREAD,
    STK_STYLE_TRACEBACK },

  { "call first", "Traceback \\(most recent call first\\):$", STK_LINE_STACK, STK_STYLE_GDB },
  { "py-bt", "\\(gdb\\) py-bt$", STK_LINE_STACK, STK_STYLE_GDB },
  { "call last", "(?:Traceback|Stack) \\(most recent call last\\):$", STK_LINE_EXCEPTION },
  { "Process ", "(?<!Parent )\\bProcess (?<id>\\d+):(?: (?<name>.*))?$", STK_LINE_PROCESS },
  { "Python v", "Python v\\d\\S* \\(.*\\)$", STK_LINE_VERSION },
  { "Timeout", "Timeout \\([\\d:.]+\\)!$|\\++ Timeout \\++$", STK_LINE_NEW_DUMP },
  { "Fatal Python", "Fatal Python error: ", STK_LINE_NEW_DUMP },
  { "```", "```$", STK_LINE_FENCE },

  /* Older versions of py-spy wrote two colons. */
  { "s:", "(?<!\\S)(?<name>Arguments|Locals)::?$", STK_LINE_LOCALS },
  { ": ", "(?<=\\s{6})(?<name>[^\\s\\d:][^\\s:]*): (?<value>.*)$", STK_LINE_LOCAL, 0,
    STK_EXPECT_LOCALS },
};

static const GRegex *
get_regex (guint form)
{
  static GRegex *regexes[G_N_ELEMENTS (forms)];

  if (g_once_init_enter (&regexes[form]))
    g_once_init_leave (&regexes[form], g_regex_new (forms[form].pattern, STK_REGEX_LINE, 0, NULL));
  return regexes[form];
}

static StkDumpLine *
new_line (StkLineKind kind, const char *text, const char *prefix_end)
{
  StkDumpLine *self = g_new (StkDumpLine, 1);

  *self = (StkDumpLine){ kind, .prefix = g_strndup (text, prefix_end - text), .tid = -1,
                         .number = -1 };
  return self;
}

void
stk_dump_line_free (StkDumpLine *self)
{
  g_free (self->prefix);
  g_free (self->id);
  g_free (self->name);
  g_free (self->state);
  g_free (self->file);
  g_free (self->value);
  g_free (self);
}

static char *
fetch (const GMatchInfo *match, const char *group)
{
  char *text = g_match_info_fetch_named (match, group);

  if (text != NULL && *text == '\0')
    g_clear_pointer (&text, g_free);
  return text;
}

static gint64
fetch_number (const GMatchInfo *match, const char *group)
{
  g_autofree char *text = fetch (match, group);

  return text != NULL ? stk_labels_parse_id (text) : -1;
}

/* faulthandler spells all but ASCII as \xe9, \u4e2d or \U0001f600. The letter is never longer. */
static void
decode_letters (char *text)
{
  char *out = text;

  for (const char *p = text; *p != '\0';)
    {
      gsize n_digits = *p != '\\' ? 0 : p[1] == 'x' ? 2 : p[1] == 'u' ? 4 : p[1] == 'U' ? 8 : 0;
      gunichar letter = 0;
      gsize i = 0;

      for (; i < n_digits && g_ascii_isxdigit (p[2 + i]); i++)
        letter = letter << 4 | g_ascii_xdigit_value (p[2 + i]);
      if (i == n_digits && letter >= 0x80 && g_unichar_validate (letter))
        {
          p += 2 + n_digits;
          out += g_unichar_to_utf8 (letter, out);
        }
      else
        *out++ = *p++;
    }
  *out = '\0';
}

static StkDumpLine *
match_form (guint form, const char *text, gsize start)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *library = NULL;
  StkDumpLine *self;
  int position;

  if (strstr (text + start, forms[form].clue) == NULL
      || !g_regex_match (get_regex (form), text + start, 0, &match))
    return NULL;

  g_match_info_fetch_pos (match, 0, &position, NULL);
  self = new_line (forms[form].kind, text, text + start + position);
  self->style = forms[form].style;
  self->id = fetch (match, "id");
  self->name = fetch (match, "name");
  self->state = fetch (match, "state");
  self->file = fetch (match, "file");
  self->value = fetch (match, "value");
  self->tid = fetch_number (match, "tid");
  self->number = fetch_number (match, "number");

  library = g_match_info_fetch_named (match, "library");
  self->is_native = library != NULL;
  if (self->is_native && self->number <= 0)
    {
      g_free (self->file);
      self->file = g_steal_pointer (&library);
    }
  if (self->style == STK_STYLE_FAULTHANDLER && self->file != NULL)
    {
      decode_letters (self->name);
      decode_letters (self->file);
    }
  return self;
}

/* Only the names of C++ functions have blanks, so others are taken to be the last word. */
static const char *
find_name (const char *text)
{
  const char *indented = NULL, *last_word = text;

  for (const char *p = text; *p != '\0'; p++)
    if (*p == ' ' || *p == '\t')
      {
        last_word = p + 1;
        if (*p == '\t' || (p > text && g_ascii_isspace (p[-1])))
          indented = p + 1;
      }
  if (indented != NULL && !strchr ("|[>", *indented) && strstr (indented, ": ") == NULL
      && (strstr (indented, "::") != NULL || strpbrk (indented, "<(") != NULL
          || g_str_has_prefix (indented, "operator ")))
    return indented;
  return last_word;
}

/* Prose ends in parentheses too: "fine since Monday (same data)", "retrying (3)". */
static gboolean
is_place (const char *name, const char *file, gboolean has_line)
{
  if (*name == '\0' || file[strspn (file, "0123456789:.")] == '\0')
    return FALSE;
  if (strchr (file, ' ') != NULL)
    return has_line && strpbrk (file, "./<") != NULL;
  return has_line || g_str_has_prefix (name, "0x") || strpbrk (name, "_:") != NULL
         || g_str_has_prefix (file, "python") || *file == '<' || strstr (file, ".py") != NULL
         || strstr (file, ".so") != NULL || strstr (file, ".c") != NULL;
}

static StkDumpLine *
parse_plain_frame (const char *text)
{
  g_autofree char *copy = g_str_has_suffix (text, ")") ? g_strdup (text) : NULL;
  char *file = copy != NULL ? stk_frames_cut_parentheses (copy) : NULL;
  const char *name;
  StkDumpLine *self;
  gsize length;
  guint32 number;

  if (file == NULL)
    return NULL;
  length = strlen (file);
  number = stk_frames_cut_line (file);
  name = find_name (copy);
  if (!is_place (name, file, strlen (file) < length))
    return NULL;

  self = new_line (STK_LINE_FRAME, copy, name);
  self->name = g_strdup (name);
  self->file = g_strdup (file);
  self->number = number;
  self->is_native = stk_frames_is_native (name, file, number);
  return self;
}

static StkDumpLine *
parse_json_document (const char *text)
{
  const char *start = strstr (text, "[{\"pid\":");
  StkDumpLine *self;

  if (start == NULL || !g_str_has_suffix (start, "}]") || strstr (start, "\"owns_gil\"") == NULL)
    return NULL;
  self = new_line (STK_LINE_JSON_START, text, start);
  self->value = g_strdup (start);
  return self;
}

StkDumpLine *
stk_dump_line_parse (const char *text, StkLineExpectation expected)
{
  gsize length = strlen (text);
  StkDumpLine *self = parse_json_document (text);

  for (guint i = 0; self == NULL && i < G_N_ELEMENTS (forms); i++)
    if ((forms[i].expectation & ~expected) == 0)
      self = match_form (i, text, length - MIN (length, MAX_MATCHED));
  return self != NULL ? self : parse_plain_frame (text);
}

gsize
stk_dump_line_get_indent (const StkDumpLine *self)
{
  gsize length = strlen (self->prefix), end = length;

  while (end > 0 && g_ascii_isspace (self->prefix[end - 1]))
    end--;
  return length - end;
}
