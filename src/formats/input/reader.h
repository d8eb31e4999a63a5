/* The state that every format's reader works with: where it is, what it has built, and what went
 * wrong. A reader reports trouble here and carries on as far as it can. */
#pragma once

#include "formats/input/feed.h"
#include "model/profile/profile.h"

typedef struct
{
  StkFeed *feed;
  char *name;  /* printable */
  GFile *file; /* NULL for a stream */
  StkReadOptions options;
  GCancellable *cancellable;
  StkProfile *profile;
  GArray *dumps; /* StkProcessDumps */

  /* The place that messages name, counted from 1. Both are 0 when there is none. */
  guint64 line;
  guint64 byte;

  GError *error; /* once set, no more input comes */

  /*< private >*/
  GStrvBuilder *warnings;
  char *left_out;
  char *first_skipped;
  gulong n_skipped;
  guint64 reserved;
  char line_end;
  gboolean has_title;
  gboolean is_unended;
  GHashTable *lanes;
} StkReader;

/* `size` is 0 when unknown. */
StkReader *stk_reader_new (GInputStream *stream, guint64 size, const char *name,
                           const StkReadOptions *options, GCancellable *cancellable);
void stk_reader_free (StkReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkReader, stk_reader_free)

/* Forgets all that was made of the input so far. */
void stk_reader_start_over (StkReader *self);

/* The next line without its end or trailing blanks, or NULL. It may be changed, and holds until
 * the next call. `length` may be NULL. */
char *stk_reader_line (StkReader *self, gsize *length);

/* All of the remaining input, or NULL if it is too large. */
const char *stk_reader_load (StkReader *self, gsize *length);

/* For messages about the file as a whole. */
void stk_reader_forget_place (StkReader *self);

/* Each takes whole translated sentences, and puts the file and the place in front. */

/* Ends the input. Only the first call counts. */
void stk_reader_stop (StkReader *self, StkFormatError code, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* One entry is unusable and left out. The first is named and the others are counted. */
void stk_reader_skip (StkReader *self, const char *cause);
/* A whole part that holds samples is not read. Only the first call counts. */
void stk_reader_leave_out (StkReader *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Something was mended. */
void stk_reader_warn (StkReader *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

gboolean stk_reader_has_skipped (const StkReader *self);

void stk_reader_stop_cut_off (StkReader *self);
void stk_reader_stop_too_large (StkReader *self);
/* A list that the format requires is not there. */
void stk_reader_stop_missing (StkReader *self, const char *list);
/* Text above the data is passed over. Only the first call counts. */
void stk_reader_warn_title (StkReader *self);

/* For formats in which only the last line break shows that the last figure is whole. */
void stk_reader_warn_if_unended (StkReader *self);

/* These stop the reader and return FALSE past the limit. */
gboolean stk_reader_check_depth (StkReader *self, gsize n_frames);
gboolean stk_reader_check_nesting (StkReader *self, gsize level);
gboolean stk_reader_check_item_size (StkReader *self, guint64 size);
/* Of the profile and all that is reserved. Reading a line or JSON, and checking a depth, call it.
 */
gboolean stk_reader_check_memory (StkReader *self);
/* Counts memory that a reader is about to take outside the profile, by the costs in limits.h. */
gboolean stk_reader_reserve (StkReader *self, guint64 size);

/* Call before the reserved events become spans, of which each may give two. */
void stk_reader_give_up_order_if_crowded (StkReader *self);
/* Refuses early if `n_events` so far, and the part of the file that is left, mean far too many. */
void stk_reader_predict_events (StkReader *self, guint64 n_events);

void stk_reader_release (StkReader *self, guint64 size);

/* Whether what was read may be used. `notes` is NULL if damage is an error. */
gboolean stk_reader_finish (StkReader *self, StkReadNotes *notes, GError **error);
