/* A task that is one call on several hosts. It returns at once when it is cancelled. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  STK_TASK_GROUP_NEEDS_ALL,
  STK_TASK_GROUP_NEEDS_ANY,
} StkTaskGroupKind;

/* It has one step, for the caller to end. `before_return` is called with `source`. The task gives
 * TRUE, or the error of the first step that failed. */
GTask *stk_task_group_new (gpointer source, StkTaskGroupKind kind, GSourceOnceFunc before_return,
                           GCancellable *cancellable, GAsyncReadyCallback callback,
                           gpointer user_data);

/* Each step holds a reference, which ending it releases. */
GTask *stk_task_group_add_step (GTask *task);
void stk_task_group_end_step (GTask *task, gboolean succeeded, const GError *error);
