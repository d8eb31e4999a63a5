/* Processes that wait for their next batch, and what their loader is busy with. */
#include "config.h"

#include "analysis/rules/finding-builder.h"
#include "analysis/rules/standstill/standstill.h"
#include "base/statistics.h"

#include <glib/gi18n.h>

/* Shares of a process's time: waiting for workers, making batches without any, and either of these
 * beyond what its peers spend. */
#define LONG_WAIT 0.2
#define LONG_FETCH 0.5
#define ABOVE_PEERS 0.1
/* Even a loader that keeps up takes this share to hand its batches over. */
#define USUAL_WAIT 0.05
/* Of two processes, the one that waits less is the norm. */
#define LOWER_MEDIAN 0.49
/* One worker may have crashed, but an epoch replaces them all. */
#define FEWEST_NEW_WORKERS 2

typedef struct
{
  double waiting;  /* for a loader's workers */
  double fetching; /* making batches itself, without workers */
} Shares;

/* Its children that had ended when a later one began. */
static guint
count_replaced_workers (const StkActivity *activity, const StkProcessActivity *process)
{
  double last_start = 0;
  guint count = 0;

  for (guint32 i = 0; i < activity->n_processes; i++)
    if (activity->processes[i].recorded->joined
        && stk_activity_is_child (&activity->processes[i], process))
      last_start = MAX (last_start, activity->processes[i].recorded->offset);
  for (guint32 i = 0; i < activity->n_processes && last_start > 0; i++)
    {
      const StkRecordedProcess *child = activity->processes[i].recorded;

      count += child->exited && child->offset + child->seconds < last_start
               && stk_activity_is_child (&activity->processes[i], process);
    }
  return count;
}

static Shares
find_shares (const StkActivity *activity, const StkProcessActivity *process)
{
  const StkThreadActivity *lead = process->lead;
  gboolean has_workers = count_replaced_workers (activity, process) > 0;
  Shares shares = { 0 };

  for (guint i = 0; lead != NULL && i < lead->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (lead, i);
      StkStackClass stack_class = stk_activity_classify (activity, lead, stack);

      /* A service whose iterator never yields anything is idle. */
      if (stack_class.in_worker
          || (stack_class.context == STK_MEANING_NONE && lead->steady == lead->total
              && process->recorded->info->role != STK_ROLE_RANK))
        continue;
      /* Starting and ending its workers keeps it from its work too. */
      if (stack_class.wait == STK_MEANING_LOADER
          || (lead->traced && stack_class.context == STK_MEANING_LOADER && !stack_class.own
              && has_workers))
        shares.waiting += stack.weight / process->ticks;
      else if (stack_class.context == STK_MEANING_FETCH)
        shares.fetching += stack.weight / process->ticks;
    }
  return shares;
}

static gboolean
has_stuck_worker (const StkActivity *activity, const StkProcessActivity *process)
{
  const StkProcessActivity *worker = stk_standstill_find_loader_worker (activity, process);

  return worker != NULL && worker->explained;
}

/* Making batches between steps is fine while there is no device that could work meanwhile. */
static double
find_long_fetch (const StkActivity *activity)
{
  for (guint32 i = 0; i < activity->n_processes; i++)
    {
      const StkGpuUse *gpu = stk_activity_gpu (activity, &activity->processes[i]);

      if (gpu != NULL && gpu->busy <= (1 - LONG_WAIT) * gpu->whole)
        return LONG_WAIT;
    }
  return LONG_FETCH;
}

static GPtrArray *
find_starved (const StkActivity *activity, const GPtrArray *open, Shares *mean)
{
  GPtrArray *starved = g_ptr_array_new ();
  g_autofree Shares *shares = g_new (Shares, open->len);
  g_autofree double *loading = g_new (double, open->len);
  double long_fetch = find_long_fetch (activity);
  double usual, most;

  for (guint i = 0; i < open->len; i++)
    {
      shares[i] = find_shares (activity, g_ptr_array_index (open, i));
      loading[i] = shares[i].waiting + shares[i].fetching;
    }
  usual = stk_quantile (loading, open->len, LOWER_MEDIAN);
  most = stk_quantile (loading, open->len, 1);

  for (guint i = 0; i < open->len; i++)
    {
      StkProcessActivity *process = g_ptr_array_index (open, i);
      gboolean much = (shares[i].waiting >= LONG_WAIT || shares[i].fetching >= long_fetch)
                      && stk_exceeds_noise (USUAL_WAIT, loading[i] - USUAL_WAIT, process->samples,
                                            1);
      gboolean more = loading[i] >= MAX (usual + ABOVE_PEERS, 2 * usual)
                      && stk_exceeds_noise (usual, loading[i] - usual, process->samples, open->len);

      if ((!much && !more) || loading[i] < most / 2 || has_stuck_worker (activity, process))
        continue;
      g_ptr_array_add (starved, process);
      mean->waiting += (shares[i].waiting - mean->waiting) / starved->len;
      mean->fetching += (shares[i].fetching - mean->fetching) / starved->len;
    }
  return starved;
}

