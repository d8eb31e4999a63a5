/* Sorts the threads that one writer printed into dumps, also where no line says that another
 * process begins. */
#pragma once

#include "model/dump.h"

typedef struct
{
  StkDump *dump;
  char *writer;      /* as stk_prefix_dup_writer() gives it */
  char *first_id;    /* of its first thread; may be NULL */
  gboolean is_plain; /* from py-spy */
  guint64 place;     /* in the file, where its writer first appears */
} StkFoundDump;

/* An array for StkFoundDump. */
GArray *stk_found_dumps_new (void);

typedef struct StkDumpSeries StkDumpSeries;

/* Each dump is added to `found` with its first thread. */
StkDumpSeries *stk_dump_series_new (GArray *found, const char *writer, guint64 place);
void stk_dump_series_free (StkDumpSeries *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkDumpSeries, stk_dump_series_free)

/* The next thread begins a dump. `pid` is -1 when unknown. */
void stk_dump_series_begin (StkDumpSeries *self, int pid);

typedef enum
{
  STK_THREAD_IS_PLAIN = 1 << 0,     /* py-spy printed it */
  STK_THREAD_BELONGS_HERE = 1 << 1, /* it is known to be of the same process as the one before */
} StkThreadHints;

/* Moves the one thread out of `single`. `id` is what the dumper calls it, and may be NULL. */
void stk_dump_series_take (StkDumpSeries *self, StkDump *single, const char *id,
                           StkThreadHints hints);

/* Whether the next thread could join a dump that has begun. */
gboolean stk_dump_series_is_open (const StkDumpSeries *self);
