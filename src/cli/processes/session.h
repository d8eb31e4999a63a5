/* What list, record and dump share: their options, the hosts, and waiting for a result. */
#pragma once

#include "capture/targets.h"
#include "cli/cli.h"
#include "host/fleet.h"

typedef struct
{
  /* From the command line. */
  char *py_spy;
  gboolean elevate;
  GStrv hosts;
  GStrv pids;
  GStrv jobs;
  GStrv matches;

  StkFleet *fleet;
  StkTargets *targets;
  gboolean partial;        /* a host was not reached, or a target not found */
  GCancellable *interrupt; /* cancelled by SIGINT, SIGTERM or SIGHUP */
  guint signals[3];
} StkSession;

void stk_session_clear (StkSession *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkSession, stk_session_clear)

void stk_session_add_target_options (StkSession *self, GOptionContext *context);

/* Adds the options for hosts, then parses. All of these say what went wrong themselves. */
StkExit stk_session_parse (StkSession *self, GOptionContext *context, int argc, char **argv);

gboolean stk_session_names_target (const StkSession *self);

/* Lists the hosts, unlocks if asked to, and chooses the targets if any are named. */
StkExit stk_session_open (StkSession *self);

/* Says why nothing could be read, and what would permit it. */
StkExit stk_session_fail (StkSession *self, const GError *error);

/* Pass the first as the callback of an _async call, with the address of a NULL result. */
void stk_session_store_result (GObject *source, GAsyncResult *result, gpointer slot);
GAsyncResult *stk_session_wait (GAsyncResult **slot);
