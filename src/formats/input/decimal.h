/* Decimal numbers, read the same in every locale. They keep more digits than a double, which
 * cannot hold a Unix time to the nanosecond. */
#pragma once

#include <glib.h>

/* digits * 10^exponent */
typedef struct
{
  gint64 digits;
  int exponent;
} StkDecimal;

/* The text is a number as JSON spells it. */
StkDecimal stk_decimal_parse (const char *text, const char *end);

double stk_decimal_to_double (StkDecimal number);

/* The number times 10^`decimals`, rounded; `fallback` if that does not fit. */
gint64 stk_decimal_scale (StkDecimal number, int decimals, gint64 fallback);
