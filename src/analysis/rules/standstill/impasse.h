/* A wait that holds a job up and does not end. */
#pragma once

#include "analysis/activity/wait-graph.h"

/* A service may take seconds to answer. */
#define STK_LONG_REQUEST_SECONDS 5

typedef enum
{
  STK_IMPASSE_STOPPED,         /* the root, or the program that it waits for, got SIGSTOP */
  STK_IMPASSE_PROMPT,          /* it stands at a debugger's prompt */
  STK_IMPASSE_UNREAD_CHILD,    /* it waits for a child that waits for it to read */
  STK_IMPASSE_UNFED_CHILD,     /* or for it to write */
  STK_IMPASSE_BLOCKED_LOOP,    /* it is a task, so its event loop stands too */
  STK_IMPASSE_FORKED_LOCK,     /* the lock was held when its process was forked */
  STK_IMPASSE_IMPORT_LOCK,     /* it imports a module whose own code waits for it */
  STK_IMPASSE_EXIT,            /* it keeps a finished program from exiting */
  STK_IMPASSE_NESTED_TASK,     /* it is a pool's task, and waits for one that is queued behind it */
  STK_IMPASSE_LOST_TASK,       /* it waits for a result, and every worker is idle */
  STK_IMPASSE_NOBODY_LEFT,     /* no thread is left that could end its wait */
  STK_IMPASSE_LIBRARIES_LEFT,  /* only threads of libraries could */
  STK_IMPASSE_HOLDS_LOCK,      /* others wait for a lock that it holds */
  STK_IMPASSE_PAST_GATE,       /* others wait at an earlier line of a function that it is in */
  STK_IMPASSE_BESIDE_DATABASE, /* it is the one that does not wait for the idle database */
  STK_IMPASSE_IDLE_DATABASE,   /* it waits for a database that does not compute */
  STK_IMPASSE_LOCK,            /* it waits for a lock whose holder is unknown */
  STK_IMPASSE_FILE_LOCK,       /* that a process outside the job holds */
  STK_IMPASSE_FULL_QUEUE,      /* while the other threads of its process only sleep */
  STK_IMPASSE_FULL_PIPE,       /* whose reader is outside the job */
  STK_IMPASSE_NO_ANSWER,       /* from a service */
} StkImpasseKind;

/* Roots of one kind that stand at one line. */
typedef struct
{
  StkImpasseKind kind;
  gboolean certain;     /* else it may be a long wait that does end */
  GPtrArray *roots;     /* StkWaiter */
  GPtrArray *victims;   /* StkWaiter that wait for them */
  double seconds;       /* for which it has lasted; 0 in a dump */
  double usual_seconds; /* the longest that any other call at that line took; 0 if none was seen */
} StkImpasse;
