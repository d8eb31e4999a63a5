/* Reads inside a folder that someone else may have made: no link out of it is followed, and nothing
 * but regular files is opened. */
#pragma once

#include "base/json.h"

#include <gio/gio.h>

/* The GFileInfo (name, type, size) of what is in `folder`, in natural order. A link is described as
 * its target if that is a regular file below `root`. */
GPtrArray *stk_files_list (GFile *root, GFile *folder, GCancellable *cancellable, GError **error);

/* Whether it is or holds a profile, or cannot be searched to tell. For what is not going to be
 * read. */
gboolean stk_files_may_hold_samples (GFile *file, GFileInfo *info, GCancellable *cancellable);

/* By its name: packed in a way that Stakeout does not unpack. */
gboolean stk_files_is_archive (const char *name);

/* Fails, with the reason, unless `info` describes a regular file. */
gboolean stk_files_check_regular (GFileInfo *info, const char *name, GError **error);

/* `path` is relative to `root`. */
GBytes *stk_files_load (GFile *root, const char *path, GCancellable *cancellable, GError **error);

/* The same, but a file that is too large gives its start and sets `has_more`. */
GBytes *stk_files_load_start (GFile *root, const char *path, gboolean *has_more,
                              GCancellable *cancellable, GError **error);

/* A JSON object that is not needed to open the folder; NULL if it cannot be read. */
JsonNode *stk_files_load_object (GFile *root, const char *path);

/* An empty array of GFile, in which NULL stands for standard input. */
GPtrArray *stk_files_new (void);

/* Such an array from paths, URIs and "-". */
GPtrArray *stk_files_for_arguments (const char *const *arguments);

/* As opposed to JSON, the other thing that py-spy writes. */
gboolean stk_files_is_svg (GBytes *bytes);