/* What the threads that make batches do. */
typedef struct
{
  StkTally *sites; /* by frame, without their waits for work */
  double total;
  double blocked;
  GPtrArray *threads;
} Makers;

static void
add_maker (const StkActivity *activity, Makers *makers, StkThreadActivity *thread,
           gboolean only_fetch)
{
  g_ptr_array_add (makers->threads, thread);
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);
      StkStackClass stack_class = stk_activity_classify (activity, thread, stack);

      makers->total += stack.weight / thread->process->ticks;
      if (only_fetch ? stack_class.context != STK_MEANING_FETCH
                     : stk_stack_class_rests (activity->classes[stack.node]))
        continue;
      stk_tally_add (makers->sites,
                     stk_activity_frame (activity, stk_activity_own_frame (activity, stack.node)),
                     stack.weight / thread->process->ticks);
      if (stack_class.wait != STK_MEANING_NONE)
        makers->blocked += stack.weight / thread->process->ticks;
    }
}

/* Where parents are unknown, the workers that count are those that are busy. */
static gboolean
works_for (const StkActivity *activity, const StkProcessActivity *worker, GHashTable *parents)
{
  g_autofree char *id = stk_process_dup_parent_id (worker->recorded->info);

  if (worker->lead == NULL || !worker->usable || worker->recorded->info->role == STK_ROLE_HELPER)
    return FALSE;
  if (id != NULL)
    return g_hash_table_contains (parents, id);
  return activity->classes[worker->lead->usual].in_worker
         && 2 * worker->lead->resting < worker->lead->total;
}

static void
find_workers (StkActivity *activity, const GPtrArray *starved, Makers *makers)
{
  g_autoptr (GHashTable) parents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < starved->len; i++)
    g_hash_table_add (
        parents, stk_process_dup_id (((StkProcessActivity *) starved->pdata[i])->recorded->info));
  for (guint32 i = 0; i < activity->n_processes; i++)
    if (works_for (activity, &activity->processes[i], parents))
      {
        add_maker (activity, makers, activity->processes[i].lead, FALSE);
        activity->processes[i].explained = TRUE;
      }
}

/* A loader without worker processes may have threads that fill its queue. */
static void
find_feeding_threads (const StkActivity *activity, const GPtrArray *starved, Makers *makers)
{
  for (guint i = 0; i < starved->len; i++)
    {
      const StkProcessActivity *process = g_ptr_array_index (starved, i);

      for (guint j = 0; j < process->threads->len; j++)
        {
          StkThreadActivity *thread = g_ptr_array_index (process->threads, j);

          if (thread != process->lead && activity->classes[thread->usual].own_frame != STK_NONE
              && !stk_stack_class_rests (activity->classes[thread->usual]))
            add_maker (activity, makers, thread, FALSE);
        }
    }
}

static void
say_makers (const StkActivity *activity, StkFinding *finding, const Makers *makers, guint n_starved)
{
  StkTallyItem top = stk_top_function (activity, makers->sites);
  g_autofree char *where = NULL;
  double share;

  if (top.key == STK_NONE)
    {
      stk_finding_advise (
          finding,
          _ ("Record the job together with its loader workers to see what they are busy with."));
      return;
    }
  /* A trace may have only the loader's label, and nothing of what it calls. */
  if (stk_profile_function (activity->profile,
                            stk_profile_frame (activity->profile, top.key).function)
          ->native
      && activity->profile->interval <= 0 && activity->profile->unit == STK_UNIT_SECONDS)
    return;
  where = stk_name_frame_id (activity, top.key);
  share = top.weight / makers->total;
  stk_finding_locate (finding, activity, top.key);
  for (guint i = 0; i < makers->threads->len; i++)
    stk_finding_show (finding, activity, g_ptr_array_index (makers->threads, i));
  stk_finding_say (finding,
                   /* Translators: the plural is for the number of processes that wait for data. */
                   ngettext ("Its loader spends %.0f%% of its time in %s.",
                             "Their loaders spend %.0f%% of their time in %s.", n_starved),
                   100 * share, where);
  stk_finding_measure (finding, "function_share", _ ("The loader’s time in that function"),
                       STK_FIGURE_SHARE, share);
}

