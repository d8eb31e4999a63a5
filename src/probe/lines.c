#include "probe/lines.h"

/* The forms of an entry from 3.11 on. Below ONE_LINE, the line stays. */
enum
{
  FORM_ONE_LINE = 10,
  FORM_NO_COLUMNS = 13,
  FORM_LONG = 14,
};

#define NO_LINE (-128)

typedef struct
{
  uint32_t *lines;
  uint32_t n_units;
  uint32_t n_filled;
  uint32_t line;
} Filler;

static void
fill (Filler *self, uint32_t count)
{
  while (count-- > 0 && self->n_filled < self->n_units)
    self->lines[self->n_filled++] = self->line;
}

/* Six bits a byte, the lowest first; bit 6 says that more follow. The lowest bit is the sign. */
static uint32_t
read_signed (const uint8_t *table, size_t size, size_t at)
{
  uint32_t value = 0;

  for (int shift = 0; at < size && shift < 30; shift += 6)
    {
      value |= (uint32_t) (table[at] & 63) << shift;
      if (!(table[at++] & 64))
        break;
    }
  return value % 2 == 1 ? -(value / 2) : value / 2;
}

/* Only the first byte of an entry has its top bit set. */
static void
decode_locations (Filler *filler, const uint8_t *table, size_t size)
{
  for (size_t at = 0; at < size; at++)
    {
      int form = table[at] >> 3 & 15;

      if (!(table[at] & 128))
        continue;
      if (form == FORM_NO_COLUMNS || form == FORM_LONG)
        filler->line += read_signed (table, size, at + 1);
      else if (form >= FORM_ONE_LINE && form < FORM_NO_COLUMNS)
        filler->line += form - FORM_ONE_LINE;
      fill (filler, (table[at] & 7) + 1);
    }
}

/* Pairs of a length in bytes and a change of line, which 3.9 applies after the length. */
static void
decode_pairs (Filler *filler, int minor, const uint8_t *table, size_t size)
{
  uint32_t n_bytes = 0;

  for (size_t at = 0; at + 1 < size; at += 2)
    {
      int change = table[at + 1] < 128 ? table[at + 1] : table[at + 1] - 256;

      if (minor == 10 && change != NO_LINE)
        filler->line += change;
      n_bytes += table[at];
      fill (filler, n_bytes / 2);
      n_bytes %= 2;
      if (minor == 9)
        filler->line += change;
    }
}

void
lines_decode (int minor, const uint8_t *table, size_t size, uint32_t first_line, uint32_t *lines,
              uint32_t n_units)
{
  Filler filler = { lines, n_units, 0, first_line };

  if (minor >= 11)
    decode_locations (&filler, table, size);
  else
    decode_pairs (&filler, minor, table, size);
  fill (&filler, n_units);
}
