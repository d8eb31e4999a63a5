/* The agent's side of probe/contract.h, for one probe. Its requests may hold anything. */
#pragma once

#include "agent/agent.h"
#include "probe/contract.h"

#include <pthread.h>

typedef struct
{
  int process; /* the target's folder in /proc; borrowed */
  pid_t pid;
  int quick;
  int slow;
  int err; /* takes the reason if the probe can't be answered; borrowed */

  /*< private >*/
  pthread_t answerer;
  bool is_answering;
  pid_t *tids; /* those that the probe has been told of, in order */
  size_t n_tids;
} ProbeLink;

/* Passes the target's files, adds its limits to `start`, and begins to answer queries about waits.
 * `memory` is its open "mem". */
void probe_link_start (ProbeLink *self, int memory, StkProbeStart start);
/* Answers one request on `quick`. False when no more will come. */
bool probe_link_serve (ProbeLink *self);
/* Closes both sockets. */
void probe_link_close (ProbeLink *self);
