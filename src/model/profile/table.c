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
  GArray *marks;   /* per row, the last stack that was counted */
  guint32 *places; /* key -> row + 1 */
  guint32 mark;
  guint32 function;     /* whose callers or callees are wanted */
  const char *file;     /* whose lines are wanted */
  const guint32 *heads; /* function -> the one that it counts as; NULL for itself */
  double *frame_weights;
} Tally;

/* `frames` holds the kept frames of one stack, innermost first. */
typedef void (*CountStack) (Tally *tally, const StkStack *stack, const guint32 *frames, guint n);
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
      g_array_set_size (tally->marks, tally->rows->len);
      tally->places[key] = tally->rows->len;
    }
  return tally->places[key] - 1;
}

static inline StkRow *
count (Tally *tally, guint32 key, guint32 function, const StkStack *stack, gboolean is_leaf)
{
  guint32 place = find_row (tally, key, function);
  StkRow *row = &g_array_index (tally->rows, StkRow, place);
  guint32 *mark = &g_array_index (tally->marks, guint32, place);

  if (is_leaf)
    {
      row->self += stack->weight;
      row->states[stk_profile_status (tally->profile, stack->status)->state] += stack->weight;
      row->calls += stack->calls;
    }
  if (*mark != tally->mark)
    row->total += stack->weight;
  *mark = tally->mark;
  return row;
}

/* Counts a frame towards its function, whose row keeps the heaviest line. */
static inline void
count_function (Tally *tally, guint32 frame, const StkStack *stack, gboolean is_leaf)
{
  guint32 function = head_of (tally, frame_at (tally, frame).function);

  count (tally, function, function, stack, is_leaf);
  tally->frame_weights[frame] += stack->weight;
}

static void
count_functions (Tally *tally, const StkStack *stack, const guint32 *frames, guint n)
{
  for (guint i = 0; i < n; i++)
    count_function (tally, frames[i], stack, i == 0);
}

static void
count_callers (Tally *tally, const StkStack *stack, const guint32 *frames, guint n)
{
  for (guint i = 0; i + 1 < n; i++)
    if (frame_at (tally, frames[i]).function == tally->function)
      count_function (tally, frames[i + 1], stack, i == 0);
}

static void
count_callees (Tally *tally, const StkStack *stack, const guint32 *frames, guint n)
{
  for (guint i = 0; i + 1 < n; i++)
    if (frame_at (tally, frames[i + 1]).function == tally->function)
      count_function (tally, frames[i], stack, i == 0);
}

static void
count_line (Tally *tally, StkFrame frame, const StkStack *stack, gboolean is_leaf)
{
  if (frame.line > 0 && frame.line < MAX_LINES
      && g_str_equal (stk_profile_function (tally->profile, frame.function)->file, tally->file))
    count (tally, frame.line, frame.function, stack, is_leaf)->line = frame.line;
}

static void
count_lines (Tally *tally, const StkStack *stack, const guint32 *frames, guint n)
{
  for (guint i = 0; i < n; i++)
    count_line (tally, frame_at (tally, frames[i]), stack, i == 0);
}

/* Gives whether the file has any. */
static gboolean
count_stated_lines (Tally *tally)
{
  for (guint i = 0; i < tally->profile->stated_lines->len; i++)
    {
      const StkStatedLine *line = &g_array_index (tally->profile->stated_lines, StkStatedLine, i);
      StkStack weight = { .weight = line->total, .calls = MIN (line->calls, G_MAXUINT32) };

      tally->mark++;
      count_line (tally, (StkFrame){ line->function, line->line }, &weight, TRUE);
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

static double
count_stacks (Tally *tally, const StkQuery *query, CountStack count_stack)
{
  const StkProfile *profile = tally->profile;
  g_autoptr (GArray) stacks = stk_query_select_stacks (query, profile);
  g_autofree guint32 *frames = NULL;
  gboolean drops = query->python_only || query->hide_libraries;
  guint capacity = 0;
  double total = 0;

  for (guint i = 0; i < stacks->len; i++)
    {
      StkStack *stack = &g_array_index (stacks, StkStack, i);
      guint n = 0;

      for (guint32 node = stack->node; node != STK_ROOT; node = stk_profile_parent (profile, node))
        {
          guint32 frame = profile->trie.nodes[node].key;

          if (n == capacity)
            frames = g_renew (guint32, frames, capacity = MAX (64, capacity * 2));
          if (!drops
              || stk_query_keeps (query,
                                  stk_profile_function (profile, frame_at (tally, frame).function)))
            frames[n++] = frame;
          else if (n == 0)
            stack->calls = 0;
        }
      tally->mark++;
      count_stack (tally, stack, frames, n);
      total += stack->weight;
    }
  return total;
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
make_table (Tally tally, guint32 n_keys, CountStack count_stack, StatedKey stated_key)
{
  const StkProfile *profile = tally.profile;
  g_autoptr (GArray) marks = g_array_new (FALSE, TRUE, sizeof (guint32));
  g_autofree guint32 *places = g_new0 (guint32, n_keys);
  g_autofree double *frame_weights = g_new0 (double, profile->frames->len);
  g_autoptr (GArray) unstated = NULL;
  StkQuery query = tally.query != NULL ? *tally.query : (StkQuery){ 0 };
  StkTable *table = g_new0 (StkTable, 1);
  gboolean reshaped = query.hide_libraries || query.from < query.to
                      || (query.python_only && stk_profile_is_mixed (profile));

  table->rows = tally.rows = g_array_new (FALSE, FALSE, sizeof (StkRow));
  tally.marks = marks;
  tally.places = places;
  tally.frame_weights = frame_weights;

  if (stated_key != NULL && profile->stated->len > 0 && !reshaped)
    query.threads = unstated = count_stated (&tally, stated_key, &table->total);
  if (tally.file != NULL && count_stated_lines (&tally))
    table->total = profile->total;
  else
    table->total += count_stacks (&tally, &query, count_stack);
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
