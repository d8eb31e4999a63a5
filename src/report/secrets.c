#include "report/secrets.h"

#include "base/text.h"
#include "process/command.h"
#include "report/files.h"

#include <string.h>

#define MASK "***"

/* How the name of a secret ends. So --auth-token is one, and --tokenizer and --max-tokens are not.
 */
#define NAME                                                                                       \
  "(?i:password|passwd|passphrase|secret|token|credentials?|authorization"                         \
  "|(?:api|access|secret|private|account)key|(?<![a-z])(?:pass|pwd|key|auth|cookie|sig(?:nature)?))"
#define OPTION "--?[\\w.-]{0,80}?" NAME

/* Each matches the secret alone: \K forgets what leads up to it. */
#define ANYWHERE                                                                                   \
  "://[^/\\s:@]*:\\K[^/\\s]+(?=@)"                                                                 \
  "|://\\K[\\w-]{20,}(?=@)"                                                                        \
  "|\\b(?:Bearer|Basic) +\\K[\\w.~+/=-]{8,}"                                                       \
  "|" NAME "[\"']? ?[=:] ?(?:\"\\K[^\"]+|'\\K[^']+)"                                               \
  "|" NAME "(?:=|: (?!Bearer |Basic ))\\K[^\\s&\"']+"                                              \
  "|\\b(?:sk-[\\w-]{20,}|(?:hf|gh[pousr])_[A-Za-z0-9]{20,}|github_pat_\\w{20,}|glpat-[\\w-]{20,}"  \
  "|xox[a-z]-[\\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\\w-]{30,}|eyJ[\\w-]{10,}\\.[\\w.-]{10,})"

/* Once arguments are joined, a value with spaces may reach as far as the next option. */
#define AFTER_OPTION "(?<!\\S)" OPTION "(?:=| +(?!--))\\K\\S+(?: +[^-\\s]\\S*){0,16}"

typedef enum
{
  SECRET_OPTION,
  SECRET_ASSIGNMENT,
  SECRET_IN_LINE,
  JSON_LABEL,
  SVG_LABEL,
  N_PATTERNS,
} Pattern;

static GRegex *
get_regex (Pattern pattern)
{
  static const char *const sources[] = {
    [SECRET_OPTION] = "^" OPTION "$",
    [SECRET_ASSIGNMENT] = "^[\\w.+-]*" NAME "=\\K.+",
    [SECRET_IN_LINE] = AFTER_OPTION "|" ANYWHERE,
    [JSON_LABEL] = "(?<!\\\\)\"process \\d+:\\\\\"(?:[^\"\\\\]++|\\\\.)*+\"",
    /* The heading, or a box: its label, and its shortened copy after the rectangle. */
    [SVG_LABEL] = ("<text id=\"title\"[^>]*>([^<]*)"
                   "|<title>([^<]*) \\([^(<]*\\)</title>\\s*<rect[^>]*>\\s*<text[^>]*>([^<]*)"),
  };
  static GRegex *regexes[N_PATTERNS];

  if (g_once_init_enter (&regexes[pattern]))
    g_once_init_leave (&regexes[pattern],
                       g_regex_new (sources[pattern], G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL));
  return regexes[pattern];
}

/* Text that is too intricate to search is masked as a whole. */
static char *
mask (Pattern pattern, const char *text)
{
  char *masked = g_regex_replace_literal (get_regex (pattern), text, -1, 0, MASK, 0, NULL);

  return masked != NULL ? masked : g_strdup (MASK);
}

char *
stk_secrets_mask_line (const char *line)
{
  return line != NULL ? mask (SECRET_IN_LINE, line) : NULL;
}

static GStrv
mask_words (const char *const *command)
{
  GStrv masked = g_new0 (char *, g_strv_length ((GStrv) command) + 1);

  for (guint i = 0; command[i] != NULL; i++)
    {
      g_autofree char *assigned = mask (SECRET_ASSIGNMENT, command[i]);
      gboolean is_value = i > 0 && !g_str_has_prefix (command[i], "--")
                          && g_regex_match (get_regex (SECRET_OPTION), command[i - 1], 0, NULL);

      masked[i] = is_value ? g_strdup (MASK) : stk_secrets_mask_line (assigned);
    }
  return masked;
}

