/* Stands in for scope-hdf5.c in a build without libhdf5. */
#include "config.h"

#include "formats/readers/readers.h"

#include <glib/gi18n.h>

void
stk_read_scope_hdf5 (StkReader *reader)
{
  stk_reader_stop (reader, STK_FORMAT_ERROR_UNSUPPORTED,
                   _ ("This build of Stakeout cannot read HDF5. Export the run from scope-profiler "
                      "as JSON."));
}
