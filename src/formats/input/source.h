/* The bytes of a file, unpacked and as UTF-8, through a buffer that grows on demand. */
#pragma once

#include "formats/read.h"

typedef struct StkSource StkSource;

/* `size` is 0 when unknown. `name` and `options` must outlive the source. */
StkSource *stk_source_new (GInputStream *stream, guint64 size, const char *name,
                           const StkReadOptions *options, GCancellable *cancellable);
void stk_source_free (StkSource *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkSource, stk_source_free)

/* The unread bytes, followed by a NUL: at least `wanted` unless the input ends or fails first.
 * They may be changed, and hold until the next peek. */
char *stk_source_peek (StkSource *self, gsize wanted, gsize *length);
void stk_source_consume (StkSource *self, gsize length);

/* The number of bytes consumed. */
guint64 stk_source_tell (const StkSource *self);

/* Whether the bytes differ from those of the stream. */
gboolean stk_source_is_converted (const StkSource *self);

/* Why the input ended early, or NULL. */
const GError *stk_source_get_error (const StkSource *self);
