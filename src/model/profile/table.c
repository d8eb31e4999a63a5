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

/* A node's place in the tree of the chosen stacks. 0 stands for none. */
typedef struct
{
  guint32 first_child, next_sibling;
  guint32 first_stack; /* index + 1 of a stack that ends here */
} Links;

/* A frame that the query keeps, on the path that is being walked. */
typedef struct
{
  guint32 node;
  guint32 frame;
  guint32 counted; /* the frame that it counts towards, or STK_NONE */
  guint32 row;     /* of that frame */
  double total;    /* so far */
} Call;

/* Gives the frame that a call of `frame` counts towards, or STK_NONE. `caller` may be STK_NONE. */
typedef guint32 (*ChooseFrame) (const Tally *tally, guint32 frame, guint32 caller);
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

static inline StkRow *
get_row (const Tally *tally, guint32 row)
{
  return &g_array_index (tally->rows, StkRow, row);
}

static inline guint32
find_frame_row (Tally *tally, StkFrame frame)
{
  guint32 function = head_of (tally, frame.function);
  guint32 row = find_row (tally, tally->file != NULL ? frame.line : function, function);

  if (tally->file != NULL)
    get_row (tally, row)->line = frame.line;
  return row;
}

static guint32
choose_any (const Tally *tally, guint32 frame, guint32 caller)
{
  return frame;
}

static guint32
choose_caller (const Tally *tally, guint32 frame, guint32 caller)
{
  return frame_at (tally, frame).function == tally->function ? caller : STK_NONE;
}

static guint32
choose_callee (const Tally *tally, guint32 frame, guint32 caller)
{
  return caller != STK_NONE && frame_at (tally, caller).function == tally->function ? frame
                                                                                    : STK_NONE;
}

static gboolean
is_wanted_line (const Tally *tally, StkFrame frame)
{
  return frame.line > 0 && frame.line < MAX_LINES
         && g_str_equal (stk_profile_function (tally->profile, frame.function)->file, tally->file);
}

static guint32
choose_line (const Tally *tally, guint32 frame, guint32 caller)
{
  return is_wanted_line (tally, frame_at (tally, frame)) ? frame : STK_NONE;
}

