#include "store/masking.h"

#include "base/text.h"
#include "formats/read.h"
#include "model/profile/package.h"
#include "process/command.h"
#include "process/secrets/arguments.h"
#include "process/secrets/secrets.h"
#include "store/files.h"

#include <string.h>

#define JSON_LABEL "(?<!\\\\)\"process \\d+:\\\\\"(?:[^\"\\\\]++|\\\\.)*+\""

/* The heading, or a box: its label, and its shortened copy after the rectangle. */
#define SVG_LABEL                                                                                  \
  "<text id=\"title\"[^>]*>([^<]*)"                                                                \
  "|<title>([^<]*) \\([^(<]*\\)</title>\\s*<rect[^>]*>\\s*<text[^>]*>([^<]*)"

static char *
mask_line (const char *line, gboolean keep_arguments)
{
  return keep_arguments ? stk_secrets_mask_line (line) : stk_arguments_mask_line (line);
}

static GStrv
mask_command (GStrv command, gboolean keep_arguments)
{
  return (keep_arguments ? stk_secrets_mask_command
                         : stk_arguments_mask_command) ((const char *const *) command);
}

static gboolean
holds (GStrv command, const char *text)
{
  g_autofree char *line = command != NULL ? g_strjoinv (" ", command) : NULL;
  g_autofree char *printable = stk_text_printable (line);

  return line != NULL && (strstr (line, text) != NULL || strstr (printable, text) != NULL);
}

/* As opposed to a title with arguments. */
static gboolean
is_script_name (const char *name)
{
  return g_str_has_suffix (name, ".py") && strstr (name, " -") == NULL;
}

char *
stk_mask_name (const char *name, GStrv command, gboolean keep_arguments)
{
  g_auto (GStrv) masked = mask_command (command, keep_arguments);

  if (name == NULL)
    return NULL;
  if (!holds (command, name))
    return mask_line (name, keep_arguments || is_script_name (name));
  if (holds (masked, name))
    return g_strdup (name);
  return stk_command_dup_name ((const char *const *) masked);
}

static void
replace_text (char **text, char *masked)
{
  g_free (*text);
  *text = masked;
}

static void
replace_command (GStrv *command, gboolean keep_arguments)
{
  g_auto (GStrv) plain = *command;

  *command = mask_command (plain, keep_arguments);
}

static gboolean
share_first_word (const char *a, const char *b)
{
  return strncmp (a, b, strcspn (a, " ") + 1) == 0;
}

/* setproctitle also names the thread after the start of the title, and new threads inherit that
 * name. The title may have changed since it was listed. */
static void
mask_thread_names (StkRecordedProcess *process, const char *title, gboolean keep_arguments)
{
  g_autofree char *main_name = NULL;

  for (guint i = 0; i < process->clocks->len && main_name == NULL; i++)
    if (g_array_index (process->clocks, StkThreadClock, i).tid == process->info->pid)
      main_name = g_strdup (g_array_index (process->clocks, StkThreadClock, i).name);
  for (guint i = 0; i < process->clocks->len; i++)
    {
      char **name = &g_array_index (process->clocks, StkThreadClock, i).name;

      if (*name == NULL)
        continue;
      if (g_str_has_prefix (title, *name))
        replace_text (name, g_strndup (process->info->command[0], strlen (*name)));
      else if (share_first_word (*name, title)
               || (main_name != NULL && share_first_word (*name, main_name)))
        replace_text (name, mask_line (*name, keep_arguments));
    }
}

void
stk_mask_process (StkRecordedProcess *process, gboolean keep_arguments)
{
  g_autofree char *title = NULL;
  StkProcess *info;

  g_return_if_fail (process != NULL);

  info = process->info;

  title = g_strdup (info->command != NULL ? info->command[0] : NULL);
  replace_text (&info->name, stk_mask_name (info->name, info->command, keep_arguments));
  replace_text (&process->detail, stk_secrets_mask_line (process->detail));
  replace_command (&info->command, keep_arguments);
  if (title != NULL)
    mask_thread_names (process, title, keep_arguments);
}

