/* Lends the terminal to a child that asks a question, as a shell would. The child has a process
 * group of its own, so the signals that are sent to the app's do not end it. */
#pragma once

#include <gio/gio.h>

/* Whether the app is in the foreground of a terminal. */
gboolean stk_terminal_is_ours (void);

/* Whether a child has it now. */
gboolean stk_terminal_is_lent (void);

/* `process` leads a process group. The kernel stops it when it turns to the terminal, and it then
 * gets that, after any other child that has it. */
void stk_terminal_offer (GSubprocess *process);

/* It has no more questions. Does nothing for a process that had no offer. */
void stk_terminal_take_back (GSubprocess *process);
