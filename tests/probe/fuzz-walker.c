/* Walks the memory of the parked Python whose pid is in STAKEOUT_FUZZ_PID. An input is a list of
 * words to corrupt on the way, so that even a short one reaches deep into a real interpreter. */

#include "probe/agent-link.h"
#include "probe/environment.h"
#include "probe/greenlets.h"
#include "probe/locks.h"
#include "probe/sample.h"
#include "probe/symbols.h"
#include "probe/task-groups.h"
#include "probe/tasks.h"
#include "probe/util.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_PATCHES 32
#define N_REMEMBERED 256

typedef enum
{
  PATCH_SET,
  PATCH_ADD,
  PATCH_EARLIER_VALUE, /* these two make cycles, and objects of the wrong type */
  PATCH_EARLIER_ADDRESS,
  N_PATCH_KINDS,
} PatchKind;

typedef struct
{
  uint32_t read; /* which of the walk's reads it hits first */
  uint8_t kind;
  uint64_t operand;
} __attribute__ ((packed)) Patch;

typedef struct
{
  Address address;
  uint64_t value;
} Word;

static int process;
static Patch patches[MAX_PATCHES];
static Word corrupted[MAX_PATCHES];
static size_t n_patches;
static Word earlier[N_REMEMBERED];
static uint64_t n_reads;
static uint64_t n_sound_reads;

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static uint64_t
apply (const Patch *patch, uint64_t value)
{
  const Word *other = &earlier[(n_reads - patch->operand) % N_REMEMBERED];

  switch (patch->kind % N_PATCH_KINDS)
    {
    case PATCH_SET:
      return patch->operand;
    case PATCH_ADD:
      return value + (int8_t) patch->operand;
    case PATCH_EARLIER_VALUE:
      return other->value;
    default:
      return other->address;
    }
}

static uint64_t
corrupt (Address address, uint64_t value)
{
  for (size_t i = 0; i < n_patches; i++)
    {
      if (patches[i].read == n_reads)
        corrupted[i] = (Word){ address, apply (&patches[i], value) };
      if (corrupted[i].address == address && address != 0)
        value = corrupted[i].value;
    }
  earlier[n_reads++ % N_REMEMBERED] = (Word){ address, value };
  return value;
}

#define WRAP(type, name)                                                                           \
  type __real_##name (Address address);                                                            \
  type __wrap_##name (Address address);                                                            \
  type __wrap_##name (Address address) { return (type) corrupt (address, __real_##name (address)); }

WRAP (uint64_t, peek)
WRAP (int32_t, peek_int)
WRAP (uint8_t, peek_byte)

/* There is no agent. */

void
link_ask_threads (void (*add) (const StkProbeThread *thread, const int files[STK_N_THREAD_FILES]))
{
  DIR *tasks = threads.count == 0 ? fdopendir (openat (process, "task", O_RDONLY)) : NULL;

  for (const struct dirent *entry; tasks != NULL && (entry = readdir (tasks)) != NULL;)
    if (entry->d_name[0] != '.')
      {
        int task = openat (dirfd (tasks), entry->d_name, O_PATH);
        int32_t tid = (int32_t) strtol (entry->d_name, NULL, 10);

        add (&(StkProbeThread){ tid, tid },
             (int[]){ openat (task, "syscall", O_RDONLY), openat (task, "schedstat", O_RDONLY),
                      openat (task, "sched", O_RDONLY), openat (task, "stat", O_RDONLY) });
      }
  if (tasks != NULL)
    closedir (tasks);
}

bool
link_read_guarded (int fd, StkProbeAsk ask, int32_t tid, char *text, size_t size)
{
  return read_proc (fd, text, size);
}

bool
link_send_query (const StkWaitQuery *query)
{
  return false;
}

bool
link_receive_answer (StkWaitAnswer *answer)
{
  return false;
}

void
link_wait_for_answer (int64_t deadline)
{
}

static bool
walk (void)
{
  n_reads = 0;
  code_forget_all ();
  writer_start ((uint64_t[STK_N_START_VALUES]){ 0 });
  if (runtime_find () != STK_PROBE_EXIT_DONE)
    return false;
  code_begin_tick ();
  runtime_refresh ();
  threads_find_states (true);
  sample_all (true);
  locks_find_holders (now_ns () + NANOSECONDS / 10);
  sample_write_tick (0, 1);
  environment_write ();
  tasks_find (now_ns () + NANOSECONDS / 10);
  greenlets_find (now_ns () + NANOSECONDS / 10);
  task_groups_write ();
  return true;
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  char path[64];

  snprintf (path, sizeof path, "/proc/%s", getenv ("STAKEOUT_FUZZ_PID"));
  process = open (path, O_PATH);
  threads.pid = (int32_t) strtol (path + strlen ("/proc/"), NULL, 10);
  memory_open (openat (process, "mem", O_RDONLY));
  symbols_open (openat (process, "maps", O_RDONLY));
  threads_list ();
  if (!walk () || threads.items[0]->sample.stack == 0)
    abort ();
  n_sound_reads = n_reads;
  return 0;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  n_patches = MIN (size / sizeof (Patch), MAX_PATCHES);
  memset (corrupted, 0, sizeof corrupted);
  for (size_t i = 0; i < n_patches; i++)
    {
      memcpy (&patches[i], data + i * sizeof (Patch), sizeof (Patch));
      patches[i].read %= n_sound_reads;
    }
  walk ();
  return 0;
}
