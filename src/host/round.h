/* A task that is one call on several hosts. It returns at once when it is cancelled. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  STK_ROUND_NEEDS_ALL,
  STK_ROUND_NEEDS_ANY,
} StkRoundKind;

/* It has one step, for the caller to end. `before_return` is called with `source`. The task gives
 * TRUE, or the error of the first step that failed. */
GTask *stk_round_new (gpointer source, StkRoundKind kind, GSourceOnceFunc before_return,
                      GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/* Each step holds a reference, which ending it releases. */
GTask *stk_round_add_step (GTask *task);
void stk_round_end_step (GTask *task, gboolean succeeded, const GError *error);