/* Gives whether the file has any. */
static gboolean
count_stated_lines (Tally *tally)
{
  for (guint i = 0; i < tally->profile->stated_lines->len; i++)
    {
      const StkStatedLine *line = &g_array_index (tally->profile->stated_lines, StkStatedLine, i);
      StkFrame frame = { line->function, line->line };
      StkRow *row;

      if (!is_wanted_line (tally, frame))
        continue;
      row = get_row (tally, find_frame_row (tally, frame));
      row->self += line->total;
      row->states[STK_STATE_UNKNOWN] += line->total;
      row->total += line->total;
      row->calls += line->calls;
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
      StkRow *row;

      if (call->thread >= profile->threads->len || states[call->thread] == LEFT_OUT)
        continue;
      states[call->thread] = STATED;
      if (function == STK_NONE)
        continue;
      row = get_row (tally, find_row (tally, function, function));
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

static inline gboolean
is_linked (Links links)
{
  return links.first_child != 0 || links.first_stack != 0;
}

/* Stacks that end in one node form a list through `next_stacks`. */
static Links *
link_stacks (const StkProfile *profile, const GArray *stacks, guint32 *next_stacks)
{
  Links *links = g_new0 (Links, profile->trie.n_nodes);

  for (guint i = 0; i < stacks->len; i++)
    {
      guint32 node = g_array_index (stacks, StkStack, i).node;
      gboolean linked = is_linked (links[node]);

      next_stacks[i] = links[node].first_stack;
      links[node].first_stack = i + 1;
      while (!linked && node != STK_ROOT)
        {
          guint32 parent = stk_profile_parent (profile, node);

          linked = is_linked (links[parent]);
          links[node].next_sibling = links[parent].first_child;
          links[parent].first_child = node;
          node = parent;
        }
    }
  return links;
}

/* Gives the innermost call: a new one after `caller`, unless the query drops the node's frame. */
static inline Call *
enter (Tally *tally, ChooseFrame choose, Call *caller, guint32 node)
{
  guint32 frame = tally->profile->trie.nodes[node].key;
  Call *call = caller + 1;

  if (!stk_query_keeps (tally->query,
                        stk_profile_function (tally->profile, frame_at (tally, frame).function)))
    return caller;
  *call = (Call){ node, frame, choose (tally, frame, caller->frame) };
  if (call->counted != STK_NONE)
    {
      call->row = find_frame_row (tally, frame_at (tally, call->counted));
      g_array_index (tally->n_open, guint32, call->row)++;
    }
  return call;
}

static inline void
count_self (Tally *tally, Call *call, StkStack stack)
{
  StkRow *row;

  call->total += stack.weight;
  if (call->counted == STK_NONE)
    return;
  row = get_row (tally, call->row);
  row->self += stack.weight;
  row->states[stk_profile_status (tally->profile, stack.status)->state] += stack.weight;
  if (stack.node == call->node)
    row->calls += stack.calls;
}

static inline Call *
leave (Tally *tally, Call *call)
{
  call[-1].total += call->total;
  if (call->counted != STK_NONE)
    {
      tally->frame_weights[call->counted] += call->total;
      /* In a recursion, the outermost call holds the total of the others. */
      if (--g_array_index (tally->n_open, guint32, call->row) == 0)
        get_row (tally, call->row)->total += call->total;
    }
  return call - 1;
}

/* Each node is visited once, so that a deep nest of stacks does not cost its depth squared. */
static double
count_stacks (Tally *tally, const StkQuery *query, ChooseFrame choose)
{
  const StkProfile *profile = tally->profile;
  g_autoptr (GArray) stacks = stk_query_select_stacks (query, profile);
  g_autofree guint32 *next_stacks = g_new (guint32, stacks->len);
  g_autofree Links *links = link_stacks (profile, stacks, next_stacks);
  g_autofree Call *path = g_new (Call, profile->trie.n_nodes);
  Call *call = path;
  guint32 node = STK_ROOT;

  *call = (Call){ STK_ROOT, STK_NONE, STK_NONE };
  for (;;)
    {
      guint32 next = links[node].first_child;

      for (guint32 i = links[node].first_stack; i != 0; i = next_stacks[i - 1])
        count_self (tally, call, g_array_index (stacks, StkStack, i - 1));
      for (; next == 0; node = stk_profile_parent (profile, node))
        {
          if (node == STK_ROOT)
            return call->total;
          if (call->node == node)
            call = leave (tally, call);
          next = links[node].next_sibling;
        }
      node = next;
      call = enter (tally, choose, call, node);
    }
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
          get_row (tally, place)->line = frame_at (tally, i).line;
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
make_table (Tally tally, guint32 n_keys, ChooseFrame choose, StatedKey stated_key)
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
    table->total += count_stacks (&tally, &query, choose);
  if (tally.file == NULL)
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

  return make_table ((Tally){ profile, query, .heads = heads }, profile->functions->len, choose_any,
                     stated_function);
}

StkTable *
stk_table_callers (const StkProfile *profile, const StkQuery *query, guint32 function)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return make_table ((Tally){ profile, query, .function = function }, profile->functions->len,
                     choose_caller, stated_caller);
}

StkTable *
stk_table_callees (const StkProfile *profile, const StkQuery *query, guint32 function)
{
  g_return_val_if_fail (profile != NULL, NULL);

  return make_table ((Tally){ profile, query, .function = function }, profile->functions->len,
                     choose_callee, stated_callee);
}

StkTable *
stk_table_lines (const StkProfile *profile, const StkQuery *query, const char *file)
{
  return make_table ((Tally){ profile, query, .file = file }, MAX_LINES, choose_line, NULL);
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
