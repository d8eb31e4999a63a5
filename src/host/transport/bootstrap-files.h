/* What a host may lack: the agent, the probe, py-spy and its libraries, and the script that asks
 * for them. */
#pragma once

#include <gio/gio.h>

typedef struct StkBootstrapFiles StkBootstrapFiles;

/* Reads and hashes the files, so call it in a thread. `choice` is the user's py-spy, or NULL. */
StkBootstrapFiles *stk_bootstrap_files_load (const char *choice, GError **error);
void stk_bootstrap_files_free (StkBootstrapFiles *self);

/* For `sh` on the host; it ends by becoming the agent. */
const char *stk_bootstrap_files_get_script (const StkBootstrapFiles *self);

/* GBytes by their SHA-256. Borrowed. */
GHashTable *stk_bootstrap_files_get_table (const StkBootstrapFiles *self);
