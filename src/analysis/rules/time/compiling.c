/* Time in a compiler that runs while the program does, such as torch.compile's, JAX's or Numba's.
 */
#include "config.h"

#include "analysis/activity/activity-naming.h"
#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* Less than this of the time is too little to be worth a finding. */
#define LEAST_SHARE 0.15
/* A program compiles a few things when it starts. This many rounds, with steps of its own between
 * them and on into the recording's last part, are compiling anew. */
#define FEWEST_ROUNDS 3
#define LAST_PART 0.4

typedef struct
{
  GPtrArray *threads;
  StkTally *frames;
  double share; /* the sum over the threads */
  guint n_rounds;
  gboolean goes_on;
} Compiling;

/* A round begins when the compiler is entered from the same line as before, and not for the first
 * time: a program that starts up compiles many things, but each from a place of its own. */
static void
count_rounds (const StkActivity *activity, const StkThreadActivity *thread, Compiling *all)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  g_autoptr (StkTally) entries = stk_tally_new ();
  double seen = 0, last_seen = 0;
  guint32 left_from = STK_NONE;

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      guint32 place = span->node != STK_ROOT ? stk_activity_own_place (activity, span->node)
                                             : STK_NONE;

      seen += span->weight;
      if (stk_profile_status (activity->profile, span->status)->flags & STK_SAMPLE_TORN)
        continue;
      if (activity->classes[span->node].context != STK_MEANING_COMPILE)
        left_from = STK_NONE;
      else if (place != left_from)
        {
          stk_tally_add (entries, left_from = place, 1);
          last_seen = seen;
        }
    }
  all->n_rounds = MAX (all->n_rounds, (guint) stk_tally_top (entries).weight);
  all->goes_on |= last_seen >= (1 - LAST_PART) * seen;
}

static void
add_thread (const StkActivity *activity, StkThreadActivity *thread, Compiling *all)
{
  double weight = 0;

  for (guint i = 0; i < thread->stacks->len; i++)
    if (activity->classes[stk_activity_stack (thread, i).node].context == STK_MEANING_COMPILE)
      weight += stk_activity_stack (thread, i).weight;
  if (weight < LEAST_SHARE * thread->process->ticks)
    return;
  for (guint i = 0; i < thread->stacks->len; i++)
    {
      StkStack stack = stk_activity_stack (thread, i);

      if (activity->classes[stack.node].context == STK_MEANING_COMPILE)
        stk_tally_add (all->frames, stk_activity_own_place (activity, stack.node), stack.weight);
    }
  g_ptr_array_add (all->threads, thread);
  all->share += weight / thread->process->ticks;
  count_rounds (activity, thread, all);
}

static void
run (StkActivity *activity, const StkPeers *peers, GPtrArray *findings)
{
  g_autoptr (GPtrArray) open = stk_peers_list_open (peers);
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  g_autoptr (StkTally) frames = stk_tally_new ();
  g_autofree char *who = NULL;
  g_autofree char *where = NULL;
  Compiling all = { threads, frames };
  StkFinding *finding;
  gboolean repeats;

  for (guint i = 0; i < open->len; i++)
    if (((StkProcessActivity *) open->pdata[i])->lead != NULL)
      add_thread (activity, ((StkProcessActivity *) open->pdata[i])->lead, &all);
  if (threads->len == 0)
    return;

  repeats = all.n_rounds >= FEWEST_ROUNDS && all.goes_on;
  finding = stk_finding_add (findings, &stk_rule_compiling,
                             repeats ? STK_SEVERITY_PROBLEM : STK_SEVERITY_INFO);
  finding->weight = frames->total;
  stk_finding_blame_threads (finding, activity, threads);
  stk_finding_locate (finding, activity, stk_top_function (activity, frames).key);
  who = stk_name_processes (activity->capture, finding->processes, STK_NAME_WITHIN);
  where = stk_name_frame_id (activity, stk_top_function (activity, frames).key);
  /* Translators: a percentage, processes as in "ranks 0-2", and a function with its file and line.
   */
  stk_finding_say (finding, _ ("%.0f%% of the time of %s goes to compiling, called from %s."),
                   100 * all.share / threads->len, who, where);
  stk_finding_measure (finding, "share", _ ("Time compiling"), STK_FIGURE_SHARE,
                       all.share / threads->len);
  if (repeats)
    {
      stk_finding_say (finding,
                       _ ("That line compiled %u times, so the result is not being used again."),
                       all.n_rounds);
      stk_finding_advise (
          finding,
          _ ("New shapes or types, or a function that is made anew in the loop, cause this. Pad the inputs to a few sizes or mark them dynamic, and compile outside the loop. TORCH_LOGS=recompiles or JAX_LOG_COMPILES=1 gives the reason."));
    }
  else
    stk_finding_advise (
        finding,
        _ ("This is normal while a job warms up. Record again after that, and turn on the compiler’s cache to shorten the next start."));

  /* The others wait for one that compiles, which is no second finding. */
  for (guint i = 0; i < open->len && (repeats || 2 * all.share > threads->len); i++)
    ((StkProcessActivity *) open->pdata[i])->explained = TRUE;
}

const StkRule stk_rule_compiling = {
  .name = "compiling",
  .label = N_ ("Compiling"),
  .needs = STK_EVIDENCE_SAMPLES,
  .importance = 75,
  .run = run,
};
