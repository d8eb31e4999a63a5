#include "model/profile/profile.h"

#include "model/profile/package.h"

#include <math.h>
#include <string.h>

/* Maps a pair of ids to a third. */
typedef struct
{
  StkTrie pairs;
  GArray *values;
} PairMap;

struct StkProfileIndex
{
  GStringChunk *strings;
  GHashTable *known_strings;
  GHashTable *functions; /* StkFunction with interned strings -> id */
  GHashTable *statuses;  /* StkStatus with interned strings -> id */
  PairMap frames;        /* function, line -> frame */
  PairMap stacks;        /* thread and status, node -> place in the thread's stacks */
  StkTrie threads_in_status;
};

static void
pair_map_init (PairMap *map)
{
  stk_trie_init (&map->pairs);
  map->values = g_array_new (FALSE, FALSE, sizeof (guint32));
}

static void
pair_map_clear (PairMap *map)
{
  stk_trie_clear (&map->pairs);
  g_array_unref (map->values);
}

/* The pair's value, which is `fresh` if the pair is new. */
static guint32
pair_map_intern (PairMap *map, guint32 first, guint32 second, guint32 fresh)
{
  guint32 id = stk_trie_child (&map->pairs, stk_trie_child (&map->pairs, STK_ROOT, first), second);

  while (map->values->len <= id)
    g_array_append_val (map->values, fresh);
  return g_array_index (map->values, guint32, id);
}

static guint
hash_function (gconstpointer key)
{
  const StkFunction *function = key;

  return g_direct_hash (stk_function_get_label (function)) * 31 + g_direct_hash (function->file)
         + function->first_line;
}

static gboolean
functions_equal (gconstpointer a, gconstpointer b)
{
  const StkFunction *x = a, *y = b;

  return x->name == y->name && x->qualname == y->qualname && x->file == y->file
         && x->native == y->native && x->first_line == y->first_line;
}

static void
clear_thread (gpointer data)
{
  StkThread *thread = data;

  g_array_unref (thread->stacks);
  g_array_unref (thread->spans);
}

StkProfile *
stk_profile_new (StkUnit unit)
{
  StkProfile *self = g_atomic_rc_box_new0 (StkProfile);

  self->unit = unit;
  self->functions = g_array_new (FALSE, FALSE, sizeof (StkFunction));
  self->frames = g_array_new (FALSE, FALSE, sizeof (StkFrame));
  self->processes = g_array_new (FALSE, FALSE, sizeof (StkProfileProcess));
  self->threads = g_array_new (FALSE, FALSE, sizeof (StkThread));
  self->stated = g_array_new (FALSE, FALSE, sizeof (StkStatedCall));
  self->stated_lines = g_array_new (FALSE, FALSE, sizeof (StkStatedLine));
  g_array_set_clear_func (self->threads, clear_thread);
  stk_trie_init (&self->trie);

  self->index = g_new (struct StkProfileIndex, 1);
  self->index->strings = g_string_chunk_new (4096);
  self->index->known_strings = g_hash_table_new (g_str_hash, g_str_equal);
  self->index->functions = g_hash_table_new_full (hash_function, functions_equal, g_free, NULL);
  pair_map_init (&self->index->frames);
  pair_map_init (&self->index->stacks);
  stk_trie_init (&self->index->threads_in_status);
  self->statuses = g_array_new (FALSE, FALSE, sizeof (StkStatus));
  self->index->statuses = g_hash_table_new_full (stk_status_hash, stk_status_equal, g_free, NULL);
  stk_profile_add_status (self, &(StkStatus){ 0 });
  return self;
}

static void
clear_profile (gpointer data)
{
  StkProfile *self = data;

  g_array_unref (self->functions);
  g_array_unref (self->frames);
  g_array_unref (self->processes);
  g_array_unref (self->threads);
  g_array_unref (self->stated);
  g_array_unref (self->stated_lines);
  stk_trie_clear (&self->trie);
  g_hash_table_unref (self->index->known_strings);
  g_string_chunk_free (self->index->strings);
  g_hash_table_unref (self->index->functions);
  pair_map_clear (&self->index->frames);
  pair_map_clear (&self->index->stacks);
  stk_trie_clear (&self->index->threads_in_status);
  g_array_unref (self->statuses);
  g_hash_table_unref (self->index->statuses);
  g_free (self->index);
}

StkProfile *
stk_profile_ref (StkProfile *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return g_atomic_rc_box_acquire (self);
}

void
stk_profile_unref (StkProfile *self)
{
  g_return_if_fail (self != NULL);

  g_atomic_rc_box_release_full (self, clear_profile);
}

