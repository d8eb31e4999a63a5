#pragma once

#include <glib.h>

int LLVMFuzzerTestOneInput (const guint8 *bytes, size_t size);
