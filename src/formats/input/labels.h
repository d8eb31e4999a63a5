/* Stacks that are spelled as a row of labels, among which some mark a process or a thread. */
#pragma once

#include "formats/input/reader.h"

typedef enum
{
  STK_LABEL_FRAME,
  STK_LABEL_PROCESS,
  STK_LABEL_THREAD,
  STK_LABEL_LINE, /* of the frame before it */
} StkLabelKind;

typedef struct
{
  StkLabelKind kind;
  guint32 index; /* of the frame or of the mark; or the line */
} StkLabel;

/* Where a row of labels has led. */
typedef struct
{
  guint32 node;
  guint32 process, thread; /* marks; 0 when there was none */
} StkPath;

typedef struct StkLabels StkLabels;

typedef StkLabel (*StkLabelParser) (StkLabels *self, StkProfile *profile, char *text);

StkLabels *stk_labels_new (StkReader *reader, StkLabelParser parser);
void stk_labels_free (StkLabels *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkLabels, stk_labels_free)

/* The parser for the labels of py-spy, perf and others. */
StkLabel stk_labels_parse_common (StkLabels *self, StkProfile *profile, char *text);

/* For parsers. `id` is -1 and `name` NULL when unknown. */
StkLabel stk_labels_add_mark (StkLabels *self, StkLabelKind kind, gint64 id, const char *name);

/* A process or thread id as py-spy writes it, in decimal or hex; -1 for "?" or anything else. */
gint64 stk_labels_parse_id (const char *text);

/* Parses each distinct text once. */
StkLabel stk_labels_find (StkLabels *self, const char *text, gsize length);

/* Call at the end. Beside Python's perf trampolines, frames without a file are native. */
void stk_labels_finish (StkLabels *self);

/* The profile's process and thread for a path. They are added when first asked for. */
guint32 stk_labels_get_process (StkLabels *self, StkPath path);
guint32 stk_labels_get_thread (StkLabels *self, StkPath path);

static inline StkPath
stk_path_follow (StkPath path, StkProfile *profile, StkLabel label)
{
  if (label.kind == STK_LABEL_FRAME)
    path.node = stk_profile_add_node (profile, path.node, label.index);
  else if (label.kind == STK_LABEL_PROCESS)
    path.process = label.index;
  else if (label.kind == STK_LABEL_THREAD)
    path.thread = label.index;
  else if (path.node != STK_ROOT)
    path.node = stk_profile_add_node (
        profile, stk_profile_parent (profile, path.node),
        stk_profile_add_frame (profile, stk_profile_leaf (profile, path.node).function,
                               label.index));
  return path;
}
