#include "model/profile/table.h"

#include "base/order.h"

#include <string.h>

/* No source file is longer, and rows for lines are found by their number. */
#define MAX_LINES 1000000

/* Sums weights into rows, each at most once per stack. */
typedef struct
{
  const StkProfile *profile;
  const StkQuery *query;
  GArray *rows;
  GArray *n_open;       /* per row, how many of the calls that are being walked count towards it */
  guint32 *places;      /* key -> row + 1 */
  guint32 function;     /* whose callers or callees are wanted */
  const char *file;     /* whose lines are wanted */
  const guint32 *heads; /* function -> the one that it counts as; NULL for itself */
  double *frame_weights;
} Tally;

/* A stack that ends in a call. Most calls have none, so this is kept apart from them. */
typedef struct Ending
{
  const struct Ending *next;
  double weight;
  guint64 calls;
  StkState state;
} Ending;

/* A node of the tree of the chosen stacks, without the frames that the query drops. */
typedef struct
{
  guint32 frame;
  guint32 parent, first_child, next_sibling; /* 0, the root, for none */
  guint32 row;                               /* that it counts towards, or STK_NONE */
  const Ending *endings;
  double total;
} Call;

/* Gives the row that the call counts towards, or STK_NONE. `caller` is a frame, or STK_NONE. */
typedef guint32 (*CountCall) (Tally *tally, const Call *call, guint32 caller);
typedef guint32 (*StatedKey) (const Tally *tally, const StkStatedCall *call);

static inline StkFrame
frame_at (const Tally *tally, guint32 frame)
{
  return stk_profile_frame (tally->profile, frame);
}

static inline guint32
head_of (const Tally *tally, guint32 function)
{
  return tally->heads != NULL ? tally->heads[function] : function;
}

static inline guint32
find_row (Tally *tally, guint32 key, guint32 function)
{
  if (tally->places[key] == 0)
    {
      g_array_append_vals (tally->rows, &(StkRow){ .function = function }, 1);
      g_array_set_size (tally->n_open, tally->rows->len);
      tally->places[key] = tally->rows->len;
    }
  return tally->places[key] - 1;
}

static inline guint32 *
get_n_open (const Tally *tally, guint32 row)
{
  return &g_array_index (tally->n_open, guint32, row);
}

/* In a recursion, the outermost call already holds the total of the others. */
static guint32
count (Tally *tally, guint32 key, guint32 function, const Call *call)
{
  guint32 place = find_row (tally, key, function);
  StkRow *row = &g_array_index (tally->rows, StkRow, place);

  for (const Ending *ending = call->endings; ending != NULL; ending = ending->next)
    {
      row->self += ending->weight;
      row->states[ending->state] += ending->weight;
      row->calls += ending->calls;
    }
  if (*get_n_open (tally, place) == 0)
    row->total += call->total;
  return place;
}

/* Counts a call towards the function of `frame`, whose row keeps the heaviest line. */
static guint32
count_function (Tally *tally, guint32 frame, const Call *call)
{
  guint32 function = head_of (tally, frame_at (tally, frame).function);

  tally->frame_weights[frame] += call->total;
  return count (tally, function, function, call);
}

static guint32
count_functions (Tally *tally, const Call *call, guint32 caller)
{
  return count_function (tally, call->frame, call);
}

static guint32
count_callers (Tally *tally, const Call *call, guint32 caller)
{
  if (caller == STK_NONE || frame_at (tally, call->frame).function != tally->function)
    return STK_NONE;
  return count_function (tally, caller, call);
}

static guint32
count_callees (Tally *tally, const Call *call, guint32 caller)
{
  if (caller == STK_NONE || frame_at (tally, caller).function != tally->function)
    return STK_NONE;
  return count_function (tally, call->frame, call);
}

static guint32
count_line (Tally *tally, StkFrame frame, const Call *call)
{
  guint32 row;

  if (frame.line == 0 || frame.line >= MAX_LINES
      || !g_str_equal (stk_profile_function (tally->profile, frame.function)->file, tally->file))
    return STK_NONE;
  row = count (tally, frame.line, frame.function, call);
  g_array_index (tally->rows, StkRow, row).line = frame.line;
  return row;
}

static guint32
count_lines (Tally *tally, const Call *call, guint32 caller)
{
  return count_line (tally, frame_at (tally, call->frame), call);
}

/* Gives whether the file has any. */
static gboolean
count_stated_lines (Tally *tally)
{
  for (guint i = 0; i < tally->profile->stated_lines->len; i++)
    {
      const StkStatedLine *line = &g_array_index (tally->profile->stated_lines, StkStatedLine, i);
      Ending ending = { .weight = line->total, .calls = line->calls };
      Call call = { .endings = &ending, .total = line->total };

      count_line (tally, (StkFrame){ line->function, line->line }, &call);
    }
  return tally->rows->len > 0;
}

