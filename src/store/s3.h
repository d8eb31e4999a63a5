/* Copies a job's output from S3, to be opened like any folder. */
#pragma once

#include "store/open-context.h"

/* Whether it is s3://BUCKET/PREFIX. `file` may be NULL. */
gboolean stk_file_is_s3 (GFile *file);

/* A local copy of one object, or of those under a prefix that may be profiles or logs. It is
 * removed when the last reference to the result goes. Blocks. */
GFile *stk_s3_fetch (StkOpenContext *context, GFile *location, GError **error);

/* Whether stk_s3_fetch() gave it. `file` may be NULL. */
gboolean stk_s3_is_copy (GFile *file);

/* Replaces the path of `copy` in a message by the location that it came from. Does nothing for
 * other files. */
void stk_s3_restore_location (GFile *copy, char **message);
