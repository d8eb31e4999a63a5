/* CPython's three formats for the lines of a code object. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Fills in the line of each code unit. One without a line of its own gets the one before. */
void lines_decode (int minor, const uint8_t *table, size_t size, uint32_t first_line,
                   uint32_t *lines, uint32_t n_units);
