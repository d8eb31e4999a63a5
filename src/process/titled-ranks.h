/* The ranks of vLLM and SGLang, which are known only by their titles: "VLLM::Worker_PP1_TP0". */
#pragma once

#include "process/kin.h"

/* Sets the `rank` and `server` of each such StkKin, and takes the rank from the rest of a server.
 */
void stk_titled_ranks_apply (GPtrArray *all);
