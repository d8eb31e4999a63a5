#include "analysis/activity/activity.h"

#include "analysis/activity/dump-samples.h"
#include "base/parallel.h"

#include <string.h>

/* With fewer, one sample moves a share by more than five points. */
#define FEWEST_SAMPLES 20
/* A trace has no sampling noise, but no two runs are the same either. */
#define SAMPLES_OF_A_TRACE 10000
/* Of the longest thread's weight: a process with this much was sampled all the time, and a thread
 * that rests for this much would not be in a profile of running threads. */
#define FULL_SHARE 0.9
#define RESTING_SHARE 0.8

/* Without --threads, py-spy puts all threads in one, where parked ones would drown the rest. */
static gboolean
mixes_threads (const StkActivity *self, const StkThread *thread)
{
  gboolean seen[2] = { FALSE, FALSE };

  for (guint i = 0; thread->tid < 0 && i < thread->stacks->len; i++)
    seen[self->classes[g_array_index (thread->stacks, StkStack, i).node].in_thread] = TRUE;
  return seen[0] && seen[1];
}

static gboolean
keeps_stack (const StkActivity *self, const StkStack *stack, gboolean mixed)
{
  StkStackClass stack_class = self->classes[stack->node];

  return stack->node != STK_ROOT && stack->weight > 0
         && !(mixed && stack_class.in_thread && stk_stack_class_rests (stack_class));
}

static GArray *
select_stacks (const StkActivity *self, const StkThread *thread)
{
  gboolean mixed = mixes_threads (self, thread);
  GArray *kept;
  guint n_kept = 0;

  for (guint i = 0; i < thread->stacks->len; i++)
    n_kept += keeps_stack (self, &g_array_index (thread->stacks, StkStack, i), mixed);
  if (n_kept == thread->stacks->len)
    return g_array_ref (thread->stacks);

  kept = g_array_sized_new (FALSE, FALSE, sizeof (StkStack), n_kept);
  for (guint i = 0; i < thread->stacks->len; i++)
    if (keeps_stack (self, &g_array_index (thread->stacks, StkStack, i), mixed))
      g_array_append_val (kept, g_array_index (thread->stacks, StkStack, i));
  return kept;
}

static void
weigh_thread (const StkActivity *self, StkThreadActivity *thread)
{
  double heaviest = 0;
  guint32 usual_wait_frame;

  thread->usual = STK_NONE;
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);
      StkStackClass stack_class = stk_activity_classify (self, thread, stack);

      thread->total += stack.weight;
      thread->states[stk_activity_status (self, stack)->state] += stack.weight;
      thread->traced |= stack.status != 0;
      if (!stk_stack_class_looks_busy (stack_class))
        thread->waiting += stack.weight;
      if (stk_stack_class_meets_peers (stack_class) || stack_class.wait == STK_MEANING_LOADER)
        thread->in_step += stack.weight;
      if (stk_stack_class_rests (stack_class))
        thread->resting += stack.weight;
      if (stack.weight > heaviest)
        {
          heaviest = stack.weight;
          thread->usual = stack.node;
          thread->usual_status = stack.status;
        }
    }
  if (thread->usual == STK_NONE)
    return;

  usual_wait_frame = stk_activity_wait_frame (self, thread->usual);
  for (guint i = 0; i < thread->stacks->len; i++)
    if (stk_activity_wait_frame (self, stk_activity_stack (thread, i).node) == usual_wait_frame)
      thread->steady += stk_activity_stack (thread, i).weight;
}

static gboolean
is_main_thread (const StkRecordedProcess *process, gint64 tid, const char *name)
{
  return (tid > 0 && tid == process->info->pid) || g_strcmp0 (name, "MainThread") == 0;
}

/* Whether a greenlet of gevent or eventlet is suspended in its hub, or is the hub. Others, such as
 * SQLAlchemy's, run within tasks of asyncio. */
