/* The symbols that `samply record --unstable-presymbolicate` saves beside a profile. */
#pragma once

#include "formats/input/reader.h"

typedef struct StkSymbols StkSymbols;

/* Those beside the file of `reader`. NULL if there are none, or, with a warning, if they are
 * damaged. */
StkSymbols *stk_symbols_find (StkReader *reader);

/* NULL if `reader` fails. */
StkSymbols *stk_symbols_read (StkReader *reader);
void stk_symbols_free (StkSymbols *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkSymbols, stk_symbols_free)

/* NULL if unknown. `address` is relative to the library. */
const char *stk_symbols_look_up (const StkSymbols *self, const char *debug_name, gint64 address);
