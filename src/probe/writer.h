/* Writes the trace. A definition is written the first time that it is asked for. */
#pragma once

#include "probe/contract.h"

#include <stdbool.h>
#include <stddef.h>

typedef uint32_t Id;

/* Begins a chunk with START. All earlier ids are void. */
void writer_start (const uint64_t values[STK_N_START_VALUES]);
/* Changes at each START, so that kept ids can be told to be void. Never 0. */
uint32_t writer_segment (void);
/* Whether its definitions take so much memory that it should start afresh. */
bool writer_is_full (void);
/* Sends what was written as one chunk. */
void writer_flush (void);

void writer_record (StkTraceRecord type, const uint64_t *numbers, size_t count);
Id writer_define (StkTraceRecord type, const uint64_t *numbers, size_t count);
/* 0 for "". */
Id writer_text (const char *text);
/* `holder` is the tid of a thread in the target, or 0. */
Id writer_wait (const StkWaitAnswer *wait, int32_t holder);

#define WRITE(type, ...)                                                                           \
  writer_record (type, (uint64_t[]){ __VA_ARGS__ }, sizeof ((uint64_t[]){ __VA_ARGS__ }) / 8)
#define DEFINE(type, ...)                                                                          \
  writer_define (type, (uint64_t[]){ __VA_ARGS__ }, sizeof ((uint64_t[]){ __VA_ARGS__ }) / 8)
