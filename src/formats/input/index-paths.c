#include "formats/input/index-paths.h"

#include "formats/input/text-table.h"
#include "formats/limits.h"

#include <string.h>

/* Arrays are remembered by their text, until they take this much memory. */
#define MAX_REMEMBERED (24 * 1024 * 1024)
#define ENTRY_SIZE 64

/* Longer arrays go through the JSON parser, which also checks their depth. */
#define MAX_TEXT_LENGTH 4096

struct StkIndexPaths
{
  StkReader *reader;
  StkTrie *trie;
  StkTextTable *texts;
  GArray *nodes; /* guint32 for each text */
  gsize remembered;
};

StkIndexPaths *
stk_index_paths_new (StkReader *reader, StkTrie *trie)
{
  StkIndexPaths *self = g_new (StkIndexPaths, 1);

  *self = (StkIndexPaths){ reader, trie, stk_text_table_new (),
                           g_array_new (FALSE, FALSE, sizeof (guint32)) };
  return self;
}

void
stk_index_paths_free (StkIndexPaths *self)
{
  stk_text_table_free (self->texts);
  g_array_unref (self->nodes);
  g_free (self);
}

/* STK_NONE unless there are only indices and commas before the "]". */
static guint32
follow_text (StkTrie *trie, const char *p)
{
  guint32 node = STK_ROOT;

  for (;;)
    {
      const char *first = p;
      guint32 index = 0;

      for (; *p >= '0' && *p <= '9'; p++)
        index = index * 10 + (*p - '0');
      if (p == first || p - first > 9)
        return STK_NONE;

      node = stk_trie_child (trie, node, index);
      if (*p != ',')
        return *p == ']' ? node : STK_NONE;
      p += 1 + (p[1] == ' ');
    }
}

static guint32
find_text (StkIndexPaths *self, const char *text, gsize length)
{
  guint32 number = stk_text_table_find (self->texts, text, length);
  guint32 node;

  if (number < self->nodes->len)
    return g_array_index (self->nodes, guint32, number);

  node = follow_text (self->trie, text);
  if (node != STK_NONE && self->remembered < MAX_REMEMBERED)
    {
      stk_text_table_add (self->texts, text, length);
      g_array_append_val (self->nodes, node);
      self->remembered += length + ENTRY_SIZE;
    }
  return node;
}

/* The node of all items; STK_ROOT if they are left to the parser. */
static guint32
take_raw_items (StkIndexPaths *self, StkPull *pull)
{
  gsize available;
  const char *text = stk_pull_peek_raw (pull, &available);
  const char *end = text != NULL ? memchr (text, ']', MIN (available, MAX_TEXT_LENGTH)) : NULL;
  guint32 node = end != NULL ? find_text (self, text, end - text) : STK_NONE;

  if (node == STK_NONE)
    return STK_ROOT;
  stk_feed_consume (self->reader->feed, end - text);
  return node;
}

guint32
stk_index_paths_read (StkIndexPaths *self, StkPull *pull)
{
  guint32 n_before = self->trie->n_nodes, node;

  if (!stk_pull_array (pull))
    return STK_NONE;

  node = take_raw_items (self, pull);
  for (gsize depth = 1; stk_pull_more (pull) && stk_reader_check_depth (self->reader, depth);
       depth++)
    {
      gint64 index = stk_pull_integer (pull, -1);

      node = stk_trie_child (self->trie, node, index >= 0 && index < STK_NONE ? index : STK_NONE);
    }
  stk_reader_reserve (self->reader, (guint64) STK_COST_STACK * (self->trie->n_nodes - n_before));
  return node;
}
