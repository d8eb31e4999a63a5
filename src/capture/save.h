/* The writer's blocking calls, on another thread. */
#pragma once

#include "report/writer.h"

#include <gio/gio.h>

void stk_save_check_async (const char *parent, guint n_processes, GAsyncReadyCallback callback,
                           gpointer user_data);
gboolean stk_save_check_finish (GAsyncResult *result, GError **error);

/* Gives the path of the report folder. */
void stk_save_async (StkDraft *draft, const char *parent, GAsyncReadyCallback callback,
                     gpointer user_data);
char *stk_save_finish (GAsyncResult *result, GError **error);
