/* Interns paths of integer keys. A node is an index, and comes after its parent. */
#pragma once

#include <glib.h>

#define STK_ROOT 0u
#define STK_NONE G_MAXUINT32

typedef struct
{
  guint32 parent;
  guint32 key;
} StkTrieNode;

typedef struct
{
  StkTrieNode *nodes; /* the root's parent and key are STK_NONE */
  guint32 n_nodes;

  /*< private >*/
  guint32 capacity;
  guint32 *slots;
  guint32 n_slots;
  guint32 n_hashed;
} StkTrie;

void stk_trie_init (StkTrie *self);
void stk_trie_clear (StkTrie *self);

/* Finds or adds the node for `key` under `parent`. */
guint32 stk_trie_child (StkTrie *self, guint32 parent, guint32 key);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkTrie, stk_trie_clear)
