/* What the agent and the app say to each other on the agent's standard input and output.
 *
 * The agent first writes STK_GREETING. After that each message is a header and a body:
 *
 *   header:   u32 size of the body, u8 type, u32 id
 *   request:  the u64 values that its type asks for
 *   reply:    fields, each a u8 tag, a u32 size and that many bytes; a number is a u64
 *
 * Integers are little-endian. A reply has the id of its request. */
#pragma once

#include <stdint.h>

/* Any change to this file needs a new number. */
#define STK_PROTOCOL "stakeout-agent protocol 4"
#define STK_GREETING "\n" STK_PROTOCOL "\n"

enum
{
  STK_HEADER_SIZE = 9,
  STK_FIELD_HEADER_SIZE = 5,
  STK_MAX_REQUEST = 64,
  STK_MAX_REPLY = 1024 * 1024,
  STK_MAX_FIELD = 64 * 1024,
  STK_MAX_RUNS = 1024,
  STK_MAX_PID = 4 * 1024 * 1024,
  STK_MAX_RATE = 10000,
  STK_MAX_DURATION_MS = 7 * 24 * 3600 * 1000,
  STK_MAX_PATIENCE_MS = 600 * 1000,

  /* An agent that hears nothing for this long stops its runs: the connection may be dead. */
  STK_SILENCE_MS = 60 * 1000,
};

typedef enum
{
  STK_REQUEST_HELLO = 1, /* -> HOST */
  STK_REQUEST_PING,      /* -> DONE */
  STK_REQUEST_LIST,      /* since -> PROCESS..., HOST. Those that started earlier lack details. */
  STK_REQUEST_RECORD,    /* StkRunValue... -> STARTED, THREAD..., DATA..., DONE; or REFUSED */
  STK_REQUEST_DUMP,      /* the same, without STARTED */
  STK_REQUEST_STOP,      /* ends the run with this id early; has no reply of its own */
} StkRequestType;

/* What the agent can run. A request names one by its number, never by a path. */
typedef enum
{
  STK_PROGRAM_EXTERNAL, /* py-spy: it is no part of Stakeout, so the user installs it */
  STK_PROGRAM_PROBE,    /* its DATA is a trace without the magic, sent as it comes; no THREAD */
  STK_N_PROGRAMS,
} StkProgram;

typedef enum
{
  STK_VALUE_PID,
  STK_VALUE_START_TIME,
  STK_VALUE_FLAGS,
  STK_VALUE_RATE,
  STK_VALUE_DURATION_MS, /* 0 for "until stopped" */
  STK_VALUE_PATIENCE_MS, /* how long the program may take to attach, and to finish when told to */
  STK_VALUE_PROGRAM,
  STK_N_RUN_VALUES,
} StkRunValue;

typedef enum
{
  STK_RUN_BLOCKING = 1 << 0,     /* pause the target for each sample */
  STK_RUN_NATIVE = 1 << 1,       /* needs BLOCKING */
  STK_RUN_IDLE = 1 << 2,         /* record: include idle threads */
  STK_RUN_GIL = 1 << 3,          /* record: only the thread that holds the GIL */
  STK_RUN_SVG = 1 << 4,          /* record: py-spy's flame graph, with --threads; else speedscope */
  STK_RUN_LOCALS = 1 << 5,       /* dump */
  STK_RUN_SUBPROCESSES = 1 << 6, /* record: a command with all its processes; see spare.h */
  STK_RUN_CLOCKS_ONLY = 1 << 7,  /* record: no sampler, only the THREAD replies */
  STK_RUN_SEGMENTS = 1 << 8,     /* record: the probe's trace starts afresh every few seconds */
} StkRunFlags;

typedef enum
{
  STK_REPLY_HOST = 1,
  STK_REPLY_PROCESS,
  STK_REPLY_STARTED,
  STK_REPLY_THREAD,
  STK_REPLY_DATA,
  STK_REPLY_DONE,
  STK_REPLY_REFUSED,
} StkReplyType;

typedef enum
{
  STK_REFUSED_MALFORMED = 1, /* the agent exits after this one */
  STK_REFUSED_RANGE,
  STK_REFUSED_BUSY,
  STK_REFUSED_GONE, /* no process has that pid and start time */
  STK_REFUSED_NO_PROGRAM,
  STK_REFUSED_UNTRUSTED,
  STK_REFUSED_SYSTEM,
} StkRefusal;

/* Numbers are marked; the rest is text as the kernel or a program gave it. */
typedef enum
{
  /* HOST */
  STK_TAG_HOSTNAME = 1,
  STK_TAG_BOOT_ID,
  STK_TAG_PID_NAMESPACE,
  STK_TAG_OWN_STATUS,
  STK_TAG_OWN_USER,
  STK_TAG_OWN_PATH,
  STK_TAG_YAMA,
  STK_TAG_CLOCK,     /* number: microseconds since 1970 */
  STK_TAG_UPTIME,    /* number: microseconds */
  STK_TAG_TICKS,     /* number: per second */
  STK_TAG_PAGE_SIZE, /* number */
  STK_TAG_SAMPLER,   /* number: a StkProgram. It repeats; the next five describe it. */
  STK_TAG_SAMPLER_PATH,
  STK_TAG_SAMPLER_VERSION, /* what it printed for --version */
  STK_TAG_SAMPLER_BROKEN,  /* empty: it could not be started */
  STK_TAG_UNTRUSTED, /* a path through which a third user could change it; empty if there is no
                        telling */
  STK_TAG_ROOT_ONLY, /* empty: only root can change it and the agent */

  /* PROCESS; the first two also in THREAD */
  STK_TAG_STAT = 32,
  STK_TAG_STATUS,
  STK_TAG_CMDLINE,
  STK_TAG_USER,
  STK_TAG_EXE,
  STK_TAG_CWD,
  STK_TAG_CGROUP,
  STK_TAG_ENVIRONMENT, /* the allowed variables, each ending in a zero byte */
  STK_TAG_LIBPYTHON,
  STK_TAG_PACKAGE_DIR, /* repeats */
  STK_TAG_PROGRAM,
  STK_TAG_PREFIX, /* repeats; the next two describe it */
  STK_TAG_PYVENV,
  STK_TAG_CONDA_META, /* empty */
  STK_TAG_ATTACHABLE, /* empty: Yama makes an exception for it */

  /* THREAD */
  STK_TAG_SCHEDSTAT = 64,
  STK_TAG_WCHAN,
  STK_TAG_AFTER, /* empty: read at the end of the run, not at its start */

  /* DATA, DONE, REFUSED */
  STK_TAG_DATA = 96,
  STK_TAG_WAIT_STATUS, /* number */
  STK_TAG_STDOUT,
  STK_TAG_STDERR,
  STK_TAG_SAMPLED,       /* number: microseconds */
  STK_TAG_KILLED,        /* empty: the program outlasted the patience */
  STK_TAG_TARGET_EXITED, /* empty */
  STK_TAG_REFUSAL,       /* number: StkRefusal */
  STK_TAG_DETAIL,
  STK_TAG_TARGET_STATUS, /* number: the wait status of a target that has ended */
} StkTag;

static inline uint64_t
stk_wire_get (const uint8_t *bytes, int size)
{
  uint64_t value = 0;

  for (int i = 0; i < size; i++)
    value |= (uint64_t) bytes[i] << (8 * i);
  return value;
}

static inline void
stk_wire_put (uint8_t *bytes, int size, uint64_t value)
{
  for (int i = 0; i < size; i++)
    bytes[i] = (uint8_t) (value >> (8 * i));
}
