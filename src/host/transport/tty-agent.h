/* Lets polkit ask for a password in the terminal, if there is one. pkexec can do that itself,
 * but in several versions of polkit it then refuses the right password. */
#pragma once

#include <gio/gio.h>

typedef struct StkTtyAgent StkTtyAgent;

/* Calls `ready` from the main loop once pkttyagent listens, or has failed. NULL, with no call,
 * where it can't be started. */
StkTtyAgent *stk_tty_agent_start (GSourceOnceFunc ready, gpointer user_data);
void stk_tty_agent_stop (StkTtyAgent *self);
