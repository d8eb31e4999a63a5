#include "formats/input/decimal.h"

#include <math.h>

/* Far outside the range of a double, and far inside that of an int. */
#define MAX_EXPONENT 10000

static int
parse_exponent (const char *p, const char *end)
{
  gboolean negative = p < end && *p == '-';
  int value = 0;

  for (; p < end; p++)
    if (g_ascii_isdigit (*p))
      value = MIN (MAX_EXPONENT, value * 10 + (*p - '0'));
  return negative ? -value : value;
}

StkDecimal
stk_decimal_parse (const char *text, const char *end)
{
  StkDecimal number = { 0 };
  gboolean negative = *text == '-';
  gboolean in_fraction = FALSE;
  const char *p;

  for (p = text + negative; p < end && *p != 'e' && *p != 'E'; p++)
    {
      if (*p == '.')
        in_fraction = TRUE;
      else if (number.digits < G_MAXINT64 / 10)
        {
          number.digits = number.digits * 10 + (*p - '0');
          number.exponent -= in_fraction;
        }
      else
        number.exponent += !in_fraction;
    }

  if (p < end)
    number.exponent += parse_exponent (p + 1, end);
  if (negative)
    number.digits = -number.digits;
  return number;
}

double
stk_decimal_to_double (StkDecimal number)
{
  static const double powers[] = { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9 };

  if (number.exponent <= 0 && number.exponent > -(int) G_N_ELEMENTS (powers))
    return number.digits / powers[-number.exponent];
  if (number.exponent < 0)
    return number.digits / pow (10, -number.exponent);
  return number.digits * pow (10, number.exponent);
}

gint64
stk_decimal_scale (StkDecimal number, int decimals, gint64 fallback)
{
  gint64 value = number.digits;
  int shift = number.exponent + decimals;

  for (; shift > 0 && value != 0; shift--)
    if (__builtin_mul_overflow (value, 10, &value))
      return fallback;
  for (; shift < -1 && value != 0; shift++)
    value /= 10;
  return shift == -1 ? value / 10 + value % 10 / 5 : value;
}
