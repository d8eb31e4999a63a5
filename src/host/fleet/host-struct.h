/* Shared by host.c, host-lock.c and host-run.c. */
#pragma once

#include "host/fleet/host-private.h"

struct _StkHost
{
  GObject parent_instance;

  char *name;
  StkHostAddress *route;
  StkAgentLauncher *launcher;
  StkHostState state;
  GError *error;
  GError *lateness; /* while it is late */
  GCancellable *dialing;
  StkAgent *agent; /* the user's; it stays after it is lost, for what it said */
  StkAgent *root;
  StkAgent *lister; /* whose listing is the latest */
  StkHostInfo no_info;

  GPtrArray *waiting; /* GTask, for the next listing */
  GPtrArray *served;  /* and for the one under way; NULL if none is */
  GHashTable *refused_as_root;
  guint n_runs;
  guint idle_seconds;
  guint idle_source;
};

void stk_host_emit_changed (StkHost *self);

/* Root's while it is unlocked, else the user's. */
StkAgent *stk_host_get_agent (StkHost *self);

/* Set and clear `agent` or `root`. The first takes the reference. */
void stk_host_adopt (StkHost *self, StkAgent **member, StkAgent *agent);
void stk_host_forget (StkHost *self, StkAgent **member);

void stk_host_restart_idle_time (StkHost *self);
GError *stk_host_find_program_failure (StkHost *self, const StkHostInfo *info, StkProgram program,
                                       gboolean as_root);
