/* Runs one job at a time off the main thread. Only the newest job counts, so time and memory stay
 * bounded however quickly jobs are submitted. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  void (*run) (gpointer job);                    /* in a thread */
  void (*finish) (gpointer job, gpointer owner); /* in the main thread, unless it was superseded */
  GDestroyNotify free;
} StkJobKind;

typedef struct StkWorker StkWorker;

StkWorker *stk_worker_new (const StkJobKind *kind, gpointer owner);

/* The owner hears no more of it. */
void stk_worker_free (StkWorker *self);

/* Takes the job over. NULL only drops the earlier ones. */
void stk_worker_submit (StkWorker *self, gpointer job);
