/* One sampled profile for each thread, as py-spy writes them. */
#include "config.h"

#include "base/json.h"
#include "formats/writers/marked-tree.h"
#include "formats/writers/spelling.h"
#include "formats/writers/writers.h"

#include <math.h>

typedef struct
{
  StkSink *sink;
  const StkProfile *profile;
  const StkQuery *query;
  GStrv process_ids, process_names;
  char **indices; /* ",12" for each frame; NULL for one that the query drops */
  GPtrArray *stack;
} Writer;

static void
write_frames (Writer *writer)
{
  const StkProfile *profile = writer->profile;
  GString *out = writer->sink->text;
  guint count = 0;

  for (guint32 i = 0; i < profile->frames->len && stk_sink_drain (writer->sink); i++)
    {
      StkFrame frame = stk_profile_frame (profile, i);
      const StkFunction *function = stk_profile_function (profile, frame.function);

      if (!stk_query_keeps (writer->query, function))
        continue;

      g_string_append (out, count > 0 ? ",\n{\"name\":" : "\n{\"name\":");
      stk_json_append_string (out, stk_function_get_label (function));
      g_string_append (out, ",\"file\":");
      stk_json_append_string (out, function->file);
      if (frame.line > 0)
        g_string_append_printf (out, ",\"line\":%u", frame.line);
      g_string_append_c (out, '}');
      writer->indices[i] = g_strdup_printf (",%u", count++);
    }
}

/* The thread's stacks in time order, or NULL if its spans do not hold all of its weight. */
static GArray *
select_in_order (const StkThread *thread, const StkQuery *query)
{
  g_autoptr (GArray) stacks = g_array_new (FALSE, FALSE, sizeof (StkStack));
  double total = 0;

  if (thread->spans->len == 0 || (query != NULL && query->from < query->to))
    return NULL;

  for (guint i = 0; i < thread->spans->len; i++)
    {
      StkSpan span = g_array_index (thread->spans, StkSpan, i);

      g_array_append_vals (stacks, &(StkStack){ span.node, .weight = span.weight }, 1);
      total += span.weight;
    }
  return fabs (total - thread->total) <= 1e-9 * total ? g_steal_pointer (&stacks) : NULL;
}

static void
append_stack (Writer *writer, guint32 node)
{
  GPtrArray *stack = writer->stack;

  g_ptr_array_set_size (stack, 0);
  for (; node != STK_ROOT; node = stk_profile_parent (writer->profile, node))
    {
      char *index = writer->indices[writer->profile->trie.nodes[node].key];

      if (index != NULL)
        g_ptr_array_add (stack, index);
    }

  g_string_append_c (writer->sink->text, '[');
  for (guint i = stack->len; i > 0; i--)
    g_string_append (writer->sink->text, (char *) stack->pdata[i - 1] + (i == stack->len));
  g_string_append_c (writer->sink->text, ']');
}

static char *
make_title (const Writer *writer, const StkThread *thread)
{
  const char *id = writer->process_ids[thread->process];
  const char *name = writer->process_names[thread->process];
  g_autofree char *tid = stk_spell_id (thread->tid);
  GString *title = g_string_new (NULL);

  if (*name != '\0')
    g_string_append_printf (title, "Process %s (%s) ", id, name);
  else if (*id != '?')
    g_string_append_printf (title, "Process %s ", id);

  if (title->len == 0 && thread->tid < 0)
    g_string_append (title, thread->name);
  else
    g_string_append_printf (title, "Thread %s \"%s\"", tid, thread->name);
  return g_string_free (title, FALSE);
}

static void
write_thread (Writer *writer, guint32 index)
{
  const StkThread *thread = stk_profile_thread (writer->profile, index);
  g_autoptr (GArray) stacks = select_in_order (thread, writer->query);
  g_autofree char *title = make_title (writer, thread);
  GString *out = writer->sink->text;
  double total = 0;

  g_string_append (out, "{\"type\":\"sampled\",\"name\":");
  stk_json_append_string (out, title);
  if (stacks == NULL)
    {
      stacks = stk_query_select_thread (writer->query, writer->profile, index);
      g_string_append (out, ",\"stakeoutUnordered\":true");
    }

  g_string_append_printf (out, ",\"unit\":\"%s\",\"samples\":[",
                          writer->profile->unit == STK_UNIT_SECONDS ? "seconds" : "none");
  for (guint i = 0; i < stacks->len && stk_sink_drain (writer->sink); i++)
    {
      g_string_append (out, i > 0 ? "," : "");
      append_stack (writer, g_array_index (stacks, StkStack, i).node);
    }

  g_string_append (out, "],\"weights\":[");
  for (guint i = 0; i < stacks->len && stk_sink_drain (writer->sink); i++)
    {
      g_string_append (out, i > 0 ? "," : "");
      stk_spell_number (out, g_array_index (stacks, StkStack, i).weight);
      total += g_array_index (stacks, StkStack, i).weight;
    }

  g_string_append (out, "],\"startValue\":0,\"endValue\":");
  stk_spell_number (out, total);
  g_string_append_c (out, '}');
}

void
stk_write_speedscope (StkSink *sink, StkProfile *profile, const StkQuery *query, const char *title)
{
  g_autoptr (GArray) threads = stk_query_select_threads (query, profile);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();
  g_autoptr (GPtrArray) indices = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *name = g_utf8_make_valid (title != NULL ? title : "Stakeout profile", -1);
  g_auto (GStrv) ids = NULL;
  g_auto (GStrv) names = NULL;
  GString *out = sink->text;
  Writer writer;

  g_ptr_array_set_size (indices, profile->frames->len);
  stk_spell_processes (profile, &ids, &names);
  writer = (Writer){ sink, profile, query, ids, names, (char **) indices->pdata, stack };

  g_string_append (out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                        "\"exporter\":\"stakeout@" STK_VERSION "\",\"name\":");
  stk_json_append_string (out, name);
  g_string_append (out, ",\"stakeoutInterval\":");
  stk_spell_number (out, profile->interval);

  g_string_append (out, ",\n\"shared\":{\"frames\":[");
  write_frames (&writer);
  g_string_append (out, "]},\n\"profiles\":[");
  for (guint i = 0; i < threads->len; i++)
    {
      g_string_append (out, i > 0 ? ",\n" : "\n");
      write_thread (&writer, g_array_index (threads, guint32, i));
    }
  g_string_append (out, "]}\n");
}
