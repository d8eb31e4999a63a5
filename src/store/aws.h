/* Runs the user's own `aws` command, so that Stakeout never sees a credential. */
#pragma once

#include <gio/gio.h>

typedef void (*StkAwsProgress) (double n_bytes, gpointer data);

/* What it printed, without its lines of progress; NULL with an error that names `location` and the
 * remedy. `progress` may be NULL. Blocks. */
char *stk_aws_run (const char *location, const char *const *arguments, StkAwsProgress progress,
                   gpointer progress_data, GCancellable *cancellable, GError **error);
