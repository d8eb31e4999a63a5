/* For sorting. */
#pragma once

/* -1, 0 or 1. Not for 64-bit integers, which a double cannot tell apart. */
static inline int
stk_compare_numbers (double a, double b)
{
  return (a > b) - (a < b);
}
