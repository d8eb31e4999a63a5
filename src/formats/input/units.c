#include "formats/input/units.h"

double
stk_units_per_second (const char *name)
{
  static const struct
  {
    const char *name;
    double per_second;
  } units[] = {
    { "s", 1 },    { "seconds", 1 },        { "ms", 1e3 }, { "milliseconds", 1e3 },
    { "us", 1e6 }, { "microseconds", 1e6 }, { "µs", 1e6 }, { "μs", 1e6 },
    { "ns", 1e9 }, { "nanoseconds", 1e9 },
  };

  for (guint i = 0; name != NULL && i < G_N_ELEMENTS (units); i++)
    if (g_ascii_strcasecmp (name, units[i].name) == 0)
      return units[i].per_second;
  return 0;
}
