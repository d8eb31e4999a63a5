/* The other end of a socket. For one thread at a time. */
#pragma once

#include "probe/contract.h"

#include <stdbool.h>
#include <sys/types.h>

/* Sets the answer's target and adds to its flags; with `find_peer`, also to its pids. */
void sockets_describe (int process, pid_t pid, ino_t inode, bool find_peer, StkWaitAnswer *answer);
/* Whether it is a TCP connection that the other end has closed. */
bool sockets_is_closed (int process, ino_t inode);