void
stk_mask_recording (StkRecordingInfo *recording, const GPtrArray *processes)
{
  GStrv command;

  g_return_if_fail (recording != NULL && processes != NULL);

  command = recording->command;
  for (guint i = 0; command == NULL && i < processes->len; i++)
    {
      const StkProcess *info = ((const StkRecordedProcess *) processes->pdata[i])->info;

      if (g_strcmp0 (info->name, recording->name) == 0)
        command = info->command;
    }
  replace_text (&recording->name,
                stk_mask_name (recording->name, command, recording->save_arguments));
  replace_command (&recording->command, recording->save_arguments);
}

/* Where the command starts in `process 12:"command"`; NULL in any other text. */
static const char *
find_labelled_command (const char *label)
{
  if (!g_str_has_prefix (label, "process "))
    return NULL;
  label += strlen ("process ");
  label += strspn (label, G_CSET_DIGITS);
  return g_str_has_prefix (label, ":\"") ? label + 2 : NULL;
}

static char *
mask_process_label (const char *label, gboolean keep_arguments)
{
  const char *start = find_labelled_command (label);
  gboolean closed = g_str_has_suffix (start, "\"");
  g_autofree char *line = g_strndup (start, strlen (start) - closed);
  g_autofree char *masked = mask_line (line, keep_arguments);

  return g_strdup_printf ("%.*s%s%s", (int) (start - label), label, masked, closed ? "\"" : "");
}

/* Collapsed stacks and SVGs break a label at each ";" of its command. The later pieces pass for the
 * outermost frames, and the last of them has the closing quote. */
static GArray *
find_label_pieces (const StkProfile *profile)
{
  g_autofree guint8 *is_piece = g_new0 (guint8, profile->trie.n_nodes);
  GArray *pieces = g_array_new (FALSE, FALSE, sizeof (StkFrame));

  for (guint32 node = profile->trie.n_nodes - 1; node > STK_ROOT; node--)
    {
      StkFrame frame = stk_profile_leaf (profile, node);
      const StkFunction *function = stk_profile_function (profile, frame.function);

      if (!is_piece[node] && (*function->file != '\0' || !g_str_has_suffix (function->name, "\"")))
        continue;
      is_piece[stk_profile_parent (profile, node)] = TRUE;
      g_array_append_val (pieces, frame);
    }
  return pieces;
}

static void
mask_label_pieces (StkProfile *profile)
{
  g_autoptr (GArray) pieces = find_label_pieces (profile);
  StkFunction masked = { .name = stk_profile_intern (profile, STK_MASK),
                         .file = stk_profile_intern (profile, "") };

  for (guint i = 0; i < pieces->len; i++)
    *stk_profile_function (profile, g_array_index (pieces, StkFrame, i).function) = masked;
}

void
stk_mask_profile (StkProfile *profile, gboolean keep_arguments)
{
  gboolean breaks_labels, has_commands, has_labels = FALSE;

  g_return_if_fail (profile != NULL);

  /* Other formats name a process as its tool likes: "GPU 0", "Main Process". */
  breaks_labels = g_strcmp0 (profile->format, "collapsed") == 0
                  || g_strcmp0 (profile->format, "flamegraph-svg") == 0;
  has_commands = breaks_labels || g_strcmp0 (profile->format, "speedscope") == 0;
  for (guint32 i = 0; i < profile->processes->len; i++)
    {
      StkProfileProcess *process = stk_profile_process (profile, i);
      g_autofree char *masked = mask_line (process->label, keep_arguments || !has_commands);

      has_labels |= process->label != NULL;
      process->label = stk_profile_intern (profile, masked);
    }
  if (breaks_labels && has_labels && !keep_arguments)
    mask_label_pieces (profile);

  /* In py-spy's Chrome trace the labels are events. */
  for (guint32 i = 0; i < profile->functions->len; i++)
    {
      StkFunction *function = stk_profile_function (profile, i);
      g_autofree char *masked = find_labelled_command (function->name) != NULL
                                    ? mask_process_label (function->name, keep_arguments)
                                    : NULL;

      if (masked != NULL)
        function->name = stk_profile_intern (profile, masked);
    }
}

