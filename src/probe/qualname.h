/* Before 3.11, only a function knows its class, and a frame leads only to the function's code. */
#pragma once

#include "probe/code.h"

/* Sets the qualified name of a method, if a class of `first_argument` has it. */
void qualname_find (Code *code, Address first_argument);
