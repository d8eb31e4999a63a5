#include "process/secrets/arguments.h"

#include "process/command.h"
#include "process/secrets/harmless.h"
#include "process/secrets/secrets.h"

#include <string.h>

#define BLANKS " \t\r\n"
#define SHELL_SEPARATORS ";&|\n"

/* Python's own options that take no value. */
#define PYTHON_FLAGS "bBdEiIOPqRsSuvx"

/* What the next word of a command is. */
typedef enum
{
  PROGRAM,
  ARGUMENT,
  LETTER_VALUE, /* may belong to an option such as -p */
  NAMED_VALUE,  /* may belong to an option such as --port */
  SECRET_VALUE,
  PYTHON_OPTION,
  PYTHON_SETTING, /* of -X or -W */
  SCRIPT,
  CODE,
  SHELL_OPTION,
  SHELL_LINE,
} Place;

static char *
keep_if (gboolean harmless, const char *word)
{
  return g_strdup (harmless ? word : STK_MASK);
}

/* Tokens hide in a URL's user, path and query alike. NULL if it is no URL. */
static char *
mask_url (const char *word)
{
  g_autoptr (GRegex) url = NULL;
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (GStrv) parts = NULL;

  if (strstr (word, "://") == NULL)
    return NULL;
  url = g_regex_new (
      "\\A([a-z][a-z0-9+]{1,24}://)([^/?#]*@|)([\\w.-]*(?::\\d{1,5})?)([/?#][^@]*|)\\z",
      G_REGEX_RAW, 0, NULL);
  if (!g_regex_match (url, word, 0, &match))
    return NULL;
  parts = g_match_info_fetch_all (match);
  return g_strconcat (parts[1], *parts[2] ? STK_MASK "@" : "", parts[3],
                      *parts[4] ? "/" STK_MASK : "", NULL);
}

static char *
mask_value (Place place, const char *word)
{
  char *url = mask_url (word);

  if (url != NULL)
    return url;
  return keep_if (
      stk_is_harmless (STK_HARMLESS_VALUE, word)
          || (place == NAMED_VALUE && stk_is_harmless (STK_HARMLESS_NAMED_NUMBER, word)),
      word);
}

/* NAME=VALUE or --NAME=VALUE; NULL for anything else, such as padded Base64. */
static char *
mask_assignment (const char *word)
{
  const char *equals = strchr (word, '=');
  g_autofree char *name = equals != NULL ? g_strndup (word, equals - word) : NULL;
  g_autofree char *value = NULL;

  if (name == NULL || equals[1] == '\0' || equals[1] == '='
      || !stk_is_harmless (STK_HARMLESS_NAME, name + strspn (name, "-")))
    return NULL;
  value = stk_secrets_is_name (name) ? g_strdup (STK_MASK) : mask_value (NAMED_VALUE, equals + 1);
  return g_strconcat (name, "=", value, NULL);
}

/* More letters may be more options, or a value as in -pabc. */
static char *
mask_letter_option (Place *place, const char *word)
{
  const char letter[] = { word[1], '\0' };
  g_autofree char *rest = NULL;

  *place = stk_secrets_is_name (word) ? SECRET_VALUE : LETTER_VALUE;
  if (word[1 + strspn (word + 1, letter)] == '\0')
    return g_strdup (word);
  rest = mask_value (LETTER_VALUE, word + 2);
  return g_strconcat ("-", letter, rest, NULL);
}

static gboolean
is_shell (const char *word)
{
  static const char *const shells[] = { "sh", "bash", "dash", "ash", "ksh", "zsh", NULL };
  const char *slash = strrchr (word, '/');

  return g_strv_contains (shells, slash != NULL ? slash + 1 : word);
}

static Place
find_place_after_program (const char *word)
{
  return stk_command_is_interpreter (word) ? PYTHON_OPTION
         : is_shell (word)                 ? SHELL_OPTION
                                           : ARGUMENT;
}

