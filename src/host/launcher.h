/* Starts programs on the user's machine, which from a Flatpak means outside the sandbox. */
#pragma once

#include <gio/gio.h>

/* Spawns `argv` with `launcher`, whose flags, descriptors and child setup apply. `folder` and
 * `environment` (NAME=VALUE, to add) may be NULL. Paths are the host's: see stk_path_on_host(), and
 * StkHostInfo.py_spy of the local host.
 *
 * In a Flatpak the GSubprocess is flatpak-spawn, which passes on signals and the exit status; the
 * program has another pid, gets only descriptors 0 to `last_fd`, and ends with the app. */
GSubprocess *stk_launcher_spawn (GSubprocessLauncher *launcher, const char *const *argv,
                                 const char *folder, const char *const *environment, int last_fd,
                                 GError **error);
