#include "probe/layout.h"

#include "probe/util.h"

#if defined(__x86_64__)
#define BY_MACHINE(x86_64, aarch64) (x86_64)
#else
#define BY_MACHINE(x86_64, aarch64) (aarch64)
#endif

#include "probe/layouts.inc"

/* _Py_DebugOffsets begins with a cookie and the version. */
#define FREE_THREADED_AT 16
#define LARGEST_STRUCT (1 << 20)

Layout python;

bool
layout_choose (int minor, Address runtime)
{
  bool free_threaded = minor >= 13 && peek (runtime + FREE_THREADED_AT) != 0;

  for (size_t i = 0; i < COUNT (layouts); i++)
    if (layouts[i].minor == minor && layouts[i].free_threaded == free_threaded)
      {
        python = layouts[i];
        for (Field each = 0; each < N_FIELDS; each++)
          if (python.published[each] != 0)
            python.at[each] = (int32_t) (peek (runtime + python.published[each]) % LARGEST_STRUCT);
        return true;
      }
  return false;
}
