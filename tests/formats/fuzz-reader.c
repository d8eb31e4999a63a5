/* The libFuzzer target of the parser that STAKEOUT_FUZZ names. Without it, lists the parsers. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  const char *parser = g_getenv ("STAKEOUT_FUZZ");

  if (parser == NULL)
    {
      g_auto (GStrv) parsers = stk_test_list_parsers ();

      for (guint i = 0; parsers[i] != NULL; i++)
        puts (parsers[i]);
      fflush (stdout);
      _Exit (0);
    }

  stk_test_fuzz (parser, data, size);
  return 0;
}
