/* A line of processes between the agent and the keeper, each of which can become a sampler that is
 * the command's ancestor. See agent/spare.h. */
#pragma once

/* Returns only in the last descendant, which is no spare. `orders` is their end of the socket. */
void spares_start (int orders, int count);
