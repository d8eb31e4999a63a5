/* What an agent says about its host. */
#pragma once

#include "host/wire/message.h"

/* A program that the agent can run. */
typedef struct
{
  char *path;         /* NULL when the host has none */
  char *version;      /* "0.4.2"; may be NULL */
  char *failure;      /* why it can't be started; NULL when it can */
  char *untrusted;    /* where a third user could change it, "" if unknown; or NULL */
  gboolean root_only; /* only root can change it and the agent */
} StkProgramInfo;

typedef struct
{
  char *hostname;      /* what it calls itself */
  char *machine;       /* equal for two hosts that see the same processes; may be NULL */
  double clock_offset; /* seconds that its clock is ahead; NAN until it is connected */
  double uptime;       /* seconds */
  gint64 ticks;        /* of its clock, per second */
  gint64 page_size;
  gint64 uid;
  char *user;        /* may be NULL */
  int yama_scope;    /* -1 on a kernel without Yama */
  gboolean capable;  /* the agent has CAP_SYS_PTRACE */
  gboolean could_be; /* root would have it */
  char *agent;       /* its path there */
  StkProgramInfo programs[STK_N_PROGRAMS];
} StkHostInfo;

void stk_host_info_init (StkHostInfo *self);
void stk_host_info_clear (StkHostInfo *self);

/* Takes all but the clock offset from a HOST reply. Strings that stay the same keep their address.
 * Returns whether anything but the uptime changed. */
gboolean stk_host_info_update (StkHostInfo *self, const StkMessage *reply);
