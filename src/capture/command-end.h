#pragma once

#include "report/writer.h"

/* Translated lines on how a recorded command ended, or that it runs on, and on what is missing from
 * its samples. */
char *stk_command_describe_end (const StkDraft *draft);
