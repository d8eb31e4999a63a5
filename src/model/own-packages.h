/* A program that was installed with pip lies among its libraries, so its path does not tell. */
#pragma once

#include "model/capture.h"

/* Where no code outside installed packages ran, counts as the user's own each little-known package
 * that Python was started with, or that a server or task queue calls. */
void stk_capture_find_own_packages (StkCapture *self);