static gboolean
has_hub (const StkRecordedProcess *process)
{
  const GArray *all = process->dump != NULL ? process->dump->tasks : NULL;

  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const StkDumpTasks *tasks = &g_array_index (all, StkDumpTasks, i);

      for (guint j = 0; tasks->kind == STK_TASK_GREENLET && j < tasks->frames->len; j++)
        if (strstr (g_array_index (tasks->frames, StkDumpFrame, j).file, "/gevent/") != NULL
            || strstr (g_array_index (tasks->frames, StkDumpFrame, j).file, "/eventlet/") != NULL)
          return TRUE;
    }
  return FALSE;
}

static void
add_threads (StkActivity *self, StkProcessActivity *process, const GArray *ids)
{
  process->threads = g_ptr_array_new ();
  for (guint i = 0; i < ids->len; i++)
    {
      guint32 id = g_array_index (ids, guint32, i);
      const StkThread *sampled = stk_profile_thread (self->profile, id);
      StkThreadActivity *thread = &self->threads[id];

      thread->id = id;
      thread->process = process;
      thread->stacks = select_stacks (self, sampled);
      thread->main = (sampled->flags & STK_THREAD_IS_MAIN)
                     || is_main_thread (process->recorded, sampled->tid, sampled->name);
      thread->stall.stack.node = STK_NONE;
      thread->hosts_greenlets = thread->main && has_hub (process->recorded);
      if (sampled->tid >= 0)
        thread->clock = stk_recorded_process_find_clock (process->recorded, sampled->tid);
      /* Before Python 3.11, py-spy learns the kernel's thread ids only by pausing the process. */
      if (thread->clock == NULL && thread->main)
        thread->clock = stk_recorded_process_find_clock (process->recorded,
                                                         process->recorded->info->pid);
      weigh_thread (self, thread);
      if (thread->total > 0)
        g_ptr_array_add (process->threads, thread);
      process->ticks = MAX (process->ticks, thread->total);
      process->traced |= thread->traced;
    }
}

static StkMode
get_mode (const StkActivity *self, const StkProcessActivity *process)
{
  StkMode mode = process->recorded->mode;

  if (self->of_dumps)
    return STK_MODE_WALL;
  return mode != STK_MODE_UNKNOWN ? mode : self->capture->recording->mode;
}

static double
count_samples (const StkProfile *profile, const StkProcessActivity *process)
{
  double interval = process->recorded->interval > 0 ? process->recorded->interval
                                                    : profile->interval;

  if (profile->unit == STK_UNIT_SAMPLES)
    return process->ticks;
  if (interval > 0)
    return process->ticks / interval;
  return process->ticks > 0 ? SAMPLES_OF_A_TRACE : 0;
}

/* For files that do not say. With idle samples, processes have about equally many, and some thread
 * hardly does anything but wait. */
static gboolean
looks_like_wall_time (const StkActivity *self, double most_ticks)
{
  guint32 n_full = 0;

  if (self->profile->unit == STK_UNIT_SECONDS && self->profile->interval <= 0)
    return TRUE;
  for (guint32 i = 0; i < self->n_processes; i++)
    n_full += self->processes[i].ticks >= FULL_SHARE * most_ticks;
  for (guint32 i = 0; i < self->profile->threads->len; i++)
    if (self->threads[i].resting > RESTING_SHARE * most_ticks)
      return TRUE;
  return 2 * n_full > self->n_processes;
}

static void
judge_samples (StkActivity *self, StkProcessActivity *process, double most_ticks)
{
  const StkRecordedProcess *recorded = process->recorded;
  gboolean was_sampled = process->ticks > 0 || (recorded->samples == 0 && recorded->errors >= 0)
                         || (recorded->outcome == STK_OUTCOME_OK && recorded->sampler != NULL);
  double good = count_samples (self->profile, process);

  /* Where only running threads were sampled, the samples do not tell how long the recording was. */
  if (!process->sees_waits && was_sampled)
    {
      gboolean known = recorded->seconds > 0 && recorded->rate > 0;
      double per_second = self->profile->unit == STK_UNIT_SAMPLES ? recorded->rate : 1;

      process->ticks = MAX (process->ticks, known ? recorded->seconds * per_second : most_ticks);
      good = count_samples (self->profile, process) - (double) MAX (recorded->errors, 0);
    }
  /* An imported dump is also a profile of one sample. */
  if (!self->of_dumps && process->recorded->dump != NULL && process->recorded->source != NULL
      && process->ticks <= 1)
    return;
  process->samples = count_samples (self->profile, process);
  process->poor_coverage = !self->of_dumps && !process->traced && recorded->errors > 0
                           && (double) recorded->errors > good;
  process->usable = self->of_dumps ? process->ticks > 0
                                   : process->samples >= FEWEST_SAMPLES && !process->poor_coverage;
}

