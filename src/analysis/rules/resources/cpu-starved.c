/* Threads that are ready to run and get no core. The job's own counters tell who has the cores. */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* A thread is starved if it is queued for this much of the time in which it wants to run, and for
 * this much of the recording. One busy neighbour on its core gives a half. */
#define STARVED_SHARE 0.42
#define LEAST_WALL_SHARE 0.2
/* On a machine that others use too, a job gets half of its time now and then. A neighbour is a
 * problem from this share on, or if the job is pinned to the core that they share. */
#define CROWDED_SHARE 0.6
/* A burst of other work can fill a shorter recording. */
#define LEAST_SECONDS 2.5
/* A quota holds a job back once it is throttled for this much of the time. */
#define THROTTLED_SHARE 0.1
/* Of the cores that it may use: if the job itself gets this much, it has no neighbour. */
#define OWN_SHARE 0.7
/* Too many threads: a process has this many ready to run for each of its Python threads, and the
 * job this many for each core. */
#define HELPERS_PER_THREAD 1.5
#define THREADS_PER_CORE 1.75

typedef enum
{
  BY_QUOTA,
  BY_THREADS,
  BY_PINNING,
  BY_PROCESSES,
  BY_NEIGHBOUR,
} Cause;

/* In cores, as means over the recording. */
typedef struct
{
  double used;
  double wanted; /* with the time in the queue */
} Load;

static Load
get_load (const StkProcessActivity *process, double seconds)
{
  const StkCounters *counters = process->recorded->counters;
  double used = stk_counters_get_growth (counters, STK_COUNTER_CPU) / G_USEC_PER_SEC / seconds;

  return (Load){
    used, used + stk_counters_get_growth (counters, STK_COUNTER_QUEUED) / G_USEC_PER_SEC / seconds
  };
}

static Load
get_host_load (const StkActivity *activity, const StkProcessActivity *like)
{
  Load sum = { 0 };

  for (guint32 i = 0; i < activity->n_processes; i++)
    if (g_strcmp0 (activity->processes[i].recorded->info->host, like->recorded->info->host) == 0)
      {
        Load load = get_load (&activity->processes[i], like->recorded->seconds);

        sum.used += load.used;
        sum.wanted += load.wanted;
      }
  return sum;
}

static Load
get_python_load (const StkProcessActivity *process)
{
  Load sum = { 0 };

  for (guint i = 0; i < process->threads->len; i++)
    {
      const StkThreadActivity *thread = g_ptr_array_index (process->threads, i);

      sum.used += thread->cores;
      sum.wanted += thread->cores + thread->queued;
    }
  return sum;
}

static gboolean
is_throttled (const StkProcessActivity *process)
{
  return process->recorded->counters->cpu_quota > 0
         && stk_counters_get_rate (process->recorded->counters, STK_COUNTER_THROTTLED)
                >= THROTTLED_SHARE;
}

/* With a pool of native threads, the Python thread waits for them, and they do the queuing. */
static gboolean
is_starved (const StkProcessActivity *process)
{
  Load python = get_python_load (process);
  Load all = get_load (process, process->recorded->seconds);
  Load load = all.wanted >= HELPERS_PER_THREAD * python.wanted ? all : python;
  double queued = load.wanted - load.used;

  /* On a crowded machine, the wake-ups of many idle threads add up too. */
  if (load.used < 2 * STK_QUIET_CORES && process->lead->queued < CROWDED_SHARE)
    return FALSE;
  return queued >= LEAST_WALL_SHARE
         && (queued >= STARVED_SHARE * load.wanted || is_throttled (process));
}

static Cause
find_cause (const StkProcessActivity *process, Load host)
{
  double cores = MAX (process->recorded->counters->cores, 1);
  double wanted = get_load (process, process->recorded->seconds).wanted;

  if (is_throttled (process))
    return BY_QUOTA;
  /* A neighbour makes threads wait too, but does not add to those that the job has ready to run. */
  if (wanted >= HELPERS_PER_THREAD * MAX (get_python_load (process).wanted, 1)
      && host.wanted >= THREADS_PER_CORE * cores)
    return BY_THREADS;
  if (host.used < OWN_SHARE * cores)
    return BY_NEIGHBOUR;
  return process->recorded->counters->cores == 1 ? BY_PINNING : BY_PROCESSES;
}

