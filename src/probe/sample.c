#include "probe/sample.h"

#include "probe/agent-link.h"
#include "probe/calls.h"
#include "probe/cores.h"
#include "probe/environment.h"
#include "probe/objects.h"
#include "probe/util.h"
#include "probe/waits.h"

#include <stdlib.h>
#include <string.h>

/* A woken thread's clocks stand still until it gets a core. So for this many ticks after it last
 * ran, its system call is read as well. */
#define WARM_TICKS 20
/* A look at an idle thread costs a system call, so where there are many they take turns. Those that
 * have run lately will soon run again, and get more turns than the dormant. */
#define RESTING_CHECKS_PER_TICK 64
#define DORMANT_CHECKS_PER_TICK 20
#define QUIET_CHECKS_PER_TICK 5 /* of the dormant, while no GIL changes hands */
#define DORMANT_TICKS 3000
/* A name is often set just after the thread has started. */
#define NAME_TICKS 64

static Stack stack;

/* The letter in /proc/PID/stat, or 0. */
static char
read_letter (const Thread *thread)
{
  char text[128];
  const char *name_end;

  read_proc (thread->files[STK_FILE_THREAD_STAT], text, sizeof text);
  name_end = strrchr (text, ')');
  return name_end != NULL && name_end[1] != '\0' ? name_end[2] : '\0';
}

static Syscall
read_syscall (const Thread *thread)
{
  char text[192];
  Syscall call;

  if (!link_read_guarded (thread->files[STK_FILE_THREAD_SYSCALL], STK_ASK_SYSCALL, thread->tid,
                          text, sizeof text))
    return (Syscall){ .blocked = read_letter (thread) != 'R', .number = -1 };
  call = syscall_parse (text);
  if (syscall_is_restarted (&call) && thread->syscall.blocked
      && call.arguments[0] == thread->syscall.arguments[0])
    return thread->syscall;
  return call;
}

/* The threading module also lists threads that it did not start, such as a server's own. */
static Address
find_listed_thread (const Thread *thread)
{
  static Address interpreter, listed;
  const Interpreter *own = runtime_get_interpreter (thread->states[0].interpreter);

  if (own == NULL)
    return 0;
  if (own->address != interpreter || listed == 0)
    listed = runtime_find_global (own, "threading", "_active");
  interpreter = own->address;
  return dict_get_by_number (listed, thread->states[0].pthread);
}

/* That module starts each of its threads in a method of the Thread object. */
static void
read_name (Thread *thread, bool force)
{
  const Frame *root = stack.depth > 0 ? &stack.frames[stack.depth - 1] : NULL;
  bool is_main = thread->tid == threads.pid;
  char name[MAX_NAME];
  Address object;

  if (!is_main && root != NULL && strcmp (root->code->name, "_bootstrap") == 0)
    object = frame_get_local (root, 0);
  else if (force || (thread->name == NULL && (is_main || root != NULL)))
    object = find_listed_thread (thread);
  else
    return;
  if (string_read (object_get_attribute (object, "_name"), name)[0] == '\0' && is_main)
    strcpy (name, "MainThread");
  thread->daemon = !is_main && int_read (object_get_attribute (object, "_daemonic")) != 0;
  if (thread->name != NULL && strcmp (thread->name, name) == 0)
    return;
  free (thread->name);
  thread->name = strcpy (allocate (strlen (name)), name);
  thread->id = 0;
}

/* The interpreter whose GIL it holds, as of now. A free-threaded one has no holder. */
static const Interpreter *
find_running_interpreter (const Thread *thread, bool *holds_gil)
{
  for (size_t i = thread->n_states; i-- > 0;)
    {
      Interpreter *interpreter = runtime_get_interpreter (thread->states[i].interpreter);

      if (interpreter == NULL)
        continue;
      runtime_refresh_interpreter (interpreter);
      *holds_gil = interpreter->gil_locked && interpreter->gil_holder == thread->states[i].address;
      if (*holds_gil || python.free_threaded)
        return interpreter;
    }
  return NULL;
}

