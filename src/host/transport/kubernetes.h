/* Asks kubectl which pods a selector matches. */
#pragma once

#include "host/transport/address.h"

/* The task gives a GPtrArray with a StkHostAddress for each running pod, at least one. */
void stk_kubernetes_find_pods (const StkHostAddress *source, StkPrompt prompt, GTask *task);
