#include "analysis/classify/rank-code.h"

void
stk_rank_code_add (GHashTable *functions, const StkStackClass *classes, const StkProfile *profile,
                   guint32 node)
{
  guint32 innermost = classes[node].own_frame;

  if (!stk_stack_class_meets_peers (classes[node]))
    return;
  for (guint32 frame = innermost; frame != STK_NONE;)
    {
      guint32 caller = stk_stack_classes_get_own_caller (classes, profile, frame);

      /* A parent runs the module too, and often the main() that it calls. */
      if (caller != STK_NONE
          && (frame == innermost
              || stk_stack_classes_get_own_caller (classes, profile, caller) != STK_NONE))
        g_hash_table_add (functions, GUINT_TO_POINTER (stk_profile_leaf (profile, frame).function));
      frame = caller;
    }
}

gboolean
stk_rank_code_contains (GHashTable *functions, const StkStackClass *classes,
                        const StkProfile *profile, guint32 node)
{
  for (guint32 frame = classes[node].own_frame; frame != STK_NONE;
       frame = stk_stack_classes_get_own_caller (classes, profile, frame))
    if (g_hash_table_contains (functions,
                               GUINT_TO_POINTER (stk_profile_leaf (profile, frame).function)))
      return TRUE;
  return FALSE;
}
