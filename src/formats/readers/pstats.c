/* The files of cProfile, profile, yappi and Python 3.15's sampler. Each is one dictionary:
 *
 *   (file, line, name) -> (outer calls, calls, self, total, callers)
 *   callers: (file, line, name) -> (calls, outer calls, self, total)
 */
#include "config.h"

#include "formats/input/estimate.h"
#include "formats/input/frames.h"
#include "formats/input/marshal.h"
#include "formats/readers/readers.h"

#include <glib/gi18n.h>
#include <math.h>
#include <string.h>

typedef struct
{
  StkReader *reader;
  StkCallGraph *graph;
  GHashTable *frames;  /* by key; a file mostly refers back to the keys that it has written */
  gboolean is_sampled; /* the counts are samples, not calls */
} Stats;

gboolean
stk_is_pstats (StkHead head)
{
  const guint8 *bytes = (const guint8 *) head.text;

  if ((bytes[0] & 0x7f) != '{')
    return FALSE;
  if (head.length == 2)
    return bytes[1] == '0';
  return ((bytes[1] & 0x7f) == ')' || (bytes[1] & 0x7f) == '(') && bytes[2] == 3;
}

/* Whether `value` is a tuple with the given types: n for a number, t for text, d for a dict. */
static gboolean
has_shape (const StkMarshalValue *value, const char *shape)
{
  static const char letters[] = {
    [STK_MARSHAL_NUMBER] = 'n', [STK_MARSHAL_TEXT] = 't', [STK_MARSHAL_DICT] = 'd'
  };

  if (value->type != STK_MARSHAL_TUPLE || value->n_items != strlen (shape))
    return FALSE;
  for (guint i = 0; i < value->n_items; i++)
    if (letters[value->items[i]->type] != shape[i])
      return FALSE;
  return TRUE;
}

static guint64
to_count (double number)
{
  return number > 0 && number < 1e18 ? number : 0;
}

static guint32
find_frame (Stats *stats, const StkMarshalValue *key)
{
  StkProfile *profile = stats->reader->profile;
  const char *file = key->items[0]->text;
  /* The `profile` module has no file for built-in functions, and its own name for its entries. */
  gboolean is_built_in = g_str_equal (file, "~") || *file == '\0' || g_str_equal (file, "profile");
  guint32 function;
  gpointer frame;

  if (g_hash_table_lookup_extended (stats->frames, key, NULL, &frame))
    return GPOINTER_TO_UINT (frame);

  function = stk_frames_add_function (profile, key->items[2]->text, is_built_in ? NULL : file,
                                      is_built_in);
  frame = GUINT_TO_POINTER (stk_profile_add_frame (
      profile, function, stk_frames_line (to_count (key->items[1]->number))));
  g_hash_table_insert (stats->frames, (gpointer) key, frame);
  return GPOINTER_TO_UINT (frame);
}

/* Writers disagree on the order of the two counts. The one with recursive calls is the larger. */
static StkCost
read_cost (const StkMarshalValue *figures)
{
  StkMarshalValue **items = figures->items;

  return (StkCost){ to_count (fmax (items[0]->number, items[1]->number)), items[2]->number,
                    items[3]->number };
}

static guint32
get_function (const Stats *stats, guint32 frame)
{
  return stk_profile_frame (stats->reader->profile, frame).function;
}

/* Returns the time of calls from namesakes in the same file, such as another class's __init__.
 * They are one function here, so that time must not count twice. */
static double
read_callers (Stats *stats, const StkMarshalValue *callers, guint32 callee, StkCost whole)
{
  double from_namesakes = 0;

  for (guint i = 0; i + 1 < callers->n_items; i += 2)
    {
      const StkMarshalValue *figures = callers->items[i + 1];
      guint32 caller;
      StkCost cost;

      if (!has_shape (callers->items[i], "tnt")
          || !(has_shape (figures, "nnnn") || figures->type == STK_MARSHAL_NUMBER))
        {
          stk_reader_skip (stats->reader, _ ("A caller’s entry has the wrong shape."));
          continue;
        }

      /* The `profile` module and the sampler give only a count. */
      if (figures->type == STK_MARSHAL_NUMBER)
        {
          double part = figures->number / MAX (whole.calls, 1);

          cost = (StkCost){ to_count (figures->number), whole.self * part, whole.total * part };
        }
      else
        cost = read_cost (figures);

      if (stats->is_sampled)
        cost.calls = 0;
      caller = find_frame (stats, callers->items[i]);
      stk_call_graph_add_call (stats->graph, caller, callee, cost);
      if (caller != callee && get_function (stats, caller) == get_function (stats, callee))
        from_namesakes += cost.total;
    }
  return from_namesakes;
}

static gboolean
is_sampler_mark (const StkMarshalValue *key)
{
  return has_shape (key, "t") && g_str_equal (key->items[0]->text, "__sampled__");
}

static void
read_function (Stats *stats, const StkMarshalValue *key, const StkMarshalValue *figures)
{
  guint32 frame;
  StkCost cost;

  if (is_sampler_mark (key) || !stk_reader_check_memory (stats->reader))
    return;
  if (!has_shape (key, "tnt") || !has_shape (figures, "nnnnd"))
    {
      stk_reader_skip (stats->reader, _ ("A function’s entry has the wrong shape."));
      return;
    }

  frame = find_frame (stats, key);
  cost = read_cost (figures);
  if (stats->is_sampled && cost.calls > 0 && cost.total > 1e-9 && cost.total < 1e9)
    stats->reader->profile->interval = cost.total / cost.calls;
  cost.total -= read_callers (stats, figures->items[4], frame, cost);
  if (stats->is_sampled)
    cost.calls = 0;
  stk_call_graph_add_function (stats->graph, frame, cost);
}

void
stk_read_pstats (StkReader *reader)
{
  g_autoptr (GPtrArray) values = stk_marshal_read (reader);
  g_autoptr (StkCallGraph) graph = stk_call_graph_new (reader);
  g_autoptr (GHashTable) frames = g_hash_table_new (NULL, NULL);
  const StkMarshalValue *root = values != NULL ? g_ptr_array_index (values, 0) : NULL;
  Stats stats = { reader, graph, frames };
  gsize n_callers = 0;

  if (root == NULL || root->type != STK_MARSHAL_DICT)
    return;

  for (guint i = 0; i < root->n_items; i += 2)
    stats.is_sampled |= is_sampler_mark (root->items[i]);
  for (guint i = 0; i + 1 < root->n_items; i += 2)
    {
      /* By referring to one list of callers again and again, a small file could ask for more
       * entries than it has values. */
      if (has_shape (root->items[i + 1], "nnnnd"))
        n_callers += root->items[i + 1]->items[4]->n_items / 2;
      if (n_callers > 16 * (gsize) values->len)
        stk_reader_stop (reader, STK_FORMAT_ERROR_DAMAGED,
                         _ ("This value does not belong in a pstats file."));
      else
        read_function (&stats, root->items[i], root->items[i + 1]);
    }

  reader->profile->unit = STK_UNIT_SECONDS;
  stk_call_graph_sort (graph);
  stk_call_graph_state_figures (graph);
  stk_estimate_stacks (graph);
}
