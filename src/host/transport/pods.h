/* What kubectl says about the running pods that a selector matches. */
#pragma once

#include "host/transport/address.h"

/* Begins the name of each debug container that Stakeout adds. */
#define STK_DEBUGGER_PREFIX "stakeout-"

typedef enum
{
  STK_CONTAINER_WAITING,
  STK_CONTAINER_RUNNING,
  STK_CONTAINER_ENDED,
} StkContainerState;

typedef struct
{
  char *name;
  StkContainerState state;
  char *reason;          /* why it is not running, such as "ErrImagePull: …"; may be NULL */
  gboolean names_python; /* in its image or command */
  char *image;           /* these two are NULL unless it is a debug container */
  char *target;
} StkContainer;

typedef struct
{
  char *name;
  char *default_container; /* may be NULL */
  GPtrArray *containers;   /* StkContainer: ordinary ones, then sidecars, then debug containers */
} StkPod;

void stk_pods_list_async (const StkHostAddress *source, StkPrompt prompt, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data);

/* StkPod, freed with the array; NULL with STK_HOST_ERROR. All names are safe in a command line. */
GPtrArray *stk_pods_list_finish (GAsyncResult *result, GError **error);

/* NULL if there is none of that name. */
StkContainer *stk_pod_find_container (const StkPod *self, const char *name);

/* One that Stakeout has added for `target`: a running one, or else one with `image` (may be NULL)
 * that is yet to start. NULL if there is none. */
const StkContainer *stk_pod_find_debugger (const StkPod *self, const char *target,
                                           const char *image);
