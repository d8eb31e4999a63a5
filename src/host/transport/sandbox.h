/* Which of a Flatpak's folders are the host's. Most only look so, and vanish with the sandbox.
 * These functions do nothing outside a Flatpak, and inside may wait for the host. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* Flatpak moves an app to its home if the caller's folder is not shared. This makes relative paths
 * mean what the caller meant. Call it before any thread starts. */
void stk_sandbox_enter_callers_folder (void);

/* FALSE, with the remedy, if what is written to `folder` would not arrive there on the host. It
 * need not exist yet. For any thread. */
gboolean stk_sandbox_check_folder (const char *folder, GError **error);

/* Up to `max_size` bytes of a regular file of the host's, shared or not. NULL if it or the host is
 * out of reach. `about` gets its size, times and number of links. For any thread. */
GBytes *stk_sandbox_read_from_host (const char *path, gsize max_size, struct stat *about);
