#include "analysis/tally.h"

#include "base/order.h"

StkTally *
stk_tally_new (void)
{
  StkTally *self = g_new0 (StkTally, 1);

  self->array = g_array_new (FALSE, FALSE, sizeof (StkTallyItem));
  self->positions = g_hash_table_new (NULL, NULL);
  return self;
}

void
stk_tally_free (StkTally *self)
{
  g_array_unref (self->array);
  g_hash_table_unref (self->positions);
  g_free (self);
}

/* Counted from 1; 0 when the key is new. */
static guint32
find_position (const StkTally *self, guint32 key)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->positions, GUINT_TO_POINTER (key)));
}

void
stk_tally_add (StkTally *self, guint32 key, double weight)
{
  guint32 position = find_position (self, key);

  if (position == 0)
    {
      StkTallyItem item = { key, 0 };

      g_array_append_val (self->array, item);
      self->items = &g_array_index (self->array, StkTallyItem, 0);
      position = ++self->n_items;
      g_hash_table_insert (self->positions, GUINT_TO_POINTER (key), GUINT_TO_POINTER (position));
    }
  self->items[position - 1].weight += weight;
  self->total += weight;
}

double
stk_tally_get (const StkTally *self, guint32 key)
{
  guint32 position = find_position (self, key);

  return position > 0 ? self->items[position - 1].weight : 0;
}

StkTallyItem
stk_tally_top (const StkTally *self)
{
  StkTallyItem top = { STK_NONE, 0 };

  for (guint32 i = 0; i < self->n_items; i++)
    if (self->items[i].weight > top.weight)
      top = self->items[i];
  return top;
}

static int
compare_items (gconstpointer a, gconstpointer b)
{
  double first = ((const StkTallyItem *) a)->weight;
  double second = ((const StkTallyItem *) b)->weight;

  return stk_compare_numbers (second, first);
}

void
stk_tally_sort (StkTally *self)
{
  g_array_sort (self->array, compare_items);
  for (guint32 i = 0; i < self->n_items; i++)
    g_hash_table_insert (self->positions, GUINT_TO_POINTER (self->items[i].key),
                         GUINT_TO_POINTER (i + 1));
}
