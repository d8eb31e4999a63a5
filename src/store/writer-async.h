/* The writer's blocking calls, on another thread. */
#pragma once

#include "store/writer.h"

/* stk_destination_check() */
void stk_destination_check_async (const char *parent, guint n_processes,
                                  GAsyncReadyCallback callback, gpointer user_data);
gboolean stk_destination_check_finish (GAsyncResult *result, GError **error);

/* stk_capture_write(). Nothing may change the capture meanwhile. */
void stk_capture_write_async (StkCapture *self, const char *parent, gboolean keep_locals,
                              GAsyncReadyCallback callback, gpointer user_data);
/* stk_capture_write_spooled(), without locals. `spool` must outlive the work. */
void stk_capture_write_spooled_async (StkCapture *self, StkSpool *spool, const char *parent,
                                      GAsyncReadyCallback callback, gpointer user_data);
char *stk_capture_write_finish (GAsyncResult *result, GError **error);