static guint32
stated_function (const Tally *tally, const StkStatedCall *call)
{
  return call->caller == STK_NONE ? head_of (tally, call->callee) : STK_NONE;
}

static guint32
stated_caller (const Tally *tally, const StkStatedCall *call)
{
  return call->callee == tally->function ? call->caller : STK_NONE;
}

static guint32
stated_callee (const Tally *tally, const StkStatedCall *call)
{
  return call->caller == tally->function ? call->callee : STK_NONE;
}

/* Counts what is stated for the chosen threads, and gives those that have only stacks. */
static GArray *
count_stated (Tally *tally, StatedKey key_of, double *total)
{
  enum
  {
    LEFT_OUT,
    CHOSEN,
    STATED
  };
  const StkProfile *profile = tally->profile;
  g_autoptr (GArray) chosen = stk_query_select_threads (tally->query, profile);
  g_autofree guint8 *states = g_new0 (guint8, profile->threads->len);
  GArray *others = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint i = 0; i < chosen->len; i++)
    states[g_array_index (chosen, guint32, i)] = CHOSEN;
  for (guint i = 0; i < profile->stated->len; i++)
    {
      const StkStatedCall *call = &g_array_index (profile->stated, StkStatedCall, i);
      guint32 function = key_of (tally, call);
      guint32 place;
      StkRow *row;

      if (call->thread >= profile->threads->len || states[call->thread] == LEFT_OUT)
        continue;
      states[call->thread] = STATED;
      if (function == STK_NONE)
        continue;
      place = find_row (tally, function, function);
      row = &g_array_index (tally->rows, StkRow, place);
      row->self += call->self;
      row->total += call->total;
      row->calls += call->calls;
    }
  for (guint32 thread = 0; thread < profile->threads->len; thread++)
    {
      if (states[thread] == STATED)
        *total += stk_profile_thread (profile, thread)->total;
      else if (states[thread] == CHOSEN)
        g_array_append_val (others, thread);
    }
  return others;
}

static gboolean
keeps_leaf (const StkProfile *profile, const StkQuery *query, guint32 node)
{
  return stk_query_keeps (
      query, stk_profile_function (profile, stk_profile_leaf (profile, node).function));
}

/* Fills `calls`, with the root first and each after its parent, and returns their number. Each node
 * is visited once, so that a deep nest of stacks does not cost its depth squared. There is room for
 * a call for each node, and an ending for each stack. */
static guint32
make_calls (const StkProfile *profile, const StkQuery *query, const GArray *stacks, Call *calls,
            Ending *endings)
{
  g_autofree guint32 *path = g_new (guint32, profile->trie.n_nodes);
  g_autofree guint32 *known = g_new0 (guint32, profile->trie.n_nodes); /* node -> call + 1 */
  guint32 n_calls = 1;

  calls[0] = (Call){ .frame = STK_NONE, .row = STK_NONE };
  known[STK_ROOT] = 1;
  for (guint i = 0; i < stacks->len; i++)
    {
      StkStack stack = g_array_index (stacks, StkStack, i);
      guint32 node = stack.node, depth = 0, call;

      for (; known[node] == 0; node = stk_profile_parent (profile, node))
        path[depth++] = node;
      call = known[node] - 1;
      while (depth > 0)
        {
          node = path[--depth];
          if (keeps_leaf (profile, query, node))
            {
              calls[n_calls] = (Call){ profile->trie.nodes[node].key, call };
              call = n_calls++;
            }
          known[node] = call + 1;
        }

      endings[i] = (Ending){
        calls[call].endings,
        stack.weight,
        stack.node != STK_ROOT && keeps_leaf (profile, query, stack.node) ? stack.calls : 0,
        stk_profile_status (profile, stack.status)->state,
      };
      calls[call].endings = &endings[i];
      calls[call].total += stack.weight;
    }
  return n_calls;
}

static double
count_stacks (Tally *tally, const StkQuery *query, CountCall count_call)
{
  g_autoptr (GArray) stacks = stk_query_select_stacks (query, tally->profile);
  g_autofree Ending *endings = g_new (Ending, stacks->len);
  g_autofree Call *calls = g_new (Call, tally->profile->trie.n_nodes);
  guint32 n_calls = make_calls (tally->profile, query, stacks, calls, endings);

  for (guint32 i = n_calls - 1; i > 0; i--)
    {
      Call *parent = &calls[calls[i].parent];

      parent->total += calls[i].total;
      calls[i].next_sibling = parent->first_child;
      parent->first_child = i;
    }

  for (guint32 i = calls[0].first_child; i != 0;)
    {
      guint32 next = calls[i].first_child;

      calls[i].row = count_call (tally, &calls[i], calls[calls[i].parent].frame);
      if (calls[i].row != STK_NONE)
        ++*get_n_open (tally, calls[i].row);
      for (; next == 0 && i != 0; i = calls[i].parent)
        {
          if (calls[i].row != STK_NONE)
            --*get_n_open (tally, calls[i].row);
          next = calls[i].next_sibling;
        }
      i = next;
    }
  return calls[0].total;
}

