/* Starts programs on the user's machine, which from a Flatpak means outside the sandbox. They get
 * the environment that Stakeout was started with. */
#pragma once

#include <gio/gio.h>

/* Spawns `argv` with `launcher`, whose flags, descriptors and child setup apply. `folder` (NULL for
 * the one that Stakeout was started in) and `environment` (NAME=VALUE, to add) may be NULL. Paths
 * are the host's: see stk_path_on_host(), and StkHostInfo.programs of the local host.
 *
 * In a Flatpak the GSubprocess is flatpak-spawn, which passes on signals and the exit status; the
 * program has another pid, and gets only descriptors 0 to `last_fd`. One with a `folder` is a
 * command of the user's, and is interrupted when the sandbox ends. Before Flatpak 1.16, Ctrl-C also
 * cuts the way out: flatpak-spawn then exits with 0, and the program may still be running. */
GSubprocess *stk_launcher_spawn (GSubprocessLauncher *launcher, const char *const *argv,
                                 const char *folder, const char *const *environment, int last_fd,
                                 GError **error);

/* In a Flatpak, starts in `to` what is asked to start in `from`: the sandbox cannot enter `to`. */
void stk_launcher_redirect_folder (const char *from, const char *to);