const char *
stk_profile_intern (StkProfile *self, const char *text)
{
  g_autofree char *repaired = NULL;
  char *copy;
  gsize length;

  g_return_val_if_fail (self != NULL, NULL);

  if (text == NULL)
    return NULL;
  if (!g_utf8_validate (text, -1, NULL))
    text = repaired = g_utf8_make_valid (text, -1);
  copy = g_hash_table_lookup (self->index->known_strings, text);
  if (copy != NULL)
    return copy;

  length = strlen (text);
  copy = g_string_chunk_insert_len (self->index->strings, text, length);
  g_hash_table_add (self->index->known_strings, copy);
  self->text_size += length;
  self->longest_text = MAX (self->longest_text, length);
  return copy;
}

static guint32
add_function (StkProfile *self, const char *name, const char *qualname, const char *file,
              guint32 first_line, gboolean native)
{
  StkFunction function = {
    .name = stk_profile_intern (self, name != NULL ? name : ""),
    .qualname = g_strcmp0 (qualname, name) != 0 ? stk_profile_intern (self, qualname) : NULL,
    .file = stk_profile_intern (self, file != NULL ? file : ""),
    .native = native != FALSE,
    .first_line = first_line,
  };
  gpointer id;

  if (g_hash_table_lookup_extended (self->index->functions, &function, NULL, &id))
    return GPOINTER_TO_UINT (id);

  function.library = native || stk_file_is_library (function.file);
  g_hash_table_insert (self->index->functions, g_memdup2 (&function, sizeof function),
                       GUINT_TO_POINTER (self->functions->len));
  g_array_append_val (self->functions, function);
  return self->functions->len - 1;
}

guint32
stk_profile_add_function (StkProfile *self, const char *name, const char *file, gboolean native)
{
  g_return_val_if_fail (self != NULL, STK_NONE);

  return add_function (self, name, NULL, file, 0, native);
}

guint32
stk_profile_add_python_function (StkProfile *self, const char *name, const char *qualname,
                                 const char *file, guint32 first_line)
{
  g_return_val_if_fail (name != NULL, STK_NONE);

  return add_function (self, name, qualname, file, first_line, FALSE);
}

guint32
stk_profile_copy_function (StkProfile *self, const StkFunction *function)
{
  guint32 id;

  g_return_val_if_fail (function != NULL, STK_NONE);

  id = add_function (self, function->name, function->qualname, function->file, function->first_line,
                     function->native);
  stk_profile_function (self, id)->library = function->library;
  stk_profile_function (self, id)->coroutine |= function->coroutine;
  return id;
}

gboolean
stk_function_is_named (const StkFunction *self, const char *name)
{
  g_return_val_if_fail (name != NULL, FALSE);

  return g_str_equal (self->name, name) || g_strcmp0 (self->qualname, name) == 0;
}

guint32
stk_profile_add_frame (StkProfile *self, guint32 function, guint32 line)
{
  g_return_val_if_fail (self != NULL, STK_NONE);

  StkFrame frame = { function, line };
  guint32 id = pair_map_intern (&self->index->frames, function, line, self->frames->len);

  if (id == self->frames->len)
    g_array_append_val (self->frames, frame);
  return id;
}

guint32
stk_profile_add_node (StkProfile *self, guint32 parent, guint32 frame)
{
  g_return_val_if_fail (self != NULL, STK_NONE);

  return stk_trie_child (&self->trie, parent, frame);
}

guint32
stk_profile_add_status (StkProfile *self, const StkStatus *status)
{
  StkStatus own;
  gpointer id;

  g_return_val_if_fail (status != NULL && status->state < STK_N_STATES, 0);

  own = stk_status_intern (status, self->index->strings);
  if (g_hash_table_lookup_extended (self->index->statuses, &own, NULL, &id))
    return GPOINTER_TO_UINT (id);
  g_hash_table_insert (self->index->statuses, g_memdup2 (&own, sizeof own),
                       GUINT_TO_POINTER (self->statuses->len));
  g_array_append_val (self->statuses, own);
  return self->statuses->len - 1;
}

guint32
stk_profile_add_process (StkProfile *self, const char *host, int pid, int rank, const char *label)
{
  g_return_val_if_fail (self != NULL, STK_NONE);

  StkProfileProcess process = {
    .host = stk_profile_intern (self, host),
    .label = stk_profile_intern (self, label),
    .pid = pid,
    .rank = rank,
  };

  g_array_append_val (self->processes, process);
  return self->processes->len - 1;
}

