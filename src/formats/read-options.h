/* What goes into reading a file, and what comes out beside the profile. */
#pragma once

#include "model/dump.h"

/* Called on the reading thread, about once a megabyte. `fraction` is -1 if the size is unknown. */
typedef void (*StkReadProgress) (double fraction, gpointer data);

/* All zeroes, or NULL, are the defaults. */
typedef struct
{
  /* The name of the format, where it is known; NULL to recognise it. */
  const char *format;
  /* Count py-spy's speedscope files in samples, not seconds. `interval` keeps the rate. */
  gboolean count_samples;
  /* Leave out the spans, which take most of the memory and which only a timeline needs. */
  gboolean skip_order;
  /* Open no file but this one (samply's symbols lie beside a profile), and run no program (perf).
   * For files inside a report folder. */
  gboolean self_contained;
  /* The sum of `memory` in the notes of the files that are kept meanwhile. */
  guint64 memory_held;
  StkReadProgress progress;
  gpointer progress_data;
} StkReadOptions;

typedef struct
{
  StkDump *latest;
  StkDump *earlier; /* NULL if the process was dumped once */
} StkProcessDumps;

/* What a file gave beside its profile. The sentences are translated, and name the file.
 * Start with `g_auto (StkReadNotes) notes = { 0 }`, and use one for each file. */
typedef struct
{
  GStrv warnings; /* oddities that were mended; NULL when there are none */
  char *damage;   /* set when the profile is only the usable part: where, why, what is missing */
  GArray *dumps;  /* StkProcessDumps for each process; NULL unless the file held dumps */
  guint64 memory; /* the bytes that are counted for keeping the profile and the dumps */
} StkReadNotes;

void stk_read_notes_clear (StkReadNotes *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkReadNotes, stk_read_notes_clear)
