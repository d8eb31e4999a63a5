/* Most nodes directly follow their parent, because stacks are added whole. Those are found by one
 * comparison, and only the others enter the hash table. */

#include "model/profile/trie.h"

#define FIRST_SIZE 64

void
stk_trie_init (StkTrie *self)
{
  g_return_if_fail (self != NULL);

  *self = (StkTrie){ .n_nodes = 1, .capacity = FIRST_SIZE, .n_slots = FIRST_SIZE };
  self->nodes = g_new (StkTrieNode, self->capacity);
  self->nodes[STK_ROOT] = (StkTrieNode){ STK_NONE, STK_NONE };
  self->slots = g_new0 (guint32, self->n_slots);
}

void
stk_trie_clear (StkTrie *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->nodes, g_free);
  g_clear_pointer (&self->slots, g_free);
}

static inline gboolean
node_is (const StkTrie *self, guint32 node, guint32 parent, guint32 key)
{
  return self->nodes[node].parent == parent && self->nodes[node].key == key;
}

/* The slot that holds the node, or the empty one where it belongs. */
static inline guint32 *
find_slot (const StkTrie *self, guint32 parent, guint32 key)
{
  guint32 mask = self->n_slots - 1;
  guint32 i = ((((guint64) key << 32 | parent) * 0x9e3779b97f4a7c15u) >> 32) & mask;

  while (self->slots[i] != 0 && !node_is (self, self->slots[i], parent, key))
    i = (i + 1) & mask;
  return &self->slots[i];
}

static void
grow_slots (StkTrie *self)
{
  g_autofree guint32 *old = self->slots;
  guint32 n_old = self->n_slots;

  self->n_slots *= 2;
  self->slots = g_new0 (guint32, self->n_slots);
  for (guint32 i = 0; i < n_old; i++)
    if (old[i] != 0)
      *find_slot (self, self->nodes[old[i]].parent, self->nodes[old[i]].key) = old[i];
}

static inline guint32
append (StkTrie *self, guint32 parent, guint32 key)
{
  if (self->n_nodes == self->capacity)
    {
      self->capacity *= 2;
      self->nodes = g_renew (StkTrieNode, self->nodes, self->capacity);
    }
  self->nodes[self->n_nodes] = (StkTrieNode){ parent, key };
  return self->n_nodes++;
}

guint32
stk_trie_child (StkTrie *self, guint32 parent, guint32 key)
{
  guint32 *slot;
  guint32 node;

  g_return_val_if_fail (self != NULL, STK_NONE);

  if (parent + 1 == self->n_nodes)
    return append (self, parent, key);
  if (node_is (self, parent + 1, parent, key))
    return parent + 1;

  slot = find_slot (self, parent, key);
  if (*slot != 0)
    return *slot;
  node = *slot = append (self, parent, key);
  if (++self->n_hashed > self->n_slots / 2)
    grow_slots (self);
  return node;
}
