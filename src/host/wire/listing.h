/* The processes of one host at one moment, built from an agent's replies. Details are asked for
 * only while a process is young, and after that carried over from the listing before. */
#pragma once

#include "host/wire/info.h"
#include "process/process.h"

typedef struct StkListing StkListing;

StkListing *stk_listing_new (const char *host);
void stk_listing_free (StkListing *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkListing, stk_listing_free)

/* Takes in a PROCESS reply. `previous` may be NULL. FALSE when the listing has grown too large. */
gboolean stk_listing_add (StkListing *self, const StkMessage *reply, const StkHostInfo *info,
                          const StkListing *previous);

/* Works out ages and CPU use. FALSE if a process lacks its details, as after an exec. */
gboolean stk_listing_finish (StkListing *self, const StkHostInfo *info);

/* The value for the LIST request that follows this listing. */
guint64 stk_listing_get_since (const StkListing *self);

/* StkProcess. Borrowed. */
GPtrArray *stk_listing_get_processes (const StkListing *self);

/* The same process as this listing saw it; NULL if it did not. */
const StkProcess *stk_listing_find (const StkListing *self, const StkProcess *process,
                                    gboolean *yama_exception);