static void
choose_heaviest_lines (Tally *tally)
{
  g_autofree double *heaviest = g_new0 (double, tally->rows->len);

  for (guint32 i = 0; i < tally->profile->frames->len; i++)
    {
      guint32 place;

      if (tally->frame_weights[i] == 0)
        continue;
      place = tally->places[head_of (tally, frame_at (tally, i).function)] - 1;
      if (tally->frame_weights[i] > heaviest[place])
        {
          heaviest[place] = tally->frame_weights[i];
          g_array_index (tally->rows, StkRow, place).line = frame_at (tally, i).line;
        }
    }
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer profile)
{
  const StkRow *x = a, *y = b;
  const StkFunction *f = stk_profile_function (profile, x->function);
  const StkFunction *g = stk_profile_function (profile, y->function);
  int order = stk_compare_numbers (y->self, x->self);

  if (order == 0)
    order = stk_compare_numbers (y->total, x->total);
  if (order == 0)
    order = strcmp (stk_function_get_label (f), stk_function_get_label (g));
  return order != 0 ? order : strcmp (f->file, g->file);
}

static StkTable *
make_table (Tally tally, guint32 n_keys, CountCall count_call, StatedKey stated_key)
{
  const StkProfile *profile = tally.profile;
  g_autoptr (GArray) n_open = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_autofree guint32 *places = g_new0 (guint32, n_keys);
  g_autofree double *frame_weights = g_new0 (double, profile->frames->len);
  g_autoptr (GArray) unstated = NULL;
  StkQuery query = tally.query != NULL ? *tally.query : (StkQuery){ 0 };
  StkTable *table = g_new0 (StkTable, 1);
  gboolean reshaped = query.hide_libraries || query.from < query.to
                      || (query.python_only && stk_profile_is_mixed (profile));

  table->rows = tally.rows = g_array_new (FALSE, FALSE, sizeof (StkRow));
  tally.n_open = n_open;
  tally.places = places;
  tally.frame_weights = frame_weights;

  if (stated_key != NULL && profile->stated->len > 0 && !reshaped)
    query.threads = unstated = count_stated (&tally, stated_key, &table->total);
  if (tally.file != NULL && count_stated_lines (&tally))
    table->total = profile->total;
  else
    table->total += count_stacks (&tally, &query, count_call);
  choose_heaviest_lines (&tally);
  g_array_sort_with_data (table->rows, compare_rows, (gpointer) profile);
  return table;
}

StkTable *
stk_table_functions (const StkProfile *profile, const StkQuery *query)
{
  return stk_table_joined_functions (profile, query, NULL);
}

StkTable *
stk_table_joined_functions (const StkProfile *profile, const StkQuery *query, const guint32 *heads)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return make_table ((Tally){ profile, query, .heads = heads }, profile->functions->len,
                     count_functions, stated_function);
}

StkTable *
stk_table_callers (const StkProfile *profile, const StkQuery *query, guint32 function)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return make_table ((Tally){ profile, query, .function = function }, profile->functions->len,
                     count_callers, stated_caller);
}

StkTable *
stk_table_callees (const StkProfile *profile, const StkQuery *query, guint32 function)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return make_table ((Tally){ profile, query, .function = function }, profile->functions->len,
                     count_callees, stated_callee);
}

StkTable *
stk_table_lines (const StkProfile *profile, const StkQuery *query, const char *file)
{
  return make_table ((Tally){ profile, query, .file = file }, MAX_LINES, count_lines, NULL);
}

void
stk_table_free (StkTable *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->rows);
  g_free (self);
}

static int
compare_places_by_total (gconstpointer a, gconstpointer b, gpointer rows)
{
  return stk_compare_numbers (((StkRow *) rows)[*(const guint *) b].total,
                              ((StkRow *) rows)[*(const guint *) a].total);
}

void
stk_table_keep_top (StkTable *self, guint n)
{
  g_return_if_fail (self != NULL);

  StkRow *rows = (StkRow *) self->rows->data;
  g_autofree guint *by_total = g_new (guint, self->rows->len);
  g_autofree gboolean *kept = g_new0 (gboolean, self->rows->len);
  guint n_kept = 0;

  if (n >= self->rows->len)
    return;
  for (guint i = 0; i < self->rows->len; i++)
    by_total[i] = i;
  g_qsort_with_data (by_total, self->rows->len, sizeof *by_total, compare_places_by_total, rows);
  for (guint i = 0; i < n; i++)
    kept[i] = kept[by_total[i]] = TRUE;
  for (guint i = 0; i < self->rows->len; i++)
    if (kept[i])
      rows[n_kept++] = rows[i];
  g_array_set_size (self->rows, n_kept);
}
