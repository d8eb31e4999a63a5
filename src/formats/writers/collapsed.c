#include "base/text.h"
#include "formats/writers/marked-tree.h"
#include "formats/writers/spelling.h"
#include "formats/writers/writers.h"

#include <math.h>

/* The format has no escapes, so a semicolon is spelled out like a control character. */
static void
append_label (GString *stack, const StkTree *tree, guint32 node)
{
  g_autofree char *label = stk_tree_format_node (tree, node);
  g_autofree char *printable = stk_text_printable (label);

  if (tree->nodes[node].depth > 1)
    g_string_append_c (stack, ';');
  for (const char *p = printable; *p != '\0'; p++)
    {
      if (*p == ';')
        g_string_append (stack, "\\x3b");
      else if (*p == '#' && stack->len == 0)
        g_string_append (stack, " #");
      else
        g_string_append_c (stack, *p);
    }
}

/* The node after `node`, depth first; STK_NONE after the last. */
static guint32
find_next (const StkTree *tree, guint32 node)
{
  if (tree->nodes[node].n_children > 0)
    return tree->nodes[node].first_child;

  for (; node != STK_ROOT; node = tree->nodes[node].parent)
    {
      const StkTreeNode *parent = &tree->nodes[tree->nodes[node].parent];

      if (node + 1 < parent->first_child + parent->n_children)
        return node + 1;
    }
  return STK_NONE;
}

void
stk_write_collapsed (StkSink *sink, StkProfile *profile, const StkQuery *query)
{
  g_autoptr (StkTree) tree = stk_tree_new_marked (profile, query);
  g_autoptr (GString) stack = g_string_new (NULL);
  g_autofree gsize *lengths = g_new0 (gsize, tree->n_rows); /* of `stack`, at each depth */
  StkCounting counting = stk_counting_choose (profile);

  if (!g_str_equal (counting.unit, "samples"))
    g_string_append_printf (sink->text, "# unit: %s\n", counting.unit);

  for (guint32 i = STK_ROOT; i != STK_NONE && stk_sink_drain (sink); i = find_next (tree, i))
    {
      const StkTreeNode *node = &tree->nodes[i];
      double count = node->self * counting.per_weight;

      if (i != STK_ROOT)
        {
          g_string_truncate (stack, lengths[node->depth - 1]);
          append_label (stack, tree, i);
          lengths[node->depth] = stack->len;
        }
      if (profile->unit == STK_UNIT_SECONDS)
        count = round (count);
      if (count > 0)
        {
          g_string_append_len (sink->text, stack->str, stack->len);
          g_string_append_c (sink->text, ' ');
          stk_spell_number (sink->text, count);
          g_string_append_c (sink->text, '\n');
        }
    }
}
