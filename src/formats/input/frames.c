#include "formats/input/frames.h"

#include "model/qualnames.h"

#include <string.h>

#define TRAMPOLINE "py::"
#define DIGITS "0123456789"

static gboolean
has_any_suffix (const char *text, const char *const *suffixes)
{
  for (; *suffixes != NULL; suffixes++)
    if (g_str_has_suffix (text, *suffixes))
      return TRUE;
  return FALSE;
}

gboolean
stk_frames_is_native (const char *name, const char *file, guint32 line)
{
  static const char *const python[] = { ".py", ".pyx", ".pyw", ".pyc", ".ipynb", ">", NULL };
  static const char *const compiled[] = { ".so",  ".dylib", ".dll", ".pyd", ".c",   ".cc",
                                          ".cpp", ".cxx",   ".h",   ".hpp", ".inc", ".tcc",
                                          ".rs",  ".cu",    ".S",   ".f",   ".f90", NULL };

  if (file == NULL || *file == '\0')
    return g_str_has_prefix (name, "0x") || g_str_has_prefix (name, "<built-in ")
           || g_str_has_prefix (name, "<method ") || g_str_equal (name, "[unknown]")
           || strstr (name, "::") != NULL;
  if (has_any_suffix (file, python))
    return FALSE;
  /* A Python script may have any name, but it has lines. */
  return line == 0 || has_any_suffix (file, compiled);
}

guint32
stk_frames_line (gint64 number)
{
  return number > 0 && number <= G_MAXINT32 ? number : 0;
}

guint32
stk_frames_add_function (StkProfile *profile, const char *label, const char *file, gboolean native)
{
  g_return_val_if_fail (label != NULL, STK_NONE);

  if (native)
    return stk_profile_add_function (profile, label, file, TRUE);
  return stk_profile_add_python_function (profile, stk_qualname_find_name (label, file, FALSE),
                                          label, file, 0);
}

static guint32
add (StkProfile *profile, const char *name, const char *file, guint32 line, gboolean native)
{
  guint32 function = stk_frames_add_function (
      profile, name != NULL && *name != '\0' ? name : "(unnamed)", file, native);

  return stk_profile_add_frame (profile, function, line);
}

guint32
stk_frames_add (StkProfile *profile, const char *name, const char *file, guint32 line)
{
  return add (profile, name, file, line, stk_frames_is_native (name ? name : "", file, line));
}

guint32
stk_frames_add_symbol (StkProfile *profile, const char *symbol, const char *library)
{
  g_autofree char *name = NULL;
  char *colon;

  if (!g_str_has_prefix (symbol, TRAMPOLINE))
    return add (profile, symbol, library, 0, TRUE);

  name = g_strdup (symbol + strlen (TRAMPOLINE));
  colon = strchr (name, ':');
  if (colon != NULL)
    *colon = '\0';
  return add (profile, name, colon != NULL ? colon + 1 : NULL, 0, FALSE);
}

guint32
stk_frames_cut_line (char *text)
{
  char *colon = strrchr (text, ':');

  if (colon == NULL || colon[1] == '\0' || colon[1 + strspn (colon + 1, DIGITS)] != '\0')
    return 0;
  *colon = '\0';
  return stk_frames_line (g_ascii_strtoll (colon + 1, NULL, 10));
}

char *
stk_frames_cut_parentheses (char *text)
{
  char *last = text + strlen (text);
  char *opening = NULL;
  int depth = 0;

  if (last == text || *--last != ')')
    return NULL;

  /* Both sides may hold parentheses: "operator() (C:\Program Files (x86)\a.dll)". */
  for (char *p = last; p > text && opening == NULL; p--)
    {
      depth += (*p == ')') - (*p == '(');
      if (depth == 0)
        opening = p;
    }
  if (opening == NULL || opening[-1] != ' ')
    return NULL;

  opening[-1] = '\0';
  *last = '\0';
  return opening + 1;
}

static guint32
add_parenthesised_label (StkProfile *profile, const char *label, gboolean line_is_optional)
{
  g_autofree char *name = g_strdup (label);
  char *file = stk_frames_cut_parentheses (name);
  gsize length;
  guint32 line;

  if (file == NULL || file[strspn (file, DIGITS)] == '\0')
    return STK_NONE;

  length = strlen (file);
  line = stk_frames_cut_line (file);
  if (strlen (file) == length
      && (!line_is_optional || (strchr (file, ' ') != NULL && strpbrk (file, "./<") == NULL)))
    return STK_NONE;
  return stk_frames_add (profile, name, file, line);
}

static guint32
add_torch_label (StkProfile *profile, const char *label)
{
  const char *closing = strstr (label, "): ");
  const char *digits = closing;
  g_autofree char *file = NULL;

  if (closing == NULL)
    return STK_NONE;
  while (digits > label && g_ascii_isdigit (digits[-1]))
    digits--;
  if (digits == closing || digits - label < 2 || digits[-1] != '(')
    return STK_NONE;

  file = g_strndup (label, digits - 1 - label);
  return add (profile, closing + 3, file, stk_frames_line (g_ascii_strtoll (digits, NULL, 10)),
              FALSE);
}

guint32
stk_frames_add_label (StkProfile *profile, const char *label, gboolean line_is_optional)
{
  guint32 frame;

  if (g_str_has_prefix (label, TRAMPOLINE))
    return stk_frames_add_symbol (profile, label, NULL);

  frame = add_parenthesised_label (profile, label, line_is_optional);
  if (frame == STK_NONE)
    frame = add_torch_label (profile, label);
  return frame != STK_NONE ? frame : stk_frames_add (profile, label, NULL, 0);
}
