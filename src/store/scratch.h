/* Private folders in the user's cache, for copies that last only while they are open. */
#pragma once

#include <gio/gio.h>

/* The folder and all in it are removed when the last reference to this object goes. Blocks. */
GFile *stk_scratch_folder_new (GError **error);