static void
say_cause (StkFinding *finding, Cause cause, const StkProcessActivity *process, Load host)
{
  const StkCounters *counters = process->recorded->counters;
  guint n_threads =
      (guint) stk_counters_point (counters, counters->points->len - 1)->values[STK_COUNTER_THREADS];

  switch (cause)
    {
    case BY_QUOTA:
      stk_finding_say (
          finding, _ ("Its control group has a quota of %.2f cores, and the kernel throttles it."),
          counters->cpu_quota);
      stk_finding_advise (
          finding,
          _ ("Raise the CPU limit of the container or the unit, or use no more threads and workers than the quota has cores."));
      break;
    case BY_THREADS:
      stk_finding_say (
          finding,
          ngettext ("A process has %u threads, and the job has %.1f ready to run on %u core.",
                    "A process has %u threads, and the job has %.1f ready to run on %u cores.",
                    counters->cores),
          n_threads, host.wanted, counters->cores);
      stk_finding_advise (
          finding,
          _ ("Give each process only its share of the cores as threads, with OMP_NUM_THREADS, MKL_NUM_THREADS or torch.set_num_threads()."));
      break;
    case BY_PINNING:
      stk_finding_say (
          finding, _ ("It may use only one core, on which the job has %.1f threads ready to run."),
          host.wanted);
      stk_finding_advise (
          finding,
          _ ("Check what pins it: taskset, a cpuset, the scheduler’s binding, or OMP_PROC_BIND, which a forked worker inherits."));
      break;
    case BY_PROCESSES:
      stk_finding_say (finding,
                       ngettext ("The job itself has %.1f threads ready to run on %u core.",
                                 "The job itself has %.1f threads ready to run on %u cores.",
                                 counters->cores),
                       host.wanted, counters->cores);
      stk_finding_advise (
          finding,
          _ ("More workers will not help here. Use more cores, or make the work cheaper."));
      break;
    default:
      stk_finding_say (
          finding,
          ngettext (
              "The job got %.2f of the %u core that it may use, so something else takes the rest.",
              "The job got %.2f of the %u cores that it may use, so something else takes the rest.",
              counters->cores),
          host.used, counters->cores);
      stk_finding_advise (
          finding,
          _ ("Its own code is not the cause. Look with top for other programs on those cores, and check its CPU affinity and priority."));
    }
}

static void
report (const StkActivity *activity, const GPtrArray *starved, guint n_peers, GPtrArray *findings)
{
  static const char *const names[] = { "quota", "threads", "pinning", "processes", "neighbour" };
  const StkProcessActivity *first = starved->pdata[0];
  Load host = get_host_load (activity, first), load = { 0 };
  Cause cause = find_cause (first, host);
  StkFinding *finding = stk_finding_add (findings, &stk_rule_cpu_starved, STK_SEVERITY_PROBLEM);
  g_autofree char *who = stk_name_activities (activity, starved, STK_NAME_OPENING);
  /* The other causes slow every function alike, so the later rules may still find a fault. */
  gboolean explains = cause == BY_QUOTA || cause == BY_THREADS;

  for (guint i = 0; i < starved->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (starved, i);
      Load each = get_load (process, process->recorded->seconds);

      load.used += each.used;
      load.wanted += each.wanted;
      process->explained = explains;
    }
  if (cause == BY_PROCESSES
      || (cause == BY_NEIGHBOUR && first->recorded->counters->cores > 1
          && load.used > (1 - CROWDED_SHARE) * load.wanted))
    finding->severity = STK_SEVERITY_INFO;
  if (!explains)
    finding->importance = finding->severity == STK_SEVERITY_INFO ? stk_rule_idle.importance + 1
                                                                 : stk_rule_blocking.importance - 1;
  stk_finding_blame (finding, starved);
  stk_finding_show_leads (finding, activity, starved);
  stk_finding_say (
      finding,
      ngettext ("%s waits for a CPU core %.0f%% of the time in which it is ready to run.",
                "%s wait for a CPU core %.0f%% of the time in which they are ready to run.",
                starved->len),
      who, 100 * (1 - load.used / load.wanted));
  say_cause (finding, cause, first, host);
  stk_finding_measure (finding, "share", _ ("Time waiting for a core"), STK_FIGURE_SHARE,
                       1 - load.used / load.wanted);
  stk_finding_measure (finding, "cores", _ ("CPU cores used"), STK_FIGURE_NUMBER,
                       load.used / starved->len);
  stk_finding_note (finding, "cause", _ ("Cause"), names[cause]);
  if (starved->len < n_peers)
    stk_finding_check_host (finding, activity);
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);
  g_autoptr (GPtrArray) starved = g_ptr_array_new ();

  for (guint i = 0; i < open->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (open, i);

      if (stk_activity_has_trace (activity, process) && process->recorded->counters->points->len > 1
          && process->recorded->seconds >= LEAST_SECONDS && process->lead != NULL
          && is_starved (process))
        g_ptr_array_add (starved, process);
    }
  if (starved->len > 0)
    report (activity, starved, open->len, findings);
}

const StkRule stk_rule_cpu_starved = {
  .name = "cpu-starved",
  .label = N_ ("Short of CPU Cores"),
  .needs = STK_EVIDENCE_SAMPLES | STK_EVIDENCE_TRACE,
  .importance = 72,
  .run = run,
};