guint32
stk_profile_add_thread (StkProfile *self, guint32 process, gint64 tid, const char *name)
{
  g_return_val_if_fail (self != NULL, STK_NONE);

  StkThread thread = {
    .process = process,
    .tid = tid,
    .name = stk_profile_intern (self, name != NULL ? name : ""),
    .stacks = g_array_new (FALSE, FALSE, sizeof (StkStack)),
    .spans = g_array_new (FALSE, FALSE, sizeof (StkSpan)),
  };

  g_array_append_val (self->threads, thread);
  return self->threads->len - 1;
}

/* The bounds keep sums and quotients of weights finite. */
static double
sane_weight (double weight)
{
  return weight > 1e-100 && weight < 1e100 ? weight : 0;
}

/* One number for the two. Most profiles have no statuses, and are spared the lookup. */
static guint32
join_ids (StkProfile *self, guint32 thread, guint32 status)
{
  StkTrie *pairs = &self->index->threads_in_status;

  return status == 0
             ? 2 * thread
             : 2 * stk_trie_child (pairs, stk_trie_child (pairs, STK_ROOT, thread), status) + 1;
}

void
stk_profile_add_stack (StkProfile *self, guint32 thread, StkStack stack)
{
  StkThread *owner = stk_profile_thread (self, thread);
  guint32 place = pair_map_intern (&self->index->stacks, join_ids (self, thread, stack.status),
                                   stack.node, owner->stacks->len);
  double weight = sane_weight (stack.weight);
  StkStack *sum;

  if (place == owner->stacks->len)
    {
      g_array_append_vals (owner->stacks, &(StkStack){ .node = stack.node, .status = stack.status },
                           1);
      self->n_stacks++;
    }
  sum = &g_array_index (owner->stacks, StkStack, place);
  sum->weight += weight;
  sum->calls += MIN (stack.calls, G_MAXUINT32 - sum->calls);
  owner->total += weight;
  self->total += weight;
}

void
stk_profile_add_weight (StkProfile *self, guint32 thread, guint32 node, double weight,
                        guint32 calls)
{
  stk_profile_add_stack (self, thread, (StkStack){ node, calls, weight });
}

void
stk_profile_place_span (StkProfile *self, guint32 thread, StkSpan span)
{
  g_return_if_fail (self != NULL);

  GArray *spans = stk_profile_thread (self, thread)->spans;
  StkSpan *last = spans->len > 0 ? &g_array_index (spans, StkSpan, spans->len - 1) : NULL;
  gboolean is_first = self->start == self->end;

  if (last != NULL && span.start < last->end)
    span.start = last->end;
  if (!isfinite (span.start) || !isfinite (span.end) || span.end <= span.start)
    return;

  self->start = is_first ? span.start : MIN (self->start, span.start);
  self->end = is_first ? span.end : MAX (self->end, span.end);

  /* A waiting thread has one stack for thousands of samples. */
  if (last != NULL && last->node == span.node && last->status == span.status
      && span.start - last->end < 1e-10)
    {
      last->end = span.end;
      last->weight += span.weight;
    }
  else
    {
      g_array_append_val (spans, span);
      self->n_spans++;
    }
}

void
stk_profile_add_span (StkProfile *self, guint32 thread, guint32 node, double start, double end,
                      double weight)
{
  g_return_if_fail (self != NULL);

  stk_profile_add_weight (self, thread, node, weight, 0);
  stk_profile_place_span (self, thread, (StkSpan){ start, end, sane_weight (weight), node });
}

gboolean
stk_profile_has_order (const StkProfile *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->end > self->start;
}

gboolean
stk_profile_has_states (const StkProfile *self)
{
  return self->statuses->len > 1;
}

gboolean
stk_profile_is_trace (const StkProfile *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->unit == STK_UNIT_SECONDS && self->interval == 0;
}

gboolean
stk_profile_is_mixed (const StkProfile *self)
{
  guint n_native = 0;

  g_return_val_if_fail (self != NULL, FALSE);

  for (guint32 i = 0; i < self->functions->len; i++)
    n_native += stk_profile_function (self, i)->native;
  return n_native > 0 && n_native < self->functions->len;
}

char *
stk_profile_format_frame (const StkProfile *self, StkFrame frame)
{
  g_return_val_if_fail (self != NULL, NULL);

  const StkFunction *function = stk_profile_function (self, frame.function);

  return stk_format_frame (stk_function_get_label (function), stk_file_shorten (function->file),
                           frame.line);
}

gboolean
stk_profile_is_dump (const StkProfile *profile)
{
  g_return_val_if_fail (profile != NULL, FALSE);

  return profile->format != NULL && g_str_has_suffix (profile->format, "-dump");
}
