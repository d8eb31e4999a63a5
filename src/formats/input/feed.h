/* The bytes of a file, unpacked and as UTF-8, through a buffer that grows on demand. */
#pragma once

#include "formats/error.h"
#include "formats/read-options.h"

#include <gio/gio.h>

typedef struct StkFeed StkFeed;

/* `size` is 0 when unknown. `name` and `options` must outlive the feed. */
StkFeed *stk_feed_new (GInputStream *stream, guint64 size, const char *name,
                       const StkReadOptions *options, GCancellable *cancellable);
void stk_feed_free (StkFeed *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkFeed, stk_feed_free)

/* The unread bytes, followed by a NUL: at least `wanted` unless the input ends or fails first.
 * They may be changed, and hold until the next peek. */
char *stk_feed_peek (StkFeed *self, gsize wanted, gsize *length);
void stk_feed_consume (StkFeed *self, gsize length);

/* The number of bytes consumed. */
guint64 stk_feed_tell (const StkFeed *self);

/* The part of the stream that has been used; 0 if its size is unknown. */
double stk_feed_get_fraction (const StkFeed *self);

/* Whether the bytes differ from those of the stream. */
gboolean stk_feed_is_converted (const StkFeed *self);

/* Why the input ended early, or NULL. */
const GError *stk_feed_get_error (const StkFeed *self);
