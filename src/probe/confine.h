/* The probe parses memory that the target controls, so it must hold nothing worth having. */
#pragma once

#include <stdbool.h>

/* Gives up root and all system calls but a few. False where the kernel has no seccomp; the probe
 * then keeps no privilege at all. */
bool confine (void);
