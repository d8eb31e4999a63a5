#include "config.h"

#include "analysis/rules/step-text.h"

#include "analysis/rules/finding-builder.h"

#include <glib/gi18n.h>

/* One stay is broken only for moments, and leaves time in which other work is seen. */
#define UNBROKEN_SHARE 0.98
#define MOST_ONCE_SHARE 0.7

/* A pause comes in no more than one of this many steps. */
#define FEWEST_STEPS_BETWEEN 3
#define WHOLE_STEP 0.9

typedef struct
{
  guint count;
  double seconds;
} Visits;

static Visits
count_visits (const StkActivity *activity, const StkThreadActivity *thread, guint32 function)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  gboolean was_in = FALSE;
  Visits visits = { 0 };

  for (guint i = 0; i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);
      gboolean in = stk_activity_is_in_function (activity, span->node, function);

      visits.count += in && !was_in;
      visits.seconds += in ? span->end - span->start : 0;
      was_in = in;
    }
  return visits;
}

void
stk_finding_tell_steps (StkFinding *finding, const StkActivity *activity,
                        const StkProcessActivity *process)
{
  const StkSteps *steps = process->loop != NULL && !stk_loop_serves (process->loop)
                              ? stk_loop_get_steps (process->loop)
                              : NULL;
  Visits visits;
  double n_steps;

  if (steps == NULL)
    return;
  stk_finding_measure (finding, "step_seconds", _ ("Time of a step"), STK_FIGURE_SECONDS,
                       steps->usual);
  if (finding->function_id == STK_NONE)
    return;
  visits = count_visits (activity, process->lead, finding->function_id);
  n_steps = (process->loop->seconds - visits.seconds) / steps->usual;
  if (visits.count > 1 && n_steps >= FEWEST_STEPS_BETWEEN * visits.count
      && visits.seconds / visits.count >= steps->usual / 2)
    stk_finding_say (
        finding,
        _ ("A step takes %.0f ms, and about every %.0f steps this adds a pause of %.0f ms."),
        1000 * steps->usual, n_steps / visits.count, 1000 * visits.seconds / visits.count);
  else if (visits.seconds >= WHOLE_STEP * process->loop->seconds)
    stk_finding_say (finding, _ ("A step takes %.0f ms."), 1000 * steps->mean);
  else
    stk_finding_say (finding, _ ("A step takes %.0f ms, of which that function has %.0f ms."),
                     1000 * steps->mean,
                     1000 * steps->mean * visits.seconds / process->loop->seconds);
}

void
stk_finding_allow_for_once (StkFinding *finding, const StkActivity *activity,
                            const StkThreadActivity *thread)
{
  const GArray *spans = stk_activity_spans (activity, thread);
  double first = -1, last = -1, inside = 0;

  for (guint i = 0; thread->traced && i < spans->len; i++)
    {
      const StkSpan *span = &g_array_index (spans, StkSpan, i);

      if (!stk_activity_is_in_function (activity, span->node, finding->function_id))
        continue;
      first = inside == 0 ? span->start : first;
      last = span->end;
      inside += span->end - span->start;
    }
  if (inside == 0 || inside < UNBROKEN_SHARE * (last - first)
      || inside > MOST_ONCE_SHARE * thread->process->recorded->seconds)
    return;
  finding->severity = STK_SEVERITY_INFO;
  finding->inconclusive = TRUE;
  stk_finding_say (
      finding,
      _ ("It was there only once, for %.1f s, so the recording does not show how often that happens."),
      last - first);
}
