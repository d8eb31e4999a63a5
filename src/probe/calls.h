/* A function that is written in C has no frame. Its name is in the bytecode that calls it. */
#pragma once

#include "probe/code.h"

/* The TEXT of what the instruction at `unit` calls, such as "recv"; 0 if that is not known. */
Id calls_find_name (Code *code, uint32_t unit);
