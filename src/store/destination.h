/* A new report folder on its way to the disk. It counts as whole only after it is committed. */
#pragma once

#include <glib.h>

typedef struct
{
  char *path;
  gboolean is_only_copy; /* of some samples, so that it stays even if it cannot be completed */

  /*< private >*/
  int error_number; /* of the first failure */
  GError *refusal;
} StkDestination;

/* Makes a folder that no other recording has, and `parent` if need be. */
void stk_destination_begin (StkDestination *self, const char *parent, const char *name,
                            gint64 timestamp);

/* The file appears whole or not at all. Any thread may call this; after a failure it does nothing.
 */
void stk_destination_put (StkDestination *self, const char *path, gconstpointer data, gsize size);

/* Adds to the end of a file, which it makes if need be. After a failure it does nothing. */
void stk_destination_append (StkDestination *self, const char *path, gconstpointer data,
                             gsize size);

/* Gives a file another place in the folder. FALSE after a failure. */
gboolean stk_destination_move (StkDestination *self, const char *path, const char *new_path);

/* Removes the folder, if there is one. */
void stk_destination_discard (StkDestination *self);

void stk_destination_fail (StkDestination *self, int error_number);
gboolean stk_destination_has_failed (StkDestination *self);

/* Gives the folder's path; or says what went wrong, and removes the folder unless `is_only_copy`.
 */
char *stk_destination_commit (StkDestination *self, const char *parent, GError **error);

/* Whether a report of `n_processes` is likely to fit into `parent`, which it makes if need be. Call
 * it before recording. Blocks. */
gboolean stk_destination_check (const char *parent, guint n_processes, GError **error);
