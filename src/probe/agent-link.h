/* The probe's side of contract.h. It ends when the agent is gone. */
#pragma once

#include "probe/contract.h"

#include <stdbool.h>
#include <stddef.h>

bool link_receive_start (StkProbeStart *start, int files[STK_N_PROCESS_FILES]);
/* Calls `add` for each thread of the target that the agent has not named before. */
void link_ask_threads (void (*add) (const StkProbeThread *thread,
                                    const int files[STK_N_THREAD_FILES]));
/* Reads `fd` itself where the kernel allows that. */
bool link_read_guarded (int fd, StkProbeAsk ask, int32_t tid, char *text, size_t size);

/* These two never wait. */
bool link_send_query (const StkWaitQuery *query);
bool link_receive_answer (StkWaitAnswer *answer);
/* Until an answer is there, or the monotonic clock reaches `deadline`. */
void link_wait_for_answer (int64_t deadline);
/* Sleeps until `deadline`. False if the agent has asked to stop. */
bool link_sleep_until (int64_t deadline);
