/* Precompiled, because most of a file's build time goes into these. clang-tidy does without, and
 * so notices a file that lacks an include of its own. */

#ifndef __clang_analyzer__
#include <gio/gio.h>
#include <json-glib/json-glib.h>
#endif
