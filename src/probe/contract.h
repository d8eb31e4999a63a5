/* What the agent and the probe say to each other. The probe can open nothing, so the agent passes
 * it read-only descriptors and looks things up for it. It writes its trace to standard output, and
 * stops when standard input ends. */
#pragma once

#include "probe/trace-format.h"

#include <stdint.h>

/* The probe and the agent are always built and copied together. */
#define STK_PROBE_VERSION "stakeout-probe 1"

enum
{
  STK_PROBE_FD_QUICK = 3, /* a socket: StkProbeStart, then requests that the probe waits for */
  STK_PROBE_FD_SLOW,      /* a socket: StkWaitQuery and StkWaitAnswer */
};

typedef enum
{
  STK_PROBE_EXIT_DONE,
  STK_PROBE_EXIT_FAILED,
  STK_PROBE_EXIT_USAGE,
  STK_PROBE_EXIT_NOT_PYTHON,
  STK_PROBE_EXIT_UNSUPPORTED,
  STK_PROBE_EXIT_GONE,   /* the target ended, or called exec */
  STK_PROBE_EXIT_DENIED, /* given by the agent, which could not open the target's memory */
} StkProbeExit;

/* The descriptors that come with StkProbeStart; /dev/null stands in for one that is missing. */
typedef enum
{
  STK_FILE_MEMORY,
  STK_FILE_MAPS,
  STK_FILE_STAT,
  STK_FILE_IO,
  STK_FILE_GROUP_CPU,    /* cpu.stat */
  STK_FILE_GROUP_MEMORY, /* memory.stat */
  STK_N_PROCESS_FILES,
} StkProcessFile;

typedef struct
{
  int64_t origin; /* CLOCK_MONOTONIC, in nanoseconds, when the run began */
  uint64_t memory_limit;
  uint32_t cpu_quota;
  uint32_t cores;
  uint32_t rate; /* 0 for one snapshot */
  int32_t pid;
  uint32_t
      segment_seconds; /* how often the trace starts afresh, so that older parts can go; or 0 */
} StkProbeStart;

typedef enum
{
  STK_ASK_THREADS, /* -> a StkProbeThread for each that is new, then one with tid 0 */
  /* The kernel checks the reader of these two at each read, and may trust only the agent. */
  STK_ASK_SYSCALL, /* -> the text of that file, with a final zero byte */
  STK_ASK_IO,
} StkProbeAsk;

typedef struct
{
  uint32_t ask;
  int32_t tid;
} StkProbeRequest;

typedef enum
{
  STK_FILE_THREAD_SYSCALL,
  STK_FILE_THREAD_SCHEDSTAT,
  STK_FILE_THREAD_SCHED,
  STK_FILE_THREAD_STAT,
  STK_N_THREAD_FILES,
} StkThreadFile;

/* It comes without its files if either side has run out of descriptors. */
typedef struct
{
  int32_t tid;
  int32_t own_tid; /* as the process itself sees it */
} StkProbeThread;

typedef enum
{
  STK_QUERY_READ, /* of descriptors */
  STK_QUERY_WRITE,
  STK_QUERY_EPOLL,
  STK_QUERY_FILE_LOCK,
  STK_QUERY_CHILD,  /* of a pid as the process sees it, or of any child for 0 or less */
  STK_QUERY_CLOSED, /* a connection of the process that its peer has closed */
} StkQueryKind;

#define STK_MAX_QUERY_VALUES 16

typedef struct
{
  uint32_t serial;
  uint32_t kind;
  uint32_t n_values;
  int32_t values[STK_MAX_QUERY_VALUES];
} StkWaitQuery;

typedef struct
{
  uint32_t serial;
  uint32_t kind; /* StkWaitKind */
  uint32_t flags;
  uint32_t n_pids;
  int32_t pids[STK_TRACE_MAX_PEERS];
  char peer[32]; /* the name of the first of them */
  char target[256];
} StkWaitAnswer;
