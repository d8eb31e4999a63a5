/* One thing that a rule found. Strings are owned. Its text is plain, in the locale of the thread
 * that made it, with names of functions between backticks and control characters spelled out. */
#pragma once

#include "analysis/rules/rule.h"

typedef enum
{
  STK_SEVERITY_PROBLEM,
  STK_SEVERITY_INFO,
} StkSeverity;

typedef enum
{
  STK_FIGURE_SHARE, /* from 0 to 1 */
  STK_FIGURE_COUNT,
  STK_FIGURE_SECONDS,
  STK_FIGURE_NUMBER, /* cores, a speed-up */
  STK_FIGURE_TEXT,
} StkFigureKind;

/* One member of a finding's `evidence` in JSON. */
typedef struct
{
  const char *name;  /* for JSON: "peer_share" */
  const char *label; /* for people, translated */
  StkFigureKind kind;
  double value;
  char *text; /* for STK_FIGURE_TEXT, else NULL */
} StkFigure;

/* One thread in a chain of waits. */
typedef struct
{
  char *who;
  char *where;    /* a function with its file and line */
  char *sentence; /* what it waits for; the summary holds it too */
} StkChainLink;

typedef struct
{
  const StkRule *rule;
  int importance; /* the rule's, unless the case is a lesser or greater one */
  StkSeverity severity;
  gboolean inconclusive; /* something may be wrong, but the evidence cannot tell */
  GArray *processes;     /* guint32 indices of those at fault; their facts give pid and id */
  GArray *ranks;         /* int, ascending: theirs, and those at fault that were not recorded */

  char *function;      /* NULL when it names none */
  char *file;          /* NULL when unknown */
  guint32 line;        /* 0 when unknown */
  guint32 function_id; /* in the profile; STK_NONE when it has none, or only a dump shows it */
  GArray *threads;     /* guint32 ids of the profile's threads that show it; may be empty */

  double weight; /* of a hot function or a blocking call: the time that it takes */

  char *summary;
  char *advice;
  GArray *figures; /* StkFigure */
  GArray *chain;   /* StkChainLink, each waiting for the next; may be empty */
  gboolean chain_is_cycle;
} StkFinding;

/* The name used in JSON: "problem". */
const char *stk_severity_to_string (StkSeverity severity);

/* A translated heading: "Straggler". */
const char *stk_finding_get_label (const StkFinding *self);

/* The value for people: "61%", "2.4 s". */
char *stk_figure_format (const StkFigure *figure);
