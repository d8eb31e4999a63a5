/* What a host may lack: the agent, py-spy and its libraries, and the script that asks for them. */
#pragma once

#include <gio/gio.h>

typedef struct StkPayload StkPayload;

/* Reads and hashes the files, so call it in a thread. `choice` is the user's py-spy, or NULL. */
StkPayload *stk_payload_load (const char *choice, GError **error);
void stk_payload_free (StkPayload *self);

/* For `sh` on the host; it ends by becoming the agent. */
const char *stk_payload_get_script (const StkPayload *self);

/* GBytes by their SHA-256. Borrowed. */
GHashTable *stk_payload_get_files (const StkPayload *self);