static StkStatusClass *
classify_statuses (const StkCapture *capture, const StkProfile *profile)
{
  g_autoptr (GHashTable) pids = g_hash_table_new (NULL, NULL);
  StkStatusClass *classes = g_new0 (StkStatusClass, profile->statuses->len);

  for (guint32 i = 0; i < capture->processes->len; i++)
    g_hash_table_add (pids, GINT_TO_POINTER (stk_capture_process (capture, i)->info->pid));
  for (guint32 i = 1; i < profile->statuses->len; i++)
    classes[i] = stk_status_classify (stk_profile_status (profile, i), pids);
  return classes;
}

static void
find_main_loop (gpointer item, gpointer data)
{
  StkProcessActivity *process = item;

  process->loop = stk_loop_find (((const StkActivity *) data)->profile, process->lead->id);
}

static void
find_loops (StkActivity *self)
{
  g_autoptr (GPtrArray) traced = g_ptr_array_new ();

  for (guint32 i = 0; !self->of_dumps && i < self->n_processes; i++)
    if (self->processes[i].traced && self->processes[i].sees_waits
        && self->processes[i].lead != NULL)
      g_ptr_array_add (traced, &self->processes[i]);
  stk_run_parallel (traced->pdata, traced->len, find_main_loop, self);
}

static StkActivity *
new_activity (const StkCapture *capture, StkCapture *snapshots)
{
  const StkCapture *stacks = snapshots != NULL ? snapshots : capture;
  StkActivity *self = g_new0 (StkActivity, 1);
  double most_ticks = 0;
  gboolean wall_time;

  self->capture = capture;
  self->snapshots = snapshots;
  self->of_dumps = snapshots != NULL;
  self->profile = stacks->profile;
  self->classes = stk_stack_classes_new (self->profile);
  self->status_classes = classify_statuses (capture, self->profile);
  self->threads = g_new0 (StkThreadActivity, self->profile->threads->len);
  self->n_processes = capture->processes->len;
  self->processes = g_new0 (StkProcessActivity, self->n_processes);

  for (guint32 i = 0; i < self->n_processes; i++)
    {
      self->processes[i].recorded = stk_capture_process (capture, i);
      add_threads (self, &self->processes[i], stk_capture_process (stacks, i)->threads);
      most_ticks = MAX (most_ticks, self->processes[i].ticks);
    }

  wall_time = looks_like_wall_time (self, most_ticks);
  for (guint32 i = 0; i < self->n_processes; i++)
    {
      StkProcessActivity *process = &self->processes[i];
      StkMode mode = get_mode (self, process);

      process->sees_waits = mode == STK_MODE_WALL || (mode == STK_MODE_UNKNOWN && wall_time);
      judge_samples (self, process, most_ticks);
      stk_activity_find_blocked (self, process);
      stk_activity_find_stalls (self, process);
      stk_activity_find_working (self, process);
    }
  find_loops (self);
  self->peers = stk_activity_find_peers (self);
  return self;
}

StkActivity *
stk_activity_new (const StkCapture *capture)
{
  return new_activity (capture, NULL);
}

StkActivity *
stk_activity_new_for_dumps (const StkCapture *capture)
{
  return new_activity (capture, stk_snapshots_new (capture));
}