static char *
mask_option (Place *place, const char *word)
{
  char *assignment = word[1] == '-' ? mask_assignment (word) : NULL;

  *place = ARGUMENT;
  if (assignment != NULL)
    return assignment;
  if (word[1] != '-')
    return mask_letter_option (place, word);
  if (word[2] == '\0')
    return g_strdup (word);
  *place = stk_secrets_is_name (word) ? SECRET_VALUE : NAMED_VALUE;
  return keep_if (stk_is_harmless (STK_HARMLESS_NAME, word + 2), word);
}

static char *
mask_argument (Place *place, const char *word)
{
  Place here = *place;
  char *assignment;

  if (g_str_has_prefix (word, "--")
      || (here != SECRET_VALUE && word[0] == '-' && g_ascii_isalpha (word[1])))
    return mask_option (place, word);
  *place = ARGUMENT;
  if (here == SECRET_VALUE)
    return g_strdup (STK_MASK);

  /* A launcher, such as `env` or `uv run`, starts another command. */
  if (find_place_after_program (word) != ARGUMENT && stk_is_harmless (STK_HARMLESS_PROGRAM, word))
    {
      /* After an option, a program's name may be just that option's value, so the next word is not
       * trusted to be a script. */
      *place = here == ARGUMENT || strchr (word, '/') != NULL ? find_place_after_program (word)
                                                              : ARGUMENT;
      return g_strdup (word);
    }

  /* As an option's value, "a=b" may be one password. */
  assignment = mask_assignment (word);
  if (assignment != NULL && (here == ARGUMENT || g_str_equal (assignment, word)))
    return assignment;
  g_free (assignment);
  return g_str_equal (word, "-") ? g_strdup (word) : mask_value (here, word);
}

static char *
mask_script (Place *place, const char *word)
{
  *place = ARGUMENT;
  return keep_if (stk_is_harmless (STK_HARMLESS_PROGRAM, word)
                      || (g_str_has_suffix (word, ".py") && !strstr (word, "://")),
                  word);
}

static char *
mask_python_option (Place *place, const char *word)
{
  const char *letter = word + 1;
  g_autofree char *value = NULL;

  if (word[0] != '-' || word[1] == '\0')
    return mask_script (place, word);
  letter += strspn (letter, PYTHON_FLAGS);
  if (*letter == '\0')
    return g_strdup (word);
  if (strchr ("cmWX", *letter) == NULL)
    return mask_argument (place, word);

  *place = *letter == 'c' ? CODE : *letter == 'm' ? SCRIPT : PYTHON_SETTING;
  if (letter[1] == '\0')
    return g_strdup (word);
  value = keep_if (*place != CODE && stk_is_harmless (STK_HARMLESS_PROGRAM, letter + 1),
                   letter + 1);
  *place = *place == PYTHON_SETTING ? PYTHON_OPTION : ARGUMENT;
  return g_strdup_printf ("%.*s%s", (int) (letter + 1 - word), word, value);
}

static char *
mask_shell_option (Place *place, const char *word)
{
  if (word[0] != '-')
    return mask_script (place, word);
  if (word[1 + strspn (word + 1, "celux")] == '\0')
    {
      *place = strchr (word, 'c') != NULL ? SHELL_LINE : SHELL_OPTION;
      return g_strdup (word);
    }
  return mask_argument (place, word);
}

static char *
mask_program (Place *place, const char *word)
{
  char *assignment = mask_assignment (word);

  if (assignment != NULL)
    return assignment;
  *place = find_place_after_program (word);
  return keep_if (stk_is_harmless (STK_HARMLESS_PROGRAM, word) && !strstr (word, "://"), word);
}

