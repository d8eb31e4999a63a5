/* Tells the user's code from libraries where a path alone misleads. */
#pragma once

#include "model/capture.h"

/* Where no code outside site-packages ran, the user's is each little-known package that Python was
 * started with, or that a server or task queue calls. Where none inside it ran, well-known packages
 * that share a folder are libraries, as after `pip install --target`. */
void stk_capture_find_own_code (StkCapture *self);