void
stk_activity_free (StkActivity *self)
{
  for (guint32 i = 0; i < self->profile->threads->len; i++)
    g_clear_pointer (&self->threads[i].stacks, g_array_unref);
  for (guint32 i = 0; i < self->n_processes; i++)
    {
      g_ptr_array_unref (self->processes[i].threads);
      g_clear_pointer (&self->processes[i].loop, stk_loop_free);
    }
  g_ptr_array_unref (self->peers);
  g_free (self->processes);
  g_free (self->threads);
  g_free (self->classes);
  g_free (self->status_classes);
  g_clear_pointer (&self->snapshots, stk_capture_unref);
  g_free (self);
}

guint32
stk_activity_own_caller (const StkActivity *self, guint32 node)
{
  return stk_stack_classes_get_own_caller (self->classes, self->profile, node);
}

guint32
stk_activity_wait_frame (const StkActivity *self, guint32 node)
{
  return stk_stack_classes_find_wait_frame (self->classes, self->profile, node);
}

guint32
stk_activity_title_frame (const StkActivity *self, guint32 node)
{
  return stk_stack_classes_find_title_frame (self->classes, self->profile, node);
}

/* A comprehension, a generator expression or a lambda. */
static gboolean
is_anonymous (const StkActivity *self, guint32 node)
{
  const char *name = stk_profile_function (self->profile, stk_activity_function (self, node))->name;

  return name[0] == '<' && !g_str_equal (name, "<module>");
}

guint32
stk_activity_own_frame (const StkActivity *self, guint32 node)
{
  guint32 own_frame = self->classes[node].own_frame;

  if (own_frame == STK_NONE)
    return stk_activity_wait_frame (self, node);
  while (is_anonymous (self, own_frame) && stk_activity_own_caller (self, own_frame) != STK_NONE)
    own_frame = stk_activity_own_caller (self, own_frame);
  return own_frame;
}

gboolean
stk_activity_is_in_call (const StkActivity *self, guint32 node, const char *name)
{
  for (; node != STK_ROOT && !self->classes[node].own;
       node = stk_profile_parent (self->profile, node))
    if (g_str_equal (stk_profile_function (self->profile, stk_activity_function (self, node))->name,
                     name))
      return TRUE;
  return FALSE;
}

gboolean
stk_activity_is_in_function (const StkActivity *self, guint32 node, guint32 function)
{
  while (node != STK_ROOT && stk_activity_function (self, node) != function)
    node = stk_profile_parent (self->profile, node);
  return node != STK_ROOT;
}

double
stk_activity_weigh_function (const StkActivity *self, const StkThreadActivity *thread,
                             guint32 function)
{
  double weight = 0;

  for (guint i = 0; i < thread->stacks->len; i++)
    if (stk_activity_is_in_function (self, stk_activity_stack (thread, i).node, function))
      weight += stk_activity_stack (thread, i).weight;
  return weight;
}

gboolean
stk_activity_is_past (const StkActivity *self, guint32 node, guint32 gate)
{
  for (gate = self->classes[gate].own_frame; gate != STK_NONE;
       gate = stk_activity_own_caller (self, gate))
    for (guint32 own = self->classes[node].own_frame; own != STK_NONE;
         own = stk_activity_own_caller (self, own))
      {
        StkFrame frame = stk_profile_leaf (self->profile, own);

        if (frame.function == stk_activity_function (self, gate))
          return frame.line > stk_profile_leaf (self->profile, gate).line
                 && !g_str_equal (stk_profile_function (self->profile, frame.function)->name,
                                  "<module>");
      }
  return FALSE;
}

gboolean
stk_activity_has_native_threads (const StkProcessActivity *process)
{
  const StkCounters *counters = process->recorded->counters;
  guint n_python = 0;

  for (guint i = 0; i < process->threads->len; i++)
    n_python += !((const StkThreadActivity *) process->threads->pdata[i])->ended;
  return counters == NULL || counters->points->len == 0
         || stk_counters_point (counters, counters->points->len - 1)->values[STK_COUNTER_THREADS]
                > n_python;
}
