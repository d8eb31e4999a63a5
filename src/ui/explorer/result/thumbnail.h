/* A small flame graph of one process's working threads, over a bar of its time by category. It is
 * laid out off the main thread, and only once it is drawn. */
#pragma once

#include "ui/explorer/exploration.h"

#define STK_TYPE_THUMBNAIL (stk_thumbnail_get_type ())
G_DECLARE_FINAL_TYPE (StkThumbnail, stk_thumbnail, STK, THUMBNAIL, GtkWidget)

/* It marks the selected function. `state` must outlive it. */
void stk_thumbnail_set_process (StkThumbnail *self, const StkViewState *state,
                                const StkRecordedProcess *process);

/* "Own code: 61.0%", one category to a line. */
char *stk_categories_describe (const StkProcessSummary *summary);
