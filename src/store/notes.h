/* The title and the note that a user gives a report folder. They are kept in it. Both block. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  char *title; /* each is NULL where there is none */
  char *note;
} StkNotes;

/* A file that is missing or damaged gives none. */
StkNotes stk_notes_read (GFile *folder);
gboolean stk_notes_write (const StkNotes *self, GFile *folder, GError **error);
void stk_notes_clear (StkNotes *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkNotes, stk_notes_clear)
