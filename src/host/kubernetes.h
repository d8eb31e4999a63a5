/* Asks kubectl which pods a selector matches. */
#pragma once

#include "host/route.h"

/* The task gives a GPtrArray with a StkRoute for each running pod, at least one. */
void stk_kubernetes_find_pods (const StkRoute *source, StkPrompt prompt, GTask *task);
