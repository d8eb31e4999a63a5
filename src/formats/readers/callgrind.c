/* Callgrind's format, as yappi, pyprof2calltree and Valgrind write it. The first event is read. */
#include "config.h"

#include "formats/input/estimate.h"
#include "formats/input/frames.h"
#include "formats/input/units.h"
#include "formats/limits.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>
#include <string.h>

#define BLANKS " \t"

typedef struct
{
  StkReader *reader;
  StkCallGraph *graph;
  GHashTable *files, *functions, *objects; /* names by their "(12)" */

  gboolean from_yappi;
  gboolean has_events;
  guint n_positions;
  double per_unit;

  /* These are interned in the profile. */
  const char *object, *file, *inlined_file;
  const char *callee_object, *callee_file;
  guint32 function, callee; /* frames */
  gboolean in_call;         /* the next costs are those of a call */
  guint64 n_calls;
} Parser;

gboolean
stk_is_callgrind (StkHead head)
{
  g_auto (GStrv) lines = stk_head_lines (head);
  gboolean has_events = FALSE;

  for (guint i = 0; lines[i] != NULL; i++)
    {
      has_events |= g_str_has_prefix (lines[i], "events:");
      if (has_events && g_regex_match_simple ("^(fl|fn|ob)=", lines[i], G_REGEX_RAW, 0))
        return TRUE;
    }
  return g_str_has_prefix (head.text, "# callgrind format");
}

/* "(12) name" defines a name, and "(12)" repeats it. */
static const char *
resolve (Parser *parser, GHashTable *names, const char *text)
{
  StkProfile *profile = parser->reader->profile;
  const char *name;
  char *end;
  gpointer id;

  text += strspn (text, BLANKS);
  if (*text != '(' || !g_ascii_isdigit (text[1]))
    return stk_profile_intern (profile, text);

  id = GSIZE_TO_POINTER (g_ascii_strtoull (text + 1, &end, 10));
  if (*end++ != ')')
    return stk_profile_intern (profile, text);
  if (*end != '\0' && stk_reader_reserve (parser->reader, STK_COST_TEXT))
    g_hash_table_insert (names, id,
                         (gpointer) stk_profile_intern (profile, end + strspn (end, BLANKS)));

  name = g_hash_table_lookup (names, id);
  if (name == NULL)
    stk_reader_skip (parser->reader, _ ("This line refers to a name that was not defined."));
  return name != NULL ? name : "???";
}

static guint32
add_frame (Parser *parser, const char *text, const char *file, const char *object)
{
  StkProfile *profile = parser->reader->profile;
  g_autofree char *name = g_strdup (resolve (parser, parser->functions, text));
  guint32 line = 0;

  /* yappi writes "name file:line", and defines all names before it uses them with their files. */
  if (parser->from_yappi && file != NULL)
    {
      g_autofree char *place = g_strconcat (" ", file, NULL);

      line = stk_frames_cut_line (name);
      if (!g_str_has_suffix (name, place))
        return STK_NONE;
      name[strlen (name) - strlen (place)] = '\0';
      return stk_frames_add (profile, name, file, line);
    }

  if (file == NULL || g_str_equal (file, "???") || g_str_equal (file, "~"))
    file = object;
  return stk_frames_add (profile, name, file, 0);
}

static gboolean
read_specification (Parser *parser, const char *key, const char *value)
{
  if (g_str_equal (key, "ob"))
    parser->object = resolve (parser, parser->objects, value);
  else if (g_str_equal (key, "fl"))
    parser->inlined_file = parser->file = resolve (parser, parser->files, value);
  else if (g_str_equal (key, "fi") || g_str_equal (key, "fe"))
    parser->inlined_file = resolve (parser, parser->files, value);
  else if (g_str_equal (key, "fn"))
    {
      parser->function = add_frame (parser, value, parser->file, parser->object);
      parser->inlined_file = parser->file;
    }
  else if (g_str_equal (key, "cob"))
    parser->callee_object = resolve (parser, parser->objects, value);
  else if (g_str_equal (key, "cfi") || g_str_equal (key, "cfl"))
    parser->callee_file = resolve (parser, parser->files, value);
  else if (g_str_equal (key, "cfn"))
    {
      parser->callee = add_frame (parser, value,
                                  parser->callee_file ? parser->callee_file : parser->inlined_file,
                                  parser->callee_object ? parser->callee_object : parser->object);
      parser->callee_file = parser->callee_object = NULL;
    }
  else if (g_str_equal (key, "calls"))
    {
      parser->in_call = TRUE;
      parser->n_calls = g_ascii_strtoull (value, NULL, 10);
    }
  else if (g_str_equal (key, "jfi"))
    resolve (parser, parser->files, value);
  else if (g_str_equal (key, "jfn"))
    resolve (parser, parser->functions, value);
  else
    return g_str_equal (key, "jump") || g_str_equal (key, "jcnd");
  return TRUE;
}

