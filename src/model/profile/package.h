/* What a source file's path says about the code in it. Paths may be full, or short as in py-spy's
 * SVG ("torch/nn/modules/module.py"). */
#pragma once

#include <glib.h>

/* The part of `file` below site-packages or the standard library's folder; else its base name, if
 * it is absolute. Points into `file`. */
const char *stk_file_shorten (const char *file);

/* Whether it belongs to the standard library or an installed package. */
gboolean stk_file_is_library (const char *file);

typedef enum
{
  STK_PACKAGE_UNKNOWN,
  STK_PACKAGE_STANDARD,
  STK_PACKAGE_COMMON,
  STK_PACKAGE_FRAMEWORK, /* it calls the user's handlers or tasks */
  STK_PACKAGE_NONE,      /* the file is not below site-packages */
} StkPackageKind;

StkPackageKind stk_file_get_package_kind (const char *file);

/* Whether a relative path begins with the folder of a well-known package. */
gboolean stk_file_is_in_known_package (const char *file);

/* The top-level package or module: "torch", "threading", "train". */
char *stk_file_dup_package (const char *file);

/* "work (app.py:7)", "work (app.py)" for line 0, or "work" without a file. */
char *stk_format_frame (const char *name, const char *file, guint32 line);
