#include "process/secrets/secrets.h"

#include "process/command.h"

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
  SECRET_NAME,
  N_PATTERNS,
} Pattern;

static GRegex *
get_regex (Pattern pattern)
{
  static const char *const sources[] = {
    [SECRET_OPTION] = "^" OPTION "$",
    [SECRET_ASSIGNMENT] = "^[\\w.+-]*" NAME "=\\K.+",
    [SECRET_NAME] = "(?:" NAME "|(?i:(?<![a-z])(?:pin|otp|code)))$",
    [SECRET_IN_LINE] = AFTER_OPTION "|" ANYWHERE,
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
  char *masked = g_regex_replace_literal (get_regex (pattern), text, -1, 0, STK_MASK, 0, NULL);

  return masked != NULL ? masked : g_strdup (STK_MASK);
}

gboolean
stk_secrets_is_name (const char *name)
{
  g_return_val_if_fail (name != NULL, FALSE);

  return g_regex_match (get_regex (SECRET_NAME), name, 0, NULL);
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

      masked[i] = is_value ? g_strdup (STK_MASK) : stk_secrets_mask_line (assigned);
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