/* Only its words show where a quoted secret ends. NULL if they hold none. */
static char *
mask_shell_line (const char *line)
{
  g_auto (GStrv) words = NULL;
  g_auto (GStrv) masked = NULL;
  g_autofree char *joined = NULL;

  if (!g_shell_parse_argv (line, NULL, &words, NULL))
    return NULL;
  masked = mask_words ((const char *const *) words);
  if (g_strv_equal ((const char *const *) words, (const char *const *) masked))
    return NULL;
  joined = g_strjoinv (" ", masked);
  return stk_secrets_mask_line (joined);
}

GStrv
stk_secrets_mask_command (const char *const *command)
{
  const char *line = command != NULL ? stk_command_get_line (command) : NULL;
  char *masked_line = line != NULL ? mask_shell_line (line) : NULL;
  GStrv masked = command != NULL ? mask_words (command) : NULL;

  if (masked_line != NULL)
    {
      g_free (masked[2]);
      masked[2] = masked_line;
    }
  return masked;
}

/* NULL if there is nothing to mask. The quote that closes py-spy's label stays. */
static char *
mask_label (const char *label)
{
  gboolean quoted = g_str_has_suffix (label, "\"");
  g_autofree char *line = g_strndup (label, strlen (label) - quoted);
  g_autofree char *masked = stk_secrets_mask_line (line);

  return g_str_equal (line, masked) ? NULL : g_strconcat (masked, quoted ? "\"" : "", NULL);
}

typedef struct
{
  const char *data;
  GString *out; /* NULL until something is replaced */
  gsize copied;
} Splice;

/* Copies up to a group of the match and skips the group, so that its replacement can follow. */
static GString *
cut_group (Splice *splice, const GMatchInfo *match, int group)
{
  int start, end;

  g_match_info_fetch_pos (match, group, &start, &end);
  if (splice->out == NULL)
    splice->out = g_string_new (NULL);
  g_string_append_len (splice->out, splice->data + splice->copied, start - splice->copied);
  splice->copied = end;
  return splice->out;
}

static void
mask_json_label (Splice *splice, const GMatchInfo *match)
{
  g_autofree char *literal = g_match_info_fetch (match, 0);
  g_autoptr (JsonNode) node = json_from_string (literal, NULL);
  g_autofree char *masked = node != NULL ? mask_label (json_node_get_string (node)) : NULL;

  if (masked != NULL)
    stk_json_append_string (cut_group (splice, match, 0), masked);
}

static void
mask_svg_label (Splice *splice, const GMatchInfo *match)
{
  static const char *const entities[][2] = {
    { "&quot;", "\"" }, { "&apos;", "'" }, { "&lt;", "<" }, { "&gt;", ">" }, { "&amp;", "&" },
  };
  int group = g_match_info_get_match_count (match) > 2 ? 2 : 1;
  g_autofree char *escaped = g_match_info_fetch (match, group);
  g_autoptr (GString) label = g_string_new (escaped);
  g_autofree char *masked = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (entities); i++)
    g_string_replace (label, entities[i][0], entities[i][1], 0);
  masked = mask_label (label->str);
  if (masked == NULL)
    return;
  stk_text_append_xml (cut_group (splice, match, group), masked);
  if (group == 2)
    cut_group (splice, match, 3);
}

GBytes *
stk_secrets_mask_record (GBytes *record)
{
  gsize size;
  Splice splice = { .data = g_bytes_get_data (record, &size) };
  gboolean is_svg = stk_files_is_svg (record);
  g_autoptr (GMatchInfo) match = NULL;

  if (size == 0)
    return g_bytes_ref (record);
  g_regex_match_full (get_regex (is_svg ? SVG_LABEL : JSON_LABEL), splice.data, size, 0, 0, &match,
                      NULL);
  for (; g_match_info_matches (match); g_match_info_next (match, NULL))
    (is_svg ? mask_svg_label : mask_json_label) (&splice, match);

  if (splice.out == NULL)
    return g_bytes_ref (record);
  g_string_append_len (splice.out, splice.data + splice.copied, size - splice.copied);
  return g_string_free_to_bytes (splice.out);
}
