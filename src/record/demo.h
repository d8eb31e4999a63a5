/* The bundled job of four ranks, one of them slow. */
#pragma once

#include "process/job.h"
#include "record/error.h"

typedef struct StkDemo StkDemo;

/* Starts it on the user's machine. It ends when it is freed, or when this program ends in any way.
 */
StkDemo *stk_demo_start (GError **error);
void stk_demo_free (StkDemo *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkDemo, stk_demo_free)

gboolean stk_demo_is_running (StkDemo *self);

/* Its job among `jobs` (StkJob), once all ranks are listed; else NULL. Borrowed. */
StkJob *stk_demo_find_job (StkDemo *self, GPtrArray *jobs);
