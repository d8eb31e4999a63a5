#include "formats/dumps/decoration.h"

#include "formats/input/line-regex.h"

#include <string.h>

/* Longer lines are no text for people. */
#define MAX_CLEANED 16384

/* The escape character, also as pagers, syslog and web pages show it, and the code after it. */
#define ESCAPE_CODE                                                                                \
  "(?:\033|\\^\\[|#033|\342\220\233|\357\277\275)(?:\\[[0-9;?]*[A-Za-z]|\\(B)"                     \
  "|\033\\][^\a\033]*(?:\a|\033\\\\)"

/* No-break, typographic and ideographic spaces. */
#define ODD_BLANK "\302\240|\342\200[\200-\212\257]|\343\200\200|&(?:nbsp|#160|#x[aA]0);"

/* Zero-width spaces, and the byte-order marks of files that were joined. */
#define INVISIBLE "\342\200\213|\357\273\277"

/* A backslash of Markdown. Paths keep theirs, since "torch\_tensor.py" is one on Windows. */
#define MARKDOWN_ESCAPE "(?<!\\\\)\\\\(?=[][()<>*#~+]|_(?![^\\s(]*\\.py)|$)"

#define TAGS "(?:</?(?:pre|code|br|span|div|p)(?: class=\"[^\"]*\"| ?/)?>)+"
#define FRAME_END "(\\.\\w+:\\d+\\))"

/* In the order in which they apply. */
static const struct
{
  const char *clues; /* every match holds one of these bytes */
  const char *pattern;
  const char *replacement;
} rules[] = {
  { "\033^#\342\357", ESCAPE_CODE "|" INVISIBLE, "" },
  { "\302\342\343&", ODD_BLANK, " " },
  { "\\", MARKDOWN_ESCAPE, "" },
  { "<", "^" TAGS "|" TAGS " *$", "" },
  { "&", "&lt;", "<" },
  { "&", "&gt;", ">" },
  { "&", "&(?:quot|#34);", "\"" },
  { "x", " \\[repeated \\d+x across cluster].*", "" }, /* by Ray */
  { "<\342", "(?<=\\S) +(?:<+[-=]+|<<+|\342\206\220)(?: [^\"]*)?(?<!\\d\\))$", "" },
  { "#/", FRAME_END " +(?:#|//) .*", "\\1" },
  { "*", "\\*\\*(\\S+ \\(\\S+\\))\\*\\*", "\\1" },
  { "`\"'{", FRAME_END "(?:`+|\"|'|{code}|{noformat}) *$", "\\1" },
};

static const GRegex *
get_regex (guint rule)
{
  static GRegex *regexes[G_N_ELEMENTS (rules)];

  if (g_once_init_enter (&regexes[rule]))
    g_once_init_leave (&regexes[rule], g_regex_new (rules[rule].pattern, STK_REGEX_LINE, 0, NULL));
  return regexes[rule];
}

void
stk_decoration_remove (GString *line)
{
  g_return_if_fail (line != NULL);

  for (guint i = 0; i < G_N_ELEMENTS (rules) && line->len <= MAX_CLEANED; i++)
    if (strpbrk (line->str, rules[i].clues) != NULL)
      {
        g_autofree char *plain = g_regex_replace (get_regex (i), line->str, -1, 0,
                                                  rules[i].replacement, 0, NULL);

        if (plain != NULL)
          g_string_assign (line, plain);
      }
}
