#include "formats/dumps/prefix.h"

#include "formats/input/line-regex.h"

#include <string.h>

#define DATE "\\d{4}[-/]\\d\\d[-/]\\d\\d|\\b20\\d{6}[-_T]\\d{6}Z?"
#define TIME                                                                                       \
  "(?:T|(?<![[:alnum:].]))\\d?\\d:\\d\\d(?!\\d)(?::\\d\\d)?(?:[.,:]\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)?"
#define SECONDS                                                                                    \
  "(?<![\\w.-])\\d+(?:\\.\\d+)?m?s\\b|(?<![\\w.])\\d+\\.\\d{3,}(?![\\d.])|\\[ *\\d+\\.\\d+]"
#define SINCE_1970 "\\b\\d{10,}\\b"
/* Of cat or grep. Without cat's padding, a number before a tab may be a tag of GNU parallel. */
#define LINE_NUMBER "^ [ \\d]{4}\\d\\t|^\\d+-(?!\\S)"

typedef enum
{
  CHANGING,
  COUNTER,
  RANK,
  LOGGED,
  PID,
  N_PATTERNS,
} Pattern;

static const char *const patterns[N_PATTERNS] = {
  [CHANGING] = DATE "|" TIME "|" SECONDS "|" SINCE_1970 "|" LINE_NUMBER "|`",
  [COUNTER] = "(?<![\\w.=-])\\d+(?![\\w.])",
  /* srun, mpirun, torchrun and loggers. */
  [RANK] =
      "(?:^|[>|] ?)(\\d{1,6}):$|\\[\\d+,(\\d{1,6})\\]|(?i:\\b(?:rank|default)[ =_]?(\\d{1,6}))",
  [LOGGED] = "\\d:\\d\\d:\\d\\d|\\b(?:DEBUG|INFO|WARN|WARNING|ERROR)\\b|\\d%\\|",
  /* Ray and syslog. */
  [PID] = "\\bpid=(\\d{1,9})|\\w\\[(\\d{1,9})\\]:",
};

static const GRegex *
get_regex (Pattern pattern)
{
  static GRegex *regexes[N_PATTERNS];

  if (g_once_init_enter (&regexes[pattern]))
    g_once_init_leave (&regexes[pattern], g_regex_new (patterns[pattern], STK_REGEX_LINE, 0, NULL));
  return regexes[pattern];
}

static char *
dup_without (const char *text, Pattern pattern)
{
  char *rest = g_regex_replace_literal (get_regex (pattern), text, -1, 0, "", 0, NULL);

  return rest != NULL ? rest : g_strdup (text);
}

char *
stk_prefix_dup_writer (const char *prefix)
{
  char *writer = strpbrk (prefix, "0123456789`") != NULL ? dup_without (prefix, CHANGING)
                                                         : g_strdup (prefix);
  char *out = writer;

  /* Columns are padded, and mail programs write both "> >" and ">>". */
  for (const char *p = writer; *p != '\0'; p++)
    if (!g_ascii_isspace (*p))
      *out++ = *p;
    else if (out > writer && g_ascii_isalnum (out[-1]) && g_ascii_isalnum (p[1]))
      *out++ = ' ';
  *out = '\0';
  return writer;
}

static int
find_number (const char *writer, Pattern pattern)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *digits = NULL;

  if (!g_regex_match (get_regex (pattern), writer, 0, &match))
    return -1;
  digits = g_match_info_fetch (match, g_match_info_get_match_count (match) - 1);
  return g_ascii_strtoll (digits, NULL, 10);
}

int
stk_prefix_find_rank (const char *writer)
{
  return find_number (writer, RANK);
}

int
stk_prefix_find_pid (const char *writer)
{
  return find_number (writer, PID);
}

char *
stk_prefix_dup_without_counters (const char *writer)
{
  return stk_prefix_find_rank (writer) < 0 ? dup_without (writer, COUNTER) : g_strdup (writer);
}

gboolean
stk_prefix_marks_log_line (const char *line)
{
  return g_regex_match (get_regex (LOGGED), line, 0, NULL);
}

GStrv
stk_prefix_split_names (const char *writer, gboolean with_rank)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autofree char *rest = with_rank ? g_strdup (writer) : dup_without (writer, RANK);
  g_auto (GStrv) words = g_strsplit_set (rest, " |[]()<>:,", -1);

  for (guint i = 0; words[i] != NULL; i++)
    if (g_str_has_prefix (words[i], "ip="))
      g_strv_builder_add (names, words[i] + strlen ("ip="));
    else if (*words[i] != '\0' && !g_str_has_prefix (words[i], "pid="))
      g_strv_builder_add (names, words[i]);
  return g_strv_builder_end (names);
}
