/* pprof's format. Protocol buffers that follow each other read as one, with their lists joined, so
 * each entry is written as a profile of its own and nothing has to be held in memory. */
#include "formats/pprof.pb-c.h"
#include "formats/writers/marked-tree.h"
#include "formats/writers/writers.h"

#include <math.h>

/* Stacks are spelled out in full, so deeper ones keep only their innermost frames. */
#define MAX_DEPTH 2048

#define MAPPING_ID 1

enum
{
  LABEL_PROCESS,
  LABEL_HOST,
  LABEL_RANK,
  LABEL_THREAD,
  N_LABELS,
};

typedef struct
{
  StkSink *sink;
  StkProfile *profile;
  const StkQuery *query;
  GHashTable *strings; /* to their index */
  GArray *locations;   /* guint64, of one sample */
} Writer;

static void
write_part (Writer *self, const Stk__Pprof__Profile *part)
{
  GString *out = self->sink->text;
  gsize start = out->len;

  g_string_set_size (out, start + stk__pprof__profile__get_packed_size (part));
  stk__pprof__profile__pack (part, (guint8 *) out->str + start);
  stk_sink_drain (self->sink);
}

static gint64
add_string (Writer *self, const char *text)
{
  Stk__Pprof__Profile part = STK__PPROF__PROFILE__INIT;
  gpointer index;

  if (g_hash_table_lookup_extended (self->strings, text, NULL, &index))
    return GPOINTER_TO_UINT (index);

  part.n_strings = 1;
  part.strings = (char **) &text;
  write_part (self, &part);
  index = GUINT_TO_POINTER (g_hash_table_size (self->strings));
  g_hash_table_insert (self->strings, g_strdup (text), index);
  return GPOINTER_TO_UINT (index);
}

static void
write_heading (Writer *self)
{
  const StkProfile *profile = self->profile;
  Stk__Pprof__Profile part = STK__PPROF__PROFILE__INIT;
  Stk__Pprof__Mapping mapping = STK__PPROF__MAPPING__INIT;
  Stk__Pprof__Unit time = STK__PPROF__UNIT__INIT, count = STK__PPROF__UNIT__INIT;

  add_string (self, "");
  time.quantity = add_string (self, "wall");
  time.unit = add_string (self, "nanoseconds");
  count.quantity = add_string (self, "samples");
  count.unit = add_string (self, "count");
  mapping.id = MAPPING_ID;
  mapping.has_functions = mapping.has_files = mapping.has_lines = TRUE;

  part.n_units = part.n_mappings = 1;
  part.units = &(Stk__Pprof__Unit *){ profile->unit == STK_UNIT_SECONDS ? &time : &count };
  part.mappings = &(Stk__Pprof__Mapping *){ &mapping };
  part.period_unit = &time;
  part.period = fmin (round (profile->interval * 1e9), 1e18);
  part.duration_nanos = fmin (round ((profile->end - profile->start) * 1e9), 1e18);
  write_part (self, &part);
}

static void
write_function (Writer *self, guint32 index)
{
  const StkFunction *function = stk_profile_function (self->profile, index);
  Stk__Pprof__Profile part = STK__PPROF__PROFILE__INIT;
  Stk__Pprof__Function entry = STK__PPROF__FUNCTION__INIT;

  entry.id = index + 1;
  entry.name = add_string (self, stk_function_get_label (function));
  entry.file = add_string (self, function->file);
  part.n_functions = 1;
  part.functions = &(Stk__Pprof__Function *){ &entry };
  write_part (self, &part);
}

static void
write_location (Writer *self, guint32 index)
{
  StkFrame frame = stk_profile_frame (self->profile, index);
  Stk__Pprof__Profile part = STK__PPROF__PROFILE__INIT;
  Stk__Pprof__Location location = STK__PPROF__LOCATION__INIT;
  Stk__Pprof__Line line = STK__PPROF__LINE__INIT;

  line.function = frame.function + 1;
  line.line = self->query->by_line ? frame.line : 0;
  location.id = index + 1;
  location.mapping = MAPPING_ID;
  location.n_lines = part.n_locations = 1;
  location.lines = &(Stk__Pprof__Line *){ &line };
  part.locations = &(Stk__Pprof__Location *){ &location };
  write_part (self, &part);
}

