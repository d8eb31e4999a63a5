#pragma once

#include <sys/types.h>

/* `root` or the first of its descendants that runs Python; 0 if none does. Where the kernel does
 * not list children, `root` stands in for them. */
pid_t stk_find_python (pid_t root);
