/* The meanings that a frame can have, and the categories that time is sorted into. */
#pragma once

#include <glib.h>

typedef enum
{
  STK_MEANING_NONE,

  /* These are also the context of all that they call. */
  STK_MEANING_IMPORT,
  STK_MEANING_COMPILE,
  STK_MEANING_COLLECTIVE, /* waits for every peer */
  STK_MEANING_SYNC,       /* computes, and may wait for peers or a device without showing it */
  STK_MEANING_DEVICE,     /* waits for a GPU, and so for whatever the GPU waits for */
  STK_MEANING_LOADER,     /* gets the next batch */
  STK_MEANING_FETCH,      /* makes a batch */

  STK_MEANING_START,      /* a process begins; a forked one's earlier frames are its parent's */
  STK_MEANING_THREAD,     /* a thread begins */
  STK_MEANING_LOOP,       /* an event loop runs a task */
  STK_MEANING_PIPELINE,   /* runs one stage of a pipeline, whose stages differ by design */
  STK_MEANING_REQUEST,    /* has asked another program, and waits for the answer */
  STK_MEANING_ACQUIRE,    /* takes one of a limited number of things, such as connections */
  STK_MEANING_CONNECTION, /* acquires a connection from a pool */
  STK_MEANING_DEBUGGER,   /* shows a debugger's prompt */
  STK_MEANING_EXCHANGE,   /* its name hints at a wait for peers */
  STK_MEANING_CONSUMER,   /* its name hints at a loop that takes tasks */
  STK_MEANING_ITERATOR,   /* a loader, if it waits for a queue */
  STK_MEANING_WORKER,     /* the loop of a loader's worker */
  STK_MEANING_POOL, /* the loop of a pool's worker, which is idle between the job's own tasks */
  STK_MEANING_BACKGROUND, /* a library's housekeeping, with all the library code that it calls */

  STK_MEANING_LISTEN, /* waits for work from outside, with all the library code that it calls */

  /* From here on, a thread whose innermost frame has the meaning waits. */
  STK_MEANING_IDLE, /* for work */
  STK_MEANING_NETWORK,
  STK_MEANING_DATABASE,
  STK_MEANING_DISK,
  STK_MEANING_SUBPROCESS,
  STK_MEANING_SLEEP,
  STK_MEANING_LOCK,
  STK_MEANING_QUEUE,   /* for another thread or process to hand something over */
  STK_MEANING_PUT,     /* for room in a full queue or pipe */
  STK_MEANING_JOIN,    /* for threads or processes to end */
  STK_MEANING_RESULT,  /* for a task to finish */
  STK_MEANING_POLL,    /* for something; the callers tell what */
  STK_MEANING_BLOCKED, /* in a call that has no frame */
  STK_N_MEANINGS,
} StkMeaning;

typedef enum
{
  STK_CATEGORY_OWN,
  STK_CATEGORY_LIBRARIES,
  STK_CATEGORY_DATA,
  STK_CATEGORY_COMMUNICATION,
  STK_CATEGORY_WAITING,
  STK_CATEGORY_IMPORTS,
  STK_N_CATEGORIES,
} StkCategory;

/* The name used in the table and in JSON: "collective", "network". */
const char *stk_meaning_to_string (StkMeaning meaning);

/* The name used in JSON: "own", "libraries", "data-loading", "communication", "waiting",
 * "imports". */
const char *stk_category_to_string (StkCategory category);

/* For people, translated. */
const char *stk_category_label (StkCategory category);
