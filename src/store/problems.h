/* What went wrong while input was read, when the rest of it can still be used. */
#pragma once

#include "formats/read.h"

/* Starts as all zeroes. */
typedef struct
{
  GPtrArray *sentences;
  gboolean partial;    /* something is missing, not merely mended */
  GError *first_error; /* the reason to give if nothing at all can be used */
} StkProblems;

void stk_problems_clear (StkProblems *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkProblems, stk_problems_clear)

void stk_problems_warn (StkProblems *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Notes that a file was left out. Takes the error over. */
void stk_problems_take_error (StkProblems *self, GError **error);

/* Notes that something which may hold samples was not read. */
void stk_problems_leave_out (StkProblems *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

void stk_problems_add_notes (StkProblems *self, const StkReadNotes *notes);

/* Moves the contents of `other` to the end, each after the name of its `place` unless that is NULL.
 */
void stk_problems_absorb (StkProblems *self, StkProblems *other, const char *place);