static void
write_sample (Writer *self, Stk__Pprof__Sample *sample, guint32 node, gint64 value)
{
  const StkProfile *profile = self->profile;
  Stk__Pprof__Profile part = STK__PPROF__PROFILE__INIT;

  g_array_set_size (self->locations, 0);
  for (; node != STK_ROOT && self->locations->len < MAX_DEPTH;
       node = stk_profile_parent (profile, node))
    if (stk_query_keeps (self->query,
                         stk_profile_function (profile, stk_profile_leaf (profile, node).function)))
      g_array_append_vals (self->locations, &(guint64){ profile->trie.nodes[node].key + 1 }, 1);

  sample->n_locations = self->locations->len;
  sample->locations = (uint64_t *) self->locations->data;
  sample->n_values = part.n_samples = 1;
  sample->values = &(int64_t){ value };
  part.samples = &sample;
  write_part (self, &part);
}

static char *
dup_number_or (gint64 number, const char *fallback)
{
  return number >= 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, number) : g_strdup (fallback);
}

/* All are texts, since pprof drops a number that is 0, as a rank may be. */
static gsize
fill_labels (Writer *self, const StkThread *thread, Stk__Pprof__Label *labels)
{
  static const char *const keys[N_LABELS] = { "process", "host", "rank", "thread" };
  const StkProfileProcess *process = stk_profile_process (self->profile, thread->process);
  g_autofree char *pid = dup_number_or (process->pid, process->label);
  g_autofree char *rank = dup_number_or (process->rank, NULL);
  g_autofree char *tid = dup_number_or (thread->tid, NULL);
  const char *texts[N_LABELS] = {
    [LABEL_PROCESS] = pid,
    [LABEL_HOST] = process->host,
    [LABEL_RANK] = rank,
    [LABEL_THREAD] = *thread->name != '\0' ? thread->name : tid,
  };
  gsize n_labels = 0;

  for (guint i = 0; i < N_LABELS; i++)
    if (texts[i] != NULL && *texts[i] != '\0')
      {
        stk__pprof__label__init (&labels[n_labels]);
        labels[n_labels].key = add_string (self, keys[i]);
        labels[n_labels++].text = add_string (self, texts[i]);
      }
  return n_labels;
}

static void
write_thread (Writer *self, guint32 thread)
{
  g_autoptr (GArray) stacks = stk_query_select_thread (self->query, self->profile, thread);
  double per_weight = self->profile->unit == STK_UNIT_SECONDS ? 1e9 : 1;
  Stk__Pprof__Sample sample = STK__PPROF__SAMPLE__INIT;
  Stk__Pprof__Label labels[N_LABELS], *pointers[N_LABELS];

  sample.n_labels = fill_labels (self, stk_profile_thread (self->profile, thread), labels);
  sample.labels = pointers;
  for (guint i = 0; i < N_LABELS; i++)
    pointers[i] = &labels[i];

  for (guint i = 0; i < stacks->len && self->sink->error == NULL; i++)
    {
      StkStack stack = g_array_index (stacks, StkStack, i);

      if (stack.weight > 0)
        write_sample (self, &sample, stack.node, fmin (round (stack.weight * per_weight), 9e18));
    }
}

void
stk_write_pprof (StkSink *sink, StkProfile *profile, const StkQuery *query)
{
  static const StkQuery by_line = { .by_line = TRUE };
  g_autoptr (GHashTable) strings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) locations = g_array_new (FALSE, FALSE, sizeof (guint64));
  Writer self = { sink, profile, query != NULL ? query : &by_line, strings, locations };
  g_autoptr (GArray) threads = stk_query_select_threads (self.query, profile);

  write_heading (&self);
  for (guint32 i = 0; i < profile->functions->len; i++)
    write_function (&self, i);
  for (guint32 i = 0; i < profile->frames->len; i++)
    write_location (&self, i);
  for (guint i = 0; i < threads->len; i++)
    write_thread (&self, g_array_index (threads, guint32, i));
}
