/* Sums weights by key. */
#pragma once

#include "model/profile/trie.h"

typedef struct
{
  guint32 key;
  double weight;
} StkTallyItem;

typedef struct
{
  StkTallyItem *items; /* in the order in which keys first came, until sorted */
  guint32 n_items;
  double total;

  /*< private >*/
  GArray *array;
  GHashTable *positions;
} StkTally;

StkTally *stk_tally_new (void);
void stk_tally_free (StkTally *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkTally, stk_tally_free)

void stk_tally_add (StkTally *self, guint32 key, double weight);
double stk_tally_get (const StkTally *self, guint32 key);

/* The heaviest item; its key is STK_NONE when there is none. */
StkTallyItem stk_tally_top (const StkTally *self);

/* Heaviest first. */
void stk_tally_sort (StkTally *self);
