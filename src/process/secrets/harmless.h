/* The shapes of words that cannot sensibly be a password, token or key. */
#pragma once

#include <glib.h>

typedef enum
{
  /* A switch, a small or round number, a path, a common setting such as "cuda", or a list of them.
   */
  STK_HARMLESS_VALUE,
  /* A number that could be a PIN, and so is harmless only beside a name that says what it is. */
  STK_HARMLESS_NAMED_NUMBER,
  /* The name of an option, a variable or a key. */
  STK_HARMLESS_NAME,
  /* What may stand where a program, script or module is expected. */
  STK_HARMLESS_PROGRAM,
  /* The code that multiprocessing starts its children with. */
  STK_HARMLESS_CODE,
  STK_N_HARMLESS,
} StkHarmless;

gboolean stk_is_harmless (StkHarmless shape, const char *word);
