/* One reply of an agent, read in place. The agent may be on any host, so nothing is trusted. */
#pragma once

#include "agent/protocol.h"

#include <glib.h>

typedef struct
{
  StkReplyType type;
  guint32 id;
  const guint8 *body;
  gsize size;
} StkMessage;

typedef struct
{
  StkTag tag;
  const guint8 *bytes;
  gsize size;
} StkField;

/* The size of the message at the start of `bytes`; 0 if it is not whole yet, -1 if it is invalid.
 */
gssize stk_message_parse (StkMessage *self, const guint8 *bytes, gsize size);

/* Steps through the fields. Start with a `field` of zeros. */
gboolean stk_message_next (const StkMessage *self, StkField *field);

/* `field` may be NULL. */
gboolean stk_message_find (const StkMessage *self, StkTag tag, StkField *field);

/* NULL and -1 for a field that is absent. A number is never negative otherwise. */
char *stk_message_dup_text (const StkMessage *self, StkTag tag);
gint64 stk_message_get_number (const StkMessage *self, StkTag tag);

char *stk_field_dup_text (const StkField *self);

/* The pieces between zero bytes, without empty ones at the end. */
GStrv stk_field_split (const StkField *self);

GBytes *stk_message_build_request (StkRequestType type, guint32 id, const guint64 *values,
                                   guint n_values);