/* How many of an event make a second; 0 if it is not time. */
static double
find_per_second (const Parser *parser, const char *event)
{
  if (g_str_equal (event, "Time_(10ns)"))
    return 1e8;
  if (g_str_equal (event, "Time") || g_str_equal (event, "Time_(µs)")
      || (parser->from_yappi && g_str_equal (event, "Ticks")))
    return 1e6;
  return stk_units_per_second (event);
}

static void
read_events (Parser *parser, char *events)
{
  double per_second;

  events[strcspn (events, BLANKS)] = '\0';
  per_second = find_per_second (parser, events);
  parser->has_events = TRUE;
  parser->per_unit = per_second > 0 ? per_second : 1;
  parser->reader->profile->unit = per_second > 0 ? STK_UNIT_SECONDS : STK_UNIT_SAMPLES;
  if (per_second == 0)
    stk_reader_warn (parser->reader, _ ("The figures count the event “%s”, not samples."), events);
}

static const char *
skip_word (const char *text)
{
  text += strcspn (text, BLANKS);
  return text + strspn (text, BLANKS);
}

static void
read_header (Parser *parser, const char *key, char *value)
{
  if (g_str_equal (key, "creator"))
    parser->from_yappi = g_str_has_prefix (value, "yappi");
  else if (g_str_equal (key, "events") && !parser->has_events)
    read_events (parser, value);
  else if (g_str_equal (key, "positions"))
    {
      parser->n_positions = 0;
      for (const char *p = value; *p != '\0'; p = skip_word (p))
        parser->n_positions++;
    }
}

static gboolean
read_costs (Parser *parser, const char *line)
{
  gboolean in_call = parser->in_call;
  double cost = 0;

  parser->in_call = FALSE;
  for (guint i = 0; i < parser->n_positions; i++)
    {
      if (*line != '*' && !g_ascii_isdigit (line[*line == '+' || *line == '-']))
        return FALSE;
      line = skip_word (line);
    }
  if (*line != '\0')
    {
      char *end;

      cost = g_ascii_strtod (line, &end) / parser->per_unit;
      if (!g_ascii_isdigit (*line) || strchr (BLANKS, *end) == NULL)
        return FALSE;
    }
  if (parser->function == STK_NONE || (in_call && parser->callee == STK_NONE))
    return FALSE;

  if (!in_call)
    stk_call_graph_add_function (parser->graph, parser->function, (StkCost){ .self = cost });
  else
    {
      stk_call_graph_add_function (parser->graph, parser->callee, (StkCost){ parser->n_calls });
      stk_call_graph_add_call (parser->graph, parser->function, parser->callee,
                               (StkCost){ parser->n_calls, .total = cost });
    }
  return TRUE;
}

static gboolean
read_line (Parser *parser, char *line)
{
  char *end = line + strspn (line, "abcdefghijklmnopqrstuvwxyz");
  char separator = *end;

  if (*line == '\0' || *line == '#')
    return TRUE;
  if (parser->has_events && (g_ascii_isdigit (*line) || strchr ("+-*", *line) != NULL))
    return read_costs (parser, line);
  if (end == line || (separator != '=' && separator != ':'))
    return FALSE;

  *end = '\0';
  if (separator == '=')
    return read_specification (parser, line, end + 1);
  read_header (parser, line, end + 1 + strspn (end + 1, BLANKS));
  return TRUE;
}

void
stk_read_callgrind (StkReader *reader)
{
  g_autoptr (StkCallGraph) graph = stk_call_graph_new (reader);
  g_autoptr (GHashTable) files = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) functions = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) objects = g_hash_table_new (NULL, NULL);
  Parser parser = { reader,
                    graph,
                    files,
                    functions,
                    objects,
                    .n_positions = 1,
                    .per_unit = 1,
                    .function = STK_NONE,
                    .callee = STK_NONE };
  char *line;

  while ((line = stk_reader_line (reader, NULL)) != NULL)
    {
      if (read_line (&parser, line + strspn (line, BLANKS)))
        continue;
      if (parser.has_events)
        stk_reader_skip (reader, _ ("This line is not in callgrind’s format."));
      else
        stk_reader_warn_title (reader);
    }
  if (parser.in_call || !parser.has_events)
    stk_reader_stop_cut_off (reader);

  stk_reader_forget_place (reader);
  stk_call_graph_sort (graph);
  stk_call_graph_derive_totals (graph);
  stk_call_graph_state_figures (graph);
  stk_estimate_stacks (graph);
}