/* Moves `place` on to the word after it. A shell within a shell's line is masked whole. */
static char *
mask_word (Place *place, const char *word)
{
  switch (*place)
    {
    case PROGRAM:
      return mask_program (place, word);
    case PYTHON_OPTION:
      return mask_python_option (place, word);
    case PYTHON_SETTING:
      *place = PYTHON_OPTION;
      return keep_if (stk_is_harmless (STK_HARMLESS_NAME, word), word);
    case SCRIPT:
      return mask_script (place, word);
    case SHELL_OPTION:
      return mask_shell_option (place, word);
    case CODE:
    case SHELL_LINE:
      *place = ARGUMENT;
      return keep_if (stk_is_harmless (STK_HARMLESS_CODE, word), word);
    case ARGUMENT:
    case LETTER_VALUE:
    case NAMED_VALUE:
    case SECRET_VALUE:
    default:
      return mask_argument (place, word);
    }
}

static const char *
find_shell_word_end (const char *word)
{
  char quote = '\0';

  for (; *word != '\0' && (quote != '\0' || !strchr (BLANKS SHELL_SEPARATORS "<>", *word)); word++)
    if (*word == '\\' && quote != '\'' && word[1] != '\0')
      word++;
    else if (*word == quote)
      quote = '\0';
    else if (quote == '\0' && strchr ("'\"`(", *word))
      quote = *word == '(' ? ')' : *word;
  return word;
}

static void
append_shell_line (GString *out, const char *line)
{
  Place place = PROGRAM;

  while (*line != '\0')
    {
      const char *end = find_shell_word_end (line);
      g_autofree char *written = g_strndup (line, MAX (end - line, 1));
      g_autofree char *word = g_shell_unquote (written, NULL);
      g_autofree char *masked = NULL;

      /* A comment or a here-document is free text. */
      if (*line == '#' || g_str_has_prefix (line, "<<") || word == NULL)
        {
          g_string_append (out, STK_MASK);
          return;
        }
      if (end > line)
        masked = mask_word (&place, word);
      else if (strchr (SHELL_SEPARATORS, *line))
        place = PROGRAM;
      g_string_append (out, masked != NULL && !g_str_equal (masked, word) ? masked : written);
      line += strlen (written);
    }
}

/* Nothing shows where code ends in a joined line, so it takes all the rest. */
static void
append_joined_line (GString *out, const char *line)
{
  Place place = PROGRAM;

  while (*line != '\0')
    {
      gsize n_blanks = strspn (line, BLANKS);
      g_autofree char *word = NULL;
      g_autofree char *masked = NULL;

      g_string_append_len (out, line, n_blanks);
      line += n_blanks;
      if (place == SHELL_LINE || *line == '\0')
        {
          append_shell_line (out, line);
          return;
        }
      word = place == CODE ? g_strdup (line) : g_strndup (line, strcspn (line, BLANKS));
      masked = mask_word (&place, word);
      g_string_append (out, masked);
      line += strlen (word);
    }
}

char *
stk_arguments_mask_line (const char *line)
{
  g_autoptr (GString) out = g_string_new (NULL);

  if (line == NULL)
    return NULL;
  append_joined_line (out, line);
  return stk_secrets_mask_line (out->str);
}

/* A process may write a title, with its arguments, over the name of its program. */
static gboolean
is_title (const char *program)
{
  return strpbrk (program, BLANKS) != NULL
         && !(*program == '/' && stk_command_is_interpreter (program) && !strstr (program, " -"));
}

GStrv
stk_arguments_mask_command (const char *const *command)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL;
  Place place = ARGUMENT;

  if (command == NULL)
    return NULL;
  for (guint i = 0; command[i] != NULL; i++)
    {
      g_autoptr (GString) out = g_string_new (NULL);
      g_autofree char *masked = NULL;

      if (i == 0 && is_title (command[i]))
        append_joined_line (out, command[i]);
      else if (i == 0)
        {
          masked = g_strdup (command[i]);
          place = find_place_after_program (command[i]);
        }
      else if (place == SHELL_LINE)
        {
          append_shell_line (out, command[i]);
          place = ARGUMENT;
        }
      else
        masked = mask_word (&place, command[i]);
      g_strv_builder_add (builder, masked != NULL ? masked : out->str);
    }
  words = g_strv_builder_end (builder);
  return stk_secrets_mask_command ((const char *const *) words);
}