static StkState
find_state (Thread *thread, const Interpreter *interpreter)
{
  StkState before = thread->sample.state;
  bool collecting = interpreter != NULL && interpreter->collecting;
  char letter;

  if (!thread->syscall.blocked)
    return cores_is_queued (thread) ? STK_STATE_QUEUED
           : collecting             ? STK_STATE_GC
                                    : STK_STATE_RUNNING;
  if (thread->blocking.futex != 0 && runtime_is_gil (thread->blocking.futex))
    return STK_STATE_GIL;
  /* Without a GIL, a collection halts every thread that was running. */
  if (python.free_threaded && collecting && thread->blocking.futex != 0
      && (before == STK_STATE_RUNNING || before == STK_STATE_QUEUED || before == STK_STATE_GC))
    return STK_STATE_GC;

  /* A stopped thread shows the call that it was in, or none. */
  letter = read_letter (thread);
  return letter == 'T' || letter == 't' ? STK_STATE_STOPPED : STK_STATE_WAITING;
}

static void
fill_sample (Thread *thread, const Interpreter *interpreter, bool holds_gil)
{
  Sample *sample = &thread->sample;

  thread->blocking = thread->syscall.blocked ? syscall_explain (&thread->syscall)
                                             : (Blocking){ .name = "" };
  *sample = (Sample){
    .stack = stack_define (&stack),
    .state = find_state (thread, interpreter),
    .flags = (holds_gil ? STK_SAMPLE_HOLDS_GIL : 0) | (stack.torn ? STK_SAMPLE_TORN : 0),
    .call = stack.depth > 0 && !stack.torn
                ? calls_find_name (stack.frames[0].code, stack.frames[0].unit)
                : 0,
  };
  if (sample->state != STK_STATE_WAITING)
    return;
  sample->flags |= thread->blocking.timed ? STK_SAMPLE_TIMED : 0;
  sample->syscall = writer_text (thread->blocking.name);
  waits_describe (thread);
}

static bool
has_stayed (Thread *thread, bool has_run)
{
  Syscall now;

  if (has_run || !thread->syscall.blocked || thread->sample.state == STK_STATE_UNKNOWN
      || thread->sample.state == STK_STATE_GC)
    return false;
  if (thread->still_ticks >= WARM_TICKS)
    return true;
  now = read_syscall (thread);
  return syscall_equal (&now, &thread->syscall);
}

void
sample_take (Thread *thread, bool force)
{
  static uint32_t n_samples;
  bool has_run = thread_read_clocks (thread);
  const Interpreter *interpreter = NULL;
  bool holds_gil = false;
  Syscall before;

  if (!force && thread->n_states > 0 && has_stayed (thread, has_run))
    {
      thread->still_ticks++;
      return;
    }
  thread->still_ticks = has_run ? 0 : thread->still_ticks;
  thread->changed = true;
  thread->sought_holder = false;

  /* The stack belongs to the state if that was the same before and after. */
  thread->syscall = read_syscall (thread);
  for (int i = 0; i < 2 && !thread->ended; i++)
    {
      before = thread->syscall;
      memory_forget ();
      thread_read_stack (thread, &stack);
      interpreter = find_running_interpreter (thread, &holds_gil);
      thread->syscall = read_syscall (thread);
      if (syscall_equal (&before, &thread->syscall))
        break;
      thread_read_clocks (thread);
    }
  if (thread->ended || thread->n_states == 0)
    {
      thread->sample = (Sample){ 0 };
      return;
    }

  if (force || thread->name == NULL || ++n_samples % NAME_TICKS == 0)
    read_name (thread, force);
  if (force || (thread->tid == threads.pid && n_samples % NAME_TICKS == 0))
    environment_look_at_stack (&stack);
  fill_sample (thread, interpreter, holds_gil);
}