typedef struct
{
  const char *data;
  GString *out; /* NULL until something is replaced */
  gsize copied;
  gboolean keep_arguments;
  GHashTable *pieces; /* of an SVG */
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
  g_autofree char *masked = node != NULL ? mask_process_label (json_node_get_string (node),
                                                               splice->keep_arguments)
                                         : g_strdup (STK_MASK);

  if (node == NULL || !g_str_equal (masked, json_node_get_string (node)))
    stk_json_append_string (cut_group (splice, match, 0), masked);
}

/* The texts of the boxes that are pieces of labels, without blanks at their ends. */
static GHashTable *
find_svg_pieces (GBytes *svg)
{
  static const char process_box[] = "<title>process ";
  GHashTable *texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (StkReadNotes) notes = { 0 };
  g_autoptr (StkProfile) profile = NULL;
  g_autoptr (GArray) pieces = NULL;

  if (memmem (g_bytes_get_data (svg, NULL), g_bytes_get_size (svg), process_box,
              strlen (process_box)))
    profile = stk_read_bytes (svg, "", NULL, &notes, NULL, NULL);
  pieces = profile != NULL ? find_label_pieces (profile) : NULL;
  for (guint i = 0; pieces != NULL && i < pieces->len; i++)
    {
      StkFrame frame = g_array_index (pieces, StkFrame, i);
      const StkFunction *function = stk_profile_function (profile, frame.function);

      g_hash_table_add (texts, g_strstrip (stk_format_frame (stk_function_get_label (function),
                                                             function->file, frame.line)));
    }
  return texts;
}

static char *
mask_svg_text (const Splice *splice, const char *text, gboolean is_heading)
{
  g_autofree char *stripped = g_strstrip (g_strdup (text));

  /* py-spy's heading is its own command line. */
  if (is_heading && strstr (text, " record ") != NULL)
    return mask_line (text, splice->keep_arguments);
  if (find_labelled_command (text) != NULL)
    return mask_process_label (text, splice->keep_arguments);
  if (!g_hash_table_contains (splice->pieces, stripped))
    return g_strdup (text);
  if (splice->keep_arguments)
    return stk_secrets_mask_line (text);
  return g_strdup (g_str_has_suffix (text, "\"") ? STK_MASK "\"" : STK_MASK);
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
  masked = mask_svg_text (splice, label->str, group == 1);
  if (g_str_equal (masked, label->str))
    return;
  stk_text_append_xml (cut_group (splice, match, group), masked);
  if (group == 2)
    cut_group (splice, match, 3);
}

GBytes *
stk_mask_record (GBytes *record, gboolean keep_arguments)
{
  g_return_val_if_fail (record != NULL, NULL);

  gsize size;
  Splice splice = { .data = g_bytes_get_data (record, &size), .keep_arguments = keep_arguments };
  gboolean is_svg = stk_files_is_svg (record);
  g_autoptr (GRegex)
      labels = g_regex_new (is_svg ? SVG_LABEL : JSON_LABEL, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GHashTable) pieces = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  if (size == 0)
    return g_bytes_ref (record);
  splice.pieces = pieces = is_svg ? find_svg_pieces (record) : NULL;
  g_regex_match_full (labels, splice.data, size, 0, 0, &match, NULL);
  for (; g_match_info_matches (match); g_match_info_next (match, NULL))
    (is_svg ? mask_svg_label : mask_json_label) (&splice, match);

  if (splice.out == NULL)
    return g_bytes_ref (record);
  g_string_append_len (splice.out, splice.data + splice.copied, size - splice.copied);
  return g_string_free_to_bytes (splice.out);
}
