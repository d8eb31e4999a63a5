#include "describe.h"

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(char *const *) a, *(char *const *) b);
}

static char *
describe_stack (const StkProfile *profile, const StkThread *thread, StkStack stack)
{
  g_autoptr (GString) frames = g_string_new (NULL);

  for (guint32 node = stack.node; node != STK_ROOT; node = stk_profile_parent (profile, node))
    {
      g_autofree char *label = stk_profile_format_frame (profile, stk_profile_leaf (profile, node));

      g_string_prepend (frames, node == stack.node ? "" : ";");
      g_string_prepend (frames, label);
    }
  return g_strdup_printf ("%d/%d %s|%s %g", stk_profile_process (profile, thread->process)->pid,
                          (int) thread->tid, thread->name, frames->str, stack.weight);
}

char *
stk_test_describe_stacks (const StkProfile *profile)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  for (guint32 i = 0; i < profile->threads->len; i++)
    {
      const StkThread *thread = stk_profile_thread (profile, i);

      for (guint j = 0; j < thread->stacks->len; j++)
        if (g_array_index (thread->stacks, StkStack, j).weight > 0)
          g_ptr_array_add (
              lines, describe_stack (profile, thread, g_array_index (thread->stacks, StkStack, j)));
    }
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_add (lines, NULL);
  return g_strjoinv ("\n", (GStrv) lines->pdata);
}

char *
stk_test_describe_spans (const StkProfile *profile, guint32 thread)
{
  const GArray *spans = stk_profile_thread (profile, thread)->spans;
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < spans->len; i++)
    {
      StkSpan span = g_array_index (spans, StkSpan, i);
      g_autofree char *leaf = span.node == STK_ROOT
                                  ? g_strdup ("")
                                  : stk_profile_format_frame (
                                      profile, stk_profile_leaf (profile, span.node));

      g_string_append_printf (text, "%s%g-%g %s", i > 0 ? "\n" : "", span.start, span.end, leaf);
    }
  return g_string_free (text, FALSE);
}
