/* Who holds the Python lock that a thread waits for, or which thread it joins. */
#pragma once

/* Completes the samples of the threads that wait for one. */
void locks_find_holders (void);