/* As opposed to a function whose name speaks of batches. */
static gboolean
is_in_plain_iterator (const StkActivity *activity, guint32 node)
{
  while (node != STK_ROOT && activity->classes[node].leaf != STK_MEANING_ITERATOR)
    node = stk_profile_parent (activity->profile, node);
  return node != STK_ROOT
         && g_str_has_prefix (
             stk_profile_function (activity->profile, stk_activity_function (activity, node))->name,
             "__");
}

/* A service that iterates over its events waits just as a trainer does that iterates over batches.
 */
static gboolean
may_be_service (const StkActivity *activity, const StkProcessActivity *process)
{
  const StkThreadActivity *lead = process->lead;

  for (guint i = 0; i < lead->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (lead, i);
      StkStackClass stack_class = stk_activity_classify (activity, lead, stack);

      if ((stack_class.context != STK_MEANING_NONE && stack_class.context != STK_MEANING_IMPORT)
          || (stack_class.wait == STK_MEANING_LOADER
              && !is_in_plain_iterator (activity, stack.node)))
        return FALSE;
    }
  return process->recorded->info->role != STK_ROLE_RANK;
}

static void
advise (const StkActivity *activity, StkFinding *finding, const StkProcessActivity *process,
        const Makers *makers, Shares mean)
{
  guint n_new = count_replaced_workers (activity, process);
  gboolean respawns = n_new >= FEWEST_NEW_WORKERS && mean.waiting > mean.fetching;
  gboolean mostly_waits = 2 * makers->blocked >= makers->sites->total;

  if (respawns)
    {
      stk_finding_say (
          finding,
          _ ("%u workers ended during the recording and were replaced, so each epoch starts new ones."),
          n_new);
      stk_finding_advise (
          finding,
          _ ("Pass persistent_workers=True to the DataLoader, so that its workers and what they have loaded stay."));
    }
  if (finding->function != NULL)
    stk_finding_advise (
        finding,
        mostly_waits ? _ (
            "The loader mostly waits there, so move the data closer or fetch more of it at once.")
                     : _ ("Make that function cheaper, or do its work once and keep the result."));
  if (mostly_waits && may_be_service (activity, process))
    {
      finding->severity = STK_SEVERITY_INFO;
      stk_finding_advise (finding,
                          _ ("If the data are events that come in their own time, all is well."));
    }
  else if (!respawns)
    stk_finding_advise (
        finding,
        mean.fetching > mean.waiting
            ? _ (
                "Batches are made between steps: give the loader workers (num_workers), so that they are ready in time.")
            : _ ("More workers (num_workers) help if the machine has cores to spare."));
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  g_autoptr (StkTally) sites = stk_tally_new ();
  g_autoptr (GPtrArray) starved = NULL;
  g_autofree char *who = NULL;
  Makers makers = { .sites = sites, .threads = threads };
  Shares mean = { 0 };
  StkFinding *finding;

  if (open->len == 0)
    return;
  starved = find_starved (activity, open, &mean);
  if (starved->len == 0)
    return;

  finding = stk_finding_add (findings, &stk_rule_loader_stall, STK_SEVERITY_PROBLEM);
  who = stk_name_activities (activity, starved, STK_NAME_OPENING);
  stk_finding_blame (finding, starved);
  stk_finding_say (finding,
                   ngettext ("%s waits for data %.0f%% of the time.",
                             "%s wait for data %.0f%% of the time.", starved->len),
                   who, 100 * (mean.waiting + mean.fetching));
  stk_finding_measure (finding, "share", _ ("Time waiting for data"), STK_FIGURE_SHARE,
                       mean.waiting + mean.fetching);

  if (mean.fetching > mean.waiting)
    for (guint i = 0; i < starved->len; i++)
      add_maker (activity, &makers, ((StkProcessActivity *) starved->pdata[i])->lead, TRUE);
  else
    find_workers (activity, starved, &makers);
  if (threads->len == 0)
    find_feeding_threads (activity, starved, &makers);
  say_makers (activity, finding, &makers, starved->len);
  if (finding->threads->len == 0)
    stk_finding_show_leads (finding, activity, starved);

  advise (activity, finding, starved->pdata[0], &makers, mean);
  if (starved->len < open->len)
    stk_finding_check_host (finding, activity);
  for (guint i = 0; i < starved->len; i++)
    ((StkProcessActivity *) starved->pdata[i])->explained = TRUE;
}

const StkRule stk_rule_loader_stall = {
  .name = "loader-stall",
  .label = N_ ("Waiting for Data"),
  .needs = STK_EVIDENCE_SAMPLES,
  .importance = 70,
  .run = run,
};
