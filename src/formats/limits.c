#include "formats/limits.h"

guint64
stk_limits_count_memory (const StkProfile *profile)
{
  g_return_val_if_fail (profile != NULL, 0);

  return (guint64) STK_COST_SPAN * profile->n_spans + (guint64) STK_COST_STACK * profile->n_stacks
         + (guint64) STK_COST_NODE * profile->trie.n_nodes
         + (guint64) STK_COST_FRAME * profile->frames->len
         + (guint64) STK_COST_FUNCTION * profile->functions->len
         + (guint64) STK_COST_THREAD * profile->threads->len
         + (guint64) STK_COST_PROCESS * profile->processes->len
         + (guint64) STK_COST_LETTER * profile->text_size;
}
