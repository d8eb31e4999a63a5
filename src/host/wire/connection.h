/* Starts an agent, matches its replies to requests, and notices when it is gone.
 *
 * Signal "lost" (const GError *): comes before the pending requests fail. */
#pragma once

#include "host/transport/channel.h"

#define STK_TYPE_CONNECTION (stk_connection_get_type ())
G_DECLARE_FINAL_TYPE (StkConnection, stk_connection, STK, CONNECTION, GObject)

typedef struct
{
  const char *host;        /* its name, for messages */
  const char *const *argv; /* NULL if the agent runs already, */
  int socket;              /* at the other end of this, which is taken over */

  StkPrompt prompt;
  const char *script; /* to write first; may be NULL */
  GHashTable *files;  /* that the script may ask for, by hash; may be NULL */
  guint patience;     /* seconds without progress before the greeting; 0 for any number */

  /* Says why there was no greeting. */
  GError *(*explain) (const StkEnding *ending, gpointer user_data);
  /* Called when the script asks for one of the files; may be NULL. */
  void (*copying) (gpointer user_data);
} StkOpening;

/* Copies what it needs of `opening`. */
void stk_connection_open_async (const StkOpening *opening, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data);
StkConnection *stk_connection_open_finish (GAsyncResult *result, GError **error);

typedef enum
{
  STK_REPLY_EXPECT_MORE,
  STK_REPLY_WAS_LAST, /* the handler has returned the task, or passed it on */
  STK_REPLY_INVALID,
} StkReplyVerdict;

typedef StkReplyVerdict (*StkReplyFunc) (const StkMessage *reply, GTask *task);

/* Holds `task`, and fails it if the agent is lost. Returns the request's id. */
guint32 stk_connection_request (StkConnection *self, StkRequestType type, const guint64 *values,
                                guint n_values, StkReplyFunc on_reply, GTask *task);
void stk_connection_stop (StkConnection *self, guint32 id);

/* Ends the agent and fails what is pending. Releasing the last reference ends it too. */
void stk_connection_close (StkConnection *self);
