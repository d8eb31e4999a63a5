/* What one line is to a dump. It is told by its end, since anything may stand in front. */
#pragma once

#include <glib.h>

typedef enum
{
  STK_LINE_NEW_DUMP, /* "Timeout (0:05:00)!" */
  STK_LINE_PROCESS,  /* id, name (the command) */
  STK_LINE_VERSION,  /* follows a process */
  STK_LINE_THREAD,   /* id, tid, name, state */
  STK_LINE_STACK,    /* gdb's heading above frames, with or without a thread before it */
  STK_LINE_FRAME,    /* name, file, number, is_native */
  STK_LINE_LOCALS,   /* name ("Arguments" or "Locals") */
  STK_LINE_LOCAL,    /* name, value */
  STK_LINE_EXCEPTION,
  STK_LINE_FENCE,
  STK_LINE_JSON_START, /* value: a whole document, or the first member of one */
  STK_LINE_JSON,       /* value */
} StkLineKind;

/* A thread takes only frames of its own style. */
typedef enum
{
  STK_STYLE_PLAIN,        /* py-spy's `f (a.py:1)`, innermost first */
  STK_STYLE_FAULTHANDLER, /* `File "a.py", line 1 in f`, innermost first */
  STK_STYLE_TRACEBACK,    /* `File "a.py", line 1, in f`, outermost first */
  STK_STYLE_GDB,          /* the same frames, innermost first */
  STK_STYLE_PYSTACK,      /* the same after "(Python)" or "(C)", outermost first */
} StkDumpStyle;

/* What the line lacks is NULL, or -1. */
typedef struct
{
  StkLineKind kind;
  StkDumpStyle style;
  char *prefix; /* with the indentation */
  char *id, *name, *state, *file, *value;
  gint64 tid, number;
  gboolean is_native;
} StkDumpLine;

/* Variables and pieces of JSON look like much else, so they are only sought on request. */
typedef enum
{
  STK_EXPECT_LOCALS = 1 << 0,
  STK_EXPECT_JSON = 1 << 1,
} StkLineExpectation;

/* NULL for a line that is no part of a dump. */
StkDumpLine *stk_dump_line_parse (const char *text, StkLineExpectation expected);
void stk_dump_line_free (StkDumpLine *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkDumpLine, stk_dump_line_free)

/* The number of blanks at the end of the prefix. */
gsize stk_dump_line_get_indent (const StkDumpLine *self);