static bool
took_gil_last (const Thread *thread)
{
  for (size_t i = 0; i < runtime.n_interpreters; i++)
    for (size_t j = 0; j < thread->n_states; j++)
      if (thread->states[j].address == runtime.interpreters[i].gil_holder)
        return true;
  return false;
}

/* A thread that wakes takes the GIL before it runs any Python. */
static size_t
find_dormant_period (size_t n_dormant)
{
  static uint64_t last_switches;
  static size_t quiet_ticks;
  size_t period = n_dormant / (DORMANT_CHECKS_PER_TICK + 1) + 1;
  uint64_t switches = 0;

  for (size_t i = 0; i < runtime.n_interpreters; i++)
    switches += field (runtime.interpreters[i].gil, GIL_SWITCHES);
  quiet_ticks = switches == last_switches && !python.free_threaded ? quiet_ticks + 1 : 0;
  last_switches = switches;
  return quiet_ticks < period ? period : n_dormant / (QUIET_CHECKS_PER_TICK + 1) + 1;
}

void
sample_all (bool force)
{
  static size_t turn, n_resting, n_dormant;
  size_t resting_period = n_resting / (RESTING_CHECKS_PER_TICK + 1) + 1;
  size_t dormant_period = find_dormant_period (n_dormant);

  turn++;
  n_resting = n_dormant = 0;
  for (size_t i = 0; i < threads.count; i++)
    {
      Thread *thread = threads.items[i];
      size_t period = 1;

      if (thread->n_states == 0 && thread->sample.state == STK_STATE_UNKNOWN)
        continue;
      if (thread->still_ticks >= DORMANT_TICKS)
        {
          n_dormant++;
          period = dormant_period;
        }
      else if (thread->still_ticks >= WARM_TICKS)
        {
          n_resting++;
          period = resting_period;
        }
      if (force || (i + turn) % period == 0 || took_gil_last (thread))
        sample_take (thread, force);
    }
}

void
sample_presume_dormant (void)
{
  for (size_t i = 0; i < threads.count; i++)
    if (threads.items[i]->sample.state == STK_STATE_WAITING)
      threads.items[i]->still_ticks = DORMANT_TICKS;
}

Id
sample_define_thread (const Thread *thread)
{
  return DEFINE (STK_TRACE_THREAD, (uint32_t) thread->tid,
                 writer_text (thread->name != NULL ? thread->name : ""),
                 (thread->tid == threads.pid ? STK_THREAD_IS_MAIN : 0)
                     | (thread->daemon ? STK_THREAD_IS_DAEMON : 0));
}

static Id
define_sample (const Sample *sample)
{
  Id wait = sample->wait.kind != STK_WAIT_UNKNOWN ? writer_wait (&sample->wait, sample->holder) : 0;

  if (sample->state == STK_STATE_UNKNOWN)
    return 0;
  return DEFINE (STK_TRACE_SAMPLE, sample->stack, sample->state, sample->flags, sample->call,
                 sample->syscall, wait);
}

void
sample_write_tick (uint64_t skipped, uint64_t length)
{
  uint64_t *numbers = allocate ((2 + 2 * threads.count) * sizeof *numbers);
  size_t count = 0;

  numbers[count++] = skipped;
  numbers[count++] = length;
  for (size_t i = 0; i < threads.count; i++)
    {
      Thread *thread = threads.items[i];
      Id sample = thread->changed ? define_sample (&thread->sample) : thread->written;

      thread->changed = false;
      if (sample == thread->written && (thread->id != 0 || sample == 0))
        continue;
      if (thread->id == 0)
        thread->id = sample_define_thread (thread);
      numbers[count++] = thread->id;
      numbers[count++] = thread->written = sample;
    }
  writer_record (STK_TRACE_TICK, numbers, count);
  free (numbers);
}
