/* Finds Stakeout's own files from the running program's path, so that a build folder and an
 * installation under any prefix both work, also after being moved. */
#pragma once

#include <glib.h>

/* A helper program: LIBEXECDIR/name, or BUILD/src/name. */
char *stk_path_libexec (const char *name);

/* A data file: DATADIR/stakeout/name, or BUILD/data/name. */
char *stk_path_data (const char *name);

/* The folder of the compiled settings schema. */
char *stk_path_schemas (void);

char *stk_path_locale (void);

/* The path under which the host sees one of the paths above. Outside a Flatpak it is the same. */
char *stk_path_on_host (const char *path);
char *stk_path_libexec_on_host (const char *name);

gboolean stk_in_flatpak (void);

/* A value from Flatpak's description of the sandbox, or NULL. */
char *stk_flatpak_dup_info (const char *group, const char *key);
