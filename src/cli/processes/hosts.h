/* What list, record and dump share: their options, the hosts, and waiting for a result. */
#pragma once

#include "cli/cli.h"
#include "host/fleet/fleet.h"
#include "record/targets.h"

typedef struct
{
  /* From the command line. */
  char *sampler_path;
  gboolean elevate;
  gboolean wait_for_hosts;
  GStrv hosts;
  GStrv pids;
  GStrv jobs;
  GStrv matches;

  gboolean takes_late_hosts; /* the work lasts, so they can join it */
  StkFleet *fleet;
  StkTargets *targets;
  gboolean partial;        /* a host was not reached, or a target not found */
  GCancellable *interrupt; /* cancelled by SIGINT, SIGTERM or SIGHUP */
  guint signals[3];
} StkCliHosts;

void stk_cli_hosts_clear (StkCliHosts *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (StkCliHosts, stk_cli_hosts_clear)

void stk_cli_hosts_add_target_options (StkCliHosts *self, GOptionContext *context);

/* Adds the options for hosts, then parses. All of these say what went wrong themselves. */
StkExit stk_cli_hosts_parse (StkCliHosts *self, GOptionContext *context, int argc, char **argv);

gboolean stk_cli_hosts_names_target (const StkCliHosts *self);

/* Whether `command`, which may be NULL, goes with the other options. */
StkExit stk_cli_hosts_check_command (const StkCliHosts *self, const char *const *command);

/* Lists the hosts, unlocks if asked to, and chooses the targets if any are named. */
StkExit stk_cli_hosts_open (StkCliHosts *self);

/* Says why nothing could be read, and what would permit it. */
StkExit stk_cli_hosts_fail (StkCliHosts *self, const GError *error);

/* Pass the first as the callback of an _async call, with the address of a NULL result. */
void stk_cli_hosts_store_result (GObject *source, GAsyncResult *result, gpointer slot);
GAsyncResult *stk_cli_hosts_wait (GAsyncResult **slot);

/* The targets' name for a message, masked as in a report, since logs keep it too. */
char *stk_cli_hosts_dup_target_name (const StkCliHosts *self);
