/* Reads a profile of any format. The format is recognised by content, also when it is gzipped or
 * UTF-16. These calls block: use them on a worker thread. Several may run at once. */
#pragma once

#include "formats/error.h"
#include "model/profile/profile.h"

#include <gio/gio.h>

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
  StkReadProgress progress;
  gpointer progress_data;
} StkReadOptions;

/* What the user has to be told about a file that was read: translated sentences that name it.
 * Start with `g_auto (StkReadNotes) notes = { 0 }`, and use one for each file. */
typedef struct
{
  GStrv warnings; /* oddities that were mended; NULL when there are none */
  char *damage;   /* set when the profile is only the usable part: where, why, what is missing */
} StkReadNotes;

void stk_read_notes_clear (StkReadNotes *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkReadNotes, stk_read_notes_clear)

/* Each gives a profile, or NULL and an error. With `notes` NULL, any damage is an error.
 *
 * A profile has at least one process, and every stack is in a thread; a format that marks neither
 * gets one of each, with id -1. A valid file without samples gives a profile whose total is 0.
 * A py-spy dump gives one sample for each thread. `name` is for messages. */
StkProfile *stk_read_file (GFile *file, const StkReadOptions *options, StkReadNotes *notes,
                           GCancellable *cancellable, GError **error);
StkProfile *stk_read_stream (GInputStream *stream, const char *name, const StkReadOptions *options,
                             StkReadNotes *notes, GCancellable *cancellable, GError **error);
StkProfile *stk_read_bytes (GBytes *bytes, const char *name, const StkReadOptions *options,
                            StkReadNotes *notes, GCancellable *cancellable, GError **error);

/* Whether it starts like a profile, or cannot be read to tell. Blocks. */
gboolean stk_file_may_be_profile (GFile *file, GCancellable *cancellable);
