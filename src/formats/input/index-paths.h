/* Reads JSON arrays such as [14,13,5] as paths in a trie. Nearly all of a sampled speedscope file
 * is these, and most of them repeat. */
#pragma once

#include "formats/input/json-pull.h"

typedef struct StkIndexPaths StkIndexPaths;

StkIndexPaths *stk_index_paths_new (StkReader *reader, StkTrie *trie);
void stk_index_paths_free (StkIndexPaths *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkIndexPaths, stk_index_paths_free)

/* The node of the next value; STK_NONE if that is not an array. An item that is not an index gets
 * the key STK_NONE. */
guint32 stk_index_paths_read (StkIndexPaths *self, StkPull *pull);
