/* Finds the containers that run Python, in the pods that a selector matches. */
#pragma once

#include "host/transport/address.h"

/* The task gives a GPtrArray with a StkHostAddress for each container, at least one. */
void stk_kubernetes_find_containers (const StkHostAddress *source, StkPrompt prompt, GTask *task);
