/* The few things needed from libhdf5. The file is read from memory, and nothing in it can lead to
 * another file. */
#pragma once

#include "formats/input/reader.h"

typedef struct StkHdf5 StkHdf5;

/* NULL if that stops the reader. libhdf5 is not thread-safe, so one file is open at a time. */
StkHdf5 *stk_hdf5_open (StkReader *reader);
void stk_hdf5_close (StkHdf5 *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (StkHdf5, stk_hdf5_close)

/* The paths of all groups and datasets, without a leading slash. */
const char *const *stk_hdf5_list (const StkHdf5 *self);

/* A dataset as gint64, double or strings. One that is absent gives an empty array, and so does
 * one that is unreadable, which stops the reader. */
GArray *stk_hdf5_read_integers (StkHdf5 *self, const char *group, const char *name);
GArray *stk_hdf5_read_doubles (StkHdf5 *self, const char *group, const char *name);
GPtrArray *stk_hdf5_read_strings (StkHdf5 *self, const char *group, const char *name);

/* Attributes. The root group is ".". */
double stk_hdf5_get_number (StkHdf5 *self, const char *group, const char *name, double fallback);
char *stk_hdf5_dup_string (StkHdf5 *self, const char *group, const char *name);
