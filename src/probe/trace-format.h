/* The trace that the probe writes. docs/report-format.md describes each record's numbers.
 *
 * A trace is STK_TRACE_MAGIC, then chunks: a little-endian u32 size, and that many bytes of
 * records. A record is its type, its size and its body. Every number but a chunk's size is LEB128.
 */
#pragma once

#define STK_TRACE_MAGIC "stakeout-trace 1\n"
/* Not a variable of the process: the index that torch.multiprocessing.spawn gave it. */
#define STK_SPAWN_INDEX "spawn index"

enum
{
  STK_TRACE_CHUNK_HEADER = 4,
  STK_TRACE_MAX_CHUNK = 16 * 1024 * 1024,
  STK_TRACE_MAX_DEPTH = 4096,
  STK_TRACE_MAX_PEERS = 8,
};

/* Those from TEXT to THREAD define things. Each type numbers its own from 1, and 0 means none. */
typedef enum
{
  STK_TRACE_START = 1, /* begins a chunk, and forgets all earlier definitions */
  STK_TRACE_TEXT,
  STK_TRACE_FUNCTION,
  STK_TRACE_STACK,
  STK_TRACE_WAIT,
  STK_TRACE_SAMPLE,
  STK_TRACE_THREAD,
  STK_TRACE_TICK,
  STK_TRACE_COUNTERS,
  STK_TRACE_CLOCKS,
  STK_TRACE_SNAPSHOT,
  STK_TRACE_TASKS,
  STK_TRACE_VARIABLE,
  STK_TRACE_BACKLOG,
  STK_TRACE_TASKS_CUT,
  STK_TRACE_UNREAD_THREADS,
  STK_N_TRACE_RECORDS,
} StkTraceRecord;

/* The numbers of START. */
typedef enum
{
  STK_START_TIME,  /* microseconds since the run began */
  STK_START_CLOCK, /* microseconds since 1970 */
  STK_START_RATE,
  STK_START_PYTHON, /* 313 for 3.13 */
  STK_START_FLAGS,
  STK_START_CORES,        /* that the process may run on */
  STK_START_CPU_QUOTA,    /* thousandths of a core; 0 without one */
  STK_START_MEMORY_LIMIT, /* bytes; 0 without one */
  STK_N_START_VALUES,
} StkTraceStartValue;

enum
{
  STK_START_FREE_THREADED = 1 << 0,
  STK_START_FORKED = 1 << 1, /* and it has not called exec since */
};

enum
{
  STK_FUNCTION_IS_COROUTINE = 1 << 0,
};

typedef enum
{
  STK_STATE_UNKNOWN,
  STK_STATE_RUNNING,
  STK_STATE_QUEUED, /* for a CPU core */
  STK_STATE_GIL,
  STK_STATE_GC,
  STK_STATE_WAITING,
  STK_STATE_STOPPED,
  STK_N_STATES,
} StkState;

typedef enum
{
  STK_SAMPLE_TIMED = 1 << 0, /* the wait ends by itself */
  STK_SAMPLE_HOLDS_GIL = 1 << 1,
  STK_SAMPLE_TORN = 1 << 2, /* its innermost frames changed while they were read, and are missing */
} StkSampleFlags;

typedef enum
{
  STK_WAIT_UNKNOWN,
  STK_WAIT_SOCKET,
  STK_WAIT_PIPE,
  STK_WAIT_FILE,
  STK_WAIT_FILE_LOCK,
  STK_WAIT_LOCK,
  STK_WAIT_CHILD,
  STK_WAIT_SLEEP,
  STK_WAIT_POLL,
  STK_N_WAIT_KINDS,
} StkWaitKind;

typedef enum
{
  STK_WAIT_WRITING = 1 << 0,   /* for room, not for data */
  STK_WAIT_LISTENING = 1 << 1, /* for connections, or for input from a terminal */
  STK_WAIT_ACCEPTED = 1 << 2,  /* on a connection that a client opened */
  STK_WAIT_CLOSED = 1 << 3,    /* the other end has closed it */
  STK_WAIT_PEER_STOPPED = 1 << 4,
  STK_WAIT_PEER_RUNS = 1 << 5,
  STK_WAIT_PEER_WRITES =
      1 << 6,                /* the peer is blocked on a full pipe that this process could read */
  STK_WAIT_JOIN = 1 << 7,    /* for the holder to end */
  STK_WAIT_OUTSIDE = 1 << 8, /* among other things, on a network connection */
  STK_WAIT_PEER_IS_CHILD = 1 << 9,
  STK_WAIT_PEER_READS =
      1 << 10, /* the peer is blocked on an empty pipe that this process could write */
} StkWaitFlags;

enum
{
  STK_THREAD_IS_MAIN = 1 << 0,
  STK_THREAD_IS_DAEMON = 1 << 1,
};

/* The numbers of COUNTERS. All but the first three are totals since the process started. */
typedef enum
{
  STK_COUNTER_RESIDENT,     /* bytes */
  STK_COUNTER_GROUP_MEMORY, /* bytes that its control group uses, without the page cache */
  STK_COUNTER_THREADS,
  STK_COUNTER_CPU, /* microseconds */
  STK_COUNTER_QUEUED,
  STK_COUNTER_THROTTLED,
  STK_COUNTER_READ, /* bytes */
  STK_COUNTER_WRITTEN,
  STK_N_COUNTERS,
} StkCounter;

typedef enum
{
  STK_TASK_ASYNCIO,
  STK_TASK_GREENLET,
} StkTaskKind;

typedef enum
{
  STK_TASK_READY = 1 << 0,     /* it could run, and waits only for its turn */
  STK_TASK_ACQUIRING = 1 << 1, /* it is in the acquire() of a lock that has no frame */
  STK_TASK_IN_LOCK =
      1 << 2, /* it is in an `async with` of one of asyncio's locks, or entering one */
} StkTaskFlags;
